package flow_test

import (
	"fmt"
	"testing"

	"github.com/ptxtool/ptxtool/verify"
)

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
		g := graphOf(body)
		if got := g.PeakLive(func(r verify.Register) int { return r.Type.Bits() / 32 }); got != want {
			t.Errorf("%s: got %d, want %d", body, got, want)
		}
	}
}

// Registers are followed 64 at a time.
func TestPeakLiveOfManyRegisters(t *testing.T) {
	const n = 150
	var writes, reads string
	for i := range n {
		writes += fmt.Sprintf("mov.b32 many%d, 1; setp.eq.b32 p, 1, 0; @p bra L%[1]d; trap; L%[1]d: ", i)
		reads += fmt.Sprintf("not.b32 a, many%d; ", i)
	}
	g := graphOf(fmt.Sprintf(".reg .b32 many<%d>; %s TOP: %s @p bra TOP;", n, writes, reads))
	if got := g.PeakLive(func(r verify.Register) int { return r.Type.Bits() / 32 }); got != n {
		t.Errorf("got %d, want %d", got, n)
	}
}

func ExampleGraph() {
	g := graphOf("mov.b32 a, 0; L: add.u32 a, a, 1; setp.lt.u32 p, a, 9; @p bra L; ret; trap;")
	for i, b := range g.Blocks {
		fmt.Println(i, "from", b.Preds, "to", b.Succs)
	}
	// Output:
	// 0 from [] to [1]
	// 1 from [0] to [2]
	// 2 from [1 2] to [2 3]
	// 3 from [2] to [5]
	// 4 from [] to [5]
	// 5 from [3 4] to []
}
