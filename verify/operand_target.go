package verify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ptxtool/ptxtool/verify/internal/wording"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// requireHandle checks a texture, sampler or surface in a register (section 9.7.10.3).
func (c *operandChecker) requireHandle(in *Instr) {
	state, clause := &c.handles, isa.Clause{Feature: "a handle in a register", Version: 31, Targets: []isa.Target{{SM: 20}}}
	if (in.Opcode == "tex" || in.Opcode == "tld4") && c.independent() {
		state, clause.Version = &c.independentHandles, 43
	}
	c.require(in, state, in.Text, isa.Requirement{clause})
}

// require checks that the module meets a requirement of in, and keeps the answer in state.
func (c *operandChecker) require(in *Instr, state *availability, feature string, requirement isa.Requirement) {
	if c.isSettled(*state) {
		return
	}
	if c.program.hasOption(optionMapDoubles) {
		requirement = slices.DeleteFunc(slices.Clone(requirement), isDoubles)
	}
	if state.turn != c.turn {
		c.needs = append(c.needs, need{requirement, feature, in.Syntax.Span, c.owner})
	}
	*state = availability{c.turn, c.meets(in, requirement)}
}

// isDoubles reports whether clause is the one that map_f64_to_f32 lifts.
func isDoubles(clause isa.Clause) bool {
	return clause.Feature == ".f64" && slices.Equal(clause.Targets, []isa.Target{{SM: 13}})
}

// meets reports whether the module meets a requirement of in. If not, it reports
// the clause that asks for the most, so that one change is enough.
func (c *operandChecker) meets(in *Instr, requirement isa.Requirement) bool {
	version, target := c.program.Version, c.program.Target
	if version == 0 || target.SM == 0 || requirement.Allows(version, target) {
		return true // a faulty header has been reported
	}
	unmet := slices.DeleteFunc(slices.Clone(requirement), func(clause isa.Clause) bool { return clause.Allows(version, target) })
	if i := slices.IndexFunc(unmet, func(clause isa.Clause) bool { return clause.Removed }); i >= 0 {
		c.reportRemoved(in, unmet[i])
	} else if _, ok := requirement.On(target); ok {
		c.reportVersion(in, slices.MaxFunc(unmet, func(a, b isa.Clause) int { return cmp.Compare(a.Version, b.Version) }))
	} else {
		c.reportTarget(in, requirement, slices.MaxFunc(unmet, func(a, b isa.Clause) int { return cmp.Compare(a.Reach(target), b.Reach(target)) }))
	}
	return false
}

func featureOf(in *Instr, clause isa.Clause) string {
	switch {
	case clause.Feature == "" || clause.Feature == in.Opcode:
		return in.Text
	case clause.Feature[0] == '%':
		return clause.Feature
	}
	return clause.Feature + " in " + in.Text
}

func (c *operandChecker) reportVersion(in *Instr, clause isa.Clause) {
	c.reportAt(c.mnemonicSpan(in, clause.Feature), codeVersion,
		fmt.Sprintf("%s needs PTX %s, but the module is .version %s", featureOf(in, clause), clause.Version, c.program.Version),
		fmt.Sprintf("write .version %s or later", clause.Version))
}

func (c *operandChecker) reportTarget(in *Instr, requirement isa.Requirement, clause isa.Clause) {
	remedy := ""
	for _, target := range isa.Targets() {
		version, ok := requirement.On(target)
		if ok && (remedy == "" || target.SM == c.program.Target.SM) {
			remedy = fmt.Sprintf("write .target %s, with .version %s or later", target, version)
			if target.SM >= c.program.Target.SM {
				break
			}
		}
	}
	c.reportAt(c.mnemonicSpan(in, clause.Feature), codeTarget,
		fmt.Sprintf("%s needs %s, but the target is %s", featureOf(in, clause), clause.Where(), c.program.Target), remedy)
}

func (c *operandChecker) reportRemoved(in *Instr, clause isa.Clause) {
	message := fmt.Sprintf("%s is not allowed from PTX %s on", featureOf(in, clause), clause.Version)
	if len(clause.Targets) > 0 {
		message += ", for " + clause.Where()
	}
	var forms []string
	for _, form := range in.Successors(c.program.Version, c.program.Target) {
		forms = append(forms, form.Text)
	}
	remedy := ""
	if len(forms) > 0 {
		remedy = "use " + wording.Either(forms)
	}
	c.reportAt(c.mnemonicSpan(in, clause.Feature), codeVersion, message, remedy)
}
