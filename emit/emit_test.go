package emit_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/grammar"
	"github.com/ptxtool/ptxtool/internal/testenv"
)

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func parse(t failer, text string) *ast.File {
	t.Helper()
	file, list := grammar.Parse("k.ptx", []byte(text))
	if len(list) > 0 {
		t.Fatalf("%v\nin:\n%s", list, text)
	}
	return file
}

func samples(t testing.TB) map[string]string {
	paths, err := filepath.Glob("testdata/*.ptx")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	texts := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

var ignorePositions = cmpopts.IgnoreTypes(ast.Span{})

func TestGolden(t *testing.T) {
	styles := map[string]func(*ast.File) []byte{".golden": emit.File, ".canonical": emit.Canonical}
	for path, text := range samples(t) {
		for extension, format := range styles {
			golden := strings.TrimSuffix(path, ".ptx") + extension
			t.Run(filepath.Base(golden), func(t *testing.T) {
				got := format(parse(t, text))
				testenv.Golden(t, golden, string(got))
				for name, variant := range map[string]string{
					"formatted": string(got),
					"with CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "with CR": strings.ReplaceAll(text, "\n", "\r"),
				} {
					if diff := cmp.Diff(string(got), string(format(parse(t, variant)))); diff != "" {
						t.Errorf("%s (-want +got):\n%s", name, diff)
					}
				}
			})
		}
	}
}

func TestFormatStreamsToTheSameText(t *testing.T) {
	texts := samples(t)
	texts["a long section"] = ".section .a {\n" + strings.Repeat("L: .b8 1, 2 // c\n\n.b32 L+4\n.b8 3\n", 2000) + "} // end\n.entry k { ret; }"
	texts["many functions"] = strings.Repeat(texts[filepath.Join("testdata", "comments.ptx")], 50)
	for name, text := range texts {
		for canonical, want := range map[bool][]byte{false: emit.File(parse(t, text)), true: emit.Canonical(parse(t, text))} {
			got, _ := emit.Format(name, []byte(text), canonical)
			if diff := cmp.Diff(string(want), string(got)); diff != "" {
				t.Errorf("%s (-whole +streamed):\n%s", name, diff)
			}
		}
	}
}

func commentWords(f *ast.File) (words []string) {
	for _, c := range f.Modules[0].Comments {
		words = append(words, strings.Fields(c.Text)...)
	}
	return words
}

// Comments and line breaks may stand around any node, and must neither get lost nor unsettle the layout.
func TestCommentsAnywhere(t *testing.T) {
	text := samples(t)[filepath.Join("testdata", "syntax.ptx")]
	original := parse(t, text)
	isEdge := map[int32]bool{}
	ast.Inspect(original.Modules[0], func(n ast.Node) bool {
		isEdge[n.Bounds().Start], isEdge[n.Bounds().End] = true, true
		return true
	})
	var edges []int32
	for offset := range int32(len(text)) {
		if isEdge[offset] && offset > 0 {
			edges = append(edges, offset)
		}
	}
	fillers := rapid.SampledFrom([]string{"", "", "", "\n", "\n\n", " /* a */ ", " // b\n", "\n// c\n", "\n/* d\n e */", "\n# 1 \"f\"\n", " /* g */\n\n"})
	testenv.Property(t, func(t *rapid.T) {
		var noisy strings.Builder
		done := int32(0)
		for i, filler := range rapid.SliceOfN(fillers, len(edges), len(edges)).Draw(t, "fillers") {
			noisy.WriteString(text[done:edges[i]] + filler)
			done = edges[i]
		}
		before := parse(t, noisy.String()+text[done:])
		once := string(emit.File(before))
		after := parse(t, once)
		for what, diff := range map[string]string{
			"the tree":       cmp.Diff(original.Modules[0].Stmts, after.Modules[0].Stmts, ignorePositions),
			"the comments":   cmp.Diff(commentWords(before), commentWords(after)),
			"its own output": cmp.Diff(strings.Split(once, "\n"), strings.Split(string(emit.File(after)), "\n")),
			"canonical text": cmp.Diff(string(emit.Canonical(original)), string(emit.Canonical(before))),
		} {
			if diff != "" {
				t.Fatalf("formatting changes %s:\n%s", what, diff)
			}
		}
	})
}

func TestBuiltExpressionsGetParentheses(t *testing.T) {
	one, two := ast.Uint(1), ast.Uint(2)
	sum := &ast.Binary{Op: ast.Add, X: one, Y: two}
	for want, x := range map[string]ast.Expr{
		"(1 + 2) * 2":           &ast.Binary{Op: ast.Mul, X: sum, Y: two},
		"1 + 2 - (1 + 2)":       &ast.Binary{Op: ast.Sub, X: sum, Y: sum},
		"-(1 + 2)":              &ast.Unary{Op: ast.Sub, X: sum},
		"-(0f3F800000)":         &ast.Unary{Op: ast.Sub, X: ast.Float32(1)},
		"(1 ? 1 : 2) ? 1 : 2":   &ast.Conditional{Cond: &ast.Conditional{Cond: one, Then: one, Else: two}, Then: one, Else: two},
		"[a+-8]":                ast.At(ast.Name("a"), -8),
		"-9223372036854775808":  ast.Signed(-1 << 63),
		`"a\042\012\\\303\251"`: ast.Quote("a\"\n\\é"),
	} {
		if got := emit.Expr(x); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestInsertedStatementsTakeNoComments(t *testing.T) {
	file := parse(t, ".entry k() {\nmembar.gl; // first\n// about ret\nret;\n}")
	ast.Inspect(file, func(n ast.Node) bool {
		if block, ok := n.(*ast.Block); ok {
			block.Stmts = slices.Insert(block.Stmts, 1, ast.Stmt(ast.Op("brkpt")))
		}
		return true
	})
	want := ".entry k()\n{\n\tmembar.gl; // first\n\tbrkpt;\n\t// about ret\n\tret;\n}\n"
	if diff := cmp.Diff(want, string(emit.File(file))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func BenchmarkFile(b *testing.B) {
	text := samples(b)[filepath.Join("testdata", "syntax.ptx")]
	file := parse(b, strings.Repeat(text, 1000))
	b.SetBytes(int64(len(file.Source.Text)))
	for b.Loop() {
		emit.File(file)
	}
}
