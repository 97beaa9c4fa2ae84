package cpu_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/internal/testenv"
)

// In a faulty snippet, <wrong~right> gives the kernel and its repaired twin,
// and the line of the fault ends with "// here".
var choice = regexp.MustCompile(`<([^<>~]*)~([^<>~]*)>`)

func (s snippet) choosing(side string) snippet {
	s.before, s.body = choice.ReplaceAllString(s.before, side), choice.ReplaceAllString(s.body, side)
	return s
}

// checkFaults also compares the wording of the reports with a golden file.
func checkFaults(t *testing.T, code diag.Code, cases []snippet) {
	var reports strings.Builder
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			faulty := c.choosing("$1")
			before, _, _ := strings.Cut(faulty.text(), "// here")
			for _, options := range []cpu.Options{{Sanitize: true}, {Threads: 1}} {
				if _, _, err := c.choosing("$2").run(t, options); err != nil {
					t.Errorf("the twin faults: %v", err)
				}
				if !options.Sanitize && (code == exec.Race || code == exec.Uninitialized) {
					continue
				}
				_, _, err := faulty.run(t, options)
				faults := faultsOf(t, err)
				if line := 1 + strings.Count(before, "\n"); len(faults) != 1 || faults[0].Code != code || faults[0].Line != line {
					t.Errorf("got %v, want one %s on line %d", faults, code, line)
				}
				if options.Sanitize {
					fmt.Fprintf(&reports, "%s:\n\t%s\n", c.name, faults[0].Message)
					for _, related := range faults[0].Related {
						fmt.Fprintf(&reports, "\tline %d: %s\n", related.Line, related.Message)
					}
				}
			}
		})
	}
	testenv.Golden(t, "testdata/"+string(code)+".txt", reports.String())
}

const heap = `.extern .func (.param .b64 r) malloc(.param .b64 n); .extern .func free(.param .b64 p);`

func TestOutOfBounds(t *testing.T) {
	checkFaults(t, exec.OutOfBounds, []snippet{
		{name: "past a buffer", body: `ld.global.u32 v, [mine+<4~0>]; // here
			exit;`},
		{name: "before a buffer", body: `ld.global.u8 v, [out+<-1~0>]; // here
			exit;`},
		{name: "in the last block of a gang", launch: blocks(100, 8), body: `setp.eq.u32 p, i, 797; @p add.u64 mine, mine, <12~0>;
			st.global.u32 [mine], v; // here
			exit;`},
		{name: "null", body: `mov.u64 x, <0~mine>; ld.u32 v, [x]; // here`},
		{name: "vector half inside", before: `.global .align 16 .b32 words[<3~4>];`, body: `ld.global.v4.u32 {a, b, c, v}, [words]; // here`},
		{name: "past shared", body: `st.shared.u32 [own+<4~0>], 1; // here`},
		{name: "into the next shared array", body: `.shared .u32 next[64]; st.shared.u32 [next], 0; st.shared.u32 [own+<256~0>], 1; // here`},
		{name: "dynamic shared", before: `.extern .shared .b32 dynamic[];`, launch: exec.Launch{SharedBytes: 8}, body: `st.shared.u32 [dynamic+<8~4>], 1; // here`},
		{name: "past local", body: `.local .u32 l[4]; and.b32 a, t, <7~3>; mov.u64 x, l; mad.wide.u32 x, a, 4, x; st.local.u32 [x], 1; // here`},
		{name: "past local in all threads", body: `.local .u32 l[4]; mov.u64 x, l; st.local.u32 [x+<16~12>], 1; // here`},
		{name: "past alloca", body: `alloca.u64 x, 8; st.local.u32 [x+<8~4>], 1; // here`},
		{name: "past constant", before: `.const .u32 table[<63~64>];`, body: `mov.u64 x, table; mad.wide.u32 x, t, 4, x; ld.const.u32 v, [x]; // here`},
		{name: "write to constant", before: `.<const~global> .u32 word;`, body: `cvta.<const~global>.u64 x, word; st.u32 [x], 0; // here`},
		{name: "shared address as global", body: `cvt.u64.u32 x, own; cvta.shared.u64 x, x; st<.global~>.u32 [x], 0; // here`},
		{name: "atomic", body: `st.shared.u32 [own], 0; bar.sync 0; red.shared.add.u32 [own+<4~0>], 1; // here`},
		{name: "copy", body: `cp.async.ca.shared.global [own], [mine+<4~0>], 4; // here
			exit;`},
		{name: "after free", before: heap, body: `call (x), malloc, (4); <call free, (x);~> st.u32 [x], 1; // here`},
		{name: "freed twice", before: heap, body: `call (x), malloc, (4); <call free, (x);~> call free, (x); // here`},
		{name: "block that has ended", launch: inClusters(2), body: `mapa.shared::cluster.u32 a, own, 0; st.shared::cluster.u32 [a], 0; // here
			<~barrier.cluster.arrive; barrier.cluster.wait;>`},
		{name: "block outside the cluster", launch: inClusters(2), body: `mapa.shared::cluster.u32 a, own, <2~1>; // here`},
	})
}

func TestMisaligned(t *testing.T) {
	checkFaults(t, exec.Misaligned, []snippet{
		{name: "word", body: `ld.global.u32 v, [out+<2~4>]; // here
			exit;`},
		{name: "in odd threads", body: `and.b32 a, own, <-4~-8>; st.shared.u64 [a], 0; // here`},
		{name: "vector", body: `ld.global.v4.u32 {a, b, c, d}, [out+<8~16>]; // here
			exit;`},
		{name: "local", body: `.local .align 8 .b8 l[16]; mov.u64 x, l; st.local.u64 [x+<4~8>], 0; // here`},
		{name: "atomic", body: `red.global.add.u64 [out+<4~8>], 1; // here
			exit;`},
	})
}

func TestTraps(t *testing.T) {
	checkFaults(t, exec.Trap, []snippet{
		{name: "in a function", before: ".func check(.reg .b32 n) { .reg .pred p; setp.eq.u32 p, n, <70~700>; @p trap; } // here", body: `call check, (i);`},
		{name: "assertion", before: `.extern .func __assertfail(.param .b64 m, .param .b64 f, .param .b32 l, .param .b64 g, .param .b64 c); .global .b8 text[] = {110, 111, 0};`,
			body: `cvta.global.u64 x, text; setp.eq.u32 p, i, <3~300>; @p call __assertfail, (x, x, 12, x, 1); // here`},
		{name: "endless recursion", before: `.func down(.reg .b32 n) { .reg .pred p; .reg .b32 m; .local .b8 room[900]; st.local.u8 [room], 0;
			setp.eq.u32 p, n, 0; sub.u32 m, n, <0~1>; @!p call down, (m); } // here`, launch: blocks(1, 2), body: `call down, (100);`},
		{name: "huge alloca", launch: blocks(1, 2), body: `alloca.u64 x, <0x100000000~64>; // here`},
		{name: "wild call", before: `.func f() {}`, body: `mov.u64 x, f; add.u64 x, x, <4~0>; shape: .callprototype _ (); call x, shape; // here`},
		{name: "past a branch table", body: `and.b32 a, t, <3~1>; cases: .branchtargets end, end; brx.idx a, cases; // here
			end:`},
	})
}

func TestBarriersThatNeverComplete(t *testing.T) {
	const mbarrier = `.shared .b64 bar; setp.eq.u32 p, t, 0; `
	checkFaults(t, exec.Barrier, []snippet{
		{name: "two numbers", body: `setp.lt.u32 p, t, 32; @p bar.sync 0; // here
			@!p bar.sync <1~0>;`},
		{name: "count above the block", body: `bar.sync 1, <96~64>; // here`},
		{name: "number too high", body: `mov.b32 a, <16~15>; bar.sync a; // here`},
		{name: "mask too wide", body: `setp.lt.u32 p, t, 16; @p bar.warp.sync <-1~0xffff>; // here
			bar.sync 0;`},
		{name: "shuffle against vote", body: `setp.lt.u32 p, t, 16; @p shfl.sync.bfly.b32 a, t, 1, 31, -1; // here
			@!p <vote.sync.any.pred q, p~shfl.sync.bfly.b32 a, t, 1, 31>, -1;`},
		{name: "cluster", launch: inClusters(2), body: `setp.lt.u32 p, t, <32~64>; @p barrier.cluster.arrive; @p barrier.cluster.wait; // here
			bar.sync 0;`},
		{name: "mbarrier short of an arrival", launch: blocks(1, 32), body: mbarrier + `@p mbarrier.init.shared.b64 [bar], <33~32>; bar.sync 0; mbarrier.arrive.shared.b64 x, [bar];
			wait: mbarrier.test_wait.shared.b64 q, [bar], x; // here
			@!q bra wait;`},
		{name: "grid", launch: exec.Launch{Block: exec.Dim{X: 1}, Cooperative: true}, body: `mov.b32 a, %envreg2; mov.b32 b, %envreg1; mov.b64 x, {a, b};
			setp.eq.u32 p, i, <1~2>; @p exit; atom.release.gpu.add.u32 a, [x+4], 1;
			poll: ld.acquire.gpu.u32 a, [x+4]; // here
			setp.lt.u32 p, a, 2; @p bra poll;`},
		{name: "mbarrier not initialised", body: mbarrier + `<~@p mbarrier.init.shared.b64 [bar], 64;> bar.sync 0; mbarrier.arrive.shared.b64 x, [bar]; // here`},
	})
}

func TestRaces(t *testing.T) {
	const store = "add.u32 v, v, 1; st.shared.u32 [own], v;\n"
	const bulkLoad = `.shared .align 16 .b32 tile[4]; .shared .b64 bar; setp.eq.u32 p, t, 0; @p mbarrier.init.shared.b64 [bar], 1; @p mbarrier.arrive.expect_tx.shared.b64 _, [bar], 16;
		@p cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [out+128], 16, [bar]; mov.u64 mine, out; mov.b32 v, 0; `
	const bulkWait = `wait: mbarrier.try_wait.parity.shared.b64 q, [bar], 0; @!q bra wait;`
	gridBarrier := func(round int) string {
		return fmt.Sprintf(`red.release.gpu.global.add.u32 [arrivals], 1; poll%d: ld.acquire.gpu.global.u32 a, [arrivals]; setp.lt.u32 p, a, %d; @p bra poll%[1]d;`, round, 2*round)
	}
	checkFaults(t, exec.Race, []snippet{
		{name: "read after write", body: store + `<~bar.sync 0;> xor.b32 a, own, 128; ld.shared.u32 v, [a]; // here`},
		{name: "write after read", body: store + `bar.sync 0; xor.b32 a, own, 128; ld.shared.u32 v, [a]; <~bar.sync 0;>
			st.shared.u32 [own], v; // here`},
		{name: "write after a read by all", body: store + `bar.sync 0; ld.shared.u32 v, [s]; <bar.warp.sync -1~bar.sync 0>;
			setp.eq.u32 p, t, 0; @p st.shared.u32 [s], 99; // here`},
		{name: "different values", body: `st.shared.u32 [s], <t~7>; // here`},
		{name: "inside a warp", body: store + `<~bar.warp.sync -1;> xor.b32 a, own, 4; ld.shared.u32 v, [a]; // here`},
		{name: "across half warps", body: store + `and.b32 a, t, 16; shl.b32 a, 0xffff, a; bar.warp.sync a; xor.b32 a, own, <64~32>; ld.shared.u32 v, [a]; // here`},
		{name: "neighbouring bytes", body: `mov.u32 a, s; <shr.u32 t, t, 1;~> add.u32 a, a, t; st.shared.u8 [a], i; // here`},
		{name: "wide against narrow", body: store + `<~bar.sync 0;> and.b32 a, own, -16; ld.shared.v4.u32 {a, b, c, d}, [a]; // here`},
		{name: "arrive does not wait", body: store + `setp.lt.u32 p, t, 32; @p bar.<arrive~sync> 1, 64; @!p bar.sync 1, 64; @p ld.shared.u32 v, [own+128]; // here`},
		{name: "atomic against plain", body: store + `bar.sync 0; red.shared.add.u32 [s], 1; <~bar.sync 0;>
			ld.shared.u32 v, [s]; // here`},
		{name: "atomics before the zeroing", body: `setp.eq.u32 p, t, 0; @p st.shared.u32 [s], 0; <~bar.sync 0;>
			red.shared.add.u32 [s], 1; // here`},
		{name: "counter that only the first block zeroes", before: `.global .u32 counter;`, body: `setp.eq.u32 p, i, 0; @p st<~.volatile>.global.u32 [counter], 0; bar.sync 0;
			red.global.add.u32 [counter], 1; // here`},
		{name: "between blocks", before: `.global .u32 words[128];`, body: `mov.u64 x, words; mad.wide.u32 x, <t~i>, 4, x; st.global.u32 [x], i; // here`},
		{name: "flag without a fence", before: `.global .u32 data, flag;`, launch: blocks(2, 1), body: `setp.eq.u32 p, i, 0; @p st.global.u32 [data], 1; <~membar.gl;>
			atom.global.add.u32 a, [flag], 1; <~membar.gl;> @!p ld.global.u32 v, [data]; // here`},
		{name: "no barrier before the flag", before: `.global .u32 data[64], flag;`, body: `mov.u64 x, data; mad.wide.u32 x, t, 4, x; setp.lt.u32 p, i, 64; @p st.global.u32 [x], 1;
			membar.gl; <~bar.sync 0;> setp.eq.u32 q, t, 0; @q atom.global.add.u32 a, [flag], 1; bar.sync 0; @!p ld.global.u32 v, [x]; // here`},
		{name: "no barrier after the flag", before: `.global .u32 data[64], flag;`, body: `mov.u64 x, data; mad.wide.u32 x, t, 4, x; setp.lt.u32 p, i, 64; @p st.global.u32 [x], 1;
			bar.sync 0; setp.eq.u32 q, t, 0; @q atom.acq_rel.gpu.global.add.u32 a, [flag], 1; <bar.warp.sync -1~bar.sync 1, 64>; @!p ld.global.u32 v, [x]; // here`},
		{name: "fence before the data", before: `.global .u32 data, flag;`, launch: blocks(2, 1), body: `membar.gl; setp.eq.u32 p, i, 0; @p st.global.u32 [data], 1; <~membar.gl;>
			atom.global.add.u32 a, [flag], 1; membar.gl; @!p ld.global.u32 v, [data]; // here`},
		{name: "fence for the block only", before: `.global .u32 data, flag;`, launch: blocks(2, 1), body: `setp.eq.u32 p, i, 0; @p st.global.u32 [data], 1; membar.<cta~gl>;
			atom.global.add.u32 a, [flag], 1; membar.gl; @!p ld.global.u32 v, [data]; // here`},
		{name: "proxy fence", before: `.global .u32 data, flag;`, launch: blocks(2, 1), body: `setp.eq.u32 p, i, 0; @p st.global.u32 [data], 1; fence.<proxy.async~sc.gpu>;
			atom.global.add.u32 a, [flag], 1; membar.gl; @!p ld.global.u32 v, [data]; // here`},
		{name: "atomic for the block only", before: `.global .u32 counters[2];`, body: `mov.u64 x, counters; mov.u32 a, <0~%ctaid.x>; mad.wide.u32 x, a, 4, x;
			red.cta.global.add.u32 [x], 1; // here`},
		{name: "atomic for the block in a cluster", launch: inClusters(2), body: store + `barrier.cluster.arrive; barrier.cluster.wait; mapa.shared::cluster.u32 a, own, 0;
			atom.acq_rel.<cta~cluster>.shared::cluster.add.u32 v, [a], 1; // here
			barrier.cluster.arrive; barrier.cluster.wait;`},
		{name: "flag of another block", before: `.global .u32 data, flags[3];`, launch: blocks(3, 1), body: `setp.eq.u32 p, i, 0; @p st.global.u32 [data], 1;
			mov.u64 x, flags; mad.wide.u32 x, i, 4, x; st.release.gpu.global.u32 [x], 1;
			setp.eq.u32 p, i, 2; @p ld.acquire.gpu.global.u32 a, [flags+<4~0>]; @p ld.global.u32 v, [data]; // here`},
		{name: "flag among those of a vector", before: `.global .u32 data; .global .align 16 .u32 flags[4];`, launch: blocks(2, 1), body: `setp.eq.u32 p, i, 0; @p st.global.u32 [data], 1;
			@p st.release.gpu.global.u32 [flags+<8~4>], 1; ld.acquire.gpu.global.v2.u32 {a, b}, [flags]; ld.global.u32 v, [data]; // here`},
		{name: "counter reset before it is seen", before: `.global .u32 counter;`, launch: blocks(2, 1), body: `setp.eq.u32 p, i, 0; @p red.global.add.u32 [counter], 1; @p bra end;
			<~ld.volatile.global.u32 a, [counter]; ld.global.u32 v, [counter];> st.global.u32 [counter], 0; // here
			end:`},
		{name: "no barrier of the grid between phases", before: `.global .u32 words[2], arrivals;`, launch: blocks(2, 1), body: `mov.u64 x, words; xor.b32 a, i, 1; mad.wide.u32 y, a, 4, x; mad.wide.u32 x, i, 4, x;
			` + gridBarrier(1) + `ld.global.u32 v, [y]; <~` + gridBarrier(2) + `> add.u32 v, v, 1; st.global.u32 [x], v; // here
			red.release.gpu.global.add.u32 [arrivals], 1;`},
		{name: "matrices that differ", body: `.shared .align 16 .b32 tile[32]; and.b32 a, t, <63~31>; and.b32 b, t, 7; mov.u32 c, tile; mad.lo.u32 b, b, 16, c;
			stmatrix.sync.aligned.m8n8.x1.shared.b16 [b], {a}; // here`},
		{name: "bulk copies that differ", before: `.global .align 16 .b32 copy[4];`, launch: blocks(2, 1), body: `.shared .align 16 .b32 tile[4]; st.shared.v4.u32 [tile], {1, 2, 3, <i~4>};
			cp.async.bulk.global.shared::cta.bulk_group [copy], [tile], 16; // here`},
		{name: "bulk copy not waited for", body: bulkLoad + `bar.sync 0; <~` + bulkWait + `> ld.shared.u32 v, [tile]; // here`},
		{name: "mbarrier used as it is made", body: bulkLoad + `<~bar.sync 0;> ` + bulkWait + ` // here`},
		{name: "source of a bulk copy used again", launch: blocks(1, 64), body: `.shared .align 16 .b32 tile[4]; setp.eq.u32 p, t, 0;
			@p cp.async.bulk.global.shared::cta.bulk_group [out], [tile], 16; cp.async.bulk.commit_group; cp.async.bulk.commit_group; cp.async.bulk.wait_group.read <2~1>; bar.sync 0;
			@p st.shared.u32 [tile+12], 1; // here
			exit;`},
		{name: "late in a large grid", launch: blocks(200, 1024), body: `setp.eq.u32 p, i, 204799; @p add.u64 mine, mine, <-4096~0>;
			st.global.u32 [mine], v; // here
			exit;`},
		{name: "read that starts no swap", before: `.global .u32 words[2];`, launch: blocks(2, 1), body: `ld.global.u32 a, [words]; // here
			atom.global.cas.b32 v, [words+<4~0>], a, 7; setp.eq.u32 p, i, 0; @p st.release.gpu.global.u32 [words], 1;`},
		{name: "halves under a wide store", body: `.shared .align 8 .b16 row[8]; setp.eq.u32 p, t, 40; @p st.shared.u16 [row+<6~8>], 1;
			setp.eq.u32 p, t, 0; @p st.shared.u64 [row], 0; // here`},
		{name: "copy not waited for", body: `cp.async.ca.shared.global [own], [mine], 4; cp.async.commit_group; cp.async.wait_group <1~0>; bar.sync 0;
			ld.shared.u32 v, [own]; // here`},
		{name: "across a cluster", launch: inClusters(2), body: store + `<bar.sync 0~barrier.cluster.arrive; barrier.cluster.wait>; mapa.shared::cluster.u32 a, own, 0;
			ld.shared::cluster.u32 v, [a]; // here
			barrier.cluster.arrive; barrier.cluster.wait;`},
	})
}

func TestUninitialized(t *testing.T) {
	const printer = `.extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a); .global .b8 format[] = {37, 100, 0};`
	checkFaults(t, exec.Uninitialized, []snippet{
		{name: "stored", body: `<~st.shared.u32 [own], 1;> ld.shared.u32 v, [own]; // here`},
		{name: "only in a later block", body: `setp.lt.u32 p, i, <64~128>; @p st.shared.u32 [own], 1; ld.shared.u32 v, [own]; // here`},
		{name: "between written words", body: `and.b32 a, t, <1~0>; setp.eq.u32 p, a, 0; @p st.shared.u32 [own], 1; ld.shared.u32 v, [own]; // here`},
		{name: "decides a branch", body: `<~st.shared.u32 [own], 1;> ld.shared.u32 a, [own]; // here
			setp.eq.u32 p, a, 5; @p bra end; mov.b32 v, 1; end:`},
		{name: "is an address", body: `<~st.shared.u32 [own], 0;> ld.shared.u32 a, [own]; // here
			mad.wide.u32 mine, a, 4, mine;`},
		{name: "selected", body: `ld.shared.u32 a, [own]; // here
			setp.gt.u32 p, t, <62~63>; selp.b32 v, a, 0, p;`},
		{name: "bit field", body: `ld.shared.u32 a, [own]; // here
			and.b32 a, a, -8; or.b32 a, a, 5; st.shared.u32 [own], a; ld.shared.u32 a, [own]; and.b32 a, a, <15~7>; add.u32 v, a, 1;`},
		{name: "bits set in an uncleared word", body: `<~st.shared.u32 [own], 0;> ld.shared.u32 a, [own]; // here
			or.b32 a, a, 4; st.shared.u32 [own], a; ld.shared.u32 v, [own];`},
		{name: "byte of a local string", body: `.local .b8 l[4]; st.local.u8 [l], 1; ld.local.u8 v, [l+<1~0>]; // here`},
		{name: "padding", body: `.local .align 8 .b8 l[8]; st.local.u32 [l], 1; ld.local.v2.u32 {a, v}, [l]; // here
			<add.u32 v, v, a;~>`},
		{name: "array copied as a vector", before: `.global .align 16 .b32 copies[512];`, body: `.local .align 16 .b32 l[4]; st.local.v2.u32 [l], {1, 2}; <~st.local.u32 [l+8], 3;>
			ld.local.v4.u32 {a, b, c, d}, [l]; // here
			mov.u64 x, copies; mad.wide.u32 x, i, 16, x; st.global.v4.u32 [x], {a, b, c, d};`},
		{name: "shared array copied as a vector", before: `.global .align 16 .b32 copies[512];`, launch: blocks(2, 1), body: `.shared .align 16 .b32 row[4];
			st.shared.<u32~u64> [row], 1; st.shared.u32 [row+12], 1; ld.shared.v4.u32 {a, b, c, d}, [row]; // here
			mov.u64 x, copies; mad.wide.u32 x, i, 16, x; st.global.v4.u32 [x], {a, b, c, d};`},
		{name: "tail of a struct copied word by word", body: `.local .align 8 .b8 l[48]; st.local.<u32~u64> [l+8], 1; st.local.u16 [l+16], 1; mov.u64 x, l;
			add.u64 y, x, 16; ld.local.u32 a, [x+16]; ld.local.u32 v, [y+4]; // here`},
		{name: "two words loaded as one", body: `.local .align 8 .b32 l[2]; st.local.u32 [l], 1; ld.local.u64 x, [l]; // here
			mov.b64 {a, b}, x; add.u32 v, a, <b~a>;`},
		{name: "three halves aligned like four", before: `.global .align 8 .b32 copies[256];`, launch: blocks(2, 1), body: `.shared .align 8 .b16 row[8];
			st.shared.v2.u16 [row], {1, 2}; <~st.shared.u16 [row+4], 3;> ld.shared.v4.u16 {a, b, c, d}, [row]; // here
			mov.u64 x, copies; mad.wide.u32 x, i, 8, x; st.global.v4.u16 [x], {a, b, c, d};`},
		{name: "local", body: `.local .u32 l[2]; st.local.u32 [l], 1; ld.local.u32 v, [l+<4~0>]; // here`},
		{name: "left by an earlier call", before: `.func (.reg .b32 r) f(.reg .b32 n) { .local .u32 l; .reg .pred p; setp.ne.u32 p, n, 0; @p st.local.u32 [l], n; ld.local.u32 r, [l]; } // here`,
			body: `call (a), f, (1); call (v), f, (<0~2>);`},
		{name: "kept while the stack grows", before: `.func deep() { .local .b8 room[4096]; st.local.u8 [room], 0; }`, body: `.local .u32 l[2]; <~st.shared.u32 [own], 1;> ld.shared.u32 a, [own]; // here
			st.local.u32 [l], a; call deep; ld.local.u32 v, [l];`},
		{name: "handed to another block", launch: inClusters(2), body: `.shared .u32 unset; mov.u32 a, %cluster_ctarank; setp.eq.u32 p, a, 0; @p ld.shared.u32 v, [unset]; // here
			mapa.shared::cluster.u32 b, own, 1; @p st.shared::cluster.u32 [b], v; barrier.cluster.arrive; barrier.cluster.wait; <~@!p st.shared.u32 [own], 1;>
			barrier.cluster.arrive; barrier.cluster.wait; ld.shared::cluster.u32 v, [b]; barrier.cluster.arrive; barrier.cluster.wait;`},
		{name: "alloca", body: `stacksave.u64 z; alloca.u64 x, 4; st.local.u32 [x], 1; stackrestore.u64 z; alloca.u64 x, 4; <~st.local.u32 [x], 1;> ld.local.u32 v, [x]; // here`},
		{name: "malloc", before: heap, body: `call (x), malloc, (4); <~st.u32 [x], 1;> ld.u32 v, [x]; // here`},
		{name: "through a shuffle and memory", body: `setp.ne.u32 p, t, <5~99>; @p st.shared.u32 [own], 1; ld.shared.u32 a, [own]; // here
			shfl.sync.bfly.b32 a, a, 1, 31, -1; st.shared.u32 [own], a; ld.shared.u32 v, [own];`},
		{name: "atomic", body: `<~st.shared.u32 [own], 0;> red.shared.add.u32 [own], 1; // here`},
		{name: "swap of one byte", body: `<~st.shared.u8 [own], 0;> atom.shared.cas.b32 a, [own], 0, 1; // here`},
		{name: "bitwise atomic on one byte", body: `<~st.shared.u8 [own], 0;> atom.shared.or.b32 a, [own], 1; // here`},
		{name: "printed", before: printer, body: `<~st.shared.u32 [own], 0;> ld.shared.u32 a, [own]; // here
			.local .u32 l; st.local.u32 [l], a; cvta.global.u64 x, format; cvta.local.u64 y, l; call (v), vprintf, (x, y);`},
	})
}

func TestOnlyWhatIsReachableIsRefused(t *testing.T) {
	checkFaults(t, exec.Unsupported, []snippet{
		{name: "function without a body", before: `.extern .func elsewhere();`, body: `<~bra end;> call elsewhere; // here
			end:`},
		{name: "variable without memory", before: `.extern .global .u32 word; .func f() { .reg .b32 a; ld.global.u32 a, [word]; } // here`, body: `<call f;~>`},
	})
}

func TestFaultNamesTheSourceLine(t *testing.T) {
	_, _, err := snippet{before: `.file 1 "sum.cu"`, body: ".loc 1 17 3\ntrap;"}.run(t, cpu.Options{})
	if got := faultsOf(t, err)[0].Origin.String(); got != "sum.cu:17:3" {
		t.Errorf("the origin is %s", got)
	}
}
