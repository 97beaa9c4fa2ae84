// Package isa is the instruction table of PTX, with the types, state spaces,
// versions and targets that it speaks of. The verifier checks against it, the
// executor decodes through it, the back end asks it what a target has, and the
// test generators enumerate it.
package isa
