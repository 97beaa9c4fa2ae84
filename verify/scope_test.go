package verify

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/ptxtool/ptxtool/internal/testenv"
)

func TestSplitShortMatchesSplitNumber(t *testing.T) {
	// The bytes next to the digits, and those that differ from one in a single bit, test the arithmetic.
	other := rapid.SampledFrom([]byte("%r_$zAp/:\x10\xb0\xb9\xff"))
	rest := rapid.SliceOfN(rapid.OneOf(rapid.ByteRange('0', '9'), rapid.ByteRange('0', '9'), other), 0, shortName-1)
	testenv.Property(t, func(t *rapid.T) {
		name := string(append([]byte{other.Draw(t, "first")}, rest.Draw(t, "rest")...))
		var key uint64
		for i := range len(name) {
			key |= uint64(name[i]) << (8 * i)
		}
		if got := shortKey(name); got != key {
			t.Fatalf("shortKey(%q) = %#x, want %#x", name, got, key)
		}
		prefix, number, ok := splitNumber(name)
		if gotPrefix, gotNumber, gotOK := splitShort(key, len(name)); gotPrefix != shortKey(prefix) || gotNumber != number || gotOK != ok {
			t.Fatalf("splitShort(%q) = %#x, %d, %t, want %#x, %d, %t", name, gotPrefix, gotNumber, gotOK, shortKey(prefix), number, ok)
		}
	})
}
