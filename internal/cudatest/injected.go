package cudatest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cuda"
	"github.com/ptxtool/ptxtool/verify/isa"
)

func (s suite) injected() []test {
	return []test{
		{"list", s.list}, {"unavailable", s.unavailable}, {"faults", s.faults}, {"assertion", s.assertion},
		{"hang", s.hang}, {"compiler log", s.compilerLog}, {"lowering", s.lowering}, {"limits", s.limits},
		{"every call fails", s.everyCallFails}, {"nothing leaks", s.nothingLeaks},
		{"textures", s.textures}, {"tensor maps", s.tensorMaps},
	}
}

func diagnostics(t *testing.T, err error) (list diag.List) {
	t.Helper()
	if !errors.As(err, &list) {
		t.Fatalf("got %v, want diagnostics", err)
	}
	return list
}

func (s suite) list(t *testing.T) {
	t.Setenv("FAKE_CUDA_DEVICES", "2")
	second := cuda.Info{Ordinal: 1, Name: "Fake B", Target: isa.Target{SM: 86}, Multiprocessors: 12, MemoryBytes: 16 << 30, CUDA: "13.0", PTX: 90}
	equal(t, must(s.binding.List())(t)[1:], []cuda.Info{second})
	made := calls(t)
	check(t, must(s.binding.Open(1))(t).Close())
	wantCalls(t, made(), "cuDevicePrimaryCtxRetain 1", "cuDevicePrimaryCtxRelease_v2 1")

	opened := must(s.binding.Open(1))(t)
	equal(t, must(s.binding.Attach(opened.Context()))(t).Info(), second)
	check(t, opened.Close())

	for version, want := range map[string]isa.Version{"10020": 65, "11080": 78, "12040": 84, "12060": 85, "12080": 87, "12090": 88, "13010": 91, "15000": isa.Latest} {
		t.Setenv("FAKE_CUDA_VERSION", version)
		equal(t, must(s.binding.List())(t)[0].PTX, want)
	}
}

func (s suite) unavailable(t *testing.T) {
	for failure, want := range map[string]string{
		"":                            "as number 1: this machine has 1",
		"cuInit CUDA_ERROR_NO_DEVICE": "finds no card",
		"cuInit CUDA_ERROR_SYSTEM_DRIVER_MISMATCH": "cuInit: a fake error (CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)",
		"cuDeviceGetCount 4242":                    "CUDA error 4242",
	} {
		t.Setenv("FAKE_CUDA_FAIL", failure)
		_, err := s.binding.Open(1)
		wantError(t, err, want)
		equal(t, errors.Is(err, cuda.ErrUnavailable), true)
	}
}

func (s suite) faults(t *testing.T) {
	for name, want := range map[string]diag.Code{
		"ILLEGAL_ADDRESS": exec.OutOfBounds, "INVALID_ADDRESS_SPACE": exec.OutOfBounds, "MISALIGNED_ADDRESS": exec.Misaligned,
		"LAUNCH_TIMEOUT": exec.Timeout, "LAUNCH_FAILED": exec.Trap, "ILLEGAL_INSTRUCTION": exec.Trap,
		"HARDWARE_STACK_ERROR": exec.Trap, "INVALID_PC": exec.Trap,
	} {
		r := s.load(t, "kernels.ptx")
		t.Setenv("FAKE_CUDA_FAIL", "cuCtxSynchronize CUDA_ERROR_"+name)
		_, err := r.Run(t.Context(), scale, 1, []float32{1})
		fault := diagnostics(t, err)[0]
		equal(t, fmt.Sprint(fault.Position, " ", fault.Code), "kernels.ptx:11:17 "+string(want))
		wantError(t, err, name)
		_, err = r.Device.Alloc(1)
		equal(t, errors.Is(err, cuda.ErrLost), true)
	}
}

func (s suite) assertion(t *testing.T) {
	r := s.load(t, "kernels.ptx")
	t.Setenv("FAKE_CUDA_FAIL", "cuCtxSynchronize CUDA_ERROR_ASSERT")
	_, err := r.Run(t.Context(), scale, 1, []float32{1})
	found := diagnostics(t, err)
	equal(t, len(found), 1)
	equal(t, found[0].Origin, diag.Position{File: "k.go", Line: 12})
	equal(t, found[0].Message, "panic: index out of range, in thread (3,0,0) of block (1,0,0)")
}

func (s suite) hang(t *testing.T) {
	r := s.load(t, "kernels.ptx")
	t.Setenv("FAKE_CUDA_FAIL", "cuCtxSynchronize hang")
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := r.Run(ctx, scale, 1, []float32{1})
	equal(t, diagnostics(t, err)[0].Code, exec.Timeout)
}

func (s suite) compilerLog(t *testing.T) {
	device, text := s.open(t), file(t, "kernels.ptx")
	t.Setenv("FAKE_CUDA_LOG", "ptxas info    : 0 bytes gmem\nptxas application ptx input, line %d; warning : Look here")
	r := must(exec.Load(device, "k.ptx", text))(t)
	equal(t, fmt.Sprint([]diag.Diagnostic(r.Module.(*cuda.Module).Diagnostics())), "[k.ptx:24:2: warning: Look here [jit]]")

	t.Setenv("FAKE_CUDA_LOG", "ptxas error   : Too much shared data\nptxas fatal   : Ptx assembly aborted due to errors")
	t.Setenv("FAKE_CUDA_FAIL", "cuModuleLoadDataEx CUDA_ERROR_INVALID_PTX")
	_, err := exec.Load(device, "k.ptx", text)
	equal(t, diagnostics(t, err).Error(), "k.ptx: error: Too much shared data [jit]")

	t.Setenv("FAKE_CUDA_LOG", "")
	for _, name := range []string{"INVALID_PTX", "INVALID_IMAGE", "NO_BINARY_FOR_GPU", "UNSUPPORTED_PTX_VERSION"} {
		t.Setenv("FAKE_CUDA_FAIL", "cuModuleLoadDataEx CUDA_ERROR_"+name)
		_, err = exec.Load(device, "k.ptx", text)
		wantError(t, diagnostics(t, err), name)
	}
}

func (s suite) lowering(t *testing.T) {
	t.Setenv("FAKE_CUDA_VERSION", "11000")
	made := calls(t)
	r := s.load(t, "kernels.ptx")
	wantError(t, r.Module.(*cuda.Module).Diagnostics(), "kernels.ptx:2:1: note: lowered .version 7.8 to 7.0")
	wantCalls(t, made(), "cuModuleLoadDataEx .version 7.0")

	_, err := exec.Load(r.Device, "k.ptx", bytes.Replace(file(t, "kernels.ptx"), []byte("add.u32 %r, %r"), []byte("szext.wrap.u32 %r, %r"), 1))
	wantError(t, err, "k.ptx:38:")
	wantError(t, err, "szext")
	equal(t, diagnostics(t, err)[0].Remedy, "the driver (CUDA 11.0) takes PTX up to 7.0: update it, or run on the CPU")

	_, err = exec.Load(r.Device, "k.ptx", []byte(".version 6.0\n.target sm_50\n.address_size 32\n.entry k() { ret; }"))
	wantError(t, err, "32-bit")
}

func (s suite) limits(t *testing.T) {
	const header = ".version 7.8\n.target sm_70\n.address_size 64\n.func f();\n.func g() { call f; }\n"
	for body, raised := range map[string]bool{"ret;": false, "call g;": true, ".reg .b64 a; alloca.u64 a, 8;": true} {
		made := calls(t)
		must(exec.Load(s.open(t), "k.ptx", []byte(header+".func f() { "+body+" }\n.entry k() { call g; call f; }")))(t)
		equal(t, strings.Contains(strings.Join(made(), "\n"), "cuCtxSetLimit CU_LIMIT_STACK_SIZE 16384"), raised)
	}
	made := calls(t)
	r := s.load(t, "kernels.ptx")
	must(r.Run(t.Context(), exec.Launch{Kernel: "hello", Cooperative: true}, 1))(t)
	wantCalls(t, made(), "cuCtxSetLimit CU_LIMIT_PRINTF_FIFO_SIZE 67108864", "cooperative")
	_, err := r.Run(t.Context(), exec.Launch{Kernel: "hello", SharedBytes: 220 << 10}, 1)
	wantError(t, err, "does not give the kernel 225280 bytes")
}

// session makes most kinds of call, and returns all errors.
func (s suite) session(t *testing.T) (err error) {
	device, err := s.binding.Open(0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, device.Close()) }()
	r, err := exec.Load(device, "k.ptx", file(t, "kernels.ptx"))
	if err != nil {
		return err
	}
	var errs [4]error
	_, errs[0] = device.Alloc(4)
	_, errs[1] = r.Module.Variable("counter")
	_, errs[2] = r.Run(t.Context(), exec.Launch{Kernel: "count", SharedBytes: 4}, new(uint32))
	_, errs[3] = device.NewImage(exec.ImageFormat{Type: isa.U8, Channels: 1, Width: 1})
	return errors.Join(errs[:]...)
}

func (s suite) everyCallFails(t *testing.T) {
	made := calls(t)
	check(t, s.session(t))
	// Limits are raised only as far as they go, and a failed pop would leave this thread's context behind.
	tried := map[string]bool{"cuCtxGetLimit": true, "cuCtxSetLimit": true, "cuEventDestroy_v2": true, "cuCtxPopCurrent_v2": true}
	for _, call := range made() {
		if symbol, _, _ := strings.Cut(call, " "); !tried[symbol] {
			tried[symbol] = true
			t.Setenv("FAKE_CUDA_FAIL", symbol+" CUDA_ERROR_OUT_OF_MEMORY")
			wantError(t, s.session(t), symbol+": a fake error (CUDA_ERROR_OUT_OF_MEMORY)")
		}
	}
}

func (s suite) nothingLeaks(t *testing.T) {
	made := calls(t)
	check(t, s.session(t))
	count := map[string]int{}
	for _, call := range made() {
		count[strings.Fields(call)[0]]++
	}
	for acquire, release := range map[string]string{
		"cuMemAlloc_v2": "cuMemFree_v2", "cuModuleLoadDataEx": "cuModuleUnload", "cuEventCreate": "cuEventDestroy_v2", "cuArray3DCreate_v2": "cuArrayDestroy",
		"cuCtxPushCurrent_v2": "cuCtxPopCurrent_v2", "cuDevicePrimaryCtxRetain": "cuDevicePrimaryCtxRelease_v2",
	} {
		if count[acquire] == 0 || count[acquire] != count[release] {
			t.Errorf("%d calls of %s, and %d of %s", count[acquire], acquire, count[release], release)
		}
	}
}

func (s suite) textures(t *testing.T) {
	made, device := calls(t), s.open(t)
	sampler := exec.Sampler{
		Linear: true, Normalized: true, AsFloat: true, Border: [4]float32{1, 2, 3, 4},
		Address: [3]exec.AddressMode{exec.AddressWrap, exec.AddressMirror, exec.AddressBorder},
	}
	cubes := must(device.NewImage(exec.ImageFormat{Type: isa.S8, Channels: 2, Width: 4, Height: 4, Layers: 2, Cube: true}))(t)
	flat := must(device.NewImage(exec.ImageFormat{Type: isa.F16, Channels: 4, Width: 3, Flat: true}))(t)
	must(cubes.Texture(sampler))(t)
	must(cubes.Surface())(t)
	must(flat.Texture(exec.Sampler{}))(t)
	m := must(exec.Load(device, "k.ptx", []byte(".version 7.8\n.target sm_70\n.address_size 64\n.global .texref t;\n.global .surfref s;")))(t).Module.(*cuda.Module)
	check(t, errors.Join(m.BindTexture("t", cubes, sampler), m.BindTexture("t", flat, exec.Sampler{}), m.BindSurface("s", cubes), cubes.Free()))
	wantError(t, m.BindTexture("s", flat, exec.Sampler{}), ".surfref")
	wantCalls(t, made(),
		"cuArray3DCreate_v2 4x4x12 CU_AD_FORMAT_SIGNED_INT8 x2 layered cube surface",
		"cuTexObjectCreate wrap/mirror/border linear normalized border 1..4", "cuTexObjectCreate clamp/clamp/clamp integer border 0..0",
		"linear CU_AD_FORMAT_HALF x4 24", "cuTexRefSetAddressMode 1 mirror", "cuTexRefSetAddress_v2 24", "cuSurfRefSetArray",
		"cuTexObjectDestroy", "cuSurfObjectDestroy")
}

func (s suite) tensorMaps(t *testing.T) {
	made, device := calls(t), s.open(t)
	buffer := must(device.Alloc(1 << 16))(t)
	for _, typ := range []isa.Type{isa.U8, isa.U16, isa.U32, isa.S32, isa.U64, isa.S64, isa.F16, isa.BF16, isa.TF32, isa.F32, isa.F64} {
		must(device.EncodeTensorMap(exec.TensorMap{Buffer: buffer, Type: typ, Dims: []int64{99}, Box: []int{16}}))(t)
		wantCalls(t, made(), fmt.Sprintf("cuTensorMapEncodeTiled %s rank 1 last 99 stride 0 box 16 step 1 swizzle 0 nan 0", typ))
	}
	for _, swizzle := range []int{32, 64, 128} {
		must(device.EncodeTensorMap(exec.TensorMap{Buffer: buffer, Type: isa.F32, Dims: []int64{12, 5}, Box: []int{8, 4}, Steps: []int{1, 2}, Swizzle: swizzle, FillNaN: true}))(t)
		wantCalls(t, made(), fmt.Sprintf("cuTensorMapEncodeTiled .f32 rank 2 last 5 stride 48 box 4 step 2 swizzle %d nan 1", swizzle))
	}
	im2col := &exec.Im2col{Lower: []int{-1}, Upper: []int{-2}, Channels: 4, Pixels: 9}
	must(device.EncodeTensorMap(exec.TensorMap{Buffer: buffer, Type: isa.U32, Dims: []int64{4, 5, 6}, Im2col: im2col}))(t)
	wantCalls(t, made(), "cuTensorMapEncodeIm2col .u32 rank 3 corners -1 -2 copy 4x9 swizzle 0")
}
