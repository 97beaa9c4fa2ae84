package testenv

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// Property is rapid.Check with a fixed seed, so that every run tries the same
// cases. The flag -rapid.seed picks others.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	seedOnce.Do(func() {
		if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
			_ = seed.Set("1") // a valid number
		}
	})
	rapid.Check(t, property)
}

var seedOnce sync.Once
