package cuda

import (
	"fmt"
	"slices"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// newestPTX returns the newest version that a driver of the given CUDA version
// takes (section 13, "PTX Release History").
func newestPTX(cuda int) isa.Version {
	major, minor := cuda/1000, cuda%1000/10
	version := 10*(major-4) + minor
	switch {
	case major == 10:
		version += 3
	case major == 12 && minor >= 6: // 12.6 brought no new PTX
		version--
	}
	return isa.Version(max(min(version, int(isa.Latest)), 10))
}

// textFor returns the module to hand to the driver: without comments, which may
// hold bytes that the driver refuses, and at a version that the driver takes.
// The diagnostics say that the version was lowered, or why it cannot be.
func textFor(program *verify.Program, gpu Info) (*ast.Module, diag.List) {
	module := *program.Syntax
	module.Comments = nil
	at := slices.IndexFunc(module.Stmts, func(s ast.Stmt) bool { _, ok := s.(*ast.Version); return ok })
	if program.Version <= gpu.PTX || at < 0 {
		return &module, nil
	}
	span := module.Stmts[at].Bounds()
	module.Stmts = slices.Clone(module.Stmts)
	module.Stmts[at] = &ast.Version{Span: span, Major: int(gpu.PTX) / 10, Minor: int(gpu.PTX) % 10}

	_, found := verify.Check(&module, verify.Options{})
	found = slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return d.Severity != diag.Error })
	for i := range found {
		found[i].Remedy = fmt.Sprintf("the driver (CUDA %s) takes PTX up to %s: update it, or run on the CPU", gpu.CUDA, gpu.PTX)
	}
	if len(found) > 0 {
		return nil, found
	}
	note := module.Source.Errorf(span, Lowered, "lowered .version %s to %s, the newest that the driver (CUDA %s) takes", program.Version, gpu.PTX, gpu.CUDA)
	note.Severity = diag.Note
	return &module, diag.List{note}
}
