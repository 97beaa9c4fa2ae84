package flow

import (
	"cmp"
	"slices"
)

// Block is a basic block, in the order that Order gave.
type Block struct {
	Steps      []Step
	Successors []int32
}

// Step is what one operation does to registers. Numbers below zero are ignored.
type Step struct{ Uses, Defines []int32 }

// Set is a set of slots.
type Set []uint64

// Has reports whether slot is in s.
func (s Set) Has(slot int32) bool { return s[slot>>6]>>(slot&63)&1 != 0 }

// Allocation says where each register is kept.
type Allocation struct {
	Slots   []int32 // of each register
	Classes []uint8 // of each slot
	LiveIn  []Set   // of each block: the slots whose values may still be read
	Full    Set     // every slot
}

// Past this many visits of a block, liveness is given up: every register that
// outlives a block then has a slot to itself.
const budget = 1 << 25

type interval struct{ start, end int32 }

type allocator struct {
	blocks       []Block
	predecessors [][]int32
	bounds       []interval // of each block, in steps
	lives        []interval // of each register; zero if it is never named
	exposed      [][]int32  // of each register: the blocks that read it before they write it
	defined      [][]int32  // of each register: the blocks that write it
	seen, kills  []int32    // of each block: the last walk that reached it, or that it stops
	walks, work  int32
	stack        []int32
}

// Allocate gives registers of one class the same slot where their lives do not
// overlap. A step never writes the slot of another register that it reads.
func Allocate(blocks []Block, classes []uint8) Allocation {
	a := newAllocator(blocks, len(classes))
	for r := range a.lives {
		a.walk(r, func(block int32) {
			a.extend(r, a.bounds[block].start)
			for _, p := range a.predecessors[block] {
				a.extend(r, a.bounds[p].end)
			}
		})
	}
	result := a.scan(classes)
	words := len(result.Classes)/64 + 1
	result.Full = slices.Repeat(Set{^uint64(0)}, words)
	result.LiveIn = slices.Repeat([]Set{result.Full}, len(blocks))
	if a.work > budget || words*len(blocks) > budget/2 {
		return result
	}
	slab := make(Set, words*len(blocks))
	for b := range blocks {
		result.LiveIn[b] = slab[b*words:][:words]
	}
	a.work = 0
	for r, slot := range result.Slots {
		a.walk(r, func(block int32) { result.LiveIn[block][slot>>6] |= 1 << (slot & 63) })
	}
	return result
}

func newAllocator(blocks []Block, registers int) *allocator {
	n := len(blocks)
	a := &allocator{
		blocks: blocks, predecessors: make([][]int32, n), bounds: make([]interval, n),
		seen: make([]int32, n), kills: make([]int32, n),
		lives: make([]interval, registers), exposed: make([][]int32, registers), defined: make([][]int32, registers),
	}
	position := int32(0)
	for i, block := range blocks {
		b := int32(i)
		for _, s := range block.Successors {
			a.predecessors[s] = append(a.predecessors[s], b)
		}
		position++
		a.bounds[b].start = position
		for _, step := range block.Steps {
			position++
			a.note(step, b, position)
		}
		position++
		a.bounds[b].end = position
	}
	return a
}

func (a *allocator) note(step Step, block, position int32) {
	endsWith := func(list []int32) bool { return len(list) > 0 && list[len(list)-1] == block }
	for _, r := range step.Uses {
		if r >= 0 {
			a.extend(int(r), position)
			if !endsWith(a.defined[r]) && !endsWith(a.exposed[r]) {
				a.exposed[r] = append(a.exposed[r], block)
			}
		}
	}
	for _, r := range step.Defines {
		a.extend(int(r), position)
		if !endsWith(a.defined[r]) {
			a.defined[r] = append(a.defined[r], block)
		}
	}
}

func (a *allocator) extend(r int, position int32) {
	life := &a.lives[r]
	if life.start == 0 || position < life.start {
		life.start = position
	}
	life.end = max(life.end, position)
}

// walk visits each block at whose start register r is live.
func (a *allocator) walk(r int, visit func(block int32)) {
	if len(a.exposed[r]) == 0 {
		return
	}
	if a.work > budget {
		a.lives[r] = interval{1, a.bounds[len(a.blocks)-1].end}
		return
	}
	a.walks++
	for _, b := range a.defined[r] {
		a.kills[b] = a.walks
	}
	stack := append(a.stack, a.exposed[r]...)
	for _, b := range stack {
		a.seen[b] = a.walks
	}
	for len(stack) > 0 {
		b := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		visit(b)
		a.work++
		for _, p := range a.predecessors[b] {
			if a.seen[p] != a.walks && a.kills[p] != a.walks {
				a.seen[p] = a.walks
				stack = append(stack, p)
			}
		}
	}
	a.stack = stack
}

// scan is linear-scan allocation. It takes the slot freed last, which is likely still in cache.
func (a *allocator) scan(classes []uint8) Allocation {
	var byStart []int32
	for r, life := range a.lives {
		if life.start != 0 {
			byStart = append(byStart, int32(r))
		}
	}
	byEnd := slices.Clone(byStart)
	slices.SortFunc(byStart, func(x, y int32) int { return cmp.Compare(a.lives[x].start, a.lives[y].start) })
	slices.SortFunc(byEnd, func(x, y int32) int { return cmp.Compare(a.lives[x].end, a.lives[y].end) })
	result := Allocation{Slots: make([]int32, len(classes))}
	free := map[uint8][]int32{}
	for _, r := range byStart {
		for ; a.lives[byEnd[0]].end < a.lives[r].start; byEnd = byEnd[1:] {
			class := classes[byEnd[0]]
			free[class] = append(free[class], result.Slots[byEnd[0]])
		}
		if list := free[classes[r]]; len(list) > 0 {
			result.Slots[r], free[classes[r]] = list[len(list)-1], list[:len(list)-1]
		} else {
			result.Slots[r] = int32(len(result.Classes))
			result.Classes = append(result.Classes, classes[r])
		}
	}
	return result
}
