package files

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// InOrder calls work for the jobs in parallel, and hands the results to use in
// the order of the jobs. Few results wait at any time. It stops at the first
// error, and returns only when no call of work is still running.
func InOrder[Job, T any](ctx context.Context, jobs []Job, work func(Job) T, use func(T) error) error {
	if len(jobs) == 1 {
		return use(work(jobs[0])) // starts no thread
	}
	group, ctx := errgroup.WithContext(ctx)
	workers := runtime.GOMAXPROCS(0)
	group.SetLimit(workers + 1)
	results := make(chan chan T, 8*workers)
	group.Go(func() error {
		for result := range results {
			if err := use(<-result); err != nil {
				return err
			}
		}
		return nil
	})
	var stopped error
	for i := 0; i < len(jobs) && stopped == nil; i++ {
		result := make(chan T, 1)
		select {
		case results <- result:
			group.Go(func() error { result <- work(jobs[i]); return nil })
		case <-ctx.Done():
		}
		stopped = context.Cause(ctx)
	}
	close(results)
	if err := group.Wait(); err != nil {
		return err
	}
	return stopped
}
