package codegen_test

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// atEachLevel calls launch with the module loaded, for each target with and without optimisation.
func atEachLevel(t *testing.T, src string, targets []uint16, launch func(*exec.Runner)) {
	for _, sm := range targets {
		for _, plain := range []bool{false, true} {
			device := cpu.New(cpu.Options{Threads: 1})
			runner, err := exec.Load(device, "test.ptx", compile(t, src, codegen.Options{Target: isa.Target{SM: sm}, NoOptimize: plain}))
			must(t, err)
			if launch(runner); t.Failed() {
				t.Fatalf("that was on sm_%d, with NoOptimize %t", sm, plain)
			}
			must(t, device.Close())
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestStructParameters(t *testing.T) {
	type record struct {
		Tag   int8
		Scale int64
		Terms [3]int16
	}
	atEachLevel(t, `
%record = type {i8, i64, [3 x i16]}

define internal i16 @term(ptr %r, i32 %i) {
  %at = getelementptr %record, ptr %r, i32 0, i32 2, i32 %i
  %term = load i16, ptr %at
  ret i16 %term
}

define ptx_kernel void @k(i8 %bias, ptr byval(%record) %read, ptr byval(%record) %written,
    ptr byval(%record) "nvvm.grid_constant" %constant, %record %value, ptr %out) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr %record, ptr %read, i32 0, i32 2, i32 %i
  %a = load i16, ptr %at
  %own = getelementptr %record, ptr %written, i32 0, i32 2, i32 %i
  store i16 1000, ptr %own
  %b = call i16 @term(ptr %written, i32 0)
  %c = call i16 @term(ptr %constant, i32 %i)
  %scale = extractvalue %record %value, 1
  %d = trunc i64 %scale to i16
  %e = sext i8 %bias to i16
  %ab = add i16 %a, %b
  %cd = mul i16 %c, %d
  %abcd = add i16 %ab, %cd
  %sum = add i16 %abcd, %e
  %to = getelementptr i16, ptr %out, i32 %i
  store i16 %sum, ptr %to
  ret void
}`, []uint16{13, 35, 80}, func(runner *exec.Runner) {
		r, got := record{Tag: 1, Scale: 10, Terms: [3]int16{1, 2, 3}}, make([]int16, 3)
		_, err := runner.Run(context.Background(), exec.Launch{Block: exec.Dim{X: 3}}, int8(-5), r, r, r, r, got)
		must(t, err)
		// Only the first thread has written the term that all of them read.
		if diff := cmp.Diff([]int16{1006, 18, 29}, got); diff != "" {
			t.Error(diff)
		}
	})
}

// The kernel adds a texel by reference to one by handle, and stores the sum in both ways.
func TestTexturesAndSurfaces(t *testing.T) {
	atEachLevel(t, `
@texture = addrspace(1) global i64 0
@surface = addrspace(1) global i64 0

define ptx_kernel void @k(i64 %from, i64 %to) {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %u = uitofp i32 %x to float
  %v = uitofp i32 %y to float
  %texture = call i64 @llvm.nvvm.texsurf.handle.internal.p1(ptr addrspace(1) @texture)
  %surface = call i64 @llvm.nvvm.texsurf.handle.internal.p1(ptr addrspace(1) @surface)
  %here = call {i32, i32, i32, i32} @llvm.nvvm.tex.unified.2d.v4s32.f32(i64 %texture, float %u, float %v)
  %mirrored = call {i32, i32, i32, i32} @llvm.nvvm.tex.unified.2d.v4s32.f32(i64 %from, float %v, float %u)
  %a = extractvalue {i32, i32, i32, i32} %here, 0
  %b = extractvalue {i32, i32, i32, i32} %mirrored, 0
  %tens = mul i32 %a, 10
  %sum = add i32 %tens, %b
  %bytes = shl i32 %x, 2
  call void @llvm.nvvm.sust.b.2d.i32.trap(i64 %surface, i32 %bytes, i32 %y, i32 %sum)
  %stored = call i32 @llvm.nvvm.suld.2d.i32.trap(i64 %to, i32 %bytes, i32 %y)
  %width = call i32 @llvm.nvvm.txq.width(i64 %from)
  %result = mul i32 %stored, %width
  call void @llvm.nvvm.sust.b.2d.i32.trap(i64 %to, i32 %bytes, i32 %y, i32 %result)
  ret void
}

!nvvm.annotations = !{!0, !1}
!0 = !{ptr addrspace(1) @texture, !"texture", i32 1}
!1 = !{ptr addrspace(1) @surface, !"surface", i32 1}`, []uint16{30, 80}, func(runner *exec.Runner) {
		image := func(texels ...int32) exec.Image {
			image, err := runner.Device.NewImage(exec.ImageFormat{Type: isa.S32, Channels: 1, Width: 2, Height: 2})
			must(t, err)
			must(t, image.Write(exec.Bytes(texels)))
			return image
		}
		in, out, got := image(1, 2, 3, 4), image(0, 0, 0, 0), make([]int32, 4)
		must(t, runner.Module.BindTexture("texture", in, exec.Sampler{}))
		must(t, runner.Module.BindSurface("surface", out))
		from, err := in.Texture(exec.Sampler{})
		must(t, err)
		to, err := out.Surface()
		must(t, err)
		_, err = runner.Run(context.Background(), exec.Launch{Block: exec.Dim{X: 2, Y: 2}}, from, to)
		must(t, err)
		must(t, out.Read(exec.Bytes(got)))
		if diff := cmp.Diff([]int32{22, 46, 64, 88}, got); diff != "" {
			t.Error(diff)
		}
	})
}
