// Package reference is the lexer that ANTLR generates. Only tests use it, to
// prove that package scanner agrees with it.
package reference
