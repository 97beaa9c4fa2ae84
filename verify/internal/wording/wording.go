// Package wording holds the turns of phrase that the verifier's messages share.
package wording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Either returns "a, b or c", with the middle of a long list left out.
func Either[T any](choices []T) string {
	const most = 20
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = fmt.Sprint(choice)
	}
	if len(words) > most {
		words = slices.Concat(words[:8], []string{"..."}, words[len(words)-2:])
	}
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// DidYouMean names the known word that is nearest to word, or returns "" if none is near.
func DidYouMean(word string, known []string) string {
	const longest = 64
	if len(word) > longest {
		return ""
	}
	best, least := "", 1+max(1, len(word)/3)
	for _, candidate := range known {
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate))
		if distance < least {
			best, least = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return "did you mean " + best + "?"
}

// Brief cuts short a word that would swamp a message.
func Brief(word string) string {
	const longest = 60
	if len(word) > longest {
		return word[:longest] + "..."
	}
	return word
}
