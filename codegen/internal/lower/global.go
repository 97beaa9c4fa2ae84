package lower

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/codegen/internal/target"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// maxByteTable is the size past which initial values are spelled in words, which is shorter.
const maxByteTable = 256

var opaqueTypes = [...]string{ssa.Texture: ".texref", ssa.Surface: ".surfref", ssa.Sampler: ".samplerref"}

// globals declares each variable after those that its initialiser names.
func (l *lowerer) globals() {
	const visiting, done = 1, 2
	type frame struct {
		global *ssa.Global
		relocs []ssa.Reloc
	}
	state := make(map[*ssa.Global]uint8, len(l.module.Globals))
	var stack []frame
	push := func(g *ssa.Global) {
		if state[g] == 0 {
			state[g], stack = visiting, append(stack, frame{g, g.Relocs})
		}
	}
	for _, root := range l.module.Globals {
		for push(root); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if len(top.relocs) == 0 {
				l.Module.Add(l.global(top.global))
				state[top.global], stack = done, stack[:len(stack)-1]
				continue
			}
			next := top.relocs[0].Global
			top.relocs = top.relocs[1:]
			if state[next] == visiting {
				l.fail(diag.List{l.module.Errorf(top.global.Pos, target.Unsupported,
					"the initial value of %s leads back to its own address, and PTX lets an initialiser name only earlier variables", next.Name)})
			} else if next != nil {
				push(next)
			}
		}
	}
}

func (l *lowerer) global(g *ssa.Global) *ast.Decl {
	v := &ast.Var{Span: l.origin(g.Pos), Name: l.names.globals[g]}
	d := &ast.Decl{Span: v.Span, Linkage: linkages[g.Linkage], Space: g.Space.String(), Type: ".b8", Vars: []*ast.Var{v}}
	if g.Opaque != ssa.NotOpaque {
		d.Space, d.Type, v.Init = ".global", l.opaqueType(g.Opaque), properties(g)
		return d
	}
	switch {
	case g.Linkage == ssa.Common && g.Space != ssa.GlobalSpace:
		d.Linkage = ".weak"
	case g.Linkage == ssa.Discardable && g.Space == ssa.SharedSpace:
		d.Linkage = ""
	}
	if g.Managed {
		d.Attributes = []*ast.Directive{{Name: ".managed"}}
	}
	d.Align = ast.Uint(uint64(max(g.Align, 1)))
	v.Dims = []ast.Expr{ast.Uint(uint64(max(g.Size, 1)))}
	if g.Size == 0 && g.Linkage == ssa.Extern {
		v.Dims[0] = nil
	}

	word := int64(l.module.AddressBits / 8)
	inWords := len(g.Relocs) > 0 && g.Size%word == 0 && !slices.ContainsFunc(g.Relocs, func(r ssa.Reloc) bool {
		return r.Offset%word != 0 || l.relocSize(r) != word
	})
	if inWords {
		d.Type, d.Align.Value = l.machine.Suffix('u', ssa.Ptr), max(d.Align.Value, uint64(word))
		v.Dims[0] = ast.Uint(uint64(g.Size / word))
	} else if word = 1; len(g.Relocs) > 0 {
		d.Type = ".u8" // .b8 takes no bytes of an address
	} else if len(g.Data) > maxByteTable {
		word = int64(ssa.AlignAt(min(int(d.Align.Value), 8), g.Size))
		d.Type, v.Dims[0] = ".b"+strconv.FormatInt(8*word, 10), ast.Uint(uint64(g.Size/word))
	}
	if elems := l.initialiser(g, word); len(elems) > 0 {
		v.Init = ast.Vector(elems...)
	}
	return d
}

func (l *lowerer) opaqueType(kind ssa.Opaque) string {
	l.samplers = l.samplers || kind == ssa.Sampler
	return opaqueTypes[kind]
}

func properties(g *ssa.Global) ast.Expr {
	if len(g.Properties) == 0 {
		return nil
	}
	fields := ast.Vector()
	for _, p := range g.Properties {
		var value ast.Expr = ast.Name(p[1])
		if n, err := strconv.ParseUint(p[1], 10, 64); err == nil {
			value = ast.Uint(n)
		}
		fields.Elems = append(fields.Elems, &ast.Field{Name: ast.Name(p[0]), Value: value})
	}
	return fields
}

func (l *lowerer) relocSize(r ssa.Reloc) int64 {
	if r.Func != nil || r.Generic {
		return l.module.Size(ssa.Ptr)
	}
	return l.module.Size(r.Global.Space.Ptr())
}

// initialiser returns g's elements of the given size, up to the last that is not zero.
func (l *lowerer) initialiser(g *ssa.Global, size int64) []ast.Expr {
	end := int64(len(bytes.TrimRight(g.Data, "\x00")))
	for _, r := range g.Relocs {
		end = max(end, r.Offset+l.relocSize(r))
	}
	elems := make([]ast.Expr, (end+size-1)/size)
	for i := range elems {
		var word [8]byte
		copy(word[:size], g.Data[min(i*int(size), len(g.Data)):])
		elems[i] = l.number(int64(binary.LittleEndian.Uint64(word[:])))
	}
	for _, r := range g.Relocs {
		address := l.relocation(r)
		if size > 1 {
			elems[r.Offset/size] = address
			continue
		}
		for i := range l.relocSize(r) {
			mask := uint64(0xff) << (8 * i)
			elems[r.Offset+i] = &ast.Apply{Func: &ast.Int{Value: mask, Text: fmt.Sprintf("%#x", mask)}, Arg: address}
		}
	}
	return elems
}

func (l *lowerer) relocation(r ssa.Reloc) ast.Expr {
	if r.Func != nil {
		return ast.Offset(l.reference(r.Func), r.Addend)
	}
	var address ast.Expr = l.names.globals[r.Global]
	if r.Generic && l.machine.HasGenericAddresses() {
		address = &ast.Apply{Func: ast.Name("generic"), Arg: address}
	}
	return ast.Offset(address, r.Addend)
}
