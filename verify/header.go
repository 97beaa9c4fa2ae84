package verify

import (
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/verify/internal/wording"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// The options of .target.
const (
	optionUnified     = "texmode_unified"
	optionIndependent = "texmode_independent"
	optionDebug       = "debug"
	optionMapDoubles  = "map_f64_to_f32"
)

// header reads the directives that open a module (section 11.1), and returns the
// statements after them. A version or target that is at fault stays zero, and
// nothing is then checked against it.
func (c *checker) header(m *ast.Module) []ast.Stmt {
	end := slices.IndexFunc(m.Stmts, func(s ast.Stmt) bool { return headerRank(s) < 0 })
	if end < 0 {
		end = len(m.Stmts)
	}
	opening := m.Stmts[:end]
	c.checkHeaderOrder(m, opening)
	if version := firstOf[*ast.Version](m.Stmts); version != nil {
		c.version(version)
	}
	for _, stmt := range opening {
		if target, ok := stmt.(*ast.Target); ok {
			c.target(target)
		}
	}
	if size := firstOf[*ast.AddressSize](m.Stmts); size != nil {
		c.addressSize(size)
	}
	if target := firstOf[*ast.Target](opening); target != nil {
		c.program.header = target.Span
		c.checkArch(target)
	}
	return m.Stmts[end:]
}

func firstOf[T ast.Stmt](stmts []ast.Stmt) (first T) {
	for _, stmt := range stmts {
		if s, ok := stmt.(T); ok {
			return s
		}
	}
	return first
}

var headerNames = [...]string{".version", ".target", ".address_size"}

// headerRank returns the place of stmt in headerNames, or -1.
func headerRank(stmt ast.Stmt) int {
	switch stmt.(type) {
	case *ast.Version:
		return 0
	case *ast.Target:
		return 1
	case *ast.AddressSize:
		return 2
	}
	return -1
}

const headerRemedy = "a module starts with .version, .target and .address_size, in that order"

// checkHeaderOrder reports only the first directive that is out of place, since it displaces the others.
func (c *checker) checkHeaderOrder(m *ast.Module, opening []ast.Stmt) {
	for rank, name := range headerNames[:2] {
		if rank < len(opening) && headerRank(opening[rank]) == rank {
			continue
		}
		at := ast.Span{Start: m.Start, End: m.Start}
		if len(m.Stmts) > 0 {
			at = m.Stmts[min(rank, len(m.Stmts)-1)].Bounds()
		}
		switch {
		case c.damaged():
		case len(m.Stmts) == 0:
			c.errorf(at, codeHeader, "the file is empty, or has only comments").remedy(headerRemedy)
		default:
			c.errorf(at, codeHeader, "expected %s here", name).remedy(headerRemedy)
		}
		return
	}
	for i := 2; i < len(opening); i++ {
		// Only .target may be repeated.
		if headerRank(opening[i]) == 0 || headerRank(opening[i-1]) == 2 {
			c.lateHeader(opening[i])
			return
		}
	}
}

func (c *checker) lateHeader(stmt ast.Stmt) {
	if len(c.errors) == 0 || c.errors[0].Code != codeHeader {
		c.errorf(stmt.Bounds(), codeHeader, "%s is out of place", headerNames[headerRank(stmt)]).remedy(headerRemedy)
	}
}

func (c *checker) version(s *ast.Version) {
	version, ok := isa.NewVersion(s.Major, s.Minor)
	if !ok {
		c.errorf(s.Span, codeHeader, "PTX %d.%d is not a known version; the latest is %s", s.Major, s.Minor, isa.Latest)
		return
	}
	if version == 51 {
		version = 60 // the manual skips 5.1, and to ptxas it has all that 6.0 has
	}
	c.program.Version = version
}

// target applies a .target directive. A later one changes the features allowed from there on.
func (c *checker) target(s *ast.Target) {
	p := c.program
	named := p.Target.SM != 0
	for _, name := range s.Names {
		switch name.Name {
		case optionUnified, optionIndependent, optionDebug, optionMapDoubles:
			if !named {
				c.errorf(name.Span, codeHeader, ".target must name an architecture, such as sm_80, before its options")
			}
			c.targetOption(name)
		default:
			c.architecture(name)
		}
		named = true
	}
}

func (c *checker) architecture(name *ast.Ident) {
	p := c.program
	target, ok := isa.ParseTarget(name.Name)
	if !ok {
		known := []string{optionUnified, optionIndependent, optionDebug, optionMapDoubles}
		for _, t := range isa.Targets() {
			known = append(known, t.String())
		}
		c.errorf(name.Span, codeHeader, "%s is not a known target", name.Name).Remedy = wording.DidYouMean(name.Name, known)
		return
	}
	if p.Version != 0 && p.Version < target.MinVersion() {
		c.errorf(name.Span, codeVersion, ".target %s needs PTX %s, but the module is .version %s", name.Name, target.MinVersion(), p.Version).
			remedy("write .version %s or later", target.MinVersion())
		p.Version = 0
	}
	if target != p.Target {
		p.Target = target
		c.operands.retarget()
	}
}

func (c *checker) targetOption(name *ast.Ident) {
	p := c.program
	switch name.Name {
	case optionUnified, optionIndependent:
		c.require(name.Span, name.Name, 15, 0)
		if !p.hasOption(name.Name) && slices.ContainsFunc(p.Options, func(o string) bool { return strings.HasPrefix(o, "texmode") }) {
			c.errorf(name.Span, codeHeader, "a module has one texturing mode, but both are given")
		}
	case optionDebug:
		c.require(name.Span, "the target option debug", 30, 0)
		c.debug.promised = name
	case optionMapDoubles:
		if p.Target.SM >= 13 {
			c.errorf(name.Span, codeTarget, "%s is only for targets before sm_13, but the target is %s", name.Name, p.Target).remedy("remove it")
		}
	}
	if !p.hasOption(name.Name) {
		p.Options = append(p.Options, name.Name)
	}
}

func (p *Program) hasOption(option string) bool { return slices.Contains(p.Options, option) }

func (c *checker) addressSize(s *ast.AddressSize) {
	c.require(s.Span, ".address_size", 23, 0)
	switch s.Bits.Value {
	case 32:
	case 64:
		c.program.AddressBits = 64
	default:
		c.errorf(s.Bits.Span, codeHeader, ".address_size is %d, but must be 32 or 64", s.Bits.Value)
		c.program.AddressBits = 64
	}
}

// checkArch applies Options.Arch. A card has the features of its own a target too.
func (c *checker) checkArch(s *ast.Target) {
	p := c.program
	if c.Arch.SM == 0 || p.Target.SM == 0 {
		return
	}
	card := c.Arch
	if full := (isa.Target{SM: card.SM, Suffix: 'a'}); card.Suffix == 0 && full.MinVersion() != 0 {
		card = full
	}
	if card.Includes(p.Target) {
		return
	}
	c.errorf(s.Span, codeTarget, "the module is for %s, which %s cannot load", p.Target, c.Arch).
		remedy("write .target %s, and replace whatever else is reported", c.Arch)
	p.Target = card
	if p.Version != 0 {
		p.Version = max(p.Version, card.MinVersion())
	}
}

// retarget forgets which instructions the target has, since it has changed.
func (c *operandChecker) retarget() {
	c.mnemonics, c.handles, c.independentHandles = mnemonics{}, availability{}, availability{}
	clear(c.specials[:])
}
