package sweep

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/exec/cuda"
	"github.com/ptxtool/ptxtool/internal/testenv"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// The recording has a header, the name of the card, and a line for each case
// with a checksum of the card's results.
const (
	recordingPath   = "testdata/h100.txt.gz"
	recordingHeader = "sweep recording 1"
)

var hopper = Options{Version: 90, Target: isa.Target{SM: 90, Suffix: 'a'}}

// checksums runs every case. Of approximate results, only the special ones count.
func checksums(t *testing.T, device exec.Device) (cases []*trial, sums []string) {
	cases = hopper.trials()
	sums = make([]string, len(cases))
	err := hopper.run(t.Context(), cases, []exec.Device{device}, func(i int, results [][]byte, err error) {
		if err != nil {
			t.Error(err)
			return
		}
		if c := cases[i]; c.isApproximate() {
			buffer := c.buffer(hopper.Seed)
			for thread := range c.threads {
				if sources := c.sources(buffer, thread); !c.isSpecial(sources, 0) {
					clear(results[0][8*thread:][:8])
				} else if c.Types[0].IsPacked() {
					clear(results[0][8*thread:][2:8])
				}
			}
		}
		sums[i] = fmt.Sprintf("%08x", crc32.ChecksumIEEE(results[0]))
	})
	if err != nil {
		t.Fatal(err)
	}
	return cases, sums
}

func TestCPUMatchesRecording(t *testing.T) {
	recorded := readRecording(t)
	cases, sums := checksums(t, cpu.New(cpu.Options{Threads: 1}))
	unrecorded := 0
	for i, c := range cases {
		if want, ok := recorded[c.Instruction]; !ok {
			unrecorded++
		} else if sums[i] != want {
			t.Errorf("%s no longer gives the results of an H100", c.Instruction)
		}
	}
	// The table may grow a little between two visits to a GPU.
	if unrecorded > len(cases)/50 {
		t.Errorf("%d of %d cases are not in %s", unrecorded, len(cases), recordingPath)
	}
}

func readRecording(t *testing.T) map[string]string {
	packed, err := os.ReadFile(recordingPath)
	if err != nil {
		t.Fatal(err)
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(reader)
	lines := strings.Split(string(text), "\n")
	if err != nil || lines[0] != recordingHeader {
		t.Fatalf("%s starts with %q: %v", recordingPath, lines[0], err)
	}
	recorded := map[string]string{}
	for _, line := range lines[2:] {
		sum, instruction, _ := strings.Cut(line, " ")
		recorded[instruction] = sum
	}
	return recorded
}

// TestRecord rewrites the recording, under UPDATE=1 on a machine with an H100.
func TestRecord(t *testing.T) {
	if !testenv.Updating() {
		t.Skip("set UPDATE=1 to record")
	}
	gpu, err := cuda.Open(0)
	if err != nil {
		t.Skip(err)
	}
	defer gpu.Close()
	if gpu.Info().Target.SM != hopper.Target.SM {
		t.Skipf("%s is not a Hopper GPU", gpu.Name())
	}
	cases, sums := checksums(t, gpu)
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	fmt.Fprintf(writer, "%s\n%s, CUDA %s\n", recordingHeader, gpu.Info().Name, gpu.Info().CUDA)
	for i, c := range cases {
		fmt.Fprintln(writer, sums[i], c.Instruction)
	}
	if err := errors.Join(writer.Close(), os.WriteFile(recordingPath, packed.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
}
