package tensor_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit/unittest"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// run runs code with a map of a tensor that counts from 1 in %a0, and returns the tensor and the memory at %a1.
func run(m exec.TensorMap, code string, outWords int) (tensor, out []uint32, err error) {
	bench := unittest.New()
	for i := range 128 {
		tensor = append(tensor, uint32(i+1))
	}
	memory := unittest.Must(exec.CopySlice(bench, tensor))
	m.Buffer, m.Type, out = memory, isa.U32, make([]uint32, outWords)
	err = bench.Run(1, code, unittest.Must(bench.EncodeTensorMap(m)), out)
	return unittest.Must(memory.Values()), out, err
}

// load makes a copy of so many words, and waits for them.
func load(form, operands string, words int) string {
	return fmt.Sprintf(`
		mbarrier.init.shared.b64 [barrier], 1; mbarrier.arrive.expect_tx.shared.b64 _, [barrier], %[3]d;
		cp.async.bulk.tensor.%[1]s.shared::cluster.global.mbarrier::complete_tx::bytes %[2]s;
	wait:
		mbarrier.try_wait.parity.shared.b64 %%p0, [barrier], 0; @!%%p0 bra wait;
		cp.async.bulk.global.shared::cta.bulk_group [%%a1], [tile], %[3]d; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;`, form, operands, 4*words)
}

// What lies outside the tensor loads as zero.
func Example() {
	_, tile, err := run(exec.TensorMap{Dims: []int64{8, 16}, Box: []int{8, 2}}, load("2d", "[tile], [%a0, {4, 15}], [barrier]", 16), 16)
	fmt.Println(tile, err)
	// Output: [125 126 127 128 0 0 0 0 0 0 0 0 0 0 0 0] <nil>
}

func TestLoads(t *testing.T) {
	for _, c := range []struct {
		exec.TensorMap
		form, place string
		want        []uint32 // the first word of each 16 bytes
	}{
		{exec.TensorMap{Dims: []int64{8, 16}, Box: []int{4, 5}, Steps: []int{1, 2}}, "2d", "{4, -2}], [barrier]", []uint32{0, 5, 21}},
		{exec.TensorMap{Dims: []int64{4, 4, 8}, Box: []int{4, 2, 2}}, "3d", "{0, 3, 1}], [barrier]", []uint32{29, 0, 45, 0}},
		{exec.TensorMap{Dims: []int64{8, 16}, Box: []int{8, 6}, Swizzle: 32}, "2d", "{0, 0}], [barrier]", []uint32{1, 5, 9, 13, 17, 21, 25, 29, 37, 33, 45, 41}},
		{
			exec.TensorMap{Dims: []int64{4, 4, 8}, Im2col: &exec.Im2col{Lower: []int{-1}, Upper: []int{-1}, Channels: 4, Pixels: 5}},
			"3d.im2col", "{0, 1, 0}], [barrier], {2}", []uint32{13, 0, 21, 25, 29},
		},
	} {
		_, tile, err := run(c.TensorMap, load(c.form, "[tile], [%a0, "+c.place, 4*len(c.want)), 4*len(c.want))
		var got []uint32
		for chunk := range slices.Chunk(tile, 4) {
			got = append(got, chunk[0])
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}

func TestStores(t *testing.T) {
	const (
		fill   = "st.shared.v4.u32 [tile], {7, 7, 7, 7};"
		store  = "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group "
		finish = "; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
	)
	for _, c := range []struct {
		code  string
		last  uint32
		fault string
	}{
		{store + "[%a0, {4, 15}], [tile]", 7, ""},
		{"cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [%a0, {4, 15}], [tile]", 135, ""},
		{"tensormap.replace.tile.global_dim.b1024.b32 [%a0], 1, 15;" + store + "[%a0, {4, 15}], [tile]", 128, ""},
		{store + "[%a0, {4, -1}], [tile]", 128, "out-of-bounds"},
		{store + "[%a0, {1, 0}], [tile]", 128, "misaligned"},
		{store + "[%a0, {4, 0}], [tile+16]", 128, "misaligned"},
		{store + "[%a1, {4, 0}], [tile]", 128, "trap: this memory holds no tensor map"},
		{"cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%a0, {0}], [tile]", 128, "trap: the tensor map has 2 axes"},
	} {
		tensor, _, err := run(exec.TensorMap{Dims: []int64{8, 16}, Box: []int{8, 2}}, fill+c.code+finish, 32)
		if !unittest.Is(err, c.fault) || tensor[127] != c.last {
			t.Errorf("%+v: got %d, %v", c, tensor[127], err)
		}
	}
}
