package codegen

import (
	"fmt"
	"slices"

	"github.com/ptxtool/ptxtool/codegen/internal/expand"
	"github.com/ptxtool/ptxtool/codegen/internal/opt"
	"github.com/ptxtool/ptxtool/codegen/internal/target"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// pass is one step of the pipeline. It reports whether it changed the function.
type pass struct {
	name     string
	required bool // it runs even without optimisation
	run      func(c *compiler, f *ssa.Func) bool
}

type passID uint8

const (
	inline passID = iota
	parameters
	scalarize
	spaces
	simplify
	dead
	branches
	hoist
	unroll
	invariant
	guard
	doubles
	narrow
	divide
	expansion
	forget
	tidy
	merge
	permute
	fences
	entries
	fuse
)

var passes = [...]pass{
	inline: {"inline", true, func(c *compiler, f *ssa.Func) bool { return c.inline(f) }},
	parameters: {"parameters", true, func(c *compiler, f *ssa.Func) bool {
		return f.Kernel && opt.PlaceKernelParameters(f, c.machine, c.optimizes())
	}},
	scalarize: {"scalarize", false, func(c *compiler, f *ssa.Func) bool { return opt.Scalarize(f) }},
	spaces:    {"spaces", false, func(c *compiler, f *ssa.Func) bool { return opt.InferSpaces(f) }},
	simplify:  {"simplify", false, func(c *compiler, f *ssa.Func) bool { return c.simplifier.Simplify(f, opt.Canonical) }},
	dead:      {"dead", false, func(c *compiler, f *ssa.Func) bool { return opt.RemoveDead(f) }},
	branches:  {"branches", false, func(c *compiler, f *ssa.Func) bool { return opt.CleanBranches(f) }},
	hoist:     {"hoist", false, func(c *compiler, f *ssa.Func) bool { return opt.HoistInvariants(f) }},
	unroll:    {"unroll", false, func(c *compiler, f *ssa.Func) bool { return opt.Unroll(f) }},
	invariant: {"invariant", false, func(c *compiler, f *ssa.Func) bool { return opt.MarkInvariantLoads(f) }},
	guard:     {"guard", true, func(c *compiler, f *ssa.Func) bool { return c.localAtomics && expand.GuardAtomics(f) }},
	doubles:   {"doubles", true, func(c *compiler, f *ssa.Func) bool { return c.machine.MapsDoubles() && expand.DoublesAsBits(f) }},
	narrow:    {"narrow", false, func(c *compiler, f *ssa.Func) bool { return c.simplifier.Simplify(f, opt.Narrowing) }},
	divide:    {"divide", false, func(c *compiler, f *ssa.Func) bool { return opt.ReduceDivisions(f) }},
	expansion: {"expand", true, func(c *compiler, f *ssa.Func) bool { return c.expand(f) }},
	forget:    {"forget", true, func(c *compiler, f *ssa.Func) bool { return opt.Forget(f) }},
	tidy:      {"tidy", false, func(c *compiler, f *ssa.Func) bool { return c.simplifier.Simplify(f, opt.Expanded) }},
	merge:     {"merge", false, func(c *compiler, f *ssa.Func) bool { return opt.MergeAccesses(f, c.machine) }},
	permute:   {"permute", false, func(c *compiler, f *ssa.Func) bool { return opt.PermuteBytes(f, c.machine) }},
	fences:    {"fences", false, func(c *compiler, f *ssa.Func) bool { return opt.TrimFences(f) }},
	entries:   {"entries", true, func(c *compiler, f *ssa.Func) bool { return opt.UnifyEntries(f) }},
	fuse:      {"fuse", false, func(c *compiler, f *ssa.Func) bool { return opt.Fuse(f, c.machine) }},
}

// Names for Options.PrintAfter besides those of passes.
const (
	beforePasses = "input"
	everyPass    = "all"
)

// Passes returns the names that Options.PrintAfter takes.
func Passes() []string {
	names := []string{beforePasses}
	for _, p := range passes {
		names = append(names, p.name)
	}
	return append(names, everyPass)
}

type compiler struct {
	Options
	machine    *target.Machine
	calls      *opt.CallGraph
	simplifier opt.Simplifier
	err        error

	localAtomics bool // an atomic access through a generic pointer may reach local memory
}

// optimize takes a module from what a front end built to what lowering takes.
func (c *compiler) optimize(m *ssa.Module) error {
	opt.Prune(m)
	for _, f := range m.Funcs {
		c.inspect(f, beforePasses, true)
	}
	opt.PlainParameters(m)
	c.calls = opt.NewCallGraph(m)
	for _, f := range c.calls.BottomUp {
		c.improve(f)
		c.calls.Offer(f)
	}
	opt.Prune(m)
	c.localAtomics = c.machine.HasGenericAddresses() && expand.HasLocalAtomics(m)
	for _, f := range m.Funcs {
		if len(f.Blocks) > 0 {
			c.specialize(f)
		}
	}
	return c.err
}

// improve runs the passes that know nothing of the target. Each may give the others
// more to do: a closure is found in a local, is inlined, and frees more locals.
func (c *compiler) improve(f *ssa.Func) {
	const maxRounds = 6
	c.run(f, inline)
	c.run(f, scalarize)
	c.run(f, parameters)
	for range maxRounds {
		c.run(f, spaces)
		c.run(f, simplify)
		c.run(f, dead)
		again := c.run(f, branches)
		again = c.run(f, inline) || again
		again = c.run(f, scalarize) || again
		again = c.run(f, hoist) || again
		if !again && !c.run(f, unroll) {
			break
		}
	}
}

// specialize runs the passes that prepare a function for its target.
func (c *compiler) specialize(f *ssa.Func) {
	c.run(f, invariant)
	c.run(f, guard)
	c.run(f, doubles)
	if c.run(f, narrow) {
		c.run(f, dead)
	}
	c.run(f, divide)
	if c.run(f, expansion) {
		c.run(f, branches)
	}
	c.run(f, forget)
	c.run(f, tidy)
	c.run(f, dead)
	if merged := c.run(f, merge); c.run(f, permute) || merged {
		c.run(f, expansion)
		c.run(f, tidy)
		c.run(f, dead)
	}
	c.run(f, branches)
	c.run(f, fences)
	c.run(f, entries) // after the last threading of jumps, which would undo it
	c.run(f, expansion)
	if c.run(f, fuse) {
		c.run(f, dead)
	}
}

// optimizes reports whether all passes run. A target with no generic addresses can compile hardly anything without them.
func (c *compiler) optimizes() bool { return !c.NoOptimize || !c.machine.HasGenericAddresses() }

func (c *compiler) run(f *ssa.Func, id passID) bool {
	p := &passes[id]
	if c.err != nil || !p.required && !c.optimizes() {
		return false
	}
	changed := p.run(c, f)
	c.inspect(f, p.name, changed)
	return changed
}

// inspect prints and checks a function after a pass, as the options ask.
func (c *compiler) inspect(f *ssa.Func, after string, changed bool) {
	if len(f.Blocks) > 0 && (slices.Contains(c.PrintAfter, after) || changed && slices.Contains(c.PrintAfter, everyPass)) {
		fmt.Fprintf(c.Log, "// after %s\n%s\n", after, f)
	}
	if c.CheckPasses && c.err == nil {
		if err := f.Check(); err != nil {
			c.err = fmt.Errorf("internal error: the SSA is malformed after %s: %w", after, err)
		}
	}
}

func (c *compiler) inline(f *ssa.Func) bool {
	switch {
	case !c.machine.HasGenericAddresses():
		return c.calls.Inline(f, opt.InlineEverything)
	case c.NoOptimize:
		return c.calls.Inline(f, opt.InlineRequired)
	}
	return c.calls.Inline(f, opt.InlineProfitable)
}

func (c *compiler) expand(f *ssa.Func) (changed bool) {
	if !c.machine.HasGenericAddresses() && c.calls.IsRecursive(f) {
		c.err = c.machine.Lacks(f.Pos, "recursion in "+f.Name, "cvta.global.u32")
		return false
	}
	changed, c.err = expand.Func(f, c.machine)
	return changed
}
