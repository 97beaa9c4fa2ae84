package cuda

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cuda/internal/driver"
	"github.com/ptxtool/ptxtool/verify"
)

// assertionLine matches the driver's report of one thread's failed assertion.
var assertionLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?ms)^([^\n]*?):(\\d+): [^\n]*?: block: \\[([\\d,]+)\\], thread: \\[([\\d,]+)\\] Assertion `(.*?)` failed\\.$")
})

// faults returns the diagnostics of a kernel that faulted, or nil if err is no fault.
func (m *Module) faults(kernel *verify.Function, err error, stderr []byte) diag.List {
	var result driver.Code
	errors.As(err, &result)
	code, what := classify(result)
	if code == "" {
		return nil
	}
	if assertions := m.assertions(kernel, stderr); len(assertions) > 0 {
		return assertions
	}
	if failure := (*driver.Error)(nil); errors.As(err, &failure) {
		what += " (" + failure.Name + ")"
	}
	return diag.List{m.atKernel(kernel, code, what)}
}

func classify(result driver.Code) (diag.Code, string) {
	switch result {
	case driver.IllegalAddress:
		return exec.OutOfBounds, "accessed an illegal address"
	case driver.InvalidAddressSpace:
		return exec.OutOfBounds, "used an address in the wrong state space"
	case driver.MisalignedAddress:
		return exec.Misaligned, "accessed a misaligned address"
	case driver.LaunchTimeout:
		return exec.Timeout, "ran longer than the display driver allows"
	case driver.Assert:
		return exec.Trap, "failed an assertion"
	case driver.StackError:
		return exec.Trap, "overran its stack"
	case driver.InvalidPC:
		return exec.Trap, "jumped to an invalid address"
	case driver.IllegalInstruction, driver.LaunchFailed:
		return exec.Trap, "trapped"
	}
	return "", ""
}

// assertions returns a diagnostic for each place that failed, however many threads did.
func (m *Module) assertions(kernel *verify.Function, stderr []byte) diag.List {
	var found diag.List
	for _, match := range assertionLine().FindAllStringSubmatch(string(stderr), -1) {
		line, _ := strconv.Atoi(match[2])
		origin := diag.Position{File: match[1], Line: line}
		if !slices.ContainsFunc(found, func(d diag.Diagnostic) bool { return d.Origin == origin }) {
			d := m.atKernel(kernel, exec.Trap, "")
			d.Message = fmt.Sprintf("%s, in thread (%s) of block (%s)", match[5], match[4], match[3])
			if !strings.HasPrefix(d.Message, "panic: ") { // a Go kernel's says what it is
				d.Message = "assertion failed: " + d.Message
			}
			d.Origin, d.Remedy = origin, ""
			found = append(found, d)
		}
	}
	return found
}

// interrupted returns the error of a launch whose context ended.
func (m *Module) interrupted(ctx context.Context, kernel *verify.Function) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return diag.List{m.atKernel(kernel, exec.Timeout, "did not finish in time")}
	}
	return ctx.Err()
}

// atKernel reports at the kernel's name, since a GPU does not say which instruction faulted.
func (m *Module) atKernel(kernel *verify.Function, code diag.Code, what string) diag.Diagnostic {
	d := m.program.Syntax.Source.Errorf(kernel.Syntax.Name.Span, code, "on the GPU, kernel %s %s", kernel.Name, what)
	d.Remedy = "run it again on the CPU (--device cpu) to find the line"
	return d
}
