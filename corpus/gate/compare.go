package gate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ptxtool/ptxtool/ast/diag"
)

// Report is the gate's verdict.
type Report struct {
	Checks            []Check // one for each input, and for each file that only the baseline knows
	Changes           []Change
	Kernels, Launches int // that were measured
	KnownWarnings     int
}

// Check is the verdict on one file.
type Check struct {
	File     string    // as the baseline names it
	Failures diag.List // errors, and warnings that the baseline does not know
}

// Change is a figure that differs from the baseline's, or a kernel or launch that is new or gone.
type Change struct {
	File       string `json:"file"`
	Kernel     string `json:"kernel"`
	Figure     string `json:"figure"`
	Old        string `json:"old"`
	New        string `json:"new"`
	Difference string `json:"change"`
	Fails      bool   `json:"fails"`
}

// Failures returns all that fails the gate.
func (r *Report) Failures() (all diag.List) {
	for _, c := range r.Checks {
		all = append(all, c.Failures...)
	}
	return all
}

// Passed reports whether nothing fails the gate.
func (r *Report) Passed() bool { return len(r.Failures()) == 0 }

// Compare holds m against the baseline.
func (b *Baseline) Compare(m *Measurement) *Report {
	c := comparison{Baseline: b, Report: &Report{}, unmatched: map[string][]subject{}}
	for _, s := range slices.SortedFunc(maps.Keys(b.figures), compareSubjects) {
		c.unmatched[s.file] = append(c.unmatched[s.file], s)
	}
	moved := c.movedFrom(m.inputs)
	for _, in := range m.inputs {
		file, ok := moved[in]
		if !ok {
			file = in.file
		}
		c.compareInput(in, file)
	}
	for _, file := range slices.Sorted(maps.Keys(c.unmatched)) {
		c.compareInput(&input{file: file}, file)
	}
	return c.Report
}

type comparison struct {
	*Baseline
	*Report
	unmatched map[string][]subject // of the baseline, by file
}

// compareInput holds in against what the baseline has under the name file.
func (c comparison) compareInput(in *input, file string) {
	check := Check{File: in.file, Failures: slices.Clone(in.errors)}
	for _, s := range slices.SortedFunc(maps.Keys(in.figures), compareSubjects) {
		old := c.figures[subject{s.kind, file, s.name}]
		switch s.kind {
		case warningKind:
			check.Failures = append(check.Failures, c.newWarnings(in.warnings[s], int(old[count]))...)
			continue
		case kernelKind:
			c.Kernels++
		case launchKind:
			c.Launches++
		}
		check.Failures = append(check.Failures, c.growth(s, old, in.figures[s], in.places[s])...)
	}
	for _, s := range c.unmatched[file] {
		// An input with errors has said all there is to say.
		if s.kind != warningKind && len(in.errors) == 0 && in.figures[subject{s.kind, in.file, s.name}] == nil {
			check.Failures = append(check.Failures, c.gone(s))
		}
	}
	delete(c.unmatched, file)
	c.Checks = append(c.Checks, check)
}

// newWarnings returns all of a kind if there are more than the known number, since none is newer than another.
func (c comparison) newWarnings(alike diag.List, known int) diag.List {
	c.KnownWarnings += min(known, len(alike))
	if len(alike) <= known {
		return nil
	}
	alike = slices.Clone(alike)
	for i := 0; i < len(alike) && known > 0; i++ {
		alike[i].Message += fmt.Sprintf(" (the baseline knows %d of %d like it)", known, len(alike))
	}
	return alike
}

const acceptRemedy = "if this is intended, record it with --update"

func (c comparison) growth(s subject, old, now figures, at diag.Location) (failures diag.List) {
	if old == nil {
		f := s.kind.figures()[0]
		c.Changes = append(c.Changes, Change{File: s.file, Kernel: s.name, Figure: f.title(), New: f.format(now[f]), Difference: "new " + string(s.kind)})
		return nil
	}
	for _, f := range s.kind.figures() {
		if old[f] == now[f] {
			continue
		}
		change := Change{s.file, s.name, f.title(), f.format(old[f]), f.format(now[f]), difference(f, old[f], now[f]), !c.tolerance(f).allows(old[f], now[f])}
		if c.Changes = append(c.Changes, change); !change.Fails {
			continue
		}
		message := fmt.Sprintf("kernel %s: %s rose from %s to %s", s.name, f.title(), change.Old, change.New)
		if !f.isHeader() {
			message += fmt.Sprintf(" (%s), and the tolerance is %s", change.Difference, c.tolerance(f))
		}
		failures = append(failures, diag.Diagnostic{Location: at, Code: Regression, Message: message, Remedy: acceptRemedy})
	}
	return failures
}

func difference(f figure, old, now int64) string {
	switch {
	case f.isHeader() && now > old:
		return "raised"
	case f.isHeader():
		return "lowered"
	case old == 0:
		return fmt.Sprintf("%+d", now)
	}
	return fmt.Sprintf("%+d, %+.1f%%", now-old, 100*float64(now-old)/float64(old))
}

func (c comparison) gone(s subject) diag.Diagnostic {
	f := s.kind.figures()[0]
	c.Changes = append(c.Changes, Change{File: s.file, Kernel: s.name, Figure: f.title(), Old: f.format(c.figures[s][f]), Difference: string(s.kind) + " gone", Fails: true})
	d := diag.Diagnostic{Location: c.places[s], Code: MissingKernel, Message: fmt.Sprintf("kernel %s is gone from %s", s.name, s.file), Remedy: acceptRemedy}
	if s.kind == launchKind {
		d.Code, d.Message = MissingLaunch, fmt.Sprintf("kernel %s: its recorded launch %s is gone", s.name, s.file)
	}
	return d
}
