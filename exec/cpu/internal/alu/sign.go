package alu

// Floating-point instructions that need no rounding (manual, 9.7.3 and 9.7.4).

// changeSign is abs and neg.
func changeSign(d *decoder, t floating) Func {
	keep, flip := t.Sign()-1, uint64(0)
	if d.Opcode == "neg" {
		keep, flip = keep|t.Sign(), t.Sign()
	}
	return t.flushing(func(a, _, _, _ uint64) uint64 {
		if t.IsNaN(a) {
			return t.result(t.NaN(), a, 0, 0)
		}
		return a&keep ^ flip
	})
}

func copySign(_ *decoder, t floating) Func {
	return func(a, b, _, _ uint64) uint64 { return a&t.Sign() | t.Abs(b) }
}

func testClass(d *decoder, t floating) Func {
	between := func(low, high uint64) Func {
		return func(a, _, _, _ uint64) uint64 { return bit(t.Abs(a)-low <= high-low) }
	}
	switch d.Choose(".finite", ".infinite", ".number", ".notanumber", ".normal", ".subnormal") {
	case ".finite":
		return between(0, t.Max())
	case ".infinite":
		return between(t.Inf(), t.Inf())
	case ".number":
		return between(0, t.Inf())
	case ".notanumber":
		return between(t.Inf()+1, t.NaN())
	case ".subnormal":
		return between(1, t.MinNormal()-1)
	case ".normal": // which zero is taken to be
		normal := between(t.MinNormal(), t.Max())
		return func(a, _, _, _ uint64) uint64 { return normal(a, 0, 0, 0) | bit(t.Abs(a) == 0) }
	}
	return nil
}

// extremeFloat is min and max.
func extremeFloat(d *decoder, t floating) Func {
	f := extreme(t, d.Opcode == "max", d.Take(".NaN"))
	if pair := f; len(d.op.Sources) == 3 {
		f = func(a, b, c, _ uint64) uint64 { return pair(pair(a, b, 0, 0), c, 0, 0) }
	}
	if signed := f; d.Take(".abs") {
		sign := t.Sign() * bit(d.Take(".xorsign"))
		f = func(a, b, c, _ uint64) uint64 {
			r := signed(t.Abs(a), t.Abs(b), t.Abs(c), 0)
			return r | (a^b)&sign*bit(!t.IsNaN(r))
		}
	}
	return t.flushing(f)
}

func extreme(t floating, greatest, keepNaN bool) Func {
	sign, infinity := t.Sign(), t.Inf()
	// rank orders the numbers, with -0 below +0.
	rank := func(a uint64) int64 { return int64(a&(sign-1) ^ -bit(a&sign != 0)) }
	return func(a, b, _, _ uint64) uint64 {
		badA, badB := a&(sign-1) > infinity, b&(sign-1) > infinity
		switch {
		case badA && badB, keepNaN && (badA || badB):
			return t.result(t.NaN(), b, a, 0)
		case badA, !badB && (rank(b) > rank(a)) == greatest:
			return b & (2*sign - 1)
		}
		return a & (2*sign - 1)
	}
}
