package lower

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// names gives each function and global a legal name of its own (manual 4.4).
// No such name starts with %, so registers need no care.
type names struct {
	funcs   map[*ssa.Func]*ast.Ident
	globals map[*ssa.Global]*ast.Ident
	taken   map[string]int // how many others have wanted each name
}

func nameModule(m *ssa.Module) *names {
	n := &names{
		funcs: make(map[*ssa.Func]*ast.Ident, len(m.Funcs)), globals: make(map[*ssa.Global]*ast.Ident, len(m.Globals)),
		// ptxas has its own meaning for these.
		taken: map[string]int{ast.WarpSize: 0, "function_name": 0, "inlined_at": 0, "A7": 0},
	}
	// Names that the outside knows choose first, and of those the ones that are legal as they stand.
	rank := func(name string, known bool) int {
		switch {
		case !known:
			return 2
		case legal(name) != name:
			return 1
		}
		return 0
	}
	for turn := range 3 {
		for _, f := range m.Funcs {
			if rank(f.Name, f.Linkage != ssa.Internal || f.Kernel || len(f.Blocks) == 0) == turn {
				n.funcs[f] = n.take(f.Name)
			}
		}
		for _, g := range m.Globals {
			if rank(g.Name, g.Linkage != ssa.Internal) == turn {
				n.globals[g] = n.take(g.Name)
			}
		}
	}
	return n
}

func (n *names) take(wanted string) *ast.Ident {
	base := legal(wanted)
	name := base
	for n.isTaken(name) {
		n.taken[base]++
		name = base + "_$" + strconv.Itoa(n.taken[base])
	}
	n.taken[name] = 0
	return ast.Name(name)
}

func (n *names) isTaken(name string) bool {
	_, taken := n.taken[name]
	return taken
}

// local returns a name for use within a function that hides nothing at module scope.
func (n *names) local(name string) string {
	for n.isTaken(name) {
		name += "$"
	}
	return name
}

// params names the parameters of f: by their own names if it is a kernel and they have them.
func (n *names) params(f *ssa.Func) []string {
	list, seen := make([]string, len(f.Params)), map[string]bool{}
	own := f.Kernel
	if own && slices.ContainsFunc(f.Params, func(p ssa.Param) bool { return p.Name != "" }) {
		for v := range f.Values() {
			own = own && !v.Declares() // it may declare one of those names
		}
	}
	for i, param := range f.Params {
		name := legal(param.Name)
		if !own || param.Name == "" || seen[name] {
			name = n.funcs[f].Name + "_param_" + strconv.Itoa(i)
		}
		for name = n.local(name); seen[name]; {
			name = n.local(name + "$")
		}
		list[i], seen[name] = name, true
	}
	return list
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// legal spells each byte that an identifier cannot hold as "_$_", as LLVM does.
func legal(name string) string {
	var b strings.Builder
	start := 0
	for i := range len(name) {
		if c := name[i]; !isLetter(c) && c != '_' && c != '$' && (c < '0' || c > '9') {
			b.WriteString(name[start:i])
			b.WriteString("_$_")
			start = i + 1
		}
	}
	if start > 0 {
		name = b.String() + name[start:]
	}
	if name == "" || name == "_" || name == "$" || '0' <= name[0] && name[0] <= '9' {
		return "_$_" + name
	}
	return name
}
