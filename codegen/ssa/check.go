package ssa

import (
	"errors"
	"fmt"
	"slices"
)

// Check returns the first way in which a function of m is malformed.
func (m *Module) Check() error {
	for _, f := range m.Funcs {
		if err := f.Check(); err != nil {
			return err
		}
	}
	return nil
}

// Fault is a way in which a function is malformed.
type Fault struct {
	Func   *Func
	Block  *Block
	Value  *Value // nil if the fault is in the block's edges
	Reason string
}

func (e *Fault) Error() string {
	if e.Value == nil {
		return fmt.Sprintf("%s: %s: %s", e.Func.Name, e.Block, e.Reason)
	}
	return fmt.Sprintf("%s: %s: %s: %s", e.Func.Name, e.Block, e.Value.Definition(), e.Reason)
}

// Check returns a *Fault for the first way in which f is malformed: in its
// edges, in its types, or by a use that its definition does not dominate.
// It applies after Finish.
func (f *Func) Check() error {
	if len(f.Blocks) == 0 {
		return nil
	}
	c := checker{f: f, position: make([]int32, f.numValues), order: make([]int32, f.numBlocks), argTypes: f.ArgTypes()}
	for i, b := range f.Blocks {
		c.order[b.ID] = int32(i + 1)
		for j, v := range b.Values {
			c.position[v.ID] = int32(j + 1)
		}
	}
	for _, b := range f.Blocks {
		if err := c.edges(b); err != nil {
			return &Fault{f, b, nil, err.Error()}
		}
	}
	c.dom = f.Dominators()
	for _, b := range f.Blocks {
		for i, v := range b.Values {
			if reason := c.value(b, i, v); reason != "" {
				return &Fault{f, b, v, reason}
			}
		}
	}
	return nil
}

type checker struct {
	f        *Func
	position []int32 // of each value in its block, from 1
	order    []int32 // of each block in the function, from 1
	argTypes []Type
	dom      Dominators
}

func (c *checker) edges(b *Block) error {
	if len(b.Values) == 0 || !b.Terminator().Op.IsTerminator() {
		return errors.New("it has no terminator")
	}
	want := 0
	switch b.Terminator().Op {
	case Jump:
		want = 1
	case If:
		want = 2
	case Switch:
		want = max(len(b.Succs), 1)
	}
	if len(b.Succs) != want || want == 2 && b.Succs[0] == b.Succs[1] {
		return errors.New("its successors do not suit its terminator")
	}
	for _, succ := range b.Succs {
		if c.order[succ.ID] == 0 || len(succ.Preds) < 64 && !slices.Contains(succ.Preds, b) {
			return fmt.Errorf("its successor %s does not know it", succ)
		}
	}
	reached := false
	for _, pred := range b.Preds {
		if c.order[pred.ID] == 0 || len(pred.Succs) < 64 && !slices.Contains(pred.Succs, b) {
			return fmt.Errorf("its predecessor %s does not know it", pred)
		}
		reached = reached || c.order[pred.ID] < c.order[b.ID]
	}
	if entry := b == c.f.Blocks[0]; entry && len(b.Preds) > 0 || !entry && !reached {
		return errors.New("it is out of order, or is an entry with predecessors")
	}
	return nil
}

func (c *checker) value(b *Block, i int, v *Value) string {
	switch count := int(ops[v.Op].args); {
	case v.Block != b || v.Op.IsFloating() || v.Op == Invalid || v.Op == Copy:
		return "it does not belong in this block"
	case v.Op.IsTerminator() && i != len(b.Values)-1:
		return "a terminator must come last"
	case v.Op == Phi && (i > 0 && b.Values[i-1].Op != Phi || len(v.Args) != len(b.Preds)):
		return "a phi must come first, with an argument for each predecessor"
	case count != variadic && count != len(v.Args):
		return "wrong number of arguments"
	}
	for j, arg := range v.Args {
		if !c.available(arg, v, j) {
			return fmt.Sprintf("the definition of %s does not dominate this use", arg)
		}
	}
	if !c.typed(v) {
		return "wrong types: the arguments are " + join(v.Args, func(arg *Value) string { return arg.Type.String() })
	}
	if v.Op >= Alloca && v.Op <= MemSet && (v.Align == 0 || v.Align&(v.Align-1) != 0) {
		return "the alignment is no power of two"
	}
	return ""
}

func (c *checker) available(arg, user *Value, index int) bool {
	switch {
	case arg.Op.IsFloating():
		return int(arg.ID) < len(c.position)
	case arg.Block == nil || arg.Block.Func != c.f || c.position[arg.ID] == 0:
		return false
	case user.Op == Phi:
		return c.dom.Dominates(arg.Block, user.Block.Preds[index])
	case arg.Block == user.Block:
		return c.position[arg.ID] < c.position[user.ID]
	}
	return c.dom.Dominates(arg.Block, user.Block)
}

func allOfType(values []*Value, t Type) bool {
	return !slices.ContainsFunc(values, func(v *Value) bool { return v.Type != t })
}

func haveTypes(values []*Value, types []Type) bool {
	return slices.EqualFunc(values, types, func(v *Value, t Type) bool { return v.Type == t })
}

func isScalar(t Type) bool { return t != Void && t != Tuple }

func (c *checker) typed(v *Value) bool {
	t, args := v.Type, v.Args
	switch ops[v.Op].class {
	case integer:
		return t.IsInt() && allOfType(args, t)
	case logical:
		return (t.IsInt() || t == Pred) && allOfType(args, t)
	case shift:
		return t.IsInt() && allOfType(args[:len(args)-1], t) && args[len(args)-1].Type == I32
	case floating:
		return t.IsFloat() && allOfType(args, t)
	}
	switch {
	case v.Op >= Trunc && v.Op <= High:
		return c.typedConversion(v.Op, args[0].Type, t) && allOfType(args, args[0].Type)
	case v.Op >= PtrAdd && v.Op <= MemSet:
		return c.typedMemory(v)
	}
	switch v.Op {
	case Phi, Freeze:
		return isScalar(t) && allOfType(args, t)
	case Arg:
		return v.Int < int64(len(c.argTypes)) && c.argTypes[v.Int] == t
	case Extract:
		return args[0].Type == Tuple && isScalar(t)
	case Cmp:
		from, wrong := args[0].Type, Unordered
		if from.IsFloat() {
			wrong = Unsigned
		}
		return t == Pred && from == args[1].Type && isScalar(from) && !from.IsPacked() && v.Cond()&wrong == 0
	case Select:
		return args[0].Type == Pred && isScalar(t) && allOfType(args[1:], t)
	case InSpace:
		return t == Pred && args[0].Type == Ptr
	case Assume, If:
		return args[0].Type == Pred
	case Switch:
		return args[0].Type.IsInt()
	case Call:
		return haveTypes(args, v.Signature().ArgTypes())
	case CallIndirect:
		return len(args) > 0 && args[0].Type == Ptr && haveTypes(args[1:], v.Signature().ArgTypes())
	case Return:
		return haveTypes(args, c.f.ResultTypes())
	case SMulWide, UMulWide:
		return t.IsInt() && allOfType(args, t.Half())
	}
	return true
}

func (c *checker) typedConversion(op Op, from, to Type) bool {
	unpacked := func(t Type) bool { return t.IsFloat() && !t.IsPacked() }
	pair := func(t Type) bool { return t.IsPacked() || t.IsInt() && t != I8 }
	switch op {
	case Trunc:
		return from.IsInt() && Pred <= to && to < from
	case ZExt, SExt:
		return to.IsInt() && Pred <= from && from < to
	case FConvert:
		return unpacked(from) && unpacked(to) && from != to
	case SToF, UToF:
		return from.IsInt() && unpacked(to)
	case FToS, FToU:
		return unpacked(from) && to.IsInt()
	case Bitcast:
		return isScalar(from) && c.f.Module.Bits(from) == c.f.Module.Bits(to)
	case SpaceCast:
		return from.IsPtr() && to.IsPtr() && (from == Ptr) != (to == Ptr)
	case Pack:
		return pair(to) && to.Half() == from
	}
	return pair(from) && from.Half() == to
}

func (c *checker) typedMemory(v *Value) bool {
	t, args := v.Type, v.Args
	storable := func(t Type) bool { return isScalar(t) && t != Pred }
	switch v.Op {
	case Alloca:
		return t == PtrLocal
	case DynAlloca:
		return t == PtrLocal && args[0].Type == c.f.Module.IntType(t)
	case PtrAdd:
		return t.IsPtr() && args[0].Type == t && args[1].Type == c.f.Module.IntType(t)
	case Store:
		return args[0].Type.IsPtr() && storable(args[1].Type)
	case MemCopy, MemMove:
		return args[0].Type.IsPtr() && args[1].Type.IsPtr() && args[2].Type.IsInt()
	case MemSet:
		return args[0].Type.IsPtr() && args[1].Type == I8 && args[2].Type.IsInt()
	}
	return args[0].Type.IsPtr() && storable(t) && allOfType(args[1:], t)
}
