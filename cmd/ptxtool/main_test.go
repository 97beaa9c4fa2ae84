package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"github.com/ptxtool/ptxtool/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"ptxtool": main})
}

// TestScripts runs testdata/script. There $ROOT is the top of the repository,
// "exits N ARGS..." runs ptxtool and wants that status, and "edit FROM TO OLD NEW"
// copies a file with a text replaced.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: testenv.Updating(),
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "edit": edit},
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			return nil
		},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec("ptxtool", args[1:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

func edit(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[2]) {
		ts.Fatalf("%s does not hold %q", args[0], args[2])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(strings.ReplaceAll(text, args[2], args[3])), 0o644))
}

func TestOnlyCommandsThatLeaveTracesCatchInterrupts(t *testing.T) {
	for line, want := range map[string]bool{
		"verify a": false, "explain": false, "diff a b": false, "version": false, "fmt -l a": false, "compile a": false, "compile -o - a": false,
		"fmt -w a": true, "compile -o b a": true, "fuzz": true, "generate": true, "stats a": true, "devices check": true,
	} {
		args := strings.Fields(line)
		root, caught := newRootCommand(args), false
		cmd, _, err := root.Find(args)
		if err != nil {
			t.Fatal(err)
		}
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { caught = cmd.Context().Done() != nil; return nil }
		root.SetArgs(args)
		if err := root.Execute(); err != nil || caught != want {
			t.Errorf("%s: got %v and %v, want %v", line, caught, err, want)
		}
	}
	signal.Reset()
}
