// Package wording holds the turns of phrase that the verifier's messages share.
package wording

import (
	"fmt"
	"slices"
	"strings"
)

// Either returns "a, b or c", with the middle of a long list left out.
func Either[T any](choices []T) string {
	const most = 16
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = fmt.Sprint(choice)
	}
	if len(words) > most {
		words = slices.Concat(words[:3], []string{"..."}, words[len(words)-2:])
	}
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
