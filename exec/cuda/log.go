package cuda

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec/cuda/internal/driver"
	"github.com/ptxtool/ptxtool/grammar"
	"github.com/ptxtool/ptxtool/verify"
)

// logLine matches "ptxas application ptx input, line 12; error   : text" and "ptxas fatal   : text".
var logLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:[^\n]*?, line (\d+);|\w*) *(fatal|error|warning) *: *([^\r\n]*)`)
})

// parseLog turns what the driver's compiler said about text into diagnostics in the program's source.
func parseLog(program *verify.Program, text []byte, log string) diag.List {
	var found diag.List
	lines := sync.OnceValue(func() map[int]diag.Span { return sourceOfLines(program.Syntax, text) })
	for _, match := range logLine().FindAllStringSubmatch(log, -1) {
		d := inModule(program, match[3])
		if line, err := strconv.Atoi(match[1]); err == nil {
			if span, ok := lines()[line]; ok {
				d.Location = program.Syntax.Source.Locate(span)
			}
		}
		if match[2] == "warning" {
			d.Severity = diag.Warning
		}
		if d.Message != "Ptx assembly aborted due to errors" {
			found = append(found, d)
		}
	}
	return found
}

// inModule returns an error about the module as a whole.
func inModule(program *verify.Program, message string) diag.Diagnostic {
	d := diag.Diagnostic{Code: JIT, Message: message}
	if source := program.Syntax.Source; source != nil {
		d.File = source.Name
	}
	return d
}

// sourceOfLines maps each line of printed, which is module in another layout, to its statement in the source.
func sourceOfLines(module *ast.Module, printed []byte) map[int]diag.Span {
	lines := map[int]diag.Span{}
	var pair func(theirs, ours []ast.Stmt)
	file, _ := grammar.Parse("", printed)
	pair = func(theirs, ours []ast.Stmt) {
		for i := range min(len(theirs), len(ours)) {
			lines[file.Source.Locate(theirs[i].Bounds()).Line] = ours[i].Bounds()
			pair(nested(theirs[i]), nested(ours[i]))
		}
	}
	if len(file.Modules) == 1 {
		pair(file.Modules[0].Stmts, module.Stmts)
	}
	return lines
}

func nested(stmt ast.Stmt) []ast.Stmt {
	switch stmt := stmt.(type) {
	case *ast.Block:
		return stmt.Stmts
	case *ast.Func:
		if stmt.Body != nil {
			return stmt.Body.Stmts
		}
	}
	return nil
}

// refusal returns the error of a failed load: diagnostics if the module is at fault, and else the driver's error.
func refusal(program *verify.Program, gpu Info, log diag.List, err error) error {
	var code driver.Code
	errors.As(err, &code)
	faulty := slices.Contains([]driver.Code{driver.InvalidPTX, driver.InvalidImage, driver.NoBinaryForGPU, driver.UnsupportedVersion}, code)
	switch {
	case log.Has(diag.Error):
		return log
	case faulty:
		return append(log, inModule(program, fmt.Sprintf("the driver refuses this module for %s on a GPU of %s: %v", program.Target, gpu.Target, err)))
	}
	return err
}
