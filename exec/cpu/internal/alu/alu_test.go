package alu_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// What an H100 can run is held to its results by internal/sweep. The tests here
// are for the rest: other targets, approximations, and the contract of Func.

func Example() {
	program := &verify.Program{Version: 92, Target: isa.Target{SM: 90}}
	add := &verify.Instr{Mnemonic: isa.Parse("add.sat.s32"), Operands: make([]verify.Operand, 3)}
	op, err := alu.Decode(program, add)
	if err != nil {
		panic(err)
	}
	fmt.Printf("%#x\n", op.Results[0].Func(0x7fffffff, 1, 0, 0))
	// Output: 0x7fffffff
}

func onTarget(version isa.Version, sm uint16, options ...string) *verify.Program {
	return &verify.Program{Version: version, Target: isa.Target{SM: sm}, Options: options}
}

func decode(t rapid.TB, p *verify.Program, mnemonic string, sources int) alu.Func {
	t.Helper()
	op, err := alu.Decode(p, &verify.Instr{Mnemonic: isa.Parse(mnemonic), Operands: make([]verify.Operand, 1+sources)})
	if err != nil {
		t.Fatal(err)
	}
	return op.Results[0].Func
}

func f32(x float32) uint64 { return uint64(math.Float32bits(x)) }

type row struct {
	mnemonic string
	sources  []uint64
	want     uint64
}

func check(t *testing.T, p *verify.Program, rows []row) {
	t.Helper()
	for _, r := range rows {
		s := append(r.sources, 0, 0, 0)
		if got := decode(t, p, r.mnemonic, len(r.sources))(s[0], s[1], s[2], s[3]); got != r.want {
			t.Errorf("%s %#x = %#x, want %#x", r.mnemonic, r.sources, got, r.want)
		}
	}
}

func TestNewerTargets(t *testing.T) {
	check(t, onTarget(92, 120), []row{
		{"add.sat.u8x4", []uint64{0xff80_0102, 0x0180_0304}, 0xffff_0406},
		{"sub.sat.s8x4", []uint64{0x807f_0005, 0x01ff_0102}, 0x807f_ff03},
		{"add.sat.u32", []uint64{0xffffffff, 2}, 0xffffffff},
		{"neg.s8x4", []uint64{0x8001_00ff}, 0x80ff_0001},
		{"max.relu.s8x4", []uint64{0x80ff_0102, 0xfe05_0001}, 0x0005_0102},
		{"fma.rn.f32x2", []uint64{f32(2)<<32 | f32(3), f32(4)<<32 | f32(5), f32(1)<<32 | f32(-1)}, f32(9)<<32 | f32(14)},
		{"add.rz.f32.f16", []uint64{0x3c00, f32(-0x1p-30)}, 0x3f7fffff},
		{"fma.rn.sat.f32.bf16", []uint64{0x3f00, 0x3f00, f32(0.25)}, f32(0.5)},
		{"min.abs.f32", []uint64{f32(-3), f32(5), f32(-2)}, f32(2)},
		{"max.NaN.f32", []uint64{f32(1), f32(2), 0xffc00000}, 0x7fffffff},
		{"cvt.rn.satfinite.e2m1x2.f32", []uint64{f32(-100), f32(2.5)}, 0xf4},
		{"cvt.rn.satfinite.relu.e2m1x2.f32", []uint64{0xffc00000, f32(-1)}, 0x70},
		{"cvt.rn.satfinite.e3m2x2.bf16x2", []uint64{0xc1e0_3f80}, 0x3f0c},
		{"cvt.rn.f16x2.e2m3x2", []uint64{0x1f21}, 0x4780_b000},
		{"cvt.rn.scaled::n2::ue8m0.bf16x2.e2m1x2", []uint64{0x72, 0x807e}, 0x4140_3f00},
		{"cvt.rp.satfinite.ue8m0x2.f32", []uint64{f32(3), 0x7f800000}, 0x81fe},
		{"cvt.rz.ue8m0x2.bf16x2", []uint64{0x4040_0000}, 0x8000},
		{"cvt.rn.bf16x2.ue8m0x2", []uint64{0xff00}, 0x7fff_0040},
		{"cvt.rn.satfinite.scaled::n2::ue8m0.s2f6x2.f32", []uint64{f32(3), f32(-9), 0x807f}, 0x6080},
		{"cvt.rn.relu.bf16x2.s2f6x2", []uint64{0x60c0}, 0x3fc0_0000},
		{"cvt.rs.bf16x2.f32", []uint64{0x3f804000, 0x3f804000, 0xc000_bfff}, 0x3f81_3f80},
		{"cvt.rs.satfinite.f16x2.f32", []uint64{f32(65535), f32(1 + 0x1p-11), 0x1fff_1000}, 0x7bff_3c01},
	})
}

func TestFirstGeneration(t *testing.T) {
	const subnormal = 0x00400000
	check(t, onTarget(14, 13), []row{
		{"add.f32", []uint64{subnormal, subnormal}, 0},
		{"add.f64", []uint64{1, 1}, 2},
		{"setp.eq.f32", []uint64{subnormal, 0}, 1},
		{"cvt.f64.f32", []uint64{subnormal}, math.Float64bits(0x1p-127)},
		// The product is 2.25 + 1.5 ulp, and is cut to 2.25 + 1 ulp.
		{"mad.f32", []uint64{0x3fc00001, 0x3fc00001, f32(-2.25)}, f32(0x1p-22)},
		{"mad.f32", []uint64{0x3fc00001, 0x3fc00001, 0}, 0x40100002},
	})
	check(t, onTarget(23, 13), []row{{"cvt.f64.f32", []uint64{subnormal}, 0}})
	check(t, onTarget(23, 10, "map_f64_to_f32"), []row{
		{"add.f64", []uint64{f32(1), f32(0x1p-30)}, f32(1)},
		{"cvt.rn.f32.f64", []uint64{f32(1.5)}, f32(1.5)},
		{"cvt.rzi.s32.f64", []uint64{f32(7.5)}, 7},
	})
}

func TestRefusals(t *testing.T) {
	for mnemonic, want := range map[string]string{
		"add.relu.s32":                "the modifier .relu of add.relu.s32 is not implemented",
		"cvt.rs.satfinite.e4m3x4.f32": "cvt.rs.satfinite.e4m3x4.f32 is not implemented",
		"sqrt.u32":                    "sqrt.u32 is not implemented",
	} {
		_, err := alu.Decode(onTarget(92, 100), &verify.Instr{Mnemonic: isa.Parse(mnemonic), Operands: make([]verify.Operand, 3)})
		if fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// TestEveryForm decodes the whole table, and checks that no function reads or
// writes bits beyond its types.
func TestEveryForm(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, form := range isa.Forms("") {
		if !alu.Has(form.Opcode) {
			continue
		}
		for text := range form.Mnemonics() {
			for _, variant := range isa.Parse(text).Variants() {
				op, err := alu.Decode(onTarget(92, 90), &verify.Instr{Mnemonic: isa.Parse(text), Operands: operandsOf(variant.Operands)})
				switch {
				case err == nil:
					checkWidths(t, r, text, op)
				case !strings.HasPrefix(text, "cvt.rs") || !strings.Contains(text, "x4"):
					t.Error(err)
				}
			}
		}
	}
}

func operandsOf(wanted []isa.Operand) (operands []verify.Operand) {
	for _, w := range wanted {
		o := verify.Operand{Kind: verify.Reg, Type: w.Type}
		if w.Kind == isa.Pair {
			o.Kind, o.Elems = verify.Pair, operandsOf(w.Elems)
		} else if w.Is(isa.ConstantOnly) {
			o.Kind, o.Value = verify.Immediate, 0x96
		}
		operands = append(operands, o)
	}
	return operands
}

func checkWidths(t *testing.T, r *rand.Rand, text string, op alu.Op) {
	for range 20 {
		var clean, dirty [4]uint64
		for i, source := range op.Sources {
			dirty[i] = r.Uint64()&^0xffffffff | r.Uint64()>>r.IntN(64)
			clean[i] = dirty[i] & (1<<source.Type.Bits() - 1)
		}
		for _, result := range op.Results {
			got, want := result.Func(dirty[0], dirty[1], dirty[2], dirty[3]), result.Func(clean[0], clean[1], clean[2], clean[3])
			extended := strings.HasPrefix(text, "cvt") && result.Dest.Type.IsSigned()
			if got != want || !extended && got>>result.Dest.Type.Bits() != 0 {
				t.Fatalf("%s gives %#x for %#x, and %#x for %#x", text, got, dirty, want, clean)
			}
		}
	}
}

func TestReduxOfFloats(t *testing.T) {
	fold, err := alu.Redux(isa.Parse("redux.sync.max.abs.f32"))
	if err != nil {
		t.Fatal(err)
	}
	if got := fold(f32(-4), f32(3), 0, 0); got != f32(4) {
		t.Errorf("got %#x, want 4.0", got)
	}
}

func BenchmarkFunc(b *testing.B) {
	for _, mnemonic := range []string{"mad.lo.s32", "fma.rn.f32", "fma.rz.f32", "fma.rn.f64", "fma.rm.f64", "fma.rn.f16x2", "max.f32", "ex2.approx.f32", "cvt.rn.f16.f32", "cvt.f32.f16", "cvt.rzi.s32.f32"} {
		b.Run(mnemonic, func(b *testing.B) {
			f, x := decode(b, onTarget(92, 90), mnemonic, 2), uint64(0x3ff12345_3f9e3c79)
			for b.Loop() {
				x ^= 0x135
				f(x, x, x, 0)
			}
		})
	}
}
