package diff_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ptxtool/ptxtool/internal/testenv"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/diff"
)

const module = `.version 8.0
.target sm_90
.address_size 64
.file 1 "k.cu"
.global .u32 table[4] = {1, 2};
.global .u64 where = generic(table)+4;
.global .texref image = {width = 4};
.func (.reg .u32 r) minus(.reg .u32 a, .reg .u32 b) { sub.u32 r, a, b; ret; }
.visible .entry k(.param .u64 .ptr .align 8 p, .param .u64 q) .maxntid 64 {
	.reg .b32 %r<9>; .reg .b64 %rd<3>; .reg .pred %p;
	.shared .align 4 .b8 tile[64];
	ld.param.u64 %rd1, [p];
	ld.global.s8 %r1, [%rd1+16];
	mov.f32 %r2, 1.0;
LOOP:
	.pragma "nounroll";
	add.u32 %r3, %r1, %r2;
	setp.lt.u32 %p, %r3, 10;
	@%p bra LOOP;
	call (%r4), minus, (%r3, %r1);
	P: .callprototype _ ();
	call %rd1, P;
END:
	st.shared.u32 [tile], %r4;
	ret;
}
`

func describe(t interface{ Fatal(...any) }, before, after string, options diff.Options) string {
	var programs []*verify.Program
	for _, text := range []string{before, after} {
		p, err := verify.Parse("k.ptx", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		programs = append(programs, p)
	}
	var text strings.Builder
	for _, change := range diff.Programs(programs[0], programs[1], options) {
		text.WriteString(change.String())
	}
	return text.String()
}

func TestEdits(t *testing.T) {
	tests := []struct {
		edits       []string
		want        string // a part of the report, or "" for no difference
		ignoreTypes bool
	}{
		{edits: []string{"%r", "%x", "LOOP", "L1", "tile", "t", "[p]", "[first]", "8 p,", "8 first,"}},
		{edits: []string{"+16", "+0x10", "1.0", "0f3F800000", "{1, 2}", "{1, 2, 0}", "%r<9>", "%r<99>", "END:", ".loc 1 2 3 // c"}},
		{edits: []string{"add.u32", "sub.u32"}, want: "-    add.u32 %r3, %r1, %r2;\n+    sub.u32 %r3, %r1, %r2;"},
		{edits: []string{"(%r3, %r1)", "(%r1, %r3)"}, want: "+    call (%r4), minus, (%r1, %r3);"},
		{edits: []string{"r, a, b;", "r, b, a;"}, want: "function minus changed"},
		{edits: []string{"[p]", "[q]"}, want: "+    ld.param.u64 %rd1, [q];"},
		{edits: []string{"bra LOOP", "bra END"}, want: "kernel k changed"},
		{edits: []string{"@%p", "@!%p"}, want: "+    @!%p bra LOOP;"},
		{edits: []string{"+16", "+-16"}, want: "[%rd1+-16]"},
		{edits: []string{`.pragma "nounroll";`, ""}, want: `-    .pragma "nounroll";`},
		{edits: []string{"LOOP:", "", `"nounroll";`, `"nounroll"; LOOP:`}, want: `    .pragma "nounroll";`},
		{edits: []string{`"nounroll";`, `"nounroll"; UNUSED:`}},
		{edits: []string{"[%rd1+16]", "[%rd1+16].unified"}, want: "+    ld.global.s8 %r1, [%rd1+16].unified;"},
		{edits: []string{"_ ();", "_ () .noreturn;"}, want: "+    call %rd1, () _ () .noreturn;"},
		{edits: []string{"tile[64]", "tile[68]"}, want: "+    .shared .align 4 .b8 [68 bytes] tile"},
		{edits: []string{"sm_90", "sm_86"}, want: "module changed\n  target: sm_90 -> sm_86\n"},
		{edits: []string{"{1, 2}", "{1, 3}"}, want: "initial value, from byte 4: 02 -> 03"},
		{edits: []string{"generic(table)", "table"}, want: "variable where changed\n  addresses[0]"},
		{edits: []string{"width = 4", "width = 8"}, want: "variable image changed"},
		{edits: []string{".global .u32", ".global .attribute(.managed) .u32"}, want: "attributes: (none) -> .managed"},
		{edits: []string{".align 8", ".align 16"}, want: "parameters[0]"},
		{edits: []string{".maxntid 64", ""}, want: "directives: .maxntid 64 -> (none)"},
		{edits: []string{" k(", " j("}, want: "kernel j added\nkernel k removed\n"},

		{edits: []string{".reg .b64", ".reg .u64"}, want: "kernel k changed"},
		{edits: []string{".reg .b64", ".reg .u64", "mov.f32 %r2, 1.0", "mov.b32 %r2, 1065353216", "add.u32", "add.s32", ".param .u64", ".param .b64", "param.u64", "param.b64"}, ignoreTypes: true},
		{edits: []string{"global.s8", "global.u8"}, want: "-    ld.global.s8", ignoreTypes: true},
		{edits: []string{"add.u32", "add.f32"}, want: "+    add.f32", ignoreTypes: true},
		{edits: []string{"lt.u32", "lt.s32"}, want: "+    setp.lt.s32", ignoreTypes: true},
	}
	for _, test := range tests {
		edited := strings.NewReplacer(test.edits...).Replace(module)
		got := describe(t, module, edited, diff.Options{IgnoreTypes: test.ignoreTypes})
		if edited == module || !strings.Contains(got, test.want) || test.want == "" && got != "" {
			t.Errorf("%q: got\n%s\nwant %q", test.edits, got, test.want)
		}
	}
}

// A compiler that adds an instruction renumbers all later registers.
func TestOneInsertionIsOneLine(t *testing.T) {
	text, err := os.ReadFile("../../corpus/bench/testdata/kernels.ptx")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(text), "\n")
	var places []int
	for i, line := range lines {
		if regexp.MustCompile(`^\t(add|mul|shl|mad)\S*32 \t%r\d+, %r`).MatchString(line) {
			places = append(places, i)
		}
	}
	testenv.Property(t, func(t *rapid.T) {
		at := rapid.SampledFrom(places).Draw(t, "line")
		twin := regexp.MustCompile(`%r\d+`).FindString(lines[at])
		edited := slices.Insert(slices.Clone(lines), at, strings.Replace(lines[at], twin, "%r0", 1))
		renumbered := regexp.MustCompile(`%[rf]d?<?\d+`).ReplaceAllStringFunc(strings.Join(edited, "\n"), func(name string) string {
			prefix := strings.TrimRight(name, "0123456789")
			number, _ := strconv.Atoi(name[len(prefix):])
			return prefix + strconv.Itoa(number+3)
		})
		report := describe(t, string(text), renumbered, diff.Options{})
		if got := [2]int{strings.Count(report, "\n+"), strings.Count(report, "\n-")}; !cmp.Equal(got, [2]int{1, 0}) {
			t.Fatalf("want one added line, got:\n%s", report)
		}
	})
}

// Two sums take turns, so that only the flow of values tells their lines apart.
func TestInsertionsAmongLikeLines(t *testing.T) {
	const lines = 24
	text := func(doubled ...int) string {
		body := ".version 8.0\n.target sm_80\n.func f() {\n.reg .u32 %x<99>, %s<99>, %dead<99>;\n"
		for i := range lines {
			body += fmt.Sprintf("mov.u32 %%x%d, %d;\nnot.b32 %%x%[1]d, %%x%[1]d;\n", i, i)
		}
		for i := range lines {
			if slices.Contains(doubled, i) {
				body += fmt.Sprintf("add.u32 %%dead%d, %%s%[1]d, %%x%[1]d;\n", i)
			}
			body += fmt.Sprintf("add.u32 %%s%d, %%s%d, %%x%[2]d;\n", i+2, i)
		}
		return body + "}"
	}
	for i := range lines {
		report := describe(t, text(), text(i), diff.Options{})
		if strings.Count(report, "\n+") != 1 || strings.Contains(report, "\n-") {
			t.Errorf("want one added line, got:\n%s", report)
		}
	}
	report := describe(t, text(), text(5, 14), diff.Options{})
	if strings.Count(report, "\n+") != 2 || strings.Contains(report, "\n-") {
		t.Errorf("want two added lines, got:\n%s", report)
	}
}

func ExamplePrograms() {
	parse := func(body string) *verify.Program {
		p, _ := verify.Parse("f.ptx", []byte(".version 8.0\n.target sm_80\n.func (.reg .u32 out) f() {\n.reg .u32 %r<9>;\n"+body+"}"))
		return p
	}
	before := parse("mov.u32 %r1, %tid.x;\nadd.u32 %r2, %r1, 1;\nmov.u32 out, %r2;\n")
	after := parse("mov.u32 %r5, %tid.x;\nadd.u32 %r6, %r5, 1;\nnot.b32 %r6, %r6;\nmov.u32 out, %r6;\n")
	for _, change := range diff.Programs(before, after, diff.Options{}) {
		fmt.Print(change)
	}
	// Output:
	// function f changed
	// @@ -5 +5 @@
	//      mov.u32 %r1, %tid.x;
	//      add.u32 %r2, %r1, 1;
	// +    not.b32 %r2, %r2;
	//      mov.u32 out, %r2;
}
