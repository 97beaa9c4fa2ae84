package ir

// parser reads one module, or one function body after another.
type parser struct {
	scanner
	depth   int
	pointee *Type   // of the typed pointer that was parsed last
	body    *Body   // nil outside a function
	later   []Value // constants to check once all types are defined

}

func (p *parser) enter() {
	if p.depth++; p.depth > MaxDepth {
		p.Fail(p.pos, Unsupported, "types and constants may nest %d deep at most", MaxDepth)
	}
}

func (p *parser) typ() *Type {
	t := p.baseType()
	for {
		switch {
		case p.tok == '*' || p.at("addrspace"):
			space := p.addressSpace()
			p.expect('*')
			p.pointee, t = t, p.PointerType(space)
		case p.tok == '(':
			t = p.signatureType(t)
		default:
			return t
		}
	}
}

func (p *parser) addressSpace() int {
	if p.acceptWord("addrspace") {
		return int(p.numberInParentheses() & (1<<24 - 1))
	}
	return 0
}

func (p *parser) baseType() *Type {
	switch p.tok {
	case tWord:
		return p.wordType()
	case tLocal:
		t := p.namedType(p.text, p.pos)
		p.next()
		return t
	case '[':
		p.next()
		return p.sequenceType(Array, ']')
	case '{':
		return p.tuple(Struct, nil, p.fields(), false)
	case '<':
		if p.next(); p.tok != '{' {
			return p.sequenceType(Vector, '>')
		}
		fields := p.fields()
		p.expect('>')
		return p.tuple(Struct, nil, fields, true)
	}
	p.unexpected("a type")
	return nil
}

func (p *parser) wordType() (t *Type) {
	switch p.text {
	case "i32":
		t = p.IntType(32)
	case "ptr":
		p.next()
		p.pointee = nil
		return p.PointerType(p.addressSpace())
	case "void":
		t = p.Basic(Void)
	case "half":
		t = p.Basic(Half)
	case "bfloat":
		t = p.Basic(BFloat)
	case "float":
		t = p.Basic(Float)
	case "double":
		t = p.Basic(Double)
	case "label":
		t = p.Basic(Label)
	case "metadata", "token", "fp128", "x86_fp80", "ppc_fp128", "x86_mmx", "x86_amx":
		t = p.internKey(typeKey{kind: Other, rest: p.text}, Type{Kind: Other, Name: p.text})
	case "target":
		p.Fail(p.pos, Unsupported, "target extension types are not supported")
	default:
		width, ok := decimal(p.text[1:])
		if p.text[0] != 'i' || !ok || width == 0 {
			p.unexpected("a type")
		}
		if width > MaxIntBits {
			p.Fail(p.pos, Unsupported, "type %s is not supported: integers have %d bits at most", p.text, MaxIntBits)
		}
		t = p.IntType(int(width))
	}
	p.next()
	return t
}

func (p *parser) namedType(name string, pos int32) *Type {
	t := p.structs[name]
	if t == nil {
		if p.complete {
			p.Fail(pos, Invalid, "type %%%s is not defined", name)
		}
		p.structs[name] = p.intern(&t, Type{Kind: Struct, Name: name, pos: pos, opaque: true})
	}
	return t
}

func (p *parser) sequenceType(kind Kind, closing token) *Type {
	pos := p.pos
	if p.at("vscale") {
		p.Fail(pos, Unsupported, "scalable vectors are not supported")
	}
	length := p.number()
	p.expectWord("x")
	elem := p.innerType()
	if kind == Vector && (length == 0 || length > 1<<20 || !elem.IsScalar()) {
		p.Fail(pos, Invalid, "there is no vector of %d x %s", length, elem)
	}
	p.expect(closing)
	return p.sequence(kind, int(length), elem)
}

func (p *parser) innerType() *Type {
	p.enter()
	t := p.typ()
	p.depth--
	return t
}

func (p *parser) fields() (fields []*Type) {
	p.expect('{')
	for p.more(len(fields), '}') {
		fields = append(fields, p.innerType())
	}
	return fields
}

func (p *parser) signatureType(result *Type) *Type {
	var params []*Type
	variadic := false
	p.expect('(')
	for p.more(len(params), ')') {
		if variadic = p.acceptWord("..."); variadic {
			p.expect(')')
			break
		}
		params = append(params, p.innerType())
	}
	return p.tuple(Signature, result, params, variadic)
}

// typeDefinition parses "%name = type ...".
func (p *parser) typeDefinition() {
	name, pos := p.text, p.pos
	p.next()
	p.expect('=')
	p.expectWord("type")
	known := p.structs[name]
	if known != nil && (known.defined || known.Name != name) {
		p.Fail(pos, Invalid, "type %%%s is defined twice", name)
	}
	if p.acceptWord("opaque") {
		p.namedType(name, pos).defined = true
		return
	}
	body := p.typ()
	if body.Kind != Struct || body.Name != "" {
		if p.structs[name] != nil {
			p.Fail(pos, Invalid, "type %%%s is not a struct, so it must be defined before it is used", name)
		}
		p.structs[name] = body
		return
	}
	t := p.namedType(name, pos)
	t.Fields, t.Len, t.Packed, t.defined, t.opaque = body.Fields, body.Len, body.Packed, true, false
}
