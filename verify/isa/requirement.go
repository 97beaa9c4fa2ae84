package isa

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify/internal/wording"
)

// Requirement says in which versions and on which targets something exists:
// where all its clauses are met. The zero Requirement is met everywhere.
type Requirement []Clause

// Clause is one condition on the version and the target.
type Clause struct {
	// Feature names what brings the clause, such as ".shared::cluster". It is ""
	// where that is the instruction as a whole.
	Feature string

	// Version is the lowest that has the feature, and one of Targets, unless
	// there are none, must be included in the target.
	Version Version
	Targets []Target

	// Removed turns the clause round: the feature is gone from Version on, on
	// the targets that include one of Targets.
	Removed bool

	// Below, if it is not 0, confines the clause to targets of a lower number.
	Below uint16
}

// coversTarget reports whether t is among those that c names.
func (c Clause) coversTarget(t Target) bool {
	return len(c.Targets) == 0 || slices.ContainsFunc(c.Targets, t.Includes)
}

// Allows reports whether c is met in version v on t.
func (c Clause) Allows(v Version, t Target) bool {
	if c.Below != 0 && t.SM >= c.Below {
		return true
	}
	return (v >= c.Version && c.coversTarget(t)) != c.Removed
}

// Allows reports whether r is met in version v on t.
func (r Requirement) Allows(v Version, t Target) bool {
	for _, c := range r {
		if !c.Allows(v, t) {
			return false
		}
	}
	return true
}

// On returns the lowest version in which r is met on t, and whether there is one.
// It is never below t.MinVersion.
func (r Requirement) On(t Target) (Version, bool) {
	v := t.MinVersion()
	for _, c := range r {
		if !c.Removed && !c.Allows(v, t) {
			v = max(v, c.Version)
		}
	}
	if !r.Allows(v, t) {
		return 0, false
	}
	return v, true
}

// LowestTarget returns the lowest target on which r is met, and whether there is one.
func (r Requirement) LowestTarget() (Target, bool) { return lowestTarget(r.On) }

func lowestTarget(on func(Target) (Version, bool)) (Target, bool) {
	for _, known := range knownTargets {
		if _, ok := on(known.Target); ok {
			return known.Target, true
		}
	}
	return Target{}, false
}

// Where names the targets of c: "sm_80 or later", or "sm_100a or sm_103a".
func (c Clause) Where() string {
	var names []string
	for _, t := range c.Targets {
		switch t.Suffix {
		case 0:
			names = append(names, t.String()+" or later")
		case 'f':
			names = append(names, "the family "+t.String())
		default:
			names = append(names, t.String())
		}
	}
	return wording.Either(names)
}

// Reach ranks how much c asks of a target: 0 if t is enough, and otherwise more
// for a clause that fewer targets meet.
func (c Clause) Reach(t Target) (lacking int) {
	if c.coversTarget(t) {
		return 0
	}
	for _, known := range knownTargets {
		if !c.coversTarget(known.Target) {
			lacking++
		}
	}
	return lacking
}
