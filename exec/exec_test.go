package exec_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/grammar"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

func load(t *testing.T, text string) *exec.Runner {
	t.Helper()
	runner, err := exec.Load(cpu.New(cpu.Options{}), "k.ptx", []byte(".version 8.0\n.target sm_90\n.address_size 64\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	return runner
}

// expect wants an error that holds the text, or none if that is empty.
func expect(t *testing.T, what any, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		t.Errorf("%+v: got the error %v, want %q", what, err, text)
	}
}

func TestShapes(t *testing.T) {
	type (
		dim    = exec.Dim
		launch = exec.Launch
	)
	for _, c := range []struct {
		directive string
		launch    launch
		want      string
	}{
		{"", launch{Grid: dim{math.MaxInt32, 65535, 65535}, Block: dim{4, 4, 64}}, ""},
		{"", launch{Grid: dim{Y: 65536}}, "its y must be from 1 to 65535"},
		{"", launch{Grid: dim{X: -1}}, "its x must be from 1"},
		{"", launch{Block: dim{Z: 65}}, "its z must be from 1 to 64"},
		{"", launch{Block: dim{33, 32, 1}}, "1056 threads"},
		{"", launch{SharedBytes: exec.MaxSharedBytes - 16}, ""},
		{"", launch{SharedBytes: exec.MaxSharedBytes - 15}, "dynamic shared memory"},
		{"", launch{Grid: dim{X: 3}, Cluster: dim{X: 2}}, "not a whole number of clusters"},
		{"", launch{Grid: dim{6, 3, 1}, Cluster: dim{6, 3, 1}}, "18 blocks"},
		{"", launch{Kernel: "other"}, `no kernel "other"; it has k`},
		{".reqntid 32, 2", launch{}, ""},
		{".reqntid 32, 2", launch{Block: dim{X: 64}}, ".reqntid requires 32,2,1"},
		{".maxntid 32, 2", launch{Block: dim{X: 64}}, ""},
		{".maxntid 32, 2", launch{Block: dim{X: 65}}, ".maxntid allows 64"},
		{".explicitcluster", launch{}, "must give the cluster's shape"},
		{".reqnctapercluster 2", launch{Grid: dim{X: 4}, Cluster: dim{X: 4}}, "requires 2,1,1"},
		{".maxclusterrank 2", launch{Grid: dim{X: 4}, Cluster: dim{X: 4}}, "allows 2"},
	} {
		runner := load(t, ".entry k() "+c.directive+" { .shared .b32 s[4]; st.shared.b32 [s], 0; }")
		_, _, err := exec.Check(runner.Module.Program(), c.launch)
		expect(t, c, err, c.want)
	}
}

func TestIncompleteProgramsDoNotRun(t *testing.T) {
	for body, options := range map[string]verify.Options{
		"trap;":                 {Visit: func(*verify.Program, *verify.Function) {}},
		"ret; mov.b32 none, 0;": {},
		"ret; mov.b32 ,;":       {},
	} {
		file, _ := grammar.Parse("k.ptx", []byte(".version 8.0\n.target sm_90\n.entry k() { "+body+" }"))
		program, _ := verify.Check(file.Modules[0], options)
		runner, err := exec.NewRunner(cpu.New(cpu.Options{}), program)
		if err == nil {
			_, err = runner.Run(t.Context(), exec.Launch{})
		}
		expect(t, body, err, "the module has errors, or")
	}
}

func TestScalars(t *testing.T) {
	for _, c := range []struct {
		declared string
		value    any
		want     uint64
		refusal  string
	}{
		{"u32", 7, 7, ""},
		{"u32", -1, math.MaxUint32, ""},
		{"u8", 256, 0, "256 does not fit in 8 bits"},
		{"s16", -32769, 0, "does not fit in 16 bits"},
		{"f32", 2, 0x40000000, ""},
		{"f32", 0.5, 0x3f000000, ""},
		{"b32", 0.5, 0x3f000000, ""},
		{"f64", 2, 0x4000000000000000, ""},
		{"u32", 0.5, 0, "x takes an integer"},
		{"s64", 0.5, 0, "x takes an integer"},
		{"u8", true, 1, ""},
		{"u32", int64(1), 0, "x takes 4 bytes, and the value has 8"},
		{"b32", struct{ A, B uint16 }{1, 2}, 0x20001, ""},
		{"u64", (*int)(nil), 0, ""},
		{"u64", nil, 0, "nil has no type"},
		{"u64", "text", 0, "string holds pointers"},
		{"u64", []struct{ P *int }{}, 0, "holds pointers"},
		{"u32", []int{1}, 0, "a buffer's address has 8"},
	} {
		runner := load(t, fmt.Sprintf(`.entry k(.param .%s x, .param .u64 out) {
			.reg .b64 v, at; ld.param.b%s v, [x]; ld.param.u64 at, [out]; st.b64 [at], v; }`, c.declared, c.declared[1:]))
		var got uint64
		_, err := runner.Run(t.Context(), exec.Launch{}, c.value, &got)
		if expect(t, c, err, c.refusal); got != c.want {
			t.Errorf("%+v: got %#x", c, got)
		}
	}
}

func TestElementTypes(t *testing.T) {
	resident, _ := exec.MakeSlice[float64](cpu.New(cpu.Options{}), 2)
	for _, c := range []struct {
		element string
		value   any
		refusal string
	}{
		{"f32", []float32{1}, ""},
		{"f32", []float64{1}, "x holds f32, and the slice holds float64"},
		{"f32", []int32{1}, "the slice holds int32"},
		{"f32", resident, "the slice holds float64"},
		{"s32", []int{1}, "the slice holds int"},
		{"s32", []float32{1}, "the slice holds float32"},
		{"s32", []uint32{1}, ""},
		{"f16", []uint16{1}, ""},
		{"f32", make([]byte, 4), ""},
		{"f32", []struct{ X, Y float32 }{{}}, ""},
	} {
		runner := load(t, ".entry k(.param .u64 x, .param .u64 x$len$"+c.element+") { ret; }")
		_, err := runner.Run(t.Context(), exec.Launch{}, c.value)
		expect(t, c, err, c.refusal)
	}
}

func TestSlices(t *testing.T) {
	// It sets to[0] to from[1] plus the length of to, and then overruns to if that is 3.
	runner := load(t, `.entry k(.param .u64 to, .param .u32 to$len$u32, .param .u64 from) {
		.reg .b64 a, b; .reg .b32 n, v; .reg .pred p;
		ld.param.u64 a, [to]; ld.param.u32 n, [to$len$u32]; ld.param.u64 b, [from];
		ld.u32 v, [b+4]; add.u32 v, v, n; st.u32 [a], v; setp.eq.u32 p, n, 3; @p st.u32 [a+12], v; }`)
	x := make([]uint32, 4)
	for _, c := range []struct {
		args    []any
		want    uint32
		refusal string
	}{
		{[]any{x, x}, 14, ""},
		{[]any{x, 1, x}, 11, ""},
		{[]any{x[:2], x[2:]}, 32, ""},
		{[]any{x[:2], x[1:]}, 0, "overlaps part of an earlier argument"},
		{[]any{x[:3], [2]uint32{}}, 0, "out-of-bounds"},
		{[]any{x[:3], x[:3]}, 0, "out-of-bounds"},
		{[]any{make([]byte, 5), x}, 0, "elements of 4 bytes"},
		{[]any{1, x}, 0, "to is a slice"},
		{[]any{x}, 0, "got 1, want 2 for k([]u32 to, u64 from)"},
	} {
		copy(x, []uint32{0, 10, 20, 30})
		_, err := runner.Run(t.Context(), exec.Launch{}, c.args...)
		if expect(t, c, err, c.refusal); x[0] != c.want {
			t.Errorf("%+v: got %d", c, x[0])
		}
	}
	for _, length := range []int{-1, math.MaxInt} {
		_, err := exec.MakeSlice[float64](runner.Device, length)
		expect(t, length, err, "cannot have")
	}
}

func TestImages(t *testing.T) {
	type format = exec.ImageFormat
	plain := format{Type: isa.U8, Channels: 1, Width: 4}
	for f, want := range map[format]string{
		plain:                                  "",
		{Type: isa.F64, Channels: 1, Width: 4}: "integers of 8 to 32 bits",
		{Type: isa.U8, Channels: 3, Width: 4}:  "1, 2 or 4 channels",
		{Type: isa.U8, Channels: 1}:            "empty axis",
		{Type: isa.U8, Channels: 1, Width: 4, Height: 3, Cube: true}:                    "square",
		{Type: isa.U8, Channels: 1, Width: 1<<17 + 1}:                                   "at most 131072",
		{Type: isa.U8, Channels: 1, Width: 1<<17 + 1, Flat: true}:                       "",
		{Type: isa.U8, Channels: 1, Width: 1, Height: 1, Cube: true, Layers: 1<<62 + 1}: "2048 planes",
	} {
		expect(t, f, f.Check(), want)
	}
	for s, want := range map[exec.Sampler]string{
		{Linear: true}:                "needs floats",
		{Linear: true, AsFloat: true}: "",
		{Address: [3]exec.AddressMode{1: exec.AddressWrap}}: "need normalized",
	} {
		expect(t, s, s.Check(plain), want)
	}
}

func TestTensorMaps(t *testing.T) {
	buffer, err := cpu.New(cpu.Options{}).Alloc(4 * 64 * 8)
	if err != nil {
		t.Fatal(err)
	}
	for want, edit := range map[string]func(*exec.TensorMap){
		"":                        func(*exec.TensorMap) {},
		"beyond its buffer":       func(m *exec.TensorMap) { m.Dims[1]++ },
		"reaches beyond":          func(m *exec.TensorMap) { m.Dims[1], m.Strides = 1<<32, []int64{1 << 39} },
		"each must be a multiple": func(m *exec.TensorMap) { m.Dims[0] = 63 },
		"must have a multiple":    func(m *exec.TensorMap) { m.Box[0] = 3 },
		"more than the swizzle's": func(m *exec.TensorMap) { m.Swizzle = 32 },
		"from 1 to 256":           func(m *exec.TensorMap) { m.Box[1] = 257 },
		"filled with NaN":         func(m *exec.TensorMap) { m.FillNaN = true },
		"3 to 5 axes":             func(m *exec.TensorMap) { m.Im2col = new(exec.Im2col) },
	} {
		m := exec.TensorMap{Buffer: buffer, Type: isa.U32, Dims: []int64{64, 8}, Box: []int{16, 4}}
		edit(&m)
		_, err := m.Check()
		expect(t, m, err, want)
	}
}
