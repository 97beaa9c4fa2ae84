package verify

import (
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/grammar"
)

// Parse parses and checks the text of one module. The error is a diag.List.
func Parse(name string, src []byte) (*Program, error) {
	programs, err := ParseAll(name, src)
	if err != nil {
		return nil, err
	}
	if len(programs) != 1 {
		return nil, diag.List{diag.FileErrorf(name, codeHeader, "the file holds %d modules, but one is needed", len(programs))}
	}
	return programs[0], nil
}

// ParseAll is Parse for a file that may hold several modules, as the output of cuobjdump does.
func ParseAll(name string, src []byte) ([]*Program, error) {
	file, list := grammar.Parse(name, src)
	var programs []*Program
	for _, m := range file.Modules {
		program, found := Check(m, Options{})
		programs, list = append(programs, program), append(list, found...)
	}
	list.Sort()
	if err := list.Err(); err != nil {
		return nil, err
	}
	return programs, nil
}
