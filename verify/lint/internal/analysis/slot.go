package analysis

import (
	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// slots follows the variables that only their own thread can write: the .local
// ones, and the arguments and results of calls.
type slots struct {
	list       []slot
	index      []int32 // for each variable of the program; it holds if list agrees
	events     []event // in the order of Instrs
	firstEvent []int32 // for each instruction
	cells      int32
	writer     []int32 // for each cell, a block that surely writes it
	stores     []cellStores
	written    []bool // for each cell, whether anything does
}

// slot has a cell for each of its bytes, after two that stand for more.
type slot struct {
	*verify.Variable
	cells   int32
	bytes   int32 // 0 if there are too many to follow one by one
	private int32 // how many of its first bytes only stores at known offsets can write
	lost    bool  // its address goes where it cannot be followed
	suspect bool  // it may be read before it is written
}

const (
	anyByte   = iota // some part has been written
	everyByte        // any part may have been written
	firstByte
)

// event is something that an instruction does to a slot.
type event struct {
	instr, slot int32
	start, end  int32 // in bytes, or both 0 where they are not known
	kind        eventKind
}

type eventKind uint8

const (
	stores eventKind = iota // or lets the address out
	loads
	hands // to a callee, or back to the caller
)

func (f *Func) slotOf(variable int32) int32 {
	s := &f.slots
	if variable != None && int(variable) < len(s.index) {
		if i := s.index[variable]; int(i) < len(s.list) && s.list[i].Index == variable {
			return i
		}
	}
	return None
}

func (f *Func) findSlots() {
	const maxSlotBytes, maxCells = 1 << 12, 1 << 16
	s := &f.slots
	s.list, s.events, s.cells = s.list[:0], s.events[:0], 0
	addressable := false
	for _, list := range [...][]*verify.Variable{f.Results, f.Variables} {
		for _, v := range list {
			if v.Space != isa.Local && v.Space != isa.Param || v.Size == 0 || v.Index < 0 {
				continue
			}
			next := slot{Variable: v, cells: s.cells}
			if v.Size <= maxSlotBytes && s.cells < maxCells {
				next.bytes, next.private = int32(v.Size), int32(v.Size)
			}
			if missing := int(v.Index) + 1 - len(s.index); missing > 0 {
				s.index = append(s.index, make([]int32, missing)...)
			}
			s.index[v.Index], s.list, s.cells = int32(len(s.list)), append(s.list, next), s.cells+firstByte+next.bytes
		}
	}
	if len(s.list) == 0 {
		return
	}
	for value := range f.facts {
		addressable = addressable || f.slotOf(f.facts[value].Root) != None
	}
	s.firstEvent = reuse.Resized(s.firstEvent, len(f.Code))
	for _, i := range f.Instrs {
		s.firstEvent[i] = int32(len(s.events))
		if f.addEvents(i); addressable {
			f.addEscapes(i)
		}
	}
	if addressable {
		f.findLostSlots()
	}
}

func (f *Func) eventsOf(instr int32) []event {
	if len(f.slots.events) == 0 {
		return nil
	}
	rest, n := f.slots.events[f.slots.firstEvent[instr]:], 0
	for n < len(rest) && rest[n].instr == instr {
		n++
	}
	return rest[:n]
}

func (f *Func) addEvent(instr, variable int32, kind eventKind) *event {
	slot := f.slotOf(variable)
	if slot == None {
		return nil
	}
	f.slots.events = append(f.slots.events, event{instr: instr, slot: slot, kind: kind})
	return &f.slots.events[len(f.slots.events)-1]
}

func (f *Func) addEvents(instr int32) {
	switch f.Ops[instr].Kind {
	case Call:
		results, _, args := f.Code[instr].Call()
		for i := range args {
			if args[i].Kind == verify.Var {
				f.addEvent(instr, args[i].Index, hands)
			}
		}
		for i := range results {
			if results[i].Kind == verify.Var {
				f.addEvent(instr, results[i].Index, stores)
			}
		}
	case Load, Store:
		for _, a := range f.AccessesOf(instr) {
			kind := stores
			if a.Reads {
				kind = loads
			}
			if a.Writes && a.Space != isa.Param && f.Value(instr, &f.Code[instr].Operands[1]) == flow.Undefined {
				continue // what was unwritten stays so
			}
			e := f.addEvent(instr, a.Address.Root, kind)
			if e == nil {
				continue
			}
			if slot := &f.slots.list[e.slot]; a.Address.Exact() && a.Address.Offset < uint64(slot.bytes) && a.Size > 0 {
				e.start = int32(a.Address.Offset)
				e.end = min(e.start+a.Size, slot.bytes)
			} else if a.Writes {
				slot.expose(a.Address.Offset)
			}
		}
	}
	if f.returns(instr) {
		for _, v := range f.Results {
			f.addEvent(instr, v.Index, hands)
		}
	}
}

// expose notes that the bytes from an offset on may be written out of sight.
func (s *slot) expose(offset uint64) {
	if offset >= uint64(s.bytes) {
		offset = 0
	}
	s.private = min(s.private, int32(offset))
}

// returns reports whether the function may return with an instruction, or right after it.
func (f *Func) returns(instr int32) bool {
	if len(f.Results) == 0 {
		return false
	}
	in := &f.Code[instr]
	return f.Ops[instr].Kind == Return || int(instr) == len(f.Code)-1 && f.Ops[instr].Kind != Jump && !f.Graph.Halts(in)
}

// addEscapes counts as a store each use of an address that loses track of it.
func (f *Func) addEscapes(instr int32) {
	op, writes := f.Ops[instr], f.SSA.Writes(instr)
	escape := func(root int32, offset uint64) {
		if f.slotOf(root) != None && (len(writes) != 1 || f.facts[writes[0].Value].Root != root) {
			f.slots.list[f.addEvent(instr, root, stores).slot].expose(offset)
		}
	}
	if op.Kind == Load || op.Kind == Compare || op.Is(TestsSpace) {
		return
	}
	reads := f.SSA.Reads(instr)
	if operands := f.Code[instr].Operands; op.Kind == Store && (operands[0].Kind == verify.Reg || len(operands[0].Elems) > 0) {
		reads = reads[1:]
		if f.Code[instr].Guard != verify.NoGuard {
			reads = reads[1:]
		}
	} else if op.Kind != Store && op.Kind != Call {
		for i := range operands {
			if operands[i].Kind == verify.Var || operands[i].Kind == verify.Element {
				escape(operands[i].Index, operands[i].Value)
			}
		}
	}
	for _, ref := range reads {
		escape(f.facts[ref.Value].Root, f.facts[ref.Value].Offset)
	}
}

// findLostSlots finds the addresses that are merged with others.
func (f *Func) findLostSlots() {
	lose := func(value, into int32) {
		if value > flow.Incoming && f.facts[value].Root != f.facts[into].Root {
			if slot := f.slotOf(f.facts[value].Root); slot != None {
				f.slots.list[slot].lost = true
			}
		}
	}
	for value := range int32(len(f.facts)) {
		if lose(f.SSA.Values[value].Prior, value); f.SSA.IsPhi(value) {
			for _, arg := range f.SSA.Args(value) {
				lose(arg, value)
			}
		}
	}
}

// cellsOf calls visit with the cells that a store writes.
func (s *slots) cellsOf(e *event, visit func(cell int32)) {
	first := s.list[e.slot].cells
	if visit(first + anyByte); e.end == 0 {
		visit(first + everyByte)
	}
	for i := e.start; i < e.end; i++ {
		visit(first + firstByte + i)
	}
}

// part returns the cells that the nth of count registers of a load comes from.
func (s *slots) part(e *event, nth, count int) (start, end int32) {
	first, size := s.list[e.slot].cells, (e.end-e.start)/int32(count)
	if size == 0 {
		return first + anyByte, first + anyByte + 1
	}
	start = first + firstByte + e.start + int32(nth)*size
	return start, start + size
}

// judgeSlots gives each load a taint, and doubts the arguments and results that may be unwritten.
func (f *Func) judgeSlots() {
	s := &f.slots
	s.writer, s.written = reuse.Filled(s.writer, int(s.cells), None), reuse.Zeroed(s.written, int(s.cells))
	for i := range s.events {
		if s.events[i].kind == stores {
			s.cellsOf(&s.events[i], func(cell int32) { s.written[cell] = true })
		}
	}
	for i := range s.events {
		e := &s.events[i]
		slot, block := &s.list[e.slot], f.Graph.BlockOf[e.instr]
		sure := func(cell int32) bool { return s.writer[cell] != None && f.Dominators.Dominates(s.writer[cell], block) }
		switch {
		case slot.lost || sure(slot.cells+everyByte):
		case e.kind == stores && f.Code[e.instr].Guard == verify.NoGuard:
			s.cellsOf(e, func(cell int32) {
				if !sure(cell) {
					s.writer[cell] = block
				}
			})
		case e.kind == hands && !sure(slot.cells+anyByte):
			f.doubt(Unwritten{Use: e.instr, Reader: e.instr, Register: None, Variable: slot.Variable, Always: !s.written[slot.cells+anyByte]})
			slot.suspect = true
		case e.kind == loads:
			writes := f.SSA.Writes(e.instr)
			for nth, ref := range writes {
				if len(writes) < max(f.Code[e.instr].Vector, 1) { // some go to _
					break
				}
				var state taintState
				for cell, end := s.part(e, nth, len(writes)); cell < end; cell++ {
					switch {
					case sure(cell):
						state |= partial
					case s.written[cell] || s.written[slot.cells+everyByte]:
						state |= unset | set
					default:
						state |= unset
					}
				}
				if state&unset != 0 {
					f.unwritten.loaded[ref.Value], slot.suspect = state, true
				}
			}
		}
	}
}
