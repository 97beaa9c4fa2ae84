package verify

import (
	"github.com/ptxtool/ptxtool/ast"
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

// Stream parses and checks a file one function at a time, in little memory, and
// returns its errors in order of position. It hands each body to opts.Visit, and
// then each module to done, with no statements and no Code. Either may be nil.
// The programs share src, which must not change afterwards.
func Stream(name string, src []byte, opts Options, done func(*Program)) diag.List {
	if opts.Visit == nil {
		opts.Visit = func(*Program, *Function) {}
	}
	var c *checker
	var errors diag.List
	finish := func() {
		if c == nil {
			return
		}
		program, found := c.finish()
		if errors = append(errors, found...); done != nil {
			done(program)
		}
	}
	list := grammar.Skim(name, src, func(part *ast.Module) {
		if c != nil && c.program.Syntax == part {
			c.part(part.Stmts)
			return
		}
		finish()
		c = newChecker(part, opts)
		c.part(c.header(part))
	})
	finish()
	list = append(list, errors...)
	list.Sort()
	return list
}
