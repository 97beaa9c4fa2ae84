package texture_test

import (
	"fmt"
	"testing"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit/unittest"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// picture returns an image with the rows 10 20 30 40 and 50 60 70 80.
func picture(b unittest.Bench) exec.Image {
	image := unittest.Must(b.NewImage(exec.ImageFormat{Type: isa.F32, Channels: 1, Width: 4, Height: 2}))
	return unittest.Must(image, image.Write(exec.Bytes([]float32{10, 20, 30, 40, 50, 60, 70, 80})))
}

const (
	four  = " {%f0, %f1, %f2, %f3}, "
	store = "; st.v4.f32 [%a1], {%f0, %f1, %f2, %f3};"
)

func Example() {
	bench := unittest.New()
	handle := unittest.Must(picture(bench).Texture(exec.Sampler{Linear: true}))
	var texel [4]float32
	err := bench.Run(1, "tex.2d.v4.f32.f32"+four+"[%a0, {0.75, 0.5}]"+store, handle, &texel)
	fmt.Println(texel[0], err)
	// Output: 12.5 <nil>
}

func TestLookups(t *testing.T) {
	beyond := func(mode exec.AddressMode) exec.Sampler {
		return exec.Sampler{Normalized: true, Address: [3]exec.AddressMode{mode}, Border: [4]float32{7}}
	}
	const tex = "tex.2d.v4.f32.f32" + four
	for _, c := range []struct {
		sampler exec.Sampler
		code    string
		want    [4]float32
	}{
		{exec.Sampler{}, tex + "[%a0, {2.99, 1.0}]", [4]float32{70}},
		{exec.Sampler{}, tex + "[%a0, {2.99, 1.0}], {-2, -1}", [4]float32{10}},
		{exec.Sampler{}, "tex.2d.v4.f32.s32" + four + "[%a0, {3, 0}]", [4]float32{40}},
		{exec.Sampler{}, "tld4.r.2d.v4.f32.f32" + four + "[%a0, {1.0, 1.0}]", [4]float32{50, 60, 20, 10}},
		{exec.Sampler{Linear: true}, tex + "[%a0, {1.0, 1.0}]", [4]float32{35}},
		{exec.Sampler{Linear: true}, tex + "[%a0, {0.504, 0.5}]", [4]float32{10 + 10./256}}, // weights have 8 bits
		{beyond(exec.AddressClamp), tex + "[%a0, {1.3, 0.0}]", [4]float32{40}},
		{beyond(exec.AddressBorder), tex + "[%a0, {1.3, 0.0}]", [4]float32{7}},
		{beyond(exec.AddressWrap), tex + "[%a0, {1.3, 0.0}]", [4]float32{20}},
		{beyond(exec.AddressMirror), tex + "[%a0, {1.3, 0.0}]", [4]float32{30}},
	} {
		var got [4]float32
		bench := unittest.New()
		if err := bench.Run(1, c.code+store, unittest.Must(picture(bench).Texture(c.sampler)), &got); err != nil || got != c.want {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}

func TestSurfaces(t *testing.T) {
	for _, c := range []struct {
		code  string
		want  float32
		fault string
	}{
		{"suld.b.2d.b32.trap %f0, [%a0, {4, 1}]", 60, ""},
		{"suld.b.2d.b32.clamp %f0, [%a0, {16, -1}]", 40, ""},
		{"suld.b.2d.b32.zero %f0, [%a0, {16, 0}]", 0, ""},
		{"mov.f32 %f1, 5.0; sust.b.2d.b32.trap [%a0, {4, 1}], %f1; suld.b.2d.v2.b32.trap {%f2, %f0}, [%a0, {0, 1}]", 5, ""},
		{"sured.b.add.2d.u32.trap [%a0, {0, 0}], 0x800000; suld.b.2d.b32.trap %f0, [%a0, {0, 0}]", 20, ""},
		{"suq.width.b32 %r0, [%a0]; cvt.rn.f32.u32 %f0, %r0", 4, ""},
		{"suld.b.2d.b32.trap %f0, [%a0, {16, 0}]", 0, "out-of-bounds"},
		{"suld.b.2d.b32.zero %f0, [%a0, {2, 0}]", 0, "misaligned"},
		{"suld.b.a2d.b32.zero %f0, [%a0, {0, 0, 0, 0}]", 0, "trap: the image that is bound has another geometry"},
		{"tex.2d.v4.f32.s32" + four + "[%a0, {0, 0}]", 0, "trap: no texture is bound"},
		{"tex.2dms.v4.f32.s32" + four + "[%a0, {0, 0, 0, 0}]", 0, "unsupported"},
	} {
		var got float32
		bench := unittest.New()
		err := bench.Run(1, c.code+"; st.f32 [%a1], %f0;", unittest.Must(picture(bench).Surface()), &got)
		if !unittest.Is(err, c.fault) || got != c.want {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}

func TestSurfaceWritesRaceOnlyIfTheyDiffer(t *testing.T) {
	for value, fault := range map[string]string{"7": "", "%t": "race"} {
		bench := unittest.New()
		err := bench.Run(64, "mov.b32 %r0, "+value+"; sust.b.2d.b32.trap [%a0, {4, 1}], %r0;", unittest.Must(picture(bench).Surface()))
		if !unittest.Is(err, fault) {
			t.Errorf("writes of %s: got %v", value, err)
		}
	}
}
