package verify

import (
	"fmt"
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

// MinimumOf is Minimum for a module with p's header, no debug data, and only
// these functions and variables. The Program must come from Check.
func (p *Program) MinimumOf(functions []*Function, variables []*Variable) (Minimum, bool) {
	p.indexNeeds.Do(func() {
		p.needsOf = map[ast.Node][]need{}
		for _, n := range p.needs {
			p.needsOf[n.owner] = append(p.needsOf[n.owner], n)
		}
	})
	lists := append(make([][]need, 0, 1+len(functions)), p.needsOf[p.Syntax])
	for _, f := range functions {
		lists = append(lists, p.needsOf[f.Syntax])
	}
	for _, v := range variables {
		if needs := p.needsOf[v.Decl]; needs != nil {
			lists = append(lists, needs)
		}
	}
	return p.minimum(lists...)
}

func (p *Program) minimum(lists ...[]need) (Minimum, bool) {
	var obstacle *need
	for _, target := range isa.Targets() {
		version, cause, ok := versionOn(target, lists...)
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
func versionOn(target isa.Target, lists ...[]need) (version isa.Version, cause *need, ok bool) {
	version = target.MinVersion()
	for _, needs := range lists {
		for i := range needs {
			lowest, ok := needs[i].On(target)
			if !ok {
				return 0, &needs[i], false
			}
			if lowest > version {
				version, cause = lowest, &needs[i]
			}
		}
	}
	for _, needs := range lists {
		for i := range needs {
			if !needs[i].Allows(version, target) {
				return 0, &needs[i], false
			}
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
