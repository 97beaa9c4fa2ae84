package flow

import "github.com/ptxtool/ptxtool/verify"

// mention is a read of a register, or a write that surely replaces its value.
type mention struct {
	at    int32 // the instruction
	kills bool
}

// PeakLive returns the largest total weight of registers that hold a needed
// value at one time. It follows each register back from its reads, so it takes
// time in proportion to the live ranges.
func (g *Graph) PeakLive(weight func(verify.Register) int) int {
	l := liveness{
		Graph: g, change: make([]int, len(g.Function.Code)+1),
		liveIn: make([]int32, len(g.Blocks)), liveOut: make([]int32, len(g.Blocks)), lastKill: make([]kill, len(g.Blocks)),
	}
	for register, mentions := range g.mentions() {
		if l.stamp, l.weight = int32(register+1), weight(g.Function.Registers[register]); l.weight > 0 {
			l.follow(mentions)
		}
	}
	live, peak := 0, 0
	for _, change := range l.change {
		live += change
		peak = max(peak, live)
	}
	return peak
}

// mentions lists them for each register, in order, with an instruction's reads before its writes.
func (g *Graph) mentions() [][]mention {
	lists := make([][]mention, len(g.Function.Registers))
	var note func(operands []verify.Operand, flag verify.OperandFlags, m mention)
	note = func(operands []verify.Operand, flag verify.OperandFlags, m mention) {
		for i := range operands {
			if o := &operands[i]; o.Kind == verify.Reg && o.Is(flag) {
				lists[o.Index] = append(lists[o.Index], m)
			} else {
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
			lists[in.Guard] = append(lists[in.Guard], mention{at: int32(i)})
		}
	}
	return lists
}

// liveness works on one register at a time. An entry of a per-block table holds
// for that register if it bears the register's stamp.
type liveness struct {
	*Graph
	stamp           int32
	weight          int
	liveIn, liveOut []int32
	lastKill        []kill
	change          []int // how the live weight before each instruction differs from that before the last
}

type kill struct{ stamp, at int32 }

func (l *liveness) follow(mentions []mention) {
	var work []int32
	for _, m := range mentions {
		if b := l.BlockOf[m.at]; m.kills {
			l.lastKill[b] = kill{l.stamp, m.at}
		} else if l.lastKill[b].stamp != l.stamp && l.liveIn[b] != l.stamp {
			l.liveIn[b], work = l.stamp, append(work, b)
		}
	}
	for i := 0; i < len(work); i++ {
		for _, b := range l.Blocks[work[i]].Preds {
			if l.liveOut[b] == l.stamp {
				continue
			}
			l.liveOut[b] = l.stamp
			l.cover(l.tail(b), l.Blocks[b].End)
			if l.lastKill[b].stamp != l.stamp && l.liveIn[b] != l.stamp {
				l.liveIn[b], work = l.stamp, append(work, b)
			}
		}
	}
	// What is left is the reads before the tails of the blocks that it leaves live.
	covered := int32(0)
	for _, m := range mentions {
		if b := l.BlockOf[m.at]; !m.kills && (l.liveOut[b] != l.stamp || m.at < l.tail(b)) {
			l.cover(max(covered, l.Blocks[b].Start), m.at+1)
		}
		covered = m.at + 1
	}
}

// tail returns the first instruction of a block after its last kill.
func (l *liveness) tail(block int32) int32 {
	if last := l.lastKill[block]; last.stamp == l.stamp {
		return last.at + 1
	}
	return l.Blocks[block].Start
}

// cover notes that the register is live before each of the instructions [from, to).
func (l *liveness) cover(from, to int32) {
	l.change[from] += l.weight
	l.change[to] -= l.weight
}
