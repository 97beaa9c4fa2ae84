package diag

import (
	"fmt"
	"sort"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSourceBytes is the size of the largest input. It lets offsets have 32 bits.
const MaxSourceBytes = 1 << 30

// Span is a half-open range of byte offsets in a Source. The zero Span means
// "no position": nodes that a program built have it.
type Span struct{ Start, End int32 }

// Bounds returns s, so that every node that embeds a Span has this method.
func (s Span) Bounds() Span { return s }

// Source is the text of one input, in any language.
type Source struct {
	Name string
	Text string

	index      sync.Once
	lineStarts []int32
}

// NewSource decodes a file as its byte-order mark says, if it has one, and drops
// the mark. The Source may share data, which must not change afterwards.
// The error is a List.
func NewSource(name string, data []byte) (*Source, error) {
	if len(data) > MaxSourceBytes {
		return nil, TooLarge(name)
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), unsafe.String(unsafe.SliceData(data), len(data)))
	if err != nil {
		return nil, List{FileErrorf(name, Encoding, "the file is not text: %v", err)}
	}
	return &Source{Name: name, Text: text}, nil
}

// TooLarge refuses a file of more than MaxSourceBytes.
func TooLarge(name string) List {
	return List{FileErrorf(name, Limit, "the file is larger than the limit of %d MiB", MaxSourceBytes>>20)}
}

// Position is a place in a file. Line and Column count from 1, Column in bytes;
// 0 means unknown.
type Position struct {
	File         string
	Line, Column int
}

// String returns "file:line:column", without the parts that are unknown.
func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Location is a Position with what a report needs to point at it.
type Location struct {
	Position
	Excerpt string // the whole source line, without its line end
	Length  int    // how many bytes of Excerpt, from Column, are meant
}

// Locate works out where span starts. Lines are indexed on the first call only,
// so input that draws no diagnostic never pays for them. A nil Source gives the
// zero Location.
func (s *Source) Locate(span Span) Location {
	if s == nil {
		return Location{}
	}
	s.index.Do(s.indexLines)
	start := min(span.Start, int32(len(s.Text)))
	line := sort.Search(len(s.lineStarts), func(i int) bool { return s.lineStarts[i] > start })
	excerpt := s.Line(line)
	column := int(start - s.lineStarts[line-1])
	return Location{
		Position: Position{File: s.Name, Line: line, Column: column + 1},
		Excerpt:  excerpt,
		Length:   max(0, min(int(span.End-start), len(excerpt)-column)),
	}
}

// Offset is the inverse of Locate. A position outside the lines gives 0.
func (s *Source) Offset(p Position) int32 {
	if p.Line < 1 || p.Line > s.Lines() {
		return 0
	}
	return s.lineStarts[p.Line-1] + int32(max(p.Column, 1)-1)
}

// Lines returns how many lines there are.
func (s *Source) Lines() int {
	if s == nil {
		return 0
	}
	s.index.Do(s.indexLines)
	return len(s.lineStarts)
}

// Line returns line n without its line end, or "" if there is none.
func (s *Source) Line(n int) string {
	if n < 1 || n > s.Lines() {
		return ""
	}
	end := len(s.Text)
	if n < len(s.lineStarts) {
		end = int(s.lineStarts[n])
	}
	return strings.TrimRight(s.Text[s.lineStarts[n-1]:end], "\r\n")
}

// indexLines ends a line at LF, CRLF or a lone CR.
func (s *Source) indexLines() {
	s.lineStarts = []int32{0}
	for i := range len(s.Text) {
		if c := s.Text[i]; c == '\n' || c == '\r' && !strings.HasPrefix(s.Text[i+1:], "\n") {
			s.lineStarts = append(s.lineStarts, int32(i+1))
		}
	}
}
