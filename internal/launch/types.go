package launch

import (
	"fmt"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/internal/npy"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// ArgumentType is the code of a scalar whose bits the kernel takes as another kind of number.
const ArgumentType diag.Code = "argument-type"

// checkTypes finds what a device cannot, since it sees only bytes: a slice given
// an array of another type, or an integer given for a float.
func checkTypes(program *verify.Program, kernel *verify.Function, params []exec.Param, args []Value) (warnings diag.List, err error) {
	for i, p := range params {
		given := args[i].Array.Type
		element, notSlice := npy.ParseType(p.Element)
		switch {
		case args[i].Kind == Buffer && notSlice == nil && given.Size > 1 && !alike(given, element):
			return nil, exec.ArgError(kernel, i, fmt.Errorf("%s holds %s, and the array holds %s", p.Name, element, given))
		case args[i].Kind == ByValue && int64(given.Size) == p.Size && confused(given, p.Type):
			d := program.Syntax.Source.Errorf(p.Syntax.Span, ArgumentType, "argument %d is %s, and the kernel reads its bits as %s", i, given, p.Decl.Type)
			d.Severity = diag.Warning
			warnings = append(warnings, d)
		}
	}
	return warnings, nil
}

// alike takes signed and unsigned integers as the same.
func alike(a, b npy.Type) bool {
	integer := func(t npy.Type) bool { return t.Kind == npy.Signed || t.Kind == npy.Unsigned }
	return a.Size == b.Size && (a.Kind == b.Kind || integer(a) && integer(b))
}

func confused(given npy.Type, declared isa.Type) bool {
	switch declared {
	case isa.F32, isa.F64:
		return !given.IsFloat()
	case isa.U32, isa.S32, isa.U64, isa.S64:
		return given.IsFloat()
	}
	return false
}
