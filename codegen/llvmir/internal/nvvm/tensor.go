package nvvm

import (
	"fmt"
	"strings"
)

// tensorMultiply covers what follows "tcgen05.mma.", such as "sp.tensor.scale_d"
// (manual 9.7.16.10.9). The last arguments are constants that choose modifiers.
func (c Call) tensorMultiply(rest string) string {
	name, args := words(strings.Split(rest, ".")), cursor(0)
	stationary, sparse := name.accept("ws"), name.accept("sp")
	opcode, operands := "tcgen05.mma", "["+args.take(1)+"], "
	if stationary {
		opcode += ".ws"
	}
	if name.accept("tensor") {
		operands += "[" + args.take(1) + "], " + args.take(1)
	} else if name.accept("shared") {
		operands += args.take(2)
	}
	descriptor, accumulate := ", "+args.take(1), ", "+args.take(1)
	if sparse {
		opcode, operands = opcode+".sp", operands+", ["+args.take(1)+"]"
	}
	if name.accept("scale_d") || name.accept("zero_col_mask") {
		accumulate += ", " + args.take(1)
	}

	var group, kind, collector string
	choose := func(choices string) string {
		operands += fmt.Sprintf("!%d", args)
		args++
		if list := strings.Fields(choices); int(args) <= len(c.Args) && uint64(c.Args[args-1].Value) < uint64(len(list)) {
			return list[c.Args[args-1].Value]
		}
		return "none"
	}
	const groups, kinds = "none 1 2", "f16 tf32 f8f6f4 i8"
	switch {
	case stationary:
		group, kind, collector = "1", choose(kinds), choose("b0 b1 b2 b3")
	case len(name) > 1 && name[1] == "block_scale":
		descriptor += ", [" + args.take(1) + "], [" + args.take(1) + "]"
		group, kind, collector, name = choose(groups), strings.Join(name, "."), "a", nil
	case name.accept("disable_output_lane"):
		lanes := 4
		if group = strings.TrimPrefix(name.next(), "cg"); group == "2" {
			lanes = 8
		}
		descriptor += ", {" + args.take(lanes) + "}"
		kind, collector = choose(kinds), "a"
	default:
		kind, group, collector = choose(kinds), choose(groups), "a"
	}
	use := choose("discard lastuse fill use")
	for _, word := range name {
		kind += "." + word
	}
	return fmt.Sprintf("%s.cta_group::%s.kind::%s.collector::%s::%s %s%s%s", opcode, group, kind, collector, use, operands, descriptor, accumulate)
}
