// Package unittest runs a few lines of PTX, for the tests of the units.
package unittest

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
)

// Bench is a device with its sanitizer on.
type Bench struct {
	*cpu.Device
	Target string
}

// New returns a bench for sm_90a.
func New() Bench { return Bench{cpu.New(cpu.Options{Sanitize: true}), "sm_90a"} }

// Run runs code in one block. It finds the arguments in %a0, %a1 and so on, and
// the thread's number in %t. It has the registers %p, %r, %f and %d, numbered up
// to 15, an mbarrier called barrier, and 4 KB of shared memory called tile.
// A fault comes back as its code and message.
func (b Bench) Run(threads int, code string, args ...any) error {
	var params []string
	var loads string
	for i := range args {
		params = append(params, fmt.Sprint(".param .u64 a", i))
		loads += fmt.Sprintf("ld.param.u64 %%a%d, [a%[1]d];", i)
	}
	runner, err := exec.Load(b.Device, "test.ptx", fmt.Appendf(nil, `.version 9.2
.target %s
.address_size 64
.entry test(%s) {
	.reg .pred %%p<16>; .reg .b32 %%r<16>, %%t; .reg .f32 %%f<16>; .reg .b64 %%d<16>, %%a<16>;
	.shared .align 1024 .b8 tile[4096]; .shared .b64 barrier;
	mov.u32 %%t, %%tid.x; %s
	%s
}`, b.Target, strings.Join(params, ", "), loads, code))
	if err == nil {
		_, err = runner.Run(context.Background(), exec.Launch{Block: exec.Dim{X: threads}}, args...)
	}
	if faults := diag.List(nil); errors.As(err, &faults) {
		return fmt.Errorf("%s: %s", faults[0].Code, faults[0].Message)
	}
	return err
}

// Must returns value, and panics if there is an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Is reports whether err starts with the given text, or is nil if that is empty.
func Is(err error, text string) bool {
	if err == nil || text == "" {
		return err == nil && text == ""
	}
	return strings.HasPrefix(err.Error(), text)
}
