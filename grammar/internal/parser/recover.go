package parser

import (
	"fmt"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/grammar/internal/scanner"
)

// The codes of errors that only PTX text draws.
const (
	Literal      diag.Code = "literal"
	Preprocessor diag.Code = "preprocessor"
)

// MaxErrors is how many syntax errors are reported for one file.
const MaxErrors = 200

// bailout is the panic that unwinds the generated parser after an error.
type bailout struct{ fatal bool }

func (b *builder) report(span ast.Span, code diag.Code, message, remedy string) {
	b.module.Damaged = true
	switch n := len(b.diagnostics); {
	case n > MaxErrors:
		return
	case n == MaxErrors:
		code, message, remedy = diag.Limit, fmt.Sprintf("there are more than %d syntax errors; the rest are not shown", MaxErrors), ""
	}
	b.diagnostics = append(b.diagnostics, diag.Diagnostic{Location: b.source.Locate(span), Code: code, Message: message, Remedy: remedy})
}

// fail reports a syntax error and abandons the statement.
func (b *builder) fail(span ast.Span, message, remedy string) {
	b.report(span, diag.Syntax, message, remedy)
	panic(bailout{fatal: len(b.diagnostics) > MaxErrors})
}

// exceed reports that MaxDepth is passed, and abandons the file.
func (b *builder) exceed(format string) {
	b.report(b.span(), diag.Limit, fmt.Sprintf(format, MaxDepth), "")
	panic(bailout{fatal: true})
}

// mismatch handles a token that the grammar does not allow here.
func (p *Base) mismatch() {
	// What follows a misplaced brace, or a comment that never ends, is all wrong for the one reason.
	stillLost := len(p.scopes) == 0 && p.input.Start == p.resumedAt
	if stillLost || p.input.Type == scanner.EOF && p.endsInError() {
		panic(bailout{})
	}
	p.fail(p.describeMismatch())
}

// endsInError reports whether an error has been given for the text just before the lookahead.
func (p *Base) endsInError() bool {
	gap := p.source.Text[p.token.End:p.input.Start]
	return p.module.Damaged && (p.input.Start == p.resumedAt || strings.Count(gap, "/*") > strings.Count(gap, "*/"))
}

// parseRecovering parses to the end of the text. After an error it skips to the
// next statement, and enters the rule for whatever is still open there.
func (p *PtxParser) parseRecovering() {
	for {
		finished, stop := p.attempt()
		if finished {
			return
		}
		if stop.fatal || p.input.Type == scanner.EOF {
			p.closeAll()
			return
		}
		p.skipStatement()
	}
}

func (p *PtxParser) attempt() (finished bool, stop bailout) {
	defer func() {
		if cause := recover(); cause != nil {
			var ours bool
			if stop, ours = cause.(bailout); !ours {
				panic(cause)
			}
		}
	}()
	p.top, p.decisionFrame = 0, 0
	for len(p.scopes) > 0 {
		if p.decisionFrame = 0; p.inSection() {
			p.SectionRest()
		} else {
			p.BlockRest()
		}
	}
	p.Module()
	return true, stop
}

func (b *builder) inSection() bool {
	_, ok := b.scopes[len(b.scopes)-1].node.(*ast.Section)
	return ok
}

func (b *builder) closeAll() {
	for len(b.scopes) > 0 {
		b.closeScope()
	}
}

// skipStatement moves to where the next statement most likely starts.
func (p *Base) skipStatement() {
	// A kernel, or a function with a body, inside a block means that a "}" is missing.
	if p.input.Type == PtxParserENTRY || p.input.Type == PtxParserLBRACE && p.function != nil && p.function.Name != nil {
		p.closeAll()
	}
	braces := 0
	for _, m := range p.marks {
		if p.source.Text[m.start] == '{' {
			braces++
		}
	}
	inHeading := p.function != nil
	p.partial = partial{}
	for !p.canResume(braces, inHeading) {
		before := p.token.Type
		p.Consume()
		if p.token.Type == PtxParserSEMICOLON {
			break
		} else if p.token.Type == PtxParserRBRACE {
			braces--
		} else if p.token.Type == PtxParserLBRACE {
			if braces == 0 && len(p.scopes) == 0 && before != PtxParserASSIGN && before != PtxParserWORD {
				// The body of a function whose heading is broken: check its syntax, and drop it.
				p.openScope(scope{span: new(ast.Span), stmts: new([]ast.Stmt)})
				break
			}
			braces++
		}
	}
	p.resumedAt = p.input.Start
}

// canResume reports whether the lookahead surely starts a statement, or ends the open scope.
func (p *Base) canResume(braces int, inHeading bool) bool {
	next := p.input.Token
	switch {
	case next.Type == scanner.EOF:
		return true
	case next.Start == p.resumedAt: // it has just failed here
		return false
	case next.Type == PtxParserRBRACE:
		return braces == 0 && len(p.scopes) > 0
	case next.Type == PtxParserENTRY:
		return len(p.scopes) == 0
	case !p.startsLine():
		return false
	case len(p.scopes) == 0:
		return isOneOf(next.Type, PtxParserVERSION, PtxParserTARGET, PtxParserADDRESS_SIZE, PtxParserFILE, PtxParserSECTION,
			PtxParserLINKAGE, PtxParserFUNC) || !inHeading && isOneOf(next.Type, PtxParserMEMORY, PtxParserCONST)
	case p.inSection():
		return isOneOf(next.Type, PtxParserTYPE, PtxParserNAME)
	case next.Type == PtxParserDOTTED:
		return p.source.Text[next.Start] != '%'
	}
	return isOneOf(next.Type, PtxParserAT, PtxParserLOC, PtxParserPRAGMA) ||
		!inHeading && isOneOf(next.Type, PtxParserSPACE, PtxParserMEMORY) ||
		next.Type == PtxParserLBRACE && p.token.Type != PtxParserCOMMA ||
		next.Type == PtxParserNAME && p.token.Type != PtxParserCOMMA && p.token.Type != PtxParserLPAREN
}

// startsLine reports whether the lookahead is the first token on its line.
func (p *Base) startsLine() bool {
	return strings.ContainsAny(p.source.Text[p.token.End:p.input.Start], "\r\n")
}
