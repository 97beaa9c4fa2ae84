package cpu

import (
	"errors"
	"sync"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/mem"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/tensor"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/texture"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// image is a buffer of texels. Each of its handles is the address of an empty object.
type image struct {
	texture.Image
	memory buffer

	mutex   sync.Mutex
	handles []*mem.Object
}

// NewImage returns an image of zeros.
func (d *Device) NewImage(format exec.ImageFormat) (exec.Image, error) {
	if err := format.Check(); err != nil {
		return nil, err
	}
	object, err := d.machine.Memory.Add("a surface", isa.Global, int64(format.Bytes()))
	if err != nil {
		return nil, err
	}
	address := func(bits int) (uint64, error) {
		if bits == 32 {
			return d.machine.Memory.Narrow(object)
		}
		return object.Base, nil
	}
	return &image{Image: texture.Image{ImageFormat: format, Texels: object.Data, Address: address}, memory: buffer{device: d, object: object}}, nil
}

func (img *image) Format() exec.ImageFormat { return img.ImageFormat }

func (img *image) Write(texels []byte) error {
	err := img.CheckTexels(texels)
	if err == nil {
		_, err = img.memory.WriteAt(texels, 0)
	}
	return err
}

func (img *image) Read(texels []byte) error {
	if err := img.CheckTexels(texels); err != nil {
		return err
	}
	return exec.Download(&img.memory, texels)
}

func (img *image) Texture(sampler exec.Sampler) (uint64, error) {
	if err := sampler.Check(img.ImageFormat); err != nil {
		return 0, err
	}
	return img.newHandle(&texture.Texture{Image: &img.Image, Sampler: sampler})
}

func (img *image) Surface() (uint64, error) {
	if err := img.CheckSurface(); err != nil {
		return 0, err
	}
	return img.newHandle(&texture.Surface{Image: &img.Image})
}

func (img *image) newHandle(resource any) (uint64, error) {
	if img.memory.isFreed() {
		return 0, errFreed
	}
	handle, err := img.memory.device.machine.Memory.Add("a texture or surface handle", isa.Global, 0)
	if err != nil {
		return 0, err
	}
	handle.Resource = resource
	img.mutex.Lock()
	defer img.mutex.Unlock()
	img.handles = append(img.handles, handle)
	return handle.Base, nil
}

func (img *image) Free() error {
	img.mutex.Lock()
	defer img.mutex.Unlock()
	for _, handle := range img.handles {
		img.memory.device.machine.Memory.Remove(handle)
	}
	return img.memory.Free()
}

func (m *module) BindTexture(name string, to exec.Image, sampler exec.Sampler) error {
	if err := sampler.Check(to.Format()); err != nil {
		return err
	}
	return m.bind(name, isa.TexRef, to, func(img *texture.Image) any { return &texture.Texture{Image: img, Sampler: sampler} })
}

func (m *module) BindSurface(name string, to exec.Image) error {
	if err := to.Format().CheckSurface(); err != nil {
		return err
	}
	return m.bind(name, isa.SurfRef, to, func(img *texture.Image) any { return &texture.Surface{Image: img} })
}

func (m *module) bind(name string, kind isa.Type, to exec.Image, resource func(*texture.Image) any) error {
	v, err := exec.FindVariable(m.Program(), name, kind)
	if err != nil {
		return err
	}
	img, ok := to.(*image)
	if !ok || img.memory.device != m.device || img.memory.isFreed() {
		return errors.New("the image has been freed, or belongs to another device")
	}
	m.loaded.Object(v).Resource = resource(&img.Image)
	return nil
}

// EncodeTensorMap returns the bytes that stand for m in a kernel on this device.
func (d *Device) EncodeTensorMap(m exec.TensorMap) ([]byte, error) {
	m, err := m.Check()
	if err != nil {
		return nil, err
	}
	if own, ok := exec.Unwrap(m.Buffer).(*buffer); !ok || own.device != d {
		return nil, errors.New("the buffer belongs to another device")
	}
	return tensor.Encode(m), nil
}
