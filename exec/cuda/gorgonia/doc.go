// Package gorgonia binds package cuda to gorgonia.org/cu, for programs that
// already hold its contexts and device pointers.
//
// It is built only with the cuda tag, and needs cgo and the headers of CUDA 12.
// Importing it ends the process at start-up on a machine without a GPU, because
// gorgonia.org/cu does.
package gorgonia
