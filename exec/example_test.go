package exec_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
)

const scalePTX = `.version 7.8
.target sm_70
.address_size 64
.visible .entry scale(.param .f32 by, .param .u64 x)
{
	.reg .b32 i;
	.reg .f32 a, b;
	.reg .b64 at;
	mov.u32 i, %tid.x;
	ld.param.u64 at, [x];
	mad.wide.u32 at, i, 4, at;
	ld.param.f32 a, [by];
	ld.f32 b, [at];
	mul.f32 b, a, b;
	st.f32 [at], b;
}`

func Example() {
	device := cpu.New(cpu.Options{Sanitize: true}) // or cuda.Open(0), or auto.Open()
	defer device.Close()
	runner, err := exec.Load(device, "scale.ptx", []byte(scalePTX))
	if err != nil {
		log.Fatal(err)
	}
	x := []float32{1, 2, 3}
	_, err = runner.Run(context.Background(), exec.Launch{Block: exec.Dim{X: len(x)}}, 2.5, x)
	fmt.Println(x, err)
	// Output: [2.5 5 7.5] <nil>
}

// A Slice stays on the device from one launch to the next.
func ExampleSlice() {
	device := cpu.New(cpu.Options{})
	defer device.Close()
	runner, err := exec.Load(device, "scale.ptx", []byte(scalePTX))
	if err != nil {
		log.Fatal(err)
	}
	x, err := exec.CopySlice(device, []float32{1, 3})
	for i := 0; i < 10 && err == nil; i++ {
		_, err = runner.Run(context.Background(), exec.Launch{Block: exec.Dim{X: x.Len()}}, 2, x)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Values())
	// Output: [1024 3072] <nil>
}
