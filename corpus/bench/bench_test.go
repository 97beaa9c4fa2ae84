package bench

import (
	"fmt"
	"os"
	"path"
	"testing"
	"time"

	"github.com/ptxtool/ptxtool/internal/testenv"
)

func ExampleRow() {
	// Run gives such rows.
	row := Row{Job: "fmt", Input: "large.ptx", Bytes: 4e6, Command: 40 * time.Millisecond, Peer: "ptxas", PeerTime: 300 * time.Millisecond, Speedup: 7.5}
	fmt.Println(row)
	// Output: | fmt | large.ptx | 4000 | 40 |  | ptxas | 300 | 7.5x |
}

func TestGeneratedInputsAreValid(t *testing.T) {
	s := &session{ctx: t.Context(), folder: t.TempDir()}
	for name, check := range map[string]func(string, []byte) error{
		"saxpy.ptx": verifyText, "large.ptx": verifyText, "huge-function.ptx": verifyText,
		"huge-function.ll": compileText, "kernels.ll": compileText,
	} {
		t.Run(name, func(t *testing.T) {
			if name == "kernels.ll" {
				testenv.Clang.Need(t)
			}
			if ok, err := s.prepare(name); !ok || err != nil {
				t.Fatal(ok, err)
			}
			text, err := os.ReadFile(s.path(name))
			if err != nil {
				t.Fatal(err)
			}
			if err := check(s.path(name), text); err != nil {
				t.Error(err)
			}
		})
	}
}

func BenchmarkLibrary(b *testing.B) {
	s := &session{ctx: b.Context(), folder: b.TempDir()}
	if err := s.unpack(); err != nil {
		b.Fatal(err)
	}
	for _, job := range s.textJobs() {
		if job.library == nil {
			continue
		}
		b.Run(job.name+"/"+path.Base(job.input), func(b *testing.B) {
			if ok, err := s.prepare(job.input); err != nil {
				b.Fatal(err)
			} else if !ok {
				b.Skip("this input needs clang-22")
			}
			text, _ := os.ReadFile(s.path(job.input)) // a folder has none
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if err := job.library(s.path(job.input), text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
