// Package diag describes what is wrong with an input, and where. The parser,
// the verifier, the compilers and the executors all report through it.
package diag

import (
	"cmp"
	"fmt"
	"slices"
)

// Severity says how much a Diagnostic matters.
type Severity uint8

// The severities, gravest first.
const (
	Error   Severity = iota // the input is refused, or faulted when run
	Warning                 // the input assembles, and is wrong
	Note                    // for information only
)

func (s Severity) String() string { return [...]string{"error", "warning", "note"}[s] }

// Code names a kind of diagnostic, such as "undeclared". Codes are stable.
type Code string

// The codes that input in any language may draw.
const (
	Syntax   Code = "syntax"
	Encoding Code = "encoding"
	Limit    Code = "limit" // the input is larger or deeper than a stated limit
)

// Diagnostic is one finding.
type Diagnostic struct {
	Location
	Severity Severity
	Code     Code
	Message  string
	Remedy   string    // what to do about it, if that is known
	Origin   Position  // the place in the program that this PTX was compiled from, by .loc
	Related  []Related // other places that bear on it, such as a declaration
}

// Related is a second place that helps to understand a Diagnostic.
type Related struct {
	Location
	Message string
}

// Errorf returns an error at span in s, which may be nil.
func (s *Source) Errorf(span Span, code Code, format string, args ...any) Diagnostic {
	return Diagnostic{Location: s.Locate(span), Code: code, Message: fmt.Sprintf(format, args...)}
}

// FileErrorf returns an error about a whole file.
func FileErrorf(file string, code Code, format string, args ...any) Diagnostic {
	return Diagnostic{Location: Location{Position: Position{File: file}}, Code: code, Message: fmt.Sprintf(format, args...)}
}

// String returns "file:line:column: severity: message [code]". A module that was
// never text has no positions, so there the place is the Origin.
func (d Diagnostic) String() string {
	text := fmt.Sprintf("%s: %s [%s]", d.Severity, d.Message, d.Code)
	if place := cmp.Or(d.Position.String(), d.Origin.String()); place != "" {
		return place + ": " + text
	}
	return text
}

// List holds diagnostics. As an error it means that the input is at fault;
// get it back with errors.As.
type List []Diagnostic

// Error returns the first of the gravest diagnostics, and how many others there are.
func (l List) Error() string {
	if len(l) == 0 {
		return "no diagnostics"
	}
	first := slices.MinFunc(l, func(a, b Diagnostic) int { return cmp.Compare(a.Severity, b.Severity) })
	if len(l) == 1 {
		return first.String()
	}
	return fmt.Sprintf("%s (and %d more)", first, len(l)-1)
}

// Has reports whether any diagnostic has the given severity.
func (l List) Has(severity Severity) bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Severity == severity })
}

// Err returns l if it holds an Error, and otherwise nil.
func (l List) Err() error {
	if l.Has(Error) {
		return l
	}
	return nil
}

// Sort orders l by position, and keeps the order of diagnostics at one place.
func (l List) Sort() {
	slices.SortStableFunc(l, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}
