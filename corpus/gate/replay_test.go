package gate

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/internal/launch"
)

type countingLog chan struct{}

func (l countingLog) Write(text []byte) (int, error) {
	l <- struct{}{}
	return len(text), nil
}

func TestModuleIsCompiledOnceForAllItsLaunches(t *testing.T) {
	dir := t.TempDir()
	compilations := func(launches int) int {
		for i := range launches { // which take turns at two modules
			name := string(rune('a' + i%2))
			path := filepath.Join(dir, name+".ll")
			if err := os.WriteFile(path, []byte(strings.ReplaceAll("define ptx_kernel void @K() {\n ret void\n}\n", "K", name)), 0o666); err != nil {
				t.Fatal(err)
			}
			module, err := launch.Load(path, nil, "", codegen.Options{})
			if err != nil {
				t.Fatal(err)
			}
			recording, _, err := launch.Record(t.Context(), module, &launch.Spec{Grid: exec.Dim{X: 1}, Block: exec.Dim{X: 1}}, launch.Options{})
			if err == nil {
				err = recording.Save(filepath.Join(dir, fmt.Sprint(i, launch.RecordingExtension)))
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		log := make(countingLog, 1000)
		m, err := Measure(t.Context(), []string{dir}, Options{Root: dir, Compile: codegen.Options{PrintAfter: codegen.Passes()[:1], Log: log}})
		if err != nil || len(m.Errors()) > 0 {
			t.Fatal(err, m)
		}
		return len(log)
	}
	if few, many := compilations(2), compilations(8); few == 0 || many != few {
		t.Errorf("the compiler printed %d times for 2 launches, and %d times for 8", few, many)
	}
}
