package cudatest

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cuda"
	"github.com/ptxtool/ptxtool/verify/isa"
)

func (s suite) behaviour() []test {
	return []test{
		{"buffers", s.buffers}, {"slices", s.slices}, {"wide parameters", s.wideParameters},
		{"variables", s.variables}, {"printf", s.printf}, {"shapes", s.shapes}, {"newest version", s.newestVersion},
		{"goroutines", s.goroutines}, {"foreign buffers", s.foreignBuffers}, {"images", s.images},
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func (s suite) buffers(t *testing.T) {
	device := s.open(t)
	check(t, must(device.Alloc(0))(t).Free())
	buffer := must(device.Alloc(6))(t)
	equal(t, buffer.Address()%256, 0)
	must(buffer.WriteAt([]byte{1, 2}, 3))(t)
	data := make([]byte, 8)
	if n, err := buffer.ReadAt(data, 1); n != 5 || !errors.Is(err, io.EOF) {
		t.Errorf("read %d bytes with %v, want 5 with EOF", n, err)
	}
	equal(t, data[:5], []byte{0, 0, 1, 2, 0})
	_, err := buffer.WriteAt(data, 0)
	wantError(t, err, "cannot write 8 bytes")
	_, err = device.Alloc(1 << 46)
	wantError(t, err, "CUDA_ERROR_OUT_OF_MEMORY")
	check(t, buffer.Free())
	wantError(t, exec.Download(buffer, data[:1]), "freed")
}

var scale = exec.Launch{Kernel: "scale", Grid: exec.Dim{X: 2}, Block: exec.Dim{X: 2}}

func (s suite) slices(t *testing.T) {
	x := []float32{1, 2, 3}
	result := must(s.load(t, "kernels.ptx").Run(t.Context(), scale, 2.5, x))(t)
	equal(t, x, []float32{2.5, 5, 7.5})
	if result.Elapsed <= 0 {
		t.Errorf("the kernel took %v", result.Elapsed)
	}
}

func (s suite) wideParameters(t *testing.T) {
	var out [4]uint32
	must(s.load(t, "kernels.ptx").Run(t.Context(), exec.Launch{Kernel: "echo"}, 200, [1000]uint32{0: 11, 999: 22}, 60000, &out))(t)
	equal(t, out, [4]uint32{200, 11, 22, 60000})
}

func (s suite) variables(t *testing.T) {
	r := s.load(t, "kernels.ptx")
	counter := must(r.Module.Variable("counter"))(t)
	value, out := []uint32{0}, uint32(0)
	check(t, exec.Download(counter, exec.Bytes(value)))
	equal(t, value[0], 7)
	must(counter.WriteAt(exec.Bytes([]uint32{41}), 0))(t)
	must(r.Run(t.Context(), exec.Launch{Kernel: "count"}, &out))(t)
	equal(t, out, 42)
	_, err := r.Module.Variable("missing")
	wantError(t, err, `no variable "missing"`)
}

func (s suite) printf(t *testing.T) {
	var printed strings.Builder
	must(s.load(t, "kernels.ptx").Run(t.Context(), exec.Launch{Kernel: "hello", Stdout: &printed}, -5))(t)
	equal(t, printed.String(), "hello -5\n")
}

func (s suite) shapes(t *testing.T) {
	if target := s.open(t).Info().Target; target.SM < 90 {
		t.Skipf("%s has no clusters", target)
	}
	r := s.load(t, "shape.ptx")
	for _, c := range []struct {
		launch exec.Launch
		want   [10]uint32
	}{
		{exec.Launch{Grid: exec.Dim{X: 2, Y: 3, Z: 4}, Block: exec.Dim{X: 5, Y: 6, Z: 7}, SharedBytes: 96 << 10}, [10]uint32{2, 3, 4, 5, 6, 7, 1, 1, 1, 96 << 10}},
		{exec.Launch{Grid: exec.Dim{X: 2, Y: 3}, Block: exec.Dim{Z: 7}, SharedBytes: 8, Cooperative: true}, [10]uint32{2, 3, 1, 1, 1, 7, 1, 1, 1, 8}},
		{exec.Launch{Grid: exec.Dim{X: 4, Y: 3, Z: 4}, Cluster: exec.Dim{X: 2, Z: 4}}, [10]uint32{4, 3, 4, 1, 1, 1, 2, 1, 4, 0}},
		{exec.Launch{Grid: exec.Dim{Y: 16}, Cluster: exec.Dim{Y: 16}}, [10]uint32{1, 16, 1, 1, 1, 1, 1, 16, 1, 0}},
	} {
		var got [10]uint32
		must(r.Run(t.Context(), c.launch, &got))(t)
		equal(t, got, c.want)
	}
}

func (s suite) newestVersion(t *testing.T) {
	device := s.open(t)
	text := bytes.Replace(file(t, "kernels.ptx"), []byte("7.8"), []byte(isa.Latest.String()), 1)
	r := must(exec.Load(device, "new.ptx", text))(t)
	var codes, want []diag.Code
	for _, note := range r.Module.(*cuda.Module).Diagnostics() {
		codes = append(codes, note.Code)
	}
	if device.Info().PTX < isa.Latest {
		want = []diag.Code{cuda.Lowered}
	}
	equal(t, codes, want)
	x := []float32{3}
	must(r.Run(t.Context(), scale, 2, x))(t)
	equal(t, x[0], 6)
}

func (s suite) goroutines(t *testing.T) {
	r := s.load(t, "kernels.ptx")
	x := []float32{1, 2, 3, 4, 5, 6, 7, 8}
	var group errgroup.Group
	for i := range x {
		group.Go(func() error {
			_, err := r.Run(t.Context(), scale, -1, x[i:i+1])
			return err
		})
	}
	check(t, group.Wait())
	equal(t, x, []float32{-1, -2, -3, -4, -5, -6, -7, -8})
}

func (s suite) foreignBuffers(t *testing.T) {
	r := s.load(t, "kernels.ptx")
	x := must(exec.CopySlice(s.open(t), []float32{4}))(t)
	_, err := r.Run(t.Context(), scale, 2, x)
	wantError(t, err, "another device")

	must(r.Run(t.Context(), scale, 2, r.Device.(*cuda.Device).Wrap(x.Address(), x.Size())))(t)
	equal(t, must(x.Values())(t), []float32{8})
}

func (s suite) images(t *testing.T) {
	device := s.open(t)
	for _, format := range []exec.ImageFormat{
		{Type: isa.U8, Channels: 4, Width: 5},
		{Type: isa.F32, Channels: 1, Width: 5, Flat: true},
		{Type: isa.S16, Channels: 2, Width: 5, Height: 3, Depth: 2},
		{Type: isa.F16, Channels: 1, Width: 5, Layers: 3},
		{Type: isa.U32, Channels: 1, Width: 2, Height: 2, Layers: 2, Cube: true},
	} {
		image := must(device.NewImage(format))(t)
		texels, back := make([]byte, format.Bytes()), make([]byte, format.Bytes())
		for i := range texels {
			texels[i] = byte(i)
		}
		check(t, image.Write(texels))
		must(image.Texture(exec.Sampler{}))(t)
		check(t, image.Read(back))
		equal(t, back, texels)
	}
}
