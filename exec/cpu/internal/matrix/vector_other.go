//go:build !amd64

package matrix

func hasVectors() bool { return false }

func sumRow(*float64, *float32, *number, *int32, *line, int, int, int, int32, int32) {}

func multiplyHalves(_, _, _, _ *[]uint64) bool { return false }
