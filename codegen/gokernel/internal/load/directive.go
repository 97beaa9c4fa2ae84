package load

import (
	"go/ast"
	"go/token"
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
)

// Directives is what the //ptx: comments of a declaration say.
type Directives struct {
	Kernel           *Kernel
	Asm              []string // the lines of PTX that are the function on a device
	AsmPos           token.Pos
	Pure             bool
	Inline, NoInline bool
	Builtin          string // the compiler supplies the body; for the library only
	Shared, Constant bool

	// Refusal says why the function cannot be called, when that is plain from its imports.
	Refusal *diag.Diagnostic
}

// Kernel holds the options of //ptx:kernel.
type Kernel struct {
	Name                  string
	MaxThreads, MinBlocks int
}

const prefix = "//ptx:"

// eachDirective calls visit for each //ptx:word rest. It reports what visit returns, unless that is "".
func (l *loader) eachDirective(group *ast.CommentGroup, visit func(pos token.Pos, word, rest string) string) {
	if group == nil {
		return
	}
	for _, comment := range group.List {
		text, ok := strings.CutPrefix(comment.Text, prefix)
		complaint := ""
		switch fields := strings.Fields(comment.Text); {
		case ok:
			word := strings.TrimPrefix(fields[0], prefix)
			complaint = visit(comment.Pos(), word, strings.TrimSpace(text[len(word):]))
		case len(fields) == 2 && fields[0] == "//" && strings.HasPrefix(fields[1], "ptx:"):
			complaint = "a directive has no space after the slashes: write //" + fields[1]
		}
		if complaint != "" {
			l.errors = append(l.errors, l.Errorf(comment.Pos(), BadDirective, "%s", complaint))
		}
	}
}

func (l *loader) refuseStray(group *ast.CommentGroup) {
	l.eachDirective(group, func(_ token.Pos, word, _ string) string {
		return prefix + word + " must stand directly above a function or a package-level variable"
	})
}

func (l *loader) functionDirectives(fn *ast.FuncDecl, library bool) *Directives {
	d := &Directives{}
	l.eachDirective(fn.Doc, func(pos token.Pos, word, rest string) string {
		switch {
		case word == "kernel":
			d.Kernel = &Kernel{Name: fn.Name.Name}
			return d.Kernel.parse(fn, rest)
		case word == "asm":
			d.Asm, d.AsmPos = append(d.Asm, rest), pos
			return ""
		case word == "builtin" && library:
			d.Builtin = rest
			return ""
		case word == "pure":
			d.Pure = true
		case word == "inline":
			d.Inline = true
		case word == "noinline":
			d.NoInline = true
		default:
			return prefix + word + " is not a directive for a function; those are kernel, asm, pure, inline and noinline"
		}
		return noArguments(word, rest)
	})
	return d
}

func noArguments(word, rest string) string {
	if rest == "" {
		return ""
	}
	return prefix + word + " takes no arguments"
}

func (k *Kernel) parse(fn *ast.FuncDecl, options string) (complaint string) {
	switch {
	case fn.Recv != nil || fn.Name.Name == "init" || fn.Name.Name == "_":
		return "a kernel is a plain function that can be called by its name"
	case fn.Type.TypeParams != nil:
		return "a kernel cannot be generic; let a kernel for each type call the generic function"
	case fn.Type.Results.NumFields() > 0:
		return "a kernel has no results; let it write to a slice"
	}
	for option := range strings.FieldsSeq(options) {
		key, value, _ := strings.Cut(option, "=")
		n, _ := strconv.Atoi(value)
		switch {
		case key == "name" && (token.IsIdentifier(value) || token.IsKeyword(value)):
			k.Name = value
		case key == "maxthreads" && 1 <= n && n <= 1024:
			k.MaxThreads = n
		case key == "minblocks" && 1 <= n && n <= 32:
			k.MinBlocks = n
		default:
			return strconv.Quote(option) + " is not an option of a kernel; those are name=ENTRY, maxthreads=1..1024 and minblocks=1..32"
		}
	}
	switch {
	case k.MinBlocks > 0 && k.MaxThreads == 0:
		return "minblocks needs maxthreads"
	case strings.ContainsFunc(k.Name, func(r rune) bool { return r > 'z' }):
		return "the name of a PTX entry is ASCII; give one with name=ENTRY"
	}
	return ""
}

func (l *loader) variableDirectives(spec *ast.ValueSpec, groups ...*ast.CommentGroup) *Directives {
	d := &Directives{}
	for _, group := range groups {
		l.eachDirective(group, func(_ token.Pos, word, rest string) string {
			d.Shared, d.Constant = d.Shared || word == "shared", d.Constant || word == "constant"
			switch {
			case word != "shared" && word != "constant":
				return prefix + word + " is not a directive for a variable; those are shared and constant"
			case d.Shared && d.Constant:
				return "a variable is either shared or constant"
			case d.Shared && len(spec.Values) > 0:
				return "shared memory cannot have an initial value; set it in the kernel, then call gpu.Barrier"
			}
			return noArguments(word, rest)
		})
	}
	return d
}
