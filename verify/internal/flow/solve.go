package flow

import (
	"math/bits"
	"slices"

	"github.com/ptxtool/ptxtool/internal/reuse"
)

// Solve runs a sparse data-flow analysis to its fixed point. It calls update for
// each phi and for the first write of each instruction, in order, and again
// whenever something that they read has changed. update works out the facts of
// the phi, or of all that the instruction writes, and reports whether they changed.
//
// So that time stays linear, Solve gives up on facts that keep changing, and reports false.
func (s *SSA) Solve(update func(value int32) bool) bool {
	for _, v := range s.definitions {
		update(v)
	}
	s.dirty = reuse.Filled(s.dirty, len(s.Values)/64+1, 0)
	pending := 0
	mark := func(v int32) {
		if word := &s.dirty[v/64]; *word&(1<<(v%64)) == 0 {
			*word |= 1 << (v % 64)
			pending++
		}
	}
	for _, phi := range s.cyclic {
		mark(phi)
	}
	for budget := 32*len(s.Values) + 1<<12; pending > 0; budget -= len(s.dirty)/16 + 1 {
		if budget < 0 {
			return false
		}
		for i := range s.dirty {
			for seen := uint64(0); s.dirty[i]&^seen != 0; budget-- {
				bit := bits.TrailingZeros64(s.dirty[i] &^ seen)
				s.dirty[i] &^= 1 << bit
				seen = 2<<bit - 1
				pending--
				if v := int32(64*i + bit); update(v) {
					for l := s.users(v); l != None; l = s.uses[l].next {
						mark(s.uses[l].user)
					}
				}
			}
		}
	}
	return true
}

// Settled reports whether Solve has the final fact of a value after its first
// visit, because no phi that takes a later value comes before it.
func (s *SSA) Settled(value int32) bool { return len(s.cyclic) == 0 || value < s.cyclic[0] }

// use is an element of a list of the definitions that read another.
type use struct{ user, next int32 }

// definition returns the first value that the instruction of value writes.
func (s *SSA) definition(value int32) int32 {
	if instr := s.Values[value].Instr; instr != None && s.Values[value-1].Instr == instr {
		return s.refs[s.spans[instr].writes].Value
	}
	return value
}

// users returns the head of a list in uses. The lists are made on the first call,
// which a function without loops never makes.
func (s *SSA) users(definition int32) int32 {
	if len(s.firstUse) == 0 {
		s.firstUse, s.uses = reuse.Filled(s.firstUse, len(s.Values), None), slices.Grow(s.uses[:0], len(s.refs))
		first, _ := slices.BinarySearch(s.definitions, s.cyclic[0])
		settled := s.cyclic[0]
		for _, user := range s.definitions[first:] {
			instr := s.Values[user].Instr
			if instr == None {
				for _, arg := range s.Args(user) {
					if arg >= settled {
						s.addUse(arg, user)
					}
				}
				continue
			}
			for _, ref := range s.Reads(instr) {
				if ref.Value >= settled {
					s.addUse(ref.Value, user)
				}
			}
			if s.Values[user].Prior == None {
				continue
			}
			for _, ref := range s.Writes(instr) {
				if prior := s.Values[ref.Value].Prior; prior >= settled {
					s.addUse(prior, user)
				}
			}
		}
	}
	return s.firstUse[definition]
}

func (s *SSA) addUse(value, user int32) {
	head := &s.firstUse[s.definition(value)]
	s.uses = append(s.uses, use{user, *head})
	*head = int32(len(s.uses) - 1)
}

// listDefinitions finds what Solve visits, and the phis that take a later value.
func (s *SSA) listDefinitions() {
	s.definitions, s.cyclic, s.firstUse = slices.Grow(s.definitions[:0], len(s.Values)), s.cyclic[:0], s.firstUse[:0]
	for v := int32(Incoming + 1); int(v) < len(s.Values); v++ {
		switch s.Values[v].Instr {
		case None:
			for _, arg := range s.Args(v) {
				if arg > v {
					s.cyclic = append(s.cyclic, v)
					break
				}
			}
		case s.Values[v-1].Instr:
			continue
		}
		s.definitions = append(s.definitions, v)
	}
}
