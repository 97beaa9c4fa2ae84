package flow_test

import (
	"fmt"
	"testing"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/flow"
)

func graphOf(body string) (*flow.Graph, error) {
	program, err := verify.Parse("k.ptx", []byte(".version 8.0\n.target sm_80\n.entry k() {\n.reg .b32 a, b, c; .reg .pred p;\n"+body+"}"))
	if err != nil {
		return nil, err
	}
	var g flow.Graph
	g.Build(program.Functions[0])
	return &g, nil
}

func TestPeakLive(t *testing.T) {
	for body, want := range map[string]int{
		"": 0,
		"mov.b32 a, 1; not.b32 b, a; not.b32 c, b; not.b32 a, c;":                                        1,
		"mov.b32 a, 1; mov.b32 b, 2; and.b32 c, a, a; and.b32 c, c, b;":                                  2,
		"mov.b32 a, 1; not.b32 b, a; not.b32 c, b; not.b32 a, c; not.b32 a, a;":                          1,
		"mov.b32 a, 1; L: not.b32 b, a; not.b32 c, b; setp.eq.b32 p, c, 0; @p bra L;":                    2, // a stays live around the loop
		"mov.b32 a, 1; L: not.b32 b, a; setp.eq.b32 p, b, 0; mov.b32 a, 2; @p bra L;":                    1,
		"mov.b32 a, 1; mov.b32 b, 1; setp.eq.b32 p, b, 0; @p mov.b32 a, 2; not.b32 c, a;":                2, // a guarded write may not happen
		"setp.eq.b32 p, 1, 0; @p bra L; mov.b32 a, 1; not.b32 c, a; ret; L: mov.b32 b, 1; not.b32 c, b;": 1,
	} {
		g, err := graphOf(body)
		if err != nil {
			t.Fatal(err)
		}
		if got := g.PeakLive(func(r verify.Register) int { return r.Type.Bits() / 32 }); got != want {
			t.Errorf("%s: got %d, want %d", body, got, want)
		}
	}
}

func ExampleGraph() {
	g, _ := graphOf("mov.b32 a, 0; L: add.u32 a, a, 1; setp.lt.u32 p, a, 9; @p bra L; ret; trap;")
	for i, b := range g.Blocks {
		fmt.Println(i, "from", b.Preds, "to", b.Succs)
	}
	fmt.Println(g.Order)
	// Output:
	// 0 from [] to [1]
	// 1 from [0 1] to [1 2]
	// 2 from [1] to [4]
	// 3 from [] to [4]
	// 4 from [2 3] to []
	// [0 1 2 4]
}
