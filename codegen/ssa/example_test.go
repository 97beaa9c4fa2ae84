package ssa_test

import (
	"fmt"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// This builds the kernel "if i < n { x[i] *= 2 }".
func Example() {
	m := &ssa.Module{AddressBits: 64}
	f := m.NewFunc("double", ssa.Signature{Params: []ssa.Param{ssa.ScalarParam(ssa.Ptr), ssa.ScalarParam(ssa.I32)}})
	f.Kernel, f.Linkage = true, ssa.Visible

	b := ssa.NewBuilder(f)
	x, n := b.Args[0], b.Args[1]
	body, done := f.NewBlock(), f.NewBlock()
	i := b.Special(ssa.ThreadX)
	b.If(b.Cmp(ssa.Lt, i, n), body, done)

	b.Block = body
	p := b.PtrAdd(x, b.BinaryConst(ssa.Mul, b.Resize(i, ssa.I64, true), 4))
	b.Store(p, 0, b.Binary(ssa.FMul, b.Load(ssa.F32, p, 0, 4), b.Float(ssa.F32, 2)), 4)
	b.Jump(done)

	b.Block = done
	b.Return()
	f.Finish()

	if err := f.Check(); err != nil {
		fmt.Println(err)
	}
	fmt.Print(f)
	// Output:
	// visible kernel @double(ptr, i32)
	// b0:
	// 	v0 = arg ptr 0
	// 	v1 = arg i32 1
	// 	v2 = special i32 %tid.x
	// 	v3 = cmp pred lt v2, v1
	// 	if v3 -> b1, b2
	// b1: from b0
	// 	v5 = sext i64 v2
	// 	v7 = mul i64 v5, 4
	// 	v8 = ptradd ptr v0, v7
	// 	v9 = load f32 v8 offset 0 align 4
	// 	v11 = fmul f32 v9, 2
	// 	store v8, v11 offset 0 align 4
	// 	jump -> b2
	// b2: from b0, b1
	// 	return
}
