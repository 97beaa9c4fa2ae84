package ir

import (
	"slices"
	"strings"
)

// ParamAttrs are the attributes of a parameter, an argument or a result that
// bear on code.
type ParamAttrs struct {
	ByValue          *Type // what a byval pointer points to
	Align            int64 // of what it points to, or 0
	StackAlign       int64 // of the parameter itself, or 0
	SignExt, ZeroExt bool
	NoAlias          bool
	ReadOnly         bool
	GridConstant     bool
}

// Attributes are those of a function. The value of a keyword is the text in its
// parentheses.
type Attributes struct {
	list   []attribute
	groups []string
}

type attribute struct{ key, value string }

// Get returns the value of an attribute, and whether it is present.
func (a *Attributes) Get(key string) (value string, ok bool) {
	for _, attr := range a.list {
		if attr.key == key {
			return attr.value, true
		}
	}
	return "", false
}

// Has reports whether an attribute is present.
func (a *Attributes) Has(key string) bool {
	_, ok := a.Get(key)
	return ok
}

// isAttribute reports whether word is an attribute that is either kept or safe
// to pass over: a promise to the optimiser, or a request that PTX has no use for.
func isAttribute(word string) bool {
	switch word {
	case "align", "alignstack", "allocalign", "allockind", "allocptr", "allocsize", "alwaysinline", "argmemonly",
		"builtin", "byval", "captures", "cold", "convergent", "dead_on_return", "dead_on_unwind", "denormal_fpenv",
		"dereferenceable", "dereferenceable_or_null", "disable_sanitizer_instrumentation", "elementtype", "hot",
		"immarg", "inaccessiblemem_or_argmemonly", "inaccessiblememonly", "initializes", "inlinehint", "inreg",
		"jumptable", "memory", "minsize", "mustprogress", "nest", "noalias", "nobuiltin", "nocallback", "nocapture",
		"nocf_check", "nocreateundeforpoison", "nodivergencesource", "noduplicate", "noext", "nofpclass", "nofree",
		"noimplicitfloat", "noinline", "nomerge", "nonlazybind", "nonnull", "nooutline", "noprofile", "norecurse",
		"noredzone", "noreturn", "nosanitize_bounds", "nosanitize_coverage", "nosync", "noundef", "nounwind",
		"null_pointer_is_valid", "optdebug", "optforfuzzing", "optnone", "optsize", "range", "readnone", "readonly",
		"returned", "signext", "skipprofile", "speculatable", "sret", "ssp", "sspreq", "sspstrong", "strictfp",
		"uwtable", "vscale_range", "willreturn", "writable", "writeonly", "zeroext":
		return true
	}
	return strings.HasPrefix(word, "sanitize_") // the checks are in the IR already
}

// atAttribute reports whether an attribute comes next, and refuses those that
// would change the meaning of the code.
func (p *parser) atAttribute() bool {
	if p.tok != tWord {
		return p.tok == tString
	}
	switch p.text {
	case "inalloca", "preallocated", "byref", "swiftself", "swifterror", "swiftasync", "naked", "returns_twice",
		"presplitcoroutine", "safestack", "shadowcallstack", "gc", "prefix", "prologue":
		p.Fail(p.pos, Unsupported, "attribute %s is not supported", p.text)
	}
	return isAttribute(p.text)
}

func (p *parser) attribute() attribute {
	attr, quoted := attribute{key: p.text}, p.tok == tString
	switch p.next(); {
	case p.accept('='), attr.key == "align" && p.tok == tNumber:
		attr.value = p.text
		p.next()
	case p.tok == '(' && !quoted:
		start := p.end
		p.skipNested()
		attr.value, _, _ = strings.Cut(p.src[start:p.pos], ")")
	}
	return attr
}

func (p *parser) paramAttrs() (attrs ParamAttrs) {
	for pointee := p.pointee; p.atAttribute(); {
		pos := p.pos
		if p.acceptWord("byval") {
			if attrs.ByValue = pointee; p.accept('(') {
				attrs.ByValue = p.typ()
				p.expect(')')
			}
			if attrs.ByValue == nil {
				p.Fail(pos, Invalid, "byval needs a type")
			}
			continue
		}
		switch attr := p.attribute(); attr.key {
		case "align":
			attrs.Align = p.alignment(attr.value, pos)
		case "alignstack":
			attrs.StackAlign = p.alignment(attr.value, pos)
		case "signext":
			attrs.SignExt = true
		case "zeroext":
			attrs.ZeroExt = true
		case "noalias":
			attrs.NoAlias = true
		case "readonly", "readnone":
			attrs.ReadOnly = true
		case "nvvm.grid_constant":
			attrs.GridConstant = true
		}
	}
	return attrs
}

func (p *parser) alignment(text string, pos int32) int64 {
	n, ok := decimal(text)
	if !ok || n&(n-1) != 0 || n > 1<<30 {
		p.Fail(pos, Invalid, "an alignment is a power of two up to 2^30, not %q", text)
	}
	return int64(n)
}

func (p *parser) align() int64 {
	pos := p.pos
	return p.alignment(p.take(tNumber, "an alignment"), pos)
}

// functionAttr parses an attribute or a reference to a group, if one comes next.
func (p *parser) functionAttr(attrs *Attributes) bool {
	switch {
	case p.tok == tHash && !strings.HasPrefix(p.text, "dbg_"):
		attrs.groups = append(attrs.groups, p.text)
		p.next()
	case p.atAttribute():
		attrs.list = append(attrs.list, p.attribute())
	default:
		return false
	}
	return true
}

// attributeGroup parses "#0 = { ... }".
func (p *parser) attributeGroup() {
	group := &Attributes{}
	p.groups[p.take(tHash, "an attribute group")] = group
	p.expect('=')
	p.expect('{')
	for !p.accept('}') {
		if p.tok == tWord && !p.atAttribute() {
			p.Fail(p.pos, Unsupported, "attribute %s is not supported", p.text)
		}
		if !p.atAttribute() {
			p.unexpected("an attribute")
		}
		group.list = append(group.list, p.attribute())
	}
}

// resolveGroups adds the groups that attrs names. As in LLVM, one that is
// not defined is empty.
func (m *Module) resolveGroups(attrs *Attributes) {
	for _, name := range attrs.groups {
		if group := m.groups[name]; group != nil && attrs.list == nil {
			attrs.list = slices.Clip(group.list)
		} else if group != nil {
			attrs.list = append(attrs.list, group.list...)
		}
	}
	attrs.groups = nil
}
