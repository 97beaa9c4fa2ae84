package lint

import (
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
)

const directive = "ptxtool:ignore"

// silenced reports whether a comment names code on a line of a statement, or
// alone on the line before. It reads the text, since a module that is streamed keeps no comments.
func silenced(source *diag.Source, at ast.Span, code diag.Code) bool {
	if source == nil || at == (ast.Span{}) {
		return false
	}
	first, last := source.Locate(at).Line, source.Locate(ast.Span{Start: at.End, End: at.End}).Line
	above := strings.TrimSpace(source.Line(first - 1))
	alone := strings.HasPrefix(above, "//") || strings.HasPrefix(above, "/*") && strings.HasSuffix(above, "*/")
	return alone && ignores(above, code) || ignores(source.Line(first), code) || last != first && ignores(source.Line(last), code)
}

func ignores(line string, code diag.Code) bool {
	before, rest, found := strings.Cut(line, directive)
	if !found || !strings.Contains(before, "//") && !strings.Contains(before, "/*") {
		return false
	}
	words := strings.FieldsFunc(rest, func(r rune) bool { return r != '-' && (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return slices.Contains(words, string(code))
}
