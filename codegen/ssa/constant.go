package ssa

// constants holds each Const and Undef of a function once, by open addressing.
// Passes ask for them so often that a map shows in profiles.
type constants struct {
	table []*Value
	count int
}

// slot returns where the value is, or should go.
func (c *constants) slot(op Op, t Type, bits int64) **Value {
	const odd = 0x9e3779b97f4a7c15
	h := (uint64(bits) ^ uint64(bits)>>32 + uint64(t)*odd) * odd >> 32
	for ; ; h++ {
		slot := &c.table[h&uint64(len(c.table)-1)]
		if v := *slot; v == nil || v.Int == bits && v.Type == t && v.Op == op {
			return slot
		}
	}
}

func (c *constants) grow() {
	old := c.table
	c.table = make([]*Value, max(4*len(old), 32))
	for _, v := range old {
		if v != nil {
			*c.slot(v.Op, v.Type, v.Int) = v
		}
	}
}

func (f *Func) intern(op Op, t Type, bits int64) *Value {
	c := &f.constants
	if 2*c.count >= len(c.table) {
		c.grow()
	}
	slot := c.slot(op, t, bits)
	if *slot == nil {
		*slot = f.NewValue(op, t)
		(*slot).Int = bits
		c.count++
	}
	return *slot
}
