package fuzz_test

import (
	"context"
	"fmt"

	"github.com/ptxtool/ptxtool/corpus/fuzz"
)

func ExampleChecker_Check() {
	c := &fuzz.Case{
		Grid: 1, Block: 1, Input: []byte{20, 0, 0, 0}, Want: []byte{41, 0, 0, 0},
		Source: `define ptx_kernel void @Kernel(ptr %in, ptr %out) {
			%x = load i32, ptr %in
			%y = shl i32 %x, 1
			store i32 %y, ptr %out
			ret void
		}`,
	}
	fmt.Println(fuzz.Checker{}.Check(context.Background(), c))
	// Output: word 0 of the output is 0x00000028, want 0x00000029
}
