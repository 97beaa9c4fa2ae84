package sweep

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
)

// Difference is a case on which two devices disagree, with the first value that shows it.
type Difference struct {
	Instruction string
	Count       int    // of values that differ
	Place       string // such as "%r0 of thread 7, with %r1 = 0x3"
	Want, Got   uint64
}

func (d Difference) String() string {
	return fmt.Sprintf("%s: %d values differ: %s is %#x, want %#x", d.Instruction, d.Count, d.Place, d.Got, d.Want)
}

func word(data []byte, i int) uint64 { return binary.LittleEndian.Uint64(data[8*i:]) }

// compare returns one Difference if two results of the case differ.
func (c *trial) compare(buffer, want, got []byte) (found []Difference) {
	if bytes.Equal(want, got) {
		return nil
	}
	for i := range len(want) / 8 {
		x, y := word(want, i), word(got, i)
		if x == y || c.isApproximate() && c.near(c.sources(buffer, i), x, y) {
			continue
		}
		if found == nil {
			found = []Difference{{Instruction: c.Instruction, Place: c.place(buffer, i), Want: x, Got: y}}
		}
		found[0].Count++
	}
	return found
}

// sources returns the inputs of a thread.
func (c *trial) sources(buffer []byte, thread int) []uint64 {
	values := make([]uint64, len(c.inputs))
	for i := range values {
		values[i] = word(buffer, i*c.threads+thread)
	}
	return values
}

// place describes a word of the results.
func (c *trial) place(buffer []byte, i int) string {
	if inMemory := i - len(c.outputs)*c.threads; inMemory >= 0 {
		return fmt.Sprintf("memory at %d, once %#x,", 8*inMemory, word(buffer[c.memoryStart():], inMemory))
	}
	thread := i % c.threads
	parts := []string{fmt.Sprintf("%s of thread %d", c.outputs[i/c.threads].name, thread)}
	for j, value := range c.sources(buffer, thread) {
		if !c.isMatrix() {
			parts = append(parts, fmt.Sprintf("%s = %#x", c.inputs[j].name, value))
		}
	}
	return strings.Join(parts, ", ") + ","
}
