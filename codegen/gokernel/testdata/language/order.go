package language

type stack struct {
	items [8]int64
	n     int
}

func (s *stack) push(v int64) int64 {
	s.items[s.n] = v
	s.n++
	return v
}

func (s *stack) pop() int64 {
	s.n--
	s.items[s.n]++
	return s.items[s.n]
}

func (s stack) plus(v int64) int64 { return int64(s.n)*100 + v }

func (s *stack) both() (int, int64) { return s.n, s.pop() }

// Order depends on what Go leaves open, and its compiler always does alike.
//
//ptx:kernel
func Order(in, out []int64) {
	r := begin(in, out)
	total := r.x
	bump := func() int64 { total += r.y | 1; return total }
	a := total + bump()
	b, c := total*3, bump()
	var (
		d    = total
		e, f = total, bump()
	)
	total = total - bump() + total*bump()
	total -= bump()
	put(&r, a, b, c, d, e, f, total, bump(), total)
	pair, list := [2]int64{total, bump()}, []int64{total, bump(), min(total, 5), bump()}
	put(&r, pair[:]...)
	put(&r, list...)
	put(&r, double(total)+bump(), (&cell{value: total}).value+bump(), total+func() int64 { return bump() }())
	if g := total; g < bump() == (total < bump()) {
		put(&r, g)
	}
	switch total {
	case bump():
		put(&r, 1)
	}

	var s stack
	s.items[s.n] = s.push(r.x) + s.push(r.y) + s.push(3) + s.push(4) + s.push(5)
	n, top := s.both()
	put(&r, int64(n), top, s.items[s.n-1]+s.pop(), s.plus(s.pop()), int64(len(s.items[:s.n]))+s.pop())
	put(&r, s.items[:]...)
}
