package conformance

import (
	"regexp"
	"slices"
	"sync"
)

// Departure is a kind of instruction on which the verifier disagrees with ptxas on purpose.
type Departure struct {
	Example string // for sm_100a and PTX 9.2
	Reason  string

	// pattern matches Disagreement.String.
	pattern string
}

// Departures returns every deliberate departure that concerns instructions.
func Departures() []Departure {
	return []Departure{
		{
			"add.finite.u32 %u32_0, %u32_1, %u32_2",
			"ptxas drops some modifiers of testp, tensormap, istypep, ldmatrix and multimem from any instruction without a word. The writer meant something by them.",
			`we refuse: (\S+ does not take \.(acc::f\d+|b\dx16\w*|global_\w+|swizzle_\w+|box_dim|rank|elem\w+|fill_mode|interleave_layout|(in)?finite|(sub)?normal|(nota)?number|\w+ref|pred)$|\.(acc::f\d+|b\dx16\w*|pred|\w+ref) does not go)`,
		},
		{
			"tcgen05.shift.cta_group::1.down [%b32_0]; tcgen05.shift.cta_group::2.down [%b32_0]",
			"ptxas finds a mix of .cta_group only when it makes machine code, and gives no line.",
			`we refuse: \S+ uses .cta_group`,
		},
		{
			"add.f64 %b64_0, %b64_1, %b64_2",
			"Below sm_13, ptxas quietly computes .f64 as .f32. The manual asks for map_f64_to_f32 in .target, and so do we.",
			`we refuse: .f64 in \S+ needs sm_13`,
		},
		{
			"ld.global.u32 %u32_0, [%u32_1]",
			"A 32-bit global or generic address in a 64-bit module passes ptxas's checks of the text, and stops it later with no line.",
			`we refuse: .* has 32 bits, but .address_size is 64`,
		},
	}
}

var departurePatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, departure := range Departures() {
		patterns = append(patterns, regexp.MustCompile(departure.pattern))
	}
	return patterns
})

func deliberate(d Disagreement) bool {
	text := d.String()
	return slices.ContainsFunc(departurePatterns(), func(p *regexp.Regexp) bool { return p.MatchString(text) })
}
