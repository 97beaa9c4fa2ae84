package gate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// tolerance says how much a figure may grow. The zero tolerance allows no growth.
type tolerance struct {
	amount  float64 // infinite for any growth
	percent bool
}

func (b *Baseline) tolerance(f figure) tolerance {
	if t, set := b.tolerances[f]; set {
		return t
	}
	switch f {
	case instructions, registers, executed:
		return tolerance{5, true}
	case constant, parameters, barriers:
		return tolerance{amount: math.Inf(1)}
	}
	return tolerance{}
}

// allows takes growth up to an amount, and short of a percentage.
func (t tolerance) allows(old, now int64) bool {
	growth := float64(now - old)
	if t.percent && growth > 0 {
		return growth*100 < t.amount*float64(old)
	}
	return growth <= t.amount
}

func (t tolerance) String() string {
	text := strconv.FormatFloat(t.amount, 'f', -1, 64)
	switch {
	case math.IsInf(t.amount, 1):
		return "any"
	case t.percent:
		return text + "%"
	}
	return text
}

// SetTolerance says how much a figure, such as "registers", may grow: by an
// amount such as "2", by less than a share such as "10%", or by "any".
func (b *Baseline) SetTolerance(name, amount string) error {
	f := figure(name)
	if !slices.Contains(tolerated(), f) {
		return fmt.Errorf("there is no figure %q: want one of %v", name, tolerated())
	}
	t := tolerance{amount: math.Inf(1)}
	if amount != "any" {
		number, percent := strings.CutSuffix(amount, "%")
		value, err := strconv.ParseFloat(number, 64)
		if err != nil || !(value >= 0) || math.IsInf(value, 0) {
			return fmt.Errorf("the tolerance %q is not a number, a percentage or \"any\"", amount)
		}
		if f.isHeader() && value != 0 {
			return fmt.Errorf("the tolerance of %s is 0 or \"any\"", f)
		}
		t = tolerance{value, percent}
	}
	if b.tolerances == nil {
		b.tolerances = map[figure]tolerance{}
	}
	b.tolerances[f] = t
	return nil
}
