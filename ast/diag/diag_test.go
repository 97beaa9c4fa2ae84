package diag_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ptxtool/ptxtool/ast/diag"
)

func TestLocate(t *testing.T) {
	source := &diag.Source{Name: "f", Text: "ab\ncd\r\nef\rgh"}
	at := func(line, column int, excerpt string, length int) diag.Location {
		return diag.Location{Position: diag.Position{File: "f", Line: line, Column: column}, Excerpt: excerpt, Length: length}
	}
	for span, want := range map[diag.Span]diag.Location{
		{Start: 0, End: 1}:   at(1, 1, "ab", 1),
		{Start: 4, End: 9}:   at(2, 2, "cd", 1),
		{Start: 7, End: 9}:   at(3, 1, "ef", 2),
		{Start: 12, End: 12}: at(4, 3, "gh", 0),
	} {
		if diff := cmp.Diff(want, source.Locate(span)); diff != "" {
			t.Errorf("%v (-want +got):\n%s", span, diff)
		}
	}
}

func TestOriginStandsInForPosition(t *testing.T) {
	d := diag.Diagnostic{Code: "trap", Message: "panic", Origin: diag.Position{File: "k.go", Line: 3}}
	if got, want := d.String(), "k.go:3: error: panic [trap]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func ExampleList() {
	source, _ := diag.NewSource("k.ptx", []byte("\ufeffret;\nrett;"))
	list := diag.List{source.Errorf(diag.Span{Start: 5, End: 9}, "opcode", "there is no %s", "rett")}
	fmt.Println(list.Err())
	// Output: k.ptx:2:1: error: there is no rett [opcode]
}
