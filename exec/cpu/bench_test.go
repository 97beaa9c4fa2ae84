package cpu_test

import (
	"math/rand/v2"
	"os"
	"testing"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
)

// workload is one launch. An argument that is a slice becomes a buffer.
type workload struct {
	kernel      string
	grid, block exec.Dim
	args        []any
}

func randomSlice[T float32 | float64 | uint32](count int, limit float64) []T {
	r, values := rand.New(rand.NewPCG(1, 2)), make([]T, count)
	for i := range values {
		values[i] = T(r.Float64() * limit)
	}
	return values
}

// standard returns the six kernels that the project compares with other runtimes, at 1/scale³ of their size.
func standard(scale int) []workload {
	n, side, image, bodies := 1<<22/scale/scale/scale, 512/scale, 1024/scale*2/max(2, scale), 4096/scale*2/max(2, scale)
	line, tile := exec.Dim{X: 256}, exec.Dim{X: 16, Y: 16}
	floats := func(count int) []float32 { return randomSlice[float32](count, 1) }
	return []workload{
		{"saxpy", exec.Dim{X: n / 256}, line, []any{int32(n), float32(2.5), floats(n), floats(n)}},
		{"sgemm", exec.Dim{X: side / 16, Y: side / 16}, tile, []any{int32(side), floats(side * side), floats(side * side), floats(side * side)}},
		{"reduce", exec.Dim{X: n / 256}, line, []any{int32(n), floats(n), floats(n / 256)}},
		{"mandelbrot", exec.Dim{X: image / 16, Y: image / 16}, tile, []any{int32(image), int32(256), 3 / float32(image), make([]int32, image*image)}},
		{"histogram", exec.Dim{X: n / 256}, line, []any{int32(n), randomSlice[uint32](n, 256), make([]uint32, 256)}},
		{"nbody", exec.Dim{X: bodies / 256}, line, []any{int32(bodies), floats(4 * bodies), floats(4 * bodies)}},
	}
}

func benchmark(b *testing.B, options cpu.Options, path string, workloads []workload) {
	text, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	for _, w := range workloads {
		b.Run(w.kernel, func(b *testing.B) {
			runner, err := exec.Load(cpu.New(options), path, text)
			if err != nil {
				b.Fatal(err)
			}
			args := resident(b, runner.Device, w.args)
			var best exec.Result
			for b.Loop() {
				result, err := runner.Run(b.Context(), exec.Launch{Kernel: w.kernel, Grid: w.grid, Block: w.block}, args...)
				if err != nil {
					b.Fatal(err)
				}
				if best.Elapsed == 0 || result.Elapsed < best.Elapsed {
					best = result
				}
			}
			b.ReportMetric(best.Elapsed.Seconds()*1e3, "best-ms")
			b.ReportMetric(best.Elapsed.Seconds()*1e12/float64(best.Instructions), "ps/instruction")
		})
	}
}

// resident uploads the slices among args, so that launches do not copy them.
func resident(b *testing.B, device exec.Device, args []any) (uploaded []any) {
	for _, arg := range args {
		var data []byte
		switch slice := arg.(type) {
		case []float32:
			data = exec.Bytes(slice)
		case []float64:
			data = exec.Bytes(slice)
		case []int32:
			data = exec.Bytes(slice)
		case []uint32:
			data = exec.Bytes(slice)
		default:
			uploaded = append(uploaded, arg)
			continue
		}
		buffer, err := exec.Upload(device, data)
		if err != nil {
			b.Fatal(err)
		}
		uploaded = append(uploaded, buffer)
	}
	return uploaded
}

const standardKernels = "../../corpus/bench/testdata/kernels.ptx"

func BenchmarkOneThread(b *testing.B) {
	benchmark(b, cpu.Options{Threads: 1}, standardKernels, standard(1))
}

func BenchmarkTwoThreads(b *testing.B) {
	benchmark(b, cpu.Options{Threads: 2}, standardKernels, standard(1))
}

func BenchmarkSanitizer(b *testing.B) {
	benchmark(b, cpu.Options{Sanitize: true}, standardKernels, standard(4))
}
