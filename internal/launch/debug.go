package launch

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/internal/npy"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// TraceStep is one instruction of the thread that is traced.
type TraceStep struct {
	File        string       `json:"file"`
	Line        int          `json:"line"`
	Instruction string       `json:"instruction"`
	Depth       int          `json:"depth"`   // of calls
	Skipped     bool         `json:"skipped"` // by its guard
	Reads       []TraceValue `json:"reads,omitempty"`
	Writes      []TraceValue `json:"writes,omitempty"`
}

// TraceValue is a register and what it holds.
type TraceValue struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (v TraceValue) String() string { return v.Name + "=" + v.Value }

func (s TraceStep) String() string {
	text := fmt.Sprintf("%5d  %-52s", s.Line, strings.Repeat("  ", min(s.Depth, 16))+s.Instruction)
	for _, v := range s.Writes {
		text += " " + v.String()
	}
	if s.Skipped {
		text += " (skipped)"
	}
	if len(s.Reads) > 0 {
		text += " <-"
	}
	for _, v := range s.Reads {
		text += " " + v.String()
	}
	return strings.TrimRight(text, " ")
}

// Trace returns the option that follows one thread. Where is "THREAD" or
// "BLOCK:THREAD", each as X[,Y[,Z]] from 0.
func (m *Module) Trace(where string, spec *Spec, each func(TraceStep)) (*cpu.Trace, error) {
	block, thread, both := strings.Cut(where, ":")
	if !both {
		block, thread = "0", where
	}
	l := m.locator()
	trace := &cpu.Trace{Step: func(s cpu.Step) {
		at := l.instruction(s.Instr)
		text := strings.Join(strings.Fields(emit.Stmt(s.Instr.Syntax)), " ")
		each(TraceStep{at.File, at.Line, text, s.Depth, s.Skipped, traceValues(s.Reads), traceValues(s.Writes)})
	}}
	var blockErr, threadErr error
	trace.Block, blockErr = parseIndex("block", block, spec.Grid)
	trace.Thread, threadErr = parseIndex("thread", thread, spec.Block)
	return trace, cmp.Or(blockErr, threadErr)
}

func parseIndex(what, text string, shape exec.Dim) (exec.Dim, error) {
	at, err := parseDim(text, 0)
	e := shape.Extents()
	if err == nil && (at.X >= e[0] || at.Y >= e[1] || at.Z >= e[2]) {
		err = fmt.Errorf("there is no %s %s among %s, counting from 0", what, text, shape)
	}
	return at, err
}

func traceValues(values []cpu.Value) (list []TraceValue) {
	for _, v := range values {
		list = append(list, TraceValue{v.Name, valueText(v.Type, v.Bits)})
	}
	return list
}

// valueText shows numbers as numbers, and what has no type or looks like an address in hexadecimal.
func valueText(t isa.Type, bits uint64) string {
	name := strings.TrimPrefix(t.String(), ".")
	if t == isa.Pred {
		name = "bool"
	}
	number, err := npy.ParseType(name)
	switch {
	case err != nil, name[0] == 'b' && number.Kind == npy.Unsigned:
		return fmt.Sprintf("%#x", bits)
	case !number.IsFloat() && int64(bits) >= 1<<40:
		return fmt.Sprintf("%#x", bits)
	}
	return npy.Array{Type: number, Data: exec.Bytes([]uint64{bits})}.Text(0)
}

// ProfileLine sums the counts of the instructions on one line.
type ProfileLine struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Threads   uint64 `json:"threads"`
	Warps     uint64 `json:"warps"`
	Divergent uint64 `json:"divergent"`
	Text      string `json:"text"`
}

// ProfileHeading names the columns of ProfileLine.String.
const ProfileHeading = "     threads       warps  lanes   divergent  line"

func (p ProfileLine) String() string {
	lanes := float64(p.Threads) / float64(max(p.Warps, 1))
	return fmt.Sprintf("%12d%12d%7.1f%12d  %s:%d  %s", p.Threads, p.Warps, lanes, p.Divergent, filepath.Base(p.File), p.Line, p.Text)
}

// Profile returns the lines that ran, in order.
func (m *Module) Profile(counts []exec.Count) []ProfileLine {
	l := m.locator()
	var each, lines []ProfileLine
	for _, c := range counts {
		if c.Threads > 0 {
			at := l.instruction(c.Instr)
			each = append(each, ProfileLine{at.File, at.Line, c.Threads, c.Warps, c.Divergent, strings.Join(strings.Fields(at.Excerpt), " ")})
		}
	}
	order := func(a, b ProfileLine) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) }
	slices.SortFunc(each, order)
	for _, p := range each {
		if last := len(lines) - 1; last >= 0 && order(lines[last], p) == 0 {
			lines[last].Threads += p.Threads
			lines[last].Warps += p.Warps
			lines[last].Divergent += p.Divergent
		} else {
			lines = append(lines, p)
		}
	}
	return lines
}
