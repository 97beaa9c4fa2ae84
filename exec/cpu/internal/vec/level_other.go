//go:build !amd64

package vec

import (
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
)

// Best returns the highest level that this processor has.
func Best() Level { return Portable }

func assembled(int, Level) Kernel { return nil }

// CopyRows copies rows of size bytes.
func CopyRows(to, from unsafe.Pointer, toStride, fromStride, size, rows int) {
	copyRows(to, from, toStride, fromStride, size, rows)
}

// SpreadRows fills consecutive rows of size bytes, each with one word.
func SpreadRows(to, from unsafe.Pointer, fromStride, size, rows int) {
	spreadRows(to, from, fromStride, size, rows)
}

// PermuteWarps gives each lane of each warp the word of the lane that sources names.
func PermuteWarps(to, from unsafe.Pointer, sources *[lanes.Warp]uint32, warps int) {
	permuteWarps(to, from, sources, warps)
}

var gatherWords, scatterWords Mover

// Prefetch does nothing here.
func Prefetch(unsafe.Pointer, int) {}

// Play is never called at the portable level.
func Play(*Value, *Step, int, int) { panic("a tape needs vector instructions") }
