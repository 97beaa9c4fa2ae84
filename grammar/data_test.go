package grammar_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/grammar"
	"github.com/ptxtool/ptxtool/internal/testenv"
)

// A tab after ".b8" keeps a line from the shortcut, and moves nothing.
func TestShortcutForBytesMatchesTheRules(t *testing.T) {
	line := rapid.SampledFrom([]string{
		".b8 0", ".b8 7", ".b8 255", ".b8 256", ".b8 1000", ".b8 010", ".b8 1U", ".b8 1, 2", ".b8 1,2,3", ".b8 1,256", ".b8 1,", ".b8 1,02", ".b8 3 // c", ".b8 -1",
		".b8 ", ".b32 4", ".b64 4", ".b9 1", ".b8x", "L:", ".5", ".debug_info", ", 9",
	})
	testenv.Property(t, func(t *rapid.T) {
		text := ".section .debug_info {\n" + strings.Join(rapid.SliceOf(line).Draw(t, "lines"), "\n") + "\n}\n"
		quick, quickErrors := grammar.Parse("a", []byte(text))
		slow, slowErrors := grammar.Parse("a", []byte(strings.ReplaceAll(text, ".b8 ", ".b8\t")))
		if diff := cmp.Diff(slow.Modules[0].Stmts, quick.Modules[0].Stmts); diff != "" || quickErrors.Error() != slowErrors.Error() {
			t.Fatalf("%s\n%v\n%v", diff, quickErrors, slowErrors)
		}
	})
}

func TestSkimKeepsWhatCanBeAtFault(t *testing.T) {
	const text = "// c\n.section .debug_info {\n.b8 1\n.b8 1,2\n.b8 1,256\nL:\n.b8 3\n.b32 4\n.b8 5\n}\n"
	var got []string
	errors := grammar.Skim("a", []byte(text), func(part *ast.Module) {
		for _, comment := range part.Comments {
			got = append(got, comment.Text)
		}
		for _, section := range part.Stmts {
			for _, stmt := range section.(*ast.Section).Stmts {
				got = append(got, text[stmt.Bounds().Start:stmt.Bounds().End])
			}
		}
	})
	if diff := cmp.Diff([]string{".b8 1,256", "L:", ".b32 4"}, got); diff != "" || errors != nil {
		t.Error(diff, errors)
	}
}
