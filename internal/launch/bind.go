package launch

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/internal/npy"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// binder puts the values of a Spec on a device.
type binder struct {
	device exec.Device
	module exec.Module
	args   []exec.Arg
	places []place
}

// place is memory on the device that a launch may change.
type place struct {
	Output      // what it held before; it is no output if Name is empty
	read, write func([]byte) error
}

func bufferPlace(name string, a npy.Array, buffer exec.Buffer) place {
	return place{
		Output: Output{name, a},
		read:   func(data []byte) error { return exec.Download(buffer, data) },
		write:  func(data []byte) error { _, err := buffer.WriteAt(data, 0); return err },
	}
}

func (b *binder) bind(spec *Spec, kernel *verify.Function, params []exec.Param) error {
	for i, p := range params {
		arg, err := b.arg(argName(i), &spec.Args[i], p)
		if err != nil {
			return exec.ArgError(kernel, i, err)
		}
		b.args = append(b.args, arg)
	}
	for i, v := range spec.Set {
		if err := b.set(v.Name, &spec.Set[i].Value); err != nil {
			return fmt.Errorf("cannot set %s: %w", v.Name, err)
		}
	}
	for _, request := range spec.Get {
		if err := b.get(request, spec.Set); err != nil {
			return fmt.Errorf("cannot get %s: %w", request, err)
		}
	}
	return nil
}

func (b *binder) arg(name string, v *Value, p exec.Param) (exec.Arg, error) {
	if v.Kind == Buffer || v.Kind == Same {
		buffer, err := b.buffer(name, v)
		return exec.Arg{Buffer: buffer}, err
	}
	data, _, err := b.encode(name, v)
	switch {
	case err != nil:
		return exec.Arg{}, err
	case v.Kind == TensorMap && p.Size != exec.TensorMapBytes:
		buffer, err := exec.Upload(b.device, data)
		return exec.Arg{Buffer: buffer}, err
	case v.Kind == Struct && len(p.Syntax.Dims) > 0:
		data = pad(data, int(p.Align)) // the struct may be declared with more alignment than its fields have
	}
	return exec.Arg{Bytes: data}, nil
}

func (b *binder) buffer(name string, v *Value) (exec.Buffer, error) {
	if v.Kind == Same {
		if v.Of < 0 || v.Of >= len(b.args) || b.args[v.Of].Buffer == nil {
			return nil, fmt.Errorf("same:%d does not name an earlier buffer", v.Of)
		}
		return b.args[v.Of].Buffer, nil
	}
	buffer, err := exec.Upload(b.device, v.Array.Data)
	if err == nil {
		b.places = append(b.places, bufferPlace(name, v.Array, buffer))
	}
	return buffer, err
}

// encode returns the bytes that stand for v in a parameter or a variable, and their alignment.
func (b *binder) encode(name string, v *Value) (data []byte, align int, err error) {
	switch v.Kind {
	case ByValue:
		return v.Array.Data, v.Array.Type.Part().Size, nil
	case Struct:
		return b.encodeStruct(name, v.Fields)
	case Texture, Surface:
		handle, err := b.handle(name, v)
		return exec.Bytes([]uint64{handle}), 8, err
	case Buffer, Same, TensorMap:
		if b.module.Program().AddressBits != 64 {
			return nil, 0, errors.New("in a 32-bit module, a buffer must be an argument of its own")
		}
		buffer, err := b.buffer(name, v)
		if err != nil {
			return nil, 0, err
		}
		if v.Kind != TensorMap {
			return exec.Bytes([]uint64{buffer.Address()}), 8, nil
		}
		m, err := v.tensorMap(buffer)
		if err == nil {
			data, err = b.device.EncodeTensorMap(m)
		}
		return data, 64, err
	}
	return nil, 0, fmt.Errorf("there is no kind of value %q", v.Kind)
}

func (b *binder) encodeStruct(name string, fields []Value) (data []byte, align int, err error) {
	for i := range fields {
		field, fieldAlign, err := b.encode(fieldName(name, i), &fields[i])
		if err != nil {
			return nil, 0, fmt.Errorf("field %d: %w", i, err)
		}
		data, align = append(pad(data, fieldAlign), field...), max(align, fieldAlign)
	}
	return pad(data, align), align, nil
}

func pad(data []byte, align int) []byte {
	return append(data, make([]byte, -len(data)&(max(align, 1)-1))...)
}

func (b *binder) image(name string, v *Value) (exec.Image, error) {
	format, err := v.imageFormat()
	if err != nil {
		return nil, err
	}
	image, err := b.device.NewImage(format)
	if err != nil {
		return nil, err
	}
	if v.Kind == Surface {
		b.places = append(b.places, place{Output{name, v.Array}, image.Read, image.Write})
	}
	return image, image.Write(v.Array.Data)
}

func (b *binder) handle(name string, v *Value) (uint64, error) {
	switch image, err := b.image(name, v); {
	case err != nil:
		return 0, err
	case v.Kind == Texture:
		return image.Texture(v.Sampler)
	default:
		return image.Surface()
	}
}

// set binds a .texref or a .surfref, or else fills a variable. An array is its contents, not its address.
func (b *binder) set(name string, v *Value) error {
	if _, err := exec.FindVariable(b.module.Program(), name, isa.NoType); err != nil && (v.Kind == Texture || v.Kind == Surface) {
		switch image, err := b.image(variableName(name), v); {
		case err != nil:
			return err
		case v.Kind == Texture:
			return b.module.BindTexture(name, image, v.Sampler)
		default:
			return b.module.BindSurface(name, image)
		}
	}
	variable, err := b.module.Variable(name)
	data := v.Array.Data
	if err == nil && v.Kind != Buffer {
		data, _, err = b.encode(variableName(name), v)
	}
	if err != nil {
		return err
	}
	if int64(len(data)) != variable.Size() {
		return fmt.Errorf("it has %d bytes, and the value has %d", variable.Size(), len(data))
	}
	_, err = variable.WriteAt(data, 0)
	return err
}

// get makes a variable an output. Compilers declare most as bytes, so its type
// is the one asked for, or else that of the array it was set to.
func (b *binder) get(request string, set []Variable) error {
	name, typeName, typed := strings.Cut(request, ":")
	declared, err := exec.FindVariable(b.module.Program(), name, isa.NoType)
	if err != nil {
		return err
	}
	t, err := npy.ParseType(cmp.Or(typeName, strings.TrimPrefix(declared.Decl.Type, ".")))
	switch {
	case err != nil && !typed:
		t = npy.Type{Kind: npy.Unsigned, Size: 1}
	case err != nil:
		return err
	case declared.Size%int64(t.Size) != 0:
		return fmt.Errorf("it has %d bytes, which is no whole number of %s", declared.Size, t)
	}
	like := npy.Array{Type: t, Shape: []int{int(declared.Size) / t.Size}}
	for _, v := range set {
		if v.Name == name && !typed && (v.Value.Kind == Buffer || v.Value.Kind == ByValue) {
			like = v.Value.Array
		}
	}
	return b.keep(variableName(name), name, like)
}

// keep notes what a variable holds now.
func (b *binder) keep(output, name string, like npy.Array) error {
	variable, err := b.module.Variable(name)
	if err != nil {
		return err
	}
	like.Data = make([]byte, variable.Size())
	p := bufferPlace(output, like, variable)
	b.places = append(b.places, p)
	return p.read(like.Data)
}

// keepVariables lets restore undo writes to the module's variables too.
func (b *binder) keepVariables() {
	for _, v := range b.module.Program().Variables {
		if v.Function == nil && v.Space == isa.Global {
			_ = b.keep("", v.Name, npy.Array{}) // fails for those that are opaque, external or optimised away
		}
	}
}

func (b *binder) restore() error {
	for _, p := range b.places {
		if err := p.write(p.Array.Data); err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) outputs() (outputs []Output, err error) {
	for _, p := range b.places {
		if p.Name == "" {
			continue
		}
		p.Array.Data = make([]byte, len(p.Array.Data))
		if err := p.read(p.Array.Data); err != nil {
			return nil, err
		}
		outputs = append(outputs, p.Output)
	}
	return outputs, nil
}
