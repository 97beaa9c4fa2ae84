package flow

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/load"
)

// set holds objects in the order in which they came, so that output is deterministic.
type set struct {
	list  []*object
	index map[*object]bool // once the list is long
}

func (s *set) has(o *object) bool {
	if s.index != nil {
		return s.index[o]
	}
	return slices.Contains(s.list, o)
}

func (s *set) add(o *object) bool {
	if s.has(o) {
		return false
	}
	if s.list = append(s.list, o); s.index != nil {
		s.index[o] = true
	} else if len(s.list) > 16 {
		s.index = map[*object]bool{}
		for _, o := range s.list {
			s.index[o] = true
		}
	}
	return true
}

func (g *Graph) add(to *set, objects ...*object) {
	for _, o := range objects {
		g.changed = to.add(o) || g.changed
	}
}

// hold is add for a set through which a pointer can outlive a call or an iteration.
func (g *Graph) hold(to *set, objects []*object) {
	for _, o := range objects {
		o.held = true
	}
	g.add(to, objects...)
}

func (in *Instance) set(v ssa.Value) *set {
	s := in.points[v]
	if s == nil {
		s = &set{}
		in.points[v] = s
	}
	return s
}

// pointsTo returns what v can point to, in any of its fields.
func (g *Graph) pointsTo(in *Instance, v ssa.Value) []*object {
	switch v := v.(type) {
	case *ssa.Global:
		return []*object{g.outside}
	case *ssa.Function:
		o := g.object(in, v, nil)
		o.fn = v
		return []*object{o}
	}
	if s := in.points[v]; s != nil {
		return s.list
	}
	return nil
}

// object returns the one object for v. site is v if that takes memory, and else nil.
func (g *Graph) object(in *Instance, v ssa.Value, site ssa.Instruction) *object {
	o := in.made[v]
	if o == nil {
		o = &object{site: site, owner: in}
		in.made[v], in.objects = o, append(in.objects, o)
		g.add(in.set(v), o)
	}
	return o
}

func (g *Graph) visit(in *Instance) {
	if in.round == g.round || len(g.Problems) > 0 {
		return
	}
	in.round = g.round
	if d := g.program.Directives(in.Fn); d.Asm != nil || d.Builtin != "" {
		g.add(&in.results, g.outside)
		for _, param := range in.Fn.Params {
			g.hold(&in.results, g.pointsTo(in, param))
		}
		if strings.HasPrefix(d.Builtin, "sequential") { // an atomic, perhaps on a pointer
			last, cell := in.Fn.Params[len(in.Fn.Params)-1], g.pointsTo(in, in.Fn.Params[0])
			if g.load(&in.results, cell); len(in.Fn.Params) > 1 {
				g.store(cell, last.Type(), g.pointsTo(in, last))
			}
		}
	}
	for _, instr := range g.relevant(in.Fn) {
		g.step(in, instr)
	}
}

func (g *Graph) relevant(fn *ssa.Function) []ssa.Instruction {
	code, ok := g.code[fn]
	if ok {
		return code
	}
	load.CallFirst(fn) // here, since nothing lists the instances of generic functions beforehand
	for _, block := range fn.Blocks {
		for _, instr := range block.Instrs {
			keep := true
			switch instr := instr.(type) {
			case ssa.CallInstruction:
			case *ssa.Store:
				keep = g.HasPointers(instr.Val.Type())
			case ssa.Value:
				basic, _ := instr.Type().Underlying().(*types.Basic)
				keep = g.HasPointers(instr.Type()) || basic != nil && basic.Kind() == types.Uintptr
			}
			if keep {
				code = append(code, instr)
			}
		}
	}
	g.code[fn] = code
	return code
}

func (g *Graph) step(in *Instance, instr ssa.Instruction) {
	switch v := instr.(type) {
	case *ssa.Alloc:
		if in.AtInit {
			g.add(in.set(v), g.outside)
		} else {
			g.object(in, v, v).flat = g.shape(v.Type()) == shallow
		}
	case *ssa.MakeSlice:
		g.add(in.set(v), g.outside)
	case *ssa.MakeClosure:
		g.makeClosure(in, v)
	case *ssa.MakeInterface:
		o := g.object(in, v, siteIf(v, Boxes(v)))
		o.dynamic = v.X.Type()
		g.hold(&o.contents, g.pointsTo(in, v.X))
	case *ssa.TypeAssert:
		g.typeAssert(in, v)
	case *ssa.Store:
		g.store(g.pointsTo(in, v.Addr), v.Val.Type(), g.pointsTo(in, v.Val))
	case *ssa.UnOp:
		if v.Op == token.MUL {
			g.load(in.set(v), g.pointsTo(in, v.X))
		}
	case *ssa.Convert:
		if g.add(in.set(v), g.pointsTo(in, v.X)...); ConversionBytes(v) >= 0 {
			g.object(in, v, v)
		} else if !g.HasPointers(v.X.Type()) {
			g.add(in.set(v), g.outside)
		}
	case *ssa.Phi:
		for _, edge := range v.Edges {
			g.hold(in.set(v), g.pointsTo(in, edge))
		}
	case *ssa.Return:
		for _, result := range v.Results {
			g.hold(&in.results, g.pointsTo(in, result))
		}
	case ssa.CallInstruction:
		g.call(in, v)
	case ssa.Value:
		// Fields, elements, slices and changes of type point where their operands do.
		for _, operand := range instr.Operands(nil) {
			if *operand != nil {
				g.add(in.set(v), g.pointsTo(in, *operand)...)
			}
		}
	}
}

func siteIf(instr ssa.Instruction, allocates bool) ssa.Instruction {
	if allocates {
		return instr
	}
	return nil
}

// store puts a value of type t in each target. Fields are not told apart, so without
// the types, a local pointer that shares a struct with a kernel's slice would seem
// to be stored in that slice.
func (g *Graph) store(targets []*object, t types.Type, stored []*object) {
	if at := slices.Index(stored, g.outside); at >= 0 && g.shape(t) == shallow {
		stored = slices.Clone(stored)
		stored[at] = g.plain
	}
	for _, o := range targets {
		if o.flat {
			continue
		}
		g.hold(&o.contents, stored)
		for _, elder := range stored {
			for ; elder.young != nil && !o.owner.within(elder.head); elder = elder.young {
				g.hold(&o.contents, []*object{elder.young}) // it has left the recursion
			}
		}
		if o.young != nil {
			g.store([]*object{o.young}, t, seenAbove(o.head, stored))
		}
	}
}

func (g *Graph) load(to *set, from []*object) {
	for _, o := range from {
		g.add(to, o.contents.list...)
	}
}

func (g *Graph) makeClosure(in *Instance, v *ssa.MakeClosure) {
	o := g.object(in, v, v)
	o.fn = v.Fn.(*ssa.Function)
	for i, binding := range v.Bindings {
		if i == len(o.bindings) {
			o.bindings = append(o.bindings, &set{})
		}
		g.add(o.bindings[i], g.pointsTo(in, binding)...)
		g.hold(&o.contents, o.bindings[i].list)
	}
}

func (g *Graph) typeAssert(in *Instance, v *ssa.TypeAssert) {
	for _, o := range g.pointsTo(in, v.X) {
		switch {
		case types.IsInterface(v.AssertedType):
			g.add(in.set(v), o)
		case o.dynamic != nil && types.Identical(o.dynamic, v.AssertedType):
			g.add(in.set(v), o.contents.list...)
		}
	}
}

// DynamicTypes returns the types that interfaces in v, or within those, can hold.
func (in *Instance) DynamicTypes(v ssa.Value) (list []types.Type) {
	var boxes set
	for work := slices.Clone(in.set(v).list); len(work) > 0; work = work[1:] {
		if work[0].dynamic != nil && boxes.add(work[0]) {
			work = append(work, work[0].contents.list...)
		}
	}
	for _, o := range boxes.list {
		same := func(t types.Type) bool { return types.Identical(t, o.dynamic) }
		if !slices.ContainsFunc(list, same) {
			list = append(list, o.dynamic)
		}
	}
	return list
}

func (g *Graph) call(in *Instance, call ssa.CallInstruction) {
	common := call.Common()
	if builtin, ok := common.Value.(*ssa.Builtin); ok {
		g.callBuiltin(in, call, builtin.Name())
		return
	}
	for _, o := range g.pointsTo(in, common.Value) {
		switch {
		case common.IsInvoke() && o.dynamic != nil:
			if types.Implements(o.dynamic, common.Value.Type().Underlying().(*types.Interface)) {
				method := in.Fn.Prog.LookupMethod(o.dynamic, common.Method.Pkg(), common.Method.Name())
				callee := g.target(in, call, method, o.dynamic)
				if !callee.common {
					g.add(callee.set(method.Params[0]), g.passed(in, callee, o.contents.list)...)
				}
				g.enter(in, call, callee)
			}
		case !common.IsInvoke() && o.fn != nil:
			if isDirect(call) || types.Identical(o.fn.Signature, common.Value.Type().Underlying()) {
				callee := g.target(in, call, o.fn, nil)
				for i, binding := range o.bindings {
					if !callee.common {
						g.add(callee.set(o.fn.FreeVars[i]), g.passed(in, callee, binding.list)...)
					}
				}
				g.enter(in, call, callee)
			}
		}
	}
}

func (g *Graph) target(in *Instance, call ssa.CallInstruction, fn *ssa.Function, receiver types.Type) *Instance {
	for _, target := range in.Targets[call] {
		if target.Fn == fn {
			return target.Instance
		}
	}
	callee := g.instanceFor(in, call, fn)
	in.Targets[call], g.changed = append(in.Targets[call], Target{callee, receiver}), true
	return callee
}

// enter passes the arguments in, and the results out.
func (g *Graph) enter(in *Instance, call ssa.CallInstruction, callee *Instance) {
	args, params := call.Common().Args, callee.Fn.Params
	for i, param := range params[max(0, len(params)-len(args)):] {
		if !callee.common && g.HasPointers(param.Type()) {
			g.add(callee.set(param), g.passed(in, callee, g.pointsTo(in, args[i]))...)
		}
	}
	if g.visit(callee); call.Value() != nil && g.HasPointers(call.Value().Type()) {
		g.add(in.set(call.Value()), seenAbove(callee, callee.results.list)...)
	}
}

func (g *Graph) callBuiltin(in *Instance, call ssa.CallInstruction, name string) {
	args, result := call.Common().Args, call.Value()
	if name == "copy" || name == "append" {
		element := args[0].Type().Underlying().(*types.Slice).Elem()
		var moved set
		for _, o := range g.pointsTo(in, args[1]) {
			for _, inner := range o.contents.list {
				moved.add(inner)
			}
		}
		targets := g.pointsTo(in, args[0])
		if in.AtInit {
			targets = []*object{g.outside}
		}
		if g.HasPointers(element) {
			g.store(targets, element, moved.list)
		}
		if args = args[:1]; result != nil && name == "append" {
			g.add(in.set(result), targets...)
		}
	}
	if result != nil && g.HasPointers(result.Type()) {
		for _, arg := range args {
			g.add(in.set(result), g.pointsTo(in, arg)...)
		}
	}
}
