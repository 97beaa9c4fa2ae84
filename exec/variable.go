package exec

import (
	"fmt"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// FindVariable returns the variable at module scope with the given name. Kind is
// isa.TexRef or isa.SurfRef, or else isa.NoType for .global or .const memory.
func FindVariable(program *verify.Program, name string, kind isa.Type) (*verify.Variable, error) {
	for _, v := range program.Variables {
		if v.Function != nil || v.Name != name {
			continue
		}
		if v.Type == kind || kind == isa.NoType && !v.Type.IsOpaque() && (v.Space == isa.Global || v.Space == isa.Const) {
			return v, nil
		}
		return nil, fmt.Errorf("variable %s is declared %s %s, so it cannot be used this way", name, v.Decl.Space, v.Decl.Type)
	}
	return nil, fmt.Errorf("the module has no variable %q", name)
}
