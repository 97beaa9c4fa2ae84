package target

import (
	"strconv"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// Suffix returns t as a PTX type. Kind is 's', 'u' or 'b', and applies to integers and pointers.
func (m *Machine) Suffix(kind byte, t ssa.Type) string {
	if t == ssa.Pred || t.IsFloat() {
		return "." + t.String()
	}
	return "." + string(kind) + strconv.Itoa(m.module.Bits(t))
}

// RegisterType returns the type with which a register for t is declared.
func (m *Machine) RegisterType(t ssa.Type) string {
	switch t {
	case ssa.Pred:
		return ".pred"
	case ssa.F32:
		return ".f32"
	case ssa.F64:
		return ".f64"
	}
	return [...]string{".b16", ".b32", ".b64"}[m.module.Bits(t)/32]
}

// MemoryType returns the type with which ld and st move a t.
func (m *Machine) MemoryType(t ssa.Type) string {
	if t.IsFloat() {
		return m.RegisterType(t)
	}
	return m.Suffix('u', t)
}

func (m *Machine) mnemonic(s shape) string {
	switch {
	case s.op.IsIntArithmetic(), s.op == ssa.MulAdd, s.op == ssa.PtrAdd:
		return m.integer(s.op, s.result)
	case s.op.IsFloatArithmetic():
		return m.float(s)
	case s.op >= ssa.Trunc && s.op <= ssa.High:
		return m.conversion(s)
	}
	switch s.op {
	case ssa.SMulWide:
		return "mul.wide" + m.Suffix('s', s.arg)
	case ssa.UMulWide:
		return "mul.wide" + m.Suffix('u', s.arg)
	case ssa.Cmp:
		return m.comparison(s)
	case ssa.Select:
		if s.result != ssa.Pred {
			return "selp" + m.RegisterType(s.result)
		}
	case ssa.Load, ssa.LoadVector:
		return "ld" + m.access(s)
	case ssa.Store, ssa.StoreVector:
		return "st" + m.access(s)
	case ssa.Atomic, ssa.CompareSwap:
		return m.atomic(s)
	case ssa.InSpace:
		return "isspacep" + ssa.Space(s.variant).String()
	case ssa.Fence:
		return m.fence(s)
	case ssa.DynAlloca:
		return "alloca" + m.Suffix('u', s.result)
	}
	return ""
}

// integerOpcodes gives the start of each mnemonic, the kind of its type, and the types it takes.
// An I8 lies in a 16-bit register, and so can take only operations that ignore the upper byte.
var integerOpcodes = [...]struct {
	opcode      string
	kind        byte
	least, most ssa.Type
}{
	ssa.Add: {"add", 's', ssa.I8, ssa.I64}, ssa.Sub: {"sub", 's', ssa.I8, ssa.I64},
	ssa.Mul: {"mul.lo", 's', ssa.I8, ssa.I64}, ssa.MulAdd: {"mad.lo", 's', ssa.I8, ssa.I64},
	ssa.SMulHi: {"mul.hi", 's', ssa.I32, ssa.I64}, ssa.UMulHi: {"mul.hi", 'u', ssa.I32, ssa.I64},
	ssa.SDiv: {"div", 's', ssa.I16, ssa.I64}, ssa.UDiv: {"div", 'u', ssa.I16, ssa.I64},
	ssa.SRem: {"rem", 's', ssa.I16, ssa.I64}, ssa.URem: {"rem", 'u', ssa.I16, ssa.I64},
	ssa.SMin: {"min", 's', ssa.I16, ssa.I64}, ssa.SMax: {"max", 's', ssa.I16, ssa.I64},
	ssa.UMin: {"min", 'u', ssa.I16, ssa.I64}, ssa.UMax: {"max", 'u', ssa.I16, ssa.I64},
	ssa.Abs: {"abs", 's', ssa.I16, ssa.I64},
	ssa.And: {"and", 'b', ssa.Pred, ssa.I64}, ssa.Or: {"or", 'b', ssa.Pred, ssa.I64}, ssa.Xor: {"xor", 'b', ssa.Pred, ssa.I64},
	ssa.Shl:  {"shl", 'b', ssa.I8, ssa.I64},
	ssa.LShr: {"shr", 'u', ssa.I16, ssa.I64}, ssa.AShr: {"shr", 's', ssa.I16, ssa.I64},
	ssa.FunnelLeft: {"shf.l.wrap", 'b', ssa.I32, ssa.I32}, ssa.FunnelRight: {"shf.r.wrap", 'b', ssa.I32, ssa.I32},
	ssa.PopCount: {"popc", 'b', ssa.I32, ssa.I32}, ssa.LeadingZeros: {"clz", 'b', ssa.I32, ssa.I32},
	ssa.ReverseBits: {"brev", 'b', ssa.I32, ssa.I64},
	ssa.PtrAdd:      {"add", 's', ssa.Ptr, ssa.PtrCluster},
}

func (m *Machine) integer(op ssa.Op, t ssa.Type) string {
	row := integerOpcodes[op]
	if t < row.least || t > row.most {
		return ""
	}
	if t == ssa.I8 {
		t = ssa.I16
	}
	return row.opcode + m.Suffix(row.kind, t)
}

func (s shape) ftz() string {
	if s.flags&ssa.FlushToZero != 0 && (s.result == ssa.F32 || s.arg == ssa.F32) {
		return ".ftz"
	}
	return ""
}

var floatOpcodes = [...]string{
	ssa.FAdd: "add", ssa.FSub: "sub", ssa.FMul: "mul", ssa.FDiv: "div", ssa.FMA: "fma.rn", ssa.Sqrt: "sqrt",
	ssa.FMin: "min", ssa.FMax: "max", ssa.FMinimum: "min", ssa.FMaximum: "max", ssa.FNeg: "neg", ssa.FAbs: "abs",
	ssa.Floor: "cvt.rmi", ssa.Ceil: "cvt.rpi", ssa.RoundToZero: "cvt.rzi", ssa.RoundToEven: "cvt.rni", ssa.RoundAway: "",
}

func (m *Machine) float(s shape) string {
	opcode, t := floatOpcodes[s.op], "."+s.result.String()
	switch s.op {
	case ssa.FAdd, ssa.FSub, ssa.FMul:
		// Without a rounding mode, ptxas is free to fuse.
		if s.flags&ssa.Contract == 0 {
			opcode += ".rn"
		}
	case ssa.FDiv, ssa.Sqrt:
		if s.result == ssa.F32 && s.flags&ssa.Approximate != 0 {
			return opcode + ".approx" + s.ftz() + t
		}
		opcode += ".rn"
	case ssa.FMinimum, ssa.FMaximum:
		return opcode + s.ftz() + ".NaN" + t
	case ssa.Floor, ssa.Ceil, ssa.RoundToZero, ssa.RoundToEven:
		return opcode + s.ftz() + t + t
	case ssa.CopySign:
		return "copysign" + t
	case ssa.FRem, ssa.RoundAway:
		return ""
	}
	return opcode + s.ftz() + t
}

func (m *Machine) comparison(s shape) string {
	cond := ssa.Cond(s.variant)
	name := [...]string{"", ".eq", ".gt", ".ge", ".lt", ".le", ".ne", ""}[cond&(ssa.Eq|ssa.Ne)]
	switch {
	case s.arg == ssa.Pred || s.arg == ssa.I8:
		return ""
	case !s.arg.IsFloat():
	case cond == ssa.Unordered:
		name = ".nan"
	case cond == ssa.Eq|ssa.Ne:
		name = ".num"
	case name != "" && cond&ssa.Unordered != 0:
		name += "u"
	}
	switch {
	case name == "":
		return ""
	case cond&ssa.Unsigned != 0:
		return "setp" + name + m.Suffix('u', s.arg)
	}
	return "setp" + name + s.ftz() + m.Suffix('s', s.arg)
}

func (m *Machine) conversion(s shape) string {
	from, to := s.arg, s.result
	switch {
	case from == ssa.Pred || to == ssa.Pred:
		return ""
	case min(from, to) == ssa.I8 && max(from, to) == ssa.BF16:
		return "" // these forms take no byte in a wider register
	case s.op == ssa.Trunc && from == ssa.I16:
		return "mov.b16"
	}
	switch s.op {
	case ssa.Trunc:
		return "cvt" + m.Suffix('u', max(to, ssa.I16)) + m.Suffix('u', from)
	case ssa.ZExt:
		return "cvt" + m.Suffix('u', to) + m.Suffix('u', from)
	case ssa.SExt:
		return "cvt" + m.Suffix('s', to) + m.Suffix('s', from)
	case ssa.SToF:
		return "cvt.rn" + m.Suffix('s', to) + m.Suffix('s', from)
	case ssa.UToF:
		return "cvt.rn" + m.Suffix('u', to) + m.Suffix('u', from)
	case ssa.FToS:
		return "cvt.rzi" + s.ftz() + m.Suffix('s', to) + m.Suffix('s', from)
	case ssa.FToU:
		return "cvt.rzi" + s.ftz() + m.Suffix('u', to) + m.Suffix('u', from)
	case ssa.FConvert:
		return floatConversion(s)
	case ssa.SpaceCast:
		if from == ssa.Ptr {
			return "cvta.to" + to.Space().String() + m.Suffix('u', from)
		}
		return "cvta" + from.Space().String() + m.Suffix('u', to)
	case ssa.Low, ssa.High:
		if to == ssa.I8 {
			return ""
		}
		return "mov" + m.RegisterType(from)
	case ssa.Pack:
		if from == ssa.I8 {
			return ""
		}
	}
	return "mov" + m.RegisterType(m.module.IntType(to))
}

func floatConversion(s shape) string {
	from, to := s.arg, s.result
	types := "." + to.String() + "." + from.String()
	switch {
	case from == ssa.BF16 || from == ssa.F16 && to == ssa.BF16:
		return "" // a shift makes an F32 of a BF16 on every target
	case to == ssa.BF16:
		return "cvt.rn" + types
	case to < from:
		return "cvt.rn" + s.ftz() + types
	}
	return "cvt" + s.ftz() + types
}

var (
	orderings = [...]string{ssa.Relaxed: ".relaxed", ssa.Acquire: ".acquire", ssa.Release: ".release", ssa.AcquireRelease: ".acq_rel", ssa.Sequential: ".sc"}
	scopes    = [...]string{".sys", ".gpu", ".cluster", ".cta", ".cta"}
)

// access returns the modifiers of ld or st.
func (m *Machine) access(s shape) string {
	space := s.arg.Space()
	text := space.String()
	switch {
	case space == ssa.LocalSpace || space == ssa.ConstSpace || space == ssa.ParamSpace:
	case s.order != ssa.NotAtomic:
		text = orderings[s.order] + scopes[s.scope] + text
	case s.flags&ssa.Volatile != 0:
		text = ".volatile" + text
	case s.flags&ssa.Invariant != 0 && space == ssa.GlobalSpace && m.Has("ld.global.nc.u32"):
		text += ".nc"
	}
	if s.variant > 0 {
		text += ".v" + strconv.Itoa(int(s.variant))
	}
	if s.flags&signed != 0 {
		return text + m.Suffix('s', s.result)
	}
	return text + m.MemoryType(s.result)
}

var updates = [...]struct {
	name string
	kind byte
}{
	ssa.AtomicSwap: {".exch", 'b'}, ssa.AtomicAdd: {".add", 'u'},
	ssa.AtomicAnd: {".and", 'b'}, ssa.AtomicOr: {".or", 'b'}, ssa.AtomicXor: {".xor", 'b'},
	ssa.AtomicSMin: {".min", 's'}, ssa.AtomicSMax: {".max", 's'}, ssa.AtomicUMin: {".min", 'u'}, ssa.AtomicUMax: {".max", 'u'},
	ssa.AtomicInc: {".inc", 'u'}, ssa.AtomicDec: {".dec", 'u'}, ssa.AtomicSubSat: {},
}

func (m *Machine) atomic(s shape) string {
	update, t := updates[s.variant], s.result
	if s.op == ssa.CompareSwap {
		update.name, update.kind = ".cas", 'b'
	}
	if update.kind == 'b' {
		t = m.module.IntType(t)
	}
	if update.name == "" || t == ssa.I8 {
		return ""
	}
	if t.IsFloat() && t < ssa.F32 {
		update.name += ".noftz"
	}
	text := "atom"
	if s.order > ssa.Relaxed {
		text += orderings[s.order]
	}
	// An atom without a scope has that of the device.
	if s.scope != ssa.DeviceScope {
		text += scopes[s.scope]
	}
	return text + s.arg.Space().String() + update.name + m.Suffix(update.kind, t)
}

func (m *Machine) fence(s shape) string {
	switch {
	case !m.HasMemoryModel():
		return "membar" + [...]string{".sys", ".gl", ".gl", ".cta", ".cta"}[s.scope]
	case s.order == ssa.Sequential:
		return "fence.sc" + scopes[s.scope]
	case s.order != ssa.Relaxed && m.Has("fence"+orderings[s.order]+scopes[s.scope]):
		return "fence" + orderings[s.order] + scopes[s.scope]
	}
	return "fence.acq_rel" + scopes[s.scope]
}
