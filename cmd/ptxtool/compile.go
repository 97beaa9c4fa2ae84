package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/internal/files"
	"github.com/ptxtool/ptxtool/verify/isa"
)

func newCompileCommand() *cobra.Command {
	var output string
	var options *codegen.Options
	cmd := &cobra.Command{
		Use:   "compile [flags] INPUT",
		Short: "Compile LLVM IR or Go to PTX",
		Long: `Compile LLVM IR or Go to PTX.

INPUT is the text of LLVM IR (a .ll file, or - for standard input), a Go file,
or the folder of a Go package. The output has passed the verifier, and names the
lowest .version that suffices.`,
		Example: `  ptxtool compile -o saxpy.ptx saxpy.go
  ptxtool compile --arch sm_90 --fast-math --no-checks -o kernels.ptx ./kernels
  ptxtool compile --arch sm_80 -o kernel.ptx kernel.ll     in place of llc
  llvm-dis < kernel.bc | ptxtool compile -                 from bitcode
  ptxtool compile --print-after simplify kernel.ll         show the SSA on the way`,
		Args:             withUsage(cobra.ExactArgs(1)),
		PersistentPreRun: leavesTracesIf(func() bool { return output != files.Standard }),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Log = cmd.ErrOrStderr()
			prepareHeap(args[0])
			module, err := compileInput(cmd, args[0], *options)
			if err != nil {
				return err
			}
			return writeOutput(cmd, output, emit.Module(module))
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", files.Standard, "the `file` to write, or - for standard output")
	options = addCompileFlags(cmd)
	cmd.Flags().StringSliceVar(&options.PrintAfter, "print-after", nil,
		"print the SSA on standard error after each `pass`: "+strings.Join(codegen.Passes(), ", "))
	cmd.Flags().BoolVar(&options.CheckPasses, "check-passes", false, "check the SSA after each pass, to find a fault in the compiler")
	addFormatFlag(cmd)
	return cmd
}

func compileInput(cmd *cobra.Command, path string, options codegen.Options) (*ast.Module, error) {
	if path != files.Standard {
		return codegen.CompilePath(path, options)
	}
	src, err := files.Read(path, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	return codegen.CompileIR(files.Name(path), src, options)
}

// addCompileFlags adds the flags of every command that compiles, and returns the options that they set.
func addCompileFlags(cmd *cobra.Command) *codegen.Options {
	options, flags := &codegen.Options{}, cmd.Flags()
	flags.Func("arch", fmt.Sprintf("the `target` to compile for, from sm_10 up (default sm_%d)", codegen.DefaultSM), func(name string) error {
		var ok bool
		if options.Target, ok = isa.ParseTarget(name); !ok {
			return fmt.Errorf("want one of %v", isa.Targets())
		}
		return nil
	})
	flags.IntVar(&options.AddressBits, "address-size", 0, "the `bits` of an address, 32 or 64 (default what the IR says, or 64)")
	flags.BoolVar(&options.FastMath, "fast-math", false, "fuse, regroup and approximate floating-point operations")
	flags.BoolVar(&options.NoChecks, "no-checks", false, "for Go: leave out the checks of bounds, nil pointers and divisors")
	flags.FuncP("optimize", "O", "`level` 0 turns optimisation off; 1, 2 and 3 are the default", func(text string) error {
		level, err := strconv.Atoi(text)
		if options.NoOptimize = level == 0; err != nil || level < 0 || level > 3 {
			return errors.New("want 0, 1, 2 or 3")
		}
		return nil
	})
	return options
}
