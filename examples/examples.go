// Package examples holds the PTX of the programs in its folders, which
// "ptxtool devices check" runs on a GPU and on the CPU.
package examples

import "embed"

// PTX has a file NAME/kernels.ptx for each example.
//
//go:embed */kernels.ptx
var PTX embed.FS
