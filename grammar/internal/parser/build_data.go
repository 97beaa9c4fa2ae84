package parser

import (
	"math"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/grammar/internal/scanner"
)

// datum keeps a number of a section as a byte, for as long as the line allows.
func (b *builder) datum() {
	if text := b.text(); b.word == ".b8" && len(b.values) == 0 && len(text) <= 3 {
		value := 0
		for i := range len(text) {
			value = 10*value + int(text[i]-'0')
		}
		if isDecimal := (text[0] != '0' || len(text) == 1) && text[len(text)-1] != 'U'; isDecimal && value <= math.MaxUint8 {
			b.bytes = append(b.bytes, byte(value))
			return
		}
	}
	b.spillBytes()
	b.integer()
}

// spillBytes makes nodes of the bytes so far, which have the place of their line.
func (b *builder) spillBytes() {
	for _, value := range b.bytes {
		b.push(&ast.Int{Span: b.from(b.start), Value: uint64(value)})
	}
	b.bytes = b.bytes[:0]
}

// data ends a line of a section. Most of those that follow are ".b8 12" and no
// more, and a shortcut takes them without the rules, which would do the same.
func (p *Base) data() {
	p.endData()
	for text := p.source.Text; p.input.Type == PtxParserTYPE; {
		start := p.input.Start
		value, length := loneByte(text[start:])
		if length == 0 {
			return
		}
		p.start, p.word, p.bytes = start, ".b8", append(p.bytes, value)
		p.input.Token = scanner.Token{Type: PtxParserINTEGER, Start: start + int32(len(".b8 ")), End: start + length}
		p.Consume()
		p.endData()
	}
}

// loneByte reads a line such as ".b8 12" that has another such after it. For any other text the length is 0.
func loneByte(text string) (value byte, length int32) {
	const first = len(".b8 ")
	if len(text) < len(".b8 255\n.b") || text[:first] != ".b8 " {
		return 0, 0
	}
	n, end := 0, first
	for ; end < first+3 && text[end]-'0' <= 9; end++ {
		n = 10*n + int(text[end]-'0')
	}
	if end == first || text[end:end+3] != "\n.b" || n > math.MaxUint8 || text[first] == '0' && end > first+1 {
		return 0, 0
	}
	return byte(n), int32(end)
}

func (b *builder) endData() {
	d := b.lines.new()
	d.Span, d.Type, d.Values = b.from(b.start), b.word, b.popFrom(0)
	d.Bytes, b.bytes = b.rawBytes.copyOf(b.bytes), b.bytes[:0]
	b.add(d)
	if b.streaming && len(b.stmts)-b.scopes[0].first >= sectionPart {
		b.splitSection()
	}
}
