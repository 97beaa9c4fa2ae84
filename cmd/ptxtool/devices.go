package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/exec/cuda"
	"github.com/ptxtool/ptxtool/internal/launch"
	"github.com/ptxtool/ptxtool/internal/report"
	"github.com/ptxtool/ptxtool/verify/isa"
)

func newDevicesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "devices [flags]",
		Short: "List the devices that can run kernels",
		Long: `List the devices that can run kernels, by the names that run --device takes.
If there is no GPU, say what is missing.`,
		Example: `  ptxtool devices
  ptxtool devices --format json`,
		Args: withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error { return listDevices(cmd) },
	}
	addFormatFlag(cmd)
	cmd.AddCommand(newCheckCommand())
	return cmd
}

type deviceLine struct {
	Device          string `json:"device"`
	Name            string `json:"name"`
	PTX             string `json:"ptx"`
	Target          string `json:"target,omitempty"`
	Multiprocessors int    `json:"multiprocessors,omitempty"`
	MemoryBytes     int64  `json:"memory_bytes,omitempty"`
	CUDA            string `json:"cuda,omitempty"`
}

func (d deviceLine) String() string {
	text := fmt.Sprintf("%-6s %s", d.Device, d.Name)
	if d.CUDA != "" {
		text += fmt.Sprintf(", %s, %d multiprocessors, %.1f GiB, CUDA %s", d.Target, d.Multiprocessors, float64(d.MemoryBytes)/(1<<30), d.CUDA)
	}
	return text + ", PTX up to " + d.PTX
}

func listDevices(cmd *cobra.Command) error {
	host := cpu.New(cpu.Options{})
	defer host.Close()
	lines := []deviceLine{{Device: "cpu", Name: host.Name(), PTX: isa.Latest.String()}}
	gpus, missing := cuda.List()
	for _, g := range gpus {
		lines = append(lines, deviceLine{fmt.Sprint("gpu:", g.Ordinal), g.Name, g.PTX.String(), g.Target.String(), g.Multiprocessors, g.MemoryBytes, g.CUDA})
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	for _, line := range lines {
		showLine(cmd, out, line)
	}
	if err := out.Flush(); err != nil || !errors.Is(missing, cuda.ErrUnavailable) {
		return cmp.Or(err, missing)
	}
	return printDiagnostics(cmd, diag.List{note("device", missing.Error())})
}

// showLine writes one line in the command's format. An error stays in w until it is flushed.
func showLine(cmd *cobra.Command, w *bufio.Writer, line fmt.Stringer) {
	if formatOf(cmd) == report.JSON {
		_ = report.NewJSONEncoder(w).Encode(line)
	} else {
		fmt.Fprintln(w, line)
	}
}

// newWorkerCommand is the process that run starts to drive a GPU.
func newWorkerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    launch.WorkerCommand + " FOLDER",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return launch.Serve(cmd.Context(), cuda.Dynamic, args[0], cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
