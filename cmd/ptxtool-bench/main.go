// Ptxtool-bench times each feature of ptxtool beside its peers, and prints
// Markdown tables. docs/performance.md gives the method.
//
//	go build ./cmd/ptxtool && go run ./cmd/ptxtool-bench
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"

	"github.com/ptxtool/ptxtool/corpus/bench"
)

func main() {
	var opts bench.Options
	flag.StringVar(&opts.Ptxtool, "ptxtool", "./ptxtool", "the `binary` to time")
	flag.IntVar(&opts.Runs, "runs", 5, "how often to run each command")
	flag.Func("only", "time only the job/input pairs that match this `regexp`", func(pattern string) (err error) {
		opts.Only, err = regexp.Compile(pattern)
		return err
	})
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	heading := ""
	err := bench.Run(ctx, opts, func(row bench.Row) {
		if row.Heading() != heading {
			heading = row.Heading()
			fmt.Printf("\n%s\n", heading)
		}
		fmt.Println(row)
	})
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "ptxtool-bench:", err)
		os.Exit(1)
	}
}
