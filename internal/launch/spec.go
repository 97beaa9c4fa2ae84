// Package launch describes a kernel's launch as plain data, and runs it on either
// device. The same data comes from the command line, crosses to the process that
// drives a GPU, and is stored in a recording.
package launch

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"time"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/internal/files"
	"github.com/ptxtool/ptxtool/internal/npy"
)

// Spec is a launch with all of its input.
type Spec struct {
	Kernel      string     `json:"kernel"`
	Grid        exec.Dim   `json:"grid"`
	Block       exec.Dim   `json:"block"`
	Cluster     exec.Dim   `json:"cluster,omitzero"`
	SharedBytes int        `json:"shared_bytes,omitzero"`
	Cooperative bool       `json:"cooperative,omitzero"`
	Args        []Value    `json:"args"`
	Set         []Variable `json:"set,omitzero"` // module variables to write before the launch
	Get         []string   `json:"get,omitzero"` // those to read after it, as NAME or NAME:TYPE
}

// Variable is the value of a module variable.
type Variable struct {
	Name  string `json:"name"`
	Value Value  `json:"value"`
}

// Kind says how a Value reaches the kernel.
type Kind string

// The kinds.
const (
	ByValue   Kind = "value"     // the bytes of Array
	Buffer    Kind = "buffer"    // the address of a copy of Array
	Same      Kind = "same"      // the address of the buffer that is argument Of
	Struct    Kind = "struct"    // Fields, laid out as in C
	Texture   Kind = "texture"   // a handle of an image of Array
	Surface   Kind = "surface"   // likewise
	TensorMap Kind = "tensormap" // a map of a copy of Array, or the address of that map
)

// Value is an argument, a field of one, or the value of a variable.
type Value struct {
	Kind    Kind           `json:"kind"`
	Array   npy.Array      `json:"-"`
	Of      int            `json:"of,omitzero"`
	Fields  []Value        `json:"fields,omitzero"`
	Layout  Layout         `json:"layout,omitzero"`
	Sampler exec.Sampler   `json:"sampler,omitzero"`
	Tensor  exec.TensorMap `json:"tensor,omitzero"` // what Array does not say
	TF32    bool           `json:"tf32,omitzero"`   // the tensor's f32 elements load as tf32
}

// Layout says what the axes of an image's array are. Those it does not name are depth, height and width.
type Layout struct {
	Layered  bool `json:"layered,omitzero"`  // the first axis counts layers
	Cube     bool `json:"cube,omitzero"`     // the next counts six faces
	Channels bool `json:"channels,omitzero"` // the last counts channels
	Flat     bool `json:"flat,omitzero"`     // see exec.ImageFormat
}

// Output is an array after the launch.
type Output struct {
	Name  string // "arg2", "arg2.0" for a field, or "var.NAME"
	Array npy.Array
}

// Save writes the array to a .npy file of its name in folder.
func (o Output) Save(folder string) error {
	return files.WriteFrom(filepath.Join(folder, o.Name+".npy"), io.MultiReader(bytes.NewReader(o.Array.Header()), bytes.NewReader(o.Array.Data)))
}

// Outcome is what a launch gave.
type Outcome struct {
	Device  string    // its name
	Notes   diag.List // warnings and notes
	Outputs []Output  `json:"-"`

	Elapsed      time.Duration // of the quickest launch
	Instructions uint64        // see exec.Result
	Profile      []exec.Count  `json:"-"`
}

func argName(index int) string                { return fmt.Sprint("arg", index) }
func fieldName(name string, index int) string { return fmt.Sprint(name, ".", index) }
func variableName(name string) string         { return "var." + name }

// arrays yields each value that has an Array, with its name.
func (s *Spec) arrays() iter.Seq2[string, *Value] {
	return func(yield func(string, *Value) bool) {
		more := true
		var walk func(name string, v *Value)
		walk = func(name string, v *Value) {
			if v.Kind != Struct && v.Kind != Same {
				more = more && yield(name, v)
			}
			for i := range v.Fields {
				walk(fieldName(name, i), &v.Fields[i])
			}
		}
		for i := range s.Args {
			walk(argName(i), &s.Args[i])
		}
		for i := range s.Set {
			walk(variableName(s.Set[i].Name), &s.Set[i].Value)
		}
	}
}
