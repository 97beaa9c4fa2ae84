package sweep

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// trial is one case: an instruction, with the inputs to try it on.
type trial struct {
	Instruction string // such as "add.rn.f32 %r0, %r1, %r2"

	*isa.Mnemonic
	threads int
	inputs  []input
	outputs []register
	memory  *memory // nil unless the instruction reaches memory
}

// register is one that the instruction reads or writes.
type register struct {
	name string
	isa.Type
}

// input is a register and its value in each thread.
type input struct {
	register
	value  func(r random, thread int) uint64
	origin string // a register that is added to the value, or ""
}

const (
	blockThreads  = 128
	matrixThreads = 8 * blockThreads
	scalarThreads = 24 * blockThreads
	// The first two inputs meet in every pair of edge values, of which no type has more than this.
	maxEdges = 44
	// draws is how often an instruction is written with other selectors and constants.
	draws = 3
)

// trials returns a case for each form in the instruction table whose results
// depend on its inputs alone, and that the options select.
func (o Options) trials() []*trial {
	var cases []*trial
	seen, domains := map[string]bool{}, domains{o.Seed, map[isa.Type]*domain{}}
	if o.Opcodes == nil {
		o.Opcodes = isa.Opcodes()
	}
	for _, opcode := range o.Opcodes {
		for _, m := range mnemonics(opcode) {
			for _, variant := range m.Variants() {
				if !variant.Requirement.Allows(o.Version, o.Target) {
					continue
				}
				for draw := range draws {
					b := builder{trial: &trial{Mnemonic: m}, domains: domains, draw: draw}
					b.random = seeded(m.Text+variant.Syntax, draw)
					if b.build(variant.Operands) && !seen[b.Instruction] {
						seen[b.Instruction] = true
						cases = append(cases, b.trial)
					}
					if !b.varies {
						break
					}
				}
			}
		}
	}
	return cases
}

func seeded(text string, seed int) random {
	return random{rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(text))), uint64(seed))}
}

// mnemonics returns the valid mnemonics of an opcode that are worth a case.
func mnemonics(opcode string) (all []*isa.Mnemonic) {
	switch opcode {
	case "activemask", "alloca", "bar", "barrier", "clusterlaunchcontrol", "createpolicy", "cvta", "elect",
		"getctarank", "isspacep", "istypep", "mapa", "stacksave":
		return nil // their results depend on addresses, or on the machine
	case "cp", "ld", "ldu", "mbarrier", "multimem", "st", "suld", "suq", "sured", "sust", "tcgen05", "tex", "tld4", "txq":
		return nil // they compute nothing, or need resources
	}
	for _, form := range isa.Forms(opcode) {
		for text := range form.Mnemonics() {
			if distinct(text) {
				all = append(all, isa.Parse(text))
			}
		}
	}
	return all
}

// distinct is false for modifiers that change no value, for block scales, whose rounding is open, and for most widths of wgmma.
func distinct(mnemonic string) bool {
	for word := range strings.SplitSeq(mnemonic, ".") {
		switch word {
		case "relaxed", "acquire", "release", "acq_rel", "cta", "cluster", "gpu", "sys", "async",
			"L2::cache_hint", "block_scale", "shared::cta", "shared::cluster":
			return false
		}
		if width, ok := strings.CutPrefix(word, "m64n"); ok {
			width, _, _ = strings.Cut(width, "k")
			return width == "24" || width == "256" && strings.HasSuffix(mnemonic, ".f32.bf16.bf16")
		}
	}
	return true
}

type domains struct {
	seed int
	made map[isa.Type]*domain
}

func (all domains) of(t isa.Type) *domain {
	if all.made[t] == nil {
		all.made[t] = domainOf(t, all.seed)
	}
	return all.made[t]
}

// builder writes the operands of a trial.
type builder struct {
	*trial
	random
	domains   domains
	draw      int
	varies    bool // another draw would give other text
	refused   bool
	registers int
}

func (b *builder) build(operands []isa.Operand) bool {
	b.threads = scalarThreads
	if b.isMatrix() {
		b.threads = matrixThreads
	}
	var texts []string
	for i := range operands {
		texts = append(texts, b.operand(&operands[i]))
	}
	if b.Opcode == "vmad" && !b.Has(".po") && b.draw > 0 {
		for _, i := range pick(b.random, []int{1}, []int{2}, []int{3}, []int{1, 2}, []int{1, 2, 3}) {
			texts[i] = "-" + texts[i]
		}
	}
	b.Instruction = b.Text + " " + strings.Join(texts, ", ")
	if b.readsCarry() {
		b.inputs = append(b.inputs, input{register{"%carry", isa.U32}, func(r random, _ int) uint64 { return r.Uint64() & 1 }, ""})
	}
	if b.Has(".cc") {
		b.outputs = append(b.outputs, register{"%carry", isa.U32})
	}
	return !b.refused && (len(b.outputs) > 0 || b.memory != nil)
}

func (c *trial) readsCarry() bool {
	return c.Opcode == "addc" || c.Opcode == "subc" || c.Opcode == "madc"
}

func (c *trial) isMatrix() bool {
	return strings.HasSuffix(c.Opcode, "mma") || strings.HasSuffix(c.Opcode, "matrix")
}

func (b *builder) operand(o *isa.Operand) string {
	switch {
	case o.Kind == isa.Pair:
		return b.operand(&o.Elems[0]) + "|" + b.operand(&o.Elems[1])
	case o.Kind == isa.Address:
		return b.address()
	case o.Kind != isa.Value || o.Type.Bits() > 64 || o.Type == isa.NoType:
		b.refused = true
		return ""
	case o.Name == "membermask":
		return "-1"
	case o.Is(isa.ConstantOnly):
		return b.constant(o.Values)
	case o.Lengths == nil:
		return b.negation(o) + b.scalar(o) + b.selector(o)
	}
	element, count := *o, slices.Max(o.Lengths)
	if o.Is(isa.Pieces) {
		b.varies, count = true, min(2<<(b.draw%2), o.Type.Bytes())
		element.Type = o.Type.WithBits(o.Type.Bits() / count)
	}
	elements := make([]string, count)
	for i := range elements {
		elements[i] = b.scalar(&element)
	}
	return "{" + strings.Join(elements, ", ") + "}"
}

func (b *builder) constant(values isa.Values) string {
	if values.Ranges == nil {
		return "0"
	}
	b.varies = true
	ends := pick(b.random, values.Ranges...)
	return fmt.Sprint(ends[0] + int64(b.below(int(ends[1]-ends[0]+1))))
}

func (b *builder) negation(o *isa.Operand) string {
	negatable := b.Opcode == "set" || b.Opcode == "setp" || b.Opcode == "vote"
	if negatable && o.Type == isa.Pred && !o.Is(isa.Result) && b.below(2) == 0 {
		return "!"
	}
	return ""
}

// selector picks one that matches a pattern such as ".h[0-3][0-3]". The first draw has none that is optional.
func (b *builder) selector(o *isa.Operand) string {
	if o.Selectors == nil {
		return ""
	}
	merges := o.Is(isa.Result) && !strings.ContainsAny(b.Opcode, "24") // then c has no other use
	if b.varies = true; !merges && (b.draw == 0 || b.below(4) == 0) {
		return ""
	}
	selector, ranges, _ := strings.Cut(pick(b.random, o.Selectors...), "[")
	for digits := range strings.SplitSeq(ranges, "[") {
		if digits != "" {
			selector += string(digits[0] + byte(b.below(int(digits[2]-digits[0])+1)))
		}
	}
	return strings.Replace(selector, ".b1024", ".b1025", 1) // which ptxas takes for a type
}

// newRegister names a register by its width.
func (b *builder) newRegister(t isa.Type, wider bool) register {
	prefix := "%r"
	switch bits := t.Bits(); {
	case t == isa.Pred:
		prefix = "%p"
	case bits == 64:
		prefix = "%d"
	case b.isMatrix():
	case bits <= 8 && !wider:
		prefix = "%c"
	case bits <= 16:
		prefix = "%h"
	}
	b.registers++
	return register{fmt.Sprint(prefix, b.registers-1), t}
}

func (b *builder) scalar(o *isa.Operand) string {
	r := b.newRegister(o.Type, o.Is(isa.Wider))
	if o.Is(isa.Result | isa.Accumulator) {
		b.outputs = append(b.outputs, r)
	}
	switch {
	case o.Is(isa.Result) && !o.Is(isa.Accumulator):
	case b.isMatrix():
		b.inputs = append(b.inputs, b.matrixInput(r, o))
	default:
		b.inputs = append(b.inputs, input{r, b.scalarValues(o.Type, len(b.inputs)), ""})
	}
	return r.name
}

// scalarValues gives the values of the input at a position.
func (b *builder) scalarValues(t isa.Type, position int) func(random, int) uint64 {
	c, d := b.trial, b.domains.of(t)
	if t == isa.Pred || b.Opcode == "match" { // so that some warps are unanimous
		return func(r random, thread int) uint64 {
			return (uint64(thread/128+r.below(1+thread/32%4)) << (t.Bits() - 1)) & lowBits(t.Bits())
		}
	}
	return func(r random, thread int) uint64 {
		word := d.fill(t.Bits(), func() uint64 { return d.sample(r) })
		var edge int
		switch {
		case thread >= maxEdges*maxEdges || len(c.inputs) == 1 && c.memory == nil && thread >= maxEdges:
			return word
		case position == 0:
			edge = thread % maxEdges
		case position == 1:
			edge = thread / maxEdges
		default:
			edge = r.below(len(d.edges))
		}
		return word&^lowBits(d.bits) | d.edges[edge%len(d.edges)]
	}
}
