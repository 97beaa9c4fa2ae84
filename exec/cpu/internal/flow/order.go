// Package flow prepares a function's control-flow graph for running in lock
// step: it orders the blocks so that threads meet again soon after they part,
// and packs the registers into few slots.
package flow

import "slices"

// Loops nested deeper than this are not taken apart, which keeps Order near linear.
const maxNesting = 32

// Order returns the blocks that block 0 reaches, each after all that lead to
// it but by a back edge, and with the blocks of a loop before its exits. A
// scheduler that always runs the earliest block then reconverges at every join.
// Where there is a choice, a block's first successor comes first.
func Order(successors [][]int32) []int32 {
	n := len(successors)
	o := orderer{successors: successors, number: make([]int32, n), low: make([]int32, n)}
	o.visit(0, 0)
	slices.Reverse(o.reversed)
	return o.reversed
}

// orderer runs Tarjan's algorithm, and again inside each loop without its head.
type orderer struct {
	successors  [][]int32
	number, low []int32 // 0 for a block not yet seen
	count       int32
	stack       []int32
	reversed    []int32
}

const placed = 1<<31 - 1

func (o *orderer) visit(v int32, nesting int) {
	o.count++
	o.number[v], o.low[v] = o.count, o.count
	bottom := len(o.stack)
	o.stack = append(o.stack, v)
	for _, w := range slices.Backward(o.successors[v]) {
		if o.number[w] == 0 {
			o.visit(w, nesting)
		}
		o.low[v] = min(o.low[v], o.low[w])
	}
	if o.low[v] == o.number[v] {
		body := slices.Clone(o.stack[bottom+1:])
		o.stack = o.stack[:bottom]
		o.placeLoop(v, body, nesting)
	}
}

func (o *orderer) placeLoop(head int32, body []int32, nesting int) {
	o.low[head] = placed
	if nesting < maxNesting {
		for _, v := range body {
			o.number[v] = 0
		}
		for _, w := range slices.Backward(o.successors[head]) {
			if o.number[w] == 0 {
				o.visit(w, nesting+1)
			}
		}
	} else {
		for _, v := range slices.Backward(body) {
			o.low[v] = placed
			o.reversed = append(o.reversed, v)
		}
	}
	o.reversed = append(o.reversed, head)
}
