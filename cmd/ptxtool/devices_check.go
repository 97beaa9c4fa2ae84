package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/exec/cuda"
	"github.com/ptxtool/ptxtool/internal/files"
	"github.com/ptxtool/ptxtool/internal/hardware"
	"github.com/ptxtool/ptxtool/internal/launch"
)

func newCheckCommand() *cobra.Command {
	var device, save string
	var seed int
	cmd := &cobra.Command{
		Use:   "check [PART]... [flags]",
		Short: "Compare the CPU executor with this machine's GPU",
		Long: `Run the examples, and the instructions that the CPU executor implements, on the
GPU and on the CPU, and report each case in which the results differ. No kernel
faults, and nothing but the driver is needed.`,
		Example: `  ptxtool devices check
  ptxtool devices check textures surfaces --device gpu:1 --save results`,
		RunE: func(cmd *cobra.Command, names []string) error {
			parts, err := chooseParts(names)
			if err != nil {
				return err
			}
			choice, err := launch.ParseDevice(device)
			if err != nil || !choice.GPU {
				return errors.New("--device must be gpu or gpu:N")
			}
			gpu, err := cuda.Open(choice.Ordinal)
			if err != nil {
				return err
			}
			defer gpu.Close()
			return checkHardware(cmd, hardware.GPU{Device: gpu, Version: gpu.Info().PTX, Target: gpu.Info().Target, Seed: seed}, parts, save)
		},
	}
	cmd.Flags().StringVar(&device, "device", "gpu", "the `GPU`: gpu or gpu:N")
	cmd.Flags().IntVar(&seed, "seed", 0, "draw other random values for the instructions, from `N`")
	cmd.Flags().StringVar(&save, "save", "", "write checksums of the GPU's results, and launches that differ, to `DIR`")
	return cmd
}

func chooseParts(wanted []string) ([]hardware.Part, error) {
	var names []string
	for _, part := range hardware.Parts() {
		names = append(names, part.Name)
	}
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no part %q; the parts are %s", name, strings.Join(names, ", "))
		}
	}
	return slices.DeleteFunc(hardware.Parts(), func(p hardware.Part) bool { return len(wanted) > 0 && !slices.Contains(wanted, p.Name) }), nil
}

func checkHardware(cmd *cobra.Command, gpu hardware.GPU, parts []hardware.Part, folder string) (verdict error) {
	save := func(name string, data []byte) error {
		if folder == "" || data == nil {
			return nil
		}
		return files.Write(filepath.Join(folder, name), data)
	}
	if folder != "" {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
	}
	out, record := cmd.OutOrStdout(), hardware.Record{Device: gpu.Name()}
	fmt.Fprintln(out, gpu.Name())
	for _, part := range parts {
		start := time.Now()
		report, err := part.Check(cmd.Context(), gpu)
		if err != nil {
			return err
		}
		record.Add(report.Checksums...)
		fmt.Fprintf(out, "%-14s %s (%.1f s)\n", part.Name, report, time.Since(start).Seconds())
		for i, finding := range report.Findings {
			fmt.Fprintf(out, "  %d. %s\n", i+1, finding.Message)
			if err := save(fmt.Sprint(part.Name, "-", i+1, launch.RecordingExtension), finding.Launch); err != nil {
				return err
			}
			verdict = errFaulty
		}
	}
	if err := save("hardware.record", record.Encode()); err != nil {
		return err
	}
	return verdict
}
