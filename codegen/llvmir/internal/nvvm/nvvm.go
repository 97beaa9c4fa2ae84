// Package nvvm gives the PTX of the llvm.nvvm intrinsics. There are some 2,500,
// but their names follow the instructions closely, so a row of a table or a
// short function covers each family.
package nvvm

import (
	"errors"
	"strconv"
	"strings"
	"unicode"

	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// The ways in which Template fails.
var (
	ErrUnknown  = errors.New("is not supported")
	ErrOperands = errors.New("does not take these operands")
)

// maxName is above the length of any name, and bounds the work of matching one.
const maxName = 128

// Operand is one register or constant that an intrinsic is given.
type Operand struct {
	Type  ssa.Type
	Bits  int
	Const bool
	Value int64
}

// Call is a use of an intrinsic. Name is without "llvm.nvvm.".
type Call struct {
	Name    string
	Results []ssa.Type
	Args    []Operand
}

// Template returns the PTX for c.
func (c Call) Template() (*ssa.Template, error) {
	text, effects := c.pattern()
	if text == "" {
		return nil, ErrUnknown
	}
	e := expansion{Call: c, last: -1}
	e.expand(text)
	ptx := e.out.String()
	if ptx[0] != '{' {
		mnemonic, _, _ := strings.Cut(ptx, " ")
		if _, exists := isa.Parse(mnemonic).LowestTarget(); !exists {
			return nil, ErrUnknown
		}
		ptx += ";"
	}
	if e.failed || e.last != len(c.Args)-1 || e.results != len(c.Results) {
		return nil, ErrOperands
	}
	return &ssa.Template{Text: ptx, Results: c.Results, Effects: effects}, nil
}

func (c Call) pattern() (string, ssa.Effects) {
	name := c.Name
	if len(name) > maxName || strings.ContainsFunc(name, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit) && r != '.' && r != '_' }) {
		return "", 0
	}
	if dot := strings.LastIndexByte(name, '.'); dot > 0 && dot+2 < len(name) && name[dot+1] == 'p' && isDigit(name[dot+2]) {
		name = name[:dot] // the type of a pointer, which its operand also gives
	}
	switch family, _, _ := strings.Cut(name, "."); {
	case family == "tex" || family == "tld4":
		return texture(strings.Split(name, ".")), ssa.Reads
	case family == "suld":
		return surface(strings.Split(name, ".")), ssa.Reads | ssa.Ordered
	case family == "sust":
		return surface(strings.Split(name, ".")), update
	case family == "wmma" || family == "mma":
		return c.matrix(name)
	case strings.HasPrefix(name, "cp.async.bulk.tensor."):
		return c.tensorCopy(name[len("cp.async.bulk.tensor."):]), update
	case strings.HasPrefix(name, "tcgen05.mma."):
		return c.tensorMultiply(name[len("tcgen05.mma."):]), barrier
	case strings.HasPrefix(name, "read.ptx.sreg."):
		return c.special(name[len("read.ptx.sreg."):])
	}
	spelled := respell(name)
	for i := range rules {
		if text, ok := rules[i].apply(spelled); ok {
			return text, rules[i].effects
		}
	}
	return conversion(name), 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// expansion turns a pattern into the text of a template. In a pattern:
//
//	=  =N          all results, or result N
//	@N @N..M @N..  arguments; -1 is the last
//	?N(yes|no)     a choice by a constant argument
//	&s &u &t       the space, the unsigned type and the float type of argument 0
//	&c             as &s, but shared memory is .shared::cta
//	!N             nothing: argument N has been read as a modifier
type expansion struct {
	Call
	out     strings.Builder
	nesting int
	last    int // the highest argument used
	results int // how many were used
	failed  bool
}

func (e *expansion) expand(text string) {
	for text != "" {
		c := text[0]
		switch text = text[1:]; c {
		case '=', '@':
			text = e.operands(c == '=', text)
		case '?':
			var n int
			n, text = e.number(text, 0)
			choice, rest, _ := strings.Cut(text[1:], ")")
			yes, no, _ := strings.Cut(choice, "|")
			arg := e.arg(n)
			if e.failed, text = e.failed || !arg.Const, rest; arg.Value == 0 {
				yes = no
			}
			e.expand(yes)
		case '!':
			var n int
			n, text = e.number(text, 0)
			e.failed = e.failed || !e.arg(n).Const
		case '&':
			e.out.WriteString(typeWord(text[0], e.arg(0)))
			text = text[1:]
		case '[', '{':
			e.nesting++
			e.out.WriteByte(c)
		case ']', '}':
			e.nesting--
			fallthrough
		default:
			e.out.WriteByte(c)
		}
	}
}

func (e *expansion) number(text string, missing int) (n int, rest string) {
	rest = strings.TrimLeft(text, "-0123456789")
	n, err := strconv.Atoi(text[:len(text)-len(rest)])
	if err != nil {
		return missing, rest
	}
	if n < 0 {
		n += len(e.Args)
	}
	return n, rest
}

func (e *expansion) arg(n int) Operand {
	if n < 0 || n >= len(e.Args) {
		e.failed = true
		return Operand{}
	}
	e.last = max(e.last, n)
	return e.Args[n]
}

func (e *expansion) operands(results bool, text string) (rest string) {
	first, rest := e.number(text, -1)
	last := first
	if results && first < 0 {
		first, last = 0, max(len(e.Results)-1, 0)
	} else if open, ok := strings.CutPrefix(rest, ".."); ok {
		last, rest = e.number(open, len(e.Args)-1)
	}
	e.failed = e.failed || last < first
	for n := first; n <= last; n++ {
		if n > first {
			e.out.WriteString(", ")
		}
		if results {
			e.results = max(e.results, n+1)
			e.out.WriteString("$" + strconv.Itoa(n))
			continue
		}
		// Addresses, vectors, predicates and halves must be in registers.
		sigil := "$"
		if t := e.arg(n).Type; e.nesting == 0 && (t.IsInt() || t == ssa.F32 || t == ssa.F64) {
			sigil = "#"
		}
		e.out.WriteString(sigil + strconv.Itoa(len(e.Results)+n))
	}
	return rest
}

func typeWord(kind byte, arg Operand) string {
	switch t := arg.Type; {
	case kind == 'c' && t == ssa.PtrShared:
		return ".shared::cta"
	case kind != 'u' && kind != 't' && t.IsPtr():
		return t.Space().String()
	case kind == 's' || kind == 'c':
		return ".none"
	case kind == 'u':
		return ".u" + strconv.Itoa(arg.Bits)
	}
	return "." + arg.Type.String()
}
