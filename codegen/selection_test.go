package codegen_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// kernel wraps instructions, which " | " separates, in a kernel. They start on line 2.
func kernel(body string) string {
	return "define ptx_kernel void @k(ptr noalias %in, ptr noalias %out, i32 %n, float %x, half %h) {\n" +
		strings.ReplaceAll(body, " | ", "\n") + "\nret void\n}\n@tile = internal addrspace(3) global [64 x i32] undef\n"
}

// fill is a loop that fills a local array of so many words, and a read of the last.
func fill(words int) string {
	return fmt.Sprintf("%%a = alloca [%d x i32] | br label %%l | l: | %%i = phi i32 [0, %%0], [%%j, %%l] | %%v = load volatile i32, ptr %%in | "+
		"%%p = getelementptr i32, ptr %%a, i32 %%i | store i32 %%v, ptr %%p | %%j = add i32 %%i, 1 | %%c = icmp ult i32 %%j, %[1]d | br i1 %%c, label %%l, label %%e | "+
		"e: | %%q = getelementptr i32, ptr %%a, i32 %d | %%w = load i32, ptr %%q | store i32 %%w, ptr %%out", words, words-1)
}

// A function of some size is inlined only while its copies stay few.
func TestInliningGrowth(t *testing.T) {
	const helper = `define internal i32 @f(i32 %x, i32 %y) { %a = udiv i32 %x, %y  %b = udiv i32 %y, %a  %c = udiv i32 %x, %b  ret i32 %c }`
	for calls, want := range map[int]int{2: 0, 8: 8} {
		body := "%r0 = add i32 %n, 1"
		for i := range calls {
			body += fmt.Sprintf(" | %%r%d = call i32 @f(i32 %%r%d, i32 %%n)", i+1, i)
		}
		ptx := compile(t, kernel(fmt.Sprintf("%s | store i32 %%r%d, ptr %%out", body, calls))+helper, codegen.Options{})
		if got := strings.Count(string(ptx), "\tcall"); got != want {
			t.Errorf("%d of %d calls are left, want %d", got, calls, want)
		}
	}
}

// Each pass, and each feature of a target, shows in the instructions that come out.
func TestSelection(t *testing.T) {
	const (
		product = "%p = fmul float %x, %x | %s = fadd float %p, 1.0 | store float %s, ptr %out"
		root    = "%r = call float @llvm.sqrt.f32(float %x) | %q = fdiv float 1.0, %r | store float %q, ptr %out"
		rotate  = "%r = call i32 @llvm.fshl.i32(i32 %n, i32 %n, i32 5) | store i32 %r, ptr %out"
		copy32  = "%v = load <8 x i32>, ptr %in | store <8 x i32> %v, ptr %out"
		halves  = "%s = fadd half %h, %h | store half %s, ptr %out"
		add     = "%o = atomicrmw fadd ptr %out, float %x syncscope(\"device\") monotonic"
		bytes   = "%v = load <4 x i8>, ptr %in | %w = shufflevector <4 x i8> %v, <4 x i8> poison, <4 x i32> <i32 2, i32 1, i32 0, i32 3> | store <4 x i8> %w, ptr %out"
	)
	for _, test := range []struct {
		name               string
		sm                 uint16
		fast               bool
		body, want, unwant string
	}{
		{"scalar replacement", 80, false, "%a = alloca [2 x i32] | %p = getelementptr i32, ptr %a, i32 1 | store i32 %n, ptr %p | %v = load i32, ptr %p | store i32 %v, ptr %out", `st.global`, `local`},
		{"value numbering", 80, false, "%a = mul i32 %n, %n | %b = mul i32 %n, %n | %c = sub i32 %a, %b | store i32 %c, ptr %out", `\], 0;`, `mul`},
		{"addresses", 80, false, "%i = add nsw i32 %n, 3 | %p = getelementptr inbounds i32, ptr %out, i32 %i | store i32 0, ptr %p", `mul.wide.s32 .*st.global.u32 \[%rd\d\+12\]`, `cvt\.`},
		{"offsets in an unrolled loop", 80, false, "%j = load i32, ptr %in | %k = or disjoint i32 %j, 1 | %i = add nuw i32 %k, %n | %z = zext i32 %i to i64 | %p = getelementptr i32, ptr %out, i64 %z | store i32 0, ptr %p", `add.s32.*mul.wide.u32 .*st.global.u32 \[%rd\d\+4\]`, `or\.|cvt\.`},
		{"mad", 80, false, "%a = mul i32 %n, %n | %b = add i32 %a, 7 | store i32 %b, ptr %out", `mad.lo`, `mul`},
		{"division by a constant", 80, false, "%a = udiv i32 %n, 10 | store i32 %a, ptr %out", `mul.hi.u32`, `div`},
		{"invariant motion", 80, false, "br label %l | l: | %a = mul i32 %n, %n | %v = load volatile i32, ptr %out | %c = icmp eq i32 %v, %a | br i1 %c, label %l, label %e | e:", `mul.lo.*\$L__BB0_1:.*ld.volatile`, `:.*mul`},
		{"predicate logic", 80, false, "%a = icmp eq i32 %n, 1 | br i1 %a, label %b, label %e | b: | %c = fcmp olt float %x, 0.0 | br i1 %c, label %d, label %e | d: | store i32 0, ptr %out | br label %e | e:", `and.pred.*@!%p\d bra`, `bra.*bra`},
		{"a barrier stays under its branch", 80, false, "%a = icmp eq i32 %n, 1 | br i1 %a, label %b, label %e | b: | call void @llvm.nvvm.barrier0() | br label %e | e:", `bra.*bar.sync 0;.*:`, `bar.sync.*bar.sync`},
		{"no load crosses a barrier", 80, false, "store i32 %n, ptr addrspace(3) @tile | call void @llvm.nvvm.barrier0() | %v = load i32, ptr addrspace(3) @tile | store i32 %v, ptr %out", `st.shared.*bar.sync.*ld.shared`, `cvta.shared`},
		{"a known space", 80, false, "%l = call i1 @llvm.nvvm.isspacep.local(ptr %out) | store i1 %l, ptr %out", `\], 0;`, `isspacep`},
		{"exact arithmetic", 80, false, product, `mul.rn.f32.*add.rn.f32`, `fma`},
		{"contraction", 80, false, strings.ReplaceAll(product, "float %x, %x | %s = fadd", "contract float %x, %x | %s = fadd contract"), `fma.rn.f32`, `mul`},
		{"fast contraction", 80, true, product, `fma.rn.f32`, `mul`},
		{"no FMA", 13, true, product, `mul.f32.*add.f32`, `fma`},
		{"an exact root", 80, false, root, `sqrt.rn.f32.*rcp.rn.f32`, `approx`},
		{"a fast root", 80, true, root, `rsqrt.approx.f32`, `rcp`},
		{"a root that is approximate already", 80, false, strings.ReplaceAll(root, "sqrt.f32", "nvvm.sqrt.approx.f"), `rsqrt.approx.f32`, `rcp`},
		{"a funnel shift", 35, false, rotate, `shf.l.wrap`, `shl`},
		{"no funnel shift", 30, false, rotate, `shl.*shr.*or`, `shf`},
		{"vectors and the read-only cache", 35, false, copy32, `ld.global.nc.v4.u32.*st.global.v4.u32`, `v8`},
		{"no read-only cache", 30, false, copy32, `ld.global.v4.u32`, `\.nc`},
		{"256 bits", 100, false, copy32, `ld.global.nc.v8.u32.*st.global.v8.u32`, `v4`},
		{"a volatile vector", 80, false, "store volatile <4 x i32> zeroinitializer, ptr %out", `st.volatile.global.v2.u64`, `st\..*st\.`},
		{"ldu", 20, false, "%v = call i32 @llvm.nvvm.ldu.global.i.i32.p0(ptr %in, i32 4) | store i32 %v, ptr %out", `ldu.global.b32`, `ld.global`},
		{"half arithmetic", 53, false, halves, `add.rn.f16`, `cvt\.`},
		{"no half arithmetic", 52, false, halves, `cvt.f32.f16.*add.rn.f32.*cvt.rn.f16.f32`, `add.rn.f16`},
		{"a float atomic", 20, false, add, `atom.global.add.f32`, `cas`},
		{"no float atomic", 13, false, add, `atom.global.cas.b32`, `atom.global.add`},
		{"sequential order", 80, false, "%o = atomicrmw add ptr %out, i32 1 seq_cst | store i32 0, ptr %in", `fence.sc.sys;.*atom.acquire.sys.global.add`, `membar`},
		{"order in shared memory", 80, false, "%o = atomicrmw add ptr addrspace(3) @tile, i32 1 seq_cst | store i32 0, ptr %in", `fence.sc.cta;.*atom.acquire.cta.shared.add`, `sys`},
		{"order without a memory model", 60, false, "store atomic i32 1, ptr %out syncscope(\"device\") release, align 4", `membar.gl;.*st.volatile`, `fence`},
		{"a fence acquires for the access before it", 80, false, "%o = atomicrmw add ptr %out, i32 1 seq_cst | %p = atomicrmw or ptr %in, i32 1 seq_cst | store i32 %p, ptr %out", `fence.sc.sys; atom.sys.global.add.*fence.sc.sys; atom.acquire.sys.global.or`, `acquire.*acquire`},
		{"a fence releases for the access after it", 80, false, "fence acq_rel | store atomic i32 1, ptr %out release, align 4", `fence.acq_rel.sys; st.relaxed.sys`, `st.release`},
		{"the stronger of two fences", 80, false, "fence acquire | fence seq_cst | fence syncscope(\"block\") seq_cst", `fence.sc.sys`, `fence.*fence`},
		{"neither fence is stronger", 90, false, "fence syncscope(\"block\") seq_cst | fence acq_rel | store i32 1, ptr %out | fence release | fence acquire", `fence.sc.cta; fence.acq_rel.sys;.*fence.release.sys; fence.acquire.sys`, `membar`},
		{"a fence of narrower scope", 80, false, "%o = atomicrmw or ptr %out, i32 1 acq_rel | fence syncscope(\"device\") seq_cst", `atom.acq_rel.sys.*fence.sc.gpu`, `membar`},
		{"an access before the fence", 80, false, "%o = atomicrmw or ptr %out, i32 1 acquire | store i32 1, ptr %in | fence seq_cst", `atom.acquire.sys.*st.global.*fence.sc.sys`, `membar`},
		{"no access follows the release that ends a kernel", 80, false, "%o = atomicrmw add ptr %out, i32 %n acq_rel", `atom.acq_rel.sys.global.add`, `atom.*ld\.`},
		{"a bitwise atomic on a byte", 80, false, "%o = atomicrmw and ptr %out, i8 5 monotonic", `atom.sys.global.and.b32`, `cas`},
		{"the signs of a pair of halves", 80, false, "%v = load <2 x half>, ptr %in | %w = load <2 x half>, ptr %out | %s = call <2 x half> @llvm.copysign.v2f16(<2 x half> %v, <2 x half> %w) | store <2 x half> %s, ptr %out", `or.b32`, `(and|or).b16`},
		{"a sparse jump table", 80, false, "switch i32 %n, label %e [i32 1, label %a i32 9, label %a i32 20, label %a i32 31, label %a] | a: | store i32 1, ptr %out | br label %e | e:", `brx.idx`, `setp.*setp`},
		{"a short loop over an array", 80, false, fill(4), `st.global`, `local`},
		{"a long loop over an array", 80, false, fill(60), `st.local.*bra`, `st.local.*st.local`},
		{"a permutation", 80, false, bytes, `prmt.b32 .* 0x7456`, `shl|prmt.*prmt`},
		{"bytes that stay in place", 80, false, "%v = load <16 x i8>, ptr %in | store <16 x i8> %v, ptr %out", `ld.global.nc.v4.u32`, `prmt|sh[lr]`},
		{"bitwise operations on bytes", 80, false, "%v = load <4 x i8>, ptr %in | %a = and <4 x i8> %v, splat (i8 15) | %b = or <4 x i8> %a, splat (i8 64) | store <4 x i8> %b, ptr %out", `and.b32.*or.b32`, `prmt|sh[lr]`},
		{"bytes that go round a loop", 80, false, "br label %l | l: | %s = phi <8 x i8> [zeroinitializer, %0], [%t, %l] | %v = load volatile <8 x i8>, ptr %in | %t = xor <8 x i8> %s, %v | %c = load volatile i1, ptr %out | br i1 %c, label %l, label %e | e: | store <8 x i8> %t, ptr %out", `xor.b32.*xor.b32`, `prmt|shl`},
		{"a signed byte", 80, false, "%v = load <4 x i8>, ptr %in | %w = sext <4 x i8> %v to <4 x i32> | store <4 x i32> %w, ptr %out", `0x9991.*0xaaa2.*0xbbb3`, `shr`},
		{"a long copy is left for ptxas to unroll", 80, false, "call void @llvm.memcpy.p0.p0.i32(ptr align 4 %out, ptr align 4 %in, i32 108, i1 false)", `bra`, `nounroll`},
		{"an impossible case", 80, false, "%m = and i32 %n, 3 | switch i32 %m, label %e [i32 1, label %a i32 5, label %b] | a: | store i32 111, ptr %out | br label %e | b: | store i32 555, ptr %out | br label %e | e:", `111`, `555`},
		{"a generic atomic with no local about", 80, false, "%p = load ptr, ptr %in | %o = atomicrmw add ptr %p, i32 1 monotonic", `atom`, `isspacep`},
		{"assembly that declares the name of a parameter", 80, false, "call void asm sideeffect \".reg .b32 out;\", \"\"() | store i32 0, ptr %out", `k_param_1`, `u64 out`},
		{"a sampler in a register", 80, false, "%s = zext i32 %n to i64 | %v = call {float, float, float, float} @llvm.nvvm.tex.1d.v4f32.f32(i64 %s, i64 %s, float %x) | store {float, float, float, float} %v, ptr %out", `texmode_independent`, `samplerref`},
	} {
		t.Run(test.name, func(t *testing.T) {
			ptx := compile(t, kernel(test.body), codegen.Options{Target: isa.Target{SM: test.sm}, FastMath: test.fast})
			line := strings.Join(strings.Fields(string(ptx)), " ")
			if !regexp.MustCompile(test.want).MatchString(line) || regexp.MustCompile(test.unwant).MatchString(line) {
				t.Errorf("want %s and not %s in\n%s", test.want, test.unwant, ptx)
			}
		})
	}
}
