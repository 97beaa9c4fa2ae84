package launch_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/internal/launch"
)

const doubling = `.version 7.8
.target sm_70
.address_size 64
.visible .entry double(.param .u64 x)
{
	.reg .b32 i;
	.reg .b64 at;
	ld.param.u64 at, [x];
	mov.u32 i, %tid.x;
	mad.wide.u32 at, i, 4, at;
	ld.u32 i, [at];
	add.u32 i, i, i;
	st.u32 [at], i;
}`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func Example() {
	m := must(launch.Parse("double.ptx", []byte(doubling), ""))
	spec := must(launch.NewSpec([]string{"range:s32:2x3:-1"}, nil))
	spec.Block = exec.Dim{X: 6}
	outcome := must(launch.Run(context.Background(), m, spec, launch.Options{}))
	fmt.Println(launch.Listing{Output: outcome.Outputs[0]})
	// Output:
	// arg0: s32[2x3]
	//   -2   0   2
	//    4   6   8
}

func output(text string) launch.Output {
	return launch.Output{Name: "x", Array: must(launch.NewSpec([]string{text}, nil)).Args[0].Array}
}

func describe(v launch.Value) string {
	words := []string{string(v.Kind)}
	for _, field := range v.Fields {
		words = append(words, "("+describe(field)+")")
	}
	if v.Kind != launch.Struct {
		words = append(words, strings.Fields(launch.Listing{Output: launch.Output{Array: v.Array}}.String())[1:]...)
	}
	return strings.Join(words, " ")
}

func TestValues(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("a,b:c.bin", []byte{1, 0, 2, 1}, 0o644); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"s64:-1":                      "value s64[] -1",
		"f32:0f3F800001":              "value f32[] 1.0000001",
		"bf16:0.1":                    "value bf16[] 0.1",
		"c64:1-2i":                    "value c64[] 1-2i",
		"list:s32:010,08,0x10,-0b11":  "buffer s32[4] 10 8 16 -3",
		"fill:f16:5:1.5":              "buffer f16[5] 1.5 1.5 1.5 1.5 1.5",
		"fill:u8:0:1":                 "buffer u8[0]",
		"range:u8:3:254":              "buffer u8[3] 254 255 0",
		"range:f32:3:1:-0.25":         "buffer f32[3] 1 0.75 0.5",
		"random:s8:2:1:127:128":       "buffer s8[2] 127 127",
		"random:u8:4:7":               "buffer u8[4] 222 160 81 101",
		"hex:00ff":                    "buffer u8[2] 0 255",
		"raw:u16:a,b:c.bin":           "buffer u16[2] 1 258",
		"value:list:u8:1,2":           "value u8[2] 1 2",
		"texture:list:f32:1,2,linear": "texture f32[2] 1 2",
		"{u8:1, {list:u8:2,3}, u8:4}": "struct (value u8[] 1) (struct (buffer u8[2] 2 3)) (value u8[] 4)",

		"random:u64:1:1:18446744073709551615:18446744073709551616": "buffer u64[1] 18446744073709551615",
	} {
		if spec, err := launch.NewSpec([]string{text}, nil); err != nil {
			t.Error(err)
		} else if got := describe(spec.Args[0]); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestWrongValues(t *testing.T) {
	for text, want := range map[string]string{
		"5":                              "with its type",
		"u8:256":                         "does not fit in u8",
		"u32:-1":                         "not a value of type u32",
		"f16:70000":                      "does not fit in f16",
		"fill:u8:4:x":                    "not a value of type u8",
		"zeros:u8:-1":                    "not a shape",
		"zeros:f64:99999999999x99999999": "a fifth of the memory",
		"random:u8:4:1:200:400":          "no range of u8",
		"random:u8:4:1:3:3":              "no range of u8",
		"random:f16:4:1:0:inf":           "no range of f16",
		"range:bool:2":                   "cannot be of bool",
		"texture:zeros:f32:4,liner":      "the options of a texture are",
		"{u8:1":                          "lacks its }",

		"zeros:u8:1" + strings.Repeat("x1", 64):                      "at most 64 axes",
		strings.Repeat("{", 300) + "u8:1" + strings.Repeat("}", 300): "at most 256 structs",
	} {
		if _, err := launch.NewSpec([]string{text}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestListing(t *testing.T) {
	if got, want := (launch.Listing{Output: output("range:u8:100")}).String(), "x: u8[100]\n    0    1    2    3  ...   96   97   98   99"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if lines := strings.Count(launch.Listing{Output: output("zeros:u8:2" + strings.Repeat("x2", 15))}.String(), "\n"); lines > 30 {
		t.Errorf("an array of many short axes takes %d lines", lines)
	}
	got := string(must(json.Marshal(launch.Listing{Output: output("list:f32:1e30,-0,nan,-inf")})))
	if want := `{"name":"x","type":"f32","shape":[4],"values":[1e+30,-0,"NaN","-Inf"]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		a, b string
		ulps uint64
		want string
	}{
		{"list:f32:nan,1", "list:f32:0fffc00001,0f3f800002", 2, ""},
		{"list:f32:1,1", "list:f32:1,0f3f800003", 2, "x[1] is 1 here and 1.0000004 there; 1 of 2 elements differ, by up to 3 ulp"},
		{"list:f16:0", "list:f16:-0", 0, "x[0] is 0 here and -0 there; 1 of 1 elements differ, by up to 1 ulp"},
		{"list:f64:nan", "list:f64:inf", 1<<64 - 1, "x[0] is NaN here and +Inf there; 1 of 1 elements differ"},
		{"range:u8:2x2", "zeros:u8:2x2", 9, "x[0,1] is 1 here and 0 there; 3 of 4 elements differ"},
		{"zeros:u8:4", "zeros:u8:2x2", 0, "x is u8[2x2] there, but not here"},
	} {
		var got string
		for _, d := range launch.Compare("", launch.Results{From: "here", Outputs: []launch.Output{output(c.a)}, Printed: "a\nb\n"}, launch.Results{From: "there", Outputs: []launch.Output{output(c.b)}, Printed: "b\na\n"}, c.ulps) {
			got += d.Message
		}
		if got != c.want {
			t.Errorf("%s and %s: got %q, want %q", c.a, c.b, got, c.want)
		}
	}
	if found := launch.Compare("", launch.Results{Printed: "a\na\n"}, launch.Results{Printed: "a\n"}, 0); len(found) != 1 {
		t.Errorf("a line that is printed twice gives %v", found)
	}
}

// rewrite returns a zip file with each entry changed, or left out where edit gives nil.
func rewrite(file []byte, edit func(name string, data []byte) []byte) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, entry := range must(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File {
		if data := edit(entry.Name, must(io.ReadAll(must(entry.Open())))); data != nil {
			must(must(w.Create(entry.Name)).Write(data))
		}
	}
	must(0, w.Close())
	return out.Bytes()
}

func TestRecordings(t *testing.T) {
	m, spec := must(launch.Parse("double.ptx", []byte(doubling), "")), must(launch.NewSpec([]string{"list:u32:3"}, nil))
	recording, _, err := launch.Record(t.Context(), m, spec, launch.Options{})
	file, path := must(must(recording, err).Encode()), filepath.Join(t.TempDir(), "double.ptxrun")
	replay := func(file []byte) error {
		must(0, os.WriteFile(path, file, 0o644))
		read, err := launch.ReadRecording(path)
		if err == nil {
			_, err = read.Replay(t.Context(), m, launch.Options{})
		}
		return err
	}
	if err := replay(file); err != nil || !cmp.Equal(spec.Args[0].Array.Data, []byte{3, 0, 0, 0}) {
		t.Errorf("the replay gives %v, and the input is now %v", err, spec.Args[0].Array.Data)
	}
	without := func(missing string) []byte {
		return rewrite(file, func(name string, data []byte) []byte { return map[bool][]byte{false: data}[name == missing] })
	}
	for want, file := range map[string][]byte{
		"arg0 is u32[1] now, but not in the recording": without("out/arg0.npy"),
		"in/arg0.npy":     without("in/arg0.npy"),
		"launch.json":     without("launch.json"),
		"not a valid zip": file[:len(file)-1],
		"format version 2": rewrite(file, func(_ string, data []byte) []byte {
			return bytes.Replace(data, []byte(`"version": 1`), []byte(`"version": 2`), 1)
		}),
	} {
		if err := replay(file); !errors.As(err, new(diag.List)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a diagnostic with %q", err, want)
		}
	}
}

// A recording that an earlier release made must keep replaying.
func TestFormatOfVersion1(t *testing.T) {
	recording := must(launch.ReadRecording("testdata/version1.ptxrun"))
	outcome, err := recording.Replay(t.Context(), must(recording.Load()), launch.Options{})
	if err != nil || len(outcome.Outputs) != 1 || outcome.Outputs[0].Name != "var.canvas" {
		t.Errorf("got %+v, %v", outcome, err)
	}
}
