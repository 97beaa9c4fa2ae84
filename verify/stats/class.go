package stats

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// Class is a kind of instruction.
type Class string

// The classes.
const (
	Integer         Class = "integer" // arithmetic, logic and comparison
	Float           Class = "float"   // likewise
	Move            Class = "move"
	Conversion      Class = "conversion"
	Memory          Class = "memory"
	Atomic          Class = "atomic"
	Control         Class = "control"
	Synchronization Class = "synchronization"
	Warp            Class = "warp"
	Matrix          Class = "matrix"
	Texture         Class = "texture"
)

var classes = [...]Class{Integer, Float, Move, Conversion, Memory, Atomic, Control, Synchronization, Warp, Matrix, Texture}

func classOf(m *isa.Mnemonic) Class {
	switch m.Opcode {
	case "mov", "selp", "slct":
		return Move
	case "cvt", "cvta", "mapa", "isspacep", "getctarank":
		return Conversion
	case "ld", "ldu", "st", "cp", "prefetch", "prefetchu", "applypriority", "discard", "createpolicy", "multimem", "tensormap",
		"alloca", "stacksave", "stackrestore":
		return Memory
	case "atom", "red":
		return Atomic
	case "bra", "brx", "call", "ret", "exit", "trap", "brkpt", "nanosleep", "pmevent", "setmaxnreg":
		return Control
	case "bar", "barrier", "membar", "fence", "mbarrier", "griddepcontrol", "clusterlaunchcontrol":
		return Synchronization
	case "shfl", "vote", "match", "redux", "elect", "activemask":
		return Warp
	case "mma", "wmma", "wgmma", "tcgen05", "ldmatrix", "stmatrix", "movmatrix":
		return Matrix
	case "tex", "tld4", "txq", "istypep", "suld", "sust", "sured", "suq":
		return Texture
	}
	if slices.ContainsFunc(m.Types, isa.Type.IsFloat) {
		return Float
	}
	return Integer
}
