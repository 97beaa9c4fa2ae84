package npy_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ptxtool/ptxtool/internal/float"
	"github.com/ptxtool/ptxtool/internal/npy"
)

func Example() {
	t, _ := npy.ParseType("s16")
	a, _ := npy.New(t, math.MaxInt, 2, 3)
	a.SetBits(4, 0xfffe)
	back, err := npy.Decode(a.Encode())
	fmt.Println(back.Describe(), back.Text(4), err)
	// Output: s16[2x3] -2 <nil>
}

func read(t testing.TB, name string) []byte {
	file, err := os.ReadFile("testdata/" + name + ".npy")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func text(a npy.Array) string {
	words := []string{a.Describe()}
	for i := range a.Len() {
		words = append(words, a.Text(i))
	}
	return strings.Join(words, " ")
}

func TestFilesOfNumPy(t *testing.T) {
	for _, c := range []struct {
		name, want string
		canonical  bool // we write the same header and data, but for the padding
	}{
		{"plain", "s32[2x3] 0 1 2 3 4 5", true},
		{"version2", "f64[2x3] 0 1 2 3 4 5", false},
		{"version3", "u16[2x3] 0 1 2 3 4 5", false},
		{"fortran", "s16[2x3x2] 0 1 2 3 4 5 6 7 8 9 10 11", false},
		{"half", "f16[3] 0.1 -65500 +Inf", false},
		{"complex", "c64[1] 1-2i", false},
		{"bool", "bool[2] true false", true},
		{"scalar", "f32[] 2.5", true},
		{"empty", "u64[0x3]", true},
		{"record", "record6[1] 010002000300", true},
		{"nested", "record11[1] 0102000300040005000600", false},
	} {
		file := read(t, c.name)
		a, err := npy.Decode(file)
		if err != nil || text(a) != c.want {
			t.Errorf("%s: got %s, %v, want %s", c.name, text(a), err, c.want)
			continue
		}
		back, err := npy.Decode(a.Encode())
		if diff := cmp.Diff(a, back); err != nil || diff != "" {
			t.Errorf("%s does not survive saving: %v\n%s", c.name, err, diff)
		}
		if c.canonical && !cmp.Equal(bytes.Fields(a.Encode()[10:]), bytes.Fields(file[10:])) {
			t.Errorf("%s is saved as %q, and by NumPy as %q", c.name, a.Encode(), file)
		}
	}
}

func TestRefusals(t *testing.T) {
	edited := func(old, new string) []byte { return bytes.Replace(read(t, "plain"), []byte(old), []byte(new), 1) }
	for want, file := range map[string][]byte{
		"not a .npy file":           []byte("1,2,3\n"),
		"numpy.savez":               []byte("PK\x03\x04rest"),
		"version 9":                 edited("NUMPY\x01", "NUMPY\x09"),
		"lacks descr":               edited("descr", "type_"),
		`dtype "<U2"`:               read(t, "text"),
		`dtype "|O8"`:               edited("<i4", "|O8"),
		"s32[2x4], which does not":  edited("(2, 3)", "(2, 4)"),
		"does not fit its 24 bytes": edited("(2, 3), }"+strings.Repeat(" ", 18), "(4611686018427387910, 1), }"),
	} {
		if _, err := npy.Decode(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	for file := read(t, "fortran"); len(file) > 0; {
		file = file[:len(file)-1]
		if _, err := npy.Decode(file); err == nil {
			t.Errorf("a file cut to %d bytes was read", len(file))
		}
	}
}

func TestTextGivesEachHalfBack(t *testing.T) {
	for name, format := range map[string]float.Format{"f16": float.F16, "bf16": float.BF16} {
		half, _ := npy.ParseType(name)
		a, _ := npy.New(half, 2)
		for bits := uint64(0); bits < 1<<16; bits += 7 {
			a.SetBits(0, bits)
			if x, err := strconv.ParseFloat(a.Text(0), 64); err != nil || format.Round(x, float.Nearest) != bits && !format.IsNaN(bits) {
				t.Fatalf("%s %#x is shown as %s", name, bits, a.Text(0))
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, name := range []string{"fortran", "record", "nested", "complex", "version3"} {
		f.Add(read(f, name))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if a, err := npy.Decode(file); err == nil {
			if back, err := npy.Decode(a.Encode()); err != nil || text(back) != text(a) {
				t.Errorf("%s does not survive saving: %v", a.Describe(), err)
			}
		}
	})
}
