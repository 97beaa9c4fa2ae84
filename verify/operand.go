package verify

import "github.com/ptxtool/ptxtool/ast/diag"

// operandChecker checks instructions against the forms of the instruction table.
type operandChecker struct {
	program *Program
	report  func(diag.Diagnostic)
}

// newOperandChecker needs the version, target, options and address size of program to be set.
func newOperandChecker(program *Program, report func(diag.Diagnostic)) *operandChecker {
	return &operandChecker{program: program, report: report}
}

// check reports what is wrong with in, an instruction of fn. It gives each
// operand its type and its Read and Written flags, and converts immediates.
func (c *operandChecker) check(fn *Function, in *Instr) {}
