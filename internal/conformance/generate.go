package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// Generator makes instructions for a Batch. Equal seeds give equal instructions.
type Generator struct {
	random     *rand.Rand
	vocabulary []string   // the modifiers of all instructions
	places     [][]string // the sets of modifiers that can stand for each other
	types      []isa.Type
	registers  int // how many the current instruction has named
}

// NewGenerator returns a Generator.
func NewGenerator(seed uint64) *Generator {
	g := &Generator{random: rand.New(rand.NewPCG(seed, 0))}
	for _, form := range isa.Forms("") {
		g.vocabulary = append(g.vocabulary, form.Modifiers()...)
		g.places = append(g.places, slices.DeleteFunc(form.Places(), func(place []string) bool { return len(place) == 1 })...)
	}
	g.vocabulary = slices.DeleteFunc(g.vocabulary, func(word string) bool {
		return strings.HasPrefix(word, ".m64n") && !strings.HasPrefix(word, ".m64n8k")
	})
	slices.Sort(g.vocabulary)
	g.vocabulary = slices.Compact(g.vocabulary)
	return g
}

// instr is an instruction, in the pieces that a near miss changes.
type instr struct {
	opcode    string
	modifiers []string
	operands  []string
}

func (in instr) mnemonic() string { return in.opcode + strings.Join(in.modifiers, "") }

func (in instr) String() string {
	return strings.TrimSpace(in.mnemonic() + " " + strings.Join(in.operands, ", "))
}

// Fill adds to b an instruction of a form, which b's version and target need not have.
func (g *Generator) Fill(b *Batch, form *isa.Form) {
	g.types = b.registerTypes()
	b.Instrs = append(b.Instrs, g.instrOf(g.mnemonicOf(form), form).String())
}

func (g *Generator) mnemonicOf(form *isa.Form) *isa.Mnemonic {
	for {
		m := isa.Parse(form.Sample(g.random))
		if slices.ContainsFunc(m.Variants(), func(v isa.Variant) bool { return v.Form == form }) {
			return m
		}
	}
}

// instrOf gives a valid mnemonic operands, of the given form if it has that one.
func (g *Generator) instrOf(m *isa.Mnemonic, form *isa.Form) instr {
	variants := slices.DeleteFunc(slices.Clone(m.Variants()), func(v isa.Variant) bool { return strings.Contains(v.Syntax, ", sampler") })
	if own := slices.DeleteFunc(slices.Clone(variants), func(v isa.Variant) bool { return v.Form != form }); len(own) > 0 {
		variants = own
	}
	g.registers = 0
	return instr{m.Opcode, slices.Clone(m.Modifiers), g.operands(pick(g, variants).Operands)}
}

func pick[T any](g *Generator, choices []T) T { return choices[g.random.IntN(len(choices))] }

func (g *Generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

func (g *Generator) operands(wants []isa.Operand) (texts []string) {
	for i := range wants {
		texts = append(texts, g.operand(&wants[i]))
	}
	return texts
}

func (g *Generator) operand(want *isa.Operand) string {
	switch want.Kind {
	case isa.Address:
		return "[" + g.address(want) + "]"
	case isa.Pair:
		return strings.Join(g.operands(want.Elems), "|")
	case isa.Tuple:
		return "[" + strings.Join(g.operands(want.Elems), ", ") + "]"
	case isa.Label, isa.CallOperands:
		return "start"
	case isa.BranchTable:
		return "table"
	}
	if want.Lengths != nil {
		return g.vector(want)
	}
	return g.scalar(want)
}

func (g *Generator) address(want *isa.Operand) string {
	switch {
	case want.Is(isa.TensorMemory | isa.RegisterOnly):
		return g.register(isa.B32)
	case want.Space != isa.Generic && want.Space != isa.Param && g.oneIn(3):
		return variableIn(want.Space)
	case (want.Space == isa.Shared || want.Space == isa.SharedCluster) && g.oneIn(2):
		return g.register(isa.U32)
	}
	return g.register(isa.B64) + pick(g, []string{"", "+128"})
}

func variableIn(space isa.Space) string {
	if space == isa.SharedCluster {
		space = isa.Shared
	}
	return space.String()[1:] + "_array"
}

func (g *Generator) vector(want *isa.Operand) string {
	elems := make([]string, pick(g, want.Lengths))
	t := want.Type
	if want.Is(isa.Pieces) {
		t = t.WithBits(max(8, t.Bits()/len(elems)))
	}
	if t = g.registerType(t); want.Is(isa.Indexed) {
		t = isa.B32
	}
	for i := range elems {
		elems[i] = g.register(t)
	}
	return "{" + strings.Join(elems, ", ") + "}"
}

func (g *Generator) scalar(want *isa.Operand) string {
	hasLiterals := !want.Type.IsPacked() && (want.Type.IsInteger() || want.Type.IsBits())
	switch {
	case want.Is(isa.Discarded):
		return "_"
	case want.Type == isa.TexRef && g.oneIn(2):
		return "texture"
	case want.Type == isa.SurfRef && g.oneIn(2):
		return "surface"
	case want.Type.IsOpaque() || want.Is(isa.Pointer):
		return g.register(isa.B64)
	case want.Selectors != nil && g.oneIn(2):
		return g.register(isa.B32) + g.selector(pick(g, want.Selectors))
	case want.Is(isa.ConstantOnly), hasLiterals && !want.Is(isa.Result|isa.RegisterOnly) && g.oneIn(6):
		return g.constant(want)
	}
	return g.register(g.registerType(want.Type))
}

// selector fills in a pattern such as ".h[0-3][0-3]".
func (g *Generator) selector(pattern string) string {
	for {
		before, class, ok := strings.Cut(pattern, "[")
		if !ok {
			return pattern
		}
		pattern = before + strconv.Itoa(g.random.IntN(1+int(class[2]-'0'))) + class[len("0-3]"):]
	}
}

func (g *Generator) constant(want *isa.Operand) string {
	if want.Is(isa.PowerOfTwo) {
		return strconv.Itoa(32 << g.random.IntN(4))
	}
	step := max(1, want.Values.Step)
	if want.Values.Ranges == nil {
		return fmt.Sprint(step * int64(1+g.random.IntN(4)))
	}
	r := pick(g, want.Values.Ranges)
	return fmt.Sprint(pick(g, []int64{r[0], r[1], r[0] + g.random.Int64N(r[1]-r[0]+1)/step*step}))
}

// registerType returns t or the untyped bits of its width, whichever can be declared.
func (g *Generator) registerType(t isa.Type) isa.Type {
	if t == isa.Pred || slices.Contains(g.types, t) && g.oneIn(2) {
		return t
	}
	if bits := isa.B8.WithBits(max(8, t.Bits())); slices.Contains(g.types, bits) {
		return bits
	}
	return isa.B64
}

func (g *Generator) register(t isa.Type) string {
	g.registers++
	return fmt.Sprintf("%%%s_%d", t.String()[1:], g.registers%registersPerType)
}
