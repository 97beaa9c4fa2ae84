package reduce

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/codegen/llvmir"
	"github.com/ptxtool/ptxtool/internal/ir"
)

func llvm() language {
	const quoted = `"[^"]*"|`
	return language{
		valid: validIR,
		passes: []pass{
			matches(quoted + `([ \t]*;[^\r\n]*)`), blankLines,
			joined(matches(quoted + `(#dbg_\w+\(.*\)|(?:tail )?call void @llvm\.dbg\..*|,? !dbg !\d+)`)),
			onIR(unusedNodes), onBodies((*body).whole), onIR(topLevel),
			onBodies((*body).branches), onBodies((*body).deadBlocks), onBodies((*body).instructions),
			onBodies((*body).forwarded), onBodies((*body).operands), onBodies((*body).joins), onBodies((*body).params),
			matches(quoted + `(, ![\w.]+ !\d+| (?:noundef|nonnull|nocapture|dso_local|(?:local_)?unnamed_addr|tail)\b| captures\(none\))`),
			matches(quoted + `( #\d+)(?:[^ \d]| [^=])`),
		},
	}
}

// matches removes what the group of a pattern matches.
func matches(pattern string) pass {
	compiled := regexp.MustCompile(pattern)
	return func(text string) (changes []change) {
		for _, found := range compiled.FindAllStringSubmatchIndex(text, -1) {
			if found[2] >= 0 {
				changes = append(changes, change{removal(text, span(found[2], found[3]))})
			}
		}
		return changes
	}
}

// joined makes one change of all that a pass lists.
func joined(p pass) pass {
	return func(text string) []change { return []change{slices.Concat(p(text)...)} }
}

// validIR is true of IR that ptxtool merely cannot compile, and of IR on which
// it crashes, since those are what people reduce.
func validIR(text string) (valid bool) {
	if err := eachBody(text, func(*body) {}); err != nil {
		return false
	}
	defer func() { valid = recover() != nil || valid }()
	_, err := llvmir.Parse("", []byte(text), llvmir.Options{})
	list, _ := errors.AsType[diag.List](err)
	return err == nil || len(list) > 0 && list[0].Code == llvmir.Unsupported
}

func read(text string, use func(*ir.Module)) (err error) {
	m, err := ir.Read(&diag.Source{Text: text}, 0)
	if err != nil {
		return err
	}
	defer ir.Catch(&err)
	use(m)
	return nil
}

func onIR(list func(m *ir.Module, text string) []change) pass {
	return func(text string) (changes []change) {
		_ = read(text, func(m *ir.Module) { changes = list(m, text) }) // text that does not parse has no changes
		return changes
	}
}

// topLevel leaves the target, and attribute groups that are in use: LLVM takes
// IR without them, but it means something else.
func topLevel(m *ir.Module, text string) (changes []change) {
	for _, s := range m.Outline {
		words := strings.Fields(text[s.Start:min(s.End, s.Start+40)])
		if words[0] == "target" && slices.Contains(words, "triple") ||
			words[0] == "attributes" && len(words) > 1 && strings.Count(text, words[1]+" ")+strings.Count(text, words[1]+"\n")+strings.Count(text, words[1]+",") > 1 ||
			words[0][0] == '$' && strings.Count(text, words[0][1:]) > 1 {
			continue
		}
		changes = append(changes, change{removal(text, s)})
	}
	return changes
}

// unusedNodes removes the metadata that nothing else leads to.
func unusedNodes(m *ir.Module, text string) []change {
	nodes, unused := m.Nodes(), map[string]diag.Span{}
	for _, node := range nodes {
		unused[strconv.FormatUint(node.Number, 10)] = node.Span
	}
	for reached := slices.Clone(m.Outline); len(reached) > 0; reached = reached[1:] {
		for after := range strings.SplitSeq(text[reached[0].Start:reached[0].End], "!") {
			number := after[:len(after)-len(strings.TrimLeft(after, "0123456789"))]
			if s, ok := unused[number]; ok {
				reached = append(reached, s)
				delete(unused, number)
			}
		}
	}
	var all change
	for _, s := range unused {
		all = append(all, removal(text, s))
	}
	return []change{all}
}

// body gathers the changes of one pass to one function.
type body struct {
	ir.Body
	m       *ir.Module
	text    string
	uses    [][]int32 // where each local is an operand
	changes []change
}

func eachBody(text string, use func(*body)) error {
	return read(text, func(m *ir.Module) {
		b := &body{m: m, text: text}
		for _, g := range m.Globals {
			if g.Kind == ir.Function && g.Defined {
				m.Parse(g, &b.Body)
				use(b)
			}
		}
	})
}

func onBodies(list func(*body)) pass {
	return func(text string) (changes []change) {
		_ = eachBody(text, func(b *body) { // as in onIR
			b.uses = make([][]int32, len(b.Locals))
			for i := range b.Instrs {
				for _, arg := range b.Instrs[i].Args {
					if arg.Kind == ir.Local {
						b.uses[arg.Bits] = append(b.uses[arg.Bits], arg.Pos)
					}
				}
			}
			list(b)
			changes = b.changes
		})
		return changes
	}
}

func (b *body) add(c ...edit) { b.changes = append(b.changes, c) }

func (b *body) token(pos int32) string {
	s := b.m.Token(pos)
	return b.text[s.Start:s.End]
}

func zero(t *ir.Type) string {
	switch {
	case t.Kind == ir.Int:
		return "0"
	case t.Kind == ir.Pointer:
		return "null"
	}
	return "zeroinitializer"
}

// leave is a terminator that suits any function.
func (b *body) leave() string {
	if b.Func.Type.Elem.Kind == ir.Void {
		return "ret void"
	}
	return "ret " + b.Func.Type.Elem.String() + " " + zero(b.Func.Type.Elem)
}

func (b *body) whole() {
	if len(b.Instrs) > 1 {
		b.add(edit{b.Func.Body, "{\n  " + b.leave() + "\n}"})
	}
}

// erase removes an instruction, and puts text wherever its result was used.
func (b *body) erase(in *ir.Instr, text string) {
	c := change{removal(b.text, in.Span)}
	for i := 0; in.Result >= 0 && i < len(b.uses[in.Result]); i++ {
		c = append(c, edit{b.m.Token(b.uses[in.Result][i]), text})
	}
	b.add(c...)
}

func (b *body) instructions() {
	for i := range b.Instrs {
		if in := &b.Instrs[i]; !in.Op.IsTerminator() {
			b.erase(in, zero(in.Type))
		}
	}
}

// forwarded replaces an instruction by one of its operands.
func (b *body) forwarded() {
	for i := range b.Instrs {
		in := &b.Instrs[i]
		for _, arg := range in.Args {
			if arg.Type == in.Type && (arg.Kind == ir.Local || arg.Kind == ir.Scalar) {
				b.erase(in, b.token(arg.Pos))
			}
		}
	}
}

func (b *body) operands() {
	for i := range b.Instrs {
		for _, arg := range b.Instrs[i].Args {
			if arg.Kind == ir.Local && arg.Type.Kind != ir.Label {
				b.add(edit{b.m.Token(arg.Pos), zero(arg.Type)})
			}
		}
	}
}

// disconnect rewrites the phis of a block without the entries for some of its predecessors.
func (b *body) disconnect(block int32, gone func(from int32) bool) (c change) {
	for _, phi := range b.Instrs[b.Blocks[block].Start:] {
		if phi.Op != ir.Phi {
			break
		}
		var kept []string
		var whole diag.Span
		for i := 0; i < len(phi.Args); i += 2 {
			start, label := strings.LastIndexByte(b.text[:phi.Args[i].Pos], '['), int(b.m.Token(phi.Args[i+1].Pos).End)
			entry := span(start, label+strings.IndexByte(b.text[label:], ']')+1)
			if whole.End = entry.End; i == 0 {
				whole.Start = entry.Start
			}
			if !gone(b.Target(&phi.Args[i+1])) {
				kept = append(kept, b.text[entry.Start:entry.End])
			}
		}
		if 2*len(kept) < len(phi.Args) {
			c = append(c, edit{whole, strings.Join(kept, ", ")})
		}
	}
	return c
}

// branches makes a block return, or go always to one of its successors.
func (b *body) branches() {
	for i, block := range b.Blocks {
		last := &b.Instrs[block.End-1]
		redirect := func(text string, kept int32) {
			c := change{{last.Span, text}}
			b.Successors(int32(i), func(to int32) {
				if to != kept {
					c = append(c, b.disconnect(to, func(from int32) bool { return from == int32(i) })...)
				}
			})
			b.add(c...)
		}
		if last.Op == ir.Br || last.Op == ir.Switch {
			redirect(b.leave(), -1)
		}
		for j := range last.Args {
			if label := &last.Args[j]; label.Type.Kind == ir.Label && len(last.Args) > 1 {
				redirect("br label "+b.token(label.Pos), b.Target(label))
			}
		}
	}
}

func (b *body) deadBlocks() {
	var c change
	for i, block := range b.Blocks {
		if block.Reached {
			c = append(c, b.disconnect(int32(i), func(from int32) bool { return !b.Blocks[from].Reached })...)
		} else {
			c = append(c, removal(b.text, diag.Span{Start: block.Pos, End: b.Instrs[block.End-1].Span.End}))
		}
	}
	b.add(c...)
}

// joins removes a jump to the very next block, with that block's label.
func (b *body) joins() {
	for i, block := range b.Blocks[1:] {
		jump := &b.Instrs[block.Start-1]
		if jump.Op == ir.Br && len(jump.Args) == 1 && b.Target(&jump.Args[0]) == int32(i+1) {
			b.add(edit{Span: diag.Span{Start: jump.Span.Start, End: b.Instrs[block.Start].Span.Start}})
		}
	}
}

func (b *body) params() {
	if strings.Count(b.text, b.token(b.Func.Pos)+"(") > 1 {
		return
	}
	var all []diag.Span
	for _, param := range b.Func.Params {
		all = append(all, param.Span)
	}
	b.changes = append(b.changes, listRemovals(all, func(i int) bool { return len(b.uses[i]) == 0 })...)
}
