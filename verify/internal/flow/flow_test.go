package flow_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ptxtool/ptxtool/internal/testenv"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
)

func graphOf(body string) *flow.Graph {
	p, err := verify.Parse("k.ptx", []byte(".version 8.0 .target sm_80 .entry k() { .reg .pred p; .reg .b32 a, b, c, r<4>;\n"+body+"}"))
	if err != nil {
		panic(err)
	}
	g := new(flow.Graph)
	g.Build(p, p.Functions[0])
	return g
}

// randomGraph has loops of every shape, dead code and guarded writes.
func randomGraph(t *rapid.T) *flow.Graph {
	n := rapid.IntRange(1, 14).Draw(t, "length")
	pick := func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "") }
	var body strings.Builder
	for i := range n {
		fmt.Fprintf(&body, "L%d: %s", i, []string{"", "@p "}[pick(2)])
		switch pick(8) {
		case 0, 1, 2:
			fmt.Fprintf(&body, "bra L%d;\n", pick(n+1))
		case 3:
			body.WriteString("ret;\n")
		default:
			fmt.Fprintf(&body, "add.u32 r%d, r%d, 1;\n", pick(3), pick(3))
		}
	}
	return graphOf(fmt.Sprintf("%sL%d:", &body, n))
}

func reaches(g *flow.Graph, from, to, avoided int32) bool {
	seen := map[int32]bool{avoided: true}
	for work := []int32{from}; len(work) > 0; work = work[1:] {
		if block := work[0]; !seen[block] {
			if seen[block] = true; block == to {
				return true
			}
			work = append(work, g.Blocks[block].Succs...)
		}
	}
	return false
}

func TestDominatorsMeetTheirDefinition(t *testing.T) {
	var before, after flow.Tree
	testenv.Property(t, func(t *rapid.T) {
		g := randomGraph(t)
		before.Build(g)
		after.BuildPost(g)
		for a := range g.Exit() + 1 {
			for b := range g.Exit() + 1 {
				if want := reaches(g, flow.Entry, b, flow.None) && !reaches(g, flow.Entry, b, a); before.Dominates(a, b) != want {
					t.Fatalf("%d dominates %d: want %v", a, b, want)
				}
				if want := reaches(g, b, g.Exit(), flow.None) && !reaches(g, b, g.Exit(), a); after.Dominates(a, b) != want {
					t.Fatalf("%d post-dominates %d: want %v", a, b, want)
				}
			}
		}
	})
}

// reachingWrites searches back from an instruction. None stands for no write.
func reachingWrites(g *flow.Graph, live *flow.Tree, instr, register int32) map[int32]bool {
	found, seen := map[int32]bool{}, map[int32]bool{}
	var search func(block, end int32)
	search = func(block, end int32) {
		for i := end - 1; i >= g.Blocks[block].Start; i-- {
			if in := &g.Function.Code[i]; in.Opcode == "add" && in.Operands[0].Index == register {
				if found[i] = true; in.Guard == verify.NoGuard {
					return
				}
			}
		}
		if block == flow.Entry {
			found[flow.None] = true
		}
		for _, pred := range g.Blocks[block].Preds {
			if !seen[pred] && live.Rank[pred] != flow.None {
				seen[pred] = true
				search(pred, g.Blocks[pred].End)
			}
		}
	}
	search(g.BlockOf[instr], instr)
	return found
}

func TestSSAFindsTheReachingWrites(t *testing.T) {
	var dominators flow.Tree
	var form flow.SSA
	testenv.Property(t, func(t *rapid.T) {
		g := randomGraph(t)
		dominators.Build(g)
		if !form.Build(g, &dominators, nil) {
			t.Fatal("gave up on a small graph")
		}
		for i := range int32(len(g.Function.Code)) {
			for _, ref := range form.Reads(i) {
				got, seen := map[int32]bool{}, map[int32]bool{flow.None: true}
				for work := []int32{ref.Value}; len(work) > 0; work = work[1:] {
					switch v := work[0]; {
					case seen[v]:
					case form.IsPhi(v):
						work = append(work, form.Args(v)...)
					default:
						got[form.Values[v].Instr], work = true, append(work, form.Values[v].Prior)
					}
					seen[work[0]] = true
				}
				want := reachingWrites(g, &dominators, i, ref.Register)
				if dominators.Rank[g.BlockOf[i]] != flow.None && !maps.Equal(got, want) {
					t.Fatalf("instruction %d sees the writes %v, want %v", i, got, want)
				}
			}
		}
	})
}

func ExampleTree() {
	program, _ := verify.Parse("k.ptx", []byte(`.version 8.0 .target sm_80
		.func (.reg .b32 y) magnitude(.reg .b32 x) {
			.reg .pred p;
			setp.ge.s32 p, x, 0;
			@p bra DONE;
			neg.s32 x, x;
		DONE:	mov.b32 y, x;
		}`))
	var graph flow.Graph
	var after flow.Tree
	graph.Build(program, program.Functions[0])
	after.BuildPost(&graph)
	join := graph.Blocks[after.Parent[graph.BlockOf[1]]]
	fmt.Println("the two ways meet again at", graph.Function.Code[join.Start].Text)
	// Output: the two ways meet again at mov.b32
}

func TestLoopsMeetTheirDefinition(t *testing.T) {
	var dominators flow.Tree
	var loops flow.Loops
	testenv.Property(t, func(t *rapid.T) {
		g := randomGraph(t)
		dominators.Build(g)
		loops.Build(g, &dominators)
		for _, header := range dominators.Order {
			for _, block := range dominators.Order {
				want := slices.ContainsFunc(g.Blocks[header].Preds, func(latch int32) bool {
					return dominators.Dominates(header, latch) && (block == header || reaches(g, block, latch, header))
				})
				if got := loops.Header[header] == header && loops.Contains(header, block); got != want {
					t.Fatalf("the loop at %d holds %d: want %v", header, block, want)
				}
			}
		}
	})
}

func TestSolveReachesTheFixedPoint(t *testing.T) {
	var dominators flow.Tree
	var form flow.SSA
	testenv.Property(t, func(t *rapid.T) {
		g := randomGraph(t)
		dominators.Build(g)
		form.Build(g, &dominators, nil)
		depth := make([]int, len(form.Values)) // the most writes on a way to the value, up to 5
		update := func(v int32) bool {
			was := depth[v]
			if form.IsPhi(v) {
				for _, arg := range form.Args(v) {
					depth[v] = max(depth[v], depth[max(arg, 0)])
				}
			} else {
				reads := form.Reads(form.Values[v].Instr)
				depth[v] = max(min(depth[reads[len(reads)-1].Value]+1, 5), depth[max(form.Values[v].Prior, 0)])
			}
			return depth[v] != was
		}
		if !form.Solve(update) {
			t.Fatal("gave up on a small graph")
		}
		for v := flow.Incoming + 1; v < len(depth); v++ {
			if update(int32(v)) {
				t.Fatalf("value %d still changes", v)
			}
		}
	})
}
