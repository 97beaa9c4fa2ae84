// Package parser holds the parser that ANTLR generates from PtxParser.g4, and
// what it calls: Base, which feeds it tokens, and builder, which makes the tree.
package parser

import (
	"github.com/antlr4-go/antlr/v4"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/grammar/internal/scanner"
)

// Base is the superclass of the generated parser. It shadows the methods of the
// runtime that run for every token, to spare the token objects, the parse tree
// and the listeners. That is sound because the grammar is LL(1): the generated
// code only ever asks for the next token's type.
type Base struct {
	*antlr.BaseParser
	builder

	input   lookahead
	handler errorHandler

	state  int     // in ANTLR's automaton
	frames []frame // frames[0] stands for no rule
	top    int
	kept   []frame // only for dropEndedFrames

	// The first decision since the last token was matched. All that may stand
	// here follows from it; later ones have already ruled out optional parts.
	decisionState int
	decisionFrame int // 0 if there has been none

	resumedAt int32 // where parsing last went on after an error
}

// frame is a rule in progress.
type frame struct{ invokingState, parent int }

// Mode says how much of the tree is built and kept.
type Mode uint8

// The modes, as grammar.Parse, Stream and Skim describe them.
const (
	Whole Mode = iota
	Streaming
	Skimming
)

// Parse calls yield with each module of source or, unless Whole, with each part of each.
func Parse(source *diag.Source, mode Mode, yield func(*ast.Module)) diag.List {
	// Unlike NewPtxParser this leaves the ATN serialised, until an error needs it.
	p := &PtxParser{}
	p.BaseParser = antlr.NewBaseParser(nil)
	p.handler.base, p.resumedAt = &p.Base, -1
	p.source, p.mode, p.yield = source, mode, yield
	p.module, p.nodes = &ast.Module{Source: source}, &p.outer
	p.Consume()
	p.parseRecovering()
	p.endModule(int32(len(source.Text)))
	return p.diagnostics
}

// lookahead is all of a token stream that an LL(1) parser uses.
type lookahead struct {
	antlr.TokenStream
	scanner.Token
}

func (l *lookahead) LA(int) int { return int(l.Type) }

// GetTokenStream shadows the runtime's method, as do all that follow.
func (p *Base) GetTokenStream() antlr.TokenStream { return &p.input }

func (p *Base) GetInputStream() antlr.IntStream { return &p.input }

func (p *Base) GetCurrentToken() antlr.Token { return nil }

func (p *Base) Consume() antlr.Token { return p.Match(int(p.input.Type)) }

func (p *Base) Match(tokenType int) antlr.Token {
	if int(p.input.Type) != tokenType {
		p.mismatch()
	}
	// Field by field, as they were stored: one wide load of them would stall.
	p.token.Type, p.token.End, p.token.Start, p.decisionFrame = p.input.Type, p.input.End, p.input.Start, 0
	next := scanner.Next(p.source.Text, p.token.End)
	for next.Type >= PtxParserLINE_COMMENT && next.Type <= PtxParserPREPROCESSOR {
		p.setAside(next)
		next = scanner.Next(p.source.Text, next.End)
	}
	if p.input.Token = next; p.top+rulesPerToken >= len(p.frames) {
		p.dropEndedFrames()
	}
	return nil
}

func (p *Base) GetState() int { return p.state }

func (p *Base) SetState(state int) { p.state = state }

// EnterRule gets no context. All that an error needs of one is the state that
// invoked the rule, and a frame keeps that. The frames under the first decision
// stay as they are, even once their rules have ended.
func (p *Base) EnterRule(_ antlr.ParserRuleContext, _, _ int) {
	slot := max(p.top, p.decisionFrame) + 1
	p.frames[slot] = frame{invokingState: p.state, parent: p.top}
	p.top = slot
}

// rulesPerToken bounds the frames that are entered between two tokens. It is far
// above the longest chain of rules of which each starts with the next.
const rulesPerToken = 64

// dropEndedFrames makes room. Without it, each line of a section would leave its frames behind.
func (p *Base) dropEndedFrames() {
	p.kept = append(p.kept[:0], frame{})
	p.top = p.keep(p.top)
	if size := 2 * (len(p.kept) + rulesPerToken); len(p.frames) < size {
		p.frames = make([]frame, size)
	}
	copy(p.frames, p.kept)
}

// keep adds a frame and those that lead to it to kept, and returns its slot there.
func (p *Base) keep(slot int) int {
	if slot == 0 {
		return 0
	}
	parent := p.keep(p.frames[slot].parent)
	p.kept = append(p.kept, frame{p.frames[slot].invokingState, parent})
	return len(p.kept) - 1
}

func (p *Base) ExitRule() { p.top = p.frames[p.top].parent }

func (p *Base) EnterOuterAlt(antlr.ParserRuleContext, int) {}

func (p *Base) GetErrorHandler() antlr.ErrorStrategy { return &p.handler }

// HasError is always false, since an error unwinds the parser at once.
func (p *Base) HasError() bool { return false }

func (p *Base) SetError(antlr.RecognitionException) { p.mismatch() }

// errorHandler leaves recovery to parseRecovering.
type errorHandler struct {
	antlr.ErrorStrategy
	base *Base
}

// Sync is called before each decision.
func (h *errorHandler) Sync(antlr.Parser) {
	if p := h.base; p.decisionFrame == 0 {
		p.decisionState, p.decisionFrame = p.state, p.top
	}
}

func (h *errorHandler) ReportMatch(antlr.Parser) {}

func (h *errorHandler) RecoverInline(antlr.Parser) antlr.Token {
	h.base.mismatch()
	return nil
}
