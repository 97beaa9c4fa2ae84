package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/codegen/gokernel"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/internal/files"
)

func newGenerateCommand() *cobra.Command {
	const ptxFile, launcherFile = "kernels.ptx", "kernels.ptx.go"
	var options *codegen.Options
	cmd := &cobra.Command{
		Use:   "generate [flags] [FOLDER]",
		Short: "Compile a Go package's kernels, and write a typed launcher beside them",
		Long: `Compile a Go package's kernels, and write a typed launcher beside them.

It writes ` + ptxFile + ` and ` + launcherFile + ` in FOLDER, by default the current one.
The second embeds the first, and has LoadKernels and a method for each kernel.`,
		Example: `  //go:generate go tool ptxtool generate
  //go:generate go tool ptxtool generate --arch sm_75 --fast-math`,
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(_ *cobra.Command, args []string) error {
			folder := append(args, ".")[0]
			launcher, err := gokernel.Launcher(folder, ptxFile)
			if err != nil {
				return err
			}
			module, err := codegen.CompileGo(folder, nil, *options)
			if err != nil {
				return err
			}
			if err := files.Write(filepath.Join(folder, ptxFile), emit.Module(module)); err != nil {
				return err
			}
			return files.Write(filepath.Join(folder, launcherFile), launcher)
		},
	}
	options = addCompileFlags(cmd)
	addFormatFlag(cmd)
	return cmd
}
