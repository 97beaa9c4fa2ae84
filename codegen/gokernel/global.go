package gokernel

import (
	"encoding/binary"
	"errors"
	"go/token"
	"slices"

	gossa "golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/eval"
	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/flow"
	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/load"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// vectorAlign is the alignment that lets neighbouring accesses merge into the widest one.
const vectorAlign = 16

func (c *compiler) newGlobal(g *ssa.Global) *ssa.Global {
	if g.Space == ssa.Generic {
		g.Space = ssa.GlobalSpace
	}
	g.Align = max(g.Align, pick(g.Size >= vectorAlign, vectorAlign, flow.WordSize))
	c.module.Globals = append(c.module.Globals, g)
	return g
}

func (f *function) address(g *ssa.Global) *ssa.Value { return f.b.Cast(f.b.Addr(g), ssa.Generic) }

// table returns memory that holds data and never changes.
func (c *compiler) table(name string, data []byte) *ssa.Global {
	if c.tables[string(data)] == nil {
		c.tables[string(data)] = c.newGlobal(&ssa.Global{Name: "go_" + name, Data: data, Size: int64(len(data)), ReadOnly: true})
	}
	return c.tables[string(data)]
}

func (f *function) cString(text string) *ssa.Value {
	return f.address(f.table("string", []byte(text+"\x00")))
}

func littleEndian(n, size int64) []byte {
	return binary.LittleEndian.AppendUint64(nil, uint64(n))[:size]
}

func (c *compiler) dynamicShared() *ssa.Global {
	if c.dynamic == nil {
		c.dynamic = c.newGlobal(&ssa.Global{Name: "go_dynamic_shared", Space: ssa.SharedSpace, Linkage: ssa.Extern, Align: vectorAlign})
	}
	return c.dynamic
}

// global returns the memory of a package-level variable.
func (c *compiler) global(v *gossa.Global) *ssa.Global {
	d, g := c.Directives(v), c.variables[v]
	if g == nil {
		g = &ssa.Global{Name: identifier(v.Name()), Pos: c.position(v.Pos()), Size: max(c.layout(elem(v.Type())).size, 1)}
		if g.Size == load.MaxSize {
			c.errors = append(c.errors, c.Errorf(v.Pos(), Unsupported, "%s is too large for any device", v.Name()))
		}
		if v.Pkg != c.Main {
			g.Name = identifier(v.Pkg.Pkg.Name()) + "_" + g.Name
		}
		switch {
		case d.Shared:
			g.Space = ssa.SharedSpace
		case d.Constant:
			g.Space = ssa.ConstSpace
		default:
			g.ReadOnly = !c.written[v]
		}
		c.variables[v] = c.newGlobal(g)
	}
	if write, ok := c.HostWrites[v.Pos()]; ok && !c.atInit && g.ReadOnly {
		delete(c.HostWrites, v.Pos())
		refusal := c.Errorf(write, Unsupported, "host code changes %s here, and kernels on a device would still see its initial value", v.Name())
		refusal.Remedy = "pass it as a parameter, or mark it //ptx:constant and set it through Module.Variable"
		c.errors = append(c.errors, refusal)
	}
	if !c.atInit && !g.ReadOnly && !d.Shared && v.Pkg == c.Main {
		g.Linkage = ssa.Visible // for the host to read or set
	}
	return g
}

// findWritten finds the package-level variables that kernels do more with than read.
func (c *compiler) findWritten() {
	c.written = map[*gossa.Global]bool{}
	seen := map[*gossa.Function]bool{}
	var operands []*gossa.Value
	for _, in := range c.graph.Instances {
		if seen[in.Fn] || in.AtInit {
			continue
		}
		seen[in.Fn] = true
		for _, block := range in.Fn.Blocks {
			for _, instr := range block.Instrs {
				for _, operand := range instr.Operands(operands[:0]) {
					if v, ok := (*operand).(*gossa.Global); ok && !onlyReads(instr) {
						c.written[v] = true
					}
				}
			}
		}
	}
}

// onlyReads reports whether an instruction that takes an address does nothing but load from it.
func onlyReads(instr gossa.Instruction) bool {
	switch instr := instr.(type) {
	case *gossa.UnOp:
		return true
	case *gossa.FieldAddr, *gossa.IndexAddr:
		return !slices.ContainsFunc(*instr.(gossa.Value).Referrers(), func(user gossa.Instruction) bool { return !onlyReads(user) })
	}
	return false
}

// initialize runs the initialisers of package-level variables, and the init
// functions that set them, at compile time.
func (c *compiler) initialize() {
	c.startPhase(true)
	var inits []*ssa.Func
	for _, p := range c.Packages {
		if init := p.Func("init"); len(init.Blocks) > 1 || len(init.Blocks[0].Instrs) > 1 {
			inits = append(inits, c.declare(c.graph.Root(init, true)))
		}
	}
	if c.translatePending(); len(c.errors) > 0 {
		return
	}
	var failure *eval.Error
	if errors.As(eval.Run(c.module, inits), &failure) {
		d := c.Errorf(token.Pos(failure.Pos.Input), Unsupported, "cannot initialise package-level variables at compile time: %s", failure.Reason)
		c.errors = append(c.errors, d)
	}
	pointedTo := map[*ssa.Global]bool{}
	for _, g := range c.module.Globals {
		for _, reloc := range g.Relocs {
			pointedTo[reloc.Global] = true
		}
	}
	for v, g := range c.variables {
		if pointedTo[g] { // and so kernels can write to it unseen
			c.written[v], g.ReadOnly = true, false
		}
		if g.Space == ssa.SharedSpace && (len(g.Data) > 0 || pointedTo[g]) {
			c.errors = append(c.errors, c.Errorf(v.Pos(), BadDirective, "%s is shared memory, which does not exist yet when packages are initialised", v.Name()))
		}
	}
}
