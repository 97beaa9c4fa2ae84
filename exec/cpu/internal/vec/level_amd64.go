package vec

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
)

// Best returns the highest level that this processor has. GODEBUG=cpu.avx512f=off
// and GODEBUG=cpu.avx2=off lower it.
func Best() Level { return best }

var best = func() Level {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA: // every processor with these has F16C too
		return Portable
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL:
		return AVX512
	}
	return AVX2
}()

func assembled(index int, level Level) Kernel { return assembly[index][level-AVX2] }

// RowMovers returns the one that fills each row with one word, and the one that copies rows.
func RowMovers() [2]RowMover {
	return [...][2]RowMover{{spreadRows, copyRows}, {spreadRowsAVX2, copyRowsAVX2}, {spreadRowsAVX512, copyRowsAVX512}}[Best()]
}

// PermuteWarps gives each lane of each warp the word of the lane that sources names.
func PermuteWarps(to, from unsafe.Pointer, sources *[lanes.Warp]uint32, warps int) {
	if Best() == AVX512 {
		permuteWarpsAVX512(to, from, sources, warps)
	} else {
		permuteWarps(to, from, sources, warps)
	}
}

func gatherWords(register, memory unsafe.Pointer, offsets []uint32, members lanes.Mask) {
	gatherAVX512(register, memory, &offsets[0], &members[0], len(members))
}

func scatterWords(register, memory unsafe.Pointer, offsets []uint32, members lanes.Mask) {
	scatterAVX512(register, memory, &offsets[0], &members[0], len(members))
}

// Prefetch brings near the size bytes that follow size bytes. They need not exist.
func Prefetch(at unsafe.Pointer, size int) { prefetchAVX2(at, size) }

// Play runs a tape on the words of lanes from low up to high.
func Play(registers *Value, steps *Step, low, high int) {
	if Best() != AVX512 {
		play1AVX2(registers, steps, low, high)
		return
	}
	rest := high - (high-low)%4
	if low < rest {
		play4AVX512(registers, steps, low, rest)
	}
	if rest < high {
		play1AVX512(registers, steps, rest, high)
	}
}
