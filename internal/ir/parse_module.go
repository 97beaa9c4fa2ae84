package ir

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
)

// Read parses the top level of a module. Its triple or data layout says how wide
// pointers are. If it has neither, they have pointerBits bits, or 64 for 0.
func Read(source *diag.Source, pointerBits int) (m *Module, err error) {
	defer Catch(&err)
	m = &Module{
		Source: source, globals: map[string]*Global{}, groups: map[string]*Attributes{},
		named: map[string][]Ref{}, files: map[Ref]string{},
	}
	m.Types = Types{
		PointerBits: cmp.Or(pointerBits, 64), maxIntAlign: 16,
		composite: map[typeKey]*Type{}, structs: map[string]*Type{},
	}
	if text := source.Text; strings.HasPrefix(text, "BC\xc0\xde") || strings.HasPrefix(text, "\xde\xc0\x17\x0b") {
		return nil, diag.List{{
			Location: diag.Location{Position: diag.Position{File: source.Name}}, Code: Unsupported,
			Message: "this is LLVM bitcode; turn it into text with llvm-dis", Remedy: "run: llvm-dis -o kernel.ll kernel.bc",
		}}
	}
	if head := source.Text[:min(len(source.Text), 1024)]; strings.HasPrefix(head, ".version ") || strings.Contains(head, "\n.version ") {
		m.Fail(0, Syntax, "this is PTX, not LLVM IR")
	}
	if strings.HasSuffix(source.Name, ".cu") && !strings.Contains(source.Text, "target triple") {
		m.Fail(0, Syntax, "this is CUDA C++, not LLVM IR; clang --cuda-device-only -S -emit-llvm turns it into IR")
	}
	p := m.parserAt(0)
	for p.tok != tEOF {
		start := p.pos
		_, isNumber := decimal(p.text)
		isNode := isNumber && p.tok == tMeta
		if p.entity(); !isNode {
			m.Outline = append(m.Outline, diag.Span{Start: start, End: p.last})
		}
	}
	p.finish()
	return m, nil
}

func (m *Module) parserAt(pos int32) *parser {
	p := &parser{scanner: scanner{Module: m, src: m.Source.Text}}
	p.seek(pos)
	return p
}

func (p *parser) entity() {
	switch pos := p.pos; {
	case p.tok == tMeta:
		p.metadataDefinition()
	case p.tok == tLocal:
		p.typeDefinition()
	case p.tok == tGlobal:
		p.variable()
	case p.accept(tComdat):
		p.expect('=')
		p.expectWord("comdat")
		p.take(tWord, "a selection kind")
	case p.acceptWord("define"):
		p.function(true)
	case p.acceptWord("declare"):
		p.function(false)
	case p.acceptWord("attributes"):
		p.attributeGroup()
	case p.acceptWord("source_filename"):
		p.assignedString()
	case p.acceptWord("module"):
		p.expectWord("asm")
		p.Asm = append(p.Asm, Value{Kind: Asm, Pos: pos, Details: &Details{Text: p.take(tString, "a string")}})
	case p.acceptWord("target"):
		if p.acceptWord("triple") {
			p.triple(p.assignedString(), pos)
		} else {
			p.expectWord("datalayout")
			p.dataLayout(p.assignedString(), pos)
		}
	default:
		p.unexpected("a function, a global, a type or metadata")
	}
}

func (p *parser) assignedString() string {
	p.expect('=')
	return p.take(tString, "a string")
}

func (p *parser) triple(triple string, pos int32) {
	switch arch, _, _ := strings.Cut(triple, "-"); arch {
	case "nvptx64":
		p.setPointers(64, p.ShortPointers, pos)
	case "nvptx":
		p.setPointers(32, p.ShortPointers, pos)
	case "", "unknown":
	default:
		p.Fail(pos, Unsupported, "this IR is for %s, not for nvptx64 or nvptx", triple)
	}
}

func (p *parser) dataLayout(layout string, pos int32) {
	for item := range strings.SplitSeq(layout, "-") {
		key, rest, _ := strings.Cut(item, ":")
		first, _, _ := strings.Cut(rest, ":")
		width, _ := strconv.Atoi(first)
		switch {
		case key == "E":
			p.Fail(pos, Unsupported, "a big-endian data layout is not supported")
		case key == "i256":
			p.maxIntAlign = 32
		case strings.HasPrefix(key, "p") && width != 32 && width != 64:
			p.Fail(pos, Unsupported, "pointers of %s bits are not supported", first)
		case key == "p" || key == "p0":
			p.setPointers(width, p.ShortPointers, pos)
		case key == "p3":
			p.setPointers(p.PointerBits, width == 32, pos)
		}
	}
}

func (p *parser) setPointers(width int, short bool, pos int32) {
	if (width != p.PointerBits || short != p.ShortPointers) && p.count > 0 {
		p.Fail(pos, Invalid, "the target must be named before any type is used")
	}
	if width != p.PointerBits || p.TargetPos == 0 {
		p.TargetPos = pos
	}
	p.PointerBits, p.ShortPointers = width, short
}

func (p *parser) define(kind GlobalKind) *Global {
	if p.tok != tGlobal {
		p.unexpected("a name that starts with @")
	}
	g := p.global()
	if g.Kind != Undeclared {
		p.Fail(p.pos, Invalid, "@%s is defined twice", g.Name)
	}
	g.Kind, g.Pos, g.Index = kind, p.pos, len(p.Globals)
	p.Globals = append(p.Globals, g)
	p.next()
	return g
}

// linkage parses the words before "global" or a calling convention.
func (p *parser) linkage() (linkage Linkage, declaration bool) {
	for ; p.tok == tWord; p.next() {
		switch p.text {
		case "private", "internal":
			linkage = Internal
		case "weak", "weak_odr":
			linkage = Weak
		case "linkonce", "linkonce_odr":
			linkage = LinkOnce
		case "available_externally":
			linkage = Replaceable
		case "common":
			linkage = Common
		case "appending":
			linkage = Appending
		case "external", "extern_weak":
			declaration = true
		case "dso_local", "dso_preemptable", "default", "hidden", "protected", "dllimport", "dllexport",
			"unnamed_addr", "local_unnamed_addr":
		case "thread_local", "ifunc":
			p.Fail(p.pos, Unsupported, "%s is not supported", p.text)
		default:
			return linkage, declaration
		}
	}
	return linkage, declaration
}

func (p *parser) variable() {
	g := p.define(Variable)
	p.expect('=')
	linkage, declaration := p.linkage()
	g.Linkage, g.Defined, g.Space = linkage, !declaration, p.addressSpace()
	g.ExternallyInitialized = p.acceptWord("externally_initialized")
	if p.acceptWord("alias") {
		g.Kind, g.Type = Alias, p.typ()
		if p.expect(','); p.tok == tWord && opcode(p.text) != 0 {
			g.Init = p.value(p.PointerType(0))
		} else {
			g.Init = p.typedValue()
		}
		return
	}
	if g.Constant = p.acceptWord("constant"); !g.Constant {
		p.expectWord("global")
	}
	if g.Type = p.typ(); g.Defined {
		g.Init = p.value(g.Type)
	}
	for p.accept(',') {
		if !p.globalProperty(g) {
			p.unexpected("a section, an alignment or metadata")
		}
	}
	for p.functionAttr(&g.Attrs) {
	}
}

func (p *parser) globalProperty(g *Global) bool {
	switch {
	case p.tok == tMeta:
		p.attachment(&Instr{})
	case p.acceptWord("align"):
		g.Align = p.align()
	case p.acceptWord("section"):
		g.Section = p.take(tString, "a string")
	case p.acceptWord("partition"), p.acceptWord("code_model"):
		p.take(tString, "a string")
	case p.acceptWord("comdat"):
		if p.tok == '(' {
			p.skipNested()
		}
	case p.acceptWord("no_sanitize_address"), p.acceptWord("no_sanitize_hwaddress"):
	default:
		return false
	}
	return true
}

// convention parses a calling convention, and reports whether it is a kernel's.
func (p *parser) convention() (kernel bool) {
	if p.tok != tWord {
		return false
	}
	switch word := p.text; word {
	case "ptx_kernel", "spir_kernel":
		kernel = true
	case "ccc", "fastcc", "coldcc", "ptx_device", "spir_func":
	case "cc":
		p.next()
		return p.number() == 71
	default:
		if strings.HasSuffix(word, "cc") || strings.HasPrefix(word, "amdgpu_") {
			p.Fail(p.pos, Unsupported, "calling convention %s is not supported", word)
		}
		return false
	}
	p.next()
	return kernel
}

func (p *parser) function(defined bool) {
	for p.tok == tMeta {
		p.attachment(&Instr{})
	}
	linkage, _ := p.linkage()
	kernel, resultAttrs, result := p.convention(), p.paramAttrs(), p.typ()
	g := p.define(Function)
	g.Linkage, g.Kernel, g.Result, g.Defined = linkage, kernel, resultAttrs, defined
	p.parameters(g, result)
	p.linkage()
	g.Space = p.addressSpace()
	for (defined || p.tok != tMeta) && p.globalProperty(g) || p.functionAttr(&g.Attrs) || p.personality() {
	}
	if defined {
		if p.tok != '{' {
			p.unexpected("the body of @" + g.Name)
		}
		g.Body.Start = p.pos
		p.skipNested()
		g.Body.End = p.last
	}
}

// personality passes over the exception handler, which only invoke would use.
func (p *parser) personality() bool {
	if !p.acceptWord("personality") {
		return false
	}
	p.typedValue()
	return true
}

func (p *parser) parameters(g *Global, result *Type) {
	var types []*Type
	variadic := false
	p.expect('(')
	for p.more(len(types), ')') {
		if variadic = p.acceptWord("..."); variadic {
			p.expect(')')
			break
		}
		param := Param{Span: diag.Span{Start: p.pos}}
		types = append(types, p.typ())
		if param.ParamAttrs = p.paramAttrs(); p.tok == tLocal {
			param.Name, param.quoted = p.text, p.quoted
			p.next()
		}
		p.checkByValue(&param.ParamAttrs, types[len(types)-1], param.Start)
		param.End = p.last
		g.Params = append(g.Params, param)
	}
	g.Type = p.tuple(Signature, result, types, variadic)
}

func (p *parser) checkByValue(attrs *ParamAttrs, t *Type, pos int32) {
	if attrs.ByValue != nil && t.Kind != Pointer {
		p.Fail(pos, Invalid, "byval needs a pointer, not %s", t)
	}
}

// finish checks what could be used before it was defined.
func (p *parser) finish() {
	first, message := int32(math.MaxInt32), ""
	for name, t := range p.structs {
		if t.opaque && !t.defined && t.pos < first {
			first, message = t.pos, "type %"+name+" is not defined"
		}
	}
	for _, g := range p.globals {
		if g.Kind == Undeclared && g.Pos < first {
			first, message = g.Pos, "@"+g.Name+" is not declared"
		}
	}
	if message != "" {
		p.Fail(first, Invalid, "%s", message)
	}
	p.complete = true
	for i := range p.later {
		if v := &p.later[i]; v.Kind == Expr {
			p.checkExpr(v)
		} else {
			p.checkAggregate(v)
		}
	}
	for _, g := range p.Globals {
		p.resolveGroups(&g.Attrs)
	}
}
