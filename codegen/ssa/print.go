package ssa

import (
	"fmt"
	"strconv"
	"strings"
)

var (
	flagNames = [...]string{
		"nsw", "nuw", "exact", "disjoint", "nonneg", "contract", "reassoc", "nnan", "ninf", "nsz", "arcp", "approx",
		"ftz", "volatile", "invariant", "noalias",
	}
	linkageNames = [...]string{"internal", "visible", "extern", "weak", "discardable", "common"}
	orderNames   = [...]string{"", "relaxed", "acquire", "release", "acq_rel", "seq_cst"}
	scopeNames   = [...]string{"system", "device", "cluster", "block", "thread"}
	updateNames  = [...]string{
		"swap", "add", "sub", "and", "nand", "or", "xor", "smin", "smax", "umin", "umax",
		"fmin", "fmax", "fminimum", "fmaximum", "inc", "dec", "subcond", "subsat",
	}
)

func (c Cond) String() string {
	name := [...]string{"never", "eq", "gt", "ge", "lt", "le", "ne", "always"}[c&(Eq|Ne)]
	switch {
	case c&Unsigned != 0:
		return "u" + name
	case c&Unordered != 0:
		return name + "|nan"
	}
	return name
}

// String returns the module as text, for people and for tests. Nothing reads it back.
func (m *Module) String() string {
	var parts []string
	for _, g := range m.Globals {
		parts = append(parts, fmt.Sprintf("%s %s @%s size %d align %d\n", linkageNames[g.Linkage], g.Space, g.Name, g.Size, g.Align))
	}
	for _, f := range m.Funcs {
		parts = append(parts, f.String())
	}
	return strings.Join(parts, "\n")
}

// String returns the function as text.
func (f *Func) String() string {
	var w strings.Builder
	kind := "func"
	if f.Kernel {
		kind = "kernel"
	}
	fmt.Fprintf(&w, "%s %s @%s(%s)", linkageNames[f.Linkage], kind, f.Name, join(f.ArgTypes(), Type.String))
	if f.Result != nil {
		fmt.Fprintf(&w, " %s", join(f.ResultTypes(), Type.String))
	}
	w.WriteByte('\n')
	for _, b := range f.Blocks {
		fmt.Fprintf(&w, "%s:", b)
		if len(b.Preds) > 0 {
			fmt.Fprintf(&w, " from %s", join(b.Preds, (*Block).String))
		}
		w.WriteByte('\n')
		for _, v := range b.Values {
			fmt.Fprintf(&w, "\t%s\n", v.Definition())
		}
	}
	return w.String()
}

func join[T any](items []T, text func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = text(item)
	}
	return strings.Join(parts, ", ")
}

func (b *Block) String() string { return "b" + strconv.Itoa(int(b.ID)) }

// String returns v as it appears among arguments.
func (v *Value) String() string {
	switch v.Op {
	case Const:
		switch v.Type {
		case Pred:
			return strconv.FormatBool(v.Int != 0)
		case F32, F64:
			return strconv.FormatFloat(v.Float(), 'g', -1, v.Type.Bits())
		}
		return strconv.FormatInt(v.Int, 10)
	case Undef:
		return "undef"
	case Addr, Handle:
		return "@" + v.Aux.(*Global).Name
	case FuncAddr:
		return "@" + v.Aux.(*Func).Name
	}
	return "v" + strconv.Itoa(int(v.ID))
}

// Definition returns the line that defines v.
func (v *Value) Definition() string {
	words := []string{v.Op.String()}
	if v.Type != Void {
		words = []string{v.String(), "=", v.Op.String(), v.Type.String()}
	}
	words = append(words, v.detail(), join(v.Args, (*Value).String))
	if v.Op >= Load && v.Op <= CompareSwap || v.Op == LoadVector || v.Op == StoreVector {
		words = append(words, fmt.Sprintf("offset %d", v.Int))
	}
	if v.Align != 0 {
		words = append(words, fmt.Sprintf("align %d", v.Align))
	}
	if v.Order != NotAtomic {
		words = append(words, orderNames[v.Order], scopeNames[v.Scope])
	}
	for i, name := range flagNames {
		if v.Has(1 << i) {
			words = append(words, name)
		}
	}
	if v.Op.IsTerminator() && len(v.Block.Succs) > 0 {
		words = append(words, "->", join(v.Block.Succs, (*Block).String))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func (v *Value) detail() string {
	switch v.Op {
	case Arg, Extract, Alloca, ParamAddr:
		return strconv.FormatInt(v.Int, 10)
	case Special:
		return Register(v.Int).String()
	case InSpace:
		return Space(v.Int).String()
	case Cmp:
		return v.Cond().String()
	case Atomic:
		return updateNames[v.Update]
	case Call:
		return "@" + v.Aux.(*Func).Name
	case Asm:
		return strconv.Quote(v.Aux.(*Template).Text)
	case Switch:
		return "[" + join(v.Aux.([]Case), func(c Case) string { return fmt.Sprintf("%d: %s", c.Value, v.Block.Succs[c.Succ]) }) + "]"
	}
	return ""
}
