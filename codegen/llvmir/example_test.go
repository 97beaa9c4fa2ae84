package llvmir_test

import (
	"fmt"

	"github.com/ptxtool/ptxtool/codegen/llvmir"
)

// A vector becomes a scalar for each lane.
func ExampleParse() {
	const src = `
define <2 x i32> @twice(<2 x i32> %v) {
  %sum = add nsw <2 x i32> %v, %v
  ret <2 x i32> %sum
}`
	module, err := llvmir.Parse("twice.ll", []byte(src), llvmir.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Print(module)
	// Output:
	// visible func @twice(i32, i32) i32, i32
	// b0:
	//	v0 = arg i32 0
	//	v1 = arg i32 1
	//	v2 = add i32 v0, v0 nsw
	//	v3 = add i32 v1, v1 nsw
	//	return v2, v3
}
