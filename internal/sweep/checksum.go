package sweep

import (
	"context"
	"errors"
	"hash/crc32"
	"slices"

	"github.com/ptxtool/ptxtool/exec"
)

// Checksum stands for what a device gave in one case, where that device is not at hand.
type Checksum struct {
	Case          string
	Input, Result uint32
}

// Checksums runs the cases on one device.
func Checksums(ctx context.Context, device exec.Device, options Options) ([]Checksum, error) {
	cases := options.trials()
	sums, failures := make([]Checksum, len(cases)), make([]error, len(cases))
	err := options.run(ctx, cases, []exec.Device{device}, func(i int, o outcome) {
		if failures[i] = o.err; o.err == nil {
			sums[i] = cases[i].checksum(o.input, o.results[0])
		}
	})
	return sums, errors.Join(err, errors.Join(failures...))
}

// checksum leaves out the results that are approximate.
func (c *trial) checksum(input, results []byte) Checksum {
	if c.isApproximate() {
		results = slices.Clone(results)
		for thread := range c.threads {
			if !c.isSpecial(c.sources(input, thread), 0) {
				clear(results[8*thread:][:8])
			} else if c.Types[0].IsPacked() {
				clear(results[8*thread:][2:8])
			}
		}
	}
	return Checksum{c.Instruction, crc32.ChecksumIEEE(input), crc32.ChecksumIEEE(results)}
}
