package reuse_test

import (
	"fmt"

	"github.com/ptxtool/ptxtool/internal/reuse"
)

func Example() {
	s := reuse.Filled(nil, 3, 7)
	fmt.Println(s, reuse.Resized(s, 2))
	fmt.Println(reuse.Zeroed(s, 2), s, reuse.Zeroed(s, 5))
	// Output:
	// [7 7 7] [7 7]
	// [0 0] [0 0 7] [0 0 0 0 0]
}
