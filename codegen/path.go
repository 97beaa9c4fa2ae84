package codegen

import (
	"os"

	"github.com/ptxtool/ptxtool/ast"
)

// CompilePath compiles a Go file, the Go package in a folder, or else a file of LLVM IR.
func CompilePath(path string, opts Options) (*ast.Module, error) {
	src, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return CompileIR(path, src, opts)
}
