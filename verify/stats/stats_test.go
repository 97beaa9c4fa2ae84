package stats_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ptxtool/ptxtool/internal/testenv"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
	"github.com/ptxtool/ptxtool/verify/stats"
)

const module = `.version 8.0
.target sm_90
.address_size 64
.shared .b8 flag;
.shared .align 8 .b8 tile[16];
.extern .shared .align 16 .b8 dynamic[];
.const .f32 unused[100], weights[3];
.func helper() {
	.local .b32 frame[4];
	.reg .f32 f;
	ld.const.f32 f, [weights];
	tanh.approx.f32 f, f;
	st.shared.f32 [tile], f;
	bar.sync 2;
	ret;
}
.global .u64 table[1] = {helper};
.visible .entry big(.param .u8 a, .param .u64 b) {
	.reg .b64 x, y; .reg .b32 t; .reg .pred p;
	ld.global.u64 x, [table];
	ld.param.u64 y, [b];
	ld.shared.u8 t, [flag];
	setp.eq.u32 p, t, 0;
	@p st.shared.v2.u64 [dynamic], {x, y};
	ret;
}
.visible .entry small() { ret; }
`

func parse(t *testing.T) *verify.Program {
	program, err := verify.Parse("k.ptx", []byte(module))
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// ptxas -v gives 19 bytes. In the order of the text they would take 17.
func TestSharedVariablesLieAsPtxasPlacesThem(t *testing.T) {
	program, err := verify.Parse("k.ptx", []byte(`.version 8.0
.target sm_80
.func f();
.entry k() { .shared .align 16 .b8 a[3]; st.shared.u8 [a], 1; call f; }
.shared .align 4 .b8 m[5];
.func f() { .shared .align 8 .b8 c[1]; st.shared.u8 [c], 1; st.shared.u8 [m], 1; }`))
	if err != nil {
		t.Fatal(err)
	}
	if got := stats.Kernels(program)[0].SharedBytes; got != 19 {
		t.Errorf("got %d bytes, want 19", got)
	}
}

func TestKernels(t *testing.T) {
	want := []stats.Kernel{{
		Name: "big", Instructions: 11, Registers: 5, Predicates: 1,
		Classes:     map[stats.Class]int{stats.Memory: 6, stats.Float: 1, stats.Integer: 1, stats.Control: 2, stats.Synchronization: 1},
		SharedBytes: 24, LocalBytes: 16, ConstantBytes: 12, ParameterBytes: 16, Barriers: 3, Version: "7.0", Target: "sm_75",
	}, {
		Name: "small", Instructions: 1, Classes: map[stats.Class]int{stats.Control: 1}, Version: "2.3", Target: "sm_10",
	}}
	if diff := cmp.Diff(want, stats.Kernels(parse(t))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAssemble(t *testing.T) {
	program := parse(t)
	kernels := stats.Kernels(program)
	if err := stats.Assemble(t.Context(), testenv.Ptxas.Need(t), program, isa.Target{}, kernels); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(&stats.Machine{Arch: "sm_90", Registers: 4}, kernels[1].Machine); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func ExampleKernels() {
	program, _ := verify.Parse("k.ptx", []byte(module))
	for _, k := range stats.Kernels(program) {
		fmt.Println(k.Name, k.Instructions, k.SharedBytes, k.Target)
	}
	// Output:
	// big 11 24 sm_75
	// small 1 0 sm_10
}
