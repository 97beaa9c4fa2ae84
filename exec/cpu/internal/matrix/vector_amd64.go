package matrix

import "github.com/ptxtool/ptxtool/exec/cpu/internal/vec"

//go:generate go run -C ../vec/gen ./matrix -out ../../matrix/vector_amd64.s

func hasVectors() bool { return vec.Best() >= vec.AVX2 }

// sumRow gives the exact totals of core.pass for a row of terms numbers and count
// panels, each stride bytes long, or else NaN. A place is the offset in a panel
// of the line that a number meets.
//
//go:noescape
func sumRow(sums *float64, addends *float32, row *number, places *int32, panels *line, terms, count, stride int, fraction, least int32)

// multiplyHalves is mma.m16n8k16 of f16 into f32, given the first register of each operand.
// It reports whether the vectors could give every result.
//
//go:noescape
func multiplyHalves(d, a, b, c *[]uint64) (all bool)
