package opt

import (
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// PlainParameters rewrites signatures, and the code on both sides of them, so
// that each field is one aligned ld.param or st.param. Predicates and narrow
// integers widen, fields out of alignment split, and a ByValue parameter of a
// device function becomes its bytes, which the callee puts in an Alloca.
func PlainParameters(m *ssa.Module) {
	a := abi{m: m, plain: map[*ssa.Signature]*ssa.Signature{}}
	for _, f := range m.Funcs {
		a.convert(&f.Signature, f.Kernel)
	}
	for _, f := range m.Funcs {
		if a.concerns(f) {
			a.rewrite(f)
		}
	}
	for _, f := range m.Funcs {
		if plain := a.plain[&f.Signature]; plain != nil {
			f.Signature = *plain
		}
	}
}

type abi struct {
	*ssa.Builder
	m     *ssa.Module
	plain map[*ssa.Signature]*ssa.Signature // nil for one that is plain already
}

// carriers returns the fields in which one field of p travels.
func (a *abi) carriers(p *ssa.Param, field ssa.Field, kernel bool) []ssa.Field {
	size, align := a.m.Size(field.Type), ssa.AlignAt(max(p.Align, 1), field.Offset)
	switch {
	case p.Kind == ssa.ByValue && !kernel:
		size = p.Size
	case p.Kind == ssa.Scalar && field.Type < ssa.I32 && !kernel:
		return []ssa.Field{{Type: ssa.I32}}
	case field.Type == ssa.Pred:
		return []ssa.Field{{Type: ssa.I8, Offset: field.Offset}}
	case p.Kind != ssa.Bytes || int64(align) >= size:
		return []ssa.Field{field}
	}
	var fields []ssa.Field
	for offset, t := range ssa.Chunks(size, align) {
		fields = append(fields, ssa.Field{Type: t, Offset: field.Offset + offset})
	}
	return fields
}

func (a *abi) convert(sig *ssa.Signature, kernel bool) *ssa.Signature {
	if plain, ok := a.plain[sig]; ok {
		return plain
	}
	changed := false
	param := func(p ssa.Param) ssa.Param {
		var fields []ssa.Field
		for _, field := range p.Fields {
			fields = append(fields, a.carriers(&p, field, kernel)...)
		}
		changed = changed || !slices.Equal(fields, p.Fields)
		if p.Fields = fields; p.Kind == ssa.ByValue && !kernel {
			p.Kind = ssa.Bytes
		}
		return p
	}
	plain := &ssa.Signature{}
	for _, p := range sig.Params {
		plain.Params = append(plain.Params, param(p))
	}
	if sig.Result != nil {
		plain.Result = new(param(*sig.Result))
	}
	if !changed {
		plain = nil
	}
	a.plain[sig] = plain
	return plain
}

func (a *abi) changes(v *ssa.Value) bool {
	return (v.Op == ssa.Call || v.Op == ssa.CallIndirect) && a.convert(v.Signature(), false) != nil
}

func (a *abi) concerns(f *ssa.Func) bool {
	for v := range f.Values() {
		if a.plain[&f.Signature] != nil || a.changes(v) {
			return true
		}
	}
	return false
}

func resultOf(sig *ssa.Signature) []ssa.Param {
	if sig.Result == nil {
		return nil
	}
	return []ssa.Param{*sig.Result}
}

func (a *abi) rewrite(f *ssa.Func) {
	plain := a.plain[&f.Signature]
	var args []*ssa.Value
	results := map[*ssa.Value][]*ssa.Value{}
	f.Rewrite(func(b *ssa.Builder, v *ssa.Value) *ssa.Value {
		a.Builder = b
		switch {
		case v.Op == ssa.Arg && plain != nil:
			if args == nil {
				args = a.receive(f.Params, f.Kernel, b.Arguments(plain))
			}
			return args[v.Int]
		case v.Op == ssa.Return && plain != nil:
			v.Args = a.send(resultOf(&f.Signature), v.Args)
		case v.Op == ssa.Extract && results[v.Args[0]] != nil:
			return results[v.Args[0]][v.Int]
		case a.changes(v):
			results[v] = a.call(v)
			return nil
		}
		return v
	})
}

func (a *abi) call(v *ssa.Value) []*ssa.Value {
	sig := v.Signature()
	first := len(v.Args) - len(sig.ArgTypes())
	call := a.Emit(v.Op, ssa.Tuple, append(v.Args[:first:first], a.send(sig.Params, v.Args[first:])...)...)
	if call.Aux = v.Aux; v.Op == ssa.CallIndirect {
		call.Aux = a.plain[sig]
	}
	return a.receive(resultOf(sig), false, a.Extracts(call, a.plain[sig].ResultTypes()))
}

// send turns a value for each field into those that carry them.
func (a *abi) send(params []ssa.Param, values []*ssa.Value) (sent []*ssa.Value) {
	for i := range params {
		p := &params[i]
		for _, field := range p.Fields {
			x, carriers := values[0], a.carriers(p, field, false)
			values = values[1:]
			for _, c := range carriers {
				switch {
				case p.Kind == ssa.ByValue:
					sent = append(sent, a.Load(c.Type, x, c.Offset, ssa.AlignAt(max(p.Align, 1), c.Offset)))
				case len(carriers) > 1:
					sent = append(sent, a.Slice(x, c.Offset-field.Offset, c.Type))
				case c.Type != x.Type:
					sent = append(sent, a.Resize(x, c.Type, field.Signed))
				default:
					sent = append(sent, x)
				}
			}
		}
	}
	return sent
}

// receive is the inverse of send.
func (a *abi) receive(params []ssa.Param, kernel bool, sent []*ssa.Value) (values []*ssa.Value) {
	for i := range params {
		p := &params[i]
		for _, field := range p.Fields {
			carriers := a.carriers(p, field, kernel)
			parts := sent[:len(carriers)]
			sent = sent[len(carriers):]
			switch {
			case p.Kind == ssa.ByValue && !kernel:
				own := a.Alloca(p.Size, max(p.Align, 1))
				for j, c := range carriers {
					a.Store(own, c.Offset, parts[j], ssa.AlignAt(max(p.Align, 1), c.Offset))
				}
				values = append(values, own)
			case len(parts) == 1 && parts[0].Type != field.Type:
				values = append(values, a.Resize(parts[0], field.Type, false))
			default:
				values = append(values, a.Join(field.Type, parts...))
			}
		}
	}
	return values
}
