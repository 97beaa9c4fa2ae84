package cpu_test

import "testing"

// People write PTX that no compiler does.
func TestHandWrittenHabits(t *testing.T) {
	plus := func(n uint32) func(uint32) uint32 { return func(i uint32) uint32 { return i + n } }
	checkResults(t, []resultCase{
		{snippet{name: "float in a wider register", body: `mov.b64 x, -1; st.f32 [mine], 1.0; ld.global.f32 x, [mine]; st.global.f32 [mine], x; ld.u32 v, [mine];`}, always(0x3f800000)},
		{snippet{name: "address in a float register", body: `.reg .f64 f; ld.param.f64 f, [buffer]; mov.b64 x, f; sub.u64 x, mine, x; cvt.u32.u64 v, x;`}, func(i uint32) uint32 { return 4 * i }},
		{snippet{name: "generic access by name, of a register plus a number", body: `.local .align 8 .b8 l[8]; cvt.u64.u32 x, i; st.u64 [l], x + 1; ld.u64 x, [l+0]; cvt.u32.u64 v, x;`}, plus(1)},
		{snippet{name: "parameter as a variable", body: `.param .b32 kept; .reg .f32 f; mov.b32 f, i; st.param.f32 [kept], f; ld.param.f32 f, [kept]; mov.b32 v, f;`}, plus(0)},
		{snippet{name: "parameters declared far from their call", before: `.func (.param .u64 r) next(.param .u64 n);
			.func (.param .u64 r) next(.param .u64 n) { .reg .u64 a; ld.param.u64 a, [n]; add.u64 a, a, 1; st.param.u64 [r], a; ret; }`,
			body: `.param .u64 n; .param .u64 r; cvt.u64.u32 x, i; st.param.b64 [n], x; call (r), next, (n); ld.param.u64 x, [r]; cvt.u32.u64 v, x;`}, plus(1)},
		{snippet{name: "dynamic shared memory in a function", launch: withShared(8), before: `.extern .shared .align 4 .b32 dynamic[];
			.func bump() { .reg .u64 a; ld.shared.u64 a, [dynamic]; add.u64 a, a, 2; st.shared.u64 [dynamic], a; }`,
			body: `cvt.u64.u32 x, i; st.shared.u64 [dynamic], x; call bump; ld.shared.u64 x, [dynamic]; cvt.u32.u64 v, x;`}, plus(2)},
		{snippet{name: "shared variable of a function", launch: withShared(8), before: `.extern .shared .b32 dynamic[]; .shared .b32 fixed[4];
			.func (.reg .b64 r) sum(.reg .u64 n) { .shared .align 4 .u64 inner; .reg .u64 a; st.shared.u64 [inner], n; ld.shared.u64 a, [inner];
			ld.shared.u64 r, [dynamic]; add.u64 r, r, a; ld.shared.u64 a, [fixed]; add.u64 r, r, a; }`,
			body: `cvt.u64.u32 x, i; st.shared.u64 [dynamic], x; st.shared.u64 [fixed], 3; call (x), sum, (4); cvt.u32.u64 v, x;`}, plus(7)},
		{snippet{name: "constants that point at constants", before: `.const .u64 one = 1; .const .u64 two[2] = {4, 5}; .const .u64 both[2] = {one, two};`,
			body: `ld.const.u64 x, [both]; ld.const.u64 y, [both+8]; ld.const.u64 x, [x]; ld.const.u64 y, [y+8]; add.u64 x, x, y; cvt.u32.u64 v, x;`}, always(6)},
		{snippet{name: "short initialiser", before: `.global .s32 words[4] = {1}; .global .f32 floats[2][2] = {{1.0, 1.0}, {0f40000000}};`,
			body: `mov.u64 x, words; ld.global.u32 a, [x]; ld.global.u32 b, [x+12]; ld.u32 c, [floats+8]; add.u32 v, a, b; add.u32 v, v, c;`}, always(0x40000001)},
		{snippet{name: "bytes through a vector of halves", body: `.reg .v4 .u16 four; .reg .u16 h<4>; st.u32 [mine], 0x04030201; ld.global.v4.u8 {h0, h1, h2, h3}, [mine];
			mov.v4.u16 four, {h1, h2, h3, h0}; mov.v4.u16 {h2, h3, h0, h1}, four; mov.v4.u16 {h3, h0, h1, h2}, {h2, h3, h0, h1}; st.global.v4.u8 [mine], {h0, h1, h2, h3}; ld.u32 v, [mine];`}, always(0x02010403)},
		{snippet{name: "byte registers", body: `.reg .b8 n<4>; .reg .v4 .b8 four; cvt.u8.u32 n0, i; st.u8 [mine], n0; mov.b32 {n0, n1, n2, n3}, 0x81020304; mov.b32 four, 0x11223344;
			ld.u8 n0, [mine]; mov.b32 a, {n0, four.w, n1, n2}; cvt.s32.s8 b, n3; add.u32 v, a, b;`}, plus(0x02031100 - 127)},
		{snippet{name: "register of an inner block that nothing wrote", body: `{ .reg .b32 v; add.u32 v, v, 1; } add.u32 v, v, 1;`}, plus(1)},
		{snippet{name: "narrow loads into wide registers", body: `st.u32 [mine], 0x8000ff80; ld.s8 x, [mine]; ld.s32 y, [mine]; ld.global.nc.u16 z, [mine+2]; add.u64 x, x, y; add.u64 x, x, z; shr.s64 x, x, 8; cvt.u32.u64 v, x;`},
			always(0xff80017f)},
		{snippet{name: "conversion into a wider register", body: `mov.b32 a, 0x180; cvt.s8.s32 b, a; cvt.sat.u8.s32 c, a; cvt.s16.s8 x, a; cvt.u32.u64 d, x; add.u32 v, b, c; add.u32 v, v, d;`}, always(0xffffffff)},
		{snippet{name: "generic atomics", body: `st.u32 [mine], 100; atom.inc.u32 a, [mine], 101; atom.global.inc.u32 b, [mine], 101; ld.u32 c, [mine]; add.u32 v, a, b; add.u32 v, v, c;`}, always(201)},
		{snippet{name: "atomic whose results are its operands, crossed", before: `.global .align 8 .f32 pairs[256];`, body: `mov.u64 x, pairs; mad.wide.u32 x, i, 8, x; mov.f32 a, 1.0; mov.f32 b, 2.0;
			atom.global.add.v2.f32 {a, b}, [x], {b, a}; ld.global.u32 v, [x+4];`}, always(0x3f800000)},
		{snippet{name: "address of a function as a number", before: `.func (.reg .f32 r) sum(.reg .f32 m, .reg .f32 n) { add.f32 r, m, n; }`,
			body: `mov.u64 x, sum; setp.ne.u64 p, x, 0; @p add.u32 v, v, 1;`}, plus(1)},
		{snippet{name: "function that does not return", before: `.func stop() .noreturn { trap; }`, body: `setp.eq.u32 p, i, 999; @p call stop;`}, plus(0)},
		{snippet{name: "reduction over the odd lanes", body: `and.b32 a, t, 1; setp.eq.u32 p, a, 1; mov.b32 v, 0; @p redux.sync.add.u32 v, 2, 0xaaaaaaaa;`}, func(i uint32) uint32 { return i % 2 * 32 }},
		{snippet{name: "votes on constants", body: `vote.sync.ballot.b32 a, 1, 0xffffffff; vote.sync.all.pred p, 0, -1; selp.b32 v, 0, a, p; selp.b32 v, v, 0, 1;`}, always(0xffffffff)},
		{snippet{name: "matrix through a generic address", launch: blocks(1, 32), body: `.shared .align 16 .b32 tile[32]; mov.u32 a, tile; mad.lo.u32 b, t, 4, a; st.shared.u32 [b], t;
			mad.lo.u32 a, t, 16, a; cvt.u64.u32 x, a; cvta.shared.u64 x, x; setp.ge.u32 p, t, 8; @p mov.b64 x, 0; ldmatrix.sync.aligned.m8n8.x1.b16 {v}, [x];`}, plus(0)},
		{snippet{name: "cache policy", body: `createpolicy.fractional.L2::evict_last.b64 x, 1.0; st.global.L2::cache_hint.u32 [mine], i, x; ld.global.L2::cache_hint.u32 v, [mine], x;`}, plus(0)},
		{snippet{name: "elements by index", before: `.global .u32 words[3] = {7, 8, 9};`, body: `ld.global.u32 a, words[2]; mov.u64 x, words[1]; ld.global.u32 b, [x]; add.u32 v, a, b;`}, always(17)},
		{snippet{name: "chain that mixes additions and subtractions", body: `sub.cc.u32 a, 0, 0; addc.cc.u32 b, -1, 0; subc.u32 v, 5, 1;`}, always(4)},
	})
}
