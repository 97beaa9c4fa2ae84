package cpu_test

import (
	"math/bits"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/internal/testenv"
)

type resultCase struct {
	snippet
	want func(i uint32) uint32
}

func when(condition bool, yes, no uint32) uint32 {
	if condition {
		return yes
	}
	return no
}

func always(value uint32) func(uint32) uint32 { return func(uint32) uint32 { return value } }

func checkResults(t *testing.T, cases []resultCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for mode, options := range modes {
				got, _, err := c.run(t, options)
				if err != nil {
					t.Fatalf("%s: %v", mode, err)
				}
				checkEach(t, mode, got, c.want)
			}
		})
	}
}

func checkEach(t *testing.T, mode string, got []uint32, want func(i uint32) uint32) {
	t.Helper()
	for i, value := range got {
		if value != want(uint32(i)) {
			t.Fatalf("%s: out[%d] = %#x, want %#x", mode, i, value, want(uint32(i)))
		}
	}
}

func TestControlFlow(t *testing.T) {
	const sumTo = `.func (.reg .b32 r) sum(.reg .b32 n) { .reg .pred p; .reg .b32 m;
		mov.b32 r, 0; setp.eq.u32 p, n, 0; @p ret; sub.u32 m, n, 1; call (r), sum, (m); add.u32 r, r, n; }`
	const twoFunctions = `.func (.param .b32 r) twice(.param .b32 n) { .reg .b32 a; ld.param.b32 a, [n]; add.u32 a, a, a; st.param.b32 [r], a; }
		.func (.param .b32 r) next(.param .b32 n) { .reg .b32 a; ld.param.b32 a, [n]; add.u32 a, a, 1; st.param.b32 [r], a; }
		.global .u64 table[2] = {twice, next};`
	checkResults(t, []resultCase{
		{snippet{name: "guards", body: `and.b32 a, t, 1; setp.eq.u32 p, a, 0; @p add.u32 v, v, 100; @!p mov.b32 v, 7;`},
			func(i uint32) uint32 { return when(i%2 == 0, i+100, 7) }},
		{snippet{name: "loop of each thread's own length", launch: blocks(40, 33), body: `mov.b32 v, 0; mov.b32 a, t;
			again: add.u32 v, v, a; setp.ne.u32 p, a, 0; sub.u32 a, a, 1; @p bra again;`},
			func(i uint32) uint32 { return i % 33 * (i%33 + 1) / 2 }},
		{snippet{name: "values that swap in a loop", body: `mov.b32 a, 0; mov.b32 b, i; and.b32 d, t, 3;
			again: mov.b32 c, a; mov.b32 a, b; mov.b32 b, c; setp.ne.u32 p, d, 0; sub.u32 d, d, 1; @p bra again; mov.b32 v, a;`},
			func(i uint32) uint32 { return when(i%2 == 0, i, 0) }},
		{snippet{name: "loop with two entries", body: `mov.b32 v, 0; and.b32 a, t, 1; setp.eq.u32 p, a, 0; @p bra second;
			first: add.u32 v, v, 1; second: add.u32 v, v, 10; setp.lt.u32 p, v, 25; @p bra first;`},
			func(i uint32) uint32 { return 32 + i%2 }},
		{snippet{name: "branch table", body: `rem.u32 a, t, 3; cases: .branchtargets one, two, end; brx.idx a, cases;
			one: add.u32 v, v, 1000; two: add.u32 v, v, 100; end:`},
			func(i uint32) uint32 { return i + [...]uint32{1100, 100, 0}[i%64%3] }},
		{snippet{name: "early exit", body: `setp.lt.u32 p, t, 40; @p exit; bar.sync 0;`},
			func(i uint32) uint32 { return when(i%64 < 40, 0, i) }},
		{snippet{name: "recursion", before: sumTo, body: `call (v), sum, (i);`}, func(i uint32) uint32 { return i * (i + 1) / 2 }},
		{snippet{name: "indirect call", before: twoFunctions, body: `and.b32 a, t, 1; mov.u64 x, table; mad.wide.u32 x, a, 8, x; ld.global.u64 x, [x];
			{ .param .b32 n; .param .b32 r; st.param.b32 [n], i; shape: .callprototype (.param .b32 _) _ (.param .b32 _);
			call (r), x, (n), shape; ld.param.b32 v, [r]; }`},
			func(i uint32) uint32 { return when(i%2 == 0, 2*i, i+1) }},
		{snippet{name: "struct by value", before: `.func (.param .align 4 .b8 r[12]) flip(.param .align 8 .b8 n[12]) { .reg .b32 a, b;
			ld.param.v2.b32 {a, b}, [n]; st.param.b32 [r+8], a; st.param.b32 [r], b; }`,
			body: `{ .param .align 8 .b8 n[12]; .param .align 4 .b8 r[12]; st.param.v2.b32 [n], {i, 5}; call (r), flip, (n);
			ld.param.b32 a, [r]; ld.param.b32 b, [r+8]; mul.lo.u32 v, a, b; }`}, func(i uint32) uint32 { return 5 * i }},
		{snippet{name: "barrier in a function called from two places", before: `.func meet() { barrier.sync 0; }`,
			body: `st.shared.u32 [own], i; setp.lt.u32 p, t, 9; @p call meet; @!p call meet; xor.b32 a, own, 252; ld.shared.u32 v, [a];`},
			func(i uint32) uint32 { return i ^ 63 }},
		{snippet{name: "alloca", body: `stacksave.u64 z; and.b32 a, t, 7; mad.wide.u32 y, a, 4, 4; alloca.u64 x, y, 8; add.u64 x, x, y;
			st.local.u32 [x+-4], i; alloca.u64 y, 4; st.local.u32 [y], 1; ld.local.u32 v, [x+-4]; stackrestore.u64 z;`},
			func(i uint32) uint32 { return i }},
		{snippet{name: "uniform comparisons", body: `mov.u32 a, %nctaid.x; sub.u32 a, a, 9; cvt.s64.s32 x, a; shr.s32 b, a, 40; shr.u32 v, a, 30;
			setp.lt.s32 p, b, 0; @p add.u32 v, v, 10; setp.gt.u32 p, a, 5; @p add.u32 v, v, 100; setp.ge.u64 p, x, 5; @p add.u32 v, v, 1000; setp.ge.s64 p, x, 5; @p mov.b32 v, 0;`},
			always(1113)},
		{snippet{name: "carry", body: `add.cc.u32 a, t, -10; addc.cc.u32 b, -1, 0; addc.u32 v, 4, 0;`},
			func(i uint32) uint32 { return when(i%64 >= 10, 5, 4) }},
	})
}

func TestMemory(t *testing.T) {
	same := func(i uint32) uint32 { return i }
	checkResults(t, []resultCase{
		{snippet{name: "initialisers", before: `.const .s8 small[2] = {1, -2}; .global .u32 words[] = {3, 40}; .global .u64 second = generic(words) + 4;`,
			body: `ld.const.s8 a, [small+1]; ld.global.u64 x, [second]; ld.u32 b, [x]; add.u32 v, a, b;`}, always(38)},
		{snippet{name: "one generic access in three spaces", body: `.local .u32 l; cvta.local.u64 x, l; cvt.u64.u32 y, own; cvta.shared.u64 y, y;
			rem.u32 a, t, 3; setp.eq.u32 p, a, 0; selp.b64 x, x, y, p; setp.eq.u32 p, a, 1; selp.b64 x, mine, x, p;
			st.u32 [x], i; ld.u32 v, [x]; isspacep.shared p, x; @p add.u32 v, v, 1000; isspacep.local p, x; @p add.u32 v, v, 2000;`},
			func(i uint32) uint32 { return i + [...]uint32{2000, 0, 1000}[i%64%3] }},
		{snippet{name: "local array", launch: blocks(9, 100), body: `.local .align 16 .b32 l[8]; st.local.v4.u32 [l], {0, 1, 2, 3}; st.local.v4.u32 [l+16], {i, 5, 6, t};
			and.b32 a, i, 7; mov.u64 x, l; mad.wide.u32 x, a, 4, x; ld.local.u32 v, [x]; ld.local.u8 a, [l+20]; add.u32 v, v, a;`},
			func(i uint32) uint32 { return 5 + [...]uint32{0, 1, 2, 3, i, 5, 6, i % 100}[i%8] }},
		{snippet{name: "address of a parameter", body: `mov.u64 x, buffer; ld.param.u64 y, [x]; sub.u64 y, mine, y; cvt.u32.u64 v, y;`},
			func(i uint32) uint32 { return 4 * i }},
		{snippet{name: "bytes and halves", body: `st.global.u8 [mine+1], t; st.global.u16 [mine+2], -2; ld.global.s16 x, [mine+2]; ld.global.u8 a, [mine+1];
			shr.u64 x, x, 32; cvt.u32.u64 b, x; add.u32 v, a, b;`}, func(i uint32) uint32 { return i%64 - 1 }},
		{snippet{name: "vectors", before: `.global .align 16 .b32 wide[512];`, body: `mov.u64 x, wide; mad.wide.u32 x, i, 16, x; st.global.v4.u32 [x], {1, i, 3, t};
			ld.global.v2.u64 {x, y}, [x]; mov.b64 {a, b}, x; mov.b64 {c, d}, y; mad.lo.u32 v, b, c, d;`}, func(i uint32) uint32 { return 3*i + i%64 }},
		{snippet{name: "vector registers", body: `.reg .v2 .u32 pair; mov.v2.u32 pair, {i, 2}; mov.v2.u32 {a, b}, pair; mov.v2.u32 {a, b}, {b, a}; mov.u32 c, pair.y; mad.lo.u32 v, b, c, a;`},
			func(i uint32) uint32 { return 2*i + 2 }},
		{snippet{name: "transpose", launch: exec.Launch{Block: exec.Dim{X: 16, Y: 4}}, body: `st.shared.u32 [own], i; bar.sync 0;
			mov.u32 a, %tid.x; mov.u32 b, %tid.y; mov.u32 c, s; mad.lo.u32 d, a, 4, c; ld.shared.u32 a, [d]; mad.lo.u32 d, b, 64, c; ld.shared.u32 b, [d]; mad.lo.u32 v, a, 1000, b;`},
			func(i uint32) uint32 { return (i&^63+i%16)*1000 + i&^15 }},
		{snippet{name: "three dimensions", launch: exec.Launch{Block: exec.Dim{X: 3, Y: 5, Z: 7}}}, same},
		{snippet{name: "largest block", launch: blocks(2, 1024)}, same},
		{snippet{name: "gangs with a short last one", launch: blocks(1001, 7)}, same},
		{snippet{name: "dynamic shared arrays are one", before: `.extern .shared .b32 first[]; .extern .shared .b32 second[];`, launch: exec.Launch{SharedBytes: 8},
			body: `mov.u32 a, %dynamic_smem_size; st.shared.u32 [first+4], a; bar.sync 0; ld.shared.u32 v, [second+4];`}, always(8)},
		{snippet{name: "copy with zero fill", before: `.global .u32 word = 0x11223344;`,
			body: `rem.u32 a, t, 5; cp.async.ca.shared.global [own], [word], 4, a; cp.async.wait_all; ld.shared.u32 v, [own];`},
			func(i uint32) uint32 { return 0x11223344 & (1<<(i%64%5*8) - 1) }},
	})
}

func TestWarps(t *testing.T) {
	checkResults(t, []resultCase{
		{snippet{name: "butterfly", launch: blocks(50, 32), body: `shfl.sync.bfly.b32 v, v, 5, 31, -1;`}, func(i uint32) uint32 { return i ^ 5 }},
		{snippet{name: "up in segments", body: `shfl.sync.up.b32 v|p, i, 3, 0x1800, -1; @!p mov.b32 v, 9999;`},
			func(i uint32) uint32 { return when(i%8 >= 3, i-3, 9999) }},
		{snippet{name: "down in a partial warp", launch: blocks(1, 40), body: `and.b32 a, t, -32; shfl.sync.down.b32 v, i, 1, 7, -1;`},
			func(i uint32) uint32 { return when(i%32 < 7, i+1, i) }},
		{snippet{name: "each lane its own source", body: `mul.lo.u32 a, t, 7; shfl.sync.idx.b32 v, i, a, 31, -1;`}, func(i uint32) uint32 { return i&^31 + i*7%32 }},
		{snippet{name: "one warp of two", body: `setp.lt.u32 p, t, 32; @p shfl.sync.bfly.b32 v, v, 1, 31, -1;`}, func(i uint32) uint32 { return when(i%64 < 32, i^1, i) }},
		{snippet{name: "shuffle from two places", body: `and.b32 a, t, 1; setp.eq.u32 p, a, 0; @p bra even;
			add.u32 b, i, 500; shfl.sync.bfly.b32 v, b, 1, 31, -1; bra end; even: shfl.sync.bfly.b32 v, i, 1, 31, -1; end:`},
			func(i uint32) uint32 { return when(i%2 == 0, i+501, i-1) }},
		{snippet{name: "ballot", body: `setp.lt.u32 p, t, 35; vote.sync.ballot.b32 v, !p, -1;`}, func(i uint32) uint32 { return when(i%64 < 32, 0, 0xfffffff8) }},
		{snippet{name: "all, any and uni", launch: blocks(1, 96), body: `setp.lt.u32 p, t, 35; vote.sync.all.pred q, p, -1; selp.u32 v, 1, 0, q;
			vote.sync.any.pred q, p, -1; @q add.u32 v, v, 2; vote.sync.uni.pred p, p, -1; @p add.u32 v, v, 4;`},
			func(i uint32) uint32 { return [...]uint32{7, 2, 4}[i/32] }},
		{snippet{name: "votes of half warps", body: `and.b32 a, t, 16; shl.b32 b, 0xffff, a; setp.gt.u32 p, t, 7; vote.sync.ballot.b32 v, p, b;`},
			func(i uint32) uint32 { return when(i%64 < 16, 0xff00, 0xffff<<(i&16)) }},
		{snippet{name: "match", body: `and.b32 a, t, 3; match.any.sync.b32 v, a, -1;`}, func(i uint32) uint32 { return 0x11111111 << (i % 4) }},
		{snippet{name: "redux", body: `redux.sync.max.u32 v, i, -1;`}, func(i uint32) uint32 { return i | 31 }},
		{snippet{name: "elect", body: `elect.sync _|p, -1; selp.u32 a, 1, 0, p; redux.sync.add.u32 v, a, -1;`}, always(1)},
		{snippet{name: "active mask", body: `and.b32 a, t, 2; setp.eq.u32 p, a, 0; @p bra end; activemask.b32 v; end:`},
			func(i uint32) uint32 { return when(i&2 == 0, i, 0xcccccccc) }},
		{snippet{name: "lane registers", launch: blocks(30, 48), body: `mov.u32 a, %lanemask_lt; popc.b32 a, a; mov.u32 b, %warpid; mad.lo.u32 v, b, 100, a;`},
			func(i uint32) uint32 { return i%48/32*100 + uint32(bits.OnesCount32(1<<(i%48%32)-1)) }},
	})
}

func TestSynchronisation(t *testing.T) {
	const zeroed = `st.shared.u32 [own], 0; bar.sync 0; `
	checkResults(t, []resultCase{
		{snippet{name: "barrier that counts", body: `setp.lt.u32 p, t, 41; bar.red.popc.u32 v, 0, p; bar.red.and.pred q, 0, p; @q mov.b32 v, 0;`}, always(41)},
		{snippet{name: "producer and consumer", body: `setp.lt.u32 p, t, 32; @p st.shared.u32 [own], i; @p bar.arrive 3, 64; @!p bar.sync 3, 64; @!p ld.shared.u32 v, [own+-128];`},
			func(i uint32) uint32 { return i &^ 32 }},
		{snippet{name: "spin lock inside a warp", body: zeroed + `spin: atom.acquire.cta.shared.cas.b32 a, [s], 0, 1; setp.ne.u32 p, a, 0; @p bra spin;
			ld.shared.u32 a, [s+4]; add.u32 a, a, t; st.shared.u32 [s+4], a; st.release.cta.shared.u32 [s], 0; bar.sync 0; ld.shared.u32 v, [s+4];`}, always(63 * 32)},
		{snippet{name: "baton from the last lane down", body: zeroed + `sub.u32 b, 63, t; spin: ld.volatile.shared.u32 v, [s]; setp.ne.u32 p, v, b; @p bra spin;
			add.u32 a, v, 1; st.volatile.shared.u32 [s], a;`}, func(i uint32) uint32 { return 63 - i%64 }},
		{snippet{name: "atomics on one word", body: zeroed + `red.shared.add.u32 [s], t; red.shared.max.s32 [s+4], t; atom.shared.inc.u32 a, [s+8], 9; bar.sync 0;
			ld.shared.u32 a, [s]; ld.shared.u32 b, [s+4]; ld.shared.u32 c, [s+8]; mad.lo.u32 v, b, c, a;`}, always(63*32 + 63*4)},
		{snippet{name: "tickets", launch: blocks(300, 64), before: `.global .u32 tickets;`,
			body: `atom.global.add.u32 v, [tickets], 1; mad.wide.u32 mine, v, 4, out;`}, func(i uint32) uint32 { return i }},
		{snippet{name: "atomics side by side", body: `st.global.u32 [mine], 6; and.b32 a, t, 1; setp.eq.u32 p, a, 0; @p atom.global.add.u32 v, [mine], v; ld.global.u32 a, [mine]; mad.lo.u32 v, v, 1000, a;`},
			func(i uint32) uint32 { return when(i%2 == 0, 6006+i, 1000*i+6) }},
		{snippet{name: "the last arrival of one atomic reads what the others wrote", body: zeroed + `st.global.u32 [mine], 1; atom.acq_rel.cta.shared.add.u32 a, [s], 1;
			setp.eq.u32 p, a, 63; @p ld.global.u32 a, [mine+-252]; bar.sync 0;`}, func(i uint32) uint32 { return i }},
		{snippet{name: "mbarrier", body: `.shared .b64 bar; setp.eq.u32 p, t, 0; @p mbarrier.init.shared.b64 [bar], 32; bar.sync 0;
			setp.lt.u32 p, t, 32; @p bra wait; st.shared.u32 [own], i; mbarrier.arrive.shared.b64 _, [bar]; bra end;
			wait: mbarrier.try_wait.parity.shared.b64 q, [bar], 0; @!q bra wait; ld.shared.u32 v, [own+128]; end:`}, func(i uint32) uint32 { return i | 32 }},
		{snippet{name: "a neighbour's shared memory", launch: inClusters(4), body: `st.shared.u32 [own], i; barrier.cluster.arrive; barrier.cluster.wait;
			mov.u32 a, %cluster_ctarank; xor.b32 a, a, 3; mapa.shared::cluster.u32 b, own, a; ld.shared::cluster.u32 v, [b]; barrier.cluster.arrive; barrier.cluster.wait;`},
			func(i uint32) uint32 { return i ^ 192 }},
		{snippet{name: "a bare offset is in the block's own shared memory", launch: inClusters(2), body: `st.shared.u32 [own], i; and.b32 a, own, 0xffffff; ld.shared.u32 v, [a];`},
			func(i uint32) uint32 { return i }},
	})
}

// A GPU finishes these although they race, and so must we, for the sanitizer to say so.
func TestSpinningOnWeakLoadsEnds(t *testing.T) {
	for _, s := range []snippet{
		{name: "in a block", body: `setp.eq.u32 p, t, 63; @p bra set; spin: ld.shared.u32 v, [s]; setp.eq.u32 p, v, 0; @p bra spin; set: mov.b32 v, 1; st.shared.u32 [s], v;`},
		{name: "for a later block", before: `.global .u32 flag;`, launch: blocks(2, 1), body: `.shared .b8 keeps; st.shared.u8 [keeps], 0; setp.eq.u32 p, i, 1; @p bra set;
			spin: ld.global.cg.u32 v, [flag]; setp.eq.u32 p, v, 0; @p bra spin; set: mov.b32 v, 1; st.global.u32 [flag], v;`},
	} {
		got, _, err := s.run(t, cpu.Options{Threads: 1})
		if err != nil {
			t.Fatalf("%s: %v", s.name, err)
		}
		checkEach(t, s.name, got, always(1))
	}
}

// This too is a race, in which a GPU reads for a whole warp before it writes.
func TestOneWarpShiftsInLockStep(t *testing.T) {
	s := snippet{launch: blocks(3, 64), body: `.shared .u32 row[65]; mov.u32 c, row; mad.lo.u32 c, t, 4, c; st.shared.u32 [c], t; bar.sync 0;
		ld.shared.u32 d, [c]; add.u32 e, d, 100; st.shared.u32 [c+4], e; bar.sync 0; ld.shared.u32 v, [c+4];`}
	got, _, err := s.run(t, cpu.Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	checkEach(t, "shift", got, func(i uint32) uint32 { return i%64 + 100 })
}

func TestCompiledKernels(t *testing.T) {
	text, err := os.ReadFile("testdata/features.ptx")
	if err != nil {
		t.Fatal(err)
	}
	for mode, options := range modes {
		runner, err := exec.Load(cpu.New(options), "features.ptx", text)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range runner.Module.Program().Functions {
			if !f.Kernel {
				continue
			}
			launch, out := blocks(4, 64), make([]uint32, 256)
			launch.Kernel, launch.Cooperative = f.Name, strings.HasPrefix(f.Name, "cooperative")
			if _, err := runner.Run(t.Context(), launch, out); err != nil {
				t.Fatalf("%s, %s: %v", f.Name, mode, err)
			}
			checkEach(t, f.Name+", "+mode, out, func(i uint32) uint32 { return 3 * i })
		}
	}
}

func TestNarrowAddresses(t *testing.T) {
	const text = `.version 6.0
.target sm_50
.const .u32 table[2] = {10, 20};
.global .u32 pointer = generic(table) + 4;
.entry k(.param .u32 out) {
	.reg .b32 t, a, b, c; .shared .u32 s[4]; .local .u32 l;
	mov.u32 t, %tid.x; ld.global.u32 a, [pointer]; ld.u32 a, [a]; add.u32 a, a, t;
	cvta.local.u32 b, l; st.u32 [b], a; ld.local.u32 a, [l];
	cvta.shared.u32 b, s; mad.lo.u32 b, t, 4, b; st.u32 [b], a; bar.sync 0; xor.b32 b, b, 12; ld.u32 a, [b];
	ld.param.u32 c, [out]; mad.lo.u32 c, t, 4, c; st.global.u32 [c], a;
}`
	for mode, options := range modes {
		runner, err := exec.Load(cpu.New(options), "k.ptx", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		out := make([]uint32, 4)
		if _, err := runner.Run(t.Context(), blocks(1, 4), out); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff([]uint32{23, 22, 21, 20}, out); diff != "" {
			t.Errorf("%s (-want +got):\n%s", mode, diff)
		}
		if _, err := runner.Run(t.Context(), blocks(1, 4), out[:3]); faultsOf(t, err)[0].Code != exec.OutOfBounds {
			t.Errorf("%s: a short buffer gives %v", mode, err)
		}
	}
}

func TestPrintfComesInOrder(t *testing.T) {
	var printed strings.Builder
	s := snippet{
		before: `.extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a); .global .b8 format[] = {37, 100, 32, 0};`,
		body:   `.local .u32 l; st.local.u32 [l], i; cvta.global.u64 x, format; cvta.local.u64 y, l; call (v), vprintf, (x, y);`,
		launch: exec.Launch{Grid: exec.Dim{X: 3}, Block: exec.Dim{X: 2}, Stdout: &printed},
	}
	got, _, err := s.run(t, cpu.Options{Threads: 3})
	if err != nil || printed.String() != "0 1 2 3 4 5 " {
		t.Fatalf("printed %q, with error %v", printed.String(), err)
	}
	checkEach(t, "arguments used", got, always(1))
}

func TestCountersOfManyWorkers(t *testing.T) {
	const spread = `and.b32 a, i, 63; mad.wide.u32 x, a, 4, out; red.global.add.u32 [x], 1; `
	for name, c := range map[string]resultCase{
		"side by side": {snippet{body: `mad.wide.u32 x, t, 4, out; red.global.add.u32 [x], t; exit;`}, func(i uint32) uint32 { return when(i < 64, 200*i, 0) }},
		"scattered":    {snippet{body: spread + `atom.add.s32 a, [out+256], -1; exit;`}, func(i uint32) uint32 { return when(i < 64, 200, when(i == 64, 1<<32-12800, 0)) }},
		"read back":    {snippet{body: `red.global.add.u32 [mine], i; red.global.add.u32 [mine], 2; ld.global.u32 v, [mine]; mul.lo.u32 v, v, 3;`}, func(i uint32) uint32 { return 3 * (i + 2) }},
		"spun on": {snippet{before: `.global .u32 arrived;`, body: `setp.eq.u32 p, i, 0; @p bra spin; red.global.add.u32 [arrived], 1; bra end;
			spin: ld.global.cg.u32 a, [arrived]; setp.lt.u32 p, a, 12799; @p bra spin; end: .shared .b8 keeps; st.shared.u8 [keeps], 0;`}, func(i uint32) uint32 { return i }},
	} {
		if name == "spun on" && testenv.RaceDetector {
			continue // this kernel races on purpose
		}
		c.launch = blocks(200, 64)
		got, _, err := c.run(t, cpu.Options{Threads: 3})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		checkEach(t, name, got, c.want)
	}
}
