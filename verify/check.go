// Package verify checks a PTX module as ptxas does, and resolves it into the
// Program that lints, executors and comparisons read.
//
// An error is what ptxas refuses, unless it does so only because it has dropped
// support: 32-bit addresses and old targets are valid. Package lint finds the
// faults that assemble.
package verify

import (
	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Options adjust Check. The zero value checks a module for its own .target, and
// keeps all of it.
type Options struct {
	// Arch is a card that must be able to load the module. If it is not, the
	// module is checked as if it had been written for that card, to show what
	// stands in the way.
	Arch isa.Target

	// Visit, if set, is called for each body that has no error, as soon as it is
	// resolved. The Program then holds only what has been declared so far. The
	// function's Code, Registers and Prototypes are dropped afterwards, and their
	// memory is used again, which makes a large module much cheaper to check.
	Visit func(*Program, *Function)
}

// Check returns the resolved form of m, and its errors in order of position.
// If there are errors the Program is incomplete, and no device runs it.
func Check(m *ast.Module, opts Options) (*Program, diag.List) {
	c := newChecker(m, opts)
	for _, stmt := range c.header(m) {
		c.chargeNeedsTo(stmt)
		c.moduleStmt(stmt)
	}
	c.chargeNeedsTo(nil)
	return c.finish()
}

func newChecker(m *ast.Module, opts Options) *checker {
	c := &checker{
		Options:       opts,
		program:       &Program{Syntax: m, AddressBits: 32},
		scopes:        newScopes(),
		functionIndex: map[string]int32{},
	}
	c.operands = newOperandChecker(c.program, func(d diag.Diagnostic) { c.report(d) })
	return c
}

// part checks the next statements of the module. Of the syntax inside bodies and
// sections it keeps only declarations, since grammar.Stream reuses the rest.
func (c *checker) part(stmts []ast.Stmt) {
	for _, stmt := range stmts {
		c.moduleStmt(stmt)
	}
}

// checker holds the state of one Check.
type checker struct {
	Options
	program  *Program
	operands *operandChecker
	scopes

	errors        diag.List
	origins       []ast.Place // beside errors: the .loc in force
	errorCount    int         // those past MaxErrors too
	needs         []need
	body          body
	debug         debugInfo
	functions     []functionInfo // beside program.Functions
	functionIndex map[string]int32
	missing       missingNames
	shortRow      ast.Expr // the first list that is cut short in the current initializer
	rangedTargets int      // how many names the ranges in lists of targets have stood for
}

func (c *checker) moduleStmt(stmt ast.Stmt) {
	switch s := stmt.(type) {
	case *ast.Func:
		c.function(s)
	case *ast.Decl:
		c.declaration(s)
	case *ast.Alias:
		c.alias(s)
	case *ast.Pragma:
		c.pragma(s.Strings, inModule)
	case *ast.SourceFile:
		c.sourceFile(s)
	case *ast.Section:
		c.section(s)
	case *ast.Dwarf:
		c.debug.present = true
	case *ast.Version, *ast.Target, *ast.AddressSize:
		c.lateHeader(s)
	default:
		c.errorf(s.Bounds(), codePlacement, "this statement cannot stand at module scope")
	}
}

// finish applies the rules that need the whole module.
func (c *checker) finish() (*Program, diag.List) {
	c.finishFunctions()
	c.finishAliases()
	c.finishDebug()
	c.checkConstantSize()
	c.checkSharedSize()
	c.finishNeeds()
	c.finishUndeclared()
	c.finishErrors()
	c.program.complete = c.errorCount == 0 && !c.damaged() && c.Visit == nil
	return c.program, c.errors
}

// damaged reports whether something may seem to be missing only because it did not parse.
func (c *checker) damaged() bool { return c.program.Syntax.Damaged }
