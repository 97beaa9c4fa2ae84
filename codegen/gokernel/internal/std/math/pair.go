package math

// pair is the sum of two floats, which carries about 104 bits. Products are
// converted explicitly, which stops a host's compiler from fusing them.
type pair struct{ hi, lo float64 }

// sum returns a+b exactly.
func sum(a, b float64) pair {
	hi := a + b
	fromB := hi - a
	return pair{hi, (a - (hi - fromB)) + (b - fromB)}
}

// quickSum is sum where a is zero or no smaller than b.
func quickSum(a, b float64) pair { return pair{a + b, b - ((a + b) - a)} }

// product returns a*b exactly.
func product(a, b float64) pair {
	hi := float64(a * b)
	return pair{hi, FMA(a, b, -hi)}
}

func (p pair) add(q pair) pair {
	s := sum(p.hi, q.hi)
	return quickSum(s.hi, s.lo+(p.lo+q.lo))
}

func (p pair) sub(q pair) pair { return p.add(pair{-q.hi, -q.lo}) }

func (p pair) mul(q pair) pair {
	m := product(p.hi, q.hi)
	return quickSum(m.hi, FMA(p.hi, q.lo, FMA(p.lo, q.hi, m.lo)))
}

func (p pair) times(x float64) pair {
	m := product(p.hi, x)
	return pair{m.hi, FMA(p.lo, x, m.lo)}
}

func (p pair) round() float64 { return p.hi + p.lo }

// horner continues a polynomial in x: it returns (((p*x + a)*x + b)*x + c)*x + d.
func horner(p, x, a, b, c, d float64) float64 { return FMA(FMA(FMA(FMA(p, x, a), x, b), x, c), x, d) }
