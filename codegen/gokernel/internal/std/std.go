// Package std holds the source of the standard packages as kernels see them.
//
// Each folder is an ordinary package, with the names of the one that it stands for.
// A function marked //ptx:builtin is an operation of the compiler, and its body
// only says what that means.
package std

import "embed"

// Source has a folder for each package, named after the end of its import path.
//
//go:embed atomic/atomic.go bits/bits.go cmp/cmp.go iter/iter.go runtime/runtime.go
//go:embed math/bessel.go math/const.go math/erf.go math/exact.go math/exp.go math/gamma.go math/log.go math/pair.go math/trig.go
var Source embed.FS
