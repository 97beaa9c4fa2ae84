package ir_test

import (
	"fmt"
	"testing"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/internal/ir"
)

func read(t *testing.T, text string) *ir.Module {
	t.Helper()
	m, err := ir.Read(&diag.Source{Text: text}, 0)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestLayout(t *testing.T) {
	const short = `target datalayout = "e-p3:32:32"`
	for _, test := range []struct {
		header, typ string
		size, align int64
	}{
		{"", "i1", 1, 1},
		{"", "i24", 4, 4},
		{"", "i65", 16, 16},
		{"", "i256", 32, 16},
		{`target datalayout = "e-i256:256"`, "i256", 32, 32},
		{"", "<3 x float>", 16, 16},
		{"", "<9 x i1>", 2, 2},
		{"", "{i8, i64, i16}", 24, 8},
		{"", "<{i8, i64, i16}>", 11, 1},
		{"%t = type {half, [0 x double]}", "[3 x %t]", 24, 8},
		{`target triple = "nvptx"`, "{i8, void (i32, ...)*}", 8, 4},
		{short, "ptr addrspace(3)", 4, 4},
		{short, "ptr addrspace(1)", 8, 8},
	} {
		m := read(t, test.header+"\n@g = external global "+test.typ)
		if got := m.Layout(m.Lookup("g").Type, 0); got.Size != test.size || got.Align != test.align {
			t.Errorf("%s has size %d and alignment %d, want %d and %d", test.typ, got.Size, got.Align, test.size, test.align)
		}
	}
}

func TestLiterals(t *testing.T) {
	for text, want := range map[string]uint64{
		"i8 -1":                      0xff,
		"i1 true":                    1,
		"i64 18446744073709551615":   1<<64 - 1,
		"i16 u0xABC":                 0xabc,
		"half 0xH7BFF":               0x7bff,
		"half 5.9604644775390625e-8": 1,
		"bfloat -2.0":                0xc000,
		"float 0x36A0000000000000":   1,
		"float 0x7FF4000000000000":   0x7fa00000,
		"double 1.0e+00":             0x3ff << 52,
	} {
		if got := read(t, "@g = global "+text).Lookup("g").Init.Bits; got != want {
			t.Errorf("%s has the bits %#x, want %#x", text, got, want)
		}
	}
}

// Bodies are parsed only when asked for.
func ExampleModule_Parse() {
	m, err := ir.Read(&diag.Source{Name: "a.ll", Text: "define i32 @f(i32 %x) {\n  ret i32 %y\n}"}, 0)
	fmt.Println(m.Globals[0].Name, err)
	func() {
		defer ir.Catch(&err)
		m.Parse(m.Globals[0], &ir.Body{})
	}()
	fmt.Println(err)
	// Output:
	// f <nil>
	// a.ll:2:11: error: %y is not defined [ir-invalid]
}
