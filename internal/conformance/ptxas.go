package conformance

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// Ptxas is NVIDIA's assembler, release 13.2, as a judge.
type Ptxas struct {
	Path string

	// Assemble has it generate machine code too. That is some ten times slower,
	// and finds the few errors that its checks of the text do not.
	Assemble bool
}

var errorLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`line (\d+); (?:error|fatal) *: (.*)`)
})

// Judge returns ptxas's first error for each instruction of b, or "". As ptxas
// stops at some errors, it is run again without the instructions that it has
// refused, and on each half of them where it names no line.
func (p Ptxas) Judge(b Batch) ([]string, error) {
	verdicts := make([]string, len(b.Instrs))
	b.Instrs = slices.Clone(b.Instrs)
	for {
		text, firstLine := b.Module()
		complaint, err := p.run(text, b.Target)
		if complaint == "" || err != nil {
			return verdicts, err
		}
		progress := false
		for _, match := range errorLine().FindAllStringSubmatch(complaint, -1) {
			line, _ := strconv.Atoi(match[1])
			i := line - firstLine
			if 0 <= i && i < len(verdicts) && b.Instrs[i] != "" {
				verdicts[i], b.Instrs[i], progress = match[2], "", true
			}
		}
		if !progress {
			return verdicts, p.bisect(b, verdicts, complaint)
		}
	}
}

// bisect fills in the verdicts of a batch that ptxas refuses as a whole.
func (p Ptxas) bisect(b Batch, verdicts []string, complaint string) error {
	if len(b.Instrs) == 1 {
		verdicts[0] = strings.Join(strings.Fields(complaint), " ")
		return nil
	}
	middle := len(b.Instrs) / 2
	for _, bounds := range [][2]int{{0, middle}, {middle, len(b.Instrs)}} {
		half, err := p.Judge(Batch{b.Version, b.Target, b.Instrs[bounds[0]:bounds[1]]})
		if err != nil {
			return err
		}
		for i, verdict := range half {
			if verdict != "" {
				verdicts[bounds[0]+i] = verdict
			}
		}
	}
	return nil
}

// run returns what ptxas says against a module, or "" if it takes it.
func (p Ptxas) run(module string, target isa.Target) (string, error) {
	dir, err := os.MkdirTemp("", "conformance")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "probe.ptx")
	if err := os.WriteFile(path, []byte(module), 0o600); err != nil {
		return "", err
	}
	output, err := exec.Command(p.Path, "-arch="+p.arch(target), "-o", path+".cubin", path).CombinedOutput()
	if _, refused := errors.AsType[*exec.ExitError](err); refused {
		return string(output) + err.Error(), nil
	}
	return "", err
}

// arch returns the lowest architecture that ptxas 13 still has for a target.
func (p Ptxas) arch(target isa.Target) string {
	if target.SM = max(target.SM, 75); target.SM == 101 {
		target.SM = 110
	}
	if p.Assemble {
		return target.String()
	}
	return strings.Replace(target.String(), "sm_", "compute_", 1)
}
