package gen_test

import (
	"fmt"
	"strings"

	"github.com/ptxtool/ptxtool/corpus/gen"
)

func ExampleGenerate() {
	program := gen.Generate([]byte("any bytes at all"), gen.Portable)
	fmt.Println(strings.Contains(program.LLVM(64), "define ptx_kernel void @"+gen.KernelName))
	fmt.Printf("launch %d block of %d threads on %d bytes\n", program.Grid, program.Block, len(program.Input))
	fmt.Println(len(program.Expected()) == program.OutputSize())
	// Output:
	// true
	// launch 1 block of 32 threads on 256 bytes
	// true
}
