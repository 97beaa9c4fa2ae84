package parser

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/antlr4-go/antlr/v4"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/grammar/internal/scanner"
)

// describeMismatch says what was expected in place of the lookahead, and what may help.
func (p *Base) describeMismatch() (span ast.Span, message, remedy string) {
	expected := p.expectedTokens()
	span = ast.Span{Start: p.input.Start, End: p.input.End}
	switch {
	case p.input.Type == scanner.EOF && len(p.scopes) > 0 && slices.Contains(expected, PtxParserRBRACE):
		opened := p.source.Locate(*p.scopes[len(p.scopes)-1].span).Line
		return p.span(), fmt.Sprintf("the file ends before the '}' that closes line %d", opened), ""
	case p.input.Type == scanner.EOF:
		span = p.span()
	case p.input.Type == PtxParserBAD_NUMBER:
		return span, quote(p.found()) + " is not a number", "numbers are written 15, 0xF, 017 (octal), 0b1111, 15U, 1.5, 0f and 8 hexadecimal digits, or 0d and 16"
	case p.startsLine() && slices.Contains(expected, PtxParserSEMICOLON) && p.function == nil:
		return ast.Span{Start: p.token.End, End: p.token.End}, "expected ';' at the end of the statement, found " + p.describeFound(), ""
	}
	return span, fmt.Sprintf("expected %s, found %s", describeTokens(expected), p.describeFound()), p.remedy(expected)
}

// expectedTokens asks ANTLR's automaton what may stand at the lookahead.
func (p *Base) expectedTokens() (types []int32) {
	if p.Interpreter == nil {
		p.Interpreter = NewPtxParser(nil).Interpreter
	}
	if p.decisionFrame != 0 {
		p.state, p.top = p.decisionState, p.decisionFrame
	}
	p.BaseParser.SetState(p.state)
	p.SetParserRuleContext(p.contextOf(p.top))
	for _, interval := range p.GetExpectedTokens().GetIntervals() {
		for t := interval.Start; t < interval.Stop; t++ {
			types = append(types, int32(t))
		}
	}
	return types
}

// contextOf makes the chain of contexts that the runtime would have had for a frame.
func (p *Base) contextOf(slot int) antlr.ParserRuleContext {
	if slot == 0 {
		return nil
	}
	return antlr.NewBaseParserRuleContext(p.contextOf(p.frames[slot].parent), p.frames[slot].invokingState)
}

// phrase names a set of tokens. It is used when its key is expected, and stands for that and the others.
type phrase struct {
	text   string
	key    int32
	others []int32
}

func phrases() []phrase {
	constant := []int32{PtxParserINTEGER, PtxParserSINGLE, PtxParserDOUBLE, PtxParserWARP_SZ, PtxParserLPAREN, PtxParserPLUS, PtxParserMINUS, PtxParserBANG, PtxParserTILDE}
	storage := []int32{PtxParserSPACE, PtxParserMEMORY, PtxParserCONST, PtxParserALIGN, PtxParserATTRIBUTE}
	return []phrase{
		{"a directive", PtxParserVERSION, append(storage, scanner.EOF, PtxParserTARGET, PtxParserADDRESS_SIZE, PtxParserALIAS, PtxParserPRAGMA,
			PtxParserFILE, PtxParserSECTION, PtxParserDWARF, PtxParserLINKAGE, PtxParserENTRY, PtxParserFUNC)},
		{"a statement", PtxParserAT, append(storage, PtxParserNAME, PtxParserDOTTED, PtxParserLOC, PtxParserLBRACE, PtxParserPRAGMA,
			PtxParserTARGET, PtxParserLINKAGE, PtxParserFUNC)},
		{"", PtxParserALIAS, append(storage, PtxParserWORD, PtxParserTYPE, PtxParserOPAQUE, PtxParserVECTOR, PtxParserLINKAGE,
			PtxParserUNIFIED, PtxParserFUNC, PtxParserENTRY)}, // a modifier standing apart is legal, and never what is missing
		{"", PtxParserOPERATOR, []int32{PtxParserPLUS, PtxParserMINUS, PtxParserPIPE, PtxParserLESS, PtxParserGREATER, PtxParserQUESTION}},
		{"an operand", PtxParserDOTTED, append(constant, PtxParserNAME, PtxParserSINK, PtxParserLBRACKET, PtxParserLBRACE)},
		{"a constant", PtxParserTILDE, constant},
		{"an integer", PtxParserINTEGER, []int32{PtxParserWARP_SZ}},
		{"a name", PtxParserNAME, nil},
		{"a string", PtxParserSTRING, nil},
		{"a type", PtxParserVECTOR, []int32{PtxParserTYPE, PtxParserOPAQUE, PtxParserALIGN, PtxParserATTRIBUTE}},
		{"a state space", PtxParserMEMORY, append(storage, PtxParserOPAQUE)},
		{"a kernel directive", PtxParserKERNEL_FLAG, []int32{PtxParserKERNEL_COUNT, PtxParserKERNEL_EXTENT, PtxParserPRAGMA}},
		{"'.abi_preserve'", PtxParserFUNCTION_COUNT, nil},
		{"a name with a dot", PtxParserWORD, []int32{PtxParserTYPE}},
		{"a type", PtxParserTYPE, []int32{PtxParserOPAQUE}},
	}
}

func describeTokens(types []int32) string {
	types = slices.Clone(types)
	// After a register, the suffixes that it might have are beside the point.
	if slices.Contains(types, PtxParserCOMMA) && slices.Contains(types, PtxParserWORD) {
		types = slices.DeleteFunc(types, func(t int32) bool {
			return isOneOf(t, PtxParserWORD, PtxParserTYPE, PtxParserPLUS, PtxParserPIPE, PtxParserLBRACKET)
		})
	}
	var parts []string
	for _, phrase := range phrases() {
		if slices.Contains(types, phrase.key) {
			types = slices.DeleteFunc(types, func(t int32) bool { return t == phrase.key || slices.Contains(phrase.others, t) })
			if phrase.text != "" {
				parts = append(parts, phrase.text)
			}
		}
	}
	for _, t := range types {
		if t != scanner.EOF {
			parts = append(parts, PtxParserParserStaticData.LiteralNames[t])
		}
	}
	if last := len(parts) - 1; last > 0 {
		return strings.Join(parts[:last], ", ") + " or " + parts[last]
	}
	return strings.Join(parts, "")
}

func (p *Base) found() string { return p.source.Text[p.input.Start:p.input.End] }

func (p *Base) describeFound() string {
	switch text := p.found(); {
	case p.input.Type == scanner.EOF:
		return "the end of the file"
	case text == `"`:
		return "a string that is never closed"
	case text == "\x00":
		return "a NUL byte"
	case text == "\x1b":
		return "a terminal's escape code"
	case text[0] >= utf8.RuneSelf:
		if r, size := utf8.DecodeRuneInString(p.source.Text[p.input.Start:]); size > 1 {
			return fmt.Sprintf("%#U, which is not ASCII", r)
		}
		return fmt.Sprintf("the byte %#x, which is not ASCII", text[0])
	default:
		return quote(text)
	}
}

// remedy knows the mistakes that people and code generators commonly make.
func (p *Base) remedy(expected []int32) string {
	found, after := p.input.Type, p.token.Type
	expects := func(t int32) bool { return slices.Contains(expected, t) }
	inBlock := len(p.scopes) > 0 && !p.inSection()
	switch {
	case p.found() == ".version":
		return "write the version on the same line and with both its parts, as in .version 8.0"
	case p.found() == "\x1b":
		return "the text was saved with its colours; write it again with colour turned off"
	case found == PtxParserMINUS && after == PtxParserNAME && expects(PtxParserPLUS):
		return "an offset always follows '+', so write a negative one as in [a+-8]"
	case found == PtxParserNAME && after == PtxParserPLUS:
		return "an offset must be a constant and come last; add two registers with an instruction"
	case found == PtxParserSINGLE || after == PtxParserSINGLE && isOneOf(found, PtxParserPLUS, PtxParserMINUS, PtxParserOPERATOR):
		return "a 0f literal takes no sign or operator, unless it stands in parentheses"
	case found == PtxParserWORD && expects(PtxParserOPAQUE) && expects(PtxParserTYPE) && !expects(PtxParserALIAS):
		return "a variable has one of the types .b8 to .b128, .u8 to .u64, .s8 to .s64, .f16, .f16x2, .f32, .f64 and .pred, " +
			"after .v2 or .v4 if it is a vector; keep other formats in a .b type"
	case found == PtxParserSEMICOLON && expects(PtxParserTARGET):
		return "PTX has no empty statement, and no ';' after '}', .version, .target, .address_size, .file or .loc"
	case found == PtxParserSINK && after == PtxParserCOMMA:
		return "only the destination may be '_'"
	case isOneOf(found, PtxParserKERNEL_FLAG, PtxParserKERNEL_COUNT, PtxParserKERNEL_EXTENT) && !expects(found):
		return "this directive belongs between the parameters and the body of an .entry"
	case isOneOf(found, PtxParserNORETURN, PtxParserFUNCTION_COUNT):
		return "this directive belongs after the parameters of a .func, with .noreturn first"
	case inBlock && (found == PtxParserENTRY || found == PtxParserLBRACE && p.function != nil):
		return "functions do not nest; is a '}' missing before this one?"
	case inBlock && after == PtxParserLINKAGE:
		return "a variable with linkage belongs at module scope"
	case len(p.scopes) == 0 && expects(PtxParserVERSION) && isOneOf(found, PtxParserDOTTED, PtxParserAT, PtxParserLOC, PtxParserRBRACE):
		return "this stands outside any function; is there a '}' too many before it?"
	}
	return ""
}

func isOneOf(t int32, types ...int32) bool { return slices.Contains(types, t) }

func quote(text string) string {
	quoted := fmt.Sprintf("%+q", clip(text))
	return "'" + strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`) + "'"
}

// clip keeps a message short, whatever the input.
func clip(text string) string {
	const most = 60
	if len(text) > most {
		return text[:most] + "..."
	}
	return text
}
