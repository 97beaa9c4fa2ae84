package gen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// LLVM returns the program as LLVM IR for addresses of 32 or 64 bits.
func (p *Program) LLVM(addressBits int) string {
	p.Expected()
	w := &irWriter{Program: p}
	for _, f := range slices.Backward(p.functions()) {
		w.function(f)
	}
	triple := "nvptx64"
	if addressBits == 32 {
		triple = "nvptx"
	}
	return `target triple = "` + triple + "-nvidia-cuda\"\n\n" + strings.Join(w.declarations, "\n") + "\n" + w.text.String()
}

type irWriter struct {
	*Program
	text         strings.Builder
	declarations []string

	f        *function
	blocks   []*irBlock
	block    *irBlock
	temps    int
	values   []string          // of each variable, or its address
	prologue map[string]string // what the first block has computed
	loops    map[*stmt]loopLabels
}

type irBlock struct {
	name  string
	text  []byte
	edges []irEdge
	phis  []irPhi
}

type irEdge struct {
	from   string
	values []string
}

type irPhi struct {
	name     string
	variable int
}

type loopLabels struct{ latch, exit *irBlock }

func (w *irWriter) declare(line string) {
	if !slices.Contains(w.declarations, line) {
		w.declarations = append(w.declarations, line)
	}
}

func (w *irWriter) temp(prefix string) string {
	w.temps++
	return prefix + strconv.Itoa(w.temps)
}

// line writes an instruction whose words are joined by spaces, but for commas.
func (w *irWriter) line(words ...string) {
	text := append(w.block.text, ' ')
	for _, word := range words {
		if word != "" && word != "," {
			text = append(text, ' ')
		}
		text = append(text, word...)
	}
	w.block.text = append(text, '\n')
}

// value is line for an instruction that has a result.
func (w *irWriter) value(words ...string) string {
	name := w.temp("%v")
	w.line(append([]string{name, "="}, words...)...)
	return name
}

// once computes something in the first block, which dominates every use.
func (w *irWriter) once(key string, compute func() string) string {
	if _, done := w.prologue[key]; !done {
		current := w.block
		w.block = w.blocks[0]
		w.prologue[key], w.block = compute(), current
	}
	return w.prologue[key]
}

func (w *irWriter) newBlock() *irBlock { return &irBlock{name: w.temp("b")} }

// label adds an edge to a block, and returns its operand.
func (w *irWriter) label(to *irBlock) string {
	to.edges = append(to.edges, irEdge{w.block.name, slices.Clone(w.values)})
	return "label %" + to.name
}

func (w *irWriter) jump(to *irBlock) { w.line("br", w.label(to)) }

func (w *irWriter) fork(cond string, yes, no *irBlock) {
	w.line("br i1", cond, ",", w.label(yes), ",", w.label(no))
}

// enter goes on in a block. It has a phi for each variable on which its edges
// differ, or that the loop which it heads assigns to.
func (w *irWriter) enter(b *irBlock, head *stmt) {
	w.block, w.blocks = b, append(w.blocks, b)
	assigned := make([]bool, len(w.values))
	if head != nil {
		walk([]*stmt{head}, func(s *stmt) {
			assigned[s.target] = assigned[s.target] || s.kind == assign || s.kind == atomic || s.kind == call || s.kind == loop || s.kind >= exchange
		})
	}
	for i, v := range w.f.variables {
		w.values[i] = b.edges[0].values[i]
		if assigned[i] && !v.inMemory || slices.ContainsFunc(b.edges, func(e irEdge) bool { return e.values[i] != w.values[i] }) {
			w.values[i] = w.temp("%v")
			b.phis = append(b.phis, irPhi{w.values[i], i})
		}
	}
}

func (w *irWriter) function(f *function) {
	w.f, w.temps, w.prologue, w.loops = f, 0, map[string]string{}, map[*stmt]loopLabels{}
	w.block, w.values = &irBlock{name: "entry"}, make([]string, len(f.variables))
	w.blocks = []*irBlock{w.block}
	var params []string
	for i, v := range f.variables {
		switch {
		case i < f.params:
			w.values[i] = "%a" + strconv.Itoa(i)
			params = append(params, v.parameter()+" "+w.values[i])
		case v.typ != pointerType:
			w.values[i] = constantText(v.typ, value{})
		case i > 0:
			w.values[i] = w.values[0]
		default:
			w.values[i] = w.expr(&expr{op: opRegion, n: globalRegion})
		}
		if first := w.values[i]; v.inMemory {
			w.values[i] = w.value("alloca", v.typ.String())
			w.assign(i, first)
		}
	}
	if f.recursive {
		params = append(params, "i32 %depth")
	}
	start := w.newBlock()
	w.label(start)
	w.enter(start, nil)
	w.statements(f.body)
	w.giveBack(f.result)
	w.block = w.blocks[0]
	w.line("br label %" + start.name)
	if f == w.kernel {
		fmt.Fprintf(&w.text, "\ndefine ptx_kernel void @%s(ptr noalias readonly %%in, ptr addrspace(1) %%out) {\n", KernelName)
	} else {
		fmt.Fprintf(&w.text, "\ndefine internal %s @f%d(%s) %s {\n", f.result.typ, f.id, strings.Join(params, ", "), f.attribute)
	}
	for _, b := range w.blocks {
		w.writeBlock(b)
	}
	w.text.WriteString("}\n")
}

func (v variable) parameter() string {
	if v.byValue {
		return fmt.Sprintf("ptr byval([%d x i8]) align 16", regionSize)
	}
	return v.typ.String() + v.extension
}

func (w *irWriter) writeBlock(b *irBlock) {
	w.text.WriteString(b.name + ":\n")
	for _, phi := range b.phis {
		incoming := make([]string, len(b.edges))
		for i, edge := range b.edges {
			incoming[i] = "[ " + edge.values[phi.variable] + ", %" + edge.from + " ]"
		}
		w.text.WriteString("  " + phi.name + " = phi " + w.f.variables[phi.variable].typ.String() + " " + strings.Join(incoming, ", ") + "\n")
	}
	w.text.Write(b.text)
}

func (w *irWriter) giveBack(result *expr) {
	if result == nil {
		w.line("ret void")
	} else {
		w.line("ret", w.typed(result))
	}
}

func (w *irWriter) assign(target int, x string) {
	if v := w.f.variables[target]; v.inMemory {
		w.line("store", v.typ.String(), x, ",", "ptr", w.values[target])
	} else {
		w.values[target] = x
	}
}

func (w *irWriter) read(target int) string {
	if v := w.f.variables[target]; v.inMemory {
		return w.value("load", v.typ.String(), ",", "ptr", w.values[target])
	}
	return w.values[target]
}

func (w *irWriter) statements(body []*stmt) {
	for _, s := range body {
		switch s.kind {
		case assign:
			w.assign(s.target, w.expr(s.args[0]))
		case call:
			w.call(s)
		case branch, cases:
			w.branch(s)
		case loop, repeat:
			w.loop(s)
		case leave, resume, giveBack:
			w.escape(s)
		case exchange, shuffle, vote:
			w.assign(s.target, w.collective(s))
		default:
			w.write(s)
		}
	}
}

func (w *irWriter) call(s *stmt) {
	if !s.recurs {
		w.invoke(s)
		return
	}
	deeper, end := w.newBlock(), w.newBlock()
	w.fork(w.value("icmp ne i32 %depth, 0"), deeper, end)
	w.enter(deeper, nil)
	w.invoke(s)
	w.jump(end)
	w.enter(end, nil)
}

func (w *irWriter) invoke(s *stmt) {
	f := s.callee
	name, args := "@f"+strconv.Itoa(f.id), make([]string, f.params)
	for i := range args {
		args[i] = f.variables[i].parameter() + " " + w.expr(s.args[i])
	}
	switch indirect := len(s.args) > f.params; {
	case s.recurs:
		args = append(args, "i32 "+w.value("add i32 %depth, -1"))
	case f.recursive:
		args = append(args, "i32 "+w.value("and i32", w.special(0), ",", strconv.Itoa(depthMask)))
	case indirect && s.variant:
		w.declare(fmt.Sprintf("%s.twins = internal addrspace(1) constant [2 x ptr] [ptr %[1]s, ptr @f%d]", name, f.twin.id))
		entry := w.value("getelementptr ptr,", globalPointer, name+".twins, i32", w.resize(w.expr(s.args[f.params]), 1, 32))
		name = w.value("load ptr,", globalPointer, entry)
	case indirect:
		name = w.value("select", w.typed(s.args[f.params]), ",", "ptr @f"+strconv.Itoa(f.twin.id), ",", "ptr", name)
	}
	w.assign(s.target, w.value("call", f.result.typ.String(), name+"("+strings.Join(args, ", ")+")"))
}

// branch sends an empty arm straight to the end, so that edges can be critical or doubled.
func (w *irWriter) branch(s *stmt) {
	end, arms := w.newBlock(), make([]*irBlock, len(s.bodies))
	for i, body := range s.bodies {
		if arms[i] = end; len(body) > 0 {
			arms[i] = w.newBlock()
		}
	}
	if key := s.args[0]; s.kind == branch {
		w.fork(w.expr(key), arms[0], arms[1])
	} else {
		words := []string{"switch", w.typed(key), ",", w.label(arms[len(s.keys)]), "["}
		for i, k := range s.keys {
			words = append(words, key.typ.String(), constantText(key.typ, value{k}), ",", w.label(arms[i]))
		}
		w.line(append(words, "]")...)
	}
	for i, arm := range arms {
		if arm != end {
			w.enter(arm, nil)
			w.statements(s.bodies[i])
			w.jump(end)
		}
	}
	w.enter(end, nil)
}

func (w *irWriter) loop(s *stmt) {
	counter, head, middle := w.f.variables[s.target].typ, w.newBlock(), w.newBlock()
	labels, trips := loopLabels{w.newBlock(), w.newBlock()}, ""
	if w.loops[s] = labels; s.kind == repeat {
		index := &expr{typ: intType(32), bits: value{small(s.n)}}
		trips = w.resize(w.expr(&expr{op: opLoad, typ: intType(8), args: []*expr{{op: opRegion, n: inputRegion}, index}}), 8, 32)
	} else {
		trips = w.expr(s.args[0])
	}
	trips = w.resize(w.value("and i32", trips, ",", strconv.Itoa(maxTrips)), 32, counter.bits)
	more := func() string { return w.value("icmp ult", counter.String(), w.read(s.target), ",", trips) }
	if len(s.args) > 1 { // a second way in makes it irreducible
		skip := w.expr(s.args[1])
		w.assign(s.target, "0")
		w.fork(skip, middle, head)
	} else {
		w.assign(s.target, "0")
		w.jump(head)
	}
	if w.enter(head, s); !s.variant {
		body := w.newBlock()
		w.fork(more(), body, labels.exit)
		w.enter(body, nil)
	}
	for i, next := range []*irBlock{middle, labels.latch} {
		if i < len(s.bodies) {
			w.statements(s.bodies[i])
		}
		w.jump(next)
		w.enter(next, nil)
	}
	w.assign(s.target, w.value("add nuw nsw", counter.String(), w.read(s.target), ",", "1"))
	if s.variant {
		w.fork(more(), head, labels.exit)
	} else {
		w.jump(head)
	}
	w.enter(labels.exit, nil)
}

func (w *irWriter) escape(s *stmt) {
	away, on := w.loops[s.loop].exit, w.newBlock()
	switch s.kind {
	case resume:
		away = w.loops[s.loop].latch
	case giveBack:
		away = w.newBlock()
	}
	if w.fork(w.expr(s.args[0]), away, on); s.kind == giveBack {
		w.enter(away, nil)
		w.giveBack(s.returned())
	}
	w.enter(on, nil)
}
