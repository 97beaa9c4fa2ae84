package reduce

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
)

// pass lists the ways in which text might be made smaller.
type pass func(text string) []change

// change is a set of edits that make sense only together.
type change []edit

type edit struct {
	diag.Span
	text string
}

func span(start, end int) diag.Span { return diag.Span{Start: int32(start), End: int32(end)} }

// removal deletes a span, and its line if nothing else is on it.
func removal(text string, s diag.Span) edit {
	before, after := strings.TrimRight(text[:s.Start], " \t"), strings.TrimLeft(text[s.End:], " \t\r")
	if (before == "" || before[len(before)-1] == '\n') && strings.HasPrefix(after, "\n") {
		s = span(len(before), len(text)-len(after)+1)
	}
	return edit{Span: s}
}

// listRemoval deletes item i of a list with commas between.
func listRemoval(items []diag.Span, i int) edit {
	item := items[i]
	if i+1 < len(items) {
		item.End = items[i+1].Start
	} else if i > 0 {
		item.Start = items[i-1].End
	}
	return edit{Span: item}
}

// apply makes the changes. Of edits that overlap, the one that starts first is made.
func apply(text string, changes []change) string {
	edits := slices.Concat(changes...)
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End)) })
	var out strings.Builder
	done := int32(0)
	for _, e := range edits {
		if e.Start >= done {
			out.WriteString(text[done:e.Start])
			out.WriteString(e.text)
			done = e.End
		}
	}
	return out.String() + text[done:]
}

// lines is for text that has no structure left to go by.
func lines(text string) (changes []change) {
	start := 0
	for line := range strings.Lines(text) {
		changes, start = append(changes, change{{Span: span(start, start+len(line))}}), start+len(line)
	}
	return changes
}

func blankLines(text string) []change {
	return slices.DeleteFunc(lines(text), func(c change) bool { return strings.TrimSpace(text[c[0].Start:c[0].End]) != "" })
}

// matches removes what the group of a pattern matches, outside strings.
func matches(pattern string) pass {
	compiled := regexp.MustCompile(`"[^"\n]*"|` + pattern)
	return func(text string) (changes []change) {
		for _, found := range compiled.FindAllStringSubmatchIndex(text, -1) {
			if found[2] >= 0 {
				changes = append(changes, change{removal(text, span(found[2], found[3]))})
			}
		}
		return changes
	}
}

// joined makes one change of all that a pass lists.
func joined(p pass) pass {
	return func(text string) []change { return []change{slices.Concat(p(text)...)} }
}
