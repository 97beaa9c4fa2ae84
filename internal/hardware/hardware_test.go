package hardware

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ptxtool/ptxtool/examples"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/internal/launch"
	"github.com/ptxtool/ptxtool/internal/sweep"
	"github.com/ptxtool/ptxtool/verify/isa"
)

func hopper(device exec.Device) GPU {
	return GPU{Device: device, Version: 90, Target: isa.Target{SM: 90}}
}

func part(name string) Part {
	for _, p := range Parts() {
		if p.Name == name {
			return p
		}
	}
	panic(name)
}

func ExamplePart_Check() {
	// The device is usually from cuda.Open, and the rest from its Info.
	gpu := GPU{Device: cpu.New(cpu.Options{}), Version: 78, Target: isa.Target{SM: 80}}
	for _, part := range Parts() {
		if part.Name == "references" || part.Name == "tensor-loads" {
			report, err := part.Check(context.Background(), gpu)
			fmt.Println(part.Name, report, err)
		}
	}
	// Output:
	// references 4 of 4 cases agree <nil>
	// tensor-loads 0 of 0 cases agree, and 25 need another GPU <nil>
}

// A probe with a race, or one that reads what nothing wrote, would prove nothing.
func TestProbesPassTheSanitizer(t *testing.T) {
	for _, g := range groups() {
		report, err := g.check(t.Context(), hopper(cpu.New(cpu.Options{Sanitize: true})))
		if err != nil || report.Agreed != len(g.probes()) {
			t.Errorf("%s: %v, %v", g.name, report, err)
		}
		for _, finding := range report.Findings {
			t.Error(finding.Message)
		}
	}
}

// transposing is a device that takes an image's width for its height.
type transposing struct{ exec.Device }

func (d transposing) NewImage(f exec.ImageFormat) (exec.Image, error) {
	f.Width, f.Height = f.Height, f.Width
	return d.Device.NewImage(f)
}

func TestDifferencesCanBeReplayed(t *testing.T) {
	report, err := part("references").Check(t.Context(), hopper(transposing{cpu.New(cpu.Options{})}))
	if err != nil || report.Agreed != 2 || len(report.Findings) != 2 {
		t.Fatal(report, err)
	}
	finding, path := report.Findings[0], filepath.Join(t.TempDir(), "first.ptxrun")
	if want := "blit picture=texture:random:f32:5x7 canvas=surface:zeros:f32:6x6: var.canvas[4,0] is "; !strings.HasPrefix(finding.Message, want) {
		t.Errorf("got %q, want it to start with %q", finding.Message, want)
	}
	if err := os.WriteFile(path, finding.Launch, 0o644); err != nil {
		t.Fatal(err)
	}
	recording, err := launch.ReadRecording(path)
	if err != nil {
		t.Fatal(err)
	}
	m, err := recording.Load()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := recording.Replay(t.Context(), m, launch.Options{}); err == nil || !strings.Contains(err.Error(), "var.canvas[4,0]") {
		t.Errorf("the replay gave %v", err)
	}
}

func TestRecordFile(t *testing.T) {
	sum := func(name string, input, result uint32) sweep.Checksum {
		return sweep.Checksum{Case: name, Input: input, Result: result}
	}
	written := Record{Device: "a card"}
	written.Add(sum("same", 1, 10), sum("other result", 2, 20), sum("other input", 3, 30))
	file := written.Encode()
	r, err := DecodeRecord(file)
	if err != nil {
		t.Fatal(err)
	}
	differ, missing := r.Compare([]sweep.Checksum{sum("same", 1, 10), sum("other result", 2, 21), sum("other input", 4, 31), sum("new", 1, 10)})
	if diff := cmp.Diff([][]string{{"a card"}, {"other result"}, {"other input", "new"}}, [][]string{{r.Device}, differ, missing}); diff != "" {
		t.Error(diff)
	}
	for i := range file {
		damaged := append([]byte{}, file...)
		damaged[i] ^= 1
		_, cut := DecodeRecord(file[:i])
		if _, changed := DecodeRecord(damaged); cut == nil || changed == nil {
			t.Errorf("damage at byte %d went unnoticed: %v, %v", i, cut, changed)
		}
	}
}

func TestEveryExampleIsProbed(t *testing.T) {
	paths, err := fs.Glob(examples.PTX, "*/kernels.ptx")
	if err != nil || len(paths) == 0 {
		t.Fatal(paths, err)
	}
	for _, file := range paths {
		if !slices.ContainsFunc(exampleProbes(), func(p probe) bool { return p.module == "examples/"+path.Dir(file) }) {
			t.Errorf("exampleProbes launches no kernel of examples/%s", file)
		}
	}
}
