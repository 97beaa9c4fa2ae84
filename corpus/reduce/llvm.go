package reduce

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/codegen/llvmir"
	"github.com/ptxtool/ptxtool/internal/ir"
)

func llvm() language {
	return language{
		valid: validIR,
		passes: []pass{
			matches(`([ \t]*;[^\r\n]*)`), blankLines,
			joined(matches(`(#dbg_\w+\(.*\)|(?:tail )?call void @llvm\.dbg\..*|,? !dbg !\d+)`)),
			onIR(unusedNodes), onBodies((*body).whole), matches(`(,? comdat\b(?:\([^)]*\))?)(?:,| align| [{!#]|\r?\n)`),
			onIR(namedNodes), onIR(unusedNodes), onIR(topLevel), joined(nameValues()),
			onBodies((*body).branches), onBodies((*body).cases), onBodies((*body).deadBlocks), onBodies((*body).instructions),
			onBodies((*body).forwarded), onBodies((*body).operands), onBodies((*body).joins), onIR(params), onIR(initializers),
			matches(`(, ![\w.]+ !\d+| (?:noundef|nonnull|nocapture|dso_local|(?:local_)?unnamed_addr|tail)\b| captures\(none\))`),
			matches(`( #\d+)(?:[^ \d]| [^=])`),
		},
	}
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

// mentions returns where each global, comdat and attribute group is named, by its name with its sigil.
func mentions(m *ir.Module, text string) map[string][]diag.Span {
	found := map[string][]diag.Span{}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i += 1 + max(0, strings.IndexByte(text[i+1:], '"'))
		case ';':
			i += max(0, strings.IndexByte(text[i:], '\n'))
		case '@', '$', '#', '%':
			s := m.Token(int32(i))
			if name := text[s.Start:s.End]; text[i] != '%' {
				found[name] = append(found[name], s)
			}
			i = max(i, int(s.End)-1)
		}
	}
	return found
}

// items returns the parts of the list whose bracket is at open, and where the list ends.
func items(text string, open int) (all []diag.Span, end int) {
	start, depth := open+1, 0
	for end = start; end < len(text) && depth >= 0; end++ {
		switch text[end] {
		case '"':
			end += 1 + max(0, strings.IndexByte(text[end+1:], '"'))
			continue
		case '(', '[', '{', '<':
			depth++
		case ')', ']', '}', '>':
			depth--
		}
		if depth < 0 || depth == 0 && text[end] == ',' {
			if item := strings.TrimLeft(text[start:end], " \t\r\n"); item != "" {
				all = append(all, span(end-len(item), end))
			}
			start = end + 1
		}
	}
	return all, min(end, len(text))
}

// topLevel lists what nothing else names. It leaves the triple, without which the IR means something else.
func topLevel(m *ir.Module, text string) (changes []change) {
	named := mentions(m, text)
	for _, s := range m.Outline {
		entity := text[s.Start:s.End]
		var name string
		if at := strings.IndexAny(entity, "@$#"); at == 0 || at > 0 && (strings.HasPrefix(entity, "de") || strings.HasPrefix(entity, "attributes")) {
			token := m.Token(s.Start + int32(at))
			name = text[token.Start:token.End]
		}
		outside := func(at diag.Span) bool { return at.Start < s.Start || at.Start >= s.End }
		switch {
		case strings.HasPrefix(entity, "target triple"), slices.ContainsFunc(named[name], outside):
		case strings.HasPrefix(name, "$") && slices.ContainsFunc(named["@"+name[1:]], func(at diag.Span) bool {
			line, _, _ := strings.Cut(text[at.End:], "\n")
			return strings.Contains(line, " comdat") // which, with no name, is that of its global
		}):
		default:
			changes = append(changes, change{removal(text, s)})
		}
	}
	return changes
}

// namedNodes shortens lists such as !nvvm.annotations, which keep kernels in use.
func namedNodes(m *ir.Module, text string) (changes []change) {
	for _, s := range m.Outline {
		if open := strings.IndexByte(text[s.Start:s.End], '{'); text[s.Start] == '!' && open > 0 {
			all, _ := items(text, int(s.Start)+open)
			for i := 0; i < len(all) && len(all) > 1; i++ { // LLVM refuses some lists that are empty
				changes = append(changes, change{listRemoval(all, i)})
			}
		}
	}
	return changes
}

func initializers(m *ir.Module, text string) (changes []change) {
	for _, g := range m.Globals {
		switch start := int(g.Init.Pos); {
		case g.Kind != ir.Variable || !g.Defined:
		case g.Init.Kind == ir.Aggregate:
			_, end := items(text, start)
			changes = append(changes, change{{span(start, end), zero(g.Type)}})
		case g.Init.Kind == ir.Bytes || g.Init.Kind == ir.Address:
			changes = append(changes, change{{m.Token(g.Init.Pos), zero(g.Type)}})
		}
	}
	return changes
}

// params removes a parameter that its function does not use, with the argument of each call.
func params(m *ir.Module, text string) (changes []change) {
	named := mentions(m, text)
	for _, f := range m.Globals {
		if f.Kind != ir.Function || strings.HasPrefix(f.Name, "llvm.") {
			continue
		}
		name, own := m.Token(f.Pos), make([]change, len(f.Params))
		for _, at := range named[text[name.Start:name.End]] {
			if !strings.HasPrefix(text[at.End:], "(") {
				continue
			}
			all, _ := items(text, int(at.End))
			for i := range min(len(all), len(own)) {
				own[i] = append(own[i], listRemoval(all, i))
			}
		}
		changes = append(changes, own...)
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
