package launch

import (
	"io"
	"os"
	"path/filepath"

	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/internal/files"
)

// IsSource reports whether path is for the compiler: LLVM IR, a Go file, or the folder of a Go package.
func IsSource(path string) bool {
	info, err := os.Stat(path)
	return filepath.Ext(path) == ".ll" || filepath.Ext(path) == ".go" || err == nil && info.IsDir()
}

// Load reads the PTX at path, or compiles what is there if it IsSource.
func Load(path string, stdin io.Reader, kernel string, opts codegen.Options) (*Module, error) {
	if IsSource(path) {
		return compile(path, opts)
	}
	text, err := files.Read(path, stdin)
	if err != nil {
		return nil, err
	}
	return Parse(files.Name(path), text, kernel)
}

func compile(path string, opts codegen.Options) (*Module, error) {
	opts.InputLines = true
	syntax, err := codegen.CompilePath(path, opts)
	if err != nil {
		return nil, err
	}
	m, err := Parse(path+" (as PTX)", emit.Module(syntax), "")
	if err != nil {
		return nil, err
	}
	m.Path, m.compiled = path, true
	return m, nil
}
