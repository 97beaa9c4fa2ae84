package cuda

import (
	"cmp"
	"errors"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cuda/internal/driver"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// image is a CUDA array, or linear memory if its format is flat.
type image struct {
	*resource
	format  exec.ImageFormat
	array   driver.Handle
	address uint64

	mutex   sync.Mutex
	handles []handle
}

// handle is a texture or surface object, with the call that destroys it.
type handle struct {
	value   uint64
	destroy string
}

// NewImage implements exec.Device.
func (d *Device) NewImage(format exec.ImageFormat) (exec.Image, error) {
	if err := format.Check(); err != nil {
		return nil, err
	}
	img := &image{format: format}
	err := d.do(func() (err error) {
		if format.Flat {
			img.address, err = d.api.Alloc(int64(format.Bytes()))
			return err
		}
		return d.api.Call("cuArray3DCreate_v2", &img.array, arrayDescriptor(format))
	})
	if err != nil {
		return nil, err
	}
	img.resource = d.track(img.destroy)
	return img, img.Write(make([]byte, format.Bytes()))
}

func arrayDescriptor(f exec.ImageFormat) *driver.ArrayDescriptor {
	array := &driver.ArrayDescriptor{
		Width: f.Width, Height: f.Height, Depth: f.Depth,
		Format: arrayFormat(f.Type), Channels: uint32(f.Channels),
	}
	if f.Width <= 1<<15 { // longer rows exist only for textures
		array.Flags = driver.ArraySurface
	}
	if f.Layers > 0 {
		array.Depth, array.Flags = f.Planes(), array.Flags|driver.ArrayLayered
	}
	if f.Cube {
		array.Depth, array.Flags = f.Planes(), array.Flags|driver.ArrayCube
	}
	return array
}

// arrayFormat returns a CUarray_format.
func arrayFormat(t isa.Type) uint32 {
	return [...]uint32{isa.U8: 0x01, isa.U16: 0x02, isa.U32: 0x03, isa.S8: 0x08, isa.S16: 0x09, isa.S32: 0x0a, isa.F16: 0x10, isa.F32: 0x20}[t]
}

func (img *image) destroy() error {
	api := img.device.api
	var errs []error
	for _, h := range img.handles {
		errs = append(errs, api.Call(h.destroy, h.value))
	}
	if img.format.Flat {
		return errors.Join(append(errs, api.Free(img.address))...)
	}
	return errors.Join(append(errs, api.Call("cuArrayDestroy", img.array))...)
}

func (img *image) Format() exec.ImageFormat  { return img.format }
func (img *image) Write(texels []byte) error { return img.copy(texels, true) }
func (img *image) Read(texels []byte) error  { return img.copy(texels, false) }

func (img *image) copy(texels []byte, write bool) error {
	f, api := img.format, img.device.api
	if err := f.CheckTexels(texels); err != nil {
		return err
	}
	return img.do(func() error {
		switch {
		case f.Flat && write:
			return api.CopyIn(img.address, texels)
		case f.Flat:
			return api.CopyOut(texels, img.address)
		}
		var pinner runtime.Pinner
		pinner.Pin(&texels[0])
		defer pinner.Unpin()
		c := driver.Copy3D{WidthBytes: f.Width * f.TexelBytes(), Height: max(f.Height, 1), Depth: f.Planes()}
		c.From = driver.CopyEnd{Memory: driver.MemoryHost, Host: unsafe.Pointer(&texels[0]), Pitch: c.WidthBytes, Height: c.Height}
		c.To = driver.CopyEnd{Memory: driver.MemoryArray, Array: img.array}
		if !write {
			c.From, c.To = c.To, c.From
		}
		return api.Call("cuMemcpy3D_v2", &c)
	})
}

func (img *image) descriptor() *driver.ResourceDescriptor {
	if f := img.format; f.Flat {
		return &driver.ResourceDescriptor{
			Type: driver.ResourceLinear, Resource: img.address,
			Format: arrayFormat(f.Type), Channels: uint32(f.Channels), Bytes: f.Bytes(),
		}
	}
	return &driver.ResourceDescriptor{Type: driver.ResourceArray, Resource: uint64(img.array)}
}

func textureDescriptor(s exec.Sampler) *driver.TextureDescriptor {
	texture := &driver.TextureDescriptor{Border: s.Border}
	for axis, mode := range s.Address {
		texture.Address[axis] = [...]uint32{exec.AddressWrap: 0, exec.AddressClamp: 1, exec.AddressMirror: 2, exec.AddressBorder: 3}[mode]
	}
	if s.Linear {
		texture.Filter = 1
	}
	if !s.AsFloat {
		texture.Flags |= driver.TextureAsInteger
	}
	if s.Normalized {
		texture.Flags |= driver.TextureNormalized
	}
	return texture
}

func (img *image) Texture(sampler exec.Sampler) (uint64, error) {
	if err := sampler.Check(img.format); err != nil {
		return 0, err
	}
	return img.newHandle("cuTexObject", img.descriptor(), textureDescriptor(sampler), nil)
}

func (img *image) Surface() (uint64, error) {
	if err := img.format.CheckSurface(); err != nil {
		return 0, err
	}
	return img.newHandle("cuSurfObject", img.descriptor())
}

func (img *image) newHandle(kind string, args ...any) (uint64, error) {
	h := handle{destroy: kind + "Destroy"}
	if err := img.do(func() error { return img.device.api.Call(kind+"Create", append([]any{&h.value}, args...)...) }); err != nil {
		return 0, err
	}
	img.mutex.Lock()
	defer img.mutex.Unlock()
	img.handles = append(img.handles, h)
	return h.value, nil
}

// BindTexture implements exec.Module.
func (m *Module) BindTexture(name string, to exec.Image, sampler exec.Sampler) error {
	if err := sampler.Check(to.Format()); err != nil {
		return err
	}
	api, texture := m.loaded.device.api, textureDescriptor(sampler)
	return m.bind(name, isa.TexRef, "cuModuleGetTexRef", to, func(ref driver.Handle, img *image) error {
		f := img.format
		err := api.Call("cuTexRefSetFormat", ref, arrayFormat(f.Type), f.Channels)
		if f.Flat {
			err = cmp.Or(err, api.Call("cuTexRefSetAddress_v2", new(int), ref, img.address, f.Bytes()))
		} else {
			err = cmp.Or(err, api.Call("cuTexRefSetArray", ref, img.array, driver.OverrideFormat))
		}
		for axis, mode := range texture.Address {
			err = cmp.Or(err, api.Call("cuTexRefSetAddressMode", ref, axis, mode))
		}
		return cmp.Or(err,
			api.Call("cuTexRefSetFilterMode", ref, texture.Filter),
			api.Call("cuTexRefSetFlags", ref, texture.Flags),
			api.Call("cuTexRefSetBorderColor", ref, &texture.Border))
	})
}

// BindSurface implements exec.Module.
func (m *Module) BindSurface(name string, to exec.Image) error {
	if err := to.Format().CheckSurface(); err != nil {
		return err
	}
	return m.bind(name, isa.SurfRef, "cuModuleGetSurfRef", to, func(ref driver.Handle, img *image) error {
		return img.device.api.Call("cuSurfRefSetArray", ref, img.array, 0)
	})
}

func (m *Module) bind(name string, kind isa.Type, lookUp string, to exec.Image, set func(driver.Handle, *image) error) error {
	if _, err := exec.FindVariable(m.program, name, kind); err != nil {
		return err
	}
	img, ok := to.(*image)
	if !ok || img.device != m.loaded.device || img.freed.Load() {
		return errors.New("the image has been freed, or belongs to another device")
	}
	return m.loaded.do(func() error {
		var ref driver.Handle
		if err := img.device.api.Call(lookUp, &ref, m.handle, name); err != nil {
			return err
		}
		return set(ref, img)
	})
}
