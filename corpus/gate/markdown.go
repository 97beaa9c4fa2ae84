package gate

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// markdownRows keeps a report within what a comment on a pull request can hold.
const markdownRows = 100

// Markdown returns the report for a pull request: the failures, and a table of old, new and change.
func (r *Report) Markdown() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "### ptxtool gate %s\n", r.Verdict())
	writeRows := func(heading string, total int, row func(i int)) {
		if total > 0 {
			out.WriteString("\n" + heading)
		}
		for i := range min(total, markdownRows) {
			row(i)
		}
		if total > markdownRows {
			fmt.Fprintf(&out, "\nAnd %d more.\n", total-markdownRows)
		}
	}
	failures := r.Failures()
	writeRows("", len(failures), func(i int) { fmt.Fprintf(&out, "- %s\n", codeSpan(failures[i].String())) })

	changes := slices.Clone(r.Changes)
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(rank(a), rank(b)) })
	writeRows("| File | Kernel | Figure | Old | New | Change |\n|---|---|---|--:|--:|--:|\n", len(changes), func(i int) {
		c := changes[i]
		if c.Fails {
			c.Difference = "**" + c.Difference + " (fails)**"
		}
		fmt.Fprintf(&out, "| %s | %s | %s | %s | %s | %s |\n", cell(c.File), cell(c.Kernel), c.Figure, c.Old, c.New, c.Difference)
	})
	return out.Bytes()
}

func rank(c Change) int {
	if c.Fails {
		return 0
	}
	return 1
}

// codeSpan keeps text from being read as markup, a mention or a link.
func codeSpan(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func cell(text string) string { return strings.ReplaceAll(codeSpan(text), "|", `\|`) }
