package report_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/internal/report"
	"github.com/ptxtool/ptxtool/internal/testenv"
)

// sample has text that means something to a terminal, to JSON, to SARIF and to a workflow.
func sample() diag.List {
	source := &diag.Source{Name: "my dir/a,b:c.ptx", Text: ".reg .b32 %r<2>;\n\t/* é\x1b[2J */ add.u32\t%r9, 1;\n" + strings.Repeat("x", 400)}
	first := source.Errorf(diag.Span{Start: 39, End: 42}, "undeclared", "%%r9 is not in {%%r<2>}, see [x](y)\n::error::100%%")
	first.Remedy, first.Origin = `declare "it"`, diag.Position{File: "k.cu", Line: 7}
	first.Related = []diag.Related{{Location: source.Locate(diag.Span{Start: 10, End: 15}), Message: "declared here"}}
	second := source.Errorf(diag.Span{Start: 250, End: 251}, "long", "in a long line")
	second.Severity = diag.Warning
	return diag.List{first, second, {Severity: diag.Note, Code: "nowhere", Message: "has no place"}}
}

func write(t *testing.T, format report.Format, color bool, list diag.List) string {
	t.Helper()
	var out bytes.Buffer
	w := report.NewWriter(&out, format, color)
	if err := w.Write(list); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGolden(t *testing.T) {
	for _, format := range []report.Format{report.Text, report.JSON, report.SARIF, report.GitHub} {
		testenv.Golden(t, "testdata/"+string(format)+".golden", write(t, format, false, sample()))
	}
}

func TestColor(t *testing.T) {
	want := "\x1b[1;36mnote:\x1b[0m has no place [nowhere]\n"
	if diff := cmp.Diff(want, write(t, report.Text, true, sample()[2:])); diff != "" {
		t.Error(diff)
	}
}

// sarifSchema returns the OASIS schema. The SARIF library has it as a private
// constant, and would validate only what it has encoded itself.
func sarifSchema(t *testing.T) string {
	folder, err := exec.Command("go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(folder)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	return string(source[bytes.IndexByte(source, '`')+1 : bytes.LastIndexByte(source, '`')])
}

func TestSARIFFitsItsSchema(t *testing.T) {
	schema := gojsonschema.NewStringLoader(sarifSchema(t))
	for _, list := range []diag.List{nil, sample()} {
		result, err := gojsonschema.Validate(schema, gojsonschema.NewStringLoader(write(t, report.SARIF, false, list)))
		if err != nil {
			t.Fatal(err)
		}
		if !result.Valid() {
			t.Error(result.Errors())
		}
	}
}

func ExampleWriter() {
	source := &diag.Source{Name: "k.ptx", Text: "\trett;"}
	w := report.NewWriter(os.Stdout, report.Text, false)
	defer w.Close()
	_ = w.Write(diag.List{source.Errorf(diag.Span{Start: 1, End: 5}, "opcode", "no such instruction")})
	// Output:
	// k.ptx:1:2: error: no such instruction [opcode]
	//     rett;
	//     ^~~~
}
