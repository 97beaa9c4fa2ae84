//go:build !amd64

package vec

import (
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
)

// Best returns the highest level that this processor has.
func Best() Level { return Portable }

func assembled(int, Level) Kernel { return nil }

// RowMovers returns the one that fills each row with one word, and the one that copies rows.
func RowMovers() [2]RowMover { return [2]RowMover{spreadRows, copyRows} }

// PermuteWarps gives each lane of each warp the word of the lane that sources names.
func PermuteWarps(to, from unsafe.Pointer, sources *[lanes.Warp]uint32, warps int) {
	permuteWarps(to, from, sources, warps)
}

var gatherWords, scatterWords Mover

// Prefetch does nothing here.
func Prefetch(unsafe.Pointer, int) {}

// Play is never called at the portable level.
func Play(*Value, *Step, int, int) { panic("a tape needs vector instructions") }
