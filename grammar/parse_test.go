package grammar_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/grammar"
	"github.com/ptxtool/ptxtool/internal/testenv"
)

// inKernel puts body on line 2.
func inKernel(body string) string { return ".entry k() {\n" + body + "\n}\n" }

func summary(list diag.List) (lines []string) {
	for _, d := range list {
		lines = append(lines, fmt.Sprintf("%d:%d %s [%s]", d.Line, d.Column, d.Message, d.Code))
	}
	return lines
}

func TestErrors(t *testing.T) {
	tests := []struct{ text, want, remedy string }{
		{inKernel("add.u32 a b;"), "2:11 expected ',' or ';', found 'b' [syntax]", ""},
		{inKernel("add.u32 a, , b;"), "2:12 expected an operand, found ',' [syntax]", ""},
		{inKernel("add.u32 a, _, b;"), "2:12 expected an operand, found '_' [syntax]", "only the destination"},
		{inKernel("mov.u32 a, 1\nmov.u32 b, 2;"), "2:13 expected ';' at the end of the statement, found 'mov.u32' [syntax]", ""},
		{inKernel("mov.u32 a, 1 +;"), "2:15 expected a constant, found ';' [syntax]", ""},
		{inKernel("mov.u32 a, (b);"), "2:12 outside a call, parentheses hold one constant expression [syntax]", "[a]"},
		{inKernel("mov.f32 a, -0f3F800000;"), "2:13 expected an operand, found '0f3F800000' [syntax]", "no sign"},
		{inKernel("mov.u32 a, 08;"), "2:12 '08' is not a number [syntax]", "octal"},
		{inKernel("mov.u32 a, 99999999999999999999;"), "2:12 this integer does not fit in 64 bits [literal]", ""},
		{inKernel("mov.u32 a, 0x10000000000000001;"), "2:12 this integer does not fit in 64 bits, and ptxas reads it as 1 [literal]", ""},
		{inKernel("mov.f64 a, 1e-310;"), "2:12 this number is outside the normal range of a double [literal]", "0d"},
		{inKernel("ld.u32 a, [b-8];"), "2:13 expected ',', ']' or '+', found '-' [syntax]", "[a+-8]"},
		{inKernel("ld.u32 a, [b+c];"), "2:14 expected a constant, found 'c' [syntax]", "must be a constant"},
		{inKernel("mov.b64 a, {b, c;"), "2:17 expected ',' or '}', found ';' [syntax]", ""},
		{inKernel("\x1b[1mret;"), "2:1 expected a statement or '}', found a terminal's escape code [syntax]", "colour turned off"},
		{inKernel("@1 ret;"), "2:2 expected a name or '!', found '1' [syntax]", ""},
		{inKernel("ret;;"), "2:5 expected a statement or '}', found ';' [syntax]", "no empty statement"},
		{inKernel(".reg .bf16 a;"), "2:6 expected a type, found '.bf16' [syntax]", "keep other formats"},
		{inKernel(".loc 1 2\nret;"), "3:1 expected an integer, found 'ret' [syntax]", ""},
		{inKernel("mov.u32 a, \u22121;"), "2:12 expected an operand, found U+2212 '\u2212', which is not ASCII [syntax]", ""},
		{".entry k() {\nret;\n", "2:4 the file ends before the '}' that closes line 1 [syntax]", ""},
		{".entry k() {\n/* ret;\n}", "2:1 this comment is never closed [syntax]", "*/"},
		{".entry k(.param .u32 a,) {}", "1:24 expected a state space, found ')' [syntax]", ""},
		{".func f() .maxntid 1 {}", "1:11 expected a directive, '.abi_preserve', '.noreturn', ';' or '{', found '.maxntid' [syntax]", "of an .entry"},
		{".version 8\n.target sm_80", "1:1 expected a directive, found '.version' [syntax]", ".version 8.0"},
		{".global .u64 p = f(x);", "1:18 an initialiser cannot call 'f' [syntax]", "generic(x)"},
		{".file 1 \"caf\u00e9\"", "1:9 a string may hold only ASCII characters [encoding]", `"caf\303\251"`},
		{"#define N \\\n 1\n.global .u32 a;", "1:1 this line is for the C preprocessor, which ptxtool, like ptxas, does not run [preprocessor]", "cpp"},
		{"\x7fELF\x02\x01", "1:1 this is an ELF file (a cubin, an object or a program), not PTX text [binary]", "cuobjdump"},
		{inKernel(strings.Repeat("{", grammar.MaxDepth)), "2:10000 blocks are nested more than 10000 deep [limit]", ""},
		{".global .u32 a =" + strings.Repeat("~", grammar.MaxDepth+1), "1:10017 this expression is nested more than 10000 deep [limit]", ""},
		{".global .u32 a = (1" + strings.Repeat("+1", grammar.MaxDepth) + ")+1;", "1:20021 this expression has more than 10000 operators [limit]", ""},
	}
	for _, test := range tests {
		_, list := grammar.Parse("k.ptx", []byte(test.text))
		if diff := cmp.Diff([]string{test.want}, summary(list)); diff != "" {
			t.Errorf("%.60q (-want +got):\n%s", test.text, diff)
		} else if !strings.Contains(list[0].Remedy, test.remedy) {
			t.Errorf("%.60q: the remedy %q lacks %q", test.text, list[0].Remedy, test.remedy)
		}
	}
}

// Each line that ends in "// !" draws one error, no other line does, and every "keep" is still parsed.
func TestRecovery(t *testing.T) {
	for name, text := range map[string]string{
		"statements":          inKernel("add.u32 a, ] b; // !\nkeep;\nmov.b64 {a b}, c; // !\nkeep;\n{ x y z } // !\nkeep;"),
		"missing semicolons":  inKernel("add.u32 a, b, c // !\nkeep.x a;\n.reg .b32 a // !\n@p keep;"),
		"a call on six lines": inKernel("call (r),\nf,\n(\na b, // !\nc\n);\nkeep;"),
		"a broken heading":    ".entry a(\n.param x, // !\n.param .u32 y\n)\n{\nadd.u32 ,; // !\n}\n" + inKernel("keep;"),
		"a missing brace":     ".entry a() {\nkeep;\n.visible .entry b() // !\n{\nret;\n}\n.func c() {\nkeep;\n.func d() { // !\n}\n" + inKernel("keep;"),
		"a brace too many":    ".entry a() {\n}\nadd.u32 a, b, c; // !\nL: ret;\n}\n" + inKernel("keep;"),
		"an initialiser":      ".global .u32 a[2][2] = {{1 2}, // !\n{3, 4}};\n" + inKernel("keep;"),
		"a section":           ".section .debug_info {\n.b8 1+1 // !\n.b8 2\n.b8 , // !\n}\n" + inKernel("keep;"),
	} {
		var want, got []int
		for i, line := range strings.Split(text, "\n") {
			if strings.HasSuffix(line, "// !") {
				want = append(want, i+1)
			}
		}
		file, list := grammar.Parse("k.ptx", []byte(text))
		for _, d := range list {
			got = append(got, d.Line)
		}
		if !cmp.Equal(want, got) || !file.Modules[0].Damaged {
			t.Errorf("%s: want errors on lines %v, got %q", name, want, summary(list))
		}
		if kept := string(emit.Canonical(file)); strings.Count(kept, "keep") != strings.Count(text, "keep") {
			t.Errorf("%s: statements were lost:\n%s", name, kept)
		}
	}
}

func TestErrorsAreCapped(t *testing.T) {
	_, list := grammar.Parse("k.ptx", []byte(inKernel(strings.Repeat("add ,;\n", 10*grammar.MaxErrors))))
	if len(list) != grammar.MaxErrors+1 || list[grammar.MaxErrors].Code != diag.Limit {
		t.Errorf("got %d errors, the last %v", len(list), list[len(list)-1])
	}
}

func TestExpressions(t *testing.T) {
	n := ast.Uint
	binary := func(x ast.Expr, op ast.Operator, y ast.Expr) ast.Expr { return &ast.Binary{Op: op, X: x, Y: y} }
	for text, want := range map[string]ast.Expr{
		"1-2-3":      binary(binary(n(1), ast.Sub, n(2)), ast.Sub, n(3)),
		"1+2*3<<4":   binary(binary(n(1), ast.Add, binary(n(2), ast.Mul, n(3))), ast.Shl, n(4)),
		"-1*(2|3)":   binary(ast.Signed(-1), ast.Mul, &ast.Paren{X: binary(n(2), ast.Or, n(3))}),
		"a+1<<2":     binary(ast.Name("a"), ast.Add, binary(n(1), ast.Shl, n(2))),
		"[a+1<<2]":   &ast.Address{Elems: []ast.Expr{binary(ast.Name("a"), ast.Add, binary(n(1), ast.Shl, n(2)))}},
		"1<2?3:4+5":  &ast.Conditional{Cond: binary(n(1), ast.Less, n(2)), Then: n(3), Else: binary(n(4), ast.Add, n(5))},
		"%tid .x":    ast.Select("%tid", ".x"),
		"017":        n(15),
		"0XfF":       n(255),
		"0b101U":     &ast.Int{Value: 5, Unsigned: true},
		"5.":         ast.Float64(5),
		".5e1":       ast.Float64(5),
		"0Fbf800000": ast.Float32(-1),
	} {
		file, list := grammar.Parse("k.ptx", []byte(inKernel("op d, "+text+";")))
		if len(list) > 0 {
			t.Fatalf("%s: %v", text, list)
		}
		got := file.Modules[0].Stmts[0].(*ast.Func).Body.Stmts[0].(*ast.Instr).Operands[1]
		ignore := cmp.Options{cmpopts.IgnoreTypes(ast.Span{}), cmpopts.IgnoreFields(ast.Int{}, "Text"), cmpopts.IgnoreFields(ast.Float{}, "Text")}
		if diff := cmp.Diff(want, got, ignore); diff != "" {
			t.Errorf("%s (-want +got):\n%s", text, diff)
		}
	}
}

func TestFilesAsSaved(t *testing.T) {
	clean := ".version 8.0\n// note\n" + inKernel("ret;")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want, _ := grammar.Parse("k.ptx", []byte(clean))
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clean, "UTF-16": utf16, "NULs": clean + "\x00\x00", "lone CR": strings.ReplaceAll(clean, "\n", "\r"),
		"Latin-1": clean + "// caf\xe9", "line markers": "# 1 \"k.cu\" 3\n#line 2 \"k.cu\"\n" + clean,
		"cuobjdump": "\nmember my lib.a:k.o:\n\nFatbin ptx code:\n====\narch = sm_80\n\n" + clean,
	} {
		got, list := grammar.Parse("k.ptx", []byte(text))
		if diff := cmp.Diff(string(emit.Canonical(want)), string(emit.Canonical(got))); diff != "" || len(list) > 0 {
			t.Errorf("%s: %v (-want +got):\n%s", name, list, diff)
		}
	}
}

// Whatever is cut out of a module, the parser ends, and what it keeps prints as valid syntax.
func TestOtherLanguages(t *testing.T) {
	for _, test := range []struct {
		name, text string
		want       []string
	}{
		{"k.ll", "; ModuleID\ndefine void @k() {}", []string{"1:1 this is LLVM IR, not PTX text [syntax]"}},
		{"k.cu", "__global__ void k() {}", []string{"1:1 this is CUDA C++, not PTX text [syntax]"}},
		{"k.go", ".version 8.0\n.target sm_80", nil},
	} {
		_, list := grammar.Parse(test.name, []byte(test.text))
		if diff := cmp.Diff(test.want, summary(list)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.name, diff)
		}
	}
}

func TestDamagedInput(t *testing.T) {
	text := read(t, "../emit/testdata/syntax.ptx")
	testenv.Property(t, func(t *rapid.T) {
		damaged := text
		for range 20 {
			from := rapid.IntRange(0, len(damaged)).Draw(t, "from")
			to := min(len(damaged), from+rapid.IntRange(0, 12).Draw(t, "length"))
			damaged = damaged[:from] + damaged[to:]
			file, _ := grammar.Parse("k.ptx", []byte(damaged))
			kept := emit.Canonical(file)
			if _, list := grammar.Parse("k.ptx", kept); list.Has(diag.Error) {
				t.Fatalf("%v in:\n%s", list, kept)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	text := []byte(strings.Repeat(read(b, "../corpus/bench/testdata/kernels.ptx"), 100))
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		_, _ = grammar.Parse("k.ptx", text)
	}
}

func ExampleParse() {
	file, errors := grammar.Parse("k.ptx", []byte(".entry k() { add.u32 a, , c; ret; }"))
	fmt.Println(errors)
	fmt.Println(emit.Stmt(file.Modules[0].Stmts[0].(*ast.Func).Body.Stmts[0]))
	// Output:
	// k.ptx:1:25: error: expected an operand, found ',' [syntax]
	// ret;
}
