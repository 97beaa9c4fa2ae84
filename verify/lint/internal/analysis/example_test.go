package analysis_test

import (
	"fmt"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/lint/internal/analysis"
)

func ExampleFunc() {
	program, _ := verify.Parse("k.ptx", []byte(`.version 8.0 .target sm_80 .address_size 64
		.entry k() {
			.shared .align 16 .b8 tile[512];
			.reg .b32 i, a;
			.reg .pred few;
			mov.u32 i, %tid.x;
			mov.u32 a, tile;
			mad.lo.u32 a, i, 16, a;
			setp.lt.u32 few, i, 4;
			@few st.shared.u32 [a+4], i;
		}`))
	var f analysis.Func
	f.Build(program, program.Functions[0])
	store := f.Accesses[0]
	residue, _ := store.Address.Residue(16)
	fmt.Printf("threads %#b store into %s, at %d modulo 16\n", f.Crowd(store.Instr, true).Threads, f.Variable(store.Address).Name, residue)
	// Output: threads 0b1111 store into tile, at 4 modulo 16
}
