package lint_test

import (
	"fmt"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/lint"
)

func ExampleCheck() {
	program, _ := verify.Parse("k.ptx", []byte(`.version 8.0 .target sm_80 .address_size 64
.entry k() {
	.shared .align 4 .b8 tile[16];
	st.shared.u32 [tile+16], 7;
}`))
	for _, warning := range lint.Check(program, lint.Options{}) {
		fmt.Println(warning)
	}
	// Output: k.ptx:4:2: warning: st.shared.u32 writes bytes 16 to 19 of tile, which has 16 [offset-out-of-bounds]
}
