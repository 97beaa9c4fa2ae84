package verify

import (
	"fmt"
	"testing"

	"github.com/ptxtool/ptxtool/verify/isa"
)

func TestMinimum(t *testing.T) {
	for _, test := range []struct{ body, want string }{
		{"ret;", "2.3 for .address_size, sm_10 for "},
		{"ld.u32 r, [a];", "2.3 for .address_size, sm_20 for ld.u32"},
		{"mov.u32 r, %dynamic_smem_size;", "4.1 for %dynamic_smem_size, sm_20 for %dynamic_smem_size"},
		{"nanosleep.u32 1; redux.sync.add.u32 r, r, 1;", "7.0 for , sm_80 for redux.sync.add.u32"},
		{"discard.L2 [a], 128;", "7.4 for discard.L2, sm_80 for discard.L2"},
		{"wgmma.fence.sync.aligned;", "8.0 for , sm_90a for wgmma.fence.sync.aligned"},
		{".shared .b8 s[50000];", "8.0 for , sm_90a for over 48 KiB of .shared variables"},
	} {
		text := ".entry k() { .reg .b32 r; .reg .b64 a; " + test.body + "}"
		m, ok := mustParse(t, text).Minimum()
		if got := fmt.Sprintf("%s for %s, %s for %s", m.Version, m.VersionCause.Feature, m.Target, m.TargetCause.Feature); !ok || got != test.want {
			t.Errorf("%s: got %q, want %q", test.body, got, test.want)
		}
		if _, err := Parse("k.ptx", fmt.Appendf(nil, ".version %s .target %s .address_size 64 %s", m.Version, m.Target, text)); err != nil {
			t.Errorf("%s: with its minimum: %v", test.body, err)
		}
	}
}

func TestNoMinimum(t *testing.T) {
	const text = ".version 8.6 .target sm_90a .entry k() { wgmma.fence.sync.aligned; tcgen05.wait::ld.sync.aligned; }"
	list := Stream("k.ptx", []byte(text), Options{}, func(p *Program) {
		if m, ok := p.Minimum(); ok || len(p.MinimumNotes()) != 1 {
			t.Errorf("got %v and the notes %v, although no card has both instructions", m, p.MinimumNotes())
		}
	})
	if len(list) != 1 {
		t.Errorf("got %d errors, want one: %v", len(list), list)
	}
}

func TestArch(t *testing.T) {
	for _, test := range []struct {
		target, card string
		errors       int
	}{
		{"sm_80", "sm_120", 0},
		{"sm_90a", "sm_90", 0},
		{"sm_90a", "sm_100", 1},
		{"sm_100f", "sm_103", 0},
		{"sm_100f", "sm_120", 1},
		{"sm_90", "sm_86", 1},
		{"sm_90", "sm_75", 2},
	} {
		card, _ := isa.ParseTarget(test.card)
		if list := errorsOf(".version 9.2 .target "+test.target+" .entry k() { cp.async.wait_all; }", Options{Arch: card}); len(list) != test.errors {
			t.Errorf("%s on %s: got %d errors, want %d: %v", test.target, test.card, len(list), test.errors, list)
		}
	}
}
