package gpu

// Float16 is an IEEE 754 half-precision number. Its arithmetic rounds to nearest.
type Float16 struct{ Bits uint16 }

// BFloat16 is a number with the range of float32 and 8 bits of precision.
type BFloat16 struct{ Bits uint16 }

// Half is either of the 16-bit floating-point types.
type Half interface {
	Float16 | BFloat16
	Float32() float32
}

// ToFloat16 returns the Float16 nearest to x.
//
//ptx:pure
//ptx:asm cvt.rn.f16.f32 $h, $x;
func ToFloat16(x float32) (h Float16) { return Float16{narrow(x, float16Fraction)} }

// Float32 returns h, exactly.
//
//ptx:pure
//ptx:asm cvt.f32.f16 $x, $h;
func (h Float16) Float32() (x float32) { return widen(h.Bits, float16Fraction) }

// Add returns h+x.
//
//ptx:pure
//ptx:asm add.rn.f16 $r, $h, $x;
func (h Float16) Add(x Float16) (r Float16) { return ToFloat16(h.Float32() + x.Float32()) }

// Sub returns h-x.
//
//ptx:pure
//ptx:asm sub.rn.f16 $r, $h, $x;
func (h Float16) Sub(x Float16) (r Float16) { return ToFloat16(h.Float32() - x.Float32()) }

// Mul returns h*x.
//
//ptx:pure
//ptx:asm mul.rn.f16 $r, $h, $x;
func (h Float16) Mul(x Float16) (r Float16) { return ToFloat16(h.Float32() * x.Float32()) }

// ToBFloat16 returns the BFloat16 nearest to x. It needs sm_80.
//
//ptx:pure
//ptx:asm cvt.rn.bf16.f32 $h, $x;
func ToBFloat16(x float32) (h BFloat16) { return BFloat16{narrow(x, bfloat16Fraction)} }

// Float32 returns h, exactly.
//
//ptx:pure
//ptx:asm { .reg .b16 low; mov.b16 low, 0; mov.b32 $x, {low, $h}; }
func (h BFloat16) Float32() (x float32) { return widen(h.Bits, bfloat16Fraction) }

// Add returns h+x.
func (h BFloat16) Add(x BFloat16) BFloat16 { return ToBFloat16(h.Float32() + x.Float32()) }

// Sub returns h-x.
func (h BFloat16) Sub(x BFloat16) BFloat16 { return ToBFloat16(h.Float32() - x.Float32()) }

// Mul returns h*x.
func (h BFloat16) Mul(x BFloat16) BFloat16 { return ToBFloat16(h.Float32() * x.Float32()) }
