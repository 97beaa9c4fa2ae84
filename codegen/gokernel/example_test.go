package gokernel_test

import (
	"fmt"

	"github.com/ptxtool/ptxtool/codegen/gokernel"
)

// Load stops at SSA. codegen.CompileGo goes all the way to PTX.
func ExampleLoad() {
	_, err := gokernel.Load("k.go", gokernel.Options{Source: []byte(`package k

//ptx:kernel
func Count(x []int) { x[0] = distinct(x) }

func distinct(x []int) int { return len(map[int]bool{x[0]: true}) }
`)})
	fmt.Println(err)
	// Output: k.go:6:53: error: a map cannot be used on a GPU: it needs a heap (in Count -> distinct) [unsupported]
}
