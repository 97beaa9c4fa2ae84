package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/internal/files"
	"github.com/ptxtool/ptxtool/internal/report"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
	"github.com/ptxtool/ptxtool/verify/stats"
)

type statsFlags struct {
	assemble bool
	arch     string

	ptxas  string
	target isa.Target
}

func newStatsCommand() *cobra.Command {
	var flags statsFlags
	cmd := &cobra.Command{
		Use:   "stats [flags] PATH...",
		Short: "Measure each kernel's code, registers and memory",
		Long: `Measure each kernel's code, registers and memory, with all that it can call.

The registers are the most that are live at once in the PTX. With --ptxas, the
ptxas that $PTXAS or PATH gives adds the real registers and spills.`,
		Example: `  ptxtool stats kernel.ptx
  ptxtool stats --ptxas --arch sm_90 kernels/
  ptxtool stats --format json kernels/ | jq 'select(.local_bytes > 0)'`,
		Args: withUsage(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.findPtxas(); err != nil {
				return err
			}
			return forEachPTX(cmd, args, cmd.ErrOrStderr(), func(path string, data []byte) outcome { return flags.measure(cmd, files.Name(path), data) })
		},
	}
	cmd.Flags().BoolVar(&flags.assemble, "ptxas", false, "also assemble with ptxas, for the real registers and spills")
	cmd.Flags().StringVar(&flags.arch, "arch", "", "the `target` for ptxas (default the module's own, or sm_75 if that is older)")
	addFormatFlag(cmd)
	return cmd
}

func (flags *statsFlags) findPtxas() (err error) {
	var known bool
	if flags.target, known = isa.ParseTarget(flags.arch); flags.arch != "" && (!known || !flags.assemble) {
		return errors.New("--arch goes with --ptxas, and takes a target such as sm_90")
	}
	if flags.assemble {
		if flags.ptxas, err = exec.LookPath(cmp.Or(os.Getenv("PTXAS"), "ptxas")); err != nil {
			return fmt.Errorf("--ptxas needs the CUDA toolkit's ptxas, on PATH or in $PTXAS: %w", err)
		}
	}
	return nil
}

func (flags *statsFlags) measure(cmd *cobra.Command, name string, data []byte) outcome {
	programs, err := verify.ParseAll(name, data)
	if err != nil {
		return failure(err)
	}
	var out bytes.Buffer
	for _, program := range programs {
		kernels := stats.Kernels(program)
		if flags.assemble {
			if err := stats.Assemble(cmd.Context(), flags.ptxas, program, flags.target, kernels); err != nil {
				return failure(fmt.Errorf("%s: %w", name, err))
			}
		}
		for _, k := range kernels {
			if formatOf(cmd) == report.Text {
				printKernelStats(&out, name, k)
			} else if err := report.NewJSONEncoder(&out).Encode(struct {
				File string `json:"file"`
				stats.Kernel
			}{name, k}); err != nil {
				return failure(err)
			}
		}
	}
	return outcome{output: out.Bytes()}
}

func printKernelStats(out *bytes.Buffer, file string, k stats.Kernel) {
	var classes []string
	for _, class := range slices.SortedFunc(maps.Keys(k.Classes), func(a, b stats.Class) int {
		return cmp.Or(cmp.Compare(k.Classes[b], k.Classes[a]), cmp.Compare(a, b))
	}) {
		classes = append(classes, fmt.Sprintf("%d %s", k.Classes[class], class))
	}
	fmt.Fprintf(out, "%s: kernel %s\n", file, k.Name)
	fmt.Fprintf(out, "  instructions  %d (%s)\n", k.Instructions, strings.Join(classes, ", "))
	fmt.Fprintf(out, "  live at once  %d registers, %d predicates\n", k.Registers, k.Predicates)
	fmt.Fprintf(out, "  bytes         %d shared, %d local, %d constant, %d of parameters\n", k.SharedBytes, k.LocalBytes, k.ConstantBytes, k.ParameterBytes)
	fmt.Fprintf(out, "  barriers      %d\n", k.Barriers)
	fmt.Fprintf(out, "  needs         .version %s, .target %s\n", k.Version, k.Target)
	if m := k.Machine; m != nil {
		fmt.Fprintf(out, "  ptxas         %d registers on %s; bytes: %d of stack, %d spill stores, %d spill loads\n",
			m.Registers, m.Arch, m.StackBytes, m.SpillStoreBytes, m.SpillLoadBytes)
	}
}
