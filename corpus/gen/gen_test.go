package gen

import (
	"bytes"
	"context"
	"go/build"
	"math"
	"math/big"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ptxtool/ptxtool/internal/testenv"
)

func random(seed int, dialect Dialect) *Program {
	data := make([]byte, 4096)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(data)
	return Generate(data, dialect)
}

func TestSharesNoCodeWithWhatItJudges(t *testing.T) {
	pkg, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range pkg.Imports {
		if strings.Contains(path, ".") {
			t.Errorf("package gen imports %s", path)
		}
	}
}

func TestAnyBytesGiveOneProgram(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		data, dialect := rapid.SliceOfN(rapid.Byte(), 0, 600).Draw(t, "data"), Dialect(rapid.IntRange(0, int(Go)).Draw(t, "dialect"))
		a, b := Generate(data, dialect), Generate(data, dialect)
		if a.LLVM(64) != b.LLVM(64) || !bytes.Equal(a.Expected(), b.Expected()) || len(a.Expected()) != a.OutputSize() {
			t.Fatal("two runs differ")
		}
	})
}

func TestProgramsAreLargeAndVaried(t *testing.T) {
	var all strings.Builder
	for seed := range 150 {
		text := random(seed, Full).LLVM(64)
		if n := strings.Count(text, "\n  "); n < 100 {
			t.Errorf("program %d has %d instructions", seed, n)
		}
		all.WriteString(text)
	}
	for _, want := range []string{
		"i1 ", "i8 ", "i16 ", "i64 ", "i128 ", "i24 ", "half", "bfloat", "float", "double", "<4 x ", "insertvalue",
		"addrspace(1)", "addrspace(3)", "addrspace(4)", "alloca", "inttoptr", "volatile", "load atomic", "atomicrmw", "cmpxchg",
		"phi", "switch", "byval", "%depth", ".twins", " asm ", "memmove", "barrier0", "shfl.sync", "vote.ballot", "nsw", "exact",
	} {
		if !strings.Contains(all.String(), want) {
			t.Errorf("no program has %q", want)
		}
	}
}

func TestLLVMTakesEachDialect(t *testing.T) {
	llc := testenv.Llc.Need(t)
	for seed := range 12 {
		cmd := exec.Command(llc, "-filetype=null", "-stop-after=verify")
		cmd.Stdin = strings.NewReader(random(seed, Dialect(seed%3)).LLVM(32 << (seed % 2)))
		if said, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("program %d: %v: %s", seed, err, said)
		}
	}
}

func TestShrink(t *testing.T) {
	for seed := range 20 {
		p := random(seed, Full)
		holds := func(p *Program) bool { return strings.Contains(p.LLVM(64), " = xor ") }
		if !holds(p) {
			continue
		}
		p.Shrink(context.Background(), holds)
		if text := p.LLVM(64); !holds(p) || strings.Count(text, "\n  ") > 70 {
			t.Errorf("program %d shrinks to:\n%s", seed, text)
		}
	}
}

func TestIntegersAgainstBig(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		width := rapid.IntRange(2, 128).Draw(t, "width")
		draw := func(name string) number {
			return number{rapid.Uint64().Draw(t, name), rapid.Uint64().Draw(t, name)}.negateIf(rapid.Bool().Draw(t, name), 128).cut(width)
		}
		x, y := draw("x"), draw("y")
		for _, c := range []struct {
			op     op
			signed bool
			exact  func(z, x, y *big.Int) *big.Int
		}{
			{opAdd, false, (*big.Int).Add}, {opSub, false, (*big.Int).Sub}, {opMul, false, (*big.Int).Mul},
			{opAdd, true, (*big.Int).Add}, {opSub, true, (*big.Int).Sub}, {opMul, true, (*big.Int).Mul},
			{opUDiv, false, (*big.Int).Quo}, {opURem, false, (*big.Int).Rem}, {opSDiv, true, (*big.Int).Quo}, {opSRem, true, (*big.Int).Rem},
		} {
			got, met := integerOp(c.op, width, x, y, number{})
			if met&guarded != 0 {
				continue
			}
			want := c.exact(new(big.Int), x.big(width, c.signed), y.big(width, c.signed))
			low := new(big.Int).Mod(want, new(big.Int).Lsh(big.NewInt(1), uint(width)))
			wrapped := met&when(c.signed, signedWrap)|met&when(!c.signed, unsignedWrap) != 0
			if got = got.cut(width); got.big(width, false).Cmp(low) != 0 || wrapped != (got.big(width, c.signed).Cmp(want) != 0) {
				t.Fatalf("%s gives %v and wraps: %v; the true result is %v", opNames[c.op], got, wrapped, want)
			}
		}
	})
}

func TestRounding(t *testing.T) {
	f16, bf16, f32 := scalar{half, 16}, scalar{bfloat, 16}, scalar{single, 32}
	fma, _ := floatOp(opFMA, f32, f32.encode(1+0x1p-12), f32.encode(1+0x1p-12), f32.encode(0x1p-80))
	for _, c := range []struct {
		name string
		got  number
		want uint64
	}{
		{"a tie goes to even", f16.encode(2049), 0x6800},
		{"the largest half", f16.encode(65519), 0x7bff},
		{"past it", f16.encode(65520), 0x7c00},
		{"half of the least subnormal", f16.encode(0x1p-25), 0},
		{"just above that", f16.encode(0x1.01p-25), 1},
		{"a negative zero", bf16.encode(math.Copysign(0, -1)), 0x8000},
		{"an integer is rounded once", bf16.fromInteger(number{lo: 1<<63 | 1<<55 | 1}, 64, false), 0x5f01},
		{"and so is an FMA", fma, 0x3f801001},
	} {
		if c.got.lo != c.want {
			t.Errorf("%s: got %#x, want %#x", c.name, c.got.lo, c.want)
		}
	}
}
