package llvmir

import (
	"fmt"
	"strings"

	"github.com/ptxtool/ptxtool/codegen/llvmir/internal/wide"
	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/ir"
)

func (t *translator) scope(name string) ssa.Scope {
	switch name {
	case "device":
		return ssa.DeviceScope
	case "cluster":
		return ssa.ClusterScope
	case "block":
		return ssa.BlockScope
	case "singlethread":
		return ssa.ThreadScope
	case "":
	default:
		t.refuse("syncscope(%q) is not supported: the scopes are singlethread, block, cluster and device", name)
	}
	return ssa.SystemScope
}

func (t *translator) compareExchange(in *ir.Instr, how access) parts {
	p, expected, x := t.pointer(&in.Args[0]), t.integer(&in.Args[1]), t.integer(&in.Args[2])
	if x.Bits == 128 {
		old := t.compareSwap128(p, expected, x, how)
		return parts{old.Limbs[0], old.Limbs[1], t.b.Compare(ssa.Eq, old, expected)}
	}
	if t.prepare(in.Args[1].Type, &how).runs != nil && in.Args[1].Type.Kind != ir.Pointer {
		t.invalid("cmpxchg cannot take %s", in.Args[1].Type)
	}
	old := t.b.CompareSwap(p, expected.Limbs[0], x.Limbs[0], how.order, how.scope)
	return parts{old, t.b.Cmp(ssa.Eq, old, expected.Limbs[0])}
}

var updateNames = [...]string{
	ssa.AtomicSwap: "xchg", ssa.AtomicAdd: "add", ssa.AtomicSub: "sub", ssa.AtomicAnd: "and", ssa.AtomicNand: "nand",
	ssa.AtomicOr: "or", ssa.AtomicXor: "xor", ssa.AtomicSMin: "min", ssa.AtomicSMax: "max", ssa.AtomicUMin: "umin",
	ssa.AtomicUMax: "umax", ssa.AtomicFMin: "fmin", ssa.AtomicFMax: "fmax", ssa.AtomicFMinimum: "fminimum",
	ssa.AtomicFMaximum: "fmaximum", ssa.AtomicInc: "uinc_wrap", ssa.AtomicDec: "udec_wrap",
	ssa.AtomicSubCond: "usub_cond", ssa.AtomicSubSat: "usub_sat",
}

func (t *translator) update(name string) ssa.Update {
	if name == "fadd" || name == "fsub" {
		name = name[1:]
	}
	for update, known := range updateNames {
		if name == known {
			return ssa.Update(update)
		}
	}
	t.refuse("atomic operation %s is not supported", name)
	return 0
}

func (t *translator) readModifyWrite(in *ir.Instr, how access) parts {
	update, p := t.update(in.Word), t.pointer(&in.Args[0])
	if in.Type.IsInt(128) {
		return t.update128(update, p, t.integer(&in.Args[1]), how).Limbs
	}
	s := t.prepare(in.Type, &how)
	x := t.toCells(s, t.operand(&in.Args[1]))[0]
	old := t.b.One(t.b.Atomic(update, p, x, how.order, how.scope))
	if in.Type.Kind == ir.Pointer {
		return old
	}
	return t.fromCells(s, old)
}

// access128 builds one instruction that reads or writes all of 128 bits. In its text, "old" is
// what it reads, "x" and "y" are the operands, and "$2" is the address.
func (t *translator) access128(text string, p *ssa.Value, how access, operands ...wide.Int) wide.Int {
	if how.order == ssa.Sequential {
		t.b.Fence(how.order, how.scope)
		how.order = ssa.AcquireRelease
	}
	if text[:2] == "ld" && how.order > ssa.Relaxed {
		how.order = ssa.Acquire
	} else if text[:2] == "st" && how.order > ssa.Relaxed {
		how.order = ssa.Release
	}
	order := [...]string{"", ".relaxed", ".acquire", ".release", ".acq_rel"}[how.order]
	scope := [...]string{".sys", ".gpu", ".cluster", ".cta", ".cta"}[how.scope]
	before, after, args := "{\n.reg .b128 old, x, y;\n", ";\n}", parts{t.b.Cast(p, ssa.Generic)}
	for i, operand := range operands {
		before += fmt.Sprintf("mov.b128 %c, {$%d, $%d};\n", 'x'+i, 3+2*i, 4+2*i)
		args = append(args, operand.Limbs...)
	}
	if text[:2] != "st" {
		after = ";\nmov.b128 {$0, $1}, old" + after
	}
	template := &ssa.Template{
		Text:    before + strings.Replace(text, ".", order+scope+".", 1) + after,
		Results: []ssa.Type{ssa.I64, ssa.I64}, Effects: ssa.Reads | ssa.Writes | ssa.Ordered,
	}
	return wide.Int{Limbs: t.b.Asm(template, args...), Bits: 128}
}

func (t *translator) compareSwap128(p *ssa.Value, expected, x wide.Int, how access) wide.Int {
	return t.access128("atom.cas.b128 old, [$2], x, y", p, how, expected, x)
}

func (t *translator) update128(update ssa.Update, p *ssa.Value, x wide.Int, how access) wide.Int {
	if update == ssa.AtomicSwap {
		return t.access128("atom.exch.b128 old, [$2], x", p, how, x)
	}
	ops := [...]ssa.Op{
		ssa.AtomicAdd: ssa.Add, ssa.AtomicSub: ssa.Sub, ssa.AtomicAnd: ssa.And, ssa.AtomicNand: ssa.And, ssa.AtomicOr: ssa.Or,
		ssa.AtomicXor: ssa.Xor, ssa.AtomicSMin: ssa.SMin, ssa.AtomicSMax: ssa.SMax, ssa.AtomicUMin: ssa.UMin, ssa.AtomicUMax: ssa.UMax,
	}
	if int(update) >= len(ops) {
		t.refuse("atomic operation %s on i128 is not supported", updateNames[update])
	}
	old := t.b.Repeat(t.b.Constant(128, 0).Limbs, func(state parts) (parts, *ssa.Value) {
		guess := wide.Int{Limbs: state, Bits: 128}
		next := t.b.Arith(ops[update], guess, x)
		if update == ssa.AtomicNand {
			next = t.b.Arith(ssa.Xor, next, t.b.Constant(128, -1))
		}
		seen := t.compareSwap128(p, guess, next, how)
		return seen.Limbs, t.b.Compare(ssa.Ne, seen, guess)
	})
	return wide.Int{Limbs: old, Bits: 128}
}
