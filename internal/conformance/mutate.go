package conformance

import (
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// FillWrongModifier adds to b an instruction of a form with one change to its
// modifiers. It is a near miss, or by chance valid.
func (g *Generator) FillWrongModifier(b *Batch, form *isa.Form) {
	g.types = b.registerTypes()
	original := g.mnemonicOf(form)
	in := g.instrOf(original, form)
	in.modifiers = g.changeModifiers(in.modifiers, form)
	if m := isa.Parse(in.mnemonic()); len(m.Variants()) > 0 && !g.oneIn(4) {
		in = g.instrOf(m, form)
	} else {
		g.followModifiers(&in, original, m)
	}
	b.Instrs = append(b.Instrs, in.String())
}

func (g *Generator) changeModifiers(words []string, form *isa.Form) []string {
	word := pick(g, g.vocabulary)
	if related := pick(g, isa.Forms(form.Opcode)).Modifiers(); len(related) > 0 && g.oneIn(2) {
		word = pick(g, related)
	}
	if len(words) == 0 {
		return []string{word}
	}
	i, j := g.random.IntN(len(words)), g.random.IntN(len(words))
	switch g.random.IntN(10) {
	case 0:
		return slices.Delete(words, i, i+1)
	case 1:
		return slices.Insert(words, max(i, j), words[i])
	case 2:
		words[i], words[j] = words[j], words[i]
	case 3:
		return isa.Parse(form.Sample(g.random)).Modifiers
	case 4:
		words[max(i, j)] = word
	case 5, 6:
		words[i] = g.sibling(words[i])
	default:
		return slices.Insert(words, pick(g, []int{max(i, j), len(words)}), word)
	}
	return words
}

// sibling returns another modifier that some instruction has in the place of word.
func (g *Generator) sibling(word string) string {
	if _, ok := isa.ParseType(word); ok && g.oneIn(2) {
		return (isa.Pred + isa.Type(g.random.IntN(int(isa.F64)))).String()
	}
	var places [][]string
	for _, place := range g.places {
		if slices.Contains(place, word) {
			places = append(places, place)
		}
	}
	if len(places) == 0 {
		return pick(g, g.vocabulary)
	}
	return pick(g, pick(g, places))
}

// followModifiers changes operands as a changed type or cache hint would ask,
// so that a form that the table lacks is not refused for its operands.
func (g *Generator) followModifiers(in *instr, from, to *isa.Mnemonic) {
	if to.Has(".L2::cache_hint") && !from.Has(".L2::cache_hint") {
		in.operands = append(in.operands, g.register(isa.B64))
	}
	for i := range min(len(from.Types), len(to.Types)) {
		old, now := from.Types[i], to.Types[i]
		if old == now || len(from.Types) != len(to.Types) {
			continue
		}
		prefix := func(t isa.Type) string { return "%" + t.String()[1:] + "_" }
		next := prefix(g.registerType(now))
		replacer := strings.NewReplacer(prefix(old), next, prefix(isa.B8.WithBits(max(8, old.Bits()))), next)
		for j, operand := range in.operands {
			if !strings.HasPrefix(operand, "[") && (len(from.Types) != 2 || (i == 0) == (j == 0)) {
				in.operands[j] = replacer.Replace(operand)
			}
		}
	}
}

// FillWrongOperand adds to b an instruction of a form with one change to its
// operands. It is a near miss, or by chance valid.
func (g *Generator) FillWrongOperand(b *Batch, form *isa.Form) {
	g.types = b.registerTypes()
	in := g.instrOf(g.mnemonicOf(form), form)
	i := g.random.IntN(len(in.operands) + 1)
	switch {
	case i == len(in.operands) && (i == 0 || g.oneIn(2)):
		in.operands = append(in.operands, g.anyScalar())
	case i == len(in.operands):
		in.operands = in.operands[:i-1]
	default:
		in.operands[i] = g.changeOperand(in.operands[i])
	}
	b.Instrs = append(b.Instrs, in.String())
}

func (g *Generator) changeOperand(text string) string {
	switch start := strings.IndexByte(text, '{'); {
	case start >= 0 && !g.oneIn(4):
		end := strings.IndexByte(text, '}')
		return text[:start+1] + strings.Join(g.changeElements(strings.Split(text[start+1:end], ", ")), ", ") + text[end:]
	case text[0] == '[' && !g.oneIn(4):
		base := pick(g, []string{g.anyRegister(), g.anyVariable(), "256"})
		return "[" + base + text[strings.IndexAny(text, "+,]"):]
	case text[0] == '%' && !strings.ContainsAny(text, "|.") && g.oneIn(4):
		return pick(g, []string{"-" + text, "!" + text, text + "|%pred_0", "[" + text + "]", "{" + text + "}", "{" + text + ", " + text + "}", text + ".b1"})
	case strings.Contains(text, "|"):
		first, second, _ := strings.Cut(text, "|")
		return pick(g, []string{first, "_|" + second, first + "|_", first + "|" + g.anyRegister(), g.anyRegister() + "|" + second})
	}
	return g.anyScalar()
}

func (g *Generator) changeElements(elems []string) []string {
	switch g.random.IntN(6) {
	case 0:
		return append(elems, elems[0])
	case 1:
		return elems[:max(1, len(elems)/2)]
	case 2:
		return slices.Concat(elems, elems)
	case 3:
		t := pick(g, g.types)
		for i := range elems {
			elems[i] = g.register(t)
		}
	default:
		elems[pick(g, []int{0, g.random.IntN(len(elems))})] = pick(g, []string{g.anyRegister(), g.anyRegister(), "1", "0f3F800000", "_", "%tid.x"})
	}
	return elems
}

func (g *Generator) anyRegister() string { return g.register(pick(g, g.types)) }

func (g *Generator) anyVariable() string {
	return variableIn(pick(g, []isa.Space{isa.Global, isa.Shared, isa.Const, isa.Local, isa.Param}))
}

func (g *Generator) anyScalar() string {
	switch g.random.IntN(8) {
	case 0, 1:
		return pick(g, []string{"0", "1", "2", "3", "4", "5", "8", "15", "16", "17", "32", "33", "64", "100", "128", "256", "1024", "65536", "-1", "0xffffffff", "0x100000000"})
	case 2:
		return pick(g, []string{"1.5", "0f3F800000", "0d3FF0000000000000"})
	case 3:
		return pick(g, []string{"_", "%tid.x", "%laneid", "start", g.anyVariable()})
	}
	return g.anyRegister()
}
