package codegen

import (
	"os"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/codegen/gokernel"
)

// CompilePath compiles a Go file, the Go package in a folder, or else a file of LLVM IR.
func CompilePath(path string, opts Options) (*ast.Module, error) {
	if info, err := os.Stat(path); strings.HasSuffix(path, ".go") || err == nil && info.IsDir() {
		return CompileGo(path, nil, opts)
	}
	src, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return CompileIR(path, src, opts)
}

// CompileGo compiles the kernels of the Go file or package folder at path.
// If src is not nil, it is the content of the file.
func CompileGo(path string, src []byte, opts Options) (*ast.Module, error) {
	opts, err := opts.settled()
	if err != nil {
		return nil, err
	}
	m, err := gokernel.Load(path, gokernel.Options{Source: src, AddressBits: opts.AddressBits, FastMath: opts.FastMath, NoChecks: opts.NoChecks})
	if err != nil {
		return nil, err
	}
	return Compile(m, opts)
}
