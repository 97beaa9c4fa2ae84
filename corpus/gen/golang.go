package gen

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Go returns a program of the Go dialect as a file of package kernel. Its kernel
// takes two []uint32.
func (p *Program) Go() string {
	p.Expected()
	w := &goWriter{Program: p}
	w.WriteString(goPrelude)
	words := make([]string, tableSize/4)
	for i := range words {
		words[i] = fmt.Sprintf("%#x", binary.LittleEndian.Uint32(p.table[4*i:]))
	}
	w.line("//ptx:constant\nvar constant = [...]uint32{%s}\n\nvar table = [...]uint32{%[1]s}\n", strings.Join(words, ", "))
	w.line("//ptx:shared\nvar shared [%d]region\n\n//ptx:shared\nvar exchange [%[1]d]uint32", p.Block)
	for _, f := range slices.Backward(p.functions()) {
		w.function(f)
	}
	return w.String()
}

// goPrelude has the operations that Go lacks an expression for. id also keeps
// constants from the compiler's checks for overflow.
const goPrelude = `package kernel

import (
	"math"
	"math/bits"

	"github.com/ptxtool/ptxtool/codegen/gpu"
)

var _ = bits.Len

type region = [8]uint32

func id[T any](x T) T { return x }

func pick[T any](c bool, x, y T) T {
	if c {
		return x
	}
	return y
}

func nonzero[T gpu.Number](x T) T { return pick(x == 0, 1, x) }

func scrub[T float32 | float64](x T) T { return pick(x != x, 0, x) }

func put(out []uint32, i int, x uint64) { out[i], out[i+1] = uint32(x), uint32(x>>32) }

func toInt(x float64, width int) int64 {
	switch limit := float64(uint64(1) << (width - 1)); {
	case math.IsNaN(x):
		return 0
	case x >= limit:
		return 1<<(width-1) - 1
	case x <= -limit:
		return -1 << (width - 1)
	}
	return int64(x)
}

func toUint(x float64, width int) uint64 {
	switch {
	case !(x > 0):
		return 0
	case x >= 2*float64(uint64(1)<<(width-1)):
		return math.MaxUint64
	}
	return uint64(x)
}

`

type goWriter struct {
	*Program
	strings.Builder
	f *function
}

func (w *goWriter) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func goType(t typ) string {
	switch {
	case t.record != nil && t.record.array:
		return fmt.Sprintf("[%d]%s", t.count(), goType(typ{scalar: t.member(0)}))
	case t.record != nil:
		fields := t.join(func(i int) string { return fmt.Sprintf("f%d %s", i, goType(typ{scalar: t.member(i)})) })
		return "struct{" + strings.ReplaceAll(fields, ",", ";") + "}"
	case t.kind == pointer:
		return "*region"
	case t.isFloat():
		return "float" + strconv.Itoa(t.bits)
	case t.bits == 1:
		return "bool"
	}
	return "uint" + strconv.Itoa(t.bits)
}

func (w *goWriter) function(f *function) {
	w.f = f
	if f == w.kernel {
		w.line("\n//ptx:kernel\nfunc %s(in, out []uint32) {", KernelName)
		w.line("t := gpu.ThreadIdx().X\nown := out[%d+gpu.GlobalID()*%d:]\nvar local [2]region", tallies, w.stride()/4)
		for region := sharedRegion; region < inputRegion; region++ {
			w.line("copy((%s)[:], in[(t+%d)&7*8:])", w.expr(&expr{op: opRegion, n: region}), seed(region, 0)/regionSize)
		}
	} else {
		params := make([]string, f.params)
		for i := range params {
			params[i] = fmt.Sprintf("v%d %s", i, goType(f.variables[i].typ))
		}
		if f.recursive {
			params = append(params, "depth int")
		}
		directive := map[string]string{"noinline": "\n//ptx:noinline", "alwaysinline": "\n//ptx:inline"}[f.attribute]
		w.line("%s\nfunc f%d(%s) %s {", directive, f.id, strings.Join(params, ", "), goType(f.result.typ))
	}
	for i := f.params; i < len(f.variables); i++ {
		switch t := f.variables[i].typ; {
		case t != pointerType:
			w.line("var v%d %s", i, goType(t))
		case i > 0:
			w.line("v%d := v0", i)
		default:
			w.line("v0 := (*region)(own)")
		}
		w.line("_ = v%d", i)
	}
	w.statements(f.body)
	w.line("return %s\n}", w.expr(f.result))
}

func (w *goWriter) statements(body []*stmt) {
	for _, s := range body {
		args := make([]string, len(s.args))
		for i, arg := range s.args {
			args[i] = w.expr(arg)
		}
		if s.kind >= branch && s.kind <= giveBack || s.kind == repeat {
			w.control(s, args)
		} else {
			w.simple(s, args)
		}
	}
}

func (w *goWriter) simple(s *stmt, args []string) {
	switch s.kind {
	case assign:
		w.line("v%d = %s", s.target, args[0])
	case observe:
		w.line("put(own, %d, uint64(%s))", (regionSize+s.n*slotSize)/4, goBits(s.args[0].typ, args[0]))
	case store:
		w.line("%s = %s", goElement(s.args[0], args[0], args[1]), args[2])
	case tallyUp:
		w.line("gpu.Atomic%s(&out[%d], %s)", map[op]string{opAdd: "Add", opUMax: "Max"}[w.tally[s.n]], s.n, args[0])
	case atomic:
		if atomicNames[s.n] == "cmpxchg" {
			args[2] = args[3] + ", " + args[2]
		}
		w.line("v%d = gpu.Atomic%s(&%s, %s)", s.target, [...]string{"Swap", "Add", "CAS", "Min", "Max"}[s.n], goElement(s.args[0], args[0], args[1]), args[2])
	case call:
		w.call(s, args)
	case exchange:
		w.line("exchange[t] = %s\ngpu.Barrier()\nv%d = exchange[%s&%d]\ngpu.Barrier()", args[0], s.target, args[1], w.Block-1)
	case shuffle:
		w.line("v%d = gpu.Shuffle%s(%s, int(%s&31))", s.target, [...]string{"", "Xor", "Up", "Down"}[s.n], args[0], args[1])
	case vote:
		w.line("v%d = "+[...]string{"gpu.Ballot(%s)", "gpu.Any(%s)", "gpu.All(%s)", "uint32(gpu.BarrierCount(%s))"}[s.n], s.target, args[0])
	}
}

func (w *goWriter) call(s *stmt, args []string) {
	callee, list := "f"+strconv.Itoa(s.callee.id), strings.Join(args[:s.callee.params], ", ")
	switch {
	case s.recurs:
		w.line("if depth > 0 {\nv%d = %s(%s, depth-1)\n}", s.target, callee, list)
		return
	case s.callee.recursive:
		list += fmt.Sprintf(", gpu.ThreadIdx().X&%d", depthMask)
	case len(args) > s.callee.params:
		callee = fmt.Sprintf("pick(%s, f%d, %s)", args[s.callee.params], s.callee.twin.id, callee)
	}
	w.line("v%d = %s(%s)", s.target, callee, list)
}

func (w *goWriter) control(s *stmt, args []string) {
	switch s.kind {
	case branch:
		w.line("if %s {", args[0])
		w.statements(s.bodies[0])
		w.line("} else {")
		w.statements(s.bodies[1])
	case cases:
		w.line("switch %s {", args[0])
		for i, body := range s.bodies {
			if i < len(s.keys) {
				w.line("case %d:", s.keys[i].lo)
			} else {
				w.line("default:")
			}
			w.statements(body)
		}
	case loop, repeat:
		w.loop(s, args)
	case giveBack:
		w.line("if %s {\nreturn %s", args[0], w.expr(s.returned()))
	case leave:
		w.line("if %s {\nbreak loop%d", args[0], s.loop.target)
	case resume:
		w.line("if %s {\ncontinue loop%d", args[0], s.loop.target)
	}
	w.line("}")
}

func (w *goWriter) loop(s *stmt, args []string) {
	if s.kind == repeat {
		args = []string{fmt.Sprintf("(in[%d] >> %d)", s.n/4, s.n%4*8)}
	}
	trips := fmt.Sprintf("%s(%s & %d)", goType(w.f.variables[s.target].typ), args[0], maxTrips)
	if s.variant {
		trips = "max(1, " + trips + ")"
	}
	if w.line("trips%d := %s", s.target, trips); s.isJumpedTo() {
		w.line("loop%d:", s.target)
	}
	w.line("for v%d = 0; v%[1]d < trips%[1]d; v%[1]d++ {", s.target)
	w.statements(slices.Concat(s.bodies...))
}

func (s *stmt) isJumpedTo() (found bool) {
	walk([]*stmt{s}, func(inner *stmt) { found = found || inner.loop == s })
	return found
}

func goElement(p *expr, pointer, index string) string {
	return fmt.Sprintf("(%s)[%s&%d]", pointer, index, extent(p)/4-1)
}

func goBits(t typ, x string) string {
	if t.isFloat() {
		return fmt.Sprintf("math.Float%dbits(scrub(%s))", t.bits, x)
	}
	return x
}

func goConstant(t typ, v value) string {
	switch {
	case t.record != nil:
		return "id(" + goType(t) + "{" + t.join(func(i int) string { return goConstant(typ{scalar: t.member(i)}, value{v[i]}) }) + "})"
	case t.isFloat():
		return fmt.Sprintf("math.Float%dfrombits(%#x)", t.bits, v[0].lo)
	case t.bits == 1:
		return strconv.FormatBool(v[0].lo != 0)
	}
	return fmt.Sprintf("id[%s](%d)", goType(t), v[0].lo)
}

func (w *goWriter) expr(e *expr) string {
	if e == nil {
		return ""
	}
	var args [3]string
	for i, arg := range e.args {
		args[i] = w.expr(arg)
	}
	switch e.op {
	case opConst:
		return goConstant(e.typ, e.bits)
	case opVar:
		return "v" + strconv.Itoa(e.n)
	case opThread:
		return "uint32(gpu." + [...]string{"ThreadIdx().X", "BlockIdx().X", "Lane()", "BlockDim().X"}[e.n] + ")"
	case opRegion:
		return [...]string{"(*region)(own)", "&shared[t]", "&local[0]", "&local[1]", "in", "constant", "table"}[e.n]
	case opLoad:
		return goElement(e.args[0], args[0], args[1])
	}
	from := e.args[0].typ
	member := ".f" + strconv.Itoa(e.n)
	if from.record != nil && from.record.array {
		member = "[" + strconv.Itoa(e.n) + "]"
	}
	return strings.NewReplacer(
		"$0", args[0], "$1", args[1], "$2", args[2], "$T", goType(e.typ), "$M", member,
		"$S", "int"+strconv.Itoa(from.bits), "$F", strconv.Itoa(from.bits), "$W", strconv.Itoa(e.typ.bits),
	).Replace(goPattern(e))
}

// goPattern returns the Go for an operation. $T and $W are the type and width of
// its result, $S and $F the signed type and width of its operand, and $M a member.
func goPattern(e *expr) string {
	from := e.args[0].typ
	switch boolean := from == intType(1); {
	case e.op == opICmp:
		operator := [...]string{"==", "!=", "<", "<=", ">", ">=", "<", "<=", ">", ">="}[e.n]
		if intPredicates[e.n][0] == 's' {
			return "($S($0) " + operator + " $S($1))"
		}
		return "($0 " + operator + " $1)"
	case e.op == opFCmp:
		ordered := [...]string{"($0 < $1 && false)", "($0 == $1)", "($0 > $1)", "($0 >= $1)", "($0 < $1)", "($0 <= $1)", "($0 < $1 || $0 > $1)", "($0 < $1 || $0 >= $1)"}
		if e.n >= len(ordered) {
			return "!" + ordered[15-e.n]
		}
		return ordered[e.n]
	case e.op == opBitcast && from.isFloat():
		return goBits(from, "$0")
	case e.op == opTrunc && e.typ.bits == 1:
		return "($0&1 != 0)"
	case boolean && e.op == opZExt:
		return "pick[$T]($0, 1, 0)"
	case boolean && e.op == opSExt:
		return "(-pick[$T]($0, 1, 0))"
	case boolean && e.op >= opAnd:
		return [...]string{"($0 && $1)", "($0 || $1)", "($0 != $1)"}[e.op-opAnd]
	}
	return goPatterns[e.op]
}

// The conversions round each product, so that no compiler may fuse it with a sum.
var goPatterns = [...]string{
	opSelect: "pick($0, $1, $2)", opFreeze: "$0", opExtract: "$0$M", opInsert: "func() $T { r := $0; r$M = $1; return r }()",
	opBitcast: "math.Float$Wfrombits($0)", opTrunc: "$T($0)", opZExt: "$T($0)", opSExt: "$T($S($0))", opFConvert: "$T($0)",
	opSToF: "$T($S($0))", opUToF: "$T($0)", opFToS: "$T(toInt(float64($0), $W))", opFToU: "$T(toUint(float64($0), $W))",
	opAdd: "($0 + $1)", opSub: "($0 - $1)", opMul: "($0 * $1)", opAnd: "($0 & $1)", opOr: "($0 | $1)", opXor: "($0 ^ $1)",
	opShl: "($0 << $1)", opLShr: "($0 >> $1)", opAShr: "$T($S($0) >> $1)",
	opUDiv: "($0 / nonzero($1))", opURem: "($0 % nonzero($1))", opSDiv: "$T($S($0) / nonzero($S($1)))", opSRem: "$T($S($0) % nonzero($S($1)))",
	opSMin: "$T(min($S($0), $S($1)))", opSMax: "$T(max($S($0), $S($1)))", opUMin: "min($0, $1)", opUMax: "max($0, $1)",
	opPopCount: "$T(bits.OnesCount$W($0))", opLeadingZeros: "$T(bits.LeadingZeros$W($0))", opTrailingZeros: "$T(bits.TrailingZeros$W($0))",
	opReverseBits: "bits.Reverse$W($0)", opReverseBytes: "bits.ReverseBytes$W($0)",
	opFAdd: "($0 + $1)", opFSub: "($0 - $1)", opFMul: "$T($0 * $1)", opFDiv: "$T($0 / $1)", opFNeg: "(-$0)",
	opMinimum: "min($0, $1)", opMaximum: "max($0, $1)", opFMA: "math.FMA($0, $1, $2)",
	opCopySign: "$T(math.Copysign(float64($0), float64(scrub($1))))", opFAbs: "$T(math.Abs(float64($0)))",
	opSqrt: "$T(math.Sqrt(float64($0)))", opFloor: "$T(math.Floor(float64($0)))", opCeil: "$T(math.Ceil(float64($0)))",
	opRoundToZero: "$T(math.Trunc(float64($0)))", opRoundToEven: "$T(math.RoundToEven(float64($0)))", opRoundAway: "$T(math.Round(float64($0)))",
}
