package emit

import (
	"math"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
)

// printer lays out lines and weaves the comments in. It ends a line only when
// the next one starts, so that a comment can still trail it.
type printer struct {
	out       []byte
	module    *ast.Module
	source    string // "" when the author's layout is not followed
	canonical bool
	compact   bool

	comments    []ast.Comment // not yet printed
	nextComment int32         // where the first of them starts

	depth     int
	wantBlank bool // before the next line
	justOpen  bool // the line ends in an opening bracket, so no blank one follows
	lineEnded bool // the line ends in a comment that nothing may follow
}

const noComment = math.MaxInt32

// tabs also caps the indentation, which would make the output quadratic in the depth.
const tabs = "\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t\t"

// part prints a module, or the next part of one that is streamed.
func (p *printer) part(m *ast.Module) {
	switch {
	case p.module == nil && m.Source != nil:
		p.out = make([]byte, 0, 3*len(m.Source.Text)/2)
	case p.module == nil:
		p.out = make([]byte, 0, likelySize(m))
	case p.module != m && p.canonical:
		p.put("\n\nFatbin ptx code:\n================")
		p.wantBlank = true
	}
	if p.module = m; p.canonical {
		p.setComments(nil)
	} else if p.setComments(m.Comments); m.Source != nil {
		p.source = m.Source.Text
	}
	p.stmts(m.Stmts)
	p.commentsBefore(noComment - 1)
}

// likelySize guesses at the text of a module that a program built, to spare the copies of a growing buffer.
func likelySize(m *ast.Module) int {
	const bytesPerLine = 48
	lines := len(m.Stmts)
	for _, stmt := range m.Stmts {
		if f, ok := stmt.(*ast.Func); ok && f.Body != nil {
			lines += len(f.Params) + len(f.Body.Stmts)
		}
	}
	return bytesPerLine * lines
}

func (p *printer) finish() []byte {
	if len(p.out) > 0 {
		p.out = append(p.out, '\n')
	}
	return p.out
}

func (p *printer) put(text string) { p.out = append(p.out, text...) }

// word puts text and a space, unless text is empty.
func (p *printer) word(text string) {
	if text != "" {
		p.out = append(append(p.out, text...), ' ')
	}
}

func (p *printer) number(n uint64) {
	// Debug data is mostly numbers of one byte.
	switch {
	case n < 10:
		p.out = append(p.out, '0'+byte(n))
	case n < 100:
		p.out = append(p.out, '0'+byte(n/10), '0'+byte(n%10))
	case n < 1000:
		p.out = append(p.out, '0'+byte(n/100), '0'+byte(n/10%10), '0'+byte(n%10))
	default:
		p.out = strconv.AppendUint(p.out, n, 10)
	}
}

// line starts a line for the node at offset, after the comments before it.
func (p *printer) line(offset int32, depth int) {
	if p.nextComment <= offset {
		p.commentsBefore(offset)
	}
	p.startLine(offset, depth)
}

func (p *printer) startLine(offset int32, depth int) {
	if len(p.out) > 0 {
		p.trimSpaces()
		p.out = append(p.out, '\n')
		if !p.justOpen && (p.wantBlank || p.breaksBefore(offset) > 1) {
			p.out = append(p.out, '\n')
		}
	}
	p.put(tabs[:min(depth, len(tabs))])
	p.wantBlank, p.justOpen, p.lineEnded = false, false, false
}

// open ends a line with a bracket, and indents what follows.
func (p *printer) open(bracket string) {
	p.put(bracket)
	p.depth++
	p.justOpen = true
}

// close gives the bracket at offset a line of its own.
func (p *printer) close(bracket string, offset int32) {
	p.commentsBefore(offset)
	p.depth--
	p.wantBlank = false
	p.startLine(0, p.depth)
	p.put(bracket)
}

func (p *printer) trimSpaces() {
	for p.out[len(p.out)-1] == ' ' {
		p.out = p.out[:len(p.out)-1]
	}
}

// breaksBefore counts the line ends in the white space just before offset.
func (p *printer) breaksBefore(offset int32) (breaks int) {
	if int(offset) > len(p.source) {
		return 0
	}
	for i := offset - 1; i >= 0 && p.source[i] <= ' '; i-- {
		if c := p.source[i]; c == '\n' || c == '\r' && p.source[i+1] != '\n' {
			breaks++
		}
	}
	return breaks
}

func (p *printer) setComments(comments []ast.Comment) {
	p.comments, p.nextComment = comments, noComment
	if len(comments) > 0 {
		p.nextComment = comments[0].Start
	}
}

// commentsBefore prints the comments up to offset. One that trailed a line still does.
func (p *printer) commentsBefore(offset int32) {
	for p.nextComment <= offset {
		c := p.comments[0]
		p.setComments(p.comments[1:])
		switch {
		case c.Kind == ast.LineMarker || c.Kind == ast.Banner:
			p.startLine(c.Start, 0)
		case p.lineEnded || len(p.out) == 0 || p.source == "" || p.breaksBefore(c.Start) > 0:
			p.startLine(c.Start, p.depth)
		case p.out[len(p.out)-1] != ' ':
			p.put(" ")
		}
		p.comment(c.Text)
		p.lineEnded = c.Kind != ast.BlockComment
		// A built module has no layout to set its heading apart.
		p.wantBlank = p.wantBlank || c.Kind == ast.Banner || p.source == "" && len(p.comments) == 0
	}
}

// trailingComments prints the comments on the rest of the source line at offset.
func (p *printer) trailingComments(offset int32) {
	if offset == 0 || p.nextComment == noComment {
		return
	}
	for offset < int32(len(p.source)) && p.source[offset] != '\n' && p.source[offset] != '\r' {
		offset++
	}
	p.commentsBefore(offset)
}

// commentsWithin prints the comments before offset in the middle of a statement.
func (p *printer) commentsWithin(offset int32) {
	if p.nextComment > offset {
		return
	}
	p.depth++
	p.commentsBefore(offset)
	if p.lineEnded {
		p.startLine(0, p.depth)
	} else {
		p.put(" ")
	}
	p.depth--
}

// comment puts text with plain line ends, and no space before them.
func (p *printer) comment(text string) {
	for {
		end := strings.IndexAny(text, "\r\n")
		if end < 0 {
			p.put(strings.TrimRight(text, " \t"))
			return
		}
		p.put(strings.TrimRight(text[:end], " \t"))
		p.put("\n")
		if strings.HasPrefix(text[end:], "\r\n") {
			end++
		}
		text = text[end+1:]
	}
}
