package gokernel

import (
	"go/token"
	"go/types"
	"slices"

	gossa "golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/eval"
	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/flow"
	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/load"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// maxLocalBytes is the most local memory that any GPU gives a thread.
const maxLocalBytes = 512 << 10

func (f *function) alloca(size int64, align int) *ssa.Value {
	if size > maxLocalBytes && !f.atInit {
		f.unsupported("make it a package-level variable, or pass a slice",
			"a variable of %d bytes does not fit in the %d bytes of a thread's local memory", size, maxLocalBytes)
	}
	return f.b.Alloca(max(size, 1), align)
}

// temporary returns uninitialised memory for a t.
func (f *function) temporary(t types.Type) *ssa.Value {
	return f.alloca(f.layout(t).size, f.layout(t).align)
}

// variable returns zeroed memory for a t.
func (f *function) variable(t types.Type) *ssa.Value {
	p := f.temporary(t)
	f.clear(t, p)
	return p
}

// allocate returns the memory that one run of site needs, from where flow has placed it.
func (f *function) allocate(site gossa.Instruction) (pointers value) {
	storage := f.in.Storage[site]
	var used *ssa.Value
	if counter := f.counters[site]; counter != nil {
		used = f.b.Load(ssa.I64, counter, 0, flow.WordSize)
		f.require(f.b.CmpConst(ssa.ULt, used, storage.Slots), "a loop keeps more variables alive than its bounds allow")
		f.b.Store(counter, 0, f.b.BinaryConst(ssa.Add, used, 1), flow.WordSize)
	}
	for i, one := range f.in.Needs(site) {
		var p *ssa.Value
		switch alloc, isAlloc := site.(*gossa.Alloc); {
		case f.atInit && (!isAlloc || alloc.Heap):
			p = f.heap(f.int(one.Size))
		case storage == nil:
			p = f.alloca(one.Size, int(one.Align))
		case storage.Hoisted:
			p = f.areas[storage.First+i]
		default:
			p = f.alloca(one.Size*storage.Slots, int(one.Align))
		}
		if used != nil {
			p = f.b.PtrAdd(p, f.b.BinaryConst(ssa.Mul, used, one.Size))
		}
		pointers = append(pointers, p)
	}
	return pointers
}

// heap returns new zeroed memory, to an initialiser.
func (f *function) heap(size *ssa.Value) *ssa.Value {
	return f.b.Call(f.extern(eval.New, ssa.Ptr, ssa.I64), size)[0]
}

func (f *function) clear(t types.Type, p *ssa.Value) {
	if l := f.layout(t); l.inMemory {
		f.b.MemSet(p, f.b.Const(ssa.I8, 0), f.int(l.size), l.align)
	} else {
		f.store(t, p, 0, f.zero(t))
	}
}

func lengthFlags(field ssa.Field) ssa.Flags {
	if field.NonNegative {
		return ssa.NonNegative
	}
	return 0
}

// load reads a t at p+offset.
func (f *function) load(t types.Type, p *ssa.Value, offset int64) value {
	if f.layout(t).inMemory {
		copied := f.temporary(t)
		f.store(t, copied, 0, f.view(t, p, offset))
		return value{copied}
	}
	return f.view(t, p, offset)
}

// view is load for memory that does not change while the value is in use.
func (f *function) view(t types.Type, p *ssa.Value, offset int64) value {
	l := f.layout(t)
	if l.inMemory {
		return value{f.b.PtrOffset(p, offset)}
	}
	scalars := make(value, len(l.fields))
	for i, field := range l.fields {
		align := ssa.AlignAt(l.align, field.Offset)
		if field.Type == ssa.Pred {
			scalars[i] = f.b.CmpConst(ssa.Ne, f.b.Load(ssa.I8, p, offset+field.Offset, align), 0)
		} else {
			scalars[i] = f.b.Load(field.Type, p, offset+field.Offset, align).With(lengthFlags(field))
		}
	}
	return scalars
}

func (f *function) store(t types.Type, p *ssa.Value, offset int64, v value) {
	l := f.layout(t)
	if l.inMemory {
		f.b.MemCopy(f.b.PtrOffset(p, offset), v[0], f.int(l.size), l.align, l.align)
		return
	}
	for i, field := range l.fields {
		scalar := v[i]
		if field.Type == ssa.Pred {
			scalar = f.b.Resize(scalar, ssa.I8, false)
		}
		f.b.Store(p, offset+field.Offset, scalar, ssa.AlignAt(l.align, field.Offset))
	}
}

func (f *function) assign(s *gossa.Store) {
	t, p := elem(s.Addr.Type()), f.pointer(s.Addr)
	if root, ok := load.RootOf(s.Addr).(*gossa.Global); ok && !f.atInit && f.Directives(root).Constant {
		f.unsupported("let the host set it", "a kernel cannot write to %s, which is in constant memory", root.Name())
	}
	l := f.layout(t)
	switch c, isConstant := s.Val.(*gossa.Const); {
	case isConstant && c.Value == nil:
		f.clear(t, p)
	case l.inMemory && f.usedAtOnce(s.Val) && !isVariable(load.RootOf(s.Addr)):
		f.b.MemMove(p, f.scalar(s.Val), f.int(l.size), l.align, l.align) // arrays cut from slices may overlap
	default:
		f.store(t, p, 0, f.value(s.Val))
	}
}

func isVariable(v gossa.Value) bool {
	alloc, ok := v.(*gossa.Alloc)
	return ok && !alloc.Heap
}

func (f *function) dereference(v *gossa.UnOp) value {
	if _, toArray := v.X.(*gossa.SliceToArrayPointer); toArray && f.layout(v.Type()).size == 0 {
		return nil
	}
	p := f.pointer(v.X)
	if f.constantSource(v) != nil || f.usedAtOnce(v) || len(*v.Referrers()) == 0 {
		return f.view(v.Type(), p, 0)
	}
	return f.load(v.Type(), p, 0)
}

// usedAtOnce reports whether v is a load whose one use comes before anything can
// write to memory, and is done with it then.
func (f *function) usedAtOnce(v gossa.Value) bool {
	loaded, ok := v.(*gossa.UnOp)
	if !ok || !f.layout(v.Type()).inMemory || len(*loaded.Referrers()) != 1 {
		return false
	}
	user, code := (*loaded.Referrers())[0], loaded.Block().Instrs
	for _, next := range code[slices.Index(code, gossa.Instruction(loaded))+1:] {
		switch next.(type) {
		case *gossa.Store, *gossa.Return:
			return next == user
		case *gossa.BinOp, *gossa.UnOp, *gossa.FieldAddr, *gossa.IndexAddr, *gossa.Convert:
			if next == user {
				return true
			}
		default:
			return false
		}
	}
	return false
}

// constantSource returns the address that v was loaded from, if what is there never changes.
func (f *function) constantSource(v gossa.Value) gossa.Value {
	if loaded, ok := v.(*gossa.UnOp); ok && loaded.Op == token.MUL && !f.atInit {
		if root, ok := load.RootOf(loaded.X).(*gossa.Global); ok && !f.written[root] && !f.Directives(root).Shared {
			return loaded.X
		}
	}
	return nil
}

// member returns a field of a struct, or an element of a tuple.
func (f *function) member(t types.Type, v value, i int) value {
	var member types.Type
	if tuple, ok := t.(*types.Tuple); ok {
		member = tuple.At(i).Type()
	} else {
		member = t.Underlying().(*types.Struct).Field(i).Type()
	}
	l := f.layout(t)
	if l.inMemory {
		return f.view(member, v[0], l.offsets[i])
	}
	return slices.Clip(v[l.starts[i]:][:len(f.layout(member).fields)])
}
