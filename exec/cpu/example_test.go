package cpu_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
)

// Each thread adds its left neighbour's element to its own, with no barrier between the two.
const neighbours = `.version 8.0
.target sm_80
.address_size 64
.entry add_left(.param .u64 data)
{
	.reg .b32 t, own, left; .reg .b64 at; .reg .pred first;
	mov.u32 t, %tid.x;
	setp.eq.u32 first, t, 0;
	@first ret;
	ld.param.u64 at, [data];
	mad.wide.u32 at, t, 4, at;
	ld.global.u32 left, [at+-4];
	ld.global.u32 own, [at];
	add.u32 own, own, left;
	st.global.u32 [at], own;
}`

func Example() {
	runner, err := exec.Load(cpu.New(cpu.Options{}), "add.ptx", []byte(neighbours))
	if err != nil {
		log.Fatal(err)
	}
	data := []uint32{10, 20}
	_, err = runner.Run(context.Background(), exec.Launch{Block: exec.Dim{X: 2}}, data)
	fmt.Println(data, err)
	// Output: [10 30] <nil>
}

func Example_sanitize() {
	runner, err := exec.Load(cpu.New(cpu.Options{Sanitize: true}), "add.ptx", []byte(neighbours))
	if err != nil {
		log.Fatal(err)
	}
	_, err = runner.Run(context.Background(), exec.Launch{Block: exec.Dim{X: 3}}, []uint32{10, 20, 30})
	fmt.Println(err)
	// Output:
	// add.ptx:15:2: error: 4-byte write at offset 4 of the buffer in parameter 0 (data), in thread (1,0,0) of block (0,0,0), races with a read by thread (2,0,0) of block (0,0,0) [race]
}
