package ast

import (
	"fmt"
	"strconv"
	"strings"
)

// Quote returns a string literal whose Value is text. ptxas takes only ASCII
// and ends a string at the first quote, escaped or not, so both go in octal.
func Quote(text string) *String {
	var b strings.Builder
	b.WriteByte('"')
	for _, c := range []byte(text) {
		switch {
		case c == '\\':
			b.WriteString(`\\`)
		case c == '"' || c < ' ' || c > '~':
			fmt.Fprintf(&b, `\%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	b.WriteByte('"')
	return &String{Text: b.String()}
}

// Value returns the string without its quotes and with C's escapes decoded.
// One with a stray backslash, such as a Windows path, is taken as it stands.
func (s *String) Value() string {
	if value, err := strconv.Unquote(s.Text); err == nil {
		return value
	}
	return strings.Trim(s.Text, `"`)
}
