package verify

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ptxtool/ptxtool/verify/isa"
)

func mustParse(t *testing.T, text string) *Program {
	t.Helper()
	p, err := Parse("k.ptx", []byte(".version 9.2 .target sm_90a .address_size 64\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// show writes an operand with all that it was resolved to.
func show(p *Program, f *Function, o Operand) string {
	var elems []string
	for _, elem := range o.Elems {
		elems = append(elems, show(p, f, elem))
	}
	text := "{" + strings.Join(elems, " ") + "}"
	switch o.Kind {
	case Reg:
		text = fmt.Sprintf("%s#%d", f.Registers[o.Index].Name, o.Index)
	case Special:
		text = isa.Special(o.Index).String()
	case Immediate:
		text = fmt.Sprintf("%#x", o.Value)
	case Var:
		text = p.Variables[o.Index].Name
	case Element:
		text = p.Variables[o.Index].Name + text
	case Func:
		return p.Functions[o.Index].Name
	case Label:
		return fmt.Sprint("->", o.Index)
	case Sink:
		return "_"
	default:
		return text
	}
	if o.Kind != Immediate && o.Value != 0 {
		text += fmt.Sprintf("%+d", int64(o.Value))
	}
	text += o.Type.String()
	for i, letter := range "[!.rwt" {
		if o.Is(1 << i) {
			text += ":" + string(letter)
		}
	}
	return text
}

func TestOperands(t *testing.T) {
	for _, test := range []struct{ body, want string }{
		{"add.s32 r2, r0, -1;", "r2#0.s32:w r0#1.s32:r 0xffffffff.s32:r"},
		{"mov.u32 r1, 0x100000001;", "r1#0.u32:w 0x1.u32:r:t"},
		{"mov.f32 r1, 1.5;", "r1#0.f32:w 0x3fc00000.f32:r"},
		{"mul.wide.u32 a, r1, r01;", "a#0.u64:w r1#1.u32:r r1#1.u32:r"},
		{"ld.global.v2.b32 v, [a+-8];", "{v.x#0.b32:w v.y#1.b32:w} a#2-8.u64:[:r"},
		{"ld.global.u32 r0, table[r1+2];", "r0#0.u32:w table{r1#1.b32:r}+8.u64:[:r"},
		{"mov.u64 a, table[3];", "a#0.u64:w table+12.u64:r"},
		{"mov.u32 v.g, %ntid.z;", "v.y#1.u32:w %ntid.z.u32:r"},
		{"setp.lt.and.u32 p|_, r0, 1, !p;", "{p#0.pred:w _} r0#1.u32:r 0x1.u32:r p#0.pred:!:r"},
		{"mov.b32 r1, 0; { .reg .b64 r<2>; mov.b64 r1, 0; }", "r1#1.b64:w 0x0.b64:r"},
		{"mov.b32 r3, 0; { .reg .b64 r<2>; mov.b32 r3, 0; }", "r3#0.b32:w 0x0.b32:r"},
		{"mov.b32 r1, 0; { .reg .b64 r1; mov.b64 r1, 0; }", "r1#1.b64:w 0x0.b64:r"},
		{"L: exit; { bra L; L: }", "->2"},
		{"exit; L: { bra L; }", "->1"},
		{"call other;", "f"},
	} {
		p := mustParse(t, `.global .u32 table[8]; .func f() { ret; } .func other(); .alias other, f;
			.entry k() { .reg .b32 r<4>; .reg .b64 a; .reg .pred p; .reg .v2 .b32 v; `+test.body+"}")
		f := p.Function("k")
		var got []string
		for _, o := range f.Code[len(f.Code)-1].Operands {
			got = append(got, show(p, f, o))
		}
		if got := strings.Join(got, " "); got != test.want {
			t.Errorf("%s\n got %s\nwant %s", test.body, got, test.want)
		}
	}
}

func TestConstants(t *testing.T) {
	for expression, want := range map[string]uint64{
		"1 + 2 * 3 << 1":   14,
		"010 + 0x10 + 0b1": 25,
		"-7 / 2":           math.MaxUint64 - 2,
		"-7 / 2U":          math.MaxUint64/2 - 3,
		"-7 % 4":           1, // the remainder is unsigned
		"-8 >> 1":          math.MaxUint64 - 3,
		"(.u64)-8 >> 60":   15,
		"-1 < 1":           1,
		"-1 < 1U":          0,
		"~0 > 0":           1,
		"!5 || 2 && 3":     1,
		"6 & 3 | 8 ^ 1":    11,
		"1.5 < 2.5":        1,
		"0 ? 1 : WARP_SZ":  32,
	} {
		p := mustParse(t, ".entry k() { .reg .b64 a; mov.u64 a, "+expression+"; }")
		if got := p.Functions[0].Code[0].Operands[1].Value; got != want {
			t.Errorf("%s = %#x, want %#x", expression, got, want)
		}
	}
}

func TestVariables(t *testing.T) {
	type layout struct {
		Size, Align int64
		Init        string
	}
	for declaration, want := range map[string]layout{
		".global .s16 x[4] = {1, -2};":            {8, 2, "0100feff"},
		".const .align 16 .b8 x[] = {1, 2, 3};":   {3, 16, "010203"},
		".global .v2 .f32 x = {1.0, 0f00000001};": {8, 8, "0000803f01000000"},
		".global .u8 x[][2] = {{1, 2}, {3, 4}};":  {4, 1, "01020304"},
		".global .u8 x[1] = {0xFF00(0x1234)};":    {1, 1, "12"},
		".extern .shared .align 8 .b8 x[];":       {0, 8, ""},
	} {
		v := mustParse(t, declaration).Variables[0]
		if diff := cmp.Diff(want, layout{v.Size, v.Align, fmt.Sprintf("%x", v.Init)}); diff != "" {
			t.Errorf("%s\n%s", declaration, diff)
		}
	}
}

func TestRelocations(t *testing.T) {
	p := mustParse(t, ".func f() { ret; } .global .u32 g[4]; .global .u64 x[3] = {f, generic(g) + 4, 0xFF00(g)};")
	g := p.Variables[0]
	want := []Relocation{
		{Offset: 0, Size: 8, Function: p.Functions[0]},
		{Offset: 8, Size: 8, Generic: true, Variable: g, Addend: 4},
		{Offset: 16, Size: 1, Shift: 8, Variable: g},
	}
	if diff := cmp.Diff(want, p.Variables[1].Relocations, cmp.Comparer(func(a, b Relocation) bool { return a == b })); diff != "" {
		t.Error(diff)
	}
}
