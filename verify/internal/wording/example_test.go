package wording_test

import (
	"fmt"

	"github.com/ptxtool/ptxtool/verify/internal/wording"
)

func ExampleEither() {
	fmt.Println(wording.Either([]int{4, 8, 16}))
	// Output: 4, 8 or 16
}
