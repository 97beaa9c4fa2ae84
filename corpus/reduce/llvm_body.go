package reduce

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/internal/ir"
)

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
	switch t.Kind {
	case ir.Int:
		return "0"
	case ir.Pointer:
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
			} else if arg.Kind == ir.Expr {
				_, end := items(b.text, int(arg.Pos)+strings.IndexByte(b.text[arg.Pos:], '('))
				b.add(edit{span(int(arg.Pos), end), zero(arg.Type)})
			}
		}
	}
}

// edge leads from one block to another.
type edge struct{ from, to int32 }

// phiEntries returns, for each edge, the change that takes it out of all phis.
func (b *body) phiEntries() map[edge]change {
	found := map[edge]change{}
	for to, block := range b.Blocks {
		for _, phi := range b.Instrs[block.Start:block.End] {
			if phi.Op != ir.Phi {
				break
			}
			entries := make([]diag.Span, len(phi.Args)/2)
			for i := range entries {
				start := strings.LastIndexByte(b.text[:phi.Args[2*i].Pos], '[')
				_, end := items(b.text, start)
				entries[i] = span(start, end)
			}
			leading := true // so far all entries are of one edge, and each takes the comma after it
			for i, entry := range entries {
				from := b.Target(&phi.Args[2*i+1])
				if leading = leading && from == b.Target(&phi.Args[1]); !leading {
					entry.Start = entries[i-1].End
				} else if i+1 < len(entries) {
					entry.End = entries[i+1].Start
				}
				found[edge{from, int32(to)}] = append(found[edge{from, int32(to)}], edit{Span: entry})
			}
		}
	}
	return found
}

// disconnect returns the change to the phis when a block loses all successors but one.
func (b *body) disconnect(entries map[edge]change, from int, kept int32) (c change) {
	b.Successors(int32(from), func(to int32) {
		if to != kept {
			c = append(c, entries[edge{int32(from), to}]...)
		}
	})
	return c
}

// branches makes a block return, or go always to one of its first few successors.
func (b *body) branches() {
	const maxArgs = 8
	entries := b.phiEntries()
	for i, block := range b.Blocks {
		last := &b.Instrs[block.End-1]
		if last.Op == ir.Br || last.Op == ir.Switch {
			b.add(append(b.disconnect(entries, i, -1), edit{last.Span, b.leave()})...)
		}
		for _, label := range last.Args[:min(len(last.Args), maxArgs)] {
			if label.Type.Kind == ir.Label && len(last.Args) > 1 {
				b.add(append(b.disconnect(entries, i, b.Target(&label)), edit{last.Span, "br label " + b.token(label.Pos)})...)
			}
		}
	}
}

// cases removes one case of a switch.
func (b *body) cases() {
	entries := b.phiEntries()
	for i, block := range b.Blocks {
		last := &b.Instrs[block.End-1]
		for j := 3; last.Op == ir.Switch && j < len(last.Args); j += 2 {
			start := int(b.m.Token(last.Args[j-2].Pos).End)
			if j == 3 {
				start += 1 + strings.IndexByte(b.text[start:], '[')
			}
			b.add(append(change{{Span: span(start, int(b.m.Token(last.Args[j].Pos).End))}}, entries[edge{int32(i), b.Target(&last.Args[j])}]...)...)
		}
	}
}

func (b *body) deadBlocks() {
	entries := b.phiEntries()
	for i, block := range b.Blocks {
		if !block.Reached {
			b.add(append(b.disconnect(entries, i, -1), removal(b.text, diag.Span{Start: block.Pos, End: b.Instrs[block.End-1].Span.End}))...)
		}
	}
}

// joins removes a block's terminator with the label of the next, where it jumps there or leaves.
func (b *body) joins() {
	for i, block := range b.Blocks[1:] {
		last := &b.Instrs[block.Start-1]
		if last.Op != ir.Br && last.Op != ir.Switch || len(last.Args) == 1 && b.Target(&last.Args[0]) == int32(i+1) {
			b.add(edit{Span: diag.Span{Start: last.Span.Start, End: b.Instrs[block.Start].Span.Start}})
		}
	}
}

// nameValues gives each numbered value and block a name. Before version 19, LLVM
// takes no gap in the numbers, and so would take almost no other change.
func nameValues() pass {
	numbered := regexp.MustCompile(`"[^"]*"|%(\d+)\b|(?m:^)(\d+):`)
	return onBodies(func(b *body) {
		var c change
		start, entry, entryNamed := int(b.Func.Pos), 0, false
		for _, param := range b.Func.Params {
			if strings.Trim(param.Name, "0123456789") == "" {
				entry++
			}
		}
		for _, found := range numbered.FindAllStringSubmatchIndex(b.text[start:b.Func.Body.End], -1) {
			if at := start + max(found[2], found[4]); at > start {
				c = append(c, edit{span(at, at), "v"})
				entryNamed = entryNamed || b.text[at:start+max(found[3], found[5])] == strconv.Itoa(entry)
			}
		}
		if after := int(b.Func.Body.Start) + 1; entryNamed && b.Blocks[0].Pos >= b.Instrs[0].Span.Start {
			c = append(c, edit{span(after, after), "\nv" + strconv.Itoa(entry) + ":"})
		}
		b.add(c...)
	})
}
