package conformance

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/internal/testenv"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

var (
	seed     = flag.Uint64("seed", 1, "the seed of the sample")
	batches  = flag.Int("batches", 30, "how many batches of 90 instructions the sample has")
	opcode   = flag.String("opcode", "", "sample only this opcode")
	oldest   = flag.Uint("oldest", 50, "the number of the oldest target in the sample")
	assemble = flag.Bool("assemble", false, "have ptxas generate machine code too")
)

func TestSampleAgreesWithPtxas(t *testing.T) {
	ptxas := Ptxas{Path: testenv.Ptxas.Need(t), Assemble: *assemble}
	forms := slices.Concat(isa.Forms(*opcode), isa.UndocumentedForms(*opcode))
	g, count := NewGenerator(*seed), *batches
	if testing.Short() {
		count = 2
	}
	for range count {
		found, err := Compare(ptxas, g.Sample(forms, isa.Target{SM: uint16(*oldest)}, 90))
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range found {
			t.Error(d)
		}
	}
}

// A departure that no longer is one must leave the list, or it would hide new faults.
func TestDeparturesAreReal(t *testing.T) {
	ptxas := Ptxas{Path: testenv.Ptxas.Need(t), Assemble: true}
	for _, departure := range moduleDepartures() {
		complaint, err := ptxas.run(departure.Example, isa.Target{SM: 90, Suffix: 'a'})
		if err != nil {
			t.Fatal(err)
		}
		if _, ours := verify.Parse("k.ptx", []byte(departure.Example)); (ours == nil) == (complaint == "") {
			t.Errorf("both agree on:\n%s", departure.Example)
		}
	}
	for i, departure := range instructionDepartures() {
		version, target, instr := departure.parts()
		found, err := disagreements(ptxas, Batch{version, target, []string{instr}})
		if err != nil {
			t.Fatal(err)
		}
		if len(found) != 1 || !departurePatterns()[i].MatchString(found[0].String()) {
			t.Errorf("%s: got %v, want one disagreement that matches %s", departure.Example, found, departure.pattern)
		}
	}
}

func (d Departure) parts() (isa.Version, isa.Target, string) {
	header, instr, _ := strings.Cut(d.Example, ": ")
	versionName, targetName, _ := strings.Cut(header, " ")
	version, _ := isa.ParseVersion(versionName)
	target, _ := isa.ParseTarget(targetName)
	return version, target, instr
}

// Each form is made into machine code, under the lowest header that the table gives it.
func TestEveryFormAssembles(t *testing.T) {
	g, byHeader := NewGenerator(*seed), map[string]*Batch{}
	for _, form := range slices.Concat(isa.Forms(*opcode), isa.UndocumentedForms(*opcode)) {
		if b, ok := g.Lowest(form); ok {
			header := fmt.Sprint(b.Version, b.Target)
			if other := byHeader[header]; other != nil {
				b.Instrs = append(b.Instrs, other.Instrs...)
			}
			byHeader[header] = &b
		}
	}
	ptxas := Ptxas{Path: testenv.Ptxas.Need(t), Assemble: !testing.Short()}
	for _, b := range byHeader {
		found, err := Compare(ptxas, *b)
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range found {
			t.Error(d)
		}
	}
}

func ExampleBatch_Verify() {
	b := Batch{Version: 80, Target: isa.Target{SM: 80}, Instrs: []string{"popc.b32 %u32_0, 7", "popc.u32 %u32_0, 7"}}
	verdicts, _ := b.Verify()
	fmt.Printf("%q\n", verdicts)
	// Output: ["" "popc does not take .u32 [modifier]"]
}
