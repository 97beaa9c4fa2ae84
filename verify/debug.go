package verify

import (
	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// debugInfo is what the rules of the debugging directives (section 11.5) need to remember.
type debugInfo struct {
	promised *ast.Ident // the option debug of .target
	present  bool
	files    map[uint32]ast.Span
	labels   map[string]ast.Span // of all sections

	// The places that .loc has given are indexed only once code is inlined at one.
	unindexed []ast.Place
	places    map[ast.Place]struct{}
	inlined   []ast.Ident // each function_name that differs from the one before

	// These spare the millions of lines of a large module a search of the needs.
	sawNegative, sawOffset, sawDifference, sawLabel, sawInlined bool
}

// requireOnce is require for a feature that is reported at its first use only.
func (c *checker) requireOnce(seen *bool, at ast.Node, feature string, version isa.Version) {
	if !*seen {
		*seen = true
		defer c.chargeNeedsTo(c.operands.owner)
		c.chargeNeedsTo(nil) // no one function is to blame
		c.require(at.Bounds(), feature, version, 0)
	}
}

func (c *checker) sourceFile(s *ast.SourceFile) {
	if c.debug.files == nil {
		c.debug.files, c.program.Files = map[uint32]ast.Span{}, map[uint32]string{}
	}
	if s.Timestamp != nil {
		c.require(s.Timestamp.Span, "the timestamp of .file", 32, 0)
	}
	index := c.word(s.Index)
	if first, ok := c.debug.files[index]; ok {
		c.errorf(s.Index.Span, codeDebug, "the file index %d is given twice", index).see(first, "first given here")
		return
	}
	c.debug.files[index], c.program.Files[index] = s.Span, s.Name.Value()
}

func (c *checker) loc(s *ast.Loc) {
	c.body.loc = s
	d := &c.debug
	if s.Function != nil {
		c.requireOnce(&d.sawInlined, s, "inlined_at", 70)
		if d.places == nil {
			d.places = map[ast.Place]struct{}{}
		}
		for _, earlier := range d.unindexed {
			d.places[earlier] = struct{}{}
		}
		d.unindexed = d.unindexed[:0]
		if _, ok := d.places[s.InlinedAt]; !ok && !c.damaged() {
			at := s.InlinedAt
			c.errorf(s.Span, codeDebug, "the code is inlined at %d %d %d, but no .loc before this one gives that place", at.File, at.Line, at.Column)
		}
		base, _ := splitOffset(s.Function)
		if name, ok := base.(*ast.Ident); ok && name.Name[0] != '.' && (d.inlined == nil || d.inlined[len(d.inlined)-1].Name != name.Name) {
			d.inlined = append(d.inlined, *name)
		}
	}
	d.unindexed = append(d.unindexed, s.Place)
}

func (c *checker) section(s *ast.Section) {
	c.require(s.Span, ".section", 20, 0)
	c.debug.present = true
	for _, stmt := range s.Stmts {
		switch stmt := stmt.(type) {
		case *ast.Data:
			c.data(stmt)
		case *ast.Label:
			c.sectionLabel(stmt)
		default:
			c.errorf(stmt.Bounds(), codePlacement, "a section holds only data and labels")
		}
	}
}

func (c *checker) sectionLabel(s *ast.Label) {
	d := &c.debug
	c.requireOnce(&d.sawLabel, s, "a label in a section", 70)
	if first, ok := d.labels[s.Name]; ok {
		c.errorf(s.Span, codeDuplicate, "the label %s is defined twice", s.Name).see(first, "first defined here")
	} else if d.labels == nil {
		d.labels = map[string]ast.Span{s.Name: s.Span}
	} else {
		d.labels[s.Name] = s.Span
	}
}

func (c *checker) data(s *ast.Data) {
	var bits uint
	switch s.Type {
	case ".b8":
		bits = 8
	case ".b16":
		bits = 16
	case ".b32":
		bits = 32
	case ".b64":
		bits = 64
	default:
		c.errorf(s.Span, codeDebug, "the data of a section is .b8, .b16, .b32 or .b64, not %s", s.Type)
		return
	}
	for _, value := range s.Values {
		switch x := value.(type) {
		case *ast.Int:
			if bits < 32 && x.Value>>bits != 0 {
				c.errorf(x.Span, codeDebug, "%d does not fit in %s", x.Value, s.Type)
			}
		case *ast.Unary:
			c.requireOnce(&c.debug.sawNegative, x, "a negative number in a section", 75)
			if c.integer(x.X).bits > 1<<(bits-1) {
				c.errorf(x.Span, codeDebug, "%s does not fit in %s", emit.Expr(x), s.Type)
			}
		default:
			c.dataAddress(x, s.Type, bits)
		}
	}
}

// dataAddress checks a label in a section. ptxas does not ask that it be defined.
func (c *checker) dataAddress(x ast.Expr, typ string, bits uint) {
	if bits < 32 {
		c.errorf(x.Bounds(), codeDebug, "the address %s does not fit in %s", emit.Expr(x), typ)
	}
	if sum, ok := x.(*ast.Binary); ok && sum.Op == ast.Add {
		c.requireOnce(&c.debug.sawOffset, x, "a label with an offset in a section", 32)
	} else if ok {
		c.requireOnce(&c.debug.sawDifference, x, "a difference of labels in a section", 75)
	}
}

func (c *checker) finishDebug() {
	d := &c.debug
	if c.damaged() {
		return
	}
	if d.promised != nil && !d.present {
		c.errorf(d.promised.Span, codeDebug, "the target says debug, but the module has no debug section").remedy("remove the option, or add the DWARF sections")
	}
	reported := map[string]bool{}
	for _, name := range d.inlined {
		if _, ok := d.labels[name.Name]; !ok && !reported[name.Name] {
			reported[name.Name] = true
			c.errorf(name.Span, codeDebug, "function_name %s is not a label of any section", name.Name).remedy("define it in .section .debug_str")
		}
	}
}
