package opt

import (
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// maxHoistedLevels is how many loops a value may leave at a time.
const maxHoistedLevels = 16

// HoistInvariants moves each pure value out of the loops that do not change it.
func HoistInvariants(f *ssa.Func) (changed bool) {
	if len(f.Blocks) == 1 {
		return false
	}
	dom := f.Dominators()
	loops := f.Loops(dom)
	for _, b := range f.Blocks {
		if loops.Of(b) == nil {
			continue
		}
		b.Values = slices.DeleteFunc(b.Values, func(v *ssa.Value) bool {
			home := b
			for loop := loops.Of(b); loop != nil && loops.Of(b).Depth-loop.Depth < maxHoistedLevels; loop = loops.Of(home) {
				varies := slices.ContainsFunc(v.Args, func(arg *ssa.Value) bool { return loops.Contains(loop, arg.Block) })
				// What is costly moves only if the loop was sure to compute it.
				sure := home == loop.Header && v.Effects() == 0 && v.Op != ssa.Phi
				outside := dom.Parent(loop.Header)
				if varies || !isCheap(v) && !sure || loops.Of(outside) != loop.Parent {
					break
				}
				home = outside
			}
			if home != b {
				home.InsertBeforeEnd(v)
				changed = true
			}
			return home != b
		})
	}
	return changed
}
