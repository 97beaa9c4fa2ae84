package flow

// One instance stands for all frames of a recursion. So that a frame's own variables
// are not taken for those of the frames above it, each object that a recursive call
// passes down arrives as its elder: the same variable in any earlier frame.

type elderKey struct {
	young *object
	head  *Instance // the function at which the recursion comes round
}

// passed returns objects as callee sees them, when a call in caller hands them over.
func (g *Graph) passed(caller, callee *Instance, objects []*object) []*object {
	if !callee.recursive || !caller.within(callee) {
		return objects
	}
	return g.eldersOf(callee, objects)
}

func (g *Graph) eldersOf(head *Instance, objects []*object) (aged []*object) {
	for _, o := range objects {
		if key := (elderKey{o, head}); o.owner.within(head) {
			if g.elderOf[key] == nil {
				g.elderOf[key] = &object{elderKey: key, owner: head.Caller, flat: o.flat, fn: o.fn, dynamic: o.dynamic}
				g.elders, g.changed = append(g.elders, g.elderOf[key]), true
			}
			o = g.elderOf[key]
		}
		aged = append(aged, o)
	}
	return aged
}

// age makes each elder point to the elders of what its young object points to.
func (g *Graph) age() {
	for i := 0; i < len(g.elders); i++ {
		elder := g.elders[i]
		g.add(&elder.contents, g.eldersOf(elder.head, elder.young.contents.list)...)
		for n, binding := range elder.young.bindings {
			if n == len(elder.bindings) {
				elder.bindings = append(elder.bindings, &set{})
			}
			g.add(elder.bindings[n], g.eldersOf(elder.head, binding.list)...)
		}
	}
}

// seenAbove returns what objects may be to the frame that called head: there, an elder may be its own.
func seenAbove(head *Instance, objects []*object) (all []*object) {
	for _, o := range objects {
		if all = append(all, o); o.head == head {
			all = append(all, o.young)
		}
	}
	return all
}
