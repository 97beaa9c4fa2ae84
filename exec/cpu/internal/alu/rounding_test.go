package alu_test

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/internal/testenv"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Package float tests its arithmetic down to subnormals and up to overflow. These
// tests check that each instruction asks it for the right operation and mode.

func modeOf(m *isa.Mnemonic, suffix string) (big.RoundingMode, bool) {
	at := slices.IndexFunc([]string{".rn", ".rz", ".rm", ".rp"}, func(name string) bool { return m.Has(name + suffix) })
	return [...]big.RoundingMode{big.ToNearestEven, big.ToZero, big.ToNegativeInf, big.ToPositiveInf}[max(at, 0)], at >= 0
}

func forms(suffix string, opcodes ...string) (all []*isa.Mnemonic) {
	unusual := func(t isa.Type) bool { return t.IsPacked() || t == isa.TF32 }
	for _, opcode := range opcodes {
		for _, form := range isa.Forms(opcode) {
			for text := range form.Mnemonics() {
				m := isa.Parse(text)
				if _, ok := modeOf(m, suffix); ok && !slices.ContainsFunc(m.Types, unusual) && !m.Has(".oob") {
					all = append(all, m)
				}
			}
		}
	}
	return all
}

// drawNumber returns a value of a type that no flush changes, with its bits.
func drawNumber(t *rapid.T, typ isa.Type, exponents int) (*big.Float, uint64) {
	x, bits := new(big.Float).SetPrec(400), rapid.Uint64().Draw(t, "bits")<<rapid.IntRange(0, 63).Draw(t, "shift")^-rapid.Uint64Range(0, 1).Draw(t, "flip")
	format, isFloat := float.Of(typ)
	switch unused := 64 - typ.Bits(); {
	case isFloat:
		exponent := min(rapid.IntRange(-4, exponents).Draw(t, "exponent"), -format.MinExponent())
		bits = format.Scaled(rapid.Bool().Draw(t, "negative"), bits|1<<63, exponent-63, float.TowardZero)
		return x.SetFloat64(format.Value(bits)), bits
	case typ.IsSigned():
		return x.SetInt64(int64(bits) >> unused), bits >> unused
	default:
		return x.SetUint64(bits >> unused), bits >> unused
	}
}

func TestFloatResultsAgainstBig(t *testing.T) {
	all := forms("", "add", "sub", "mul", "fma", "mad", "div", "rcp", "sqrt", "cvt")
	testenv.Property(t, func(t *rapid.T) {
		for _, m := range all {
			// With two types, the last source of an arithmetic instruction has the first.
			count := map[string]int{"cvt": 1, "rcp": 1, "sqrt": 1, "fma": 3, "mad": 3}[m.Opcode]
			if count == 0 {
				count = 2
			}
			var x [3]*big.Float
			var bits [3]uint64
			for i := range count {
				typ := m.Types[len(m.Types)-1]
				if i > 0 && i == count-1 {
					typ = m.Types[0]
				}
				x[i], bits[i] = drawNumber(t, typ, 4)
			}
			exact := x[0]
			switch m.Opcode {
			case "add":
				exact.Add(x[0], x[1])
			case "sub":
				exact.Sub(x[0], x[1])
			case "mul":
				exact.Mul(x[0], x[1])
			case "fma", "mad":
				exact.Add(exact.Mul(x[0], x[1]), x[2])
			case "div":
				exact.Quo(x[0], x[1])
			case "rcp":
				exact.Quo(big.NewFloat(1), x[0])
			case "sqrt":
				if exact.Sign() < 0 {
					continue
				}
				exact.Sqrt(x[0]).SetPrec(300) // so that an exact root is exact
			}
			format, _ := float.Of(m.Types[0])
			mode, _ := modeOf(m, "")
			want, _ := exact.SetMode(mode).SetPrec(uint(format.FractionBits() + 1)).Float64()
			if size := math.Abs(want); size < format.Value(format.MinNormal()) || size > format.Value(format.Max()) {
				continue
			}
			if m.Has(".sat") {
				want = min(want, 1)
			}
			if m.Has(".sat") || m.Has(".relu") {
				want = max(want, 0)
			}
			if got := format.Value(decode(t, onTarget(92, 100), m.Text, count)(bits[0], bits[1], bits[2], 0)); got != want {
				t.Fatalf("%s %#x = %x, want %x", m.Text, bits[:count], got, want)
			}
		}
	})
}

func TestIntegerResultsAgainstBig(t *testing.T) {
	all := slices.DeleteFunc(forms("i", "cvt"), func(m *isa.Mnemonic) bool { return m.Types[0].IsFloat() })
	testenv.Property(t, func(t *rapid.T) {
		for _, m := range all {
			to := m.Types[0]
			x, bits := drawNumber(t, m.Types[1], to.Bits()+1)
			// Beside a larger power of two, x keeps no fraction.
			mode, _ := modeOf(m, "i")
			offset := big.NewFloat(math.Copysign(0x1p100, float64(x.Sign())))
			rounded := new(big.Float).SetPrec(101).SetMode(mode).Add(x, offset)
			want, _ := rounded.Sub(rounded, offset).Int(nil)

			low, high := new(big.Int), new(big.Int).SetUint64(math.MaxUint64>>(64-to.Bits()))
			bits = decode(t, onTarget(92, 100), m.Text, 1)(bits, 0, 0, 0)
			got := new(big.Int).SetUint64(bits)
			if to.IsSigned() {
				low.Not(high.Rsh(high, 1))
				got.SetInt64(int64(bits))
			}
			if want = slices.MinFunc([]*big.Int{slices.MaxFunc([]*big.Int{want, low}, (*big.Int).Cmp), high}, (*big.Int).Cmp); got.Cmp(want) != 0 {
				t.Fatalf("%s %v = %v, want %v", m.Text, x, got, want)
			}
		}
	})
}
