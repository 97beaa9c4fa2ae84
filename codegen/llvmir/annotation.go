package llvmir

import (
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/ir"
)

// annotation is one key and value of !nvvm.annotations.
type annotation struct {
	key   string
	value int
}

func (t *translator) readAnnotations() {
	for _, entry := range t.m.Named("nvvm.annotations") {
		items := t.m.Items(entry.Node)
		if len(items) == 0 || items[0].Value.Type == nil {
			continue // it was about something that has since been removed
		}
		g := t.globalOf(&items[0].Value)
		if g == nil || len(items)%2 == 0 {
			t.m.Fail(entry.Pos, Invalid, "an annotation is a global, then pairs of a name and a number")
		}
		s := &t.symbols[g.Index]
		for i := 1; i < len(items); i += 2 {
			values := items[i+1 : i+2]
			if values[0].Node != 0 {
				values = t.m.Items(values[0].Node)
			}
			for _, value := range values {
				s.annotations = append(s.annotations, annotation{items[i].Text, t.itemNumber(value)})
			}
		}
	}
}

func (t *translator) itemNumber(item ir.Item) int {
	if item.Value.Type != nil {
		if n, ok := item.Value.Int(); ok && n >= 0 && n < 1<<31 {
			return int(n)
		}
	}
	t.m.Fail(item.Pos, Invalid, "expected a number from 0 to 2^31")
	return 0
}

// moduleFlag returns a number in !llvm.module.flags, or 0.
func (t *translator) moduleFlag(name string) int {
	for _, entry := range t.m.Named("llvm.module.flags") {
		if items := t.m.Items(entry.Node); len(items) == 3 && items[1].Text == name {
			return t.itemNumber(items[2])
		}
	}
	return 0
}

func (t *translator) isKernel(g *ir.Global) bool {
	for _, a := range t.symbols[g.Index].annotations {
		if a.key == "kernel" && a.value == 1 {
			return true
		}
	}
	return g.Kernel || g.Attrs.Has("nvvm.kernel")
}

func (t *translator) annotateVariable(g *ir.Global, v *ssa.Global) {
	for _, a := range t.symbols[g.Index].annotations {
		switch a.key {
		case "managed":
			v.Managed = true
		case "texture":
			v.Opaque = ssa.Texture
		case "surface":
			v.Opaque = ssa.Surface
		case "sampler":
			v.Opaque = ssa.Sampler
			if g.Defined && g.Init.Kind == ir.Scalar {
				v.Properties = t.samplerProperties(g.Init.Bits)
			}
		}
	}
}

// samplerProperties decodes the constant of an OpenCL sampler as llc does: three
// bits of addressing mode, one that says normalised, and two of filter.
func (t *translator) samplerProperties(bits uint64) (properties [][2]string) {
	modes := [...]string{"wrap", "clamp_to_border", "clamp_to_edge", "wrap", "mirror"}
	mode, filter := bits&7, bits>>4&3
	if mode >= uint64(len(modes)) || filter > 1 {
		t.refuse("sampler constant %#x is not supported", bits)
	}
	for _, axis := range "012" {
		properties = append(properties, [2]string{"addr_mode_" + string(axis), modes[mode]})
	}
	properties = append(properties, [2]string{"filter_mode", [...]string{"nearest", "linear"}[filter]})
	if bits&8 == 0 {
		properties = append(properties, [2]string{"force_unnormalized_coords", "1"})
	}
	return properties
}

// annotateFunc applies both forms of annotation: metadata, and the attributes
// that took its place in LLVM 21.
func (t *translator) annotateFunc(g *ir.Global, f *ssa.Func) {
	l := &f.Launch
	for _, bound := range [...]struct {
		key    string
		axis   string // what joins an axis to the key of an annotation
		fields []int
		field  *int
	}{
		{key: "maxntid", fields: l.MaxThreads[:]}, {key: "reqntid", fields: l.Threads[:]},
		{key: "cluster_dim", axis: "_", fields: l.Cluster[:]},
		{key: "minctasm", field: &l.MinBlocks}, {key: "maxnreg", field: &l.MaxRegisters},
		{key: "maxclusterrank", field: &l.MaxClusterRank}, {key: "cluster_max_blocks", field: &l.MaxClusterRank},
	} {
		if bound.field == nil {
			l.ExplicitCluster = t.readBound(g, bound.key, bound.axis, bound.fields) && bound.axis != ""
			continue
		}
		value := []int{*bound.field}
		t.readBound(g, bound.key, "", value)
		*bound.field = value[0]
	}
	if l.BlocksAreClusters = g.Attrs.Has("nvvm.blocksareclusters"); l.BlocksAreClusters {
		l.ExplicitCluster = false
	}
	for _, a := range t.symbols[g.Index].annotations {
		t.annotateParam(&f.Signature, a)
	}
}

// readBound reads a number or an extent, and reports whether it is given. Axes
// that are left out of an extent are 1.
func (t *translator) readBound(g *ir.Global, key, joint string, values []int) (given bool) {
	if text, ok := g.Attrs.Get("nvvm." + key); ok {
		for i, field := range strings.Split(text, ",") {
			n, err := strconv.ParseUint(strings.TrimSpace(field), 0, 31)
			if err != nil || i >= len(values) {
				t.invalid("attribute nvvm.%s of @%s cannot be %q", key, g.Name, text)
			}
			values[i], given = int(n), true
		}
	}
	for _, a := range t.symbols[g.Index].annotations {
		for i := range values {
			if len(values) == 1 && a.key == key || len(values) == 3 && a.key == key+joint+"xyz"[i:i+1] {
				values[i], given = a.value, true
			}
		}
	}
	if len(values) == 3 && values[0]|values[1]|values[2] != 0 {
		values[0], values[1], values[2] = max(values[0], 1), max(values[1], 1), max(values[2], 1)
	}
	return given
}

func (t *translator) annotateParam(sig *ssa.Signature, a annotation) {
	param := func(i int) *ssa.Param {
		if i < 0 || i >= len(sig.Params) {
			t.invalid("annotation %q names a parameter that is not there", a.key)
		}
		return &sig.Params[i]
	}
	opaque := func(kind ssa.Opaque) {
		p := param(a.value)
		if p.Kind != ssa.Scalar || p.Fields[0].Type != ssa.I64 {
			t.invalid("annotation %q needs a parameter of type i64", a.key)
		}
		p.Opaque = kind
	}
	switch a.key {
	case "align": // the position, counting the result as 0, and the alignment
		p, align := sig.Result, a.value&0xffff
		if a.value>>16 > 0 {
			p = param(a.value>>16 - 1)
		}
		if align == 0 || align&(align-1) != 0 {
			t.invalid("alignment %d is not a power of two", align)
		}
		if p != nil && p.Kind != ssa.Scalar {
			p.Align = align
		}
	case "grid_constant":
		p := param(a.value - 1)
		p.GridConstant = p.Kind == ssa.ByValue
	case "rdoimage":
		opaque(ssa.Texture)
	case "wroimage", "rdwrimage":
		opaque(ssa.Surface)
	case "sampler":
		opaque(ssa.Sampler)
	}
}
