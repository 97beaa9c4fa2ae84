package diff

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/verify"
)

// side is one of the two programs.
type side struct {
	*verify.Program
	Options
	mnemonics map[mnemonicUse]string
	shapes    map[string]string // each is stored once
	last      body
}

func sideOf(p *verify.Program, options Options) *side {
	return &side{Program: p, Options: options, mnemonics: map[mnemonicUse]string{}, shapes: map[string]string{}}
}

func (s *side) globals() map[string]*verify.Variable {
	named := map[string]*verify.Variable{}
	for _, v := range s.Variables {
		if v.Function == nil && v.Role == verify.Ordinary {
			named[v.Name] = v
		}
	}
	return named
}

func (s *side) functions() map[string]*verify.Function {
	named := map[string]*verify.Function{}
	for _, f := range s.Functions {
		named[f.Name] = f
	}
	return named
}

// The summaries that go-cmp compares. Their fields' names appear in reports.
type (
	header struct {
		Version, Target, Options, Pragmas string
		AddressSize                       int
	}
	variable struct {
		Linkage, Space, Attributes, Type, Pointer string
		Size, Align                               int64
		Values                                    initial
		Addresses                                 []string
	}
	function struct {
		Linkage, Kind, Attributes, Aliasee string
		Results, Parameters                []string
		Directives                         map[string]string
	}
)

// initial is the bytes of an initialiser, without the zeros at its end.
type initial struct{ bytes []byte }

func (a initial) Equal(b initial) bool { return bytes.Equal(a.bytes, b.bytes) }

func (s *side) header() header {
	options := slices.DeleteFunc(slices.Sorted(slices.Values(s.Program.Options)), func(o string) bool { return o == "debug" })
	h := header{Version: s.Version.String(), Target: s.Target.String(), Options: strings.Join(options, ", "), AddressSize: s.AddressBits}
	for _, stmt := range s.Syntax.Stmts {
		if pragma, ok := stmt.(*ast.Pragma); ok {
			h.Pragmas += emit.Stmt(pragma)
		}
	}
	return h
}

func (s *side) variable(v *verify.Variable) variable {
	d := v.Decl
	summary := variable{
		Linkage: v.Linkage, Space: d.Space, Attributes: directives(d.Attributes), Type: d.Vector + s.storedType(v.Type).String(),
		Size: v.Size, Align: v.Align, Values: initial{bytes.TrimRight(v.Init, "\x00")},
	}
	if d.Bank != nil {
		summary.Space += fmt.Sprintf("[%d]", d.Bank.Value)
	}
	if d.Pointer != nil {
		if summary.Pointer = strings.TrimSpace(".ptr " + d.Pointer.Space); d.Pointer.Align != nil {
			summary.Pointer += fmt.Sprintf(" .align %d", d.Pointer.Align.Value)
		}
	}
	if v.Type.IsOpaque() && v.Syntax.Init != nil {
		summary.Attributes += emit.Expr(v.Syntax.Init)
	}
	for _, r := range v.Relocations {
		summary.Addresses = append(summary.Addresses, s.relocation(r))
	}
	return summary
}

func (s *side) relocation(r verify.Relocation) string {
	var name string
	switch {
	case r.Function != nil:
		name = r.Function.Name
	case r.Variable.Function != nil:
		name = fmt.Sprintf("local#%d", slices.Index(declared(r.Variable.Function), r.Variable))
	default:
		name = r.Variable.Name
	}
	if r.Generic {
		name = "generic(" + name + ")"
	}
	return fmt.Sprintf("%d bytes at %d = (%s%+d) >> %d", r.Size, r.Offset, name, r.Addend, r.Shift)
}

// String returns the declaration much as PTX would, without the name.
func (v variable) String() string {
	text := fmt.Sprintf("%s %s %s .align %d %s %s [%d bytes]", v.Linkage, v.Space, v.Attributes, v.Align, v.Type, v.Pointer, v.Size)
	if len(v.Values.bytes)+len(v.Addresses) > 0 {
		text += fmt.Sprintf(" = %x %s", v.Values.bytes, strings.Join(v.Addresses, ", "))
	}
	return strings.Join(strings.Fields(text), " ")
}

func (s *side) parameters(list []*verify.Variable) (texts []string) {
	for _, v := range list {
		texts = append(texts, s.variable(v).String())
	}
	return texts
}

func (s *side) function(f *verify.Function) function {
	summary := function{
		Linkage: f.Linkage, Kind: ".func", Attributes: directives(f.Syntax.Attributes),
		Results: s.parameters(f.Results), Parameters: s.parameters(f.Params), Directives: map[string]string{},
	}
	if f.Kernel {
		summary.Kind = ".entry"
	}
	if !f.Defined {
		summary.Kind += " with no body"
	}
	if f.Aliasee != nil {
		summary.Aliasee = f.Aliasee.Name
	}
	for _, d := range f.Syntax.Directives {
		summary.Directives[d.Name] += directives([]*ast.Directive{d})
	}
	return summary
}

func directives(list []*ast.Directive) string {
	var words []string
	for _, d := range list {
		words = append(words, d.Name)
		for _, arg := range d.Args {
			if n, ok := arg.(*ast.Int); ok {
				arg = ast.Uint(n.Value)
			}
			words = append(words, emit.Expr(arg))
		}
	}
	return strings.Join(words, " ")
}

func compare[T header | variable | function](before, after T) []Detail {
	var r reporter
	cmp.Equal(before, after, cmp.Reporter(&r))
	return r.details
}

// reporter collects go-cmp's findings, whose own text is unstable by design.
type reporter struct {
	path    cmp.Path
	details []Detail
}

func (r *reporter) PushStep(step cmp.PathStep) { r.path = append(r.path, step) }
func (r *reporter) PopStep()                   { r.path = r.path[:len(r.path)-1] }

func (r *reporter) Report(result cmp.Result) {
	if result.Equal() {
		return
	}
	d := Detail{Property: strings.ToLower(r.path[1].(cmp.StructField).Name())}
	if index, ok := r.path.Last().(cmp.SliceIndex); ok {
		oldIndex, newIndex := index.SplitKeys()
		d.Property += fmt.Sprintf("[%d]", max(oldIndex, newIndex))
	}
	before, after := r.path.Last().Values()
	if d.Old, d.New = show(before), show(after); before.IsValid() && before.Type() == reflect.TypeFor[initial]() {
		d = firstDifference(before.Interface().(initial).bytes, after.Interface().(initial).bytes)
	}
	r.details = append(r.details, d)
}

func show(value reflect.Value) string {
	if !value.IsValid() || value.Kind() == reflect.Struct {
		return ""
	}
	if list, ok := value.Interface().([]string); ok {
		return strings.Join(list, ", ")
	}
	return fmt.Sprint(value)
}

func firstDifference(before, after []byte) Detail {
	const shown = 8
	size := max(len(before), len(after))
	before, after = slices.Concat(before, make([]byte, size-len(before))), slices.Concat(after, make([]byte, size-len(after)))
	at := 0
	for before[at] == after[at] {
		at++
	}
	end := min(at+shown, size)
	return Detail{fmt.Sprintf("initial value, from byte %d", at), fmt.Sprintf("% x", before[at:end]), fmt.Sprintf("% x", after[at:end])}
}
