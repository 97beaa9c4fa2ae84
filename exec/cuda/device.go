package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cuda/internal/driver"
)

// ErrLost is the error of all calls on a Device after a kernel faulted or was abandoned.
var ErrLost = errors.New("the GPU is lost to this process: a kernel faulted, or is still running")

var errFreed = errors.New("the memory or module has been freed")

// Device is one GPU. Several goroutines may use it at once.
type Device struct {
	api      driver.Driver
	info     Info
	context  driver.Handle
	retained bool // the context is the primary one, and Close releases it

	lost, closed atomic.Bool
	resources    sync.Map // a set of *resource
}

var _ exec.Device = (*Device)(nil)

// Info describes the GPU.
func (d *Device) Info() Info { return d.info }

// Context returns the CUcontext that d works in.
func (d *Device) Context() uintptr { return uintptr(d.context) }

// Name implements exec.Device.
func (d *Device) Name() string {
	return fmt.Sprintf("GPU %d: %s (%s, CUDA %s)", d.info.Ordinal, d.info.Name, d.info.Target, d.info.CUDA)
}

// do runs f with the device's context current. A context belongs to a thread,
// and the thread gets back whichever it had before.
func (d *Device) do(f func() error) error {
	switch {
	case d.lost.Load():
		return ErrLost
	case d.closed.Load():
		return errors.New("the device is closed")
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := d.api.PushContext(d.context); err != nil {
		return err
	}
	return cmp.Or(f(), d.api.PopContext())
}

// Close implements exec.Device. On a lost device it does nothing, since the driver would hang or fail.
func (d *Device) Close() error {
	if d.lost.Load() {
		return nil
	}
	var errs []error
	for r := range d.resources.Range {
		errs = append(errs, r.(*resource).Free())
	}
	if !d.closed.Swap(true) && d.retained {
		errs = append(errs, d.api.ReleaseContext(d.info.Ordinal))
	}
	return errors.Join(errs...)
}

// resource is something that the driver holds until it is freed, or its device closed.
type resource struct {
	device  *Device
	release func() error
	freed   atomic.Bool
}

func (d *Device) track(release func() error) *resource {
	r := &resource{device: d, release: release}
	d.resources.Store(r, nil)
	return r
}

// Free may be called twice.
func (r *resource) Free() error {
	if r.freed.Swap(true) {
		return nil
	}
	r.device.resources.Delete(r)
	return r.device.do(r.release)
}

func (r *resource) do(f func() error) error {
	if r.freed.Load() {
		return errFreed
	}
	return r.device.do(f)
}

// buffer is memory that lives as long as its owner.
type buffer struct {
	owner    *resource
	address  uint64
	size     int64
	borrowed bool // it is a module's variable, which only the module frees
}

// Alloc implements exec.Device.
func (d *Device) Alloc(size int64) (exec.Buffer, error) {
	if size < 0 {
		return nil, fmt.Errorf("a buffer cannot have %d bytes", size)
	}
	b := &buffer{size: size}
	err := d.do(func() (err error) {
		held := max(size, 1) // the driver refuses 0
		if b.address, err = d.api.Alloc(held); err != nil {
			return err
		}
		b.owner = d.track(func() error { return d.api.Free(b.address) })
		return d.api.Zero(b.address, held)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot allocate %d bytes: %w", size, err)
	}
	return b, nil
}

// Wrap returns a Buffer for device memory of the caller's. Freeing it leaves the memory alone.
func (d *Device) Wrap(address uint64, size int64) exec.Buffer {
	return &buffer{owner: &resource{device: d, release: func() error { return nil }}, address: address, size: size}
}

// addressOf returns the address of a buffer that is alive on d.
func (d *Device) addressOf(b exec.Buffer) (uint64, error) {
	switch own, ok := exec.Unwrap(b).(*buffer); {
	case !ok || own.owner.device != d:
		return 0, errors.New("the buffer belongs to another device")
	case own.owner.freed.Load():
		return 0, errFreed
	}
	return b.Address(), nil
}

func (b *buffer) Size() int64     { return b.size }
func (b *buffer) Address() uint64 { return b.address }

func (b *buffer) Free() error {
	if b.borrowed {
		return nil
	}
	return b.owner.Free()
}

func (b *buffer) ReadAt(data []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, fmt.Errorf("cannot read at offset %d", offset)
	}
	n := int(min(int64(len(data)), max(b.size-offset, 0)))
	if n > 0 {
		if err := b.owner.do(func() error { return b.owner.device.api.CopyOut(data[:n], b.address+uint64(offset)) }); err != nil {
			return 0, err
		}
	}
	if n < len(data) {
		return n, io.EOF
	}
	return n, nil
}

func (b *buffer) WriteAt(data []byte, offset int64) (int, error) {
	if offset < 0 || int64(len(data)) > b.size-offset {
		return 0, fmt.Errorf("cannot write %d bytes at offset %d of a buffer of %d", len(data), offset, b.size)
	}
	if len(data) > 0 {
		if err := b.owner.do(func() error { return b.owner.device.api.CopyIn(b.address+uint64(offset), data) }); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}
