package reduce

import (
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/grammar"
	"github.com/ptxtool/ptxtool/verify"
)

func ptx() language {
	return language{
		valid: func(text string) bool {
			_, err := verify.Parse("", []byte(text))
			return err == nil
		},
		passes: []pass{
			onPTX((*module).comments), blankLines, onPTX((*module).debugData), onPTX((*module).bodies), onPTX((*module).unused),
			onPTX((*module).code), onPTX((*module).unused), onPTX((*module).directives), onPTX((*module).signatures),
			onPTX((*module).lists), onPTX((*module).operands), joined(matches(`\((\s+)\)`)),
		},
	}
}

// module gathers the changes of one pass.
type module struct {
	file    *ast.File
	text    string
	changes []change
}

func onPTX(list func(*module)) pass {
	return func(text string) []change {
		file, _ := grammar.Parse("", []byte(text))
		if file == nil || file.Source == nil || file.Source.Text != text {
			return nil
		}
		m := &module{file: file, text: text}
		list(m)
		return m.changes
	}
}

func (m *module) inspect(visit func(ast.Node)) {
	for _, each := range m.file.Modules {
		ast.Inspect(each, func(n ast.Node) bool {
			if n != nil {
				visit(n)
			}
			return true
		})
	}
}

func (m *module) remove(s diag.Span) { m.changes = append(m.changes, change{removal(m.text, s)}) }

func (m *module) replace(s diag.Span, text string) { m.changes = append(m.changes, change{{s, text}}) }

func (m *module) comments() {
	for _, each := range m.file.Modules {
		for _, comment := range each.Comments {
			m.remove(span(len(strings.TrimRight(m.text[:comment.Start], " \t")), int(comment.End)))
		}
	}
}

// debugData goes all at once, since its parts refer to each other.
func (m *module) debugData() {
	var all change
	m.inspect(func(n ast.Node) {
		switch n := n.(type) {
		case *ast.Loc, *ast.SourceFile, *ast.Section, *ast.Dwarf:
			all = append(all, removal(m.text, n.Bounds()))
		case *ast.Target:
			for i, name := range n.Names {
				if i > 0 && name.Name == "debug" {
					all = append(all, edit{Span: diag.Span{Start: n.Names[i-1].End, End: name.End}})
				}
			}
		}
	})
	m.changes = append(m.changes, all)
}

func (m *module) bodies() {
	m.inspect(func(n ast.Node) {
		if f, ok := n.(*ast.Func); ok && f.Body != nil && len(f.Body.Stmts) > 1 {
			m.replace(f.Body.Span, "{\n\tret;\n}")
		}
	})
}

// mentions counts each name, and each register also under the prefix that may declare it.
func (m *module) mentions() map[string]int {
	counts := map[string]int{}
	m.inspect(func(n ast.Node) {
		if name, ok := n.(*ast.Ident); ok {
			if counts[name.Name]++; prefix(name.Name) != name.Name {
				counts[prefix(name.Name)+"<"]++
			}
		}
	})
	return counts
}

func prefix(name string) string { return strings.TrimRight(name, "0123456789") }

func isUnused(v *ast.Var, mentions map[string]int) bool {
	if v.Count != nil {
		return mentions[prefix(v.Name.Name)+"<"] == 0
	}
	return mentions[v.Name.Name] <= 1
}

// unused lists the declarations whose names nothing else mentions.
func (m *module) unused() {
	mentions, declared := m.mentions(), map[string]change{}
	var functions []string
	m.inspect(func(n ast.Node) {
		switch n := n.(type) {
		case *ast.Module:
			m.unusedIn(n.Stmts, mentions)
		case *ast.Block:
			m.unusedIn(n.Stmts, mentions)
		case *ast.Func:
			if declared[n.Name.Name] == nil {
				functions = append(functions, n.Name.Name)
			}
			declared[n.Name.Name] = append(declared[n.Name.Name], removal(m.text, n.Span))
		}
	})
	for _, name := range functions {
		if mentions[name] <= len(declared[name]) {
			m.changes = append(m.changes, declared[name])
		}
	}
}

func (m *module) unusedIn(stmts []ast.Stmt, mentions map[string]int) {
	for _, s := range stmts {
		label, isLabel := s.(*ast.Label)
		decl, isDecl := s.(*ast.Decl)
		if isLabel && mentions[label.Name] == 0 || isDecl && !slices.ContainsFunc(decl.Vars, func(v *ast.Var) bool { return !isUnused(v, mentions) }) {
			m.remove(s.Bounds())
		}
	}
}

// code lists what can go without leaving a name undeclared.
func (m *module) code() {
	m.inspect(func(n ast.Node) {
		if block, ok := n.(*ast.Block); ok {
			for _, s := range block.Stmts {
				switch s.(type) {
				case *ast.Instr, *ast.Block:
					m.remove(s.Bounds())
				}
			}
		}
	})
}

// directives lists each of the rest, one by one, for the verifier to judge.
func (m *module) directives() {
	each := func(stmts []ast.Stmt) {
		for _, s := range stmts {
			switch s := s.(type) {
			case *ast.Instr, *ast.Version, *ast.Target, *ast.AddressSize:
			case *ast.Block:
				m.changes = append(m.changes, change{
					removal(m.text, diag.Span{Start: s.Start, End: s.Start + 1}), removal(m.text, diag.Span{Start: s.End - 1, End: s.End}),
				})
			default:
				m.remove(s.Bounds())
			}
		}
	}
	m.inspect(func(n ast.Node) {
		switch n := n.(type) {
		case *ast.Module:
			each(n.Stmts)
		case *ast.Block:
			each(n.Stmts)
		case *ast.Func:
			for _, d := range n.Directives {
				m.remove(d.Span)
			}
		}
	})
}

func spans[T ast.Node](nodes []T) (all []diag.Span) {
	for _, n := range nodes {
		all = append(all, n.Bounds())
	}
	return all
}

// signatures removes a parameter or the result of a function from each of its
// declarations and calls.
func (m *module) signatures() {
	type part struct {
		function string
		index    int // -1 for the result
	}
	var parts []part
	edits := map[part]change{}
	add := func(p part, e edit) {
		if edits[p] == nil {
			parts = append(parts, p)
		}
		edits[p] = append(edits[p], e)
	}
	params := func(function string, all []diag.Span) {
		for i := range all {
			add(part{function, i}, listRemoval(all, i))
		}
	}
	m.inspect(func(n ast.Node) {
		switch n := n.(type) {
		case *ast.Func:
			if params(n.Name.Name, spans(n.Params)); len(n.Results) > 0 {
				open := strings.LastIndexByte(m.text[:n.Results[0].Start], '(')
				add(part{n.Name.Name, -1}, edit{Span: span(open, int(n.Name.Start))})
			}
		case *ast.Instr:
			at := slices.IndexFunc(n.Operands, func(e ast.Expr) bool { _, ok := e.(*ast.Ident); return ok })
			if !strings.HasPrefix(n.Mnemonic, "call") || at < 0 {
				break
			}
			callee := n.Operands[at].(*ast.Ident).Name
			if at > 0 {
				add(part{callee, -1}, listRemoval(spans(n.Operands), 0))
			}
			if args, ok := n.Operands[len(n.Operands)-1].(*ast.List); ok {
				params(callee, spans(args.Elems))
			}
		}
	})
	for _, p := range parts {
		m.changes = append(m.changes, edits[p])
	}
}

// lists shortens declarations of several names, and drops initialisers.
func (m *module) lists() {
	mentions := m.mentions()
	m.inspect(func(n ast.Node) {
		switch n := n.(type) {
		case *ast.Decl:
			all := spans(n.Vars)
			for i, v := range n.Vars {
				if len(all) > 1 && isUnused(v, mentions) {
					m.changes = append(m.changes, change{listRemoval(all, i)})
				}
			}
		case *ast.Var:
			if n.Init == nil {
				break
			}
			if equals := strings.LastIndexByte(m.text[:n.Init.Bounds().Start], '='); equals > int(n.Start) {
				m.replace(span(len(strings.TrimRight(m.text[:equals], " ")), int(n.End)), "")
			}
		}
	})
}

// operands drops guards, and puts zero for what an instruction reads, so that
// declarations fall out of use.
func (m *module) operands() {
	m.inspect(func(n ast.Node) {
		in, ok := n.(*ast.Instr)
		if !ok {
			return
		}
		if in.Guard != nil {
			m.replace(span(int(in.Guard.Start), len(m.text)-len(strings.TrimLeft(m.text[in.Guard.End:], " \t"))), "")
		}
		zero := "0"
		if strings.HasSuffix(in.Mnemonic, ".f32") || strings.HasSuffix(in.Mnemonic, ".f64") {
			zero = "0.0"
		}
		for i, operand := range in.Operands {
			if _, isName := operand.(*ast.Ident); isName && i > 0 {
				m.replace(operand.Bounds(), zero)
			}
		}
	})
}
