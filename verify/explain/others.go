package explain

// otherTopics has a page for the notes of verify, and for the faults that a run meets.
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
}
