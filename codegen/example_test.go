package codegen_test

import (
	"fmt"
	"os"

	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/verify/isa"
)

func ExampleCompileIR() {
	const src = `
define ptx_kernel void @fill(ptr %out, float %x) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %p = getelementptr inbounds float, ptr %out, i32 %i
  store float %x, ptr %p
  ret void
}`
	module, err := codegen.CompileIR("fill.ll", []byte(src), codegen.Options{Target: isa.Target{SM: 90}})
	if err != nil {
		fmt.Println(err)
		return
	}
	os.Stdout.Write(emit.Module(module))
	// Output:
	// .version 7.8
	// .target sm_90
	// .address_size 64
	//
	// .visible .entry fill(
	// 	.param .u64 out,
	// 	.param .f32 x
	// )
	// {
	// 	.reg .b32 %r<1>;
	// 	.reg .b64 %rd<4>;
	// 	.reg .f32 %f<1>;
	//
	// 	ld.param.u64        %rd0, [out];
	// 	cvta.to.global.u64  %rd1, %rd0;
	// 	ld.param.f32        %f0, [x];
	// 	mov.u32             %r0, %tid.x;
	// 	mul.wide.u32        %rd2, %r0, 4;
	// 	add.s64             %rd3, %rd1, %rd2;
	// 	st.global.f32       [%rd3], %f0;
	// 	ret;
	// }
}
