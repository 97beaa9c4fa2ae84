package gokernel

import (
	"go/types"
	"slices"
	"strconv"
	"strings"

	gossa "golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/load"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// intrinsic translates a call of a library function marked //ptx:builtin.
func (f *function) intrinsic(call *gossa.CallCommon, fn *gossa.Function, directive string, args []value) value {
	kind, name, _ := strings.Cut(directive, " ")
	switch kind {
	case "op":
		return value{f.operation(name, f.layout(fn.Signature.Results()).fields[0].Type, slices.Concat(args...))}
	case "special":
		return f.special(name)
	case "relaxed":
		return f.atomic(name, fn, args, ssa.Relaxed)
	case "sequential":
		return f.atomic(name, fn, args, ssa.Sequential)
	case "address":
		return value{f.b.Cast(args[0][0], pick(name == "shared", ssa.SharedSpace, ssa.GlobalSpace))}
	case "check":
		f.check(args[0][0], "index out of range of a view")
	case "fast-math":
		return value{f.b.Bool(f.FastMath && !f.atInit)}
	case "dynamic-shared":
		size := f.b.Resize(f.b.Instr("mov.u32 $0, %dynamic_smem_size;", ssa.I32, 0), ssa.I64, false)
		return value{f.address(f.dynamicShared()), size, size}
	case "printf":
		f.printf(call)
	}
	return nil
}

// operation emits the SSA operation of the given name, and fits its result to a type.
func (f *function) operation(name string, result ssa.Type, args value) *ssa.Value {
	op := ssa.Add
	for op.String() != name {
		op++
	}
	switch {
	case op == ssa.Bitcast:
		return f.b.Convert(op, result, args[0])
	case op.IsShift():
		return f.b.Ternary(op, args[0], args[1], args[2])
	case op.IsIntArithmetic():
		return f.b.Resize(f.b.Emit(op, args[0].Type, args...), result, false)
	}
	return f.b.Emit(op, result, args...)
}

func (f *function) special(name string) (indices value) {
	for register := ssa.ThreadX; register <= ssa.LaneID; register++ {
		if own, _, _ := strings.Cut(register.String(), "."); own == "%"+name {
			indices = append(indices, f.b.Resize(f.b.Special(register), ssa.I64, false))
		}
	}
	return indices
}

func (f *function) atomic(name string, fn *gossa.Function, args []value, order ssa.Ordering) value {
	t, p := elem(fn.Params[0].Type()), args[0][0]
	l := f.layout(t)
	f.check(f.b.CmpConst(ssa.Ne, p, 0), nilDereference)
	var update ssa.Update
	switch name {
	case "load", "store":
		var access *ssa.Value
		if name == "load" {
			access = f.b.Load(l.fields[0].Type, p, 0, l.align)
		} else {
			access = f.b.Store(p, 0, args[1][0], l.align)
		}
		access.Order, access.Scope = order, ssa.DeviceScope
		return pick(name == "load", value{access}, nil)
	case "cas":
		old := f.b.CompareSwap(p, f.b.Bits(args[1][0]), f.b.Bits(args[2][0]), order, ssa.DeviceScope)
		return value{f.b.Convert(ssa.Bitcast, l.fields[0].Type, old)}
	case "swap":
		old := f.b.Atomic(ssa.AtomicSwap, p, f.b.Bits(args[1][0]), order, ssa.DeviceScope)
		return value{f.b.Convert(ssa.Bitcast, l.fields[0].Type, old)}
	case "add":
		update = ssa.AtomicAdd
	case "and":
		update = ssa.AtomicAnd
	case "or":
		update = ssa.AtomicOr
	case "min":
		update = pick(is(t, types.IsFloat), ssa.AtomicFMinimum, pick(isSigned(t), ssa.AtomicSMin, ssa.AtomicUMin))
	case "max":
		update = pick(is(t, types.IsFloat), ssa.AtomicFMaximum, pick(isSigned(t), ssa.AtomicSMax, ssa.AtomicUMax))
	}
	return value{f.b.Atomic(update, p, args[1][0], order, ssa.DeviceScope)}
}

// asm translates a call of a function marked //ptx:asm.
func (f *function) asm(fn *gossa.Function, d *load.Directives, args []value) value {
	template := &ssa.Template{Effects: pick(d.Pure, 0, ssa.AllEffects)}
	for _, field := range f.layout(fn.Signature.Results()).fields {
		template.Results = append(template.Results, field.Type)
	}
	variables := slices.Collect(fn.Signature.Results().Variables())
	if recv := fn.Signature.Recv(); recv != nil {
		variables = append(variables, recv)
	}
	variables = slices.AppendSeq(variables, fn.Signature.Params().Variables())
	var complaint string
	if template.Text, complaint = f.numberOperands(strings.Join(d.Asm, "\n"), variables); complaint != "" {
		f.refuse(f.in, f.Errorf(d.AsmPos, BadDirective, "%s", complaint), d.AsmPos, "")
		return f.zero(fn.Signature.Results())
	}
	return f.b.Asm(template, slices.Concat(args...)...)
}

// numberOperands replaces each $name and #name by the numbers of that variable's scalars.
func (c *compiler) numberOperands(text string, variables []*types.Var) (numbered, complaint string) {
	numbers, next := map[string][]string{}, 0
	for _, v := range variables {
		if c.layout(v.Type()).inMemory {
			return "", "an operand of //ptx:asm has at most " + strconv.Itoa(maxScalars) + " scalars"
		}
		for range c.layout(v.Type()).fields {
			numbers[v.Name()], next = append(numbers[v.Name()], strconv.Itoa(next)), next+1
		}
	}
	for {
		at := strings.IndexAny(text, "$#")
		if at < 0 {
			return numbered + text, ""
		}
		sigil, rest := text[at:at+1], text[at+1:]
		if strings.HasPrefix(text[at:], "$$") {
			numbered, text = numbered+text[:at+2], rest[1:]
			continue
		}
		after := strings.TrimLeftFunc(rest, isNameRune)
		name := rest[:len(rest)-len(after)]
		if name == "" || numbers[name] == nil {
			return "", sigil + name + " is no parameter or named result of the function; write $$ for a dollar sign"
		}
		numbered, text = numbered+text[:at]+sigil+strings.Join(numbers[name], ", "+sigil), after
	}
}
