package sweep

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// Each case is a kernel with one buffer. That holds a column of 8-byte words for
// each input and each output, a word to a thread, and then each block's memory.

func (c *trial) column(i int) int { return i * c.threads * 8 }

func (c *trial) memoryStart() int { return c.column(len(c.inputs) + len(c.outputs)) }

// buffer returns the buffer as it is before the launch.
func (c *trial) buffer(seed int) []byte {
	r, data := seeded(c.Instruction, seed), make([]byte, c.memoryStart())
	for i, in := range c.inputs {
		for thread := range c.threads {
			binary.LittleEndian.PutUint64(data[c.column(i)+8*thread:], in.value(r, thread))
		}
	}
	for block := 0; c.memory != nil && block < c.threads/blockThreads; block++ {
		lane := func() uint64 { return c.memory.sample(r) }
		if c.isMatrix() {
			lane = func() uint64 { return c.memory.element(r, block, false) }
		}
		var drawn []byte
		for len(drawn) < min(c.memory.bytes, period) {
			drawn = binary.LittleEndian.AppendUint64(drawn, c.memory.fill(64, lane))
		}
		data = append(data, slices.Repeat(drawn, c.memory.bytes/len(drawn)+1)[:c.memory.bytes]...)
	}
	return data
}

// results returns the part of the buffer that the kernel writes.
func (c *trial) results(buffer []byte) []byte {
	if c.memory == nil || !c.memory.written {
		buffer = buffer[:c.memoryStart()]
	}
	return buffer[c.column(len(c.inputs)):]
}

func kernelName(i int) string { return fmt.Sprint("case", i) }

// moduleText returns the PTX that runs the cases, with a kernel for each.
func moduleText(version isa.Version, target isa.Target, cases []*trial) []byte {
	module := fmt.Appendf(nil, ".version %s\n.target %s\n.address_size 64\n", version, target)
	for i, c := range cases {
		module = fmt.Appendf(module, kernelText, kernelName(i), blockThreads, strings.Join(c.body(), "\n\t"))
	}
	return module
}

const kernelText = `
.visible .entry %s(.param .u64 buffer)
{
	.reg .pred %%p<200>;
	.reg .b8 %%c<200>;
	.reg .b16 %%h<200>;
	.reg .b32 %%r<200>, %%lane, %%block, %%word, %%carry;
	.reg .b64 %%d<200>, %%start, %%row;
	ld.param.u64 %%start, [buffer];
	mov.u32 %%lane, %%tid.x;
	mov.u32 %%block, %%ctaid.x;
	mad.lo.u32 %%word, %%block, %d, %%lane;
	mad.wide.u32 %%row, %%word, 8, %%start;
	%s
	ret;
}
`

type lines []string

func (l *lines) add(format string, args ...any) { *l = append(*l, fmt.Sprintf(format, args...)) }

func (c *trial) body() (code lines) {
	if c.memory != nil {
		c.prepareMemory(&code)
	}
	for i, in := range c.inputs {
		if in.Type == isa.Pred {
			code.add("ld.global.b32 %%word, [%%row+%d];", c.column(i))
			code.add("setp.ne.b32 %s, %%word, 0;", in.name)
			continue
		}
		code.add("ld.global.b%d %s, [%%row+%d];", in.width(), in.name, c.column(i))
		if in.origin != "" {
			code.add("add.u64 %s, %[1]s, %s;", in.name, in.origin)
		}
	}
	code = append(code, c.execution()...)
	for i, out := range c.outputs {
		if out.Type == isa.Pred {
			code.add("selp.b32 %%word, 1, 0, %s;", out.name)
			out.name = "%word"
		}
		code.add("st.global.b%d [%%row+%d], %s;", out.width(), c.column(len(c.inputs)+i), out.name)
	}
	if c.memory != nil && c.memory.shared && c.memory.written {
		code.add("bar.sync 0;")
		code.add(copyText, "out", "shared", "global", c.memory.bytes)
	}
	return code
}

func (r register) width() int {
	switch r.name[1] {
	case 'c':
		return 8
	case 'h':
		return 16
	case 'd':
		return 64
	}
	return 32
}

// execution is the instruction, with what must come before and after it.
func (c *trial) execution() (code lines) {
	if c.Opcode == "wgmma" {
		return lines{
			"fence.proxy.async;", "bar.sync 0;", "wgmma.fence.sync.aligned;", c.Instruction + ";",
			"wgmma.commit_group.sync.aligned;", "wgmma.wait_group.sync.aligned 0;",
		}
	}
	if c.readsCarry() {
		code.add("add.cc.u32 %%word, %%carry, -1;")
	}
	code.add("%s;", c.Instruction)
	if c.Has(".cc") {
		code.add("addc.u32 %%carry, 0, 0;")
	}
	return code
}

// prepareMemory sets the registers that addresses start from.
func (c *trial) prepareMemory(code *lines) {
	code.add(".reg .b64 %%global, %%shared, %%generic, %%descriptor, %%at, %%from, %%to;")
	code.add("mad.wide.u32 %%global, %%block, %d, %%start;", c.memory.bytes)
	code.add("add.u64 %%global, %%global, %d;", c.memoryStart())
	if !c.memory.shared {
		return
	}
	code.add(".shared .align 1024 .b8 tile[%d];", c.memory.bytes)
	code.add("mov.u64 %%shared, tile;")
	code.add("cvta.shared.u64 %%generic, %%shared;")
	code.add("bfe.u64 %%descriptor, %%shared, 4, 14;")
	code.add(copyText, "in", "global", "shared", c.memory.bytes)
	code.add("bar.sync 0;")
}

// copyText copies a block's memory from one space to the other, in 16-bit pieces.
const copyText = `mul.wide.u32 %%at, %%lane, 2;
copy_%[1]s:
	add.u64 %%from, %%%[2]s, %%at;
	add.u64 %%to, %%%[3]s, %%at;
	ld.%[2]s.b16 %%h199, [%%from];
	st.%[3]s.b16 [%%to], %%h199;
	add.u64 %%at, %%at, 256;
	setp.lt.u64 %%p199, %%at, %[4]d;
	@%%p199 bra copy_%[1]s;`
