package nvvm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// conversion covers "f2i.rn.ftz" and "ff.to.e4m3x2.rn.relu".
func conversion(name string) string {
	from, rest, ok := strings.Cut(name, ".to.")
	if !ok {
		from, rest, _ = strings.Cut(name, "2")
	}
	to, modifiers, _ := strings.Cut(rest, ".")
	source, result := converted(from), converted(to)
	rounding, others, _ := strings.Cut(cmp.Or(modifiers, "rn"), ".")
	if !strings.ContainsAny(result, "fe") {
		rounding += "i"
	}
	if others != "" {
		others = "." + others
	}
	if result != "" && result[0] == 'e' && !strings.Contains(others, "satfinite") {
		others += ".satfinite" // which PTX demands for the 8-bit formats
	}
	cvt := "cvt." + rounding + others + "." + result + "." + source
	switch {
	case source == "" || result == "":
		return ""
	case from == "f32x4":
		return cvt + " =, {@0..3}, @4"
	case result == "e2m1x2": // LLVM has no 8-bit registers
		return "{\n.reg .b8 pair;\n" + cvt + " pair, @0..;\ncvt.u16.u8 =, pair;\n}"
	case source == "e2m1x2":
		return "{\n.reg .b8 pair;\ncvt.u8.u16 pair, @0;\n" + cvt + " =, pair;\n}"
	}
	return cvt + " =, @0.."
}

func converted(name string) string {
	switch name {
	case "f", "ff", "f32x4":
		return "f32"
	case "d":
		return "f64"
	case "h":
		return "f16"
	case "bf":
		return "bf16"
	case "i":
		return "s32"
	case "ui":
		return "u32"
	case "ll":
		return "s64"
	case "ull":
		return "u64"
	}
	return name
}

// words is the rest of a name, which is taken apart from the front.
type words []string

func (w *words) accept(word string) bool {
	if len(*w) == 0 || (*w)[0] != word {
		return false
	}
	*w = (*w)[1:]
	return true
}

func (w *words) next() (word string) {
	if len(*w) > 0 {
		word, *w = (*w)[0], (*w)[1:]
	}
	return word
}

// geometry returns PTX's word for it, and how many coordinates it has without an array's index.
func (w *words) geometry() (name string, rank, layers int) {
	name = w.next()
	rank = min(slices.Index([]string{"1d", "2d", "3d", "cube"}, name)+1, 3)
	if w.accept("array") {
		return "a" + name, rank, 1
	}
	return name, rank, 0
}

// cursor hands out the arguments of a pattern in turn.
type cursor int

func (c *cursor) take(n int) string {
	*c += cursor(n)
	return fmt.Sprintf("@%d..%d", int(*c)-n, int(*c)-1)
}

// vector repeats the last of three, since PTX's vectors have 1, 2 or 4 elements.
func (c *cursor) vector(n int) string {
	if text := c.take(n); n != 3 {
		return "{" + text + "}"
	}
	return fmt.Sprintf("{@%d..%d, @%[2]d}", int(*c)-3, int(*c)-1)
}

// texture covers "tex.unified.2d.array.grad.v4f32.f32" and "tld4.r.2d.v4s32.f32".
func texture(name words) string {
	var args cursor
	opcode, handles := name.next(), 2
	if name.accept("unified") {
		handles = 1
	}
	if opcode == "tld4" {
		opcode += "." + name.next()
	}
	geometry, rank, layers := name.geometry()
	operands := "[" + args.take(handles) + ", " + args.vector(layers+rank) + "]"
	if name.accept("level") {
		opcode, operands = opcode+".level", operands+", "+args.take(1)
	} else if name.accept("grad") {
		opcode, operands = opcode+".grad", operands+", "+args.vector(rank)+", "+args.vector(rank)
	}
	return opcode + "." + geometry + ".v4." + strings.TrimPrefix(strings.Join(name, "."), "v4") + " {=}, " + operands
}

// surface covers "suld.2d.v2i32.clamp" and "sust.b.1d.array.i8.trap".
func surface(name words) string {
	var args cursor
	opcode, format := name.next(), "b"
	if opcode == "sust" {
		format = name.next()
	}
	geometry, rank, layers := name.geometry()
	lanes, bits, _ := strings.Cut(name.next(), "i")
	if lanes != "" {
		geometry += "." + lanes
	}
	mnemonic := opcode + "." + format + "." + geometry + ".b" + bits + "." + strings.Join(name, ".")
	address := "[" + args.take(1) + ", " + args.vector(layers+rank) + "]"
	if opcode == "suld" {
		return mnemonic + " {=}, " + address
	}
	return fmt.Sprintf("%s %s, {@%d..}", mnemonic, address, args)
}

// tensorCopy covers what follows "cp.async.bulk.tensor.", such as "g2s.im2col.3d".
func (c Call) tensorCopy(rest string) string {
	name := words(strings.Split(rest, "."))
	direction, operation, cta := name.next(), "", name.accept("cta")
	if direction == "reduce" {
		operation = "." + name.next()
	}
	if len(name) < 2 || len(name[len(name)-1]) != 2 {
		return ""
	}
	dims, mode := name[len(name)-1], strings.Join(name[:len(name)-1], "::")
	rank, offsets := int(dims[0]-'0'), 0
	switch {
	case strings.HasSuffix(mode, "4"): // gather4 and scatter4
		rank = 5
	case strings.HasPrefix(mode, "im2col::w"):
		offsets = 2
	case mode == "im2col" && (direction == "s2g" || direction == "reduce"):
		mode = "im2col_no_offs"
	case mode == "im2col":
		offsets = rank - 2
	}
	tensor := func(first int) (address, more string) {
		args := cursor(first)
		if address = "[" + args.take(1) + ", {" + args.take(rank) + "}]"; offsets > 0 {
			more = ", {" + args.take(offsets) + "}"
		}
		return address, more
	}
	const hint, policy = "?-1(.L2::cache_hint) ", "?-1(, @-2)"
	switch direction {
	case "prefetch":
		address, more := tensor(0)
		return "cp.async.bulk.prefetch.tensor." + dims + ".L2.global." + mode + hint + address + more + policy
	case "s2g", "reduce":
		address, _ := tensor(1)
		opcode := strings.TrimSuffix("cp."+direction, ".s2g")
		return opcode + ".async.bulk.tensor." + dims + ".global.shared::cta" + operation + "." + mode + ".bulk_group" + hint + address + ", [@0]" + policy
	case "g2s":
		address, more := tensor(2)
		operands := "[@0], " + address + ", [@1]" + more
		if cta {
			return "cp.async.bulk.tensor." + dims + ".shared::cta.global." + mode + completeBytes + hint + operands + policy
		}
		return "cp.async.bulk.tensor." + dims + ".shared::cluster.global." + mode + completeBytes + c.multicast(operands)
	}
	return ""
}

// multicast ends a copy to a cluster. Since LLVM 21 a number of blocks follows its two flags.
func (c Call) multicast(operands string) string {
	flags, group := -2, ""
	if n := len(c.Args); n > 0 && c.Args[n-1].Type != ssa.Pred {
		flags, group = -3, fmt.Sprintf("?-1(.cta_group::%d)", c.Args[n-1].Value)
	}
	return fmt.Sprintf("?%d(.multicast::cluster)%s?%d(.L2::cache_hint) %s?%[1]d(, @%[5]d)?%[3]d(, @%[6]d)",
		flags, group, flags+1, operands, flags-2, flags-1)
}
