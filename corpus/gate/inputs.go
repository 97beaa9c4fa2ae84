package gate

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/internal/files"
	"github.com/ptxtool/ptxtool/internal/launch"
)

// findInputs expands folders. The Go files under one count as packages, and only where they mark a kernel.
func findInputs(paths []string) (modules, launches []string, err error) {
	if len(paths) == 0 || slices.Contains(paths, files.Standard) {
		return nil, nil, errors.New("the gate needs the paths of files or folders")
	}
	seen := map[string]bool{}
	for _, path := range paths {
		found, err := inputsAt(filepath.Clean(path))
		if err != nil {
			return nil, nil, err
		}
		for _, input := range found {
			absolute, err := filepath.Abs(input)
			switch {
			case err != nil:
				return nil, nil, err
			case seen[absolute]:
			case strings.EqualFold(filepath.Ext(input), launch.RecordingExtension):
				launches = append(launches, input)
			default:
				modules = append(modules, input)
			}
			seen[absolute] = true
		}
	}
	return modules, launches, nil
}

func inputsAt(path string) (inputs []string, err error) {
	found, err := files.Expand([]string{path}, ".ptx", ".ll", ".go", launch.RecordingExtension)
	if err != nil || found[0] == path {
		return found, err
	}
	for _, file := range found {
		if filepath.Ext(file) != ".go" {
			inputs = append(inputs, file)
			continue
		}
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if !strings.HasSuffix(file, "_test.go") && marksKernel(string(text)) {
			inputs = append(inputs, filepath.Dir(file))
		}
	}
	if len(inputs) == 0 {
		return nil, fmt.Errorf("%s holds no PTX, LLVM IR, Go kernel or recorded launch", path)
	}
	return inputs, nil
}

func marksKernel(goSource string) bool { return strings.Contains(goSource, "\n//ptx:kernel") }
