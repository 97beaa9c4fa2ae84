// Dfagen turns the automaton that ANTLR writes for the lexer grammar into the
// byte tables of package scanner.
//
// Usage:
//
//	dfagen PtxLexer.interp tables.go
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: dfagen PtxLexer.interp tables.go")
	}
	if err := generate(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func generate(input, output string) error {
	interp, err := os.ReadFile(input)
	if err != nil {
		return err
	}
	automaton, err := readATN(string(interp))
	if err != nil {
		return err
	}
	source, err := tables(automaton.determinize().minimize())
	if err != nil {
		return err
	}
	return os.WriteFile(output, source, 0o644)
}

// tables prints d as Go. A state is the offset of its row, so that a step is one load.
func tables(d *dfa) ([]byte, error) {
	classOf, examples := d.byteClasses()
	width := len(examples) + 1
	if len(d.next)*width > math.MaxUint16 {
		return nil, errors.New("the DFA has outgrown 16-bit states")
	}
	var out bytes.Buffer
	out.WriteString("// Code generated from PtxLexer.g4 by dfagen. DO NOT EDIT.\n\npackage scanner\n\n")
	fmt.Fprintf(&out, "const (\n\tstartState   = %d\n\tacceptColumn = %d\n)\n\n", width, width-1)

	out.WriteString("// classOf gives the column of each byte.\nvar classOf = [256]uint16{\n")
	for row := range slices.Chunk(classOf[:], 32) {
		writeRow(&out, row)
	}
	out.WriteString("}\n\n// rows holds for each state its successors, then the token that ends there.\n// Any uint16 is an index, so none needs checking.\n")
	out.WriteString("var rows = [1 << 16]uint16{\n")
	for state, next := range d.next {
		var row []int
		for _, b := range examples {
			row = append(row, next[b]*width)
		}
		writeRow(&out, append(row, d.accept[state]))
	}
	out.WriteString("}\n")
	return out.Bytes(), nil
}

func writeRow(out *bytes.Buffer, row []int) {
	separator := "\t"
	for _, n := range row {
		fmt.Fprintf(out, "%s%d,", separator, n)
		separator = " "
	}
	out.WriteByte('\n')
}
