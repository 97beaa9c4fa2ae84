package load

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/std"
	"github.com/ptxtool/ptxtool/codegen/gpu"
)

// GPUPath is the import path of package gpu.
const GPUPath = "github.com/ptxtool/ptxtool/codegen/gpu"

// RuntimePath names the package of functions that generated code calls.
const RuntimePath = "ptxtool/runtime"

// module is the Go module around the main package, if there is one.
type module struct{ dir, path, goVersion string }

func findModule(dir string) module {
	for ; ; dir = filepath.Dir(dir) {
		if text, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
			file, err := modfile.ParseLax("go.mod", text, nil)
			if err != nil || file.Module == nil || file.Go == nil {
				return module{dir: dir, path: modfile.ModulePath(text)}
			}
			return module{dir, file.Module.Mod.Path, language(file.Go.Version)}
		}
		if dir == filepath.Dir(dir) {
			return module{}
		}
	}
}

// language returns the language version of a go.mod, or "" for the newest that
// this build knows, which also stands in for newer ones.
func language(goVersion string) string {
	parts := strings.SplitN(goVersion, ".", 3)
	if tag := "go" + strings.Join(parts[:min(2, len(parts))], "."); slices.Contains(build.Default.ReleaseTags, tag) {
		return tag
	}
	return ""
}

func (l *loader) openMain(name string, text []byte) (*pkg, error) {
	p := &pkg{lone: text != nil || strings.HasSuffix(name, ".go")}
	dir := name
	if p.lone {
		dir = filepath.Dir(name)
	}
	var err error
	if l.dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	l.module = findModule(l.dir)
	p.path, p.goVersion = "command-line-arguments", l.module.goVersion
	if below, err := filepath.Rel(l.module.dir, l.dir); err == nil && !p.lone {
		p.path = path.Join(l.module.path, filepath.ToSlash(below))
	}
	l.add(p)
	if !p.lone {
		return p, l.parseFolder(p, dir)
	}
	if text == nil {
		if text, err = os.ReadFile(name); err != nil {
			return nil, err
		}
	}
	l.parse(p, name, text)
	return p, nil
}

func (l *loader) add(p *pkg) {
	p.decls, p.methods = map[string][]*decl{}, map[string][]*decl{}
	l.packages[p.path] = p
	l.opened = append(l.opened, p)
}

// open reads an imported package. One that cannot be used has p.failure set.
func (l *loader) open(importPath string) *pkg {
	if p := l.packages[importPath]; p != nil {
		return p
	}
	p := &pkg{path: importPath}
	l.add(p)
	files, dir := embedded(importPath)
	below, inModule := strings.CutPrefix(importPath+"/", l.module.path+"/")
	local := filepath.Join(l.module.dir, below)
	switch {
	case importPath == "unsafe":
		p.name = "unsafe"
	case files != nil:
		p.library = true
		l.parseEmbedded(p, files, dir)
	case inModule && findModule(local).dir == l.module.dir:
		p.goVersion = l.module.goVersion
		p.failure = l.parseFolder(p, relative(local))
	case hostOnly(importPath):
		p.failure = errHostOnly
	default:
		p.failure = l.parseListed(p)
	}
	return p
}

var errHostOnly = errors.New("it needs an operating system or Go's runtime")

// hostOnly names the standard packages of which a kernel can use nothing. Other
// packages are judged function by function.
func hostOnly(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	switch first {
	case "C", "context", "embed", "flag", "fmt", "log", "net", "os", "reflect", "runtime", "sync", "syscall", "testing", "time":
		return true
	case "internal":
		return !slices.Contains([]string{"bytealg", "byteorder", "strconv", "stringslite"}, path.Base(importPath))
	}
	return importPath == "path/filepath"
}

// hostOnlyName names what the embedded packages leave out.
func hostOnlyName(importPath, name string) bool {
	switch importPath {
	case GPUPath:
		return slices.Contains([]string{"Cover", "For", "Launch", "Panic", "Source"}, name)
	case "iter":
		return strings.HasPrefix(name, "Pull")
	}
	return importPath == "sync/atomic" && name == "Value"
}

func embedded(importPath string) (fs.FS, string) {
	switch importPath {
	case GPUPath:
		return gpu.Source, "."
	case GPUPath + "/math32":
		return gpu.Source, "math32"
	case "cmp", "iter", "math", "math/bits", "sync/atomic", RuntimePath:
		return std.Source, path.Base(importPath)
	}
	return nil, ""
}

func (l *loader) parseEmbedded(p *pkg, files fs.FS, dir string) {
	names, _ := fs.Glob(files, path.Join(dir, "*.go")) // embedded files are always there
	for _, name := range names {
		if !strings.HasSuffix(name, "_test.go") && !strings.HasPrefix(name, "host") {
			text, _ := fs.ReadFile(files, name)
			l.parse(p, path.Join(p.path, path.Base(name)), text)
		}
	}
}

// parseFolder reads the files that build for an architecture "ptx", with no assembly or cgo.
func (l *loader) parseFolder(p *pkg, dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	context := build.Default
	context.GOOS, context.GOARCH, context.CgoEnabled, context.BuildTags = "cuda", "ptx", false, []string{"purego"}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		// A file whose head is faulty is parsed all the same, for a proper diagnostic.
		if match, err := context.MatchFile(dir, name); !match && err == nil {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		l.parse(p, filepath.Join(dir, name), text)
	}
	if len(p.files) == 0 && len(l.errors) == 0 {
		return fmt.Errorf("%s holds no Go files", dir)
	}
	return nil
}

// parseListed asks the go command where a package is.
func (l *loader) parseListed(p *pkg) error {
	command := exec.Command("go", "list", "-find", "-json=Dir,Standard,Module", "--", p.path)
	command.Dir = l.dir
	var complaint bytes.Buffer
	command.Stderr = &complaint
	output, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("it is not built in, and there is no go command on the PATH to find it")
	}
	if err != nil {
		return fmt.Errorf("go list: %s", cmp.Or(strings.Join(strings.Fields(complaint.String()), " "), err.Error()))
	}
	var listed struct {
		Dir      string
		Standard bool
		Module   struct{ GoVersion string }
	}
	if err := json.Unmarshal(output, &listed); err != nil {
		return fmt.Errorf("go list: %w", err)
	}
	p.library, p.goVersion = listed.Standard, language(listed.Module.GoVersion)
	return l.parseFolder(p, listed.Dir)
}

// relative keeps the machine's folders out of diagnostics and of the PTX.
func relative(dir string) string {
	if here, err := os.Getwd(); err == nil {
		if short, err := filepath.Rel(here, dir); err == nil {
			return short
		}
	}
	return dir
}
