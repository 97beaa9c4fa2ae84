package flow

import (
	"github.com/ptxtool/ptxtool/internal/reuse"
)

// register is what building the SSA form keeps for a register.
type register struct {
	current int32
	writes  int32
	first   int32 // the block of its first write
	blocks  int32 // a list of the blocks that write it
	killed  int32 // the last block seen to write it
	crosses bool  // some block reads it before writing it
	exposed bool  // some read is not dominated by its first write
}

type phi struct{ register, args, next int32 }

// link is an element of a list of blocks.
type link struct{ block, next int32 }

type blockState struct {
	phis     int32 // a list
	frontier int32 // a list: the dominance frontier
	placed   int32 // the last register that was given a phi here
	undoMark int32
}

func (s *SSA) push(list *int32, block int32) {
	if *list == None || s.links[*list].block != block {
		s.links = append(s.links, link{block, *list})
		*list = int32(len(s.links) - 1)
	}
}

// placePhis puts phis at the iterated dominance frontier of the writes, as Cytron
// et al. do, and reports whether that stayed within a linear budget.
func (s *SSA) placePhis(dominators *Tree) bool {
	g := s.graph
	budget := 16*len(s.refs) + 16*len(g.Blocks) + 1<<20
	s.blocks = reuse.Filled(s.blocks, len(g.Blocks), blockState{phis: None, frontier: None, placed: None})
	s.phis, s.args = s.phis[:0], s.args[:0]
	hasFrontiers := false
	for i := range s.registers {
		r := &s.registers[i]
		if !r.crosses || r.first == None || r.writes == 1 && !r.exposed {
			continue
		}
		if !hasFrontiers {
			budget, hasFrontiers = s.findFrontiers(dominators, budget), true
		}
		if budget = s.placePhisOf(int32(i), budget); budget < 0 {
			return false
		}
	}
	return true
}

func (s *SSA) findFrontiers(dominators *Tree, budget int) int {
	for _, join := range dominators.Order {
		for _, block := range s.graph.Blocks[join].Preds {
			for ; dominators.Rank[block] != None && block != dominators.Parent[join] && budget >= 0; block = dominators.Parent[block] {
				list := &s.blocks[block].frontier
				if *list != None && s.links[*list].block == join {
					break
				}
				s.push(list, join)
				budget--
			}
		}
	}
	return budget
}

func (s *SSA) placePhisOf(register int32, budget int) int {
	r := &s.registers[register]
	work := append(s.work[:0], r.first)
	for l := r.blocks; l != None; l = s.links[l].next {
		work = append(work, s.links[l].block)
	}
	for i := 0; i < len(work) && budget >= 0; i++ {
		for l := s.blocks[work[i]].frontier; l != None; l = s.links[l].next {
			block := s.links[l].block
			budget--
			if state := &s.blocks[block]; state.placed != register {
				s.phis = append(s.phis, phi{register, int32(len(s.args)), state.phis})
				state.phis, state.placed = int32(len(s.phis)-1), register
				for range s.graph.Blocks[block].Preds {
					s.args = append(s.args, None)
					budget--
				}
				work = append(work, block)
			}
		}
	}
	s.work = work
	return budget
}
