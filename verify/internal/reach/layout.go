package reach

// Layout is variables one after another, each aligned to a power of two, wherever they start.
type Layout struct {
	before, align, after int64 // the bytes before and from the first variable of the greatest alignment
}

// maxSize keeps sums from overflowing.
const maxSize = 1 << 61

// Add appends a variable.
func (l *Layout) Add(align, size int64) {
	switch {
	case size == 0:
	case align > l.align:
		l.before, l.align, l.after = min(l.before+roundUp(l.after, l.align), maxSize), align, size
	default:
		l.after = min(roundUp(l.after, align)+size, maxSize)
	}
}

// End returns where the variables end, if they are laid out from start.
func (l Layout) End(start int64) int64 { return min(roundUp(start+l.before, l.align)+l.after, maxSize) }

func roundUp(n, align int64) int64 { return (n + max(align, 1) - 1) &^ (max(align, 1) - 1) }
