// Package reuse sizes scratch slices that keep their memory from one job to the next.
package reuse

// Resized returns n elements with any values, in the memory of s if that suffices.
func Resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}

// Zeroed is Resized with every element zero.
func Zeroed[T any](s []T, n int) []T {
	if n > cap(s) {
		return Resized(s, n) // new memory is zero, and is best left untouched
	}
	clear(s[:n])
	return s[:n]
}

// Filled is Resized with every element set to value.
func Filled[T any](s []T, n int, value T) []T {
	s = Resized(s, n)
	for i := range s {
		s[i] = value
	}
	return s
}
