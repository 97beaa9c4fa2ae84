// Package fuzz tests compilers by the results of the kernels that they compile.
//
// Any bytes stand for a Case: a program from corpus/gen, its expected output, and
// options to compile it with. A Checker takes a Case through the compiler, the
// printer, the parser, the verifier and the CPU executor. A Campaign does that
// on every core, and shrinks and saves the first failure.
//
// The Fuzz functions are targets for coverage-guided fuzzers, in go-fuzz's form.
package fuzz

import (
	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/codegen/gokernel"
	"github.com/ptxtool/ptxtool/corpus/gen"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Case is a kernel, how to compile and launch it, and the output that is right.
type Case struct {
	Config
	Go        bool   `json:"go,omitzero"` // Source is Go, not LLVM IR
	Recursive bool   `json:"recursive,omitzero"`
	Grid      int    `json:"grid"`
	Block     int    `json:"block"`
	Source    string `json:"-"`
	Input     []byte `json:"-"`
	Want      []byte `json:"-"`
}

// Config says how ptxtool's own back end compiles a Case.
type Config struct {
	SM          uint16 `json:"sm"`
	AddressBits int    `json:"address_bits"`
	NoOptimize  bool   `json:"no_optimize,omitzero"`
	CheckPasses bool   `json:"check_passes,omitzero"`
}

// headerSize is how many of the bytes choose the dialect and the Config.
const headerSize = 3

// decode returns the program and the Config that data stands for. Another
// compiler gets only what llc can be expected to take.
func decode(data []byte, foreign bool) (*gen.Program, Config) {
	var header [headerSize]byte
	data = data[copy(header[:], data):]
	if foreign {
		return gen.Generate(data, gen.Portable), Config{AddressBits: 64}
	}
	dialect := gen.Full
	if header[0]%64 == 63 {
		dialect = gen.Go
	} else if header[0]%8 == 7 {
		dialect = gen.Basic
	}
	return gen.Generate(data, dialect), configure(dialect, int(header[1]), header[2]%4 == 3, header[2]/4%4 == 3)
}

func configure(dialect gen.Dialect, target int, noOptimize, narrow bool) Config {
	targets := []uint16{80, 75, 70, 61, 52, 35, 30, 86, 53, 90, 100, 120}
	if dialect == gen.Basic {
		targets = []uint16{13, 20, 13, 12, 32, 50, 60, 89}
	}
	c := Config{SM: targets[target%len(targets)], AddressBits: 64, NoOptimize: noOptimize}
	if narrow && c.SM < 90 { // later cards have only 64-bit addresses
		c.AddressBits = 32
	}
	return c
}

// matrix returns both levels at both address sizes, each for another target. They
// follow from the program's own Config, so that a crasher fails again when replayed.
func matrix(dialect gen.Dialect, own Config) (configs []Config) {
	const narrowTargets = 9 // the first so many take both address sizes
	for i := range 4 {
		configs = append(configs, configure(dialect, (int(own.SM)+i)%narrowTargets, i&1 != 0, i&2 != 0))
		configs[i].CheckPasses = true
	}
	return configs
}

func newCase(p *gen.Program, config Config) *Case {
	c := &Case{Config: config, Go: p.Dialect == gen.Go, Recursive: p.Recursive(), Grid: p.Grid, Block: p.Block, Input: p.Input, Want: p.Expected()}
	if c.Go {
		c.Source = p.Go()
	} else {
		c.Source = p.LLVM(config.AddressBits)
	}
	return c
}

// compile is ptxtool's own back end.
func (c *Case) compile() (*ast.Module, error) {
	opts := codegen.Options{Target: isa.Target{SM: c.SM}, AddressBits: c.AddressBits, NoOptimize: c.NoOptimize, CheckPasses: c.CheckPasses}
	if !c.Go {
		return codegen.CompileIR(c.fileName(), []byte(c.Source), opts)
	}
	module, err := gokernel.Load(c.fileName(), gokernel.Options{Source: []byte(c.Source), AddressBits: c.AddressBits})
	if err != nil {
		return nil, err
	}
	return codegen.Compile(module, opts)
}

func (c *Case) fileName() string {
	if c.Go {
		return "kernel.go"
	}
	return "kernel.ll"
}
