package cpu_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	osexec "os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
)

// program writes random code in which a thread depends only on its index i.
type program struct {
	*rand.Rand
	strings.Builder
	statements []string
	labels     int
}

const programVariables = `.global .align 16 .b32 scratch[4096];
.func (.reg .b32 r) mix(.reg .b32 m, .reg .b32 n) { .reg .pred p; .reg .b32 k; xor.b32 r, m, n; and.b32 k, n, 3; setp.eq.u32 p, k, 0; @p ret;
	sub.u32 k, n, 1; call (k), mix, (r, k); mad.lo.u32 r, r, 3, k; }`

// In a statement, D is a register that it sets, S a register, N a register or a number, K a small number, and T a truth table.
var statements = []string{
	"mov.b32 D, N", "mov.b32 D, S", "add.u32 D, S, N", "sub.u32 D, N, S", "mul.lo.u32 D, S, N", "mad.lo.s32 D, S, N, N", "mul.hi.s32 D, S, N",
	"and.b32 D, S, N", "or.b32 D, S, N", "xor.b32 D, S, N", "shl.b32 D, S, K", "shr.u32 D, S, K", "shr.s32 D, S, K", "min.s32 D, S, N",
	"rem.u32 D, S, 7", "clz.b32 D, S", "selp.b32 D, N, S, p", "setp.lt.s32 p, S, N", "setp.hs.u32 q, S, N", "setp.eq.b32 p, S, N",
	"setp.gt.and.s32 p|q, S, N, q", "xor.pred p, p, q", "not.pred q, p", "mov.pred q, p", "@p add.u32 D, S, N", "@!q mov.b32 D, N", "@q setp.ne.u32 q, S, N",
	"mul.wide.s32 x, S, N", "mad.wide.u32 x, S, N, x", "cvt.s64.s32 x, S", "cvt.u64.u32 x, S", "cvt.u32.u64 D, x", "shr.s64 x, x, K", "add.u64 x, x, -9",
	"mov.b64 {D, _}, x", "mov.b64 x, {S, S}", "setp.lt.s64 p, x, 500", "setp.gt.u64 q, x, 500", "add.cc.u32 D, S, N; addc.u32 D, S, 0",
	"cvt.rn.f32.s32 D, S", "add.f32 D, S, S", "mul.f32 D, S, S", "fma.rn.f32 D, S, S, S", "neg.f32 D, S", "sin.approx.f32 D, S", "lg2.approx.f32 D, S", "setp.ltu.f32 p, S, S",
	"{ .reg .b32 f, g; neg.f32 f, S; fma.rn.f32 g, f, S, S; mul.f32 D, g, S; }", "{ .reg .b32 f; add.u32 f, S, N; xor.b32 D, f, S; mov.b32 D, f; }",
	"{ .reg .b32 f, g, h; sub.f32 f, S, S; neg.f32 g, S; fma.rn.f32 h, g, f, S; fma.rn.f32 D, S, S, h; sub.f32 D, S, f; add.f32 D, S, 1.5; }",
	"{ .reg .b32 f, g, h; cvt.rn.f32.s32 f, S; mul.f32 g, f, 0.3; neg.f32 h, S; fma.rn.f32 D, h, S, g; fma.rn.f32 D, S, f, S; sub.f32 D, S, S; }",
	"st.global.u32 [y], S", "ld.global.u32 D, [y]", "@p st.global.u8 [y+1], S", "ld.global.s16 D, [y+2]", "atom.global.add.u32 D, [y], N", "red.global.xor.b32 [y], N",
	"{ .reg .b32 f; ld.global.u32 f, [y]; st.global.u32 [y], S; add.u32 D, f, S; }", "{ .reg .b32 f; ld.global.u32 f, [y]; add.u32 f, f, S; st.global.u32 [y], f; }",
	"st.global.v2.u32 [z+8], {S, N}", "ld.global.v4.u32 {a, b, c, d}, [z]", "st.global.u64 [z], x", "ld.global.u64 x, [z+8]", "red.global.max.s32 [z+4], N",
	"st.local.u32 [l+4], N", "ld.local.u32 D, [l+4]", "st.local.u64 [l+8], x", "ld.local.v2.u32 {c, d}, [l+8]", "ld.local.u8 D, [l+5]",
	"{ .reg .b32 f; .reg .b64 g; and.b32 f, S, 28; cvt.u64.u32 g, f; mov.u64 out, l; add.u64 g, g, out; ld.local.u32 D, [g]; st.local.u32 [g], N; }",
	"lop3.b32 D, S, N, N, T", "@p lop3.b32 D, N, S, S, T", "bfi.b32 D, S, N, K, K", "bfi.b32 D, N, S, S, S", "sub.cc.s32 D, N, S", "@q subc.cc.u32 D, S, N", "addc.cc.s32 D, S, N",
	"mad.lo.cc.u32 D, S, N, N", "madc.hi.cc.s32 D, S, N, S", "@p madc.hi.u32 D, S, S, N", "add.cc.u64 x, x, -500", "subc.cc.u64 x, 300, x", "madc.hi.cc.u64 x, x, x, x",
	"{ .reg .b16 f; cvt.u16.u32 f, S; add.u16 f, f, -3; shr.s16 f, f, K; cvt.s32.s16 D, f; }", "and.b64 x, x, -256", "or.b64 x, x, 0xf00000000", "shl.b64 x, x, K", "mul.lo.u64 x, x, 0x100000001",
	"fma.rm.f32 D, S, S, S", "add.rz.f32 D, S, S",
	"call (D), mix, (S, N)",
}

// Every thread runs one of these together with the others. They read the shared table, which holds 4 KB.
var collectives = []string{
	"bar.sync 0; st.shared.u32 [slot], S; bar.sync 0", "bar.sync 0; @p st.shared.u32 [slot], S; bar.sync 0",
	"bar.sync 0; and.b32 e, S, 4092; add.u32 e, e, start; @q red.shared.add.u32 [e], S; bar.sync 0",
	"bar.sync 0; mad.lo.u32 e, column, 4, start; red.shared.add.u32 [e], N; bar.sync 0",
	"shfl.sync.bfly.b32 D|p, S, 1, 31, -1", "shfl.sync.up.b32 D, S, K, 0, -1", "vote.sync.ballot.b32 D, p, -1", "redux.sync.add.u32 D, S, -1", "bar.red.popc.u32 D, 0, q",
}

// These depend on the shape of the block.
var shaped = []string{
	"mov.b32 D, column", "mov.b32 D, row", "mad.lo.s32 D, row, N, column", "mad.lo.s32 D, column, N, row", "setp.lt.u32 p, column, K", "setp.ge.s32 q, row, K",
	"{ .reg .b32 f, g; and.b32 f, S, 1023; mad.lo.u32 g, f, 4, start; ld.shared.u32 D, [g]; }",
	"{ .reg .b32 f, g, h; mad.lo.u32 f, row, K, column; mad.lo.u32 g, f, 4, start; ld.shared.u32 h, [g]; add.u32 D, h, S; }",
	"{ .reg .b32 f; mad.lo.u32 f, row, 12, start; @p ld.shared.u32 D, [f+8]; }", "{ .reg .b32 f; mad.lo.u32 f, column, -8, start; ld.shared.v2.u32 {b, a}, [f+4088]; }",
	"{ .reg .b32 f; mad.lo.u32 f, column, 8, start; ld.shared.u64 x, [f]; }", "@q ld.shared.u32 D, [slot+4]",
}

func (p *program) statement(choices []string) {
	for _, c := range choices[p.IntN(len(choices))] {
		switch {
		case c == 'D':
			p.WriteByte("abcd"[p.IntN(4)])
		case c == 'S', c == 'N' && p.IntN(2) == 0:
			p.WriteByte("abcdi"[p.IntN(5)])
		case c == 'N':
			fmt.Fprint(p, [...]int{0, 1, 3, 16, 63, 100, -1, -32, 1 << 22, 1<<31 - 70}[p.IntN(10)])
		case c == 'T':
			fmt.Fprint(p, p.IntN(256))
		case c == 'K':
			fmt.Fprint(p, p.IntN(6)*p.IntN(8))
		default:
			p.WriteRune(c)
		}
	}
	if !strings.HasSuffix(p.String(), "; }") {
		p.WriteByte(';')
	}
	p.WriteByte('\n')
}

func (p *program) sequence(depth int) {
	for range 2 + p.IntN(7) {
		p.labels++
		switch label := p.labels; {
		case depth == 0 || p.IntN(4) > 0:
			p.statement(p.statements)
		case p.IntN(2) == 0:
			fmt.Fprintf(p, "@p bra other%d;\n", label)
			p.sequence(depth - 1)
			fmt.Fprintf(p, "%s bra end%d;\nother%[2]d:\n", [...]string{"", "@q"}[p.IntN(2)], label)
			p.sequence(depth - 1)
			fmt.Fprintf(p, "end%d:\n", label)
		default:
			fmt.Fprintf(p, "and.b32 left%d, %c, 3;\nagain%d:\n", depth, "abi"[p.IntN(3)], label)
			p.sequence(depth - 1)
			fmt.Fprintf(p, "%s setp.ne.u32 more, left%d, 0; sub.u32 left%[2]d, left%[2]d, 1; @more bra again%d;\nend%[3]d:\n",
				[...]string{"", fmt.Sprintf("@q bra end%d;", label)}[p.IntN(2)], depth, label)
		}
	}
}

// randomProgram has a middle that the given function writes.
func randomProgram(seed uint64, middle func(*program)) snippet {
	p := program{Rand: rand.New(rand.NewPCG(seed, 0)), statements: statements}
	p.WriteString(`.reg .b32 left<4>; .reg .pred more; .local .align 16 .b32 l[8]; st.local.v4.u32 [l], {1, i, 3, 4}; st.local.v4.u32 [l+16], {i, 0, 0, 0};
		mov.u64 x, scratch; mad.wide.u32 y, i, 4, x; mad.wide.u32 z, i, 16, x; add.u64 z, z, 8192; mov.u64 x, 1;
		mov.b32 a, i; mov.b32 b, 5; mul.lo.u32 c, i, i; sub.u32 d, 50, i; setp.lt.u32 p, i, 100; setp.ne.u32 q, b, 5;` + "\n")
	p.WriteString("add.cc.u32 e, i, -99;\n")
	middle(&p)
	p.WriteString(`mad.lo.u32 v, a, 31, b; mad.lo.u32 v, v, 31, c; mad.lo.u32 v, v, 31, d; mov.b64 {a, b}, x; ld.global.u32 c, [y];
		mad.lo.u32 v, v, 31, a; mad.lo.u32 v, v, 31, b; mad.lo.u32 v, v, 31, c; @p not.b32 v, v; @q add.u32 v, v, 1; addc.u32 v, v, v;`)
	return snippet{before: programVariables, body: p.String()}
}

// A thread that runs alone takes none of the engine's short cuts, since all its values are uniform.
func checkLockStep(t *testing.T, seed uint64) {
	s := randomProgram(seed, func(p *program) { p.sequence(3); p.sequence(2) })
	s.launch = blocks(288, 1)
	want, _, err := s.run(t, cpu.Options{Threads: 1, Trace: &cpu.Trace{Block: exec.Dim{X: -1}}})
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	for _, block := range []exec.Dim{{X: 288}, {X: 18}, {X: 16, Y: 9}, {X: 4, Y: 3, Z: 8}} {
		s.launch = exec.Launch{Grid: exec.Dim{X: 288 / block.Count()}, Block: block}
		got, _, err := s.run(t, cpu.Options{Threads: 1 + int(seed%2), Sanitize: seed%5 == 0})
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: blocks of %s give other results than single threads (error: %v)\n%s", seed, block, err, s.text())
		}
	}
}

// Indices that have been reversed twice are not affine, and the sanitizer leaves out the other short cuts.
func checkCooperation(t *testing.T, seed uint64) {
	s := randomProgram(seed, func(p *program) {
		p.statements = slices.Concat(statements, shaped, shaped, shaped)
		fmt.Fprintf(p, `.shared .align 16 .b32 table[1024]; .reg .b32 column, row, start, slot; .reg .pred going; mov.u32 column, %%tid.x; mov.u32 row, %%tid.y;
			<brev.b32 i, i; brev.b32 i, i; brev.b32 column, column; brev.b32 column, column; brev.b32 row, row; brev.b32 row, row; mov.b32 a, i; sub.u32 d, 50, i;~>
			mov.u32 start, table; mad.lo.u32 slot, t, 4, start; setp.ne.u32 going, t, 0; mov.b32 e, 0; @going bra filled;
			fill: add.u32 v, start, e; st.shared.u32 [v], e; add.u32 e, e, 4; setp.lt.u32 going, e, 4096; @going bra fill; filled: bar.sync 0;`)
		for range 4 {
			p.sequence(2)
			p.statement(collectives)
		}
	})
	block := []exec.Dim{{X: 144}, {X: 18}, {X: 16, Y: 9}, {X: 32, Y: 3}, {X: 4, Y: 3, Z: 8}, {X: 6, Y: 12}}[seed%6]
	s.launch = exec.Launch{Grid: exec.Dim{X: 2}, Block: block}
	want, _, err := s.choosing("$1").run(t, cpu.Options{Sanitize: true})
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	if got, _, err := s.choosing("$2").run(t, cpu.Options{Threads: 1 + int(seed/6%2)}); err != nil || !slices.Equal(got, want) {
		t.Fatalf("seed %d: the short cuts give other results in blocks of %s (error: %v)\n%s", seed, block, err, s.text())
	}
}

func TestLockStepMatchesSingleThreads(t *testing.T) {
	count := uint64(150)
	if testing.Short() {
		count = 15
	}
	for seed := range count {
		checkLockStep(t, seed)
		checkCooperation(t, seed)
	}
}

func FuzzLockStep(f *testing.F) {
	f.Add(uint64(1 << 20))
	f.Fuzz(func(t *testing.T, seed uint64) {
		checkLockStep(t, seed)
		checkCooperation(t, seed)
	})
}

func TestEveryVectorLevel(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("only amd64 has several levels")
	}
	if testing.Short() {
		t.Skip("it runs most tests twice more")
	}
	for _, feature := range []string{"avx512f", "avx2"} {
		again := osexec.Command(os.Args[0], "-test.short", "-test.run=ControlFlow|TestMemory$|Warps|Synchronisation|Compiled|LockStep|OutOfBounds|Misaligned")
		again.Env = append(os.Environ(), "GODEBUG=cpu."+feature+"=off")
		if output, err := again.CombinedOutput(); err != nil {
			t.Errorf("without %s: %v\n%s", feature, err, output)
		}
	}
}
