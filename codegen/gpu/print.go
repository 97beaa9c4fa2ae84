package gpu

import "fmt"

// Printf prints as fmt.Printf does, to the launch's standard output.
//
// On a device the format is a constant, and the arguments hold at most 32 numbers,
// booleans, strings and pointers, alone or in arrays and structs. The verbs are %v %d
// %x %X %o %c %e %E %f %F %g %G %t %s and %p, with flags, width and precision. A
// float under %v or %g has 6 digits unless a precision is given, infinities and NaN
// are spelled as in C, a string that is not constant is cut at 255 bytes, widths
// count bytes, and no String or Error method is called.
//
//ptx:builtin printf
func Printf(format string, args ...any) { fmt.Fprintf(self().block.Output(), format, args...) }
