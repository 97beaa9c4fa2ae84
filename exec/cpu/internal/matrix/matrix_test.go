package matrix_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit/unittest"
	"github.com/ptxtool/ptxtool/internal/float"
)

// Lane 5 holds columns 2 and 3 of row 1, or of the transpose.
func Example() {
	var tile [8][8]uint16
	for i := range 64 {
		tile[i/8][i%8] = uint16(10*(i/8) + i%8)
	}
	var lanes [32][2][2]uint16
	err := unittest.New().Run(32, `
		mad.wide.u32 %d0, %t, 4, %a0; ld.b32 %r0, [%d0];
		movmatrix.sync.aligned.m8n8.trans.b16 %r1, %r0;
		mad.wide.u32 %d0, %t, 8, %a1; st.v2.b32 [%d0], {%r0, %r1};`, &tile, &lanes)
	fmt.Println(lanes[5], err)
	// Output: [[12 13] [21 31]] <nil>
}

// factors returns A and the transpose of B as f16s, and their product, which is exact.
func factors(m, n, k int) (a, b []uint16, product []float32) {
	r, values := rand.New(rand.NewPCG(1, 2)), make([]float64, (m+n)*k)
	for i := range values {
		values[i] = float64(r.IntN(17) - 8)
		a = append(a, uint16(float.F16.Round(values[i], float.Nearest)))
	}
	product = make([]float32, m*n)
	for i := range m * n * k {
		product[i/k] += float32(values[i/k/n*k+i%k] * values[(m+i/k%n)*k+i%k])
	}
	return a[:m*k], a[m*k:], product
}

// storeSums stores %f0 to %f3 as the manual lays out 8 columns of D.
const storeSums = `
	shr.u32 %r8, %t, 5; and.b32 %r9, %t, 31; mad.wide.u32 %d0, %r8, 512, %a2; mad.wide.u32 %d0, %r9, 8, %d0;
	st.v2.f32 [%d0], {%f0, %f1}; st.v2.f32 [%d0+256], {%f2, %f3};`

// stage copies a row of 16 elements for each thread into tiles of 8×8, the two of a row side by side.
func stage(from string, rows, at int) string {
	return fmt.Sprintf(`
		rem.u32 %%r0, %%t, %d; mad.wide.u32 %%d0, %%r0, 32, %s; ld.v2.b64 {%%d1, %%d2}, [%%d0]; ld.v2.b64 {%%d3, %%d4}, [%%d0+16];
		mov.u32 %%r1, tile+%d; and.b32 %%r2, %%r0, -8; add.u32 %%r2, %%r2, %%r0; mad.lo.u32 %%r1, %%r2, 16, %%r1; setp.lt.u32 %%p0, %%t, %[1]d;
		@%%p0 st.shared.v2.b64 [%%r1], {%%d1, %%d2}; @%%p0 st.shared.v2.b64 [%%r1+128], {%%d3, %%d4}; fence.proxy.async; bar.sync 0;`, rows, from, at)
}

func TestProducts(t *testing.T) {
	for name, c := range map[string]struct {
		threads, m, n int
		code          string
	}{
		"mma": {32, 16, 8, stage("%a0", 16, 0) + stage("%a1", 8, 512) + `
			mov.u32 %r7, tile; mad.lo.u32 %r7, %t, 16, %r7;
			ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r0, %r2, %r1, %r3}, [%r7];
			ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%r4, %r5}, [%r7+512];
			mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%f0, %f1, %f2, %f3}, {%r0, %r1, %r2, %r3}, {%r4, %r5}, {0., 0., 0., 0.};` + storeSums},
		"wmma": {32, 32, 8, `
			wmma.load.a.sync.aligned.row.m32n8k16.f16 {%r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7}, [%a0];
			wmma.load.b.sync.aligned.col.m32n8k16.f16 {%r8, %r9, %r10, %r11, %r12, %r13, %r14, %r15}, [%a1];
			wmma.load.c.sync.aligned.row.m32n8k16.f32 {%f0, %f1, %f2, %f3, %f4, %f5, %f6, %f7}, [%a2];
			wmma.mma.sync.aligned.row.col.m32n8k16.f32.f32 {%f0, %f1, %f2, %f3, %f4, %f5, %f6, %f7}, {%r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7},
				{%r8, %r9, %r10, %r11, %r12, %r13, %r14, %r15}, {%f0, %f1, %f2, %f3, %f4, %f5, %f6, %f7};
			wmma.store.d.sync.aligned.row.m32n8k16.f32 [%a2], {%f0, %f1, %f2, %f3, %f4, %f5, %f6, %f7};`},
		"wgmma": {128, 64, 8, stage("%a0", 64, 0) + stage("%a1", 8, 2048) + `
			mov.u64 %d0, tile; shr.u64 %d0, %d0, 4; or.b64 %d0, %d0, 0x1000080000; add.u64 %d1, %d0, 128;
			wgmma.fence.sync.aligned;
			wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%f0, %f1, %f2, %f3}, %d0, %d1, 0, 1, 1, 0, 0;
			wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;` + storeSums},
	} {
		a, b, want := factors(c.m, c.n, 16)
		got := make([]float32, len(want))
		err := unittest.New().Run(c.threads, c.code, a, b, got)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

// A tensor core cuts its terms off 25 bits below the largest, and its sum towards zero.
func TestSumsAreCutOff(t *testing.T) {
	for _, c := range []struct{ factor, addend, want float32 }{
		{0x1p-13, 1, 1},           // eight terms of 2^-26 are lost one by one
		{0x1p-12, 1, 1 + 0x1p-21}, // and those of 2^-24 are kept
		{0x1p-12, -4, -4},
		{0x1p-12, 2, 2 + 0x1p-21},
	} {
		var got float32
		half := float.F16.Round(float64(c.factor), float.Nearest)
		err := unittest.New().Run(32, fmt.Sprintf(`mov.b32 %%r0, %d; mov.b32 %%f4, %d;
			mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%%f0, %%f1, %%f2, %%f3}, {%%r0, %%r0}, {%%r0}, {%%f4, %%f4, %%f4, %%f4};
			st.f32 [%%a0], %%f0;`, half<<16|half, math.Float32bits(c.addend)), &got)
		if err != nil || got != c.want {
			t.Errorf("%x: got %x, %v", c, got, err)
		}
	}
}

// With all elements 1, an element of D is the sum of its chunks' scales, each times the chunk's length.
func TestBlockScales(t *testing.T) {
	const a, sparse = "{%r0, %r0, %r0, %r0}", ", %r3, 0"
	for _, c := range []struct {
		form, b, metadata, selectA, selectB string
		ones                                uint32
		want                                [4]float32 // of lane 0
	}{
		{"mma.sync.aligned.m16n8k32.row.col.kind::mxf8f6f4.block_scale.f32.e2m1.e2m1.f32.ue8m0", "{%r0, %r0}", "", "{1, 1}", "{0, 3}", 0x08080808, [4]float32{32 << 6, 32 << 10, 32 << 7, 32 << 11}},
		{"mma.sync.aligned.m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0", "{%r0, %r0}", "", "{2, 0}", "{0, 0}", 0x22222222, [4]float32{640, 640 << 4, 640 << 1, 640 << 5}},
		{"mma.sp::ordered_metadata.sync.aligned.m16n8k128.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0", a, sparse, "{2, 0}", "{0, 0}", 0x22222222, [4]float32{640, 640 << 4, 640 << 1, 640 << 5}},
	} {
		var got [32][4]float32
		bench := unittest.New()
		bench.Target = "sm_120a"
		// Byte i of lane t scales by 2^(t+i).
		err := bench.Run(32, fmt.Sprintf(`mov.b32 %%r0, %d; mad.lo.u32 %%r1, %%t, 0x01010101, 0x8281807f; mov.b32 %%r3, 0x44444444;
			%s {%%f0, %%f1, %%f2, %%f3}, %s, %s, {0., 0., 0., 0.}%s, %%r1, %s, %%r1, %s;
			mad.wide.u32 %%d0, %%t, 16, %%a0; st.v4.f32 [%%d0], {%%f0, %%f1, %%f2, %%f3};`, c.ones, c.form, a, c.b, c.metadata, c.selectA, c.selectB), &got)
		if err != nil || got[0] != c.want {
			t.Errorf("%s: got %v, %v, want %v", c.form, got[0], err, c.want)
		}
	}
}

// Each byte of shared memory holds its own offset. The values are those of lane 5.
func TestTilesOfBytes(t *testing.T) {
	for code, want := range map[string][8]byte{
		"ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 {%r0, %r1}, [%r2];":                                   {0x41, 0x51, 0x61, 0x71, 0x49, 0x59, 0x69, 0x79},
		"ldmatrix.sync.aligned.m8n16.x2.shared.b8x16.b4x16_p64 {%r0, %r1}, [%r2];":                             {2, 1, 3, 1, 2, 9, 3, 9},
		"ldmatrix.sync.aligned.m8n16.x2.shared.b8x16.b6x16_p32 {%r0, %r1}, [%r2];":                             {0x13, 0x10, 0x11, 0x05, 0x13, 0x12, 0x19, 0x25},
		"stmatrix.sync.aligned.m16n8.x1.trans.shared.b8 [%r2], {%r0}; ld.shared.v2.b32 {%r0, %r1}, [tile+24];": {3, 19, 35, 51, 67, 83, 99, 115},
	} {
		var got [32][8]byte
		bench := unittest.New()
		bench.Target = "sm_120a"
		err := bench.Run(32, `mov.u32 %r3, tile; mad.lo.u32 %r2, %t, 16, %r3; mad.lo.u32 %r3, %t, 4, %r3;
			mad.lo.u32 %r0, %t, 0x04040404, 0x03020100; add.u32 %r1, %r0, 0x80808080; st.shared.b32 [%r3], %r0; st.shared.b32 [%r3+128], %r1; bar.sync 0;`+
			code+"mad.wide.u32 %d0, %t, 8, %a0; st.v2.b32 [%d0], {%r0, %r1};", &got)
		if err != nil || got[5] != want {
			t.Errorf("%s got %#x, %v", code, got[5], err)
		}
	}
}

func TestFaults(t *testing.T) {
	for _, c := range []struct {
		threads    int
		code, want string
	}{
		{31, "mov.b32 %r0, 0; movmatrix.sync.aligned.m8n8.trans.b16 %r0, %r0;", "barrier"},
		{32, "mov.b32 %r0, 0; stmatrix.sync.aligned.m8n8.x1.shared.b16 [tile+8], {%r0};", "misaligned"},
		{32, "wmma.load.c.sync.aligned.row.m8n8k4.f64 {%d0, %d1}, [%a0];", "out-of-bounds"},
	} {
		if err := unittest.New().Run(c.threads, c.code, make([]float64, 63)); !unittest.Is(err, c.want) {
			t.Errorf("%s: got %v, want %s", c.code, err, c.want)
		}
	}
}
