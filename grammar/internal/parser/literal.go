package parser

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
)

const warpSize = 32

func (b *builder) integer() {
	n := b.ints.new()
	n.Span, n.Text = b.span(), b.text()
	n.Value, n.Unsigned = b.integerValue(), n.Text[len(n.Text)-1] == 'U'
	b.push(n)
}

// integerValue converts the token just matched (manual 4.5.1).
func (b *builder) integerValue() (value uint64) {
	if b.token.Type == PtxParserWARP_SZ {
		return warpSize
	}
	digits, base := strings.TrimSuffix(b.text(), "U"), uint64(10)
	if len(digits) > 1 && digits[0] == '0' {
		switch digits[1] {
		case 'x', 'X':
			digits, base = digits[2:], 16
		case 'b', 'B':
			digits, base = digits[2:], 2
		default:
			base = 8
		}
	}
	var lost uint64
	for i := range len(digits) {
		// This is the only overflow that ptxas notices. Any other wraps around.
		if value > math.MaxInt64 {
			b.report(b.span(), Literal, "this integer does not fit in 64 bits", "")
			return 0
		}
		digit := uint64(digits[i]&0xF + digits[i]>>6*9)
		high, low := bits.Mul64(value, base)
		sum, carry := bits.Add64(low, digit, 0)
		value, lost = sum, lost|high|carry
	}
	if lost != 0 {
		d := b.source.Errorf(b.span(), Literal, "this integer does not fit in 64 bits, and ptxas reads it as %d", value)
		d.Severity = diag.Warning
		b.diagnostics = append(b.diagnostics, d)
	}
	return value
}

// float converts the token just matched (manual 4.5.2).
func (b *builder) float() {
	f := b.floats.new()
	f.Span, f.Text, f.Single = b.span(), b.text(), b.token.Type == PtxParserSINGLE
	b.push(f)
	if f.Single || f.Text[1] == 'd' || f.Text[1] == 'D' {
		f.Bits, _ = strconv.ParseUint(f.Text[2:], 16, 64) // the lexer has checked the digits
		return
	}
	const smallestNormal = 0x1p-1022
	value, err := strconv.ParseFloat(f.Text, 64)
	mantissa := f.Text[:strings.IndexAny(f.Text+"e", "eE")]
	if err != nil || value < smallestNormal && strings.ContainsAny(mantissa, "123456789") {
		b.report(f.Span, Literal, "this number is outside the normal range of a double", "write its bits exactly, as 0d and 16 hexadecimal digits")
	}
	f.Bits = math.Float64bits(value)
}

func (b *builder) str() {
	s := &ast.String{Span: b.span(), Text: b.text()}
	if strings.ContainsFunc(s.Text, func(r rune) bool { return r == 0 || r >= utf8.RuneSelf }) {
		b.report(s.Span, diag.Encoding, "a string may hold only ASCII characters", "write the others in octal: "+clip(ast.Quote(s.Value()).Text))
	}
	b.push(s)
}
