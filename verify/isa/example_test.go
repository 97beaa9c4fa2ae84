package isa_test

import (
	"fmt"

	"github.com/ptxtool/ptxtool/verify/isa"
)

func ExampleParse() {
	m := isa.Parse("mul.wide.s32")
	for _, o := range m.Variants()[0].Operands {
		fmt.Println(o.Name, "is", o.Description())
	}
	fmt.Println(isa.Parse("mul.s32").Mistake().Message)
	// Output:
	// d is a .s64 register
	// a is a .s32 value
	// b is a .s32 value
	// mul.s32 lacks .lo, .hi or .wide
}

func ExampleMnemonic_On() {
	m := isa.Parse("cvt.rn.satfinite.e4m3x2.f32")
	for _, sm := range []uint16{86, 89, 90} {
		version, ok := m.On(isa.Target{SM: sm})
		fmt.Println(sm, version, ok)
	}
	// Output:
	// 86 0.0 false
	// 89 8.1 true
	// 90 7.8 true
}
