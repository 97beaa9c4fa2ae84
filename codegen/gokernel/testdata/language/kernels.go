package language

// Kernels holds, by name, each kernel that records results.
var Kernels = map[string]func(in, out []int64){
	"Atomics":         Atomics,
	"Bits":            Bits,
	"Closures":        Closures,
	"Complex":         Complex,
	"Defer":           Defer,
	"ExactMath":       ExactMath,
	"Floats":          Floats,
	"Halves":          Halves,
	"InlinePTX":       InlinePTX,
	"Interfaces":      Interfaces,
	"Iterators":       Iterators,
	"LargeValues":     LargeValues,
	"Math32":          Math32,
	"Memory":          Memory,
	"Recursion":       Recursion,
	"Signed":          Signed,
	"Slices":          Slices,
	"SmallArrays":     SmallArrays,
	"StandardLibrary": StandardLibrary,
	"Strings":         Strings,
	"Tables":          Tables,
	"Unsafe":          Unsafe,
	"Unsigned":        Unsigned,
	"Warps":           Warps,
}
