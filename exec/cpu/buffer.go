package cpu

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/mem"
)

var errFreed = errors.New("the buffer has been freed")

type buffer struct {
	device   *Device
	object   *mem.Object
	borrowed bool // it is a module's variable
}

func (b *buffer) Size() int64     { return int64(len(b.object.Data)) }
func (b *buffer) Address() uint64 { return b.object.Base }

func (b *buffer) isFreed() bool { return b.device.machine.Memory.Find(b.object.Base) != b.object }

func (b *buffer) ReadAt(data []byte, offset int64) (int, error) {
	if b.isFreed() {
		return 0, errFreed
	}
	if len(data) == 0 {
		return 0, nil
	}
	return bytes.NewReader(b.object.Data).ReadAt(data, offset)
}

func (b *buffer) WriteAt(data []byte, offset int64) (int, error) {
	if b.isFreed() {
		return 0, errFreed
	}
	if offset < 0 || offset > b.Size()-int64(len(data)) {
		return 0, fmt.Errorf("cannot write %d bytes at offset %d of a buffer of %d", len(data), offset, b.Size())
	}
	return copy(b.object.Data[offset:], data), nil
}

func (b *buffer) Free() error {
	if !b.borrowed {
		b.device.machine.Memory.Remove(b.object)
	}
	return nil
}
