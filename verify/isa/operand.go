package isa

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/verify/internal/wording"
)

// Operand says what may stand in one place of a Variant.
type Operand struct {
	Name      string // as in the manual: "d", "membermask"
	Kind      OperandKind
	Flags     OperandFlags
	Type      Type      // of the value, or of each element; NoType for an address
	Space     Space     // of an address
	Window    Space     // if not Generic, where a variable that is named here must lie
	AtMost    string    // the operand that this one cannot exceed, where both are constants
	Lengths   []int     // the numbers of elements that a vector may have; nil for a scalar
	Values    Values    // what an integer constant may be; in a vector, the first element
	Later     Values    // in a vector, what the constants after the first may be
	Selectors []string  // patterns of path.Match for what may follow a register: ".b[0-3]"
	Elems     []Operand // of a Pair or a Tuple
}

// OperandKind is the shape of an Operand.
type OperandKind uint8

// The shapes.
const (
	Value        OperandKind = iota // a scalar, or a vector in braces
	Address                         // [a]
	Pair                            // d|p
	Tuple                           // [a, b]; a texture or surface may be alone in it
	Label                           // of an instruction
	BranchTable                     // the label of .branchtargets
	CallOperands                    // all those of call, which follow from its callee
)

// OperandFlags qualify an Operand.
type OperandFlags uint32

// The flags, in the order of flagFacts, which says what each means.
const (
	Result OperandFlags = 1 << iota
	Accumulator
	Wider
	Exact
	ConstantOnly
	RegisterOnly
	Sink
	NoSink
	Discarded
	SpecialOK
	SymbolOK
	Pieces
	Indexed
	Bare
	Braced
	Negatable
	OrTexture
	PowerOfTwo
	Fraction
	Pointer
	FullWidth
	NoShort
	TensorMemory
	Unified
	Stored
	OfFunction
	FromModifier // Type is one that the mnemonic names; the table has no word for it
)

// flagFact is how the table spells a flag, and what it says of an operand.
type flagFact struct{ name, meaning string }

var flagFacts = [...]flagFact{
	{"result", "is written"},
	{"accumulator", "is a result that is read too"},
	{"wider", "may be a register that is wider than the type"},
	{"exact", "does not let integers and floating-point numbers of one width stand for each other"},
	{"constant", "is never a register"},
	{"register", "is never a constant"},
	{"sink", "may be _"},
	{"no-sink", "has no element that is _"},
	{"discarded", "must be _"},
	{"special", "may be a special register"},
	{"symbol", "may be a variable, which stands for its address"},
	{"pieces", "has elements that together are as wide as the type"},
	{"indexed", "has an integer index as its first element"},
	{"bare", "may be one scalar without braces"},
	{"braced", "may stand in braces, even as a scalar"},
	{"negatable", "may be written -a"},
	{"or-texture", "may be a texture, unless the texturing mode is independent"},
	{"power-of-two", "is a power of two, if it is a constant"},
	{"fraction", "is above 0 and at most 1, if it is a constant"},
	{"pointer", "is an address of either size, without brackets"},
	{"full-width", "has 64 bits in a 64-bit module, if it is a generic or global address"},
	{"no-short", "is an address in a register of 32 bits or more"},
	{"tensor-memory", "is an address in a 32-bit register"},
	{"unified", "may be followed by .unified"},
	{"stored", "is an address that is written to"},
	{"of-function", "names an argument or result of a call"},
}

// Is reports whether o has any of the flags.
func (o *Operand) Is(flags OperandFlags) bool { return o.Flags&flags != 0 }

// TakesSelector reports whether a register may have a selector, such as ".b0", here.
func (o *Operand) TakesSelector(selector string) bool {
	return slices.ContainsFunc(o.Selectors, func(pattern string) bool {
		ok, _ := path.Match(pattern, selector)
		return ok
	})
}

// Values is a set of integers. The zero Values holds them all.
type Values struct {
	Ranges [][2]int64 // each with both its ends
	Step   int64      // if not 0, all are multiples of it
}

// Has reports whether n is in v.
func (v Values) Has(n int64) bool {
	if v.Step != 0 && n%v.Step != 0 {
		return false
	}
	return v.Ranges == nil || slices.ContainsFunc(v.Ranges, func(r [2]int64) bool { return r[0] <= n && n <= r[1] })
}

// String describes v: "4, 8 or 16", or "a multiple of 8 from 24 to 256".
func (v Values) String() string {
	var parts []string
	for _, r := range v.Ranges {
		if r[0] == r[1] {
			parts = append(parts, fmt.Sprint(r[0]))
		} else {
			parts = append(parts, fmt.Sprintf("from %d to %d", r[0], r[1]))
		}
	}
	if v.Step != 0 {
		return strings.TrimSpace(fmt.Sprintf("a multiple of %d %s", v.Step, wording.Either(parts)))
	}
	return wording.Either(parts)
}

// parseOperands reads "d|p, [a, b], [c]". Until a rule says otherwise, a value
// has the first type of m, and an address its first state space.
func parseOperands(text string, m *Mnemonic) []Operand {
	if text == "" {
		return nil
	}
	operands := make([]Operand, 0, 1+strings.Count(text, ","))
	for text != "" {
		var o Operand
		var item string
		if inside, ok := strings.CutPrefix(text, "["); ok {
			item, text, _ = strings.Cut(inside, "]")
			text = strings.TrimPrefix(text, ", ")
			o = bracketed(item, m)
		} else {
			item, text, _ = strings.Cut(text, ", ")
			o = plain(item, m)
		}
		operands = append(operands, o)
	}
	return operands
}

func bracketed(text string, m *Mnemonic) Operand {
	if strings.Contains(text, ",") || text == "texture" || text == "sampler" || text == "surface" {
		return Operand{Name: "[" + text + "]", Kind: Tuple, Elems: parseOperands(text, m)}
	}
	o := Operand{Name: text, Kind: Address}
	if len(m.Spaces) > 0 {
		o.Space = m.Spaces[0]
	}
	return o
}

func plain(text string, m *Mnemonic) Operand {
	if text == "..." {
		return Operand{Name: text, Kind: CallOperands}
	}
	if first, second, ok := strings.Cut(text, "|"); ok {
		return Operand{Name: text, Kind: Pair, Elems: []Operand{plain(first, m), plain(second, m)}}
	}
	o := Operand{Name: text}
	if len(m.Types) > 0 {
		o.Type, o.Flags = m.Types[0], FromModifier
	}
	if text == "d" || text == "p" || text == "q" {
		o.Flags |= Result
	}
	return o
}

// declare applies a rule such as "d, a: {.vec} wider" to the operands that it names.
func (u *use) declare(operands []Operand, text string) {
	names, attributes, _ := strings.Cut(text, ": ")
	for i := range operands {
		o := &operands[i]
		u.declare(o.Elems, text)
		for name := range strings.SplitSeq(names, ", ") {
			if name == o.Name {
				u.qualify(o, strings.Fields(attributes))
			}
		}
	}
}

func (u *use) qualify(o *Operand, attributes []string) {
	for i := 0; i < len(attributes); i++ {
		switch word := attributes[i]; {
		case word == "in":
			i++
			o.Space, _ = ParseSpace(u.wordOrSelf(attributes[i]))
		case word == "into":
			i++
			o.Window, _ = ParseSpace(u.wordOrSelf(attributes[i]))
		case word == "at-most":
			i++
			o.AtMost = attributes[i]
		case word == "then":
			i++
			o.Later.Ranges = parseRanges(attributes[i])
		case word == "step":
			i++
			o.Values.Step = int64(number(attributes[i]))
		case word == "selects":
			i++
			o.Selectors = u.form.scope.expand(attributes[i])
		case word == "doubled":
			o.Type = o.Type.WithBits(2 * o.Type.Bits())
		case word == "label":
			o.Kind = Label
		case word == "table":
			o.Kind = BranchTable
		case word[0] == '.':
			u.setType(o, word)
		case word[0] == '{':
			o.Lengths = u.lengths(word[1 : len(word)-1])
		case word[0] == '-' || '0' <= word[0] && word[0] <= '9':
			o.Values.Ranges = parseRanges(word)
		default:
			bit := slices.IndexFunc(flagFacts[:], func(f flagFact) bool { return f.name == word })
			if bit < 0 {
				panic(tableFault(word))
			}
			o.Flags |= 1 << bit
		}
	}
}

func (u *use) wordOrSelf(slot string) string {
	if word := u.word(slot); word != "" {
		return word
	}
	return slot
}

// setType gives o a type, or the one in a slot. A slot that the form lacks changes nothing.
func (u *use) setType(o *Operand, name string) {
	word := u.wordOrSelf(name)
	if t, ok := ParseType(word); ok {
		o.Type, o.Flags = t, o.Flags&^FromModifier
		if word != name {
			o.Flags |= FromModifier
		}
	}
}

func parseRanges(text string) (ranges [][2]int64) {
	for part := range strings.SplitSeq(text, "|") {
		first, last, ok := strings.Cut(part, "..")
		if !ok {
			last = first
		}
		ranges = append(ranges, [2]int64{int64(number(first)), int64(number(last))})
	}
	return ranges
}

// lengths reads "2|4", or a number from a modifier with one operation on it:
// ".num*2", or ".shape.k/8" for the number after the k of ".m16n8k32".
func (u *use) lengths(text string) (lengths []int) {
	if text[0] != '.' {
		for part := range strings.SplitSeq(text, "|") {
			lengths = append(lengths, number(part))
		}
		return lengths
	}
	end := strings.IndexAny(text+"*", "*/-")
	slot, letter, _ := strings.Cut(text[1:end], ".")
	word := u.word("." + slot)
	if word == "" {
		return nil
	}
	_, word, _ = strings.Cut(word, letter)
	n := number(strings.FieldsFunc(word, func(r rune) bool { return r < '0' || r > '9' })[0])
	if end < len(text) {
		switch by := number(text[end+1:]); text[end] {
		case '*':
			n *= by
		case '/':
			n /= by
		default:
			n -= by
		}
	}
	return []int{n}
}
