package gpu

import "fmt"

// Printf prints as fmt.Printf does, to the launch's standard output.
//
// On a device the format is a constant, and there are at most 32 arguments:
// integers, floats, booleans, pointers and constant strings. The verbs are %v %d
// %x %X %o %c %e %E %f %F %g %G %t %s and %p, with flags, width and precision. A
// float under %v or %g has 6 digits unless a precision is given, and infinities
// and NaN are spelled as in C.
//
//ptx:builtin printf
func Printf(format string, args ...any) { fmt.Fprintf(self().block.Output(), format, args...) }
