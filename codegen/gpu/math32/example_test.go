package math32_test

import (
	"fmt"

	"github.com/ptxtool/ptxtool/codegen/gpu/math32"
)

// The accuracy of each function is tested, once it is compiled, in codegen/gokernel.

func Example() {
	sigmoid := func(x float32) float32 { return 1 / (1 + math32.Exp(-x)) }
	fmt.Println(sigmoid(-200), sigmoid(0), sigmoid(2))
	// Output: 0 0.5 0.880797
}

func ExampleFMA() {
	x := float32(1 + 0x1p-20)
	fmt.Printf("%x %x\n", float32(x*x)-1, math32.FMA(x, x, -1))
	// Output: 0x1p-19 0x1.000008p-19
}
