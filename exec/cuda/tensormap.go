package cuda

import (
	"unsafe"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// EncodeTensorMap implements exec.Device.
func (d *Device) EncodeTensorMap(m exec.TensorMap) ([]byte, error) {
	m, err := m.Check()
	if err != nil {
		return nil, err
	}
	address, err := d.addressOf(m.Buffer)
	if err != nil {
		return nil, err
	}
	const alignment = 128
	encoded := make([]byte, exec.TensorMapBytes+alignment)
	encoded = encoded[-uintptr(unsafe.Pointer(&encoded[0]))%alignment:][:exec.TensorMapBytes]

	dataType := [...]int{isa.U8: 0, isa.U16: 1, isa.U32: 2, isa.S32: 3, isa.U64: 4, isa.S64: 5, isa.F16: 6, isa.F32: 7, isa.F64: 8, isa.BF16: 9, isa.TF32: 11}[m.Type]
	strides := append([]int64{}, m.Strides...) // the driver refuses a null pointer even for one axis
	symbol, args := "cuTensorMapEncodeTiled", []any{encoded, dataType, len(m.Dims), address, m.Dims, strides}
	if c := m.Im2col; c != nil {
		symbol, args = "cuTensorMapEncodeIm2col", append(args, words(c.Lower), words(c.Upper), c.Channels, c.Pixels)
	} else {
		args = append(args, words(m.Box))
	}
	const noInterleave, noPromotion = 0, 0
	swizzle, fill := min(m.Swizzle/32, 3), 0
	if m.FillNaN {
		fill = 1
	}
	args = append(args, words(m.Steps), noInterleave, swizzle, noPromotion, fill)
	return encoded, d.do(func() error { return d.api.Call(symbol, args...) })
}

func words(values []int) []int32 {
	narrow := make([]int32, len(values))
	for i, value := range values {
		narrow[i] = int32(value)
	}
	return narrow
}
