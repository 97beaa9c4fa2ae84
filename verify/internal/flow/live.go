package flow

import (
	"math/bits"
	"slices"

	"github.com/ptxtool/ptxtool/verify"
)

// mention is a read of a register, or a write that surely replaces its value.
type mention struct {
	at    int32 // the instruction
	kills bool
}

// PeakLive returns the largest total weight of registers that hold a needed
// value at one time. It follows registers back from their reads, 64 at a time,
// so it visits only the blocks where one of them is live.
func (g *Graph) PeakLive(weight func(verify.Register) int) int {
	l := liveness{
		Graph: g, change: make([]int, len(g.Function.Code)+1),
		blocks: make([]blockLiveness, len(g.Blocks)), pending: make([]uint64, len(g.Blocks)/64+1),
	}
	weights := make([]int, len(g.Function.Registers))
	for i, r := range g.Function.Registers {
		weights[i] = weight(r)
	}
	batch := make([]tracked, 0, 64)
	for register, mentions := range g.mentions(weights) {
		if len(mentions) == 0 {
			continue
		}
		if batch = append(batch, tracked{mentions, weights[register]}); len(batch) == cap(batch) {
			l.follow(batch)
			batch = batch[:0]
		}
	}
	l.follow(batch)
	live, peak := 0, 0
	for _, change := range l.change {
		live += change
		peak = max(peak, live)
	}
	return peak
}

// mentions lists them for each register that has a weight, in order, with an instruction's reads before its writes.
func (g *Graph) mentions(weights []int) [][]mention {
	const usual = 2 // a write and a read
	lists := make([][]mention, len(weights))
	var slab []mention
	add := func(register int32, m mention) {
		if weights[register] == 0 {
			return
		}
		if lists[register] == nil {
			if len(slab) == 0 {
				slab = make([]mention, usual*min(len(weights), 1024))
			}
			lists[register], slab = slab[:0:usual], slab[usual:]
		}
		lists[register] = append(lists[register], m)
	}
	var note func(operands []verify.Operand, flag verify.OperandFlags, m mention)
	note = func(operands []verify.Operand, flag verify.OperandFlags, m mention) {
		for i := range operands {
			if o := &operands[i]; o.Kind == verify.Reg && o.Is(flag) {
				add(o.Index, m)
			} else if o.Elems != nil {
				note(o.Elems, flag, m)
			}
		}
	}
	for i := range g.Function.Code {
		in := &g.Function.Code[i]
		note(in.Operands, verify.Read, mention{at: int32(i)})
		if in.Guard == verify.NoGuard {
			note(in.Operands, verify.Written, mention{at: int32(i), kills: true})
		} else {
			add(in.Guard, mention{at: int32(i)})
		}
	}
	return lists
}

// tracked is a register that liveness follows.
type tracked struct {
	mentions []mention
	weight   int
}

// liveness works on one batch of registers at a time, with a bit for each.
type liveness struct {
	*Graph
	blocks  []blockLiveness
	touched []int32  // the blocks that are not zero
	pending []uint64 // a bit for each block whose predecessors lag behind it
	waiting int      // how many are pending
	top     int32    // none is pending past this
	change  []int    // how the live weight before each instruction differs from that before the last
}

type blockLiveness struct{ in, out, killed uint64 }

func (l *liveness) follow(batch []tracked) {
	for i, r := range batch {
		for _, m := range r.mentions {
			if b := l.BlockOf[m.at]; m.kills {
				l.touch(b).killed |= 1 << i
			} else {
				l.need(b, 1<<i)
			}
		}
	}
	for l.waiting > 0 {
		next := l.takeLast()
		for _, b := range l.Blocks[next].Preds {
			l.touch(b).out |= l.blocks[next].in
			l.need(b, l.blocks[next].in)
		}
	}
	for i, r := range batch {
		l.coverMentions(r, 1<<i)
	}
	var through uint64
	weight := 0
	for _, b := range l.touched {
		// Neighbours differ in few registers.
		now := l.blocks[b].out &^ l.blocks[b].killed
		weight, through = weight+weigh(batch, now&^through)-weigh(batch, through&^now), now
		l.cover(l.Blocks[b].Start, l.Blocks[b].End, weight)
		l.blocks[b] = blockLiveness{}
	}
	l.touched = l.touched[:0]
}

func weigh(batch []tracked, set uint64) (weight int) {
	for ; set != 0; set &= set - 1 {
		weight += batch[bits.TrailingZeros64(set)].weight
	}
	return weight
}

// touch returns the sets of a block, which the caller must leave with a bit set.
func (l *liveness) touch(block int32) *blockLiveness {
	if l.blocks[block] == (blockLiveness{}) {
		l.touched = append(l.touched, block)
	}
	return &l.blocks[block]
}

// need makes those of the registers live on entry to a block that it has not been seen to write.
func (l *liveness) need(block int32, registers uint64) {
	if registers &^= l.blocks[block].killed | l.blocks[block].in; registers == 0 {
		return
	}
	l.touch(block).in |= registers
	if word, bit := &l.pending[block/64], uint64(1)<<(block%64); *word&bit == 0 {
		*word |= bit
		l.waiting, l.top = l.waiting+1, max(l.top, block)
	}
}

// takeLast takes the last pending block, so that registers travel back together.
func (l *liveness) takeLast() int32 {
	word := l.top / 64
	for l.pending[word] == 0 {
		word--
	}
	bit := bits.Len64(l.pending[word]) - 1
	l.pending[word] &^= 1 << bit
	l.waiting, l.top = l.waiting-1, word*64+int32(bit)
	return l.top
}

// coverMentions covers r in the blocks that mention it, but for those that it passes through.
func (l *liveness) coverMentions(r tracked, bit uint64) {
	block, until := int32(-1), int32(0) // r is needed before each instruction up to until; 0 if dead
	finishBlock := func() {
		if until > 0 {
			l.cover(l.Blocks[block].Start, until, r.weight)
		}
	}
	for _, m := range slices.Backward(r.mentions) {
		b := l.BlockOf[m.at]
		if l.blocks[b].out&^l.blocks[b].killed&bit != 0 {
			continue
		}
		if b != block {
			finishBlock()
			if block, until = b, 0; l.blocks[b].out&bit != 0 {
				until = l.Blocks[b].End
			}
		}
		if !m.kills {
			until = max(until, m.at+1)
		} else if until > 0 {
			l.cover(m.at+1, until, r.weight)
			until = 0
		}
	}
	finishBlock()
}

// cover adds weight to what is live before each of the instructions [from, to).
func (l *liveness) cover(from, to int32, weight int) {
	l.change[from] += weight
	l.change[to] -= weight
}
