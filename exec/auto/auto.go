// Package auto chooses a device, for programs that should run wherever they are.
package auto

import (
	"errors"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/exec/cuda"
)

// Open returns the first GPU, or the CPU if this machine has none to use. The device's Name says which.
func Open() (exec.Device, error) {
	switch gpu, err := cuda.Open(0); {
	case err == nil:
		return gpu, nil
	case errors.Is(err, cuda.ErrUnavailable):
		return cpu.New(cpu.Options{}), nil
	default:
		return nil, err
	}
}
