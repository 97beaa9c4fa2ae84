package texture

import (
	"errors"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit"
	"github.com/ptxtool/ptxtool/verify"
)

func decodeLookup(in *verify.Instr) (*unit.Op, error) {
	return nil, errors.New(in.Opcode + " is not implemented")
}
