package gate

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
)

// FormatVersion numbers the layout of a baseline.
const FormatVersion = 1

const (
	headerWord    = "ptxtool-baseline"
	toleranceWord = "tolerance"
	lastLine      = "end" // shows that the file was not cut off
)

// Baseline holds the figures and the known warnings of kernels, and the tolerances.
// The zero Baseline has no kernels, and the default tolerances.
type Baseline struct {
	tolerances map[figure]tolerance // those that were set
	figures    map[subject]figures
	places     map[subject]diag.Location // in the file that it was read from
}

// Update replaces all but the tolerances by what m found. Its Report passes, and lists
// what has changed. If m has Errors, it returns those and changes nothing.
func (b *Baseline) Update(m *Measurement) (*Report, error) {
	if err := m.Errors().Err(); err != nil {
		return nil, err
	}
	var changes []Change
	if len(b.figures) > 0 {
		changes = b.Compare(m).Changes
	}
	b.figures, b.places = map[subject]figures{}, nil
	for _, in := range m.inputs {
		maps.Copy(b.figures, in.figures)
	}
	report := b.Compare(m)
	for _, c := range changes {
		c.Fails = false
		report.Changes = append(report.Changes, c)
	}
	return report, nil
}

// Encode returns the baseline's text: a sorted line for each kernel, launch and kind of warning.
func (b *Baseline) Encode() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s %d\n\n", headerWord, FormatVersion)
	for _, f := range slices.Sorted(slices.Values(tolerated())) {
		fmt.Fprintln(&out, toleranceWord, f, b.tolerance(f))
	}
	out.WriteByte('\n')
	for _, s := range slices.SortedFunc(maps.Keys(b.figures), compareSubjects) {
		fmt.Fprintf(&out, "%s %s %s", s.kind, quoteIfNeeded(s.file), s.name)
		for _, f := range s.kind.figures() {
			fmt.Fprintf(&out, " %s=%s", f, f.format(b.figures[s][f]))
		}
		out.WriteByte('\n')
	}
	fmt.Fprintf(&out, "\n%s\n", lastLine)
	return out.Bytes()
}

func quoteIfNeeded(path string) string {
	if quoted := strconv.Quote(path); len(quoted) != len(path)+2 || strings.Contains(path, " ") {
		return quoted
	}
	return path
}

// ParseBaseline reads what Encode wrote. The name is for diagnostics, and the error is a diag.List.
func ParseBaseline(name string, data []byte) (*Baseline, error) {
	source, err := diag.NewSource(name, data)
	if err != nil {
		return nil, err
	}
	b := &Baseline{figures: map[subject]figures{}, places: map[subject]diag.Location{}}
	started, ended := false, false
	damaged := func(at diag.Location, cause error) error {
		return diag.List{{Location: at, Code: BadBaseline, Message: cause.Error(),
			Remedy: "mend the baseline, or delete it and record it again with --update"}}
	}
	for n := 1; n <= source.Lines(); n++ {
		at := diag.Location{Position: diag.Position{File: name, Line: n, Column: 1}, Excerpt: source.Line(n)}
		switch line := strings.Join(strings.Fields(at.Excerpt), " "); {
		case line == "":
		case !started:
			started, err = true, checkHeader(line)
		case ended:
			err = fmt.Errorf("the baseline goes on after %q", lastLine)
		case line == lastLine:
			ended = true
		default:
			err = b.parseLine(at)
		}
		if err != nil {
			return nil, damaged(at, err)
		}
	}
	if !ended {
		return nil, damaged(diag.Location{Position: diag.Position{File: name}}, fmt.Errorf("the baseline is cut off: it lacks its last line, %q", lastLine))
	}
	return b, nil
}

func checkHeader(line string) error {
	number, ok := strings.CutPrefix(line, headerWord+" ")
	if !ok {
		return fmt.Errorf("this is not a baseline, which starts with %q", headerWord)
	}
	if number != strconv.Itoa(FormatVersion) {
		return fmt.Errorf("the baseline has format version %q, and this program reads version %d", number, FormatVersion)
	}
	return nil
}

func (b *Baseline) parseLine(at diag.Location) error {
	words := strings.Fields(at.Excerpt)
	s := subject{kind: kind(words[0])}
	switch {
	case strings.HasPrefix(words[0], "<<<<<<<"):
		return errors.New("the baseline has a merge conflict")
	case words[0] == toleranceWord && len(words) == 3:
		return b.SetTolerance(words[1], words[2])
	case s.kind.figures() == nil || len(words) < 3:
		return errors.New("want a tolerance, a kernel, a launch or a warning")
	}
	s.file, words = words[1], words[2:]
	if s.file[0] == '"' {
		rest := at.Excerpt[strings.IndexByte(at.Excerpt, '"'):]
		quoted, err := strconv.QuotedPrefix(rest)
		if err != nil {
			return errors.New("the path's quotes are damaged")
		}
		s.file, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		words = strings.Fields(rest[len(quoted):])
	}
	wanted, values := s.kind.figures(), figures{}
	named := len(words) - len(wanted)
	if named < 1 {
		return fmt.Errorf("a %s has a path, a name and the figures %v", s.kind, wanted)
	}
	for i, f := range wanted {
		text, ok := strings.CutPrefix(words[named+i], string(f)+"=")
		if !ok {
			return fmt.Errorf("want %s=VALUE in place of %q", f, words[named+i])
		}
		var err error
		if values[f], err = f.parse(text); err != nil {
			return err
		}
	}
	if s.name = strings.Join(words[:named], " "); b.figures[s] != nil {
		return fmt.Errorf("line %d lists this %s already", b.places[s].Line, s.kind)
	}
	b.figures[s], b.places[s] = values, at
	return nil
}
