// Package scanner splits PTX into the tokens of PtxLexer.g4. It gives what
// ANTLR's own lexer gives, from a byte DFA generated from the same grammar.
package scanner

// EOF is the Type of the token at the end of the text, as in ANTLR.
const EOF = -1

// Token is a token type of the grammar, and a range of the text.
type Token struct{ Type, Start, End int32 }

var isBlank = [256]bool{' ': true, '\t': true, '\n': true, '\v': true, '\f': true, '\r': true}

// Next returns the first token at or after offset that is not blank.
func Next(text string, offset int32) Token {
	start, size := uint(offset), uint(len(text))
	// A shortcut: the DFA takes these too, as a token of their own.
	for start < size && isBlank[text[start]] {
		start++
	}
	if start >= size {
		return Token{EOF, int32(start), int32(start)}
	}
	state, end := rows[startState+classOf[text[start]]], start+1 // every byte starts some token
	for ; end < size; end++ {
		// While the state stays, no step waits for the one before it.
		if next := rows[state+classOf[text[end]]]; next != state {
			if next == 0 {
				break
			}
			state = next
		}
	}
	if accepted := rows[state+acceptColumn]; accepted != 0 {
		return Token{int32(accepted), int32(start), int32(end)}
	}
	return longestPrefix(text[:end], int(start))
}

// longestPrefix finds the token where the DFA ran past its end, as in "a." or "1e+".
// There always is one, since any byte alone is a token.
func longestPrefix(text string, start int) (longest Token) {
	state := uint16(startState)
	for i := start; i < len(text); i++ {
		state = rows[state+classOf[text[i]]]
		if accepted := rows[state+acceptColumn]; accepted != 0 {
			longest = Token{int32(accepted), int32(start), int32(i + 1)}
		}
	}
	return longest
}
