package ir

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
)

func (p *parser) typedValue() Value { return p.value(p.typ()) }

func (p *parser) value(t *Type) Value {
	v := Value{Pos: p.pos, Type: t}
	if t.Kind == Void || t.Kind == Signature || t.Kind == Label && p.tok != tLocal {
		p.Fail(v.Pos, Invalid, "there is no such value of type %s", t)
	}
	switch p.tok {
	case tLocal:
		if p.body == nil || p.depth > 0 {
			p.Fail(v.Pos, Invalid, "%%%s is not a constant", p.text)
		}
		v.Kind, v.Bits = Local, uint64(p.use(t))
	case tNumber:
		p.literal(&v)
	case tGlobal:
		p.want(&v, t.Kind == Pointer, "an address")
		v.Kind, v.Details = Address, &p.global().address
	case '[', '{', '<':
		p.aggregate(&v)
		return v
	case tWord:
		p.wordValue(&v)
		return v
	default:
		p.unexpected("a value")
	}
	p.next()
	return v
}

func (p *parser) want(v *Value, ok bool, what string) {
	if !ok {
		p.Fail(v.Pos, Invalid, "%s cannot have type %s", what, v.Type)
	}
}

// global returns the global that the token names, which may be defined later.
func (p *parser) global() *Global {
	g := p.globals[p.text]
	if g == nil {
		if p.complete {
			p.Fail(p.pos, Invalid, "@%s is not declared", p.text)
		}
		g = &Global{Name: p.text, Pos: p.pos}
		g.address.Global = g
		p.globals[p.text] = g
	}
	return g
}

func (p *parser) wordValue(v *Value) {
	switch word := p.text; word {
	case "undef", "poison":
	case "zeroinitializer", "none":
		v.Kind = Zero
	case "null":
		p.want(v, v.Type.Kind == Pointer, word)
		v.Kind = Zero
	case "true", "false":
		p.want(v, v.Type.IsInt(1), word)
		if v.Kind = Scalar; word == "true" {
			v.Bits = 1
		}
	case "c":
		if p.next(); p.tok != tString {
			p.unexpected("a string")
		}
		p.want(v, v.Type.Kind == Array && v.Type.Elem.IsInt(8) && v.Type.Len == len(p.text), "this string")
		v.Kind, v.Details = Bytes, &Details{Text: p.text}
	case "splat":
		p.next()
		p.expect('(')
		v.Kind, v.Details = Splat, &Details{Elems: []Value{p.innerValue()}}
		p.want(v, v.Type.Kind == Vector && v.Type.Elem == v.Elems[0].Type, "this splat")
		p.expect(')')
		return
	case "dso_local_equivalent", "no_cfi":
		if p.next(); p.tok != tGlobal {
			p.unexpected("a function")
		}
		*v = p.value(v.Type)
		return
	case "blockaddress", "ptrauth":
		p.Fail(v.Pos, Unsupported, "%s is not supported", word)
	default:
		if !strings.HasPrefix(word[1:], "0x") {
			p.constantExpr(v)
			return
		}
		p.literal(v)
	}
	p.next()
}

func (p *parser) innerValue() Value {
	p.enter()
	v := p.typedValue()
	p.depth--
	return v
}

func (p *parser) aggregate(v *Value) {
	kind, closing, packed := Struct, token('}'), false
	switch opening := p.tok; {
	case p.accept('['):
		kind, closing = Array, ']'
	case p.accept(opening) && opening == '<':
		if packed = v.Type.Kind == Struct && p.accept('{'); !packed {
			kind, closing = Vector, '>'
		}
	}
	p.want(v, v.Type.Kind == kind, "this aggregate")
	v.Kind, v.Details = Aggregate, &Details{Elems: make([]Value, 0, min(v.Type.Len, 64))}
	for p.more(len(v.Elems), closing) {
		v.Elems = append(v.Elems, p.innerValue())
	}
	if packed {
		p.expect('>')
	}
	if !p.complete && kind == Struct && v.Type.opaque {
		p.later = append(p.later, *v)
		return
	}
	p.checkAggregate(v)
}

func (p *parser) checkAggregate(v *Value) {
	if len(v.Elems) != v.Type.Len {
		p.Fail(v.Pos, Invalid, "type %s has %d elements, not %d", v.Type, v.Type.Len, len(v.Elems))
	}
	for i := range v.Elems {
		p.wantType(&v.Elems[i], v.Type.Member(i))
	}
}

func (p *parser) wantType(v *Value, t *Type) {
	if v.Type != t {
		p.Fail(v.Pos, Invalid, "this value has type %s, but %s is needed", v.Type, t)
	}
}

func (p *parser) literal(v *Value) {
	v.Kind = Scalar
	if v.Type.IsFloat() {
		v.Bits = p.floatBits(v.Type)
		return
	}
	if v.Type.Kind == Other {
		p.Layout(v.Type, v.Pos)
	}
	p.want(v, v.Type.Kind == Int, "a number")
	digits, negative := strings.CutPrefix(p.text, "-")
	n, ok := decimal(digits)
	if !ok || v.Type.Bits > 64 {
		p.bigInt(v)
		return
	}
	if negative {
		n = -n
	}
	v.Bits = n & (math.MaxUint64 >> (64 - v.Type.Bits))
}

func (p *parser) bigInt(v *Value) {
	text, base := p.text, 10
	if strings.HasPrefix(text, "u0x") || strings.HasPrefix(text, "s0x") {
		text, base = text[3:], 16
	}
	n, ok := new(big.Int), len(text) <= MaxIntBits
	if ok {
		_, ok = n.SetString(text, base)
	}
	if !ok {
		p.unexpected("an integer")
	}
	one := big.NewInt(1)
	if p.text[0] == 's' && n.Sign() > 0 { // its highest set bit is its sign
		n.Sub(n, new(big.Int).Lsh(one, uint(n.BitLen())))
	}
	n.Mod(n, new(big.Int).Lsh(one, uint(v.Type.Bits)))
	words := make([]uint64, (v.Type.Bits+63)/64)
	for i := range n.BitLen() {
		words[i/64] |= uint64(n.Bit(i)) << (i % 64)
	}
	v.Bits, v.Details = words[0], &Details{Words: words}
}

// floatBits parses a literal of type t. Decimal and plain hexadecimal literals
// are doubles, and must be exact in t.
func (p *parser) floatBits(t *Type) uint64 {
	var double uint64
	var err error
	switch text := p.text; {
	case t.Kind == Half && strings.HasPrefix(text, "0xH"), t.Kind == BFloat && strings.HasPrefix(text, "0xR"):
		if double, err = strconv.ParseUint(text[3:], 16, 16); err == nil {
			return double
		}
	case strings.HasPrefix(text, "0x"):
		double, err = strconv.ParseUint(text[2:], 16, 64)
	default:
		var value float64
		if value, err = strconv.ParseFloat(text, 64); errors.Is(err, strconv.ErrRange) {
			err = nil
		}
		double = math.Float64bits(value)
	}
	if err != nil {
		p.unexpected("a constant of type " + t.String())
	}
	narrow, exact := Narrow(double, t)
	if !exact {
		p.Fail(p.pos, Invalid, "%s is not exact in type %s", p.text, t)
	}
	return narrow
}

// Fraction returns how many bits of a floating-point type follow its exponent.
func (t *Type) Fraction() int { return [...]int{Half: 10, BFloat: 7, Float: 23, Double: 52}[t.Kind] }

// Narrow converts the bits of a double to those of t, and reports whether t
// holds the value exactly. A NaN keeps its payload.
func Narrow(double uint64, t *Type) (narrow uint64, exact bool) {
	if t.Kind == Double {
		return double, true
	}
	width := t.Fraction()
	top := 1<<(t.Bits-1-width) - 1
	sign, fraction, drop := double>>63<<(t.Bits-1), double&(1<<52-1), 52-width
	exponent := int(double>>52&0x7ff) - 1023 + top/2
	switch {
	case double<<1 == 0:
		return sign, true
	case double>>52&0x7ff == 0x7ff:
		exponent = top
	case exponent >= top:
		return sign | uint64(top)<<width, false
	case exponent <= 0:
		fraction, drop, exponent = fraction|1<<52, min(drop+1-exponent, 63), 0
	}
	return sign | uint64(exponent)<<width | fraction>>drop, fraction&(1<<drop-1) == 0
}

// constantExpr parses an instruction in the place of a value.
func (p *parser) constantExpr(v *Value) {
	in := &Instr{Op: opcode(p.text), Pos: p.pos, Result: -1}
	if in.Op == 0 || in.Op > ExtractValue {
		p.unexpected("a value")
	}
	p.enter()
	p.next()
	p.flags(in)
	if in.Op == ICmp || in.Op == FCmp {
		p.predicate(in)
	}
	p.expect('(')
	if in.Op == GetElementPtr {
		in.Elem = p.typ()
		p.expect(',')
	}
	for p.more(len(in.Args), ')') {
		if p.acceptWord("inrange"); p.tok == tNumber && len(in.Args) > 0 {
			in.Args = append(in.Args, p.value(p.IntType(32)))
			continue
		}
		in.Args = append(in.Args, p.typedValue())
		if in.Op.IsCast() {
			p.expectWord("to")
			in.Type = p.typ()
		}
	}
	p.depth--
	v.Kind, v.Details = Expr, &Details{Instr: in}
	if !p.complete {
		p.later = append(p.later, *v)
		return
	}
	p.checkExpr(v)
}

func (p *parser) checkExpr(v *Value) {
	p.check(v.Instr)
	if v.Instr.Type != v.Type {
		p.Fail(v.Pos, Invalid, "this expression has type %s, not %s", v.Instr.Type, v.Type)
	}
}
