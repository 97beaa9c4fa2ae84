package nvvm

import (
	"fmt"
	"strings"

	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// matrix covers wmma and mma (manual 9.7.14). LLVM's names have PTX's words in
// another order, and leave out the types that follow from the others.
func (c Call) matrix(name string) (string, ssa.Effects) {
	for _, pair := range [...][2]string{
		{"sp.ordered.metadata", "sp::ordered_metadata"}, {"block.scale", "block_scale"}, {".scale.", ".scale_vec::"},
		{"kind.", "kind::"}, {".mx", ".kind::mx"}, {"1x.", "1X."}, {"2x.", "2X."}, {"4x.", "4X."},
	} {
		name = strings.Replace(name, pair[0], pair[1], 1)
	}
	var m matrixName
	for word := range strings.SplitSeq(name, ".") {
		m.add(word)
	}
	if m.k == 0 || len(m.types) == 0 {
		return "", 0
	}
	switch {
	case strings.HasPrefix(m.opcode, "wmma.load"):
		return m.transfer() + " {=}, [@0]" + m.stride, warp | ssa.Reads
	case strings.HasPrefix(m.opcode, "wmma.store") && m.stride != "":
		return m.transfer() + " [@0], {@1..-2}, @-1", barrier
	case strings.HasPrefix(m.opcode, "wmma.store"):
		return m.transfer() + " [@0], {@1..}", barrier
	}
	return m.multiply(len(c.Args)), warp
}

type matrixName struct {
	opcode, layouts, shape, stride string
	options, logic, kind           string // before the types, after them, and before the options
	types                          []string
	m, n, k                        int
}

func (m *matrixName) add(word string) {
	switch {
	case m.opcode == "":
		m.opcode = word
	case word == "mma" || word == "load" || word == "store" || len(word) == 1 || word == "sp" || strings.HasPrefix(word, "sp::"):
		m.opcode += "." + word
	case word == "row" || word == "col":
		m.layouts += "." + word
	case word == "stride":
		m.stride = ", @1"
	case word == "and" || word == "xor" || word == "popc":
		m.logic += "." + word
	case strings.HasPrefix(word, "kind::"):
		m.kind = "." + word
	case elementBits(word) > 0:
		m.types = append(m.types, word)
	case strings.HasPrefix(word, "m"):
		m.shape = "." + word
		if _, err := fmt.Sscanf(word, "m%3dn%3dk%3d", &m.m, &m.n, &m.k); err != nil {
			m.k = 0
		}
	default:
		m.options += "." + word
	}
}

func elementBits(name string) int {
	switch name {
	case "b1":
		return 1
	case "s4", "u4":
		return 4
	case "e4m3", "e5m2", "e3m2", "e2m3", "e2m1", "ue8m0", "ue4m3":
		return 8
	}
	t, _ := isa.ParseType("." + name)
	return t.Bits()
}

func (m *matrixName) transfer() string {
	return m.opcode + ".sync.aligned" + m.layouts + m.shape + m.options + "&s." + strings.Join(m.types, ".")
}

// allTypes returns those of d, a, b and c, and of any scale.
func (m *matrixName) allTypes() []string {
	first, last := m.types[0], m.types[len(m.types)-1]
	switch {
	case len(m.types) >= 4:
		return m.types
	case first == "f16" || first == "f32":
		return []string{first, "f16", "f16", last}
	case first == "bf16" || first == "tf32":
		return []string{"f32", first, last, "f32"}
	case first == "f64":
		return []string{first, first, last, last}
	}
	return []string{"s32", first, last, "s32"}
}

// fragments returns how many registers of each thread hold a and b.
func (m *matrixName) fragments(element string) (a, b int) {
	bits := elementBits(element)
	if strings.Contains(m.kind, "mxf4") {
		bits = 4
	}
	warpBits := 32 * max(bits, 32)
	a, b = m.m*m.k*bits/warpBits, m.n*m.k*bits/warpBits
	switch {
	case element == "f16" && m.opcode == "wmma.mma":
		return 8, 8
	case element == "f16" && m.m == 8: // each quarter of the warp has matrices of its own
		return 2, 2
	case strings.Contains(m.opcode, ".sp"):
		return a / 2, b
	}
	return a, b
}

func (m *matrixName) multiply(argCount int) string {
	var args cursor
	types := m.allTypes()
	a, b := m.fragments(types[1])
	sparse, scaled, extra := strings.Contains(m.opcode, ".sp"), len(types) > 4, 0
	if sparse {
		extra += 2
	}
	if scaled {
		extra += 6
	}
	operands := " {=}, {" + args.take(a) + "}, {" + args.take(b) + "}, {" + args.take(max(argCount-a-b-extra, 1)) + "}"
	if sparse {
		operands += ", " + args.take(2)
	}
	for i := 0; scaled && i < 2; i++ {
		operands += ", " + args.take(1) + ", {" + args.take(2) + "}"
	}
	if m.opcode != "wmma.mma" {
		return m.opcode + ".sync.aligned" + m.shape + m.layouts + m.kind + m.options + "." + strings.Join(types, ".") + m.logic + operands
	}
	if types[1] == "f16" {
		types = []string{types[0], types[3]}
	}
	rounding, saturate := strings.CutSuffix(m.options, ".satfinite")
	if saturate {
		types = append(types, "satfinite")
	}
	return m.opcode + m.logic + ".sync.aligned" + m.layouts + m.shape + rounding + "." + strings.Join(types, ".") + operands
}
