package lint

import (
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
)

const directive = "ptxtool:ignore"

// silencer finds the comments that silence warnings. It reads the text, since a
// module that is streamed keeps no comments.
type silencer struct {
	source *diag.Source
	asked  map[question]bool // so that a long line is read once
}

type question struct {
	line int
	code diag.Code
}

// silences reports whether a comment names code on a line of a statement, or alone on the line before.
func (s *silencer) silences(at ast.Span, code diag.Code) bool {
	if s.source == nil || at == (ast.Span{}) {
		return false
	}
	first, last := s.source.Locate(at).Line, s.source.Locate(ast.Span{Start: at.End, End: at.End}).Line
	above := strings.TrimSpace(s.source.Line(first - 1))
	alone := strings.HasPrefix(above, "//") || strings.HasPrefix(above, "/*") && strings.HasSuffix(above, "*/")
	return alone && s.names(first-1, code) || s.names(first, code) || s.names(last, code)
}

func (s *silencer) names(line int, code diag.Code) bool {
	answer, ok := s.asked[question{line, code}]
	if !ok {
		answer = ignores(s.source.Line(line), code)
		s.asked[question{line, code}] = answer
	}
	return answer
}

func ignores(line string, code diag.Code) bool {
	before, rest, found := strings.Cut(line, directive)
	if !found || !strings.Contains(before, "//") && !strings.Contains(before, "/*") {
		return false
	}
	words := strings.FieldsFunc(rest, func(r rune) bool { return r != '-' && (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return slices.Contains(words, string(code))
}
