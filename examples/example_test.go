package examples_test

import (
	"fmt"
	"log"

	"github.com/ptxtool/ptxtool/examples"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/verify"
)

func Example() {
	text, err := examples.PTX.ReadFile("saxpy/kernels.ptx")
	if err != nil {
		log.Fatal(err)
	}
	program, err := verify.Parse("saxpy.ptx", text)
	if err != nil {
		log.Fatal(err)
	}
	kernel, err := exec.FindKernel(program, "Saxpy")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(exec.Signature(kernel))
	// Output: Saxpy(f32 a, []f32 x, []f32 y)
}
