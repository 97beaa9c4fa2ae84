package parser

import (
	"math"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
)

func (b *builder) version() {
	// In the output of cuobjdump, a banner ends the module before it.
	if b.lastEnd > 0 && b.lastEnd < b.banner {
		b.endModule(b.banner)
	}
	major, minor, _ := strings.Cut(strings.TrimLeft(b.text()[len(".version"):], " \t"), ".")
	v := &ast.Version{Span: b.span()}
	// Digits fail to convert only by overflow, which gives a version that nothing takes.
	v.Major, _ = strconv.Atoi(major)
	v.Minor, _ = strconv.Atoi(minor)
	b.add(v)
}

func (b *builder) target() {
	b.add(&ast.Target{Span: b.from(b.start), Names: drain[*ast.Ident](b)})
}

func (b *builder) addressSize() {
	b.add(&ast.AddressSize{Span: b.from(b.start), Bits: b.popInt()})
}

func (b *builder) alias() {
	names := drain[*ast.Ident](b)
	b.add(&ast.Alias{Span: b.from(b.start), Name: names[0], Aliasee: names[1]})
}

func (b *builder) pragma() {
	b.add(&ast.Pragma{Span: b.from(b.start), Strings: drain[*ast.String](b)})
}

func (b *builder) sourceFile() {
	f := &ast.SourceFile{Span: b.from(b.start)}
	if len(b.values) == 4 {
		f.Size = b.popInt()
	}
	if len(b.values) == 3 {
		f.Timestamp = b.popInt()
	}
	f.Name = b.pop().(*ast.String)
	f.Index = b.popInt()
	b.add(f)
}

func (b *builder) coordinate() {
	value := b.integerValue()
	if value > math.MaxUint32 {
		b.report(b.span(), Literal, "this number does not fit the 32 bits that .loc gives it", "")
	}
	b.coordinates = append(b.coordinates, uint32(value))
}

func (b *builder) loc() {
	loc, c := b.locs.new(), b.coordinates
	loc.Span, loc.Place = b.from(b.start), ast.Place{File: c[0], Line: c[1], Column: c[2]}
	if len(c) > 3 {
		loc.Function, loc.InlinedAt = b.pop(), ast.Place{File: c[3], Line: c[4], Column: c[5]}
	}
	b.coordinates = c[:0]
	b.add(loc)
}

func (b *builder) dwarf() {
	b.add(&ast.Dwarf{Span: b.span(), Text: strings.TrimRight(b.text(), " \t")})
}

func (b *builder) beginStatement() { b.start, b.word = b.token.Start, b.text() }

func (b *builder) label() {
	l := b.labels.new()
	l.Span, l.Name = b.from(b.start), b.word
	b.add(l)
}

// labelName returns the label before .callprototype and its kin.
func (b *builder) labelName() *ast.Ident {
	return b.ident(b.start, b.start+int32(len(b.word)))
}

func (b *builder) beginGuard() {
	b.guard = b.guards.new()
	b.guard.Start = b.token.Start
}

func (b *builder) negateGuard() { b.guard.Negated = true }

func (b *builder) guardPredicate() {
	b.guard.End, b.guard.Predicate = b.token.End, ast.Ident{Span: b.span(), Name: b.text()}
}

func (b *builder) modifier() { b.modifiers = append(b.modifiers, b.text()...) }

func (b *builder) instruction() {
	in := b.instrs.new()
	in.Span, in.Mnemonic, in.Operands = b.from(b.start), b.word, b.popFrom(0)
	if len(b.modifiers) > 0 {
		in.Mnemonic, b.modifiers = in.Mnemonic+string(b.modifiers), b.modifiers[:0]
	}
	if b.guard != nil {
		in.Start, in.Guard, b.guard = b.guard.Start, b.guard, nil
	}
	b.add(in)
}

// beginTargets borrows a declaration to collect the names in.
func (b *builder) beginTargets() {
	b.decl, b.calls = &ast.Decl{}, b.token.Type == PtxParserCALLTARGETS
}

func (b *builder) targets() {
	b.add(&ast.Targets{Span: b.from(b.start), Name: b.labelName(), Calls: b.calls, Targets: b.decl.Vars})
}
