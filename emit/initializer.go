package emit

import (
	"strings"

	"github.com/ptxtool/ptxtool/ast"
)

// An initialiser with more values than this is broken into rows.
const longestRow = 16

// initializer prints x in the author's rows if it had several, and else in rows of its own if it is long.
func (p *printer) initializer(x ast.Expr) {
	list, ok := x.(*ast.Braces)
	if !ok || p.compact || len(list.Elems) == 0 {
		p.expr(x)
		return
	}
	authorsRows := p.source != "" && strings.ContainsAny(p.source[list.Start:list.End], "\r\n")
	if !authorsRows && roomAfter(list, longestRow) >= 0 {
		p.expr(x)
		return
	}
	p.commentsWithin(list.Start)
	p.open("{")
	perRow := rowLength(list.Elems)
	for i, elem := range list.Elems {
		if i > 0 {
			p.put(", ")
		}
		start := elem.Bounds().Start
		if i == 0 || authorsRows && p.breaksBefore(start) > 0 || !authorsRows && i%perRow == 0 {
			p.line(start, p.depth)
		} else if p.nextComment <= start {
			p.depth--
			p.commentsWithin(start)
			p.depth++
		}
		p.initializer(elem)
	}
	p.close("}", list.End-1)
}

// roomAfter takes the number of values in x from room, and stops once that is below zero.
func roomAfter(x ast.Expr, room int) int {
	list, ok := x.(*ast.Braces)
	if !ok {
		return room - 1
	}
	for i := 0; i < len(list.Elems) && room >= 0; i++ {
		room = roomAfter(list.Elems[i], room)
	}
	return room
}

// rowLength is a power of two, so that an index is easy to find.
func rowLength(elems []ast.Expr) int {
	length := longestRow
	for _, elem := range elems {
		switch elem := elem.(type) {
		case *ast.Braces:
			return 1
		case *ast.Int:
			if elem.Value > 0xFFFF {
				length = min(length, 8)
			}
		case *ast.Unary, *ast.Float:
			length = min(length, 8)
		default:
			length = 4
		}
	}
	return length
}
