package verify

import (
	"strconv"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/emit"
)

// jumps holds the uses of labels that a later label may still claim. Unlike other
// names, a label is visible in all of its block, even before it.
type jumps struct {
	list   []jump
	latest map[string]int32 // by name, the last of a chain through jump.previous
}

type jump struct {
	operand  *Operand
	name     *ast.Ident
	loc      *ast.Loc
	previous int32
	depth    int32 // of the label that it leads to so far, or 0
}

// jump resolves x as a label.
func (c *checker) jump(o *Operand, x ast.Expr) {
	*o = Operand{}
	name, ok := x.(*ast.Ident)
	if !ok || name.Name == ast.Sink {
		c.errorf(x.Bounds(), codeBranch, "the target of a branch is a label, not %s", emit.Expr(x))
		return
	}
	use := jump{operand: o, name: name, loc: c.body.loc, previous: none}
	switch sym, _ := c.lookup(name.Name); {
	case sym == nil:
		o.Kind = Label
	case sym.kind != Label:
		f := c.errorf(name.Span, codeBranch, "the target of a branch is a label, but %s is %s", name.Name, sym.what()).see(sym.at, "declared here")
		if sym.kind == Reg || sym.kind == BranchTable {
			f.remedy("an indirect branch is brx.idx, with a .branchtargets list")
		}
		return
	default:
		o.Kind, o.Index, use.depth = Label, sym.index, sym.depth
		if sym.depth == c.depth {
			return
		}
	}
	j := &c.body.jumps
	if previous, ok := j.latest[name.Name]; ok {
		use.previous = previous
	} else if j.latest == nil {
		j.latest = map[string]int32{}
	}
	j.latest[name.Name] = int32(len(j.list))
	j.list = append(j.list, use)
}

// label defines a label in a block whose jumps start at firstJump.
func (c *checker) label(s *ast.Label, firstJump int) {
	here := int32(len(c.body.fn.Code))
	c.declare(symbol{name: s.Name, at: s.Span, kind: Label, index: here})
	j := &c.body.jumps
	i, ok := j.latest[s.Name]
	if !ok {
		return
	}
	for ; int(i) >= firstJump; i = j.list[i].previous {
		if use := &j.list[i]; use.depth < c.depth {
			use.operand.Index, use.depth = here, c.depth
		}
	}
	j.latest[s.Name] = i
}

func (c *checker) finishJumps() {
	j := &c.body.jumps
	for _, use := range j.list {
		if use.depth == 0 {
			use.operand.Kind, c.body.loc = Invalid, use.loc
			c.undeclared(use.name, "the label ")
		}
		delete(j.latest, use.name.Name)
	}
	j.list = j.list[:0]
}

// maxTargets bounds a list of targets, in which L<n> stands for n of them.
const maxTargets = 1 << 16

// targets checks .branchtargets or .calltargets (section 11.3).
func (c *checker) targets(s *ast.Targets) {
	kind, resolve := BranchTable, func(o *Operand, name *ast.Ident) { c.jump(o, name) }
	if s.Calls {
		kind, resolve = CallTable, c.callTarget
		c.require(s.Span, ".calltargets", 21, 20)
	} else {
		c.require(s.Span, ".branchtargets", 60, 30)
	}
	names := c.targetNames(s)
	table := make([]Operand, len(names))
	for i, name := range names {
		resolve(&table[i], name)
	}
	c.declare(symbol{name: s.Name.Name, at: s.Name.Span, kind: kind, index: int32(len(c.body.tables))})
	c.body.tables = append(c.body.tables, table)
}

func (c *checker) targetNames(s *ast.Targets) (names []*ast.Ident) {
	for _, target := range s.Targets {
		if target.Count == nil {
			names = append(names, target.Name)
			continue
		}
		if target.Count.Value > maxTargets || c.rangedTargets > 16*maxTargets {
			c.errorf(target.Span, diag.Limit, "a range of targets has at most %d names, and those of a module %d", maxTargets, 16*maxTargets)
			continue
		}
		c.rangedTargets += int(target.Count.Value)
		for i := range int(target.Count.Value) {
			names = append(names, &ast.Ident{Span: target.Span, Name: target.Name.Name + strconv.Itoa(i)})
		}
	}
	return names
}
