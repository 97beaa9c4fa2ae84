package bench

import (
	"fmt"
	"os"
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
