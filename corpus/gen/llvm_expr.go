package gen

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

func (s scalar) String() string {
	if s.kind == integer {
		return "i" + strconv.Itoa(s.bits)
	}
	return [...]string{half: "half", bfloat: "bfloat", single: "float", double: "double", pointer: "ptr"}[s.kind]
}

func (t typ) String() string {
	switch {
	case t.lanes > 0:
		return "<" + strconv.Itoa(t.lanes) + " x " + t.scalar.String() + ">"
	case t.record == nil:
		return t.scalar.String()
	case t.record.array:
		return "[" + strconv.Itoa(t.count()) + " x " + t.member(0).String() + "]"
	}
	return "{ " + t.join(func(i int) string { return t.member(i).String() }) + " }"
}

func (t typ) join(member func(int) string) string {
	members := make([]string, t.count())
	for i := range members {
		members[i] = member(i)
	}
	return strings.Join(members, ", ")
}

// suffix is how t ends the name of an intrinsic.
func (t typ) suffix() string {
	name := [...]string{"i", "f", "bf", "f", "f"}[t.kind] + strconv.Itoa(t.bits)
	if t.lanes > 0 {
		return ".v" + strconv.Itoa(t.lanes) + name
	}
	return "." + name
}

func constantText(t typ, v value) string {
	if t.lanes > 0 || t.record != nil {
		name := t.String()
		members := t.join(func(i int) string {
			return t.member(i).String() + " " + constantText(typ{scalar: t.member(i)}, value{v[i]})
		})
		return name[:1] + members + name[len(name)-1:]
	}
	switch x := v[0]; {
	case t.kind == half:
		return fmt.Sprintf("0xH%04X", x.lo)
	case t.kind == bfloat:
		return fmt.Sprintf("0xR%04X", x.lo)
	case t.isNaN(x):
		return "0x7FF8000000000000"
	case t.isFloat():
		return fmt.Sprintf("0x%016X", math.Float64bits(t.decode(x)))
	case t.bits == 1:
		return strconv.FormatBool(x.lo != 0)
	case t.bits <= 64:
		return strconv.FormatInt(int64(x.extend(t.bits).lo), 10)
	default:
		return x.big(t.bits, true).String()
	}
}

func splat(t typ, x number) string { return constantText(t, value{x, x, x, x}) }

func (w *irWriter) typed(e *expr) string { return e.typ.String() + " " + w.expr(e) }

// intrinsic calls one with arguments that are each a type, a space and a value.
func (w *irWriter) intrinsic(result, name string, args ...string) string {
	types := make([]string, len(args))
	for i, arg := range args {
		end := strings.IndexByte(arg, ' ')
		if arg[0] == '<' {
			end = strings.IndexByte(arg, '>') + 1
		}
		types[i] = arg[:end]
	}
	w.declare("declare " + result + " @llvm." + name + "(" + strings.Join(types, ", ") + ")")
	text := "call " + result + " @llvm." + name + "(" + strings.Join(args, ", ") + ")"
	if result == "void" {
		w.line(text)
		return ""
	}
	return w.value(text)
}

func (w *irWriter) resize(x string, from, to int) string {
	name := "zext"
	if from == to {
		return x
	} else if from > to {
		name = "trunc"
	}
	return w.value(name, intType(from).String(), x, "to", intType(to).String())
}

func (w *irWriter) choose(t typ, cond, x, y string) string {
	return w.value("select", t.with(scalar{integer, 1}).String(), cond, ",", t.String(), x, ",", t.String(), y)
}

func (w *irWriter) scrubbed(t typ, x string, met facts) string {
	if met&guarded == 0 {
		return x
	}
	return w.choose(t, w.value("fcmp uno", t.String(), x, ",", x), splat(t, number{}), x)
}

// promises returns those of the words for which e has not met the matching fact.
func (e *expr) promises(signed, unsigned, exact string) string {
	var words []string
	for i, word := range [...]string{signed, unsigned, exact} {
		if e.variant && word != "" && e.met&(signedWrap<<i) == 0 {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

func (w *irWriter) expr(e *expr) string {
	switch e.op {
	case opConst:
		return constantText(e.typ, e.bits)
	case opVar:
		return w.read(e.n)
	case opThread:
		return w.special(e.n)
	case opRegion:
		return w.once("generic"+strconv.Itoa(e.n), func() string { return w.generic(w.region(e.n)) })
	case opLoad:
		return w.load(e)
	}
	var bare, args [3]string
	for i, arg := range e.args {
		if e.op == opExtract && i == 1 || e.op == opInsert && i == 2 {
			bare[i] = w.masked(arg, 1)
		} else {
			bare[i] = w.expr(arg)
		}
		args[i] = arg.typ.String() + " " + bare[i]
	}
	switch {
	case e.op <= opBitcast:
		return w.rearrange(e, bare[0], args)
	case e.op < opAdd:
		return w.convert(e, bare[1], args)
	case e.asm:
		return w.inlineAsm(e, args)
	case e.op <= opSRem:
		return w.integerOp(e, bare[0], bare[1])
	case e.op >= opFAdd:
		return w.floatOp(e, bare[1], args)
	case e.op == opAbs || e.op == opLeadingZeros || e.op == opTrailingZeros:
		return w.intrinsic(e.typ.String(), opNames[e.op]+e.typ.suffix(), args[0], "i1 "+strconv.FormatBool(e.variant && e.met == 0))
	}
	return w.intrinsic(e.typ.String(), opNames[e.op]+e.typ.suffix(), args[:len(e.args)]...)
}

func (w *irWriter) rearrange(e *expr, first string, args [3]string) string {
	from := e.args[0].typ
	member := func(verb string, index int) string {
		kind := "element"
		if from.record != nil {
			kind, args[index] = "value", strconv.Itoa(e.n)
		} else if args[index] == "" {
			args[index] = literal(e.n)
		}
		return w.value(verb+kind, strings.Join(args[:index+1], ", "))
	}
	switch e.op {
	case opSelect:
		return w.value("select", args[0], ",", args[1], ",", args[2])
	case opFreeze:
		return w.value("freeze", args[0])
	case opExtract:
		return member("extract", 1)
	case opInsert:
		return member("insert", 2)
	case opShuffle:
		mask := e.typ.with(scalar{integer, 32})
		return w.value("shufflevector", args[0], ",", args[1], ",", mask.String(), constantText(mask, e.bits))
	case opReduce:
		return w.intrinsic(e.typ.String(), "vector.reduce."+opNames[e.n]+from.suffix(), args[0])
	}
	return w.value("bitcast", from.String(), w.scrubbed(from, first, e.met), "to", e.typ.String())
}

func (w *irWriter) convert(e *expr, second string, args [3]string) string {
	from, to, name, flags := e.args[0].typ, e.typ.String(), opNames[e.op], ""
	switch e.op {
	case opICmp:
		return w.value(name, intPredicates[e.n], args[0], ",", second)
	case opFCmp:
		return w.value(name, e.promises("nnan", "", ""), floatPredicates[e.n], args[0], ",", second)
	case opClass:
		return w.intrinsic(to, name+from.suffix(), args[0], literal(e.n))
	case opOverflow:
		pair := "{ " + from.String() + ", " + to + " }"
		return w.value("extractvalue", pair, w.intrinsic(pair, overflowing[e.n]+".with.overflow"+from.suffix(), args[0], args[1]), ",", "1")
	case opFToS, opFToU:
		if e.met != 0 {
			return w.intrinsic(to, name+".sat"+e.typ.suffix()+from.suffix(), args[0])
		}
	case opFConvert:
		if name = "fpext"; from.bits > e.typ.bits {
			name = "fptrunc"
		}
	case opTrunc:
		flags = e.promises("nsw", "nuw", "")
	case opZExt, opUToF:
		flags = e.promises("", "", "nneg")
	}
	return w.value(name, flags, args[0], "to", to)
}

// inlineAsm is for the operations from opAdd to opXor, on scalars that fill a register.
func (w *irWriter) inlineAsm(e *expr, args [3]string) string {
	mnemonic := [...]string{"add.s", "sub.u", "mul.lo.s", "and.b", "or.b", "xor.b"}[e.op-opAdd]
	register := "hrl"[e.typ.bits/32]
	return w.value("call", e.typ.String(), fmt.Sprintf(`asm "%s%d $0, $1, $2;", "=%c,%[3]c,%[3]c"(%s, %s)`, mnemonic, e.typ.bits, register, args[0], args[1]))
}

func (w *irWriter) integerOp(e *expr, x, y string) string {
	t, flags := e.typ, ""
	test := func(predicate, x string, n number) string {
		return w.value("icmp", predicate, t.String(), x, ",", splat(t, n))
	}
	switch e.op {
	case opAdd, opSub, opMul, opShl:
		flags = e.promises("nsw", "nuw", "")
	case opOr:
		flags = e.promises("", "", "disjoint")
	case opLShr, opAShr, opUDiv, opSDiv:
		flags = e.promises("", "", "exact")
	}
	bare := func(y string) string { return w.value(opNames[e.op], flags, t.String(), x, ",", y) }
	switch width := small(t.bits); {
	case e.met&guarded == 0:
		return bare(y)
	case e.op == opAShr:
		flags = ""
		return bare(w.choose(t, test("ult", y, width), y, splat(t, small(t.bits-1))))
	case e.op < opAShr:
		return w.choose(t, test("ult", y, width), bare(y), splat(t, number{}))
	}
	undefined, flag := test("eq", y, number{}), t.with(scalar{integer, 1}).String()
	if e.op == opSDiv || e.op == opSRem {
		overflow := w.value("and", flag, test("eq", x, small(1).shl(t.bits-1)), ",", test("eq", y, ones(t.bits)))
		undefined = w.value("or", flag, undefined, ",", overflow)
	}
	return bare(w.choose(t, undefined, splat(t, small(1)), y))
}

func (w *irWriter) floatOp(e *expr, second string, args [3]string) string {
	t, name := e.typ, opNames[e.op]
	switch e.op {
	case opFAdd, opFSub, opFMul: // only an exact product may be fused
		return w.value(name, e.promises("nnan", "ninf", "contract"), args[0], ",", second)
	case opFDiv, opFRem:
		return w.value(name, e.promises("nnan", "ninf", ""), args[0], ",", second)
	case opFNeg:
		return w.value(name, args[0])
	case opCopySign:
		args[1] = t.String() + " " + w.scrubbed(t, second, e.met)
	}
	result := w.intrinsic(t.String(), name+t.suffix(), args[:len(e.args)]...)
	if (e.op == opMinNum || e.op == opMaxNum) && e.met&guarded != 0 {
		return w.value("fadd", t.String(), result, ",", splat(t, number{}))
	}
	return result
}
