package verify

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// need is a requirement on the version and the target, and the first place that brings it.
type need struct {
	isa.Requirement
	feature string
	at      ast.Span
	owner   ast.Node // the module for its header, a statement at module scope, or nil
}

// chargeNeedsTo makes owner answer for the needs that follow.
func (c *checker) chargeNeedsTo(owner ast.Node) {
	c.operands.owner = owner
	c.operands.turn++
}

// require checks a feature that came with a version and, unless sm is 0, a target.
func (c *checker) require(at ast.Span, feature string, version isa.Version, sm uint16) {
	if !c.hasNeed(feature) {
		clause := isa.Clause{Version: version}
		if sm != 0 {
			clause.Targets = []isa.Target{{SM: sm}}
		}
		c.needs = append(c.needs, need{isa.Requirement{clause}, feature, at, c.operands.owner})
	}
	switch p := c.program; {
	case p.Version == 0 || p.Target.SM == 0:
	case p.Target.SM < sm:
		target := isa.Target{SM: sm}
		c.errorf(at, codeTarget, "%s needs %s or later, but the target is %s", feature, target, p.Target).
			remedy("write .target %s, with .version %s or later", target, max(version, target.MinVersion()))
	case p.Version < version:
		c.errorf(at, codeVersion, "%s needs PTX %s, but the module is .version %s", feature, version, p.Version).
			remedy("write .version %s or later", version)
	}
}

// requireBefore checks a feature that a version removed, and reports whether it may be used.
func (c *checker) requireBefore(at ast.Span, feature string, version isa.Version, remedy string) bool {
	if !c.hasNeed(feature) {
		c.needs = append(c.needs, need{isa.Requirement{{Version: version, Removed: true}}, feature, at, c.operands.owner})
	}
	if c.program.Version >= version {
		c.errorf(at, codeVersion, "%s is not allowed from PTX %s on", feature, version).Remedy = remedy
	}
	return c.program.Version < version
}

func (c *checker) hasNeed(feature string) bool {
	for i := len(c.needs) - 1; i >= 0 && c.needs[i].owner == c.operands.owner; i-- {
		if c.needs[i].feature == feature {
			return true
		}
	}
	return false
}

func (c *checker) finishNeeds() {
	p := c.program
	p.needs = append(c.needs, c.operands.needs...)
	p.needsKnown = !c.damaged() && !slices.ContainsFunc(c.errors, func(d diag.Diagnostic) bool { return d.Code != codeVersion && d.Code != codeTarget })
	p.MinVersion, _, _ = versionOn(p.Target, p.needs)
}

// Minimum is the lowest header with which a module is valid.
type Minimum struct {
	Version isa.Version
	Target  isa.Target

	// VersionCause is zero if Version is the first that knows Target, and
	// TargetCause if Target is the first of all.
	VersionCause, TargetCause Cause
}

// Cause is the instruction or directive that sets a minimum.
type Cause struct {
	diag.Location
	Feature string // such as "shfl.sync.idx.b32" or ".maxclusterrank"
}

// Minimum returns the lowest target that has all that p uses, and the lowest
// version for it. It reports false if there is no such target.
func (p *Program) Minimum() (Minimum, bool) { return p.minimum(p.needs) }

// Needs is what the parts of a program need of its header, with equal needs numbered alike.
type Needs struct {
	program *Program
	all     []need
	of      map[ast.Node][]int32
}

// Needs numbers the needs of p, which must come from Check.
func (p *Program) Needs() *Needs {
	n := &Needs{program: p, of: map[ast.Node][]int32{}}
	alike := map[string][]int32{}
	for _, need := range p.needs {
		numbers := alike[need.feature]
		i := slices.IndexFunc(numbers, func(i int32) bool { return reflect.DeepEqual(n.all[i].Requirement, need.Requirement) })
		if i < 0 {
			i, numbers = len(numbers), append(numbers, int32(len(n.all)))
			alike[need.feature], n.all = numbers, append(n.all, need)
		}
		n.of[need.owner] = append(n.of[need.owner], numbers[i])
	}
	return n
}

// Count returns how many numbers there are.
func (n *Needs) Count() int { return len(n.all) }

// Of returns the needs of a function's Syntax or a variable's Decl.
func (n *Needs) Of(declaration ast.Node) []int32 { return n.of[declaration] }

// Minimum returns the lowest header for a module with the program's header, no debug
// data and only these needs. It reports false if there is none.
func (n *Needs) Minimum(numbers []int32) (version isa.Version, target isa.Target, ok bool) {
	var needs []need
	for _, i := range slices.Concat(n.of[n.program.Syntax], numbers) {
		needs = append(needs, n.all[i])
	}
	m, ok := n.program.minimum(needs)
	return m.Version, m.Target, ok
}

func (p *Program) minimum(needs []need) (Minimum, bool) {
	var obstacle *need
	for _, target := range isa.Targets() {
		version, cause, ok := versionOn(target, needs)
		if ok {
			return Minimum{version, target, p.cause(cause), p.cause(obstacle)}, true
		}
		obstacle = cause
	}
	return Minimum{}, false
}

// MinimumNotes says what Minimum finds, at the places that set it. A module whose
// header is too low has notes too, but not one that has other errors.
func (p *Program) MinimumNotes() diag.List {
	if !p.needsKnown {
		return nil
	}
	note := func(cause Cause, format string, args ...any) diag.Diagnostic {
		if cause.Feature == "" {
			cause.Location = p.Syntax.Source.Locate(p.header)
		}
		return diag.Diagnostic{Location: cause.Location, Severity: diag.Note, Code: codeMinimum, Message: fmt.Sprintf(format, args...)}
	}
	m, ok := p.Minimum()
	if !ok {
		return diag.List{note(Cause{}, "no one .target and .version have all that the module uses")}
	}
	return diag.List{
		note(m.TargetCause, "needs .target %s, %s", m.Target, because(m.TargetCause, "the first of all")),
		note(m.VersionCause, "needs .version %s, %s", m.Version, because(m.VersionCause, "the first that has "+m.Target.String())),
	}
}

func because(cause Cause, otherwise string) string {
	if cause.Feature == "" {
		return otherwise
	}
	return "for " + cause.Feature
}

// versionOn returns the lowest version that meets the needs on a target, and what
// sets it. If there is none, it returns what stands in the way.
func versionOn(target isa.Target, needs []need) (version isa.Version, cause *need, ok bool) {
	version = target.MinVersion()
	for i := range needs {
		lowest, ok := needs[i].On(target)
		if !ok {
			return 0, &needs[i], false
		}
		if lowest > version {
			version, cause = lowest, &needs[i]
		}
	}
	for i := range needs {
		if !needs[i].Allows(version, target) {
			return 0, &needs[i], false
		}
	}
	return version, cause, true
}

func (p *Program) cause(n *need) Cause {
	if n == nil {
		return Cause{}
	}
	return Cause{p.Syntax.Source.Locate(n.at), n.feature}
}
