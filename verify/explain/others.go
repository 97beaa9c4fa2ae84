package explain

// otherTopics has a page for the notes of verify, and for the codes of compile, run and gate.
var otherTopics = [...]topic{
	{code: "minimum", summary: "the lowest header for a module (verify --minimum)", doc: `
The first note gives the lowest .target that has all that the module uses, and the
second the lowest .version for that target. Each stands at the instruction or
directive that sets it. A higher target may need a higher version.`},

	{code: "out-of-bounds", summary: "an access lies outside its buffer or variable (run)", doc: `
On the CPU each access is checked against the object that its address comes from. The
usual cause is a missing test of the thread's index against the length.`},

	{code: "misaligned", summary: "an address is not a multiple of the access's size (run)", doc: `
A vector counts as one access: ld.v4.f32 needs an address that is a multiple of 16.
Give the variable that much with .align.`},

	{code: "barrier", summary: "threads wait at a barrier that can never open (run)", doc: `
Some threads that a barrier or a warp-wide instruction counts on do not reach it, or
reach another. The usual cause is a barrier under a condition that differs by thread.`},

	{code: "trap", summary: "the kernel stopped itself (run)", doc: `
A thread ran trap, failed an assertion, overflowed its stack, called or branched through
a wrong value or, in a Go kernel, panicked.`},

	{code: "timeout", summary: "the kernel outlasted its time limit (run)", doc: `
The diagnostic shows where a thread was when --timeout ran out.`},

	{code: "race", summary: "two threads access one place with nothing to order them (run --sanitize)", doc: `
At least one of the accesses writes. Put a barrier between them, or make both atomic.`},

	{code: "uninitialized", summary: "a value is used that nothing has written (run --sanitize)", doc: `
Shared, local and malloc memory start with no value, whatever a GPU happens to leave in
them. Copying such a value is no fault; branching on it, using it as an address,
printing it or storing it in global memory is.`},

	{code: "unsupported", summary: "the input is valid, but ptxtool cannot compile or run it", doc: `
What is not implemented is refused by name, and never skipped.`},

	{code: "argument-type", summary: "a scalar argument is another kind of number than its parameter (run)", doc: `
An --arg is passed as bits, and is not converted: u32:1 is not 1.0 to a .f32 parameter.
Write the type that the kernel declares.`},

	{code: "damaged", summary: "a .npy file or a recorded launch cannot be read (run, gate)", doc: `
The file is cut off, of another kind, or of a newer version of its format.`},

	{code: "mismatch", summary: "a launch gave other results than it should (run, gate)", doc: `
The results differ from those of the recording or, with --compare, from those of the other
device. --ulps lets floats differ a little. To accept new results, record the launch again.`},

	{code: "device", summary: "which device ran a kernel, or why there is no GPU (run, devices)", doc: `
This is only a note. run leaves it out if --device names the device.`},

	{code: "match", summary: "a launch gave the results that it should (run)", doc: `
This is the note with which --replay and --compare end when nothing differs.`},

	{code: "jit", summary: "a message of the GPU driver's compiler (run)", doc: `
The driver turns PTX into machine code when it loads a module. It may refuse a valid module
that needs more registers or memory than the card has.`},

	{code: "lowered", summary: "the module was loaded at a lower .version (run)", doc: `
The driver is older than the module's .version, and the module uses nothing that it lacks.`},

	{code: "ir-syntax", summary: "the text is not LLVM IR (compile)", doc: `
The reader takes the text form of LLVM 3.7 to 22. llvm-dis turns bitcode into that.`},

	{code: "ir-invalid", summary: "the LLVM IR breaks a rule of its language (compile)", doc: `
For example, a name is undefined, types do not match, or a phi misses a predecessor.
"opt -passes=verify" gives LLVM's own account.`},

	{code: "go", summary: "the Go source does not parse or type-check (compile)", doc: `
Only the declarations that kernels reach are type-checked, with the build tag ptx set.`},

	{code: "go-directive", summary: "a //ptx: comment is wrong (compile)", doc: `
A directive stands directly above its declaration. Those of a function are kernel, inline,
noinline, asm and pure; those of a variable are shared and constant.`},

	{code: "regression", summary: "a figure grew past its tolerance (gate)", doc: `
Accept the growth with gate --update, or allow more with --tolerance FIGURE=N.`},

	{code: "missing-kernel", summary: "a kernel of the baseline is gone (gate)", doc: `
Give the gate the paths that the baseline was made from, or accept the loss with gate --update.`},

	{code: "missing-launch", summary: "a recorded launch of the baseline is gone (gate)", doc: `
Give the gate the paths that the baseline was made from, or accept the loss with gate --update.`},

	{code: "baseline", summary: "the baseline is damaged, cut off or of a newer format (gate)", doc: `
gate --update does not overwrite such a file. Mend the line, or remove the file and update.`},
}
