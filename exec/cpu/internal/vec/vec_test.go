package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

const testWords = 3

// meaning returns the scalar function of a kernel's name, and how many bits of its result count.
func meaning(t *testing.T, name string, widths []uint8) (alu.Func, int) {
	bits := max(1, 8*int(widths[0]))
	source := uint64(math.MaxUint64) >> (64 - max(1, 8*widths[1]))
	switch strings.Split(name, ".")[0] {
	case "partial":
		return meaning(t, strings.TrimPrefix(name, "partial."), widths)
	case "mov":
		return func(a, _, _, _ uint64) uint64 { return a }, bits
	case "locate":
		return func(a, b, c, _ uint64) uint64 { return pick((a-b)&source > c&source, math.MaxUint32, a-b) }, bits
	case "disjoint":
		return func(a, b, _, _ uint64) uint64 { return bit(uint32(a&b) == 0) }, bits
	case "interleave":
		return func(a, b, c, _ uint64) uint64 { return uint64(uint32(a))/16*b + a%16 + c }, bits
	case "fnma", "fms":
		fma, _ := meaning(t, "fma.rn.f32", widths)
		product := bit(name == "fnma.f32") << 31
		return func(a, b, c, _ uint64) uint64 { return fma(a^product, b, c^product^1<<31, 0) }, bits
	case "pack":
		return func(a, b, _, _ uint64) uint64 { return a&(1<<(bits/2)-1) | b<<(bits/2) }, bits
	case "unpack":
		return func(a, b, _, _ uint64) uint64 { return a >> uint32(b) }, bits
	}
	m := isa.Parse(strings.Replace(name, "mad.lo.b", "mad.lo.u", 1))
	op, err := alu.Decode(&verify.Program{Target: isa.Target{SM: 90}}, &verify.Instr{Mnemonic: m, Operands: make([]verify.Operand, len(widths))})
	if err != nil {
		t.Fatal(err)
	}
	if !m.Has(".wide") && (m.Opcode != "cvt" || m.Types[0].IsFloat()) {
		bits = min(bits, m.Types[0].Bits())
	}
	return op.Results[0].Func, bits
}

// awkward returns bits that are often near an edge of some integer or floating-point type.
func awkward(r *rand.Rand) uint64 {
	edge := func(width int) uint64 {
		top := [...]uint64{0, 1, 0x3c, 0x3f, 0x40, 0x41, 0x4b, 0x4f, 0x7b, 0x7c, 0x7e, 0x7f}[r.IntN(12)]
		rest := [...]uint64{0, 1 << 63, 0xf << 60, math.MaxUint64, r.Uint64(), r.Uint64() << 50}[r.IntN(6)]
		return (r.Uint64N(2)<<63|top<<56|rest>>8)>>(64-width) + r.Uint64N(3) - 1
	}
	switch r.IntN(8) {
	case 0:
		return uint64(r.IntN(140) - 70)
	case 1:
		return edge(64)
	case 2, 3:
		return r.Uint64()<<32 | uint64(uint32(edge(32)))
	case 4:
		return edge(16)<<16 | edge(16)&0xffff
	case 5:
		return uint64(math.Float32bits(float32(r.NormFloat64() * 40)))
	}
	return r.Uint64()
}

func randomValue(r *rand.Rand, width uint8, form Form) *Value {
	v := &Value{Lanes: unsafe.Pointer(&make([]uint64, 64*testWords+1)[0]), Base: awkward(r), Form: form, Width: width}
	for lane := range 64 * testWords {
		v.Put(lane, awkward(r))
	}
	return v
}

// agree runs a kernel on random lanes, at every level that this processor has.
func agree(t *testing.T, index int, name string, r *rand.Rand) {
	widths := entries[index].widths
	f, bits := meaning(t, name, widths)
	sources := [3]*Value{{}, {}, {}}
	for i, width := range widths[1:] {
		sources[i] = randomValue(r, width, Form(min(1, r.IntN(4))))
	}
	for level := range Best() + 1 {
		kernel, got := kernelAt(index, level), randomValue(r, widths[0], Varying)
		if kernel == nil {
			continue
		}
		untouched := got.At(63)
		kernel(got, sources[0], sources[1], sources[2], 1, testWords)
		if got.At(63) != untouched {
			t.Fatalf("%s (%s) wrote before its first word", name, level)
		}
		for lane := 64; lane < 64*testWords; lane++ {
			a, b, c := sources[0].At(lane), sources[1].At(lane), sources[2].At(lane)
			if strings.HasPrefix(name, "partial.") && got.At(lane)<<(65-bits) == math.MaxUint64<<(65-bits) {
				continue
			}
			if want := f(a, b, c, 0); (want^got.At(lane))<<(64-bits) != 0 {
				t.Fatalf("%s (%s) of %#x, %#x, %#x = %#x, want %#x", name, level, a, b, c, got.At(lane), want)
			}
		}
	}
}

func TestKernelsMatchTheScalarFunctions(t *testing.T) {
	for index := range entries {
		names := strings.Fields(entries[index].names)
		t.Run(names[0], func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, uint64(index)))
			for round := range 48 {
				agree(t, index, names[round%len(names)], r)
			}
		})
	}
}

// Every other f32 has the digits of one of these, with an exponent that differs by an even number.
func TestReciprocalRootFromOneToFour(t *testing.T) {
	index := slices.IndexFunc(entries[:], func(e entry) bool { return e.names == "rsqrt.approx.f32" })
	f, _ := meaning(t, "rsqrt.approx.f32", entries[index].widths)
	r := rand.New(rand.NewPCG(4, 0))
	in, got := randomValue(r, 4, Varying), [...]*Value{AVX2: randomValue(r, 4, Varying), AVX512: randomValue(r, 4, Varying)}
	for start := uint64(0x3f80_0000); start < 0x4080_0000; start += pick[uint64](testing.Short(), 6400, 64) {
		for lane := range 64 {
			in.Put(lane, start+uint64(lane))
		}
		for level := AVX2; level <= Best(); level++ {
			kernelAt(index, level)(got[level], in, in, in, 0, 1)
			for lane := range 64 {
				if want := f(in.At(lane), 0, 0, 0); got[level].At(lane) != want {
					t.Fatalf("rsqrt (%s) of %#x = %#x, want %#x", level, in.At(lane), got[level].At(lane), want)
				}
			}
		}
	}
}

func TestPartialKernelsAreRightAndSeldomUnsure(t *testing.T) {
	if Best() == Portable {
		t.Skip("only processors with vectors have them")
	}
	r := rand.New(rand.NewPCG(5, 0))
	in, got := randomValue(r, 4, Varying), randomValue(r, 4, Varying)
	for _, name := range []string{"sin", "cos", "lg2", "tanh"} {
		name = "partial." + name + ".approx.f32"
		f, _ := meaning(t, name, []uint8{4, 4})
		unsure := 0
		for start := uint64(0x3c00_0000); start < 0x4400_0000; start += 1 << 15 { // 4,096 rounds from 2^-7 to 2^9
			for lane := range 64 {
				in.Put(lane, start+r.Uint64N(1<<15))
			}
			Named(name)(got, in, in, in, 0, 1)
			for lane := range 64 {
				if want := f(in.At(lane), 0, 0, 0); got.At(lane) == singleNaN {
					unsure++
				} else if got.At(lane) != want {
					t.Fatalf("%s of %#x = %#x, want %#x", name, in.At(lane), got.At(lane), want)
				}
			}
		}
		if unsure > 4096*64/500 {
			t.Errorf("%s leaves %d lanes to the scalar function", name, unsure)
		}
	}
}

func FuzzKernels(f *testing.F) {
	f.Add(uint16(0), uint64(0))
	f.Fuzz(func(t *testing.T, which uint16, seed uint64) {
		index := int(which) % len(entries)
		names := strings.Fields(entries[index].names)
		agree(t, index, names[seed%uint64(len(names))], rand.New(rand.NewPCG(seed, 0)))
	})
}

func randomWords(r *rand.Rand, count int) []uint32 {
	words := make([]uint32, count)
	for i := range words {
		words[i] = r.Uint32()
	}
	return words
}

func TestMoversMatchPlainLoops(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	patterns := []func(lane int) int{
		func(lane int) int { return lane }, func(lane int) int { return 2 * lane }, func(lane int) int { return lane ^ 5 },
		func(lane int) int { return lane / 16 }, func(int) int { return r.IntN(400) },
	}
	for round := range 200 {
		members, offsets := make(lanes.Mask, testWords), make([]uint32, 64*testWords)
		for w := range members {
			members[w] = [...]uint64{math.MaxUint64, r.Uint64(), r.Uint64() << 40}[r.IntN(3)]
		}
		for lane := range offsets {
			offsets[lane] = pick(members.Has(lane), uint32(4*patterns[round%len(patterns)](lane)), math.MaxUint32)
		}
		for _, pair := range [][2]Mover{{Gather(4, false, 4), gather[uint32, uint32]}, {Scatter(4, 4), scatter[uint32, uint32]}} {
			got := randomWords(r, 1024) // a register, and then memory
			want := slices.Clone(got)
			pair[0](unsafe.Pointer(&got[0]), unsafe.Pointer(&got[256]), offsets, members)
			pair[1](unsafe.Pointer(&want[0]), unsafe.Pointer(&want[256]), offsets, members)
			if !slices.Equal(got, want) {
				t.Fatalf("round %d: members %x and offsets %v give other words", round, members, offsets)
			}
		}
	}
}

func TestRowsAndWarpsMatchPlainLoops(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	var sources [lanes.Warp]uint32
	for i := range sources {
		sources[i] = r.Uint32N(lanes.Warp)
	}
	type move func(to, from unsafe.Pointer)
	for name, pair := range map[string][2]move{
		"copy":    {func(to, from unsafe.Pointer) { RowMovers()[1](to, from, 132, 200, 128, 5) }, func(to, from unsafe.Pointer) { copyRows(to, from, 132, 200, 128, 5) }},
		"spread":  {func(to, from unsafe.Pointer) { RowMovers()[0](to, from, 192, 68, 192, 4) }, func(to, from unsafe.Pointer) { spreadRows(to, from, 192, 68, 192, 4) }},
		"permute": {func(to, from unsafe.Pointer) { PermuteWarps(to, from, &sources, 3) }, func(to, from unsafe.Pointer) { permuteWarps(to, from, &sources, 3) }},
	} {
		from, got, want := randomWords(r, 512), make([]uint32, 512), make([]uint32, 512)
		pair[0](unsafe.Pointer(&got[0]), unsafe.Pointer(&from[0]))
		pair[1](unsafe.Pointer(&want[0]), unsafe.Pointer(&from[0]))
		if !slices.Equal(got, want) {
			t.Errorf("%s gives other words than a plain loop", name)
		}
	}
}
