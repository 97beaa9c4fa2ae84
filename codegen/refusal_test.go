package codegen_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/verify/isa"
)

func TestRefusals(t *testing.T) {
	const printf = "@f = constant [3 x i8] c\"%s\\00\"\ndeclare i32 @vprintf(ptr, ptr)\ntarget triple = \"nvptx64\"\n"
	for _, test := range []struct {
		src  string
		sm   uint16
		bits int
		line int
		code diag.Code
		want string
	}{
		{src: "BC\xc0\xde", code: "unsupported", want: "llvm-dis"},
		{src: "\ntarget triple = \"x86_64-linux-gnu\"", line: 2, code: "unsupported", want: "x86_64"},
		{src: "\ntarget triple = \"nvptx\"", bits: 64, line: 2, code: "unsupported", want: "only 32 bits"},
		{src: "target triple = \"nvptx64\"\n" + kernel("call i32 @vprintf(ptr @f, ptr %in)") + printf, bits: 32, line: 3, code: "unsupported", want: "%s or %p"},
		{src: "@g = thread_local global i32 0", line: 1, code: "unsupported", want: "thread_local"},
		{src: "\n@g = addrspace(3) global i32 1", line: 2, code: "unsupported", want: "@g has an initial value"},
		{src: "@g = global ptr @g", line: 1, code: "unsupported", want: "its own address"},
		{src: "@g = global {[99999999 x i8], i8} {[99999999 x i8] undef, i8 1}", line: 1, code: "unsupported", want: "64 MiB"},
		{src: "@g = global " + strings.Repeat("[1 x ", 300), line: 1, code: "unsupported", want: "256 deep"},
		{src: "define void @f() naked {\nunreachable\n}", line: 1, code: "unsupported", want: "naked"},
		{src: "\ndefine ptx_kernel void @f() \"nvvm.cluster_dim\"=\"2\" {\nret void\n}", line: 2, code: "unsupported", want: "needs sm_90"},
		{src: "define ptx_kernel i32 @f() {\nret i32 0\n}", line: 1, code: "ir-invalid", want: "must return void"},
		{src: kernel("%a = frob i32 1"), line: 2, code: "ir-syntax", want: "frob"},
		{src: kernel("%a = add i32 %n, 1 | %b = add i64 %a, 1"), line: 3, code: "ir-invalid", want: "%a has type i64"},
		{src: kernel("%a = add i32 %b, 1 | %b = add i32 %a, 1"), line: 2, code: "ir-invalid", want: "dominate"},
		{src: kernel("br label %nowhere | end:"), line: 2, code: "ir-invalid", want: "%nowhere"},
		{src: kernel("%a = fpext float %x to fp128"), line: 2, code: "unsupported", want: "fp128"},
		{src: kernel("%a = load <vscale x 4 x i32>, ptr %in"), line: 2, code: "unsupported", want: "scalable"},
		{src: kernel("%a = load [99999 x i32], ptr %in"), line: 2, code: "unsupported", want: "16384"},
		{src: kernel("invoke void %in() to label %a unwind label %b"), line: 2, code: "unsupported", want: "invoke"},
		{src: kernel("indirectbr ptr %in, []"), line: 2, code: "unsupported", want: "indirectbr"},
		{src: kernel("fence syncscope(\"agent\") acquire"), line: 2, code: "unsupported", want: "agent"},
		{src: kernel("call void @llvm.nvvm.frob()"), line: 2, code: "unsupported", want: "llvm.nvvm.frob"},
		{src: kernel("%a = call float @llvm.sin.f32(float %x)"), line: 2, code: "unsupported", want: "libdevice"},
		{src: kernel("%a = call i32 @llvm.smax.i32(i32 %n)"), line: 2, code: "ir-invalid", want: "llvm.smax.i32"},
		{src: kernel("call void asm sideeffect \"\", \"m\"(ptr %in)"), line: 2, code: "unsupported", want: `constraint "m"`},
		{src: kernel("call void asm sideeffect \"bar.sync $1;\", \"r\"(i32 %n)"), line: 2, code: "ir-invalid", want: "$1"},
		{src: kernel("call void asm sideeffect \"} }\", \"\"()"), line: 2, code: "syntax", want: "inline assembly"},
		{src: kernel("\ncall void asm sideeffect \"bar.sync $0;\", \"n\"(i32 99)"), line: 3, code: "operand-value", want: "99"},
		{src: kernel("%a = atomicrmw add ptr %out, i32 1 monotonic"), sm: 10, line: 2, code: "unsupported", want: "needs sm_11"},
		{src: kernel("%a = call i32 @llvm.nvvm.vote.ballot(i1 true)"), sm: 13, line: 2, code: "unsupported", want: "needs sm_20"},
		{src: kernel("%a = call i32 @llvm.nvvm.vote.ballot(i1 true)"), sm: 90, line: 2, code: "unsupported", want: "older than sm_90"},
		{src: kernel("%p = load ptr, ptr %in | store i8 0, ptr %p"), sm: 13, line: 3, code: "unsupported", want: "needs sm_20"},
		{src: kernel("%a = alloca i8, i32 %n | store volatile i8 0, ptr %a"), sm: 50, line: 2, code: "unsupported", want: "needs sm_52"},
	} {
		_, err := codegen.CompileIR("test.ll", []byte(test.src), codegen.Options{Target: isa.Target{SM: test.sm}, AddressBits: test.bits})
		list, _ := errors.AsType[diag.List](err)
		if len(list) == 0 || list[0].Line != test.line || list[0].Code != test.code || !strings.Contains(list[0].Message, test.want) {
			t.Errorf("%s\ngot %v\nwant line %d, code %s and %q", test.src, err, test.line, test.code, test.want)
		}
	}
}

// A file that is cut off, or has lost a line, compiles or gets a diagnostic.
func TestDamagedInput(t *testing.T) {
	for _, name := range []string{"golden/module", "golden/first_target", "golden/images", "run/typed"} {
		src := readFile(t, "testdata/"+name+".ll")
		for i := range len(src) {
			damaged := []string{src[:i]}
			if _, rest, ok := strings.Cut(src[i+1:], "\n"); ok && src[i] == '\n' {
				damaged = append(damaged, src[:i+1]+rest)
			}
			for _, text := range damaged {
				_, err := codegen.CompileIR("test.ll", []byte(text), codegen.Options{CheckPasses: true})
				if list, _ := errors.AsType[diag.List](err); err != nil && (len(list) == 0 || list[0].Line == 0) {
					t.Fatalf("%s\ngot %v, want a diagnostic with a line", text, err)
				}
			}
		}
	}
}

// Inlining stops at a budget, where each level of these calls would double the code.
func TestInliningIsBounded(t *testing.T) {
	if testing.Short() {
		t.Skip("this spends the whole budget")
	}
	const levels = 60
	src := kernel("call void @f0(ptr %out)") + fmt.Sprintf("define internal void @f%d(ptr %%p) {\nstore volatile i8 0, ptr %%p\nret void\n}\n", levels)
	for i := range levels {
		src += fmt.Sprintf("define internal void @f%d(ptr %%p) alwaysinline {\ncall void @f%d(ptr %%p)\ncall void @f%[2]d(ptr %%p)\nret void\n}\n", i, i+1)
	}
	if _, err := codegen.CompileIR("test.ll", []byte(src), codegen.Options{NoOptimize: true}); err != nil {
		t.Error(err)
	}
}
