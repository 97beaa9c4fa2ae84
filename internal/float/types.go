package float

import "github.com/ptxtool/ptxtool/verify/isa"

// Of returns the format of each lane of t, if that is a signed float.
func Of(t isa.Type) (Format, bool) {
	switch t.Element() {
	case isa.F64:
		return F64, true
	case isa.F32:
		return F32, true
	case isa.TF32:
		return TF32, true
	case isa.F16:
		return F16, true
	case isa.BF16:
		return BF16, true
	case isa.E5M2:
		return E5M2, true
	case isa.E4M3:
		return E4M3, true
	case isa.E3M2:
		return E3M2, true
	case isa.E2M3:
		return E2M3, true
	case isa.E2M1:
		return E2M1, true
	}
	return Format{}, false
}
