package hardware

import (
	"errors"
	"os"
	"runtime/debug"
	"testing"

	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/internal/sweep"
)

// "ptxtool devices check --save testdata" writes this file on a machine with a
// Hopper GPU. The record names the device that made it.
const recordPath = "testdata/hardware.record"

func checksumsOfCPU(t *testing.T) []sweep.Checksum {
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // little stays alive
	host := hopper(cpu.New(cpu.Options{Threads: 1}))
	options := sweep.Options{Version: host.Version, Target: host.target()}
	if testing.Short() {
		options.Opcodes = []string{"fma", "shfl", "ldmatrix"}
	}
	sums, err := sweep.Checksums(t.Context(), host.Device, options)
	for _, g := range groups() {
		if g.name != "examples" { // which change with the compiler
			report, groupErr := g.check(t.Context(), host)
			sums, err = append(sums, report.Checksums...), errors.Join(err, groupErr)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return sums
}

func TestCPUMatchesRecord(t *testing.T) {
	sums := checksumsOfCPU(t)
	file, err := os.ReadFile(recordPath)
	if err != nil {
		t.Fatal(err)
	}
	record, err := DecodeRecord(file)
	if err != nil {
		t.Fatal(err)
	}
	differ, missing := record.Compare(sums)
	for _, name := range differ {
		t.Errorf("%s no longer gives the results recorded on %s", name, record.Device)
	}
	// The instruction table may change a little between two visits to a GPU.
	if len(missing) > len(sums)/20 {
		t.Errorf("%d of %d cases are not in %s, such as %s", len(missing), len(sums), recordPath, missing[0])
	}
	t.Logf("%d cases were recorded on %s, and %d were not", len(sums)-len(missing), record.Device, len(missing))
}
