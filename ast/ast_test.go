package ast_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/grammar"
)

// Every name in the text is reached, and every node lies within its parent.
func TestInspect(t *testing.T) {
	text, err := os.ReadFile("../emit/testdata/syntax.ptx")
	if err != nil {
		t.Fatal(err)
	}
	file, _ := grammar.Parse("syntax.ptx", text)
	kinds := map[string]bool{}
	ast.Inspect(file.Modules[0], func(parent ast.Node) bool {
		kinds[fmt.Sprintf("%T", parent)] = true
		outer := parent.Bounds()
		if name, ok := parent.(*ast.Ident); ok && string(text[outer.Start:outer.End]) != name.Name {
			t.Errorf("the span of %s holds %q", name.Name, text[outer.Start:outer.End])
		}
		ast.Inspect(parent, func(n ast.Node) bool {
			if inner := n.Bounds(); inner.Start < outer.Start || inner.End > outer.End || inner.Start >= inner.End {
				t.Errorf("%T at %v is not within %T at %v", n, inner, parent, outer)
			}
			return n == parent
		})
		return true
	})
	// The sample has every kind of node but Dwarf.
	if want := 38; len(kinds) != want {
		t.Errorf("reached %d kinds of node, want %d: %v", len(kinds), want, kinds)
	}
}

func TestStringValue(t *testing.T) {
	for _, text := range []string{"", "a.cu", "say \"hi\"\n", `C:\new\x.cu`, "caf\u00e9", "\xff\x00"} {
		if got := ast.Quote(text).Value(); got != text {
			t.Errorf("Quote(%q).Value() = %q", text, got)
		}
	}
	if got, want := (&ast.String{Text: `"C:\src\k.cu"`}).Value(), `C:\src\k.cu`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func ExampleInspect() {
	file, _ := grammar.Parse("k.ptx", []byte(".entry k() { ld.global.u32 a, [p]; { @q st.global.u32 [p+4], a; } }"))
	ast.Inspect(file.Modules[0], func(n ast.Node) bool {
		if in, ok := n.(*ast.Instr); ok {
			fmt.Println(file.Source.Locate(in.Span).Position, in.Mnemonic)
		}
		return true
	})
	// Output:
	// k.ptx:1:14 ld.global.u32
	// k.ptx:1:38 st.global.u32
}
