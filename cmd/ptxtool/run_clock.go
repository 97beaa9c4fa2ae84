package main

import (
	"io"
	"sync"
	"time"

	"github.com/spf13/cobra"
)

// clock shows on a terminal how long a kernel has been running, until the kernel prints.
type clock struct {
	out   io.Writer
	mutex sync.Mutex
	line  *progress // nil once stopped
}

func startClock(cmd *cobra.Command, out io.Writer) *clock {
	c, start := &clock{out: out, line: newProgress(cmd, 0)}, time.Now()
	var tick func()
	tick = func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if c.line != nil {
			c.line.show("the kernel has been running for %v", time.Since(start).Round(time.Second))
			time.AfterFunc(time.Second, tick)
		}
	}
	time.AfterFunc(time.Second, tick)
	return c
}

func (c *clock) stop() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.line != nil {
		c.line.clear()
		c.line = nil
	}
}

// Write passes on what the kernel prints.
func (c *clock) Write(text []byte) (int, error) {
	c.stop()
	return c.out.Write(text)
}
