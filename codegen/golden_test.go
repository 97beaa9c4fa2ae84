package codegen_test

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/internal/testenv"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Each file of testdata/golden names its target as those of testdata/run do.
func TestGolden(t *testing.T) {
	paths, _ := filepath.Glob("testdata/golden/*.ll")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			src := readFile(t, path)
			target, _ := isa.ParseTarget(fromLine.FindStringSubmatch(src)[1])
			ptx := compile(t, src, codegen.Options{Target: target})
			testenv.Golden(t, strings.TrimSuffix(path, ".ll")+".ptx", string(ptx))
			if again := compile(t, strings.ReplaceAll(src, "\n", "\r\n"), codegen.Options{Target: target}); !bytes.Equal(ptx, again) {
				t.Errorf("a second time, with CRLF, the output is\n%s", again)
			}
			if target.SM >= 50 {
				assemble(t, ptx, target)
			}
		})
	}
}
