package conformance

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Departure is a kind of input on which the verifier disagrees with ptxas on purpose.
type Departure struct {
	Example string // a whole module, or else a version, a target and an instruction
	Reason  string

	// pattern matches Disagreement.String. It is "" where Example is a module.
	pattern string
}

func moduleDepartures() []Departure {
	const head = ".version 8.0\n.target sm_90\n.address_size 64\n"
	return []Departure{
		// Only ptxas refuses these.
		{
			Example: ".version 8.0\n.target sm_90\n.address_size 32\n.entry k() { ret; }\n",
			Reason:  "ptxas no longer makes code for 32-bit addresses, but they are still PTX.",
		},
		{
			Example: "\ufeff" + head + ".entry k() { ret; }\n",
			Reason:  "A byte-order mark, lone CRs, trailing NULs and the banners of cuobjdump are how a file was saved, not faults in it.",
		},
		{
			Example: head + ".extern .func f();\n.entry k() { call f; }\n",
			Reason:  "A module may be linked with others, as under ptxas --compile-only.",
		},
		{
			Example: ".version 8.0\n.target sm_90a\n.address_size 64\n.entry k() .maxntid 384 .minnctapersm 1 { setmaxnreg.dec.sync.aligned.u32 240; }\n",
			Reason:  "What only the allocation of registers and frames can find is left to ptxas.",
		},

		// Only the verifier refuses these.
		{
			Example: ".version 7.0\n.target sm_90\n.address_size 64\n",
			Reason:  "ptxas holds the target to the version only once it meets a function.",
		},
		{
			Example: head + ".visible .func f(.param .u8 x) { ret; }\n",
			Reason:  "ptxas checks the calling convention of a .visible function that nothing calls only under --compile-only.",
		},
		{
			Example: head + ".entry k() { .reg .f32 f; add.f32 f, f, k; }\n",
			Reason:  "ptxas takes the name of a function for a value of most types. The verifier takes it only for an integer of the type that the mnemonic names.",
		},
		{
			Example: head + ".entry k() { .reg .b64 t, s; .reg .f32 f<4>; tex.1d.v4.f32.f32 {f0, f1, f2, f3}, [t, s, {f0}]; }\n",
			Reason:  "ptxas takes a sampler without texmode_independent, where textures bring their own.",
		},
	}
}

// In all of these but the last, ptxas assembles what has no meaning, and the verifier refuses it.
func instructionDepartures() []Departure {
	return []Departure{
		{
			"9.2 sm_90: add.finite.u32 %u32_0, %u32_1, %u32_2",
			"ptxas drops some modifiers of testp, tensormap, istypep, ldmatrix and multimem from any instruction without a word. The writer meant something by them.",
			`^\S+ \S+: \S*\.(acc::f\d+|b\dx16\w*|global_\w+|swizzle_\w+|box_dim|rank|elem\w+|fill_mode|interleave_layout|(in)?finite|(sub)?normal|(nota)?number|\w+ref|pred)\b.* we refuse: .*\[modifier]`,
		},
		{
			"9.2 sm_90: movmatrix.sync.aligned.m8n8.s4.trans.b16 %b32_0, %b32_1",
			"It also drops stray modifiers of a kind that these instructions have another of.",
			`we refuse: (\S+ does not go with the other modifiers of this (fence.proxy|mma|[a-z]+\.async)|fence\.proxy\S+ does not take \.sync_restrict|(su[a-z.]+|w?mma\S*|[a-z]+matrix|bar(rier)?\S*|cp\.\S+) does not take \.([45]d|[su][24]|b1|v[248]|x\d+|row|col|all|any|cluster|cta|gpu|sys)\b)`,
		},
		{
			"9.2 sm_90: ldmatrix.sync.aligned.m8n8.x2.b16 {%tid.x, %b32_0}, [%b64_0]",
			"In some vectors ptxas lets a special register be written, or _ be read or stand for part of a matrix.",
			`{[^}]*(%tid\.x| _|_,).* we refuse: (element \d+ .* is (_|the .u32 special)|operand \d .* is a (pair|vector))`,
		},
		{
			"9.2 sm_90: and.pred %f16x2_0, %pred_0, %pred_1",
			"In places ptxas tells a predicate or an .f16x2 from other registers only by its 32 bits.",
			`we refuse: .* is the \.(pred|f16x2) register .*\[(predicate|operand-type)]`,
		},
		{
			"9.2 sm_90: mov.v2.u32 {%u32_0, %u32_1}, 7",
			"In mov and the instructions on copies, matrices, textures, surfaces and barriers, ptxas does not always compare the length of a vector, or tell one from a scalar or a constant.",
			`^\S+ \S+: (mov|st\.async|cp|clusterlaunchcontrol|wgmma|w?mma|[a-z]+matrix|multimem|tex|tld4|txq|suld|sust|mbarrier|cvt\S+e2m1x2)\..* we refuse: .*(must be a vector of|but is a vector of|(register|e.m.(x4)? value), but is (a \d+-bit floating|the integer)).*\[operand-(kind|type)]`,
		},
		{
			"9.2 sm_90: tld4.r.cube.v4.f32.f32 {%f32_0, %f32_1, %f32_2, %f32_3}, [texture, {%f32_4, %f32_5, %f32_6, %f32_7}], 4",
			"ptxas takes any 32 bits as the depth, the layer or the new value of a tensor map's field, whatever their type.",
			`^\S+ \S+: (tex|tld4|tensormap\.replace)\..* we refuse: (operand [2-6]|element 1 of operand 2) of \S+ must be a \.[fu](32|64) value.*\[operand-type]`,
		},
		{
			"9.2 sm_90: fence.proxy.tensormap::generic.acquire.gpu [%f32_0], 128",
			"ptxas does not check the addresses of tensor maps, or all those of bulk and asynchronous copies.",
			`^\S+ \S+: (fence\.proxy|cp(\.reduce)?\.async\.bulk|st\.async|red\.async)\..* we refuse: .*(an address|absolute address|generic address)`,
		},
		{
			"9.2 sm_90: st.async.mbarrier::complete_tx::bytes.u32 [%b64_0], %u32_0",
			"ptxas lets st.async and red.async leave out the barrier that they are to signal, and lets a few others have an operand too many.",
			`we refuse: ((st|red)\.async\S+ takes 3 operands, not 2|tld4\S+cube\S+ takes|tcgen05\.mma\S+i8\S* takes 5 or 6 operands, not 7|operand 1 of mbarrier\S+wait\S+ .* is a pair)`,
		},
		{
			"9.2 sm_90: ld.shared.u32 %u32_0, [%laneid]",
			"ptxas takes some special registers as an address, though not %tid.x. The manual has them read by mov and cvt only.",
			`\[%\w+].* we refuse: .* an address in the special register `,
		},
		{
			"9.2 sm_90: bar.sync 0x100000000",
			"ptxas cuts a constant to 32 bits before it checks its range.",
			`we refuse: .* but is 4294967296 `,
		},
		{
			"1.4 sm_10: add.f64 %b64_0, %b64_1, %b64_2",
			"Below sm_13, ptxas quietly computes .f64 as .f32. The manual asks for map_f64_to_f32 in .target, and so do we.",
			`we refuse: .f64 in \S+ needs sm_13`,
		},
		{
			"8.0 sm_86: cvt.rna.tf32.f32 %b32_0, 1.5",
			"ptxas expands some instructions into others, and then fails on an operand that is allowed elsewhere, blaming an instruction that the module does not have. The verifier takes the operand.",
			`ptxas refuses: (ptxas <builtin>|Type of argument does not match formal parameter|.*Internal compiler error|.*instruction '(mov|add|st|_mma)'$)`,
		},
	}
}

var departurePatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, departure := range instructionDepartures() {
		patterns = append(patterns, regexp.MustCompile(departure.pattern))
	}
	return patterns
})

func deliberate(d Disagreement) bool {
	if opcode, _, _ := strings.Cut(d.Instr, "."); d.Ours == "" && strings.HasSuffix(d.Theirs, "'"+opcode+"'") {
		return false // ptxas blames the instruction itself
	}
	text := d.String()
	return slices.ContainsFunc(departurePatterns(), func(p *regexp.Regexp) bool { return p.MatchString(text) })
}
