// Package flow follows pointers and function values through a whole program.
//
// It answers two questions: which functions can a call reach, and where must a
// variable lie so that no heap is needed. A function that can pass pointers on is
// analysed once for each chain of calls that leads to it, so that answers are
// exact enough to turn closures into direct calls.
package flow

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/load"
)

// MaxInstances bounds the work on a program whose chains of calls multiply.
const MaxInstances = 50_000

// Graph is the result of the analysis.
type Graph struct {
	Instances []*Instance
	Problems  []Problem

	program   *load.Program
	outside   *object // package-level variables, kernel arguments, and what initialisers allocate
	plain     *object // the part of outside that holds no pointers
	lent      *object // what the parameters of a common instance point to
	shareable shape   // the deepest of those parameters
	common    map[commonKey]*Instance
	code      map[*ssa.Function][]ssa.Instruction // the instructions that matter here
	shapes    map[shapeKey]shape
	elders    []*object
	elderOf   map[elderKey]*object
	round     int
	changed   bool
}

// Problem is a reason why the program cannot run without a heap.
type Problem struct {
	In              *Instance
	Pos             token.Pos
	Message, Remedy string
}

// Instance is a function as one chain of calls reaches it.
type Instance struct {
	Fn     *ssa.Function
	Caller *Instance // the first, or nil for a root
	Call   ssa.CallInstruction
	AtInit bool // it runs at compile time, where there is a heap

	// Targets holds what each call can reach, but for Go's built-in functions.
	Targets map[ssa.CallInstruction][]Target
	// Storage holds the instructions whose memory is not simply part of the frame.
	Storage map[ssa.Instruction]*Storage
	// Special says that the code differs from that of other instances of Fn.
	Special bool

	sizes     *load.Sizes
	common    bool // it serves every caller
	recursive bool
	round     int
	points    map[ssa.Value]*set
	results   set
	objects   []*object
	made      map[ssa.Value]*object
	areas     []Area
}

// Target is a function that a call can reach.
type Target struct {
	*Instance
	Receiver types.Type // the dynamic type, for a call through an interface
}

type commonKey struct {
	fn     *ssa.Function
	atInit bool
}

// object is a piece of memory, a function value or the content of an interface.
type object struct {
	site     ssa.Instruction // what allocates it, if anything does
	owner    *Instance
	contents set  // what pointers in it can point to
	flat     bool // it cannot hold pointers
	held     bool // something other than a plain value can point to it

	fn       *ssa.Function
	bindings []*set
	dynamic  types.Type

	elderKey // set if it is an elder
}

// Analyze follows the kernels and the package initialisers.
func Analyze(program *load.Program) *Graph {
	g := follow(program, shallow)
	if reach(g.outside.contents.list).has(g.lent) { // and so it matters whose pointer that was
		g = follow(program, flat)
	}
	if len(g.Problems) == 0 {
		g.place()
	}
	return g
}

func follow(program *load.Program, shareable shape) *Graph {
	g := &Graph{
		program: program, shareable: shareable, outside: &object{}, plain: &object{flat: true}, lent: &object{flat: true},
		common: map[commonKey]*Instance{}, code: map[*ssa.Function][]ssa.Instruction{}, shapes: map[shapeKey]shape{},
		elderOf: map[elderKey]*object{},
	}
	g.outside.contents.add(g.outside)
	var roots []*Instance
	for _, p := range program.Packages {
		roots = append(roots, g.Root(p.Func("init"), true))
	}
	for _, kernel := range program.Kernels {
		roots = append(roots, g.Root(kernel, false))
	}
	g.solve(roots...)
	return g
}

func (g *Graph) solve(roots ...*Instance) {
	for g.changed = true; g.changed && len(g.Problems) == 0; {
		g.round, g.changed = g.round+1, false
		for _, root := range roots {
			g.visit(root)
		}
		g.age()
	}
}

// Helper analyses a function of the runtime, whose variables all fit in their frames.
func (g *Graph) Helper(fn *ssa.Function) *Instance {
	in := g.Root(fn, false)
	if in.round == 0 {
		g.solve(in)
	}
	return in
}

// Root returns the instance of fn that serves every caller, such as that of a kernel.
func (g *Graph) Root(fn *ssa.Function, atInit bool) *Instance {
	in := g.common[commonKey{fn, atInit}]
	if in == nil {
		in = g.newInstance(fn, nil, nil, atInit)
		in.common, g.common[commonKey{fn, atInit}] = true, in
		for _, param := range Inputs(fn) {
			g.add(in.set(param), g.lent)
		}
	}
	return in
}

func (g *Graph) newInstance(fn *ssa.Function, caller *Instance, call ssa.CallInstruction, atInit bool) *Instance {
	in := &Instance{
		Fn: fn, Caller: caller, Call: call, AtInit: atInit, sizes: g.program.Sizes,
		Targets: map[ssa.CallInstruction][]Target{}, points: map[ssa.Value]*set{}, made: map[ssa.Value]*object{},
	}
	if g.Instances = append(g.Instances, in); len(g.Instances) == MaxInstances {
		g.Problems = append(g.Problems, Problem{
			In: in, Pos: fn.Pos(), Message: "more than 50000 chains of calls pass pointers or functions along",
			Remedy: "pass values, or slices of values, between the deeper functions",
		})
	}
	return in
}

// Inputs returns the parameters of fn, and then the variables that it captures.
func Inputs(fn *ssa.Function) []ssa.Value {
	var values []ssa.Value
	for _, param := range fn.Params {
		values = append(values, param)
	}
	for _, free := range fn.FreeVars {
		values = append(values, free)
	}
	return values
}

// instanceFor chooses the instance of fn that a call from caller reaches.
func (g *Graph) instanceFor(caller *Instance, call ssa.CallInstruction, fn *ssa.Function) *Instance {
	if g.selfContained(fn) {
		_, known := g.common[commonKey{fn, caller.AtInit}]
		in := g.Root(fn, caller.AtInit)
		if !known {
			in.Caller, in.Call = caller, call
		}
		return in
	}
	// Nested uses of one iterator or visitor are no recursion, though one is on
	// the stack when the other starts: a call of a function value lies between.
	direct := isDirect(call)
	for above := caller; above != nil; above = above.Caller {
		if above.Fn == fn && (direct || above.Call == call) {
			above.recursive = true
			return above
		}
		if above.common {
			break
		}
		direct = direct && isDirect(above.Call)
	}
	return g.newInstance(fn, caller, call, caller.AtInit)
}

func isDirect(call ssa.CallInstruction) bool { return call.Common().StaticCallee() != nil }

// selfContained reports whether fn's type alone shows that no pointer or function
// can pass through it, in either direction.
func (g *Graph) selfContained(fn *ssa.Function) bool {
	for _, input := range Inputs(fn) {
		if g.shape(input.Type()) > g.shareable {
			return false
		}
	}
	return g.shape(fn.Signature.Results()) == flat
}

// shape says how far pointers lead from a value.
type shape uint8

const (
	flat    shape = iota // it holds none
	shallow              // they point to flat values
	deep
)

// HasPointers reports whether a value of type t holds any.
func (g *Graph) HasPointers(t types.Type) bool { return g.shapeUpTo(t, shallow) != flat }

func (g *Graph) shape(t types.Type) shape { return g.shapeUpTo(t, deep) }

type shapeKey struct {
	t     types.Type
	limit shape
}

// shapeUpTo looks no further than it must: generic types can point to ever new ones.
func (g *Graph) shapeUpTo(t types.Type, limit shape) (s shape) {
	if known, ok := g.shapes[shapeKey{t, limit}]; ok || limit == flat {
		return known
	}
	defer func() { g.shapes[shapeKey{t, limit}] = s }()
	switch t := t.Underlying().(type) {
	case *types.Basic:
		switch {
		case t.Kind() == types.UnsafePointer:
			return limit
		case t.Info()&types.IsString != 0:
			return shallow
		}
	case *types.Pointer:
		return g.shapeUpTo(t.Elem(), limit-1) + 1
	case *types.Slice:
		return g.shapeUpTo(t.Elem(), limit-1) + 1
	case *types.Array:
		return g.shapeUpTo(t.Elem(), limit)
	case *types.Struct:
		for field := range t.Fields() {
			s = max(s, g.shapeUpTo(field.Type(), limit))
		}
	case *types.Tuple:
		for element := range t.Variables() {
			s = max(s, g.shapeUpTo(element.Type(), limit))
		}
	default:
		return limit
	}
	return s
}
