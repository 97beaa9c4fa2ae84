package grammar_test

import (
	"os"
	"strings"
	"testing"

	"github.com/antlr4-go/antlr/v4"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ptxtool/ptxtool/grammar/internal/parser"
	"github.com/ptxtool/ptxtool/grammar/internal/reference"
	"github.com/ptxtool/ptxtool/grammar/internal/scanner"
	"github.com/ptxtool/ptxtool/internal/testenv"
)

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Base relies on this: it gives the generated parser one token of lookahead and no ATN.
func TestGrammarIsLL1(t *testing.T) {
	if strings.Contains(read(t, "internal/parser/ptx_parser.go"), "AdaptivePredict") {
		t.Error("the generated parser calls AdaptivePredict, so some decision needs more than one token")
	}
}

func scannerTokens(text string) (tokens []scanner.Token) {
	for t := scanner.Next(text, 0); t.Type != scanner.EOF; t = scanner.Next(text, t.End) {
		tokens = append(tokens, t)
	}
	return tokens
}

func antlrTokens(text string) (tokens []scanner.Token) {
	points := make([]rune, len(text)) // a code point for each byte
	for i := range points {
		points[i] = rune(text[i])
	}
	for _, t := range reference.NewPtxLexer(antlr.NewInputStream(string(points))).GetAllTokens() {
		if t.GetTokenType() != parser.PtxParserBLANK {
			tokens = append(tokens, scanner.Token{Type: int32(t.GetTokenType()), Start: int32(t.GetStart()), End: int32(t.GetStop() + 1)})
		}
	}
	return tokens
}

func TestScannerAgreesWithANTLR(t *testing.T) {
	for _, path := range []string{"syntax", "comments", "old", "dump"} {
		text := read(t, "../emit/testdata/"+path+".ptx")
		if diff := cmp.Diff(antlrTokens(text), scannerTokens(text)); diff != "" {
			t.Errorf("%s (-antlr +scanner):\n%s", path, diff)
		}
	}
	piece := rapid.OneOf(
		rapid.SampledFrom(strings.Split("0|1|8|0x|0f|0d|0b|3F800000|e|E|+|-|U|.|..|:|::|_|$|%|a|.b8|.v2|.version| |\t|\n|\r|/|*|/*|*/|#|line|\"|\\|@|@@DWARF|<|=|&|member |Fatbin ptx code:\n=", "|")),
		rapid.Map(rapid.Byte(), func(b byte) string { return string([]byte{b}) }),
	)
	testenv.Property(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(piece, 200, 200).Draw(t, "pieces"), "")
		if diff := cmp.Diff(antlrTokens(text), scannerTokens(text)); diff != "" {
			t.Fatalf("%q (-antlr +scanner):\n%s", text, diff)
		}
	})
}
