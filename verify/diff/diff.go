// Package diff compares two PTX programs by what they say, not how they say it.
//
// It ignores layout, comments, debug data, the spelling of constants, the order
// of functions, and the names of whatever is local to a function. Programs that
// it finds equal are the same but for a one-to-one renaming.
package diff

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/verify"
)

// Options choose what else to ignore.
type Options struct {
	// IgnoreTypes takes .b32, .u32, .s32 and .f32 as equal, and likewise at
	// other widths, wherever the choice makes no difference.
	IgnoreTypes bool
}

// Status says what became of a Change's subject.
type Status string

// The statuses.
const (
	Added   Status = "added"
	Removed Status = "removed"
	Changed Status = "changed"
)

// Change is how one kernel, function or variable differs, or the module's own directives.
type Change struct {
	Kind    string   `json:"kind"` // "module", "variable", "function" or "kernel"
	Name    string   `json:"name,omitempty"`
	Status  Status   `json:"status"`
	Details []Detail `json:"details,omitempty"` // of its declaration
	Hunks   []Hunk   `json:"hunks,omitempty"`   // of its body
}

// Detail is one property of a declaration that differs. "" means that it is absent.
type Detail struct {
	Property string `json:"property"`
	Old      string `json:"old"`
	New      string `json:"new"`
}

// Hunk is a stretch of a body, as in a unified diff: each line starts with " ",
// "-" or "+". Registers and labels go by their old names throughout.
type Hunk struct {
	OldLine int      `json:"old_line"` // where it starts in each source
	NewLine int      `json:"new_line"`
	Lines   []string `json:"lines"`
}

// Programs returns the differences between two verified programs, in a fixed order.
func Programs(before, after *verify.Program, options Options) (changes []Change) {
	oldSide, newSide := sideOf(before, options), sideOf(after, options)
	if details := compare(oldSide.header(), newSide.header()); details != nil {
		changes = append(changes, Change{Kind: "module", Status: Changed, Details: details})
	}
	changes = append(changes, byName(oldSide.globals(), newSide.globals(), func(a, b *verify.Variable) Change {
		c := Change{Kind: "variable"}
		if a != nil && b != nil {
			c.Details = compare(oldSide.variable(a), newSide.variable(b))
		}
		return c
	})...)
	return append(changes, byName(oldSide.functions(), newSide.functions(), func(a, b *verify.Function) Change {
		c := Change{Kind: "function"}
		if a != nil && a.Kernel || b != nil && b.Kernel {
			c.Kind = "kernel"
		}
		if a != nil && b != nil {
			c.Details = compare(oldSide.function(a), newSide.function(b))
			c.Hunks = compareBodies(oldSide.body(a), newSide.body(b))
		}
		return c
	})...)
}

// Files compares the modules of two files in order. There are several only in the output of cuobjdump.
func Files(before, after []*verify.Program, options Options) (changes []Change) {
	for i := range max(len(before), len(after)) {
		module := Change{Kind: "module", Name: strconv.Itoa(i + 1), Status: Changed}
		var inside []Change
		switch {
		case i >= len(before):
			module.Status = Added
		case i >= len(after):
			module.Status = Removed
		default:
			inside = Programs(before[i], after[i], options)
		}
		if module.Status != Changed || inside != nil && len(before) > 1 {
			changes = append(changes, module)
		}
		changes = append(changes, inside...)
	}
	return changes
}

// byName pairs what has the same name. For a name on one side only, describe gets nil for the other.
func byName[T any](before, after map[string]*T, describe func(a, b *T) Change) (changes []Change) {
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		c := describe(before[name], after[name])
		switch c.Name = name; {
		case before[name] == nil:
			c.Status = Added
		case after[name] == nil:
			c.Status = Removed
		case c.Details != nil || c.Hunks != nil:
			c.Status = Changed
		default:
			continue
		}
		changes = append(changes, c)
	}
	return changes
}

// String returns the change as lines of text.
func (c Change) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s %s\n", strings.TrimSpace(c.Kind+" "+c.Name), c.Status)
	for _, d := range c.Details {
		fmt.Fprintf(&b, "  %s: %s -> %s\n", d.Property, orNone(d.Old), orNone(d.New))
	}
	for _, h := range c.Hunks {
		fmt.Fprintf(&b, "@@ -%d +%d @@\n%s\n", h.OldLine, h.NewLine, strings.Join(h.Lines, "\n"))
	}
	return b.String()
}

func orNone(value string) string {
	if value == "" {
		return "(none)"
	}
	return value
}
