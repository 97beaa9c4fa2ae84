package gen

import (
	"fmt"
	"strconv"
	"strings"
)

// place is an address in the IR, with its alignment.
type place struct {
	typ, name string
	align     int
}

func (p place) String() string { return p.typ + " " + p.name }

func (p place) aligned() string { return "align " + strconv.Itoa(p.align) }

const (
	globalPointer = "ptr addrspace(1)"
	sharedPointer = "ptr addrspace(3)"
)

func (w *irWriter) special(n int) string {
	name := [...]string{"tid.x", "ctaid.x", "laneid", "ntid.x"}[n]
	return w.once(name, func() string { return w.intrinsic("i32", "nvvm.read.ptx.sreg."+name) })
}

// offset returns the place index*stride bytes past p.
func (w *irWriter) offset(p place, stride int, index string) place {
	step := stride
	if n, err := strconv.Atoi(strings.TrimPrefix(index, "i32 ")); err == nil {
		step *= n
	}
	step |= p.align
	element := "[" + strconv.Itoa(stride) + " x i8]"
	return place{p.typ, w.value("getelementptr inbounds", element, ",", p.String(), ",", index), step & -step}
}

func literal(n int) string { return "i32 " + strconv.Itoa(n) }

// region returns the start of a region, in its own space.
func (w *irWriter) region(n int) place {
	p := place{align: 16, typ: [...]string{globalPointer, sharedPointer, "ptr", "ptr", "ptr", "ptr addrspace(4)", globalPointer}[n]}
	p.name = w.once("region"+strconv.Itoa(n), func() string {
		switch n {
		case inputRegion:
			return "%in"
		case constantRegion, tableRegion:
			return w.declareTable(n, p.typ)
		case globalRegion:
			thread := w.value("add i32", w.value("mul i32", w.special(1), ",", strconv.Itoa(w.Block)), ",", w.special(0))
			return w.offset(w.offset(place{p.typ, "%out", 16}, 4*tallies, literal(1)), w.stride(), "i32 "+thread).name
		case sharedRegion:
			p.name = w.offset(w.sharedArray("@shared", regionSize), regionSize, "i32 "+w.special(0)).name
		default:
			p.name = w.value("alloca [" + strconv.Itoa(regionSize) + " x i8], align 16")
		}
		index := w.value("and i32", w.value("add i32", w.special(0), ",", strconv.Itoa(seed(n, 0)/regionSize)), ",", "7")
		w.transfer("memcpy", p, w.offset(w.region(inputRegion), regionSize, "i32 "+index), literal(regionSize))
		return p.name
	})
	return p
}

func (w *irWriter) declareTable(n int, pointer string) string {
	name, kind, bytes := "@constant", "constant", ""
	if n == tableRegion {
		name, kind = "@table", "global"
	}
	for _, b := range w.table {
		bytes += fmt.Sprintf(`\%02X`, b)
	}
	w.declare(fmt.Sprintf(`%s = internal%s %s [%d x i8] c"%s", align 16`, name, pointer[len("ptr"):], kind, tableSize, bytes))
	return name
}

func (w *irWriter) sharedArray(name string, each int) place {
	w.declare(fmt.Sprintf("%s = internal addrspace(3) global [%d x i8] undef, align 16", name, w.Block*each))
	return place{sharedPointer, name, 16}
}

func (w *irWriter) generic(p place) string {
	if p.typ == "ptr" {
		return p.name
	}
	return w.value("addrspacecast", p.String(), "to ptr")
}

func (w *irWriter) pointer(e *expr) place {
	if e.op == opRegion && !e.variant {
		return w.region(e.n)
	}
	return place{"ptr", w.expr(e), 16}
}

// masked returns the low bits of an i32.
func (w *irWriter) masked(e *expr, mask int) string {
	if e.op == opConst {
		return strconv.Itoa(int(e.bits[0].lo) & mask)
	}
	return w.value("and i32", w.expr(e), ",", strconv.Itoa(mask))
}

func (w *irWriter) element(a access, p, index *expr, of typ) place {
	count, stride := a.elements(p, of)
	base, i, widen := w.pointer(p), w.masked(index, count-1), "zext"
	switch a.mode {
	case viaInteger:
		offset := w.value("mul i64", w.resize(i, 32, 64), ",", strconv.Itoa(stride))
		sum := w.value("add i64", w.value("ptrtoint", base.String(), "to i64"), ",", offset)
		return place{base.typ, w.value("inttoptr i64", sum, "to", base.typ), stride}
	case backward:
		base, i, widen = w.offset(base, stride, literal(count)), w.value("add nsw i32", i, ",", strconv.Itoa(-count)), "sext"
	}
	if index.variant && index.op != opConst {
		return w.offset(base, stride, "i64 "+w.value(widen, "i32", i, "to i64"))
	}
	return w.offset(base, stride, "i32 "+i)
}

// qualifier follows the word load or store.
func (a access) qualifier() string {
	switch {
	case a.order != "":
		return "atomic"
	case a.mode == volatile:
		return "volatile"
	}
	return ""
}

func (w *irWriter) load(e *expr) string {
	p := w.element(e.access, e.args[0], e.args[1], e.typ)
	return w.value("load", e.qualifier(), e.typ.String(), ",", p.String(), e.order, ",", p.aligned())
}

func (w *irWriter) span(p, offset *expr) place {
	return w.offset(w.pointer(p), 1, "i32 "+w.masked(offset, regionSize/2-1))
}

func (w *irWriter) length(e *expr) string {
	n := w.masked(e, regionSize/2-1)
	if constant, err := strconv.Atoi(n); err == nil {
		return literal(constant + 1)
	}
	return "i32 " + w.value("add i32", n, ",", "1")
}

func (p place) suffix() string {
	if _, space, ok := strings.Cut(p.typ, "("); ok {
		return ".p" + space[:1]
	}
	return ".p0"
}

func (w *irWriter) transfer(name string, to, from place, size string) {
	name = "@llvm." + name + to.suffix() + from.suffix() + ".i32"
	w.declare("declare void " + name + "(" + to.typ + ", " + from.typ + ", i32, i1)")
	w.line("call void", name+"("+to.typ, to.aligned(), to.name, ",", from.typ, from.aligned(), from.name, ",", size, ",", "i1 false)")
}

func (w *irWriter) store(a access, p place, t typ, x string, met facts) {
	w.line("store", a.qualifier(), t.String(), w.scrubbed(t, x, met), ",", p.String(), a.order, ",", p.aligned())
}

func (w *irWriter) write(s *stmt) {
	switch args := s.args; s.kind {
	case observe:
		w.store(access{}, w.offset(w.region(globalRegion), slotSize, literal(regionSize/slotSize+s.n)), args[0].typ, w.expr(args[0]), s.met)
	case store:
		w.store(s.access, w.element(s.access, args[0], args[1], args[2].typ), args[2].typ, w.expr(args[2]), s.met)
	case move:
		name := "memmove"
		if s.variant && s.met == 0 {
			name = "memcpy"
		}
		w.transfer(name, w.span(args[0], args[1]), w.span(args[2], args[3]), w.length(args[4]))
	case fill:
		to := w.span(args[0], args[1])
		name := "@llvm.memset" + to.suffix() + ".i32"
		w.declare("declare void " + name + "(" + to.typ + ", i8, i32, i1)")
		w.line("call void", name+"("+to.typ, to.aligned(), to.name, ",", w.typed(args[2]), ",", w.length(args[3]), ",", "i1 false)")
	case tallyUp:
		cell := w.offset(place{globalPointer, "%out", 16}, 4, literal(s.n))
		w.value("atomicrmw", strings.TrimPrefix(opNames[w.tally[s.n]], "s"), cell.String(), ",", w.typed(args[0]), "monotonic")
	case atomic:
		cell, x := w.element(s.access, args[0], args[1], args[2].typ).String(), w.typed(args[2])
		if name := atomicNames[s.n]; name != "cmpxchg" {
			w.assign(s.target, w.value("atomicrmw", name, cell, ",", x, s.order))
			return
		}
		pair := w.value("cmpxchg", cell, ",", w.typed(args[3]), ",", x, s.order, "monotonic")
		w.assign(s.target, w.value("extractvalue {", args[2].typ.String(), ",", "i1 }", pair, ",", "0"))
	}
}

func (w *irWriter) collective(s *stmt) string {
	t, x := s.args[0].typ, w.expr(s.args[0])
	switch {
	case s.kind == exchange:
		cells, source := w.sharedArray("@exchange", slotSize), w.masked(s.args[1], w.Block-1)
		w.store(access{}, w.offset(cells, slotSize, "i32 "+w.special(0)), t, x, 0)
		w.intrinsic("void", "nvvm.barrier0")
		x = w.value("load", t.String(), ",", w.offset(cells, slotSize, "i32 "+source).String(), ",", "align 16")
		w.intrinsic("void", "nvvm.barrier0")
		return x
	case s.kind == shuffle:
		clamp := literal([...]int{31, 31, 0, 31}[s.n])
		return w.intrinsic("i32", "nvvm.shfl.sync."+shuffleNames[s.n]+".i32", literal(-1), "i32 "+x, "i32 "+w.masked(s.args[1], warpSize-1), clamp)
	case voteNames[s.n] == "count":
		return w.intrinsic("i32", "nvvm.barrier0.popc", "i32 "+w.resize(x, 1, 32))
	}
	return w.intrinsic(w.f.variables[s.target].typ.String(), "nvvm.vote."+voteNames[s.n]+".sync", literal(-1), "i1 "+x)
}
