package fuzz

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/corpus/gen"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/grammar"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/lint"
)

// Each target panics when it finds a bug. As go-fuzz asks, it returns 1 for an
// input that got far, and 0 for one that was rightly refused.

// Target returns the Fuzz function with a name such as "Parser", or nil.
func Target(name string) func([]byte) int {
	return map[string]func([]byte) int{
		"Backend": Fuzz, "Parser": FuzzParser, "Verifier": FuzzVerifier, "IR": FuzzIR, "Executor": FuzzExecutor,
	}[name]
}

// Fuzz checks the back end, at both levels, on the program that data stands for.
func Fuzz(data []byte) int {
	program, config := decode(data, false)
	config.CheckPasses = true
	for range 2 {
		c := newCase(program, config)
		if _, err := (Checker{}).check(context.Background(), c); err != nil {
			panic(fmt.Sprintf("%v\nwith %+v on:\n%s", err, config, c.Source))
		}
		config.NoOptimize = !config.NoOptimize
	}
	return 1
}

// FuzzParser checks that formatting PTX keeps its tree, and is a fixed point.
func FuzzParser(data []byte) int {
	file, diagnostics := grammar.Parse("", data)
	if diagnostics.Has(diag.Error) {
		return 0
	}
	for i, format := range []func(*ast.File) []byte{emit.File, emit.Canonical} {
		once := format(file)
		again, diagnostics := grammar.Parse("", once)
		if diagnostics.Has(diag.Error) {
			panic(fmt.Sprintf("the formatted text does not parse: %v\n%s", diagnostics, once))
		}
		if twice := format(again); !bytes.Equal(once, twice) || len(again.Modules) != len(file.Modules) {
			panic(fmt.Sprintf("formatting changes its own output:\n%s\nbecomes:\n%s", once, twice))
		}
		for j := 0; i == 0 && j < len(file.Modules); j++ {
			if where := treeDifference(file.Modules[j].Stmts, again.Modules[j].Stmts); where != "" {
				panic("formatting changed Stmts" + where)
			}
		}
	}
	return 1
}

// FuzzVerifier runs the verifier, also on what is left after syntax errors, and the lints.
func FuzzVerifier(data []byte) (score int) {
	file, _ := grammar.Parse("", data)
	if file == nil {
		return 0
	}
	for _, module := range file.Modules {
		if program, diagnostics := verify.Check(module, verify.Options{}); !diagnostics.Has(diag.Error) && !module.Damaged {
			_ = lint.Check(program, lint.Options{})
			score = 1
		}
	}
	return score
}

// FuzzIR checks that LLVM IR either compiles or gets a diagnostic.
func FuzzIR(data []byte) int {
	config := configure(gen.Full, len(data)/4, len(data)%4 == 1, len(data)%4 == 2)
	config.CheckPasses = true
	_, err := (&Case{Config: config, Source: string(data)}).compile()
	if err == nil {
		return 1
	}
	if _, ok := errors.AsType[diag.List](err); !ok {
		panic(err)
	}
	return 0
}

// maxVariable keeps FuzzExecutor within a fuzzer's limit on memory.
const maxVariable = 1 << 20

// FuzzExecutor runs each kernel of a PTX module for a moment, with a buffer for
// each parameter that could be an address. A kernel may fault, but the executor may not.
func FuzzExecutor(data []byte) int {
	program := validPart(data)
	if program == nil {
		return 0
	}
	for _, v := range program.Variables {
		if v.Size > maxVariable {
			return 0
		}
	}
	device := cpu.New(cpu.Options{Threads: 1, Sanitize: len(data)%2 == 0})
	defer device.Close()
	module, err := device.Load(program)
	if err != nil {
		return 0
	}
	for _, f := range program.Functions {
		if f.Kernel && f.Defined {
			launchBriefly(device, module, f)
		}
	}
	return 1
}

// validPart drops the lines that are at fault, since few mutations leave a whole module valid.
func validPart(data []byte) *verify.Program {
	const rounds = 3
	for range rounds {
		program, err := verify.Parse("", data)
		if err == nil {
			return program
		}
		faults, _ := errors.AsType[diag.List](err)
		lines := bytes.Split(data, []byte("\n"))
		for _, d := range faults {
			if d.Severity == diag.Error && d.Line > 0 && d.Line <= len(lines) {
				lines[d.Line-1] = nil
			}
		}
		data = bytes.Join(lines, []byte("\n"))
	}
	return nil
}

func launchBriefly(device exec.Device, module exec.Module, kernel *verify.Function) {
	launch := exec.Launch{Kernel: kernel.Name, Grid: exec.Dim{X: 2}, Block: exec.Dim{X: 40}, SharedBytes: 256}
	for _, param := range kernel.Params {
		if param.Size > maxVariable {
			return
		}
		arg := exec.Arg{Bytes: make([]byte, param.Size)}
		if copy(arg.Bytes, []byte{48}); param.Size == 8 {
			buffer, err := exec.Upload(device, randomBytes(0, 0))
			if err != nil {
				panic(err)
			}
			arg = exec.Arg{Buffer: buffer}
		}
		launch.Args = append(launch.Args, arg)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Millisecond)
	defer cancel()
	_, _ = module.Launch(ctx, launch) // faults are in order
}
