package exec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/verify"
)

// LengthMark joins two PTX parameters into one slice. If "x" is followed by
// "x$len$f32", the first is the address and the second the count of elements.
// After the mark comes the elements' type, or else their size: "x$len$12".
const LengthMark = "$len$"

// Param is a kernel parameter as the kernel's author wrote it.
type Param struct {
	*verify.Variable

	// The rest is set only for a slice, whose address is Variable.
	Length      *verify.Variable
	Element     string // a type such as "f32", or "" if only the size is known
	ElementSize int64
}

// Bytes returns the size of the value that p takes.
func (p Param) Bytes() int64 {
	if p.Type.IsOpaque() {
		return 8
	}
	return p.Size
}

// String returns p as "u32 n", "b8 pair[16]" or "[]f32 x".
func (p Param) String() string {
	switch typ := strings.TrimPrefix(p.Decl.Type, "."); {
	case p.Element != "":
		return fmt.Sprintf("[]%s %s", p.Element, p.Name)
	case p.Length != nil:
		return fmt.Sprintf("[][%d]b8 %s", p.ElementSize, p.Name)
	case len(p.Syntax.Dims) > 0 || p.Decl.Vector != "":
		return fmt.Sprintf("b8 %s[%d]", p.Name, p.Size)
	default:
		return typ + " " + p.Name
	}
}

// Params returns a kernel's parameters, with the two halves of each slice joined.
func Params(kernel *verify.Function) []Param {
	var params []Param
	for _, v := range kernel.Params {
		if last := len(params) - 1; last < 0 || !params[last].takeLength(v) {
			params = append(params, Param{Variable: v})
		}
	}
	return params
}

// takeLength makes p a slice if v is named as its length.
func (p *Param) takeLength(v *verify.Variable) bool {
	element, ok := strings.CutPrefix(v.Name, p.Name+LengthMark)
	digits := strings.TrimLeft(element, "bfsu")
	size, err := strconv.ParseUint(digits, 10, 31)
	if !ok || err != nil || v.Size > 8 {
		return false
	}
	p.Length, p.ElementSize = v, int64(size)
	if digits != element {
		p.Element, p.ElementSize = element, int64(size/8)
	}
	return true
}

// Signature returns a kernel's name and parameters: "scale(f32 by, []f32 x)".
func Signature(kernel *verify.Function) string {
	var params []string
	for _, p := range Params(kernel) {
		params = append(params, p.String())
	}
	return kernel.Name + "(" + strings.Join(params, ", ") + ")"
}

// FindKernel returns the kernel with the given name. An empty name means the program's only kernel.
func FindKernel(program *verify.Program, name string) (*verify.Function, error) {
	var kernels []*verify.Function
	for _, f := range program.Functions {
		if f.Kernel && f.Defined {
			if f.Name == name {
				return f, nil
			}
			kernels = append(kernels, f)
		}
	}
	switch {
	case len(kernels) == 0:
		return nil, errors.New("the module defines no kernel")
	case name != "":
		return nil, fmt.Errorf("the module has no kernel %q; it has %s", name, listNames(kernels))
	case len(kernels) > 1:
		return nil, fmt.Errorf("name a kernel: the module has %s", listNames(kernels))
	}
	return kernels[0], nil
}

func listNames(kernels []*verify.Function) string {
	const most = 20
	var names []string
	for _, f := range kernels[:min(len(kernels), most)] {
		names = append(names, f.Name)
	}
	if len(kernels) > most {
		names = append(names, fmt.Sprintf("and %d more", len(kernels)-most))
	}
	return strings.Join(names, ", ")
}

// MatchParams returns the parameters that count arguments stand for: Params, or
// else the PTX parameters, for a caller who gives the lengths of slices too.
func MatchParams(kernel *verify.Function, count int) ([]Param, error) {
	params := Params(kernel)
	if count == len(params) {
		return params, nil
	}
	if count != len(kernel.Params) {
		return nil, fmt.Errorf("wrong number of arguments: got %d, want %d for %s", count, len(params), Signature(kernel))
	}
	params = params[:0]
	for _, v := range kernel.Params {
		params = append(params, Param{Variable: v})
	}
	return params, nil
}

// ArgError says which argument err is about, and shows the kernel's signature.
func ArgError(kernel *verify.Function, index int, err error) error {
	return fmt.Errorf("argument %d of %s: %w", index, Signature(kernel), err)
}

// spellOutArgs checks args against the kernel, and adds the length of each slice.
func spellOutArgs(kernel *verify.Function, addressBits int, args []Arg) ([]Arg, error) {
	params, err := MatchParams(kernel, len(args))
	if err != nil {
		return nil, err
	}
	all := make([]Arg, 0, len(kernel.Params))
	for i, p := range params {
		if err := p.check(args[i], int64(addressBits/8)); err != nil {
			return nil, ArgError(kernel, i, err)
		}
		all = append(all, Arg{Unwrap(args[i].Buffer), args[i].Bytes})
		if p.Length != nil {
			length := args[i].Buffer.Size() / max(p.ElementSize, 1)
			all = append(all, Arg{Bytes: binary.LittleEndian.AppendUint64(nil, uint64(length))[:p.Length.Size]})
		}
	}
	return all, nil
}

func (p Param) check(arg Arg, addressBytes int64) error {
	switch {
	case arg.Buffer == nil && p.Length != nil:
		return fmt.Errorf("%s is a slice, so it takes a buffer", p.Name)
	case arg.Buffer == nil && int64(len(arg.Bytes)) != p.Bytes():
		return fmt.Errorf("%s takes %d bytes, and the value has %d", p.Name, p.Bytes(), len(arg.Bytes))
	case arg.Buffer == nil:
		return nil
	case p.Size != addressBytes && p.Size != 8:
		return fmt.Errorf("%s takes %d bytes, and a buffer's address has %d", p.Name, p.Size, addressBytes)
	case p.ElementSize > 0 && arg.Buffer.Size()%p.ElementSize != 0:
		return fmt.Errorf("%s has elements of %d bytes, and the buffer has %d bytes", p.Name, p.ElementSize, arg.Buffer.Size())
	}
	return nil
}
