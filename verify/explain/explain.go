// Package explain writes the reference pages of "ptxtool explain": one for each
// diagnostic code, instruction and special register.
package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/verify/internal/wording"
	"github.com/ptxtool/ptxtool/verify/isa"
	"github.com/ptxtool/ptxtool/verify/lint"
)

// topic is the page of one code. Its examples are whole modules, or "".
type topic struct {
	code             diag.Code
	summary, doc     string
	faulty, repaired string
}

// group is the codes under one heading of the index.
type group struct {
	heading string
	topics  []topic
}

func groups() []group {
	var warnings []topic
	for _, l := range lint.All() {
		warnings = append(warnings, topic{l.Code, l.Summary, l.Doc, l.Faulty, l.Repaired})
	}
	return []group{{"Errors of verify", errorTopics[:]}, {"Warnings of verify", warnings}, {"Others", otherTopics[:]}}
}

// Page returns the page of a code, of an instruction or of a special register.
// A name such as "call" has two, which are joined. For "" it returns an index.
func Page(name string) (string, error) {
	if name == "" {
		return index(), nil
	}
	name = strings.Trim(name, "[];") // as it is copied from a message or a module
	var pages []string
	for _, g := range groups() {
		for _, t := range g.topics {
			if string(t.code) == name {
				pages = append(pages, t.page())
			}
		}
	}
	if forms, ok := isa.Explain(name); ok {
		pages = append(pages, forms)
	}
	if pages == nil {
		return "", unknown(name, "a code, an instruction or a special register", Names())
	}
	return strings.Join(pages, "\n"), nil
}

func unknown(name, what string, known []string) error {
	message := fmt.Sprintf("%q is not %s", wording.Brief(name), what)
	if guess := wording.DidYouMean(name, known); guess != "" {
		return fmt.Errorf("%s; %s", message, guess)
	}
	return fmt.Errorf(`%s; "ptxtool explain" lists them`, message)
}

// Names returns the codes, opcodes and special registers that have a Page, sorted.
func Names() []string {
	names := isa.Opcodes()
	for _, g := range groups() {
		for _, t := range g.topics {
			names = append(names, string(t.code))
		}
	}
	for s := range isa.Specials() {
		names = append(names, s.String())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// LintCodes returns names as the codes of lints, or an error for one that is none.
func LintCodes(names []string) (codes []diag.Code, err error) {
	for _, name := range names {
		if _, ok := lint.Lookup(diag.Code(name)); ok {
			codes = append(codes, diag.Code(name))
			continue
		}
		if slices.ContainsFunc(errorTopics[:], func(t topic) bool { return string(t.code) == name }) {
			return nil, fmt.Errorf("%s is the code of an error, and only warnings can be left out", name)
		}
		var known []string
		for _, l := range lint.All() {
			known = append(known, string(l.Code))
		}
		return nil, unknown(name, "the code of a warning", known)
	}
	return codes, nil
}

func (t topic) page() string {
	text := fmt.Sprintf("%s: %s\n\n%s\n", t.code, t.summary, strings.TrimSpace(t.doc))
	if t.faulty != "" {
		text += "\nFaulty:\n\n" + indent(t.faulty) + "\nRepaired:\n\n" + indent(t.repaired)
	}
	return text
}

func indent(module string) string {
	var out strings.Builder
	for line := range strings.SplitSeq(strings.Trim(module, "\n"), "\n") {
		fmt.Fprintln(&out, strings.TrimRight("    "+strings.ReplaceAll(line, "\t", "    "), " "))
	}
	return out.String()
}

func index() string {
	var out strings.Builder
	for _, g := range groups() {
		fmt.Fprintf(&out, "%s:\n", g.heading)
		for _, t := range g.topics {
			fmt.Fprintf(&out, "  %-24s %s\n", t.code, t.summary)
		}
		out.WriteByte('\n')
	}
	const width = 78
	out.WriteString("Instructions:\n")
	line := " "
	for _, opcode := range isa.Opcodes() {
		if len(line)+len(opcode) >= width {
			fmt.Fprintln(&out, line)
			line = " "
		}
		line += " " + opcode
	}
	return out.String() + line + "\n"
}
