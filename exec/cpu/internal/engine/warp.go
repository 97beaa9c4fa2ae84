package engine

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
)

// collect gives one lane its result and its predicate, from the values of the members of its mask.
type collect func(lane int, members uint32, values *[lanes.Warp]uint64) (uint64, bool)

// collective decodes shfl, vote, match, redux and elect. Its op has the value in a, and the mask last.
func (d *decoder) collective() {
	var in []reg
	d.usesWarps = true
	operands := d.in.Operands
	if d.in.Opcode == "elect" {
		in = append(in, zero)
	}
	for i := 1; i < len(operands); i++ {
		in = append(in, d.source(&operands[i]))
	}
	if d.in.Has(".sync") {
		d.meet(in[len(in)-1], in[0], true)
	} else {
		in = append(in, d.constant(math.MaxUint32))
	}
	out := d.dests(&operands[0])
	switch d.in.Opcode {
	case "shfl":
		s := &shuffle{d.modifier(".up", ".down", ".bfly", ".idx")[1], d.shuffles}
		d.shuffles++
		d.emit(op{run: s.run, in: in, out: out, effect: ignores})
	case "vote":
		d.emit(op{run: d.vote(), in: in, out: out})
	case "redux":
		d.emit(op{run: collecting(d.redux(), true), in: in, out: out})
	case "match":
		d.emit(op{run: collecting(d.match(), false), in: in, out: out})
	default:
		d.emit(op{run: collecting(elect, false), in: in, out: out})
	}
}

// collecting runs f for each lane. If alike, lanes with equal masks get equal results.
func collecting(f collect, alike bool) runFunc {
	return func(b *block, o *op) {
		value, masks := b.read(o.a), b.read(o.in[len(o.in)-1])
		for _, r := range o.out {
			b.open(r)
		}
		b.exchange(&value, func(w int, running uint32, seen *minutes) {
			var last uint32
			var result uint64
			var predicate bool
			for i := range lanes.Members(running) {
				lane := w*lanes.Warp + i
				members := uint32(masks.At(lane)) & seen.present
				if members == 0 {
					members = 1 << i
				}
				if members != last || !alike {
					result, predicate = f(i, members, &seen.values)
				}
				b.putResults(o, lane, result, predicate)
				last = members
			}
		})
	}
}

func (b *block) putResults(o *op, lane int, result uint64, predicate bool) {
	if b.reg(o.d).Put(lane, result); len(o.out) > 1 {
		b.reg(o.out[1]).Put(lane, bit(predicate))
	}
}

func (d *decoder) vote() runFunc {
	outcome := func(ballot, _ uint32) uint64 { return uint64(ballot) }
	switch d.modifier(".all", ".any", ".uni") {
	case ".all":
		outcome = func(ballot, members uint32) uint64 { return bit(ballot == members) }
	case ".any":
		outcome = func(ballot, _ uint32) uint64 { return bit(ballot != 0) }
	case ".uni":
		outcome = func(ballot, members uint32) uint64 { return bit(ballot == 0 || ballot == members) }
	}
	general := collecting(func(_ int, members uint32, values *[lanes.Warp]uint64) (uint64, bool) {
		var ballot uint32
		for i := range lanes.Members(members) {
			ballot |= uint32(values[i]&1) << i
		}
		return outcome(ballot, members), false
	}, true)
	return func(b *block, o *op) {
		if mask := b.reg(o.b); mask.Form != vec.Uniform || uint32(mask.Base) != math.MaxUint32 || b.briefed > 0 {
			general(b, o)
			return
		}
		votes, v := b.truth(b.reg(o.a)), b.target(o.d)
		for w := 2 * b.low; w < 2*b.high; w++ {
			v.PutWarp(w, outcome(votes.Warp(w)&b.active.Warp(w), b.active.Warp(w)))
		}
		b.commit(o.d, v)
	}
}

func (d *decoder) redux() collect {
	fold, err := alu.Redux(d.in.Mnemonic)
	d.must(err)
	isFloat := d.dataType().IsFloat()
	return func(_ int, members uint32, values *[lanes.Warp]uint64) (uint64, bool) {
		sum := values[bits.TrailingZeros32(members)]
		if isFloat {
			sum = fold(sum, sum, 0, 0)
		}
		for i := range lanes.Members(members & (members - 1)) {
			sum = fold(sum, values[i], 0, 0)
		}
		return sum, false
	}
}

func (d *decoder) match() collect {
	all, spare := d.in.Has(".all"), 64-d.dataType().Bits()
	return func(lane int, members uint32, values *[lanes.Warp]uint64) (uint64, bool) {
		var equal uint32
		for i := range lanes.Members(members) {
			equal |= uint32(bit((values[i]^values[lane])<<spare == 0)) << i
		}
		if all && equal != members {
			return 0, false
		}
		return uint64(equal), true
	}
}

func elect(lane int, members uint32, _ *[lanes.Warp]uint64) (uint64, bool) {
	leader := bits.TrailingZeros32(members)
	return uint64(leader), leader == lane
}

func runActiveMask(b *block, o *op) {
	v := b.open(o.d)
	for lane := range b.active.All() {
		v.Put(lane, uint64(b.active.Warp(lane/lanes.Warp)))
	}
}

// shuffle is a shfl, by the first letter of its mode.
type shuffle struct {
	mode   byte
	serial int
}

// permutation is how a shuffle last moved the lanes of a warp.
type permutation struct {
	by, clamp, inRange uint64
	sources            [lanes.Warp]uint32
	known              bool
}

// from returns the lane that a lane reads, and whether that is in range (9.7.9.6).
func (s *shuffle) from(lane int, b, c uint64) (int, bool) {
	by, segment := int(b&31), int(c>>8&31)
	low := lane & segment
	limit := low | int(c&31)&^segment
	source := low | by&^segment
	switch s.mode {
	case 'u':
		source = lane - by
	case 'd':
		source = lane + by
	case 'b':
		source = lane ^ by
	}
	if s.mode == 'u' && source < limit || s.mode != 'u' && source > limit {
		return lane, false
	}
	return source, true
}

func (s *shuffle) run(b *block, o *op) {
	value, by, clamp := b.read(o.a), b.read(o.b), b.read(o.c)
	if b.watch != nil && b.watch.tainted {
		b.shuffleMarks(o, func(lane int) int {
			source, _ := s.from(lane%lanes.Warp, by.At(lane), clamp.At(lane))
			return lane&^(lanes.Warp-1) + source
		})
	}
	if by.Form|clamp.Form == vec.Uniform && b.briefed == 0 && b.active.WholeWarps() {
		s.permute(b, o, &value, by.Base, clamp.Base)
		return
	}
	for _, r := range o.out {
		b.open(r)
	}
	b.exchange(&value, func(w int, running uint32, seen *minutes) {
		for i := range lanes.Members(running) {
			lane := w*lanes.Warp + i
			source, inRange := s.from(i, by.At(lane), clamp.At(lane))
			if seen.present>>source&1 == 0 { // the manual leaves this value undefined
				source = i
			}
			b.putResults(o, lane, seen.values[source], inRange)
		}
	})
}

// permute is the usual case: every warp is whole, and moves its values in the same way.
func (s *shuffle) permute(b *block, o *op, value *vec.Value, by, clamp uint64) {
	p := &b.permutations[s.serial]
	if !p.known || p.by != by || p.clamp != clamp {
		*p = permutation{by: by, clamp: clamp, known: true}
		for i := range p.sources {
			source, ok := s.from(i, by, clamp)
			p.sources[i], p.inRange = uint32(source), p.inRange|bit(ok)<<i|bit(ok)<<lanes.Warp<<i
		}
	}
	if value.Form == vec.Uniform {
		b.setUniform(o.d, value.Base)
	} else {
		v, skipped := b.target(o.d), 4*b.first
		vec.PermuteWarps(unsafe.Add(v.Lanes, skipped), unsafe.Add(value.Lanes, skipped), &p.sources, (b.last+1-b.first)/lanes.Warp)
		b.commit(o.d, v)
	}
	if len(o.out) > 1 {
		v := b.target(o.out[1])
		for i := range b.active {
			b.bits(v)[i] = p.inRange
		}
		b.commit(o.out[1], v)
	}
}
