package ir

import (
	"strconv"
	"strings"
)

// token is a kind of token. Punctuation is its own byte.
type token uint8

const (
	tEOF    token = iota
	tWord         // define, i32
	tNumber       // -1, 2.5e+00, 0xH3C00
	tString       // "text"
	tLabel        // name:
	tLocal        // %name
	tGlobal       // @name
	tMeta         // !name, !7
	tHash         // #0, #dbg_value
	tComdat       // $name
)

const (
	nameByte = 1 << iota
	digitByte
	spaceByte
	nestByte // matters when skipping to a closing bracket
)

var class = [256]uint8{
	' ': spaceByte, '\t': spaceByte, '\n': spaceByte, '\r': spaceByte,
	'(': nestByte, ')': nestByte, '{': nestByte, '}': nestByte, '"': nestByte, ';': nestByte, '/': nestByte,
	'0': 3, 3, 3, 3, 3, 3, 3, 3, 3, 3,
	'A': 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
	'a': 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
	'-': nameByte, '$': nameByte, '.': nameByte, '_': nameByte,
}

// scanner holds one token. Its text is a slice of the source, without sigil,
// quotes or colon.
type scanner struct {
	*Module
	src    string
	end    int   // of the token
	last   int32 // the end of the token before
	tok    token
	pos    int32
	text   string
	quoted bool
}

func (s *scanner) seek(pos int32) {
	s.end = int(pos)
	s.next()
}

func (s *scanner) next() {
	src, i := s.src, s.end
	s.last = int32(i)
	for i < len(src) && class[src[i]]&spaceByte != 0 {
		i++
	}
	if i < len(src) && (src[i] == ';' || src[i] == '/' || src[i] == '^') {
		i = s.skipComments(i)
	}
	s.pos, s.quoted = int32(i), false
	if i == len(src) {
		s.tok, s.text, s.end = tEOF, "", i
		return
	}
	switch c := src[i]; c {
	case '%':
		s.name(tLocal, i+1)
	case '@':
		s.name(tGlobal, i+1)
	case '#':
		s.name(tHash, i+1)
	case '$':
		s.name(tComdat, i+1)
		s.label()
	case '!':
		if i+1 < len(src) && class[src[i+1]]&nameByte != 0 {
			s.name(tMeta, i+1)
		} else {
			s.tok, s.end = '!', i+1
		}
	case '"':
		s.name(tString, i)
		s.label()
	case ',', '=', '(', ')', '[', ']', '{', '}', '<', '>', '*', '|', ':':
		s.tok, s.end = token(c), i+1
	default:
		s.word(i)
	}
}

// word scans a keyword, a number or a label.
func (s *scanner) word(start int) {
	src, i := s.src, start
	s.tok = tWord
	if c := src[i]; class[c]&digitByte != 0 || c == '-' || c == '+' {
		s.tok = tNumber
		for i < len(src) && (class[src[i]]&nameByte != 0 || src[i] == '+') {
			i++
		}
	} else {
		for i < len(src) && class[src[i]]&nameByte != 0 {
			i++
		}
	}
	if i == start {
		s.Fail(s.pos, Syntax, "unexpected character %q", src[i:i+1])
	}
	s.text, s.end = src[start:i], i
	s.label()
}

func (s *scanner) label() {
	if s.end < len(s.src) && s.src[s.end] == ':' {
		s.tok = tLabel
		s.end++
	}
}

func (s *scanner) name(tok token, start int) {
	src, i := s.src, start
	s.tok = tok
	if i < len(src) && src[i] == '"' {
		s.end = s.skipString(i)
		s.text, s.quoted = unescape(src[i+1:s.end-1]), true
		return
	}
	for i < len(src) && class[src[i]]&nameByte != 0 {
		i++
	}
	if i == start {
		s.Fail(s.pos, Syntax, "expected a name after %q", src[start-1:start])
	}
	s.text, s.end = src[start:i], i
}

func (s *scanner) skipString(quote int) int {
	n := strings.IndexByte(s.src[quote+1:], '"')
	if n < 0 {
		s.Fail(int32(quote), Syntax, "this string is not closed")
	}
	return quote + n + 2
}

// skipComments returns the end of the comments and white space at i.
func (s *scanner) skipComments(i int) int {
	for src := s.src; i < len(src); {
		switch c := src[i]; {
		case class[c]&spaceByte != 0:
			i++
		case c == ';' || c == '^': // a line that starts with ^ is a summary for the linker
			for i < len(src) && src[i] != '\n' && src[i] != '\r' {
				i++
			}
		case strings.HasPrefix(src[i:], "/*"):
			n := strings.Index(src[i+2:], "*/")
			if n < 0 {
				s.Fail(int32(i), Syntax, "this comment is not closed")
			}
			i += n + 4
		default:
			return i
		}
	}
	return i
}

// skipNested moves from a '(' or '{' to the token after its partner.
func (s *scanner) skipNested() {
	src, depth := s.src, 1
	for i := s.end; i < len(src); i++ {
		if class[src[i]]&nestByte == 0 {
			continue
		}
		switch src[i] {
		case '(', '{':
			depth++
		case ')', '}':
			if depth--; depth == 0 {
				s.seek(int32(i + 1))
				return
			}
		case '"':
			i = s.skipString(i) - 1
		default:
			i = max(i, s.skipComments(i)-1)
		}
	}
	s.Fail(s.pos, Syntax, "the file ends before this %q is closed", rune(s.tok))
}

func unescape(text string) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+1 < len(text) && text[i+1] == '\\' {
			i++
		} else if c == '\\' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		out = append(out, c)
	}
	return string(out)
}

// decimal parses up to 19 digits.
func decimal(text string) (n uint64, ok bool) {
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + uint64(digit)
	}
	return n, text != "" && len(text) < 20
}

func (s *scanner) unexpected(want string) {
	found := "the end of the file"
	if s.tok != tEOF {
		found = strconv.Quote(s.src[s.pos:min(s.end, int(s.pos)+40)])
	}
	s.Fail(s.pos, Syntax, "expected %s, found %s", want, found)
}

func (s *scanner) accept(tok token) bool {
	if s.tok != tok {
		return false
	}
	s.next()
	return true
}

func (s *scanner) expect(punctuation token) {
	if s.tok != punctuation {
		s.unexpected(strconv.Quote(string(rune(punctuation))))
	}
	s.next()
}

func (s *scanner) at(word string) bool { return s.tok == tWord && s.text == word }

func (s *scanner) acceptWord(word string) bool { return s.at(word) && s.accept(tWord) }

func (s *scanner) expectWord(word string) {
	if !s.acceptWord(word) {
		s.unexpected(strconv.Quote(word))
	}
}

// take returns the text of a token that must come next.
func (s *scanner) take(tok token, what string) string {
	if s.tok != tok {
		s.unexpected(what)
	}
	text := s.text
	s.next()
	return text
}

// number parses a count, a size or an index.
func (s *scanner) number() int64 {
	n, ok := decimal(s.text)
	if s.tok != tNumber || !ok || n > MaxSize {
		s.unexpected("a number from 0 to 2^40")
	}
	s.next()
	return int64(n)
}

func (s *scanner) numberInParentheses() int64 {
	s.expect('(')
	n := s.number()
	s.expect(')')
	return n
}

// more reports whether item i of a list follows, and takes the comma before it
// or else the closing token.
func (s *scanner) more(i int, closing token) bool {
	if s.accept(closing) {
		return false
	}
	if i > 0 && !s.accept(',') {
		s.unexpected(`"," or ` + strconv.Quote(string(rune(closing))))
	}
	return true
}
