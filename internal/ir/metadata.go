package ir

import (
	"path"
	"strconv"

	"github.com/ptxtool/ptxtool/ast/diag"
)

// Ref is a metadata node: the offset in the source of its text. 0 is no node.
type Ref int32

// Item is one operand of a node that is written "!{...}".
type Item struct {
	Pos   int32
	Node  Ref
	Text  string // of a string
	Value Value  // its Type is nil if the item is no constant
}

// metadataDefinition parses "!7 = ..." or "!name = !{...}".
func (p *parser) metadataDefinition() {
	name, pos := p.text, p.pos
	p.next()
	p.expect('=')
	number, isNumber := decimal(name)
	if !isNumber {
		p.named[name] = append(p.named[name], Ref(p.pos))
	} else if p.acceptWord("distinct"); p.nodes.get(number) != 0 {
		p.Fail(pos, Invalid, "!%s is defined twice", name)
	} else {
		p.nodes.set(number, p.pos)
	}
	p.skipNode()
}

func (p *parser) skipNode() {
	if !p.accept(tMeta) && !p.accept('!') || p.tok != '(' && p.tok != '{' {
		p.unexpected("a metadata node")
	}
	p.skipNested()
}

// node parses a reference to a node, or a node that is written in place. The
// result has meaning only once the whole top level has been read.
func (p *parser) node() Ref {
	p.acceptWord("distinct")
	ref := Ref(p.pos)
	number, ok := decimal(p.text)
	if p.tok != tMeta || !ok {
		p.skipNode()
		return ref
	}
	if p.complete {
		if ref = Ref(p.nodes.get(number)); ref == 0 {
			p.Fail(p.pos, Invalid, "!%d is not defined", number)
		}
	}
	p.next()
	return ref
}

// attachment parses "!kind !7" after an instruction or a global.
func (p *parser) attachment(in *Instr) {
	kind := p.take(tMeta, "metadata")
	switch node := p.node(); kind {
	case "dbg":
		in.Debug = node
	case "llvm.loop", "callalign":
		in.Note = node
	case "invariant.load":
		in.Flags |= Invariant
	}
}

// Named returns the nodes of named metadata, such as "nvvm.annotations".
func (m *Module) Named(name string) (items []Item) {
	for _, list := range m.named[name] {
		items = append(items, m.Items(list)...)
	}
	return items
}

// Items returns the operands of a node, or nil if it is not written "!{...}".
func (m *Module) Items(node Ref) (items []Item) {
	if node == 0 {
		return nil
	}
	p := m.parserAt(int32(node))
	if !p.accept('!') || !p.accept('{') {
		return nil
	}
	for p.more(len(items), '}') {
		items = append(items, p.item())
	}
	return items
}

func (p *parser) item() Item {
	item := Item{Pos: p.pos}
	switch {
	case p.acceptWord("null"):
	case p.tok == '!' && p.end < len(p.src) && p.src[p.end] == '"':
		p.next()
		item.Text = p.take(tString, "a string")
	case p.tok == '!', p.tok == tMeta, p.at("distinct"):
		item.Node = p.node()
	default:
		item.Value = p.typedValue()
	}
	return item
}

// debugNode holds the fields of a !DI... node that say where something is.
type debugNode struct {
	line, column        int
	scope, file         Ref
	filename, directory string
}

func (m *Module) debugNode(node Ref) (d debugNode) {
	p := parser{scanner: scanner{Module: m, src: m.Source.Text}}
	if p.seek(int32(node)); !p.accept(tMeta) || !p.accept('(') {
		return d
	}
	for p.tok != ')' && p.tok != tEOF {
		if p.tok == '(' || p.tok == '{' {
			p.skipNested()
			continue
		}
		key, isKey := p.text, p.tok == tLabel
		if p.next(); !isKey {
			continue
		}
		switch {
		case key == "line":
			d.line, _ = strconv.Atoi(p.text)
		case key == "column":
			d.column, _ = strconv.Atoi(p.text)
		case key == "filename":
			d.filename = p.text
		case key == "directory":
			d.directory = p.text
		case key == "scope" && p.tok == tMeta:
			d.scope = p.node()
		case key == "file" && p.tok == tMeta:
			d.file = p.node()
		}
	}
	return d
}

// Place returns the place in the source program that a !dbg node names.
func (m *Module) Place(location Ref) diag.Position {
	d := m.debugNode(location)
	return diag.Position{File: m.fileOf(d.scope, 0), Line: d.line, Column: d.column}
}

func (m *Module) fileOf(scope Ref, depth int) string {
	name, known := m.files[scope]
	if known || scope == 0 || depth > MaxDepth {
		return name
	}
	switch d := m.debugNode(scope); {
	case d.file != 0:
		name = m.fileOf(d.file, depth+1)
	case d.filename == "":
		name = m.fileOf(d.scope, depth+1)
	case path.IsAbs(d.filename) || len(d.filename) > 1 && d.filename[1] == ':':
		name = d.filename
	default:
		name = path.Join(d.directory, d.filename)
	}
	m.files[scope] = name
	return name
}

// Node is the definition of numbered metadata.
type Node struct {
	Number uint64
	diag.Span
}

// Nodes lists the numbered metadata, which lies between the spans of the Outline.
func (m *Module) Nodes() (nodes []Node) {
	p, outline := m.parserAt(0), m.Outline
	for p.tok != tEOF {
		if len(outline) > 0 && outline[0].Start == p.pos {
			p.seek(outline[0].End)
			outline = outline[1:]
			continue
		}
		number, _ := decimal(p.text)
		start := p.pos
		p.next()
		p.expect('=')
		p.node()
		nodes = append(nodes, Node{number, diag.Span{Start: start, End: p.last}})
	}
	return nodes
}

// Token returns the extent of the token that starts at pos.
func (m *Module) Token(pos int32) diag.Span {
	return diag.Span{Start: pos, End: int32(m.parserAt(pos).end)}
}
