package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Oclgrind is so slow that the sanitizer is timed on this fraction of the work.
const sanitizerScale = 64

// sixKernels returns the arguments of "ptxtool run" for the launches that host.c makes at a scale.
func sixKernels(scale float64) (launches []string) {
	n, side := int(4194304/scale), int(math.Round(512/math.Cbrt(scale)))
	image, bodies := int(1024/math.Sqrt(scale)), int(4096/math.Sqrt(scale))
	add := func(kernel string, grid int, square bool, args ...string) {
		shape := fmt.Sprintf("--grid %d --block 256", grid/256)
		if square {
			shape = fmt.Sprintf("--grid %[1]d,%[1]d --block 16,16", grid/16)
		}
		launches = append(launches, fmt.Sprintf("kernels.ptx --kernel %s %s --arg s32:%d --arg %s", kernel, shape, grid, strings.Join(args, " --arg ")))
	}
	floats := func(count, seed int) string { return fmt.Sprintf("random:f32:%d:%d:0:1", count, seed) }
	add("saxpy", n, false, "f32:2.5", floats(n, 1), floats(n, 2))
	add("sgemm", side, true, floats(side*side, 1), floats(side*side, 2), fmt.Sprint("zeros:f32:", side*side))
	add("reduce", n, false, floats(n, 1), fmt.Sprint("zeros:f32:", n/256))
	add("mandelbrot", image, true, "s32:256", fmt.Sprint("f32:", 3/float64(image)), fmt.Sprint("zeros:s32:", image*image))
	add("histogram", n, false, fmt.Sprintf("random:u32:%d:1:0:255", n), "zeros:u32:256")
	add("nbody", bodies, false, floats(4*bodies, 1), fmt.Sprint("zeros:f32:", 4*bodies))
	return launches
}

func wideKernels() (launches []string) {
	for line := range strings.Lines(read("wide/launches.txt")) {
		if !strings.HasPrefix(line, "#") {
			launches = append(launches, "wide/"+line)
		}
	}
	return launches
}

func (s *session) timeLaunches() error {
	var pocl, oclgrind []string
	// Without OpenCL's headers and library, the two peers are left out.
	if _, err := s.execute([]string{find("CC", "cc"), "-O2", "-o", "host", "host.c", "-lOpenCL", "-lm"}, nil); err == nil {
		pocl = []string{s.path("host"), "-r", "3"}
		if program := find("OCLGRIND", "oclgrind"); program != "" {
			oclgrind = []string{program, "--data-races", s.path("host"), "-r", "1", "-s", fmt.Sprint(sanitizerScale)}
		}
	}
	for _, set := range []struct {
		job      string
		launches []string
		peer     string
		command  []string
	}{
		{"run", sixKernels(1), "PoCL", pocl},
		{"run", wideKernels(), "", nil},
		{"sanitize", sixKernels(sanitizerScale), "Oclgrind", oclgrind},
		{"sanitize", wideKernels(), "", nil},
	} {
		for _, launch := range set.launches {
			args := strings.Fields(launch)
			row := Row{Job: set.job, Input: args[slices.Index(args, "--kernel")+1]}
			if !s.wants(row.Job, row.Input) {
				continue
			}
			if err := s.timeLaunch(&row, args); err != nil {
				return err
			}
			if set.command != nil {
				if err := s.timePeer(&row, set.peer, set.command); err != nil {
					return err
				}
			}
			s.use(row)
		}
	}
	return nil
}

// timeLaunch takes the quickest of three launches, as host.c does.
func (s *session) timeLaunch(row *Row, args []string) (err error) {
	argv := slices.Concat([]string{s.Ptxtool, "run", "--device", "cpu", "--time", "--format", "json", "--save", "saved"}, args)
	if row.Job == "sanitize" {
		argv = append(argv, "--sanitize")
	}
	if row.Command, err = s.execute(append(argv, "--threads", "1"), nil); err != nil {
		return err
	}
	quickest := func(threads, launches int) (time.Duration, error) {
		var out bytes.Buffer
		if _, err := s.execute(append(argv, "--threads", fmt.Sprint(threads), "--repeat", fmt.Sprint(launches)), &out); err != nil {
			return 0, err
		}
		var result struct {
			Seconds      float64 `json:"kernel_seconds"`
			Instructions uint64
		}
		err := json.Unmarshal(out.Bytes(), &result)
		row.Instructions = result.Instructions
		return seconds(result.Seconds), err
	}
	if row.Library, err = quickest(1, 3); err != nil || row.Job != "run" {
		return err
	}
	launches := min(max(3, int(scalingSpan/max(row.Library, 1))), 100)
	one, err := quickest(1, launches)
	if err != nil {
		return err
	}
	two, err := quickest(2, launches)
	row.TwoThreads = one.Seconds() / two.Seconds()
	return err
}

// scalingSpan is how long launches are repeated to compare threads. A virtual
// machine can take tens of milliseconds to give a new thread a core of its own.
const scalingSpan = 500 * time.Millisecond

func (s *session) timePeer(row *Row, peer string, command []string) error {
	var out bytes.Buffer
	if _, err := s.execute(append(slices.Clip(command), row.Input), &out); err != nil {
		return err
	}
	var name string
	var took float64
	if _, err := fmt.Fscan(&out, &name, &took); err != nil {
		return fmt.Errorf("%s printed no time: %w", filepath.Base(command[0]), err)
	}
	row.Peer, row.PeerTime, row.Speedup = peer, seconds(took), took/row.Library.Seconds()
	return nil
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
