package stats

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Machine is what ptxas makes of a kernel.
type Machine struct {
	Arch            string `json:"arch"`
	Registers       int    `json:"registers"`
	StackBytes      int    `json:"stack_bytes"`
	SpillStoreBytes int    `json:"spill_store_bytes"`
	SpillLoadBytes  int    `json:"spill_load_bytes"`
}

// oldestArch is the first that ptxas 13 assembles for.
const oldestArch = 75

// Assemble runs the program ptxas on p, and sets the Machine of p's kernels.
// A zero arch means p's own target, or sm_75 if that is older.
func Assemble(ctx context.Context, ptxas string, p *verify.Program, arch isa.Target, kernels []Kernel) error {
	if arch == (isa.Target{}) {
		arch = isa.Target{SM: max(p.Target.SM, oldestArch), Suffix: p.Target.Suffix}
	}
	folder, err := os.MkdirTemp("", "ptxtool")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	input := filepath.Join(folder, "module.ptx")
	if err := os.WriteFile(input, emit.Canonical(&ast.File{Modules: []*ast.Module{p.Syntax}}), 0o600); err != nil {
		return err
	}
	args := []string{"--verbose", "--gpu-name", arch.String(), "--output-file", filepath.Join(folder, "module.cubin"), input}
	if needsLinking(p) {
		args = append(args, "--compile-only")
	}
	log, err := exec.CommandContext(ctx, ptxas, args...).CombinedOutput()
	if errors.As(err, new(*exec.ExitError)) {
		return fmt.Errorf("ptxas failed: %s", strings.TrimSpace(string(log)))
	} else if err != nil {
		return err
	}
	machines := parseLog(string(log), arch)
	for i := range kernels {
		if kernels[i].Machine = machines[kernels[i].Name]; kernels[i].Machine == nil {
			return fmt.Errorf("ptxas gave no figures for %s", kernels[i].Name)
		}
	}
	return nil
}

// needsLinking reports whether p uses anything that neither it nor the driver defines.
func needsLinking(p *verify.Program) bool {
	return slices.ContainsFunc(p.Functions, func(f *verify.Function) bool {
		return f.Linkage == ".extern" && !slices.Contains([]string{"vprintf", "malloc", "free", "__assertfail"}, f.Name)
	}) || slices.ContainsFunc(p.Variables, func(v *verify.Variable) bool { return v.Linkage == ".extern" && v.Space != isa.Shared })
}

func parseLog(log string, arch isa.Target) map[string]*Machine {
	figures := regexp.MustCompile(`Function properties for (\S+)\s+(\d+) bytes stack frame, (\d+) bytes spill stores, (\d+) bytes spill loads\s+.*Used (\d+) registers`)
	machines := map[string]*Machine{}
	for _, found := range figures.FindAllStringSubmatch(log, -1) {
		number := func(group int) int { n, _ := strconv.Atoi(found[group]); return n }
		machines[found[1]] = &Machine{arch.String(), number(5), number(2), number(3), number(4)}
	}
	return machines
}
