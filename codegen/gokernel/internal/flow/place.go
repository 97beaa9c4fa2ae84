package flow

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"unicode/utf8"

	"golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/load"
)

// Storage says where an instruction gets memory that Go would take from the heap.
// For a call, that is the Areas of the function that it calls.
type Storage struct {
	// Slots is how many times the instruction may run while its earlier memory is
	// still in use. Each run takes the next slot.
	Slots int64
	// Hoisted says that the memory outlives the function, and so lies in the
	// Areas that the caller provides, from First on.
	Hoisted bool
	First   int
}

// Area is the extent of some memory.
type Area struct{ Size, Align int64 }

// WordSize is the size and the alignment of a pointer, as Go lays it out.
const WordSize = 8

// Boxes reports whether v needs memory for a copy of its operand. A pointer lies
// in the interface itself, and a constant in a table.
func Boxes(v *ssa.MakeInterface) bool {
	_, isConstant := v.X.(*ssa.Const)
	return !isConstant && !IsPointer(v.X.Type())
}

// IsPointer reports whether a value of type t is one pointer.
func IsPointer(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Pointer, *types.Signature, *types.Map, *types.Chan:
		return true
	case *types.Basic:
		return t.Kind() == types.UnsafePointer || t.Kind() == types.UntypedNil
	}
	return false
}

// ConversionBytes returns how much memory a conversion to or from a string
// fills, or -1 if it fills none or the amount is not constant.
func ConversionBytes(v *ssa.Convert) int64 {
	from, _ := v.X.Type().Underlying().(*types.Basic)
	switch to := v.Type().Underlying().(type) {
	case *types.Basic:
		if to.Info()&types.IsString != 0 && from != nil && from.Info()&types.IsInteger != 0 {
			return utf8.UTFMax
		}
	case *types.Slice:
		if text, ok := v.X.(*ssa.Const); ok && text.Value != nil {
			if to.Elem().Underlying().(*types.Basic).Kind() == types.Byte {
				return int64(len(constant.StringVal(text.Value)))
			}
			return 4 * int64(utf8.RuneCountInString(constant.StringVal(text.Value)))
		}
	}
	return -1
}

// Environment returns the layout of a closure: a word that tells which function it
// is, and then what it has captured.
func Environment(fn *ssa.Function) *types.Struct {
	fields := []*types.Var{types.NewField(token.NoPos, nil, "_", types.Typ[types.Int64], false)}
	for _, free := range fn.FreeVars {
		fields = append(fields, types.NewField(token.NoPos, nil, "_", free.Type(), false))
	}
	return types.NewStruct(fields, nil)
}

func (in *Instance) areaOf(t types.Type) Area {
	align := in.sizes.Alignof(t)
	return Area{max(in.sizes.Sizeof(t), align), align}
}

// Needs returns the memory that one run of site takes. Each variable has an Area
// of its own, so that one that points to another can still become registers.
func (in *Instance) Needs(site ssa.Instruction) (areas []Area) {
	switch site := site.(type) {
	case *ssa.Alloc:
		return []Area{in.areaOf(site.Type().Underlying().(*types.Pointer).Elem())}
	case *ssa.MakeClosure:
		return []Area{in.areaOf(Environment(site.Fn.(*ssa.Function)))}
	case *ssa.MakeInterface:
		return []Area{in.areaOf(site.X.Type())}
	case *ssa.Convert:
		return []Area{{ConversionBytes(site)&^3 + 4, 4}}
	case ssa.CallInstruction:
		for _, target := range in.Targets[site] {
			for i, a := range target.Areas() {
				if i == len(areas) {
					areas = append(areas, a)
				}
				align := max(areas[i].Align, a.Align)
				areas[i] = Area{load.RoundUp(max(areas[i].Size, a.Size), align), align}
			}
		}
	}
	return areas
}

// Areas returns the memory that a caller provides for the variables that outlive the call.
func (in *Instance) Areas() []Area {
	if in.areas != nil || len(in.Storage) == 0 {
		return in.areas
	}
	in.areas = []Area{}
	areas := in.areas
	for _, block := range in.Fn.Blocks {
		for _, site := range block.Instrs {
			if s := in.Storage[site]; s != nil && s.Hoisted {
				s.First = len(areas)
				for _, one := range in.Needs(site) {
					areas = append(areas, Area{one.Size * s.Slots, one.Align})
				}
			}
		}
	}
	in.areas = areas
	return areas
}

// place finds a frame for every object that is held, and marks the Special instances.
func (g *Graph) place() {
	outliving := map[*Instance]*set{}
	for _, in := range g.Instances {
		for _, o := range in.objects {
			if alloc, ok := o.site.(*ssa.Alloc); o.site != nil && o.held && !in.AtInit && (!ok || alloc.Heap) {
				g.placeObject(o, outliving)
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, in := range slices.Backward(g.Instances) {
			if !in.Special && g.isSpecial(in) {
				in.Special, changed = true, true
			}
		}
	}
}

func (g *Graph) isSpecial(in *Instance) bool {
	for _, instr := range g.relevant(in.Fn) {
		call, ok := instr.(ssa.CallInstruction)
		if !ok {
			continue
		}
		_, builtin := call.Common().Value.(*ssa.Builtin)
		special := func(t Target) bool { return t.Special && !t.common }
		if !builtin && !isDirect(call) || slices.ContainsFunc(in.Targets[call], special) {
			return true
		}
	}
	holdsInterface := func(s *set) bool {
		return slices.ContainsFunc(s.list, func(o *object) bool { return o.dynamic != nil })
	}
	for _, s := range in.points {
		if holdsInterface(s) {
			return true
		}
	}
	return len(in.Storage) > 0
}

// placeObject moves o up the chain of calls to the first frame that outlives it.
func (g *Graph) placeObject(o *object, outliving map[*Instance]*set) {
	problem := func(message, remedy string) {
		g.Problems = append(g.Problems, Problem{o.owner, Position(o.site), describe(o.site) + message, remedy})
	}
	if reach(g.outside.contents.list).has(o) {
		problem(" is kept in a package-level variable, so it outlives its thread and needs a heap", "store a copy of the value")
		return
	}
	for in, site := o.owner, o.site; ; in, site = in.Caller, in.Call {
		if g.outlivesIteration(in, site, o) {
			slots := g.iterations(in.Fn, Position(site))
			if slots == 0 {
				problem(" outlives its turn of a loop with no constant bound, so it needs a heap",
					"declare it before the loop, or keep the values in an array")
				return
			}
			in.storage(site).Slots = slots
		}
		if outliving[in] == nil {
			outliving[in] = g.outlivingCall(in)
		}
		switch {
		case !outliving[in].has(o):
			return
		case in.recursive || in.common:
			problem(" outlives a recursive call, so it needs a heap", "let the first caller provide the memory")
			return
		}
		in.storage(site).Hoisted = true
	}
}

func (in *Instance) storage(site ssa.Instruction) *Storage {
	if in.Storage == nil {
		in.Storage = map[ssa.Instruction]*Storage{}
	}
	if in.Storage[site] == nil {
		in.Storage[site] = &Storage{Slots: 1}
	}
	return in.Storage[site]
}

// outlivingCall returns the objects that a caller of in can reach after the call.
func (g *Graph) outlivingCall(in *Instance) *set {
	roots := slices.Clone(in.results.list)
	for _, input := range Inputs(in.Fn) {
		for _, o := range g.pointsTo(in, input) {
			if !o.owner.within(in) {
				roots = append(roots, o)
			}
		}
	}
	return reach(roots)
}

func (in *Instance) within(ancestor *Instance) bool {
	for ; in != nil && in != ancestor && !in.common; in = in.Caller {
	}
	return in == ancestor
}

func reach(roots []*object) *set {
	var seen set
	for _, o := range roots {
		seen.add(o)
	}
	for i := 0; i < len(seen.list); i++ {
		for _, o := range seen.list[i].contents.list {
			seen.add(o)
		}
	}
	return &seen
}

func describe(site ssa.Instruction) string {
	switch site := site.(type) {
	case *ssa.MakeClosure:
		return "this closure"
	case *ssa.Alloc:
		if !slices.Contains([]string{"new", "complit", "slicelit", "varargs", "makeslice", ""}, site.Comment) {
			return "variable " + site.Comment
		}
	}
	return "this value"
}

// Position returns the place of an instruction, or of the nearest one that has a place.
func Position(instr ssa.Instruction) token.Pos {
	if closure, ok := instr.(*ssa.MakeClosure); ok && !instr.Pos().IsValid() {
		return closure.Fn.Pos()
	}
	code := instr.Block().Instrs
	at := slices.Index(code, instr)
	for _, near := range code[at:] {
		if near.Pos().IsValid() {
			return near.Pos()
		}
	}
	for _, near := range slices.Backward(code[:at]) {
		if _, isPhi := near.(*ssa.Phi); near.Pos().IsValid() && !isPhi { // which has the place of its variable
			return near.Pos()
		}
	}
	return instr.Parent().Pos()
}
