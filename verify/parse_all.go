package verify

import "github.com/ptxtool/ptxtool/grammar"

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
