// Package iter stands for the standard package in kernels. Pull needs a scheduler, and is left out.
package iter

// The types of iterators.
type (
	Seq[V any]     func(yield func(V) bool)
	Seq2[K, V any] func(yield func(K, V) bool)
)
