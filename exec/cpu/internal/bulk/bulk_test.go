package bulk_test

import (
	"fmt"
	"testing"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit/unittest"
)

const (
	fill   = "st.shared.v4.u32 [tile], {5, 6, 7, 8};"
	store  = "cp.async.bulk.global.shared::cta.bulk_group"
	finish = "; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
)

func Example() {
	x := []uint32{10, 20, 30, 40}
	err := unittest.New().Run(1, fill+"cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%a0], [tile], 16"+finish, x)
	fmt.Println(x, err)
	// Output: [15 26 37 48] <nil>
}

func TestCopies(t *testing.T) {
	// received waits for the bytes that an instruction sends to the tile, and stores that.
	received := func(bytes int, instruction, operands string) string {
		return fmt.Sprintf(`mbarrier.init.shared.b64 [barrier], 1; mbarrier.arrive.expect_tx.shared.b64 _, [barrier], %d;
			%s.mbarrier::complete_tx::bytes%s, [barrier];
			mbarrier.test_wait.parity.shared.b64 %%p0, [barrier], 0; @%%p0 %s [%%a0], [tile], 16`, bytes, instruction, operands, store)
	}
	unchanged := [4]uint32{1, 2, 9, 9}
	for _, c := range []struct {
		code  string
		want  [4]uint32
		fault string
	}{
		{store + " [%a0], [tile], 16", [4]uint32{5, 6, 7, 8}, ""},
		{store + ".cp_mask [%a0], [tile], 16, 0x0f0f", [4]uint32{5, 2, 7, 9}, ""},
		{"cp.reduce.async.bulk.global.shared::cta.bulk_group.min.s32 [%a0], [tile], 16", [4]uint32{1, 2, 7, 8}, ""},
		{"mov.u32 %r0, tile; st.bulk.weak.shared::cta [%r0+8], 8, 0;" + store + " [%a0], [tile], 16", [4]uint32{5, 6, 0, 0}, ""},
		{received(8, "st.async.weak.shared::cluster", ".v2.u32 [tile+8], {3, 4}"), [4]uint32{5, 6, 3, 4}, ""},
		{received(4, "red.async.relaxed.cluster.shared::cluster", ".add.u32 [tile], 2"), [4]uint32{7, 6, 7, 8}, ""},
		{received(8, "st.async.weak.shared::cluster", ".u32 [tile], 3"), unchanged, ""}, // half the bytes never come
		{received(32, "cp.async.bulk.shared::cta.global", ".ignore_oob [tile], [%a0], 32, 4, 15"), unchanged, "out-of-bounds"},
		{received(16, "cp.async.bulk.shared::cta.global", ".ignore_oob [tile], [%a0], 16, 4, 8"), [4]uint32{5, 2, 7, 8}, ""},
		{store + " [%a0], [tile], 32", unchanged, "out-of-bounds"},
		{store + " [%a0], [tile+8], 16", unchanged, "misaligned"},
		{"mov.u32 %r0, 8;" + store + " [%a0], [tile], %r0", unchanged, "trap: a bulk copy moves a multiple of 16 bytes"},
	} {
		got, bench := unchanged, unittest.New()
		bench.Target = "sm_100a"
		if err := bench.Run(1, fill+c.code+finish, &got); !unittest.Is(err, c.fault) || got != c.want {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}
