package verify_test

import (
	"fmt"

	"github.com/ptxtool/ptxtool/verify"
)

const module = `.version 8.0
.target sm_90
.address_size 64
.entry sum(.param .u64 out) {
	.reg .u32 n;
	.reg .u64 p;
	redux.sync.add.u32 n, 1, 0xffffffff;
	ld.param.u64 p, [out];
	st.u32 [p], n;
}`

func ExampleParse() {
	_, err := verify.Parse("k.ptx", []byte(".version 8.0 .target sm_80\n.entry k() { .reg .f32 x; add.f32 x, x, 1; }"))
	fmt.Println(err)
	// Output: k.ptx:2:41: error: operand 3 of add.f32 must be a .f32 value, but is the integer 1 [operand-type]
}

func ExampleStream() {
	visit := func(_ *verify.Program, f *verify.Function) {
		fmt.Println(f.Name, "has", len(f.Code), "instructions and", len(f.Registers), "registers")
	}
	errors := verify.Stream("sum.ptx", []byte(module), verify.Options{Visit: visit}, nil)
	fmt.Println(len(errors), "errors")
	// Output:
	// sum has 3 instructions and 2 registers
	// 0 errors
}

func ExampleProgram_Minimum() {
	program, _ := verify.Parse("sum.ptx", []byte(module))
	minimum, _ := program.Minimum()
	fmt.Println(minimum.Version, minimum.Target, minimum.TargetCause.Feature, minimum.TargetCause.Position)
	// Output: 7.0 sm_80 redux.sync.add.u32 sum.ptx:7:2
}
