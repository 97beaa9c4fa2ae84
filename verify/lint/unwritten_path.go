package lint

var unwrittenOnAPath = rule{
	code:    "unwritten-on-a-path",
	summary: "a register is read that only some paths have written",
	doc: `A thread can reach this read without any write of the register, because a branch
or a guard skips it, or a loop runs no trip.

A value that is written and used under the same condition is fine, however the
condition is put. The warning is given only after a trial run, on made-up inputs,
has found a thread that uses the value unwritten: in a branch, in an address, or
in a store that leaves the thread.`,
	example: `
.visible .entry k(.param .u64 data, .param .u32 n)
{
	.reg .pred %inside;
	.reg .b32 %i, %n, %x;
	.reg .b64 %data;
	ld.param.u64 %data, [data];
	ld.param.u32 %n, [n];
	mov.u32 %i, %tid.x;
	setp.lt.u32 %inside, %i, %n;
+	mov.u32 %x, 0;
	@%inside ld.u32 %x, [%data];
	st.u32 [%data+4], %x;
}`,
	function: func(p *pass) {
		for _, u := range p.unwritten {
			if !u.Always && p.inRegister(u) && p.freshAt(u.Reader, u.Register) {
				p.warn(u.Reader, "%s is read on a path that does not write it", p.Registers[u.Register].Name).
					see(p.span(p.FirstWrite(u.Register)), "some threads come by without this write").
					see(p.span(u.Use), "the value is used here").
					remedy("give it a value on every path, or use it under the condition of the write")
			}
		}
	},
}
