package isa

import (
	"math/rand/v2"
	"testing"
)

func TestEveryFormHasMnemonics(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, form := range Forms("") {
		count := 0
		for text := range form.Mnemonics() {
			if mistake := split(text).Mistake(); mistake != nil {
				t.Errorf("%s: %s: %s", form, text, mistake.Message)
			}
			if count++; count == 20 {
				break
			}
		}
		if count == 0 {
			t.Errorf("%s has no valid mnemonic", form)
		}
		for range 20 {
			if m := split(form.Sample(random)); len(m.Variants()) == 0 && m.Mistake().Message == "" {
				t.Errorf("%s is refused without a reason", m)
			}
		}
	}
}
