package parser

import (
	"math"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/grammar/internal/scanner"
)

// datum keeps a number of a section as a byte, for as long as the line allows.
func (b *builder) datum() {
	if b.word == ".b8" && len(b.values) == 0 {
		if value, length := decimalByte(b.text()); length == len(b.text()) {
			b.bytes = append(b.bytes, value)
			return
		}
	}
	b.spillBytes()
	b.integer()
}

// decimalByte reads up to three digits. If they are octal, or too much for a byte, the length is 0.
func decimalByte(text string) (value byte, length int) {
	n := 0
	for ; length < min(len(text), 3) && text[length]-'0' <= 9; length++ {
		n = 10*n + int(text[length]-'0')
	}
	if n > math.MaxUint8 || length > 1 && text[0] == '0' {
		return 0, 0
	}
	return byte(n), length
}

// spillBytes makes nodes of the bytes so far, which have the place of their line.
func (b *builder) spillBytes() {
	for _, value := range b.bytes {
		b.push(&ast.Int{Span: b.from(b.start), Value: uint64(value)})
	}
	b.bytes = b.bytes[:0]
}

// data ends a line of a section. Most of those that follow are bytes and no
// more, and a shortcut takes them without the rules, which would do the same.
func (p *Base) data() {
	if p.endData(); p.input.Type != PtxParserTYPE {
		return
	}
	start := p.input.Start
	for length := p.byteLine(start); length > 0; length = p.byteLine(start) {
		p.start, p.word, p.token.End = start, ".b8", start+length
		p.endData()
		start += length + 1
	}
	if p.bytes = p.bytes[:0]; start != p.input.Start {
		p.input.Token = scanner.Token{Type: PtxParserINTEGER, Start: p.token.End - 1, End: p.token.End}
		p.Consume()
	}
}

// byteLine reads a line such as ".b8 1,2" that has more data after it. For any other text the length is 0.
func (b *builder) byteLine(start int32) (length int32) {
	text := b.source.Text[start:]
	rest, more := strings.CutPrefix(text, ".b8 ")
	for more {
		value, digits := decimalByte(rest)
		if digits == 0 {
			return 0
		}
		if b.bytes, rest = append(b.bytes, value), rest[digits:]; startsDataLine(rest) {
			return int32(len(text) - len(rest))
		}
		rest, more = strings.CutPrefix(rest, ",")
	}
	return 0
}

// startsDataLine reports whether text surely has a type next. Before anything else, the rules must
// be the ones to end a line, since an error there lists what could have continued it.
func startsDataLine(text string) bool {
	return strings.HasPrefix(text, "\n.b8 ") || strings.HasPrefix(text, "\n.b32 ") || strings.HasPrefix(text, "\n.b64 ")
}

func (b *builder) endData() {
	if b.mode == Skimming && len(b.values) == 0 {
		b.bytes = b.bytes[:0]
		return
	}
	d := b.lines.new()
	d.Span, d.Type, d.Values = b.from(b.start), b.word, b.popFrom(0)
	d.Bytes, b.bytes = b.rawBytes.copyOf(b.bytes), b.bytes[:0]
	b.add(d)
	if b.mode != Whole && len(b.stmts)-b.scopes[0].first >= sectionPart {
		b.splitSection()
	}
}
