//go:build cuda

// Ptxtool-gorgonia drives a GPU through gorgonia.org/cu, for "ptxtool run --worker".
// It is a program of its own because that package ends any process that links it
// on a machine without a GPU.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/ptxtool/ptxtool/exec/cuda"
	_ "github.com/ptxtool/ptxtool/exec/cuda/gorgonia" // for cuda.Gorgonia
	"github.com/ptxtool/ptxtool/internal/launch"
)

func main() {
	if len(os.Args) != 2 || os.Args[1] == "-h" || os.Args[1] == "--help" {
		fmt.Fprintf(os.Stderr, "usage: ptxtool run --worker %s MODULE ...\n", os.Args[0])
		os.Exit(2)
	}
	if err := launch.Serve(context.Background(), cuda.Gorgonia, os.Args[1], os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "ptxtool-gorgonia:", err)
		os.Exit(2)
	}
}
