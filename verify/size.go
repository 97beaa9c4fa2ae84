package verify

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify/internal/reach"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// The limits of the state spaces, in bytes.
const (
	maxParameterBytes      = 4352
	maxLargeParameterBytes = 32764 // from PTX 8.1 and sm_70 on
	maxConstantBytes       = 64 << 10
	maxSharedBytes         = 48 << 10
)

// place returns where v ends if it is laid out after end.
func (v *Variable) place(end int64) int64 {
	return min((end+v.Align-1)/v.Align*v.Align+v.Size, maxVariableSize)
}

func (c *checker) checkParameterSize(f *Function) {
	size := int64(0)
	for _, v := range f.Params {
		size = v.place(size)
	}
	switch at := f.Syntax.Name.Span; {
	case size > maxLargeParameterBytes:
		c.errorf(at, codeTooLarge, "the parameters of %s take %d bytes, but the limit is %d", f.Name, size, maxLargeParameterBytes).
			remedy("pass a pointer to global memory instead")
	case size > maxParameterBytes:
		c.require(at, "a kernel with over 4352 bytes of parameters", 81, 70)
	}
}

func (c *checker) checkConstantSize() {
	size := int64(0)
	for _, v := range c.program.Variables {
		if v.Space != isa.Const || v.Linkage == ".extern" {
			continue
		}
		if size = v.place(size); size > maxConstantBytes {
			c.errorf(v.Syntax.Span, codeTooLarge, "with %s the module has %d bytes of .const variables, but the limit is %d", v.Name, size, maxConstantBytes).
				remedy("move some to .global")
			return
		}
	}
}

// largeShared returns the targets on which a kernel can declare size bytes of
// shared memory, which is more than maxSharedBytes (section 5.1.7).
func largeShared(size int64) (targets []isa.Target) {
	return slices.DeleteFunc(isa.Targets(), func(t isa.Target) bool { return sharedLimit(t) < size })
}

func sharedLimit(t isa.Target) int64 {
	switch {
	case t.Suffix != 'a':
		return maxSharedBytes
	case t.SM >= 120:
		return 99 << 10
	}
	return 227 << 10
}

// checkSharedSize adds up, for each kernel, the shared variables of all that it can call.
func (c *checker) checkSharedSize() {
	total := int64(0)
	for _, v := range c.program.Variables {
		if v.Space == isa.Shared {
			total = v.place(total)
		}
	}
	if total <= maxSharedBytes || c.program.Target.SM == 0 {
		return
	}
	limit := sharedLimit(c.program.Target)
	var kernels []int32
	for i, f := range c.program.Functions {
		if f.Kernel {
			kernels = append(kernels, int32(i))
		}
	}
	for i, size := range c.sharedSizes(kernels) {
		switch f := c.program.Functions[kernels[i]]; {
		case c.errorCount > MaxErrors:
			return
		case size > limit:
			c.errorf(f.Syntax.Name.Span, codeTooLarge, "%s uses %d bytes of .shared variables, but the limit on %s is %d", f.Name, size, c.program.Target, limit).
				remedy("declare an .extern .shared array, and give its size at the launch")
		case size > maxSharedBytes:
			c.needs = append(c.needs, need{isa.Requirement{{Targets: largeShared(size)}}, "over 48 KiB of .shared variables", f.Syntax.Name.Span, f.Syntax})
		}
	}
}

// LayoutOrder returns the Variables in the order in which ptxas places them: the module's, the
// device functions', and then the kernels'. For each Index, places gives where in that order it is.
func (p *Program) LayoutOrder() (variables []*Variable, places []int32) {
	var ofFunctions, ofKernels []*Variable
	for _, v := range p.Variables {
		switch {
		case v.Function == nil:
			variables = append(variables, v)
		case v.Function.Kernel:
			ofKernels = append(ofKernels, v)
		default:
			ofFunctions = append(ofFunctions, v)
		}
	}
	variables, places = slices.Concat(variables, ofFunctions, ofKernels), make([]int32, len(p.Variables))
	for place, v := range variables {
		places[v.Index] = int32(place)
	}
	return variables, places
}

func (c *checker) sharedSizes(kernels []int32) []int64 {
	functions := c.program.Functions
	variables, places := c.program.LayoutOrder()
	firstVariable := int32(len(functions))
	edges := make([][]int32, len(functions)+len(variables))
	for i, f := range functions {
		edges[i] = slices.Clip(c.functions[i].callees)
		for _, v := range slices.Concat(c.functions[i].shared, f.Variables) {
			if v.Space == isa.Shared && v.Linkage != ".extern" {
				edges[i] = append(edges[i], firstVariable+places[v.Index])
			}
		}
	}
	sizes := make([]int64, len(kernels))
	for nodes, users := range reach.Runs(len(edges), func(node int32) []int32 { return edges[node] }, kernels) {
		var layout reach.Layout
		for _, node := range nodes {
			if node >= firstVariable {
				layout.Add(variables[node-firstVariable].Align, variables[node-firstVariable].Size)
			}
		}
		for _, i := range users {
			sizes[i] = layout.End(sizes[i])
		}
	}
	return sizes
}
