// Package conformance holds the verifier to ptxas. It generates instructions
// from the instruction table, both valid ones and near misses, and finds those
// on which the two disagree.
package conformance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Batch is instructions that are judged together, as the body of one kernel.
// They name the registers and variables that Module declares.
type Batch struct {
	Version isa.Version
	Target  isa.Target
	Instrs  []string // each without its semicolon; "" leaves its line empty
}

// Module returns b as PTX, and the line of its first instruction.
func (b Batch) Module() (text string, firstLine int) {
	var out strings.Builder
	fmt.Fprintf(&out, ".version %s\n.target %s\n", b.Version, b.Target)
	if b.Version >= 23 {
		out.WriteString(".address_size 64\n")
	}
	for _, space := range []string{"global", "shared", "const"} {
		fmt.Fprintf(&out, ".%s .align 128 .b32 %[1]s_array[256];\n", space)
	}
	if b.Version >= 15 {
		out.WriteString(".global .texref texture;\n.global .surfref surface;\n")
	}
	if b.Version >= 14 {
		out.WriteString(".entry probe(.param .align 16 .b32 param_array[16])\n{\n")
	} else {
		out.WriteString(".entry probe\n{\n.param .u32 param_array;\n")
	}
	out.WriteString(".local .align 16 .b32 local_array[16];\n")
	for _, t := range b.registerTypes() {
		fmt.Fprintf(&out, ".reg %s %%%s_<%d>;\n", t, t.String()[1:], registersPerType)
	}
	out.WriteString("start:\n")
	if b.Version >= 60 && b.Target.SM >= 30 {
		out.WriteString("table: .branchtargets start;\n")
	}
	firstLine = 1 + strings.Count(out.String(), "\n")
	for _, instr := range b.Instrs {
		if instr != "" {
			out.WriteString(instr + ";")
		}
		out.WriteByte('\n')
	}
	out.WriteString("ret;\n}\n")
	return out.String(), firstLine
}

const registersPerType = 300

// registerTypes returns the types that b can declare registers of.
func (b Batch) registerTypes() (types []isa.Type) {
	for t := isa.Pred; t <= isa.F64; t++ {
		switch {
		case !t.IsFundamental():
		case t == isa.B128 && (b.Version < 83 || b.Target.SM < 70):
		case t == isa.F16x2 && (b.Version < 42 || b.Target.SM < 53):
		case t == isa.F64 && b.Target.SM < 13:
		default:
			types = append(types, t)
		}
	}
	return types
}

// Verify returns the verifier's first error for each instruction of b, or "".
func (b Batch) Verify() ([]string, error) {
	text, firstLine := b.Module()
	found := verify.Stream("probe.ptx", []byte(text), verify.Options{}, nil)
	verdicts := make([]string, len(b.Instrs))
	for _, d := range found {
		i := d.Line - firstLine
		switch {
		case d.Severity != diag.Error:
		case i < 0 || i >= len(verdicts):
			return nil, fmt.Errorf("the verifier refuses the frame of the module: %s", d)
		case verdicts[i] == "":
			verdicts[i] = fmt.Sprintf("%s [%s]", d.Message, d.Code)
		}
	}
	return verdicts, nil
}

// Disagreement is an instruction that only one of the verifier and ptxas refuses.
type Disagreement struct {
	Version      isa.Version
	Target       isa.Target
	Instr        string
	Ours, Theirs string // the error of each; one is ""
}

func (d Disagreement) String() string {
	verdict := "only we refuse: " + d.Ours
	if d.Ours == "" {
		verdict = "only ptxas refuses: " + d.Theirs
	}
	return fmt.Sprintf("%s %s: %s: %s", d.Version, d.Target, d.Instr, verdict)
}

// Compare returns the disagreements on b, other than those of departures.go.
func Compare(ptxas Ptxas, b Batch) ([]Disagreement, error) {
	suspects, err := disagreements(ptxas, b)
	if err != nil {
		return nil, err
	}
	// Some errors come only with machine code, which is too slow to make for all.
	ptxas.Assemble = true
	var found []Disagreement
	for _, d := range slices.DeleteFunc(suspects, deliberate) {
		confirmed, err := disagreements(ptxas, Batch{b.Version, b.Target, []string{d.Instr}})
		if err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(confirmed, deliberate)...)
	}
	return found, nil
}

func disagreements(ptxas Ptxas, b Batch) ([]Disagreement, error) {
	ours, err := b.Verify()
	if err != nil {
		return nil, err
	}
	theirs, err := ptxas.Judge(b)
	if err != nil {
		return nil, err
	}
	var found []Disagreement
	for i, instr := range b.Instrs {
		d := Disagreement{b.Version, b.Target, instr, ours[i], theirs[i]}
		if (d.Ours == "") != (d.Theirs == "") {
			found = append(found, d)
		}
	}
	return found, nil
}
