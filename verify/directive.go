package verify

import (
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// directiveRule describes a directive that follows a signature (sections 11.4, 11.7 and 11.8).
type directiveRule struct {
	name     string
	kernel   bool // it is for .entry, rather than for .func and .callprototype
	version  isa.Version
	sm       uint16
	positive bool   // no argument may be 0
	most     uint32 // if not 0, the largest argument
	excludes string
}

var directiveRules = [...]directiveRule{
	{name: ".maxntid", kernel: true, version: 13, positive: true, excludes: ".reqntid"},
	{name: ".reqntid", kernel: true, version: 21, positive: true, excludes: ".maxntid"},
	{name: ".maxnreg", kernel: true, version: 13, positive: true},
	{name: ".local_maxnreg", kernel: true, version: 88, positive: true},
	{name: ".minnctapersm", kernel: true, version: 20, positive: true},
	{name: ".maxnctapersm", kernel: true, version: 13, positive: true},
	{name: ".reqnctapercluster", kernel: true, version: 78, sm: 90, excludes: ".maxclusterrank"},
	{name: ".maxclusterrank", kernel: true, version: 78, sm: 90, excludes: ".reqnctapercluster"},
	{name: ".explicitcluster", kernel: true, version: 78, sm: 90},
	{name: ".blocksareclusters", kernel: true, version: 90, sm: 90},
	{name: ".noreturn", version: 64, sm: 30},
	{name: ".abi_preserve", version: 90, sm: 80, most: 237},
	{name: ".abi_preserve_control", version: 90, sm: 80, most: 11},
}

func directiveRuleFor(name string, kernel bool) *directiveRule {
	for i := range directiveRules {
		if rule := &directiveRules[i]; rule.name == name && rule.kernel == kernel {
			return rule
		}
	}
	return nil
}

// directives checks those of s, and returns their arguments by name.
func (c *checker) directives(s *ast.Signature, kernel bool) map[string][]uint64 {
	if len(s.Directives) == 0 {
		return nil
	}
	given := map[string][]uint64{}
	has := func(name string) bool { _, ok := given[name]; return ok }
	for _, d := range s.Directives {
		if d.Name == ".pragma" {
			c.pragma(stringsOf(d.Args), inSignature)
			continue
		}
		rule := directiveRuleFor(d.Name, kernel)
		switch {
		case rule == nil:
			c.errorf(d.Span, codeDirective, "%s does not apply to this kind of function", d.Name)
			continue
		case has(rule.excludes):
			c.errorf(d.Span, codeDirective, "%s and %s cannot both be given", rule.excludes, d.Name)
		case has(d.Name) && !kernel:
			c.errorf(d.Span, codeDirective, "%s is given twice", d.Name)
		case d.Name == ".noreturn" && len(s.Results) > 0:
			c.errorf(d.Span, codeDirective, "a function with a result cannot be .noreturn")
		case d.Name == ".maxnctapersm":
			c.requireBefore(d.Span, "the directive .maxnctapersm", 21, "write .minnctapersm")
		}
		c.require(d.Span, d.Name, rule.version, rule.sm)
		given[d.Name] = c.directiveArguments(d, rule)
	}
	for _, d := range s.Directives {
		if d.Name == ".blocksareclusters" && (!has(".reqntid") || !has(".reqnctapercluster")) {
			c.errorf(d.Span, codeDirective, ".blocksareclusters needs both .reqntid and .reqnctapercluster")
		}
	}
	return given
}

func (c *checker) directiveArguments(d *ast.Directive, rule *directiveRule) []uint64 {
	args := make([]uint64, len(d.Args))
	for i, arg := range d.Args {
		value := c.word(&ast.Int{Span: arg.Bounds(), Value: c.integer(arg).bits})
		switch {
		case value == 0 && rule.positive:
			c.errorf(arg.Bounds(), codeDirective, "the arguments of %s must be above 0", d.Name)
		case value > rule.most && rule.most != 0:
			c.errorf(arg.Bounds(), codeDirective, "%s is at most %d, not %d", d.Name, rule.most, value)
		}
		args[i] = uint64(value)
	}
	return args
}

func stringsOf(args []ast.Expr) (texts []*ast.String) {
	for _, arg := range args {
		if text, ok := arg.(*ast.String); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// pragmaPlace is where a .pragma stands.
type pragmaPlace uint8

const (
	inModule pragmaPlace = iota
	inSignature
	inBody
)

// pragma checks the strings of a .pragma (chapter 12). ptxas ignores one that it
// does not know, except at module scope.
func (c *checker) pragma(texts []*ast.String, place pragmaPlace) {
	for _, text := range texts {
		c.require(text.Span, ".pragma", 20, 0)
		whole := text.Value()
		name, argument, _ := strings.Cut(whole, " ")
		switch name {
		case "used_bytes_mask":
			c.require(text.Span, "the pragma used_bytes_mask", 83, 50)
			c.pragmaArgument(text, name, argument, 0)
		case "frequency":
			c.require(text.Span, "the pragma frequency", 90, 0)
			c.pragmaArgument(text, name, argument, 1)
		case "enable_smem_spilling":
			c.require(text.Span, "the pragma enable_smem_spilling", 87, 75)
			if place == inBody && !c.body.fn.Kernel {
				c.errorf(text.Span, codeDirective, "the pragma %s is only for kernels", name)
			}
		default:
			if place == inModule && whole != "nounroll" {
				c.errorf(text.Span, codeDirective, "%s is not a pragma for a whole module", text.Text).remedy(`the only one is "nounroll"`)
			}
			continue
		}
		if place != inBody {
			c.errorf(text.Span, codePlacement, "the pragma %s must stand inside a body", name)
		}
	}
}

func (c *checker) pragmaArgument(text *ast.String, name, argument string, least uint64) {
	if value, err := strconv.ParseUint(strings.TrimSpace(argument), 0, 64); err != nil || value < least {
		c.errorf(text.Span, codeDirective, "the pragma %s needs one integer, of at least %d", name, least)
	}
}
