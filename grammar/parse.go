// Package grammar parses PTX, versions 1.0 to 9.2, with a parser that ANTLR
// generates from PtxLexer.g4 and PtxParser.g4.
//
// It checks syntax only. Whether names are declared and instructions exist is
// for package verify.
package grammar

import (
	"bytes"
	"errors"
	"path/filepath"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/grammar/internal/parser"
)

// This needs ANTLR 4.13.2 as antlr4 on PATH. internal/parser leans on the shape of what that version writes.
// The gofmt rule spares each call of a rule its context object: see Base.EnterRule.
//go:generate antlr4 -Dlanguage=Go -no-listener -Werror -package reference -o internal/reference PtxLexer.g4
//go:generate antlr4 -Dlanguage=Go -no-listener -Werror -package parser -o internal/parser -lib internal/reference PtxParser.g4
//go:generate gofmt -w internal/reference
//go:generate gofmt -w -r "f(p, p.GetParserRuleContext(), p.GetState()) -> nil" internal/parser/ptx_parser.go
//go:generate go run ./internal/dfagen internal/reference/PtxLexer.interp internal/scanner/tables.go

// The limits of the parser. See also diag.MaxSourceBytes.
const (
	MaxDepth  = parser.MaxDepth  // nested blocks or brackets, and operators in one expression
	MaxErrors = parser.MaxErrors // reported for one file
)

// The codes that Parse gives besides diag.Syntax, diag.Encoding and diag.Limit.
const (
	Literal      = parser.Literal
	Preprocessor = parser.Preprocessor
	Binary       = diag.Code("binary")
)

// Parse parses the contents of a file, and uses name only in positions.
//
// The file is never nil. After a syntax error, parsing goes on at the next
// statement, and the module holds the statements that did parse. A file that is
// not text at all has no modules.
func Parse(name string, data []byte) (*ast.File, diag.List) {
	file := &ast.File{Source: &diag.Source{Name: name}}
	list := parse(name, bytes.Clone(data), parser.Whole, func(m *ast.Module) {
		file.Source, file.Modules = m.Source, append(file.Modules, m)
	})
	return file, list
}

// Stream is Parse in little memory, and so quicker, for a caller that needs to
// see each function only once.
//
// It calls visit with the same *ast.Module again and again, each time with the
// next Stmts and Comments, and with another for the next module of the file.
// A part ends with a function's body or with a section, or a stretch of one.
// Once visit returns, those two lists and the nodes inside bodies and sections
// are reused, but for declarations of variables and functions. Other nodes, and
// all strings, stay valid; they share data, which must not change afterwards.
func Stream(name string, data []byte, visit func(part *ast.Module)) diag.List {
	return parse(name, data, parser.Streaming, visit)
}

// Skim is Stream without what cannot be at fault: comments, and the lines of a
// section that hold only decimal bytes. Those are half of a module with debug data.
func Skim(name string, data []byte, visit func(part *ast.Module)) diag.List {
	return parse(name, data, parser.Skimming, visit)
}

func parse(name string, data []byte, mode parser.Mode, yield func(*ast.Module)) diag.List {
	source, err := diag.NewSource(name, data)
	if refusal := (diag.List{}); errors.As(err, &refusal) {
		return refusal
	}
	// PTX taken out of a fat binary or from NVRTC ends as a C string does.
	source.Text = strings.TrimRight(source.Text, "\x00")
	code := Binary
	what, remedy := recognize(source.Text)
	if what == "" {
		code = diag.Syntax
		what, remedy = recognizeSource(name, source.Text)
	}
	if what != "" {
		refusal := diag.FileErrorf(name, code, "this is %s, not PTX text", what)
		refusal.Line, refusal.Column, refusal.Remedy = 1, 1, remedy
		return diag.List{refusal}
	}
	return parser.Parse(source, mode, yield)
}

// recognizeSource names a file that is yet to be compiled, which would give an error on every line.
func recognizeSource(name, text string) (what, remedy string) {
	switch filepath.Ext(name) {
	case ".ll":
		what, remedy = "LLVM IR", "turn it into PTX with: ptxtool compile"
	case ".go":
		what, remedy = "Go", "turn it into PTX with: ptxtool compile"
	case ".cu":
		what, remedy = "CUDA C++", "turn it into PTX with: nvcc -ptx"
	}
	if what == "" || strings.Contains(text, ".version ") {
		return "", ""
	}
	return what, remedy
}

// recognize names the binary files that people mistake for PTX.
func recognize(text string) (what, remedy string) {
	const extract = "if it has PTX inside, extract that with: cuobjdump -ptx FILE > out.ptx"
	switch head := text[:min(len(text), 16)]; {
	case strings.HasPrefix(head, "\x7fELF"):
		return "an ELF file (a cubin, an object or a program)", extract + "; or compile with: nvcc -ptx"
	case strings.HasPrefix(head, "\x50\xed\x55\xba"):
		return "a CUDA fat binary", extract
	case strings.HasPrefix(head, "!<arch>"):
		return "a static library", extract
	case strings.HasPrefix(head, "BC\xc0\xde"):
		return "LLVM bitcode", "turn it into text with llvm-dis, and that into PTX with: ptxtool compile"
	case strings.HasPrefix(head, "\x1f\x8b"):
		return "a gzip file", "decompress it first"
	case strings.Contains(head, "\x00"):
		return "a binary file, or UTF-16 with no byte-order mark", "save text as UTF-8; " + extract
	}
	return "", ""
}
