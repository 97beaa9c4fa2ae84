package opt

import (
	"math/bits"
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/reuse"
)

// Stage says which way Simplify leans where two forms are each better for something.
type Stage uint8

// The stages.
const (
	Canonical Stage = iota // towards the forms that other rules and passes recognise
	Narrowing              // also from 64-bit to 32-bit arithmetic, where ranges allow
	Expanded               // away from whatever would have to be expanded again
)

// promises are the flags that say something of an integer, as opposed to granting a freedom.
const promises = ssa.NoSignedWrap | ssa.NoUnsignedWrap | ssa.Exact | ssa.Disjoint | ssa.NonNegative

// maxRuleDepth bounds how often the result of a rule may be rewritten in turn.
const maxRuleDepth = 24

// Simplifier folds constants, applies algebraic rules, numbers values, forwards
// stores to loads and decides comparisons by ranges, in one walk down the
// dominator tree. It keeps its tables from one function to the next.
type Simplifier struct {
	ssa.Builder // builds into pending, from where each value is visited in its turn
	pending     ssa.Block
	current     *ssa.Block
	stage       Stage
	dom         ssa.Dominators
	uses        []int32 // as they were when the walk began
	old         []*ssa.Value
	changed     bool

	table    []*ssa.Value // open addressing
	occupied int
	knowledge
	memory
	narrowed []*ssa.Value // I32 phis whose arguments are still I64
}

// Simplify simplifies f.
func (s *Simplifier) Simplify(f *ssa.Func, stage Stage) bool {
	s.Builder, s.stage, s.changed = ssa.Builder{Func: f, Block: &s.pending}, stage, false
	s.dom, s.uses = f.Dominators(), f.UseCounts()
	count := 0
	for _, b := range f.Blocks {
		count += len(b.Values)
	}
	s.table, s.occupied = reuse.Zeroed(s.table, 2<<bits.Len(uint(count+8))), 0
	s.knowledge.reset(f)
	s.memory.reset(f)
	for _, b := range s.dom.Preorder(f) {
		s.block(b)
	}
	s.finishPhis(f)
	f.RemoveCopies()
	return s.changed
}

func (s *Simplifier) block(b *ssa.Block) {
	s.current = b
	s.enter(b)
	s.memory.enter(b)
	phis := len(b.Phis())
	s.old = append(s.old[:0], b.Values...)
	b.Values = b.Values[:0]
	for _, phi := range s.old[:phis] {
		s.phi(phi)
	}
	s.flush(0, 0)
	for _, v := range s.old[phis:] {
		s.visit(v, 0)
	}
	s.memory.leave(b)
}

// flush visits the values that rules have built, from the given one on.
func (s *Simplifier) flush(start, depth int) {
	for i := start; i < len(s.pending.Values); i++ {
		s.visit(s.pending.Values[i], depth+1)
	}
	s.pending.Values = s.pending.Values[:start]
}

// visit appends v to the current block, or replaces it.
func (s *Simplifier) visit(v *ssa.Value, depth int) {
	v.Block = s.current
	for ; ; depth++ {
		s.refineArgs(v)
		if depth > maxRuleDepth {
			break
		}
		start := len(s.pending.Values)
		s.Pos = v.Pos
		w := s.rule(v)
		if w == nil {
			break
		}
		s.flush(start, depth)
		if s.changed = true; w != v {
			v.ReplaceWith(w.Resolved())
			return
		}
	}
	if w := s.known(v); w != nil {
		v.ReplaceWith(w)
		s.changed = true
		return
	}
	s.current.Values = append(s.current.Values, v)
}

// refineArgs replaces each argument of v by the constant that it must be here, if there is one.
func (s *Simplifier) refineArgs(v *ssa.Value) {
	for i, arg := range v.Args {
		if arg.Op == ssa.Copy {
			arg = arg.Resolved()
			v.Args[i] = arg
		}
		switch {
		case arg.Op == ssa.Undef:
			if v.Op.IsIntArithmetic() || v.Op == ssa.Freeze || v.Op >= ssa.Trunc && v.Op <= ssa.SExt || v.Op == ssa.Cmp || v.Op == ssa.Pack {
				v.Args[i] = s.Const(arg.Type, 0)
			}
		case arg.Op != ssa.Const && arg.Type <= ssa.I64:
			if r := s.factsOf(arg); r.lo == r.hi {
				v.Args[i], s.changed = s.Const(arg.Type, r.lo), true
			}
		}
	}
	if v.Op.IsCommutative() && rank(v.Args[0]) > rank(v.Args[1]) {
		v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
	}
}

// rank puts constants last among commutative arguments.
func rank(v *ssa.Value) int {
	if v.Op == ssa.Const {
		return 1
	}
	return 0
}

// rule returns what should replace v, or v if it has been changed in place, or nil.
func (s *Simplifier) rule(v *ssa.Value) *ssa.Value {
	if w := s.fold(v); w != nil {
		return w
	}
	switch {
	case v.Op.IsIntArithmetic():
		if w := s.integer(v); w != nil {
			return w
		}
		return s.narrow(v)
	case v.Op.IsFloatArithmetic():
		return s.float(v)
	case v.Op >= ssa.Trunc && v.Op <= ssa.High:
		return s.conversion(v)
	}
	switch v.Op {
	case ssa.Cmp:
		return s.compare(v)
	case ssa.Select:
		return s.selection(v)
	case ssa.InSpace:
		return s.inSpace(v.Args[0], ssa.Space(v.Int))
	case ssa.PtrAdd:
		return s.pointerSum(v)
	case ssa.Load, ssa.Store, ssa.LoadVector, ssa.StoreVector, ssa.Atomic, ssa.CompareSwap:
		return s.access(v)
	case ssa.Freeze:
		if x := v.Args[0]; x.Op.IsFloating() || x.Op == ssa.Freeze || x.Op == ssa.Special {
			return x
		}
	case ssa.CallIndirect:
		return s.directCall(v)
	case ssa.Switch:
		s.dropImpossibleCases(v)
	case ssa.If:
		if cond := inverted(v.Args[0]); cond != nil {
			succs := s.current.Succs
			v.Args[0], succs[0], succs[1] = cond, succs[1], succs[0]
			return v
		}
	}
	return nil
}

// dropImpossibleCases leaves the edges, which go when the Switch is expanded.
func (s *Simplifier) dropImpossibleCases(v *ssa.Value) {
	r, cases := s.factsOf(v.Args[0]), v.Aux.([]ssa.Case)
	impossible := func(c ssa.Case) bool { return c.Value < r.lo || c.Value > r.hi || uint64(c.Value)&r.zeros != 0 }
	if !v.Has(ssa.Exact) && slices.ContainsFunc(cases, impossible) {
		v.Aux, s.changed = slices.DeleteFunc(slices.Clone(cases), impossible), true // copies of v share the list
	}
}

func (s *Simplifier) fold(v *ssa.Value) *ssa.Value {
	var args [3]int64
	if len(v.Args) == 0 || len(v.Args) > len(args) {
		return nil
	}
	for i, arg := range v.Args {
		if arg.Op != ssa.Const {
			return nil
		}
		args[i] = arg.Int
	}
	// Whether subnormal numbers are flushed shows in the result, and should not hang on what was constant.
	if result, ok := ssa.Eval(v, args[:len(v.Args)]...); ok && (!v.Has(ssa.FlushToZero) || !touchesSubnormal(v, result)) {
		return s.Const(v.Type, result)
	}
	return nil
}

func touchesSubnormal(v *ssa.Value, result int64) bool {
	subnormal := func(t ssa.Type, x int64) bool { return t == ssa.F32 && x&0x7f800000 == 0 && x&0x7fffff != 0 }
	return subnormal(v.Type, result) || slices.ContainsFunc(v.Args, func(arg *ssa.Value) bool { return subnormal(arg.Type, arg.Int) })
}

// known returns a constant or an earlier value that equals v. If there is none, it records what v tells.
func (s *Simplifier) known(v *ssa.Value) *ssa.Value {
	facts := s.derive(v)
	effects := v.Effects()
	switch {
	case effects == 0 && facts.lo == facts.hi && v.Type <= ssa.I64:
		return s.Const(v.Type, facts.lo)
	case v.Op == ssa.Alloca:
	case effects == 0 || isConstantLoad(v):
		if w := s.number(v); w != nil {
			return w
		}
	case v.Op == ssa.Assume:
		s.assume(v.Args[0], true, maxConditionDepth)
	default:
		s.remember(v, effects)
	}
	s.record(v, facts)
	return nil
}

// once reports whether v has only one use, as far as is known. It guides choices, and proves nothing.
func (s *Simplifier) once(v *ssa.Value) bool { return int(v.ID) >= len(s.uses) || s.uses[v.ID] <= 1 }

func hash(v *ssa.Value) uint64 {
	const odd = 0x9e3779b97f4a7c15
	h := uint64(v.Int)*odd + uint64(v.Op)<<8 + uint64(v.Type)
	for i, arg := range v.Args {
		if i != 1 || !v.Op.IsCommutative() {
			h *= odd
		}
		h += uint64(arg.ID) * odd
	}
	return h * odd >> 32
}

func sameOperation(v, w *ssa.Value) bool {
	if v.Op != w.Op || v.Type != w.Type || v.Int != w.Int || v.Lane != w.Lane || v.Signed != w.Signed || v.Op == ssa.Phi && v.Block != w.Block {
		return false
	}
	if v.Op == ssa.Asm {
		a, b := v.Aux.(*ssa.Template), w.Aux.(*ssa.Template)
		if a.Text != b.Text || !slices.Equal(a.Results, b.Results) || !slices.Equal(a.Ties, b.Ties) {
			return false
		}
	}
	return slices.Equal(v.Args, w.Args) ||
		v.Op.IsCommutative() && v.Args[0] == w.Args[1] && v.Args[1] == w.Args[0] && slices.Equal(v.Args[2:], w.Args[2:])
}

// number returns an earlier value that may stand for v, or else enters v in the table.
func (s *Simplifier) number(v *ssa.Value) *ssa.Value {
	mask := uint64(len(s.table) - 1)
	i := hash(v) & mask
	for ; s.table[i] != nil; i = (i + 1) & mask {
		if w := s.table[i]; sameOperation(v, w) {
			// Facts have been drawn from w's flags, so it is too late to take any away.
			if w.Flags&^v.Flags == 0 && (w.Flags^v.Flags)&ssa.FlushToZero == 0 && s.dom.Dominates(w.Block, s.current) {
				return w
			}
			s.table[i] = v
			return nil
		}
	}
	s.table[i] = v
	if s.occupied++; 4*s.occupied > 3*len(s.table) {
		s.rehash()
	}
	return nil
}

func (s *Simplifier) rehash() {
	old := s.table
	s.table = make([]*ssa.Value, 2*len(old))
	for _, v := range old {
		if v != nil {
			i := hash(v)
			for s.table[i%uint64(len(s.table))] != nil {
				i++
			}
			s.table[i%uint64(len(s.table))] = v
		}
	}
}

// inverted returns x if v is Not(x), and otherwise nil.
func inverted(v *ssa.Value) *ssa.Value {
	if v.Op == ssa.Xor && v.Args[1].IsConst(-1) {
		return v.Args[0]
	}
	return nil
}

// withConst returns the arguments of v if it is the operation op with a constant.
func withConst(v *ssa.Value, op ssa.Op) (x *ssa.Value, c int64, ok bool) {
	if v.Op == op && v.Args[1].Op == ssa.Const {
		return v.Args[0], v.Args[1].Int, true
	}
	return nil, 0, false
}

func (s *Simplifier) directCall(v *ssa.Value) *ssa.Value {
	callee, ok := v.Args[0].Aux.(*ssa.Func)
	sameLayout := func(a, b ssa.Param) bool {
		return a.Kind == b.Kind && (a.Kind == ssa.Scalar || a.Size == b.Size) &&
			slices.EqualFunc(a.Fields, b.Fields, func(a, b ssa.Field) bool { return a.Type == b.Type && a.Offset == b.Offset })
	}
	if sig := v.Signature(); !ok || callee.Kernel ||
		!slices.EqualFunc(sig.Params, callee.Params, sameLayout) || !slices.EqualFunc(resultOf(sig), resultOf(&callee.Signature), sameLayout) {
		return nil
	}
	v.Op, v.Aux, v.Args = ssa.Call, callee, v.Args[1:]
	return v
}
