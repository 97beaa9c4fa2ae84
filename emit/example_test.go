package emit_test

import (
	"fmt"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/grammar"
)

func ExampleFile() {
	file, _ := grammar.Parse("k.ptx", []byte(".entry k(){mov.u32 a,0x10;/* why */ret;}"))
	fmt.Printf("%s", emit.File(file))
	// Output:
	// .entry k()
	// {
	// 	mov.u32             a, 0x10; /* why */
	// 	ret;
	// }
}

func ExampleModule() {
	pointer := ast.Name("%rd0")
	kernel := ast.NewKernel("clear", ast.Declare(".param", ".u64", "out"))
	kernel.Body.Add(
		ast.Registers(".b64", "%rd", 1),
		ast.Op("ld.param.u64", pointer, ast.At(ast.Name("out"), 0)),
		ast.Op("st.f32", ast.At(pointer, 4), ast.Float32(0)),
		ast.Op("ret"),
	)
	module := ast.NewModule(8, 0, 64, "sm_80")
	module.Add(kernel)
	fmt.Printf("%s", emit.Module(module))
	// Output:
	// .version 8.0
	// .target sm_80
	// .address_size 64
	//
	// .visible .entry clear(.param .u64 out)
	// {
	// 	.reg .b64 %rd<1>;
	//
	// 	ld.param.u64        %rd0, [out];
	// 	st.f32              [%rd0+4], 0f00000000;
	// 	ret;
	// }
}
