package cpu_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/internal/conformance"
	"github.com/ptxtool/ptxtool/internal/testenv"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// takes reports whether the executor accepts a valid instruction, in a launch that is cancelled before it starts.
func takes(t *testing.T, batch conformance.Batch) (taken, valid bool) {
	text, _ := batch.Module()
	runner, err := exec.Load(cpu.New(cpu.Options{}), "probe.ptx", []byte(text))
	if err != nil {
		return false, false
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = runner.Run(ctx, exec.Launch{}, [16]uint32{})
	var faults diag.List
	if !errors.Is(err, context.Canceled) && (!errors.As(err, &faults) || faults[0].Code != exec.Unsupported) {
		t.Fatalf("%s: %v", batch.Instrs[0], err)
	}
	return faults == nil, true
}

// sample tries instructions of a form on the first target that has each.
func sample(t *testing.T, form *isa.Form) (taken, refused int) {
	generator := conformance.NewGenerator(1)
	for range 8 {
		for _, name := range []string{"sm_100a", "sm_90a", "sm_120a", "sm_103a", "sm_60"} {
			target, _ := isa.ParseTarget(name)
			batch := conformance.Batch{Version: isa.Latest, Target: target}
			generator.Fill(&batch, form)
			if ok, valid := takes(t, batch); ok {
				taken++
				break
			} else if valid {
				refused++
				t.Log(batch.Instrs[0])
				break
			}
		}
	}
	return taken, refused
}

func TestTableOfInstructionsIsCurrent(t *testing.T) {
	if testing.Short() {
		t.Skip("it tries every form of every instruction")
	}
	var whole, none []string
	var partly strings.Builder
	for _, opcode := range slices.Sorted(slices.Values(isa.Opcodes())) {
		var rows string
		runs := false
		for _, form := range isa.Forms(opcode) {
			taken, refused := sample(t, form)
			if runs = runs || taken > 0; refused > 0 {
				mnemonic, _, _ := strings.Cut(form.String(), " ")
				row := fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(mnemonic, "|", `\|`), map[bool]string{true: "in some variants", false: "always"}[taken > 0])
				if !strings.Contains(rows, row) {
					rows += row
				}
			}
		}
		if name := "`" + opcode + "`"; !runs && rows != "" {
			none = append(none, name)
		} else {
			whole = append(whole, name)
			partly.WriteString(rows)
		}
	}
	const path, marker = "../../docs/cpu.md", "<!-- generated: UPDATE=1 go test ./exec/cpu -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), marker)
	testenv.Golden(t, path, fmt.Sprintf("%s%s\n| | Instructions |\n|---|---|\n| Run | %s |\n| Are refused | %s |\n\n"+
		"These forms of instructions that run are refused:\n\n| Form | Refused |\n|---|---|\n%s",
		prose, marker, strings.Join(whole, " "), strings.Join(none, " "), &partly))
}
