package explain

// The frames of the examples.
const (
	head  = ".version 8.0\n.target sm_80\n.address_size 64\n"
	begin = head + ".entry k()\n{\n"
	end   = "}\n"
)

// errorTopics has a page for each code that the parser and the verifier give.
// The tests hold each example to its code, and to ptxas.
var errorTopics = [...]topic{
	{"address-size", "an address is in a register that cannot hold it", `
An address is held in an integer or untyped register. With .address_size 64, a
global or generic address needs all 64 bits. Shared, local, constant and
parameter addresses fit in 32, and those of tensor memory always have 32.`,
		begin + "\t.reg .b32 a, x;\n\tld.global.b32 x, [a];\n\tst.global.b32 [a+4], x;\n" + end,
		begin + "\t.reg .b32 x;\n\t.reg .b64 a;\n\tld.global.b32 x, [a];\n\tst.global.b32 [a+4], x;\n" + end},

	{"alias", ".alias breaks one of its rules", `
".alias a, f;" makes a another name of f. Both are functions, not kernels, and
have the same prototype. a is declared without a body. f is defined in this
module, is not .weak, and is not an alias itself.`,
		head + ".func f() { ret; }\n.func a(.param .b32 x);\n.alias a, f;\n",
		head + ".func f() { ret; }\n.func a();\n.alias a, f;\n"},

	{"alignment", "an alignment is not allowed", `
.align counts bytes, and is a power of two. The parameters of a call are aligned
to at most 128.`,
		head + ".global .align 12 .f32 point[3];\n",
		head + ".global .align 16 .f32 point[3];\n"},

	{code: "binary", summary: "the file is not PTX text", doc: `
The file is a cubin, a fat binary, a library, LLVM bitcode or other binary data.
"cuobjdump -ptx FILE | ptxtool verify -" checks the PTX inside a compiled
program, and "nvcc -ptx" writes PTX in the first place.`},

	{"branch-target", "a branch does not lead to a label", `
bra takes a label of the same function. To branch by the value of a register,
list the labels with .branchtargets and use brx.idx.`,
		begin + "\t.reg .u32 i;\n\tbra i;\nA:\tret;\nB:\texit;\n" + end,
		begin + "\t.reg .u32 i;\nT:\t.branchtargets A, B;\n\tbrx.idx i, T;\nA:\tret;\nB:\texit;\n" + end},

	{"call", "a call does not fit what it calls", `
A call gives one operand for each result and parameter, of the same size and
kind. Each is a register, a constant or a .param variable that the body declares;
an array needs such a variable, with the same alignment. A call through a register
ends with a .callprototype, a .calltargets list or an array of functions. A
kernel cannot be called.`,
		head + ".func f(.param .b64 x) { ret; }\n.entry k()\n{\n\t.reg .b32 r;\n\tcall f, (r);\n" + end,
		head + ".func f(.param .b64 x) { ret; }\n.entry k()\n{\n\t.reg .b64 r;\n\tcall f, (r);\n" + end},

	{"constant", "a constant expression has no value", `
Constant expressions are those of C, on 64-bit integers or on doubles. The two
never mix, a cast is only to .s64 or .u64, and nothing may be divided by zero.`,
		head + ".global .f32 third = 1.0 / 3;\n",
		head + ".global .f32 third = 1.0 / 3.0;\n"},

	{"debug", "a debugging directive breaks one of its rules", `
Each .file has an index of its own. inlined_at names a place that an earlier .loc
gave, and function_name a label of a section. The data of a section is .b8, .b16,
.b32 or .b64, and must fit. ".target ..., debug" promises such a section.`,
		head + ".file 1 \"a.cu\"\n.file 1 \"b.cuh\"\n",
		head + ".file 1 \"a.cu\"\n.file 2 \"b.cuh\"\n"},

	{"declaration", "a variable cannot have this type, shape or state space", `
A declaration has a fundamental type: formats such as .bf16 and .e4m3 are held in
.b types. A vector is .v2 or .v4, of at most 128 bits. A predicate is a scalar
register, and a register is never an array. An array needs a length, unless it is
.extern or has an initializer.`,
		head + ".shared .f32 tile[];\n",
		head + ".extern .shared .f32 tile[];\n"},

	{"directive", "a kernel directive or a pragma breaks one of its rules", `
.maxntid excludes .reqntid, and .maxclusterrank excludes .reqnctapercluster.
Counts of threads, blocks and registers are above 0. A function with a result is
never .noreturn. At module scope the only pragma is "nounroll".`,
		head + ".entry k() .maxntid 256 .reqntid 128\n{\n\tret;\n" + end,
		head + ".entry k() .reqntid 128\n{\n\tret;\n" + end},

	{"duplicate", "a name is declared twice in one scope", `
Registers, variables, labels and functions share one set of names for each pair of
braces. The range %r<4> declares %r0 to %r3. Code that is pasted in more than
once, as inline assembly is, needs braces around what it declares.`,
		begin + "\t.reg .pred p;\n\t.reg .pred p;\n" + end,
		begin + "\t{ .reg .pred p; }\n\t{ .reg .pred p; }\n" + end},

	{code: "encoding", summary: "the file cannot be decoded", doc: `
PTX is ASCII, although comments may hold any bytes. A file with a byte-order mark
is read as the UTF-8 or UTF-16 that the mark says.`},

	{"header", "the module does not start as it must", `
A module starts with .version, then .target, then at most one .address_size of 32
or 64; without it addresses have 32 bits. .target names an architecture before any
options. The versions are 1.0 to 9.2, and the targets sm_10 to sm_121.`,
		".target sm_80\n.version 8.0\n.address_size 64\n",
		head},

	{"initializer", "an initializer does not fit its variable", `
Only .global and .const variables that are not .extern have initializers. The
braces follow the dimensions, and may hold fewer values but not more. An integer
does not initialize a floating-point variable, nor the reverse. An address is that
of a function or of a .global or .const variable, and goes in a .u32 or .u64.`,
		head + ".const .f32 weights[2] = {1, 2};\n",
		head + ".const .f32 weights[2] = {1.0, 2.0};\n"},

	{code: "limit", summary: "the input is past a limit of ptxtool", doc: `
A file has at most 1 GiB. Blocks and brackets nest at most 10,000 deep, and an
expression has at most 10,000 operators. Reports stop after 200 syntax errors in a
file, and after 1,000 other errors in a module.`},

	{"linkage", "declarations disagree on who defines or sees a name", `
A name is private to its module unless it is .visible, .weak or .common. .extern
says that another module defines it, so it has no body and no initializer here.
Any other function that is declared must be defined, with the same linkage.`,
		head + ".func helper();\n.entry k()\n{\n\tcall helper;\n" + end,
		head + ".extern .func helper();\n.entry k()\n{\n\tcall helper;\n" + end},

	{"literal", "a number or a string cannot be read", `
An integer has at most 64 bits, and a leading 0 makes it octal. 0f is followed by
exactly 8 hexadecimal digits, and 0d by 16.`,
		head + ".global .f64 huge = 1e999;\n",
		head + ".global .f64 huge = 0d7FF0000000000000;\n"},

	{"modifier", "the modifiers do not make an instruction", `
A modifier is unknown, missing, given twice, or does not go with the others. Their
order is free, except that types keep their order, as do state spaces, and that
words which name the instruction, as in cp.async.bulk, come first.
"ptxtool explain OPCODE" prints the forms.`,
		begin + "\t.reg .s32 a;\n\tmul.s32 a, a, 3;\n" + end,
		begin + "\t.reg .s32 a;\n\tmul.lo.s32 a, a, 3;\n" + end},

	{"operand-count", "an instruction has too many or too few operands", `
Some modifiers bring an operand: .L2::cache_hint a cache policy, and .sync the mask
of the threads that take part. "ptxtool explain MNEMONIC" lists the operands.`,
		begin + "\t.reg .b32 a;\n\tshfl.sync.down.b32 a, a, 1, 31;\n" + end,
		begin + "\t.reg .b32 a;\n\tshfl.sync.down.b32 a, a, 1, 31, 0xffffffff;\n" + end},

	{"operand-kind", "an operand has the wrong shape for its place", `
Each place takes some of: a register, a constant, a vector in braces, an address in
brackets, a label. A result is a register. Only mov and cvt read special registers,
and only mov and cvta take the address of a variable.`,
		begin + "\t.reg .u32 i;\n\tadd.u32 i, %tid.x, 1;\n" + end,
		begin + "\t.reg .u32 i;\n\tmov.u32 i, %tid.x;\n\tadd.u32 i, i, 1;\n" + end},

	{"operand-type", "an operand has the wrong type", `
A register is as wide as the type that the instruction takes it as; only ld, st and
cvt allow a wider one. Signed and unsigned integers stand for each other, and .b
types for anything of their width, but integers and floating-point numbers do not
mix. That holds for constants too: 1 is no .f32 operand, and 1.0 is.`,
		begin + "\t.reg .u32 i;\n\t.reg .u64 p;\n\tadd.u64 p, p, i;\n" + end,
		begin + "\t.reg .u32 i;\n\t.reg .u64 p, wide;\n\tcvt.u64.u32 wide, i;\n\tadd.u64 p, p, wide;\n" + end},

	{"operand-value", "a constant operand is out of range", `
Some places take only certain values, such as the number of a barrier or the size
of a copy. The message lists them.`,
		begin + "\tbar.sync 16;\n" + end,
		begin + "\tbar.sync 15;\n" + end},

	{"parameter", "a parameter is declared or used as it cannot be", `
The parameters of a kernel are in .param, and those of a function in .param or .reg.
A vector in .param is declared as an aligned array of bytes. The calling convention
passes no integer under 32 bits. A function writes its results and never reads
them, and the .param variables of a call have no address.`,
		head + ".entry k(.param .v2 .f32 p)\n{\n\tret;\n" + end,
		head + ".entry k(.param .align 8 .b8 p[8])\n{\n\tret;\n" + end},

	{"placement", "a declaration or directive stands where it cannot", `
Textures, samplers and surfaces are declared at module scope, and .param variables
and most pragmas inside a function. Functions do not nest.`,
		begin + "\t.global .texref image;\n" + end,
		head + ".global .texref image;\n.entry k()\n{\n" + end},

	{"predicate", "a predicate is needed, or is not allowed", `
A guard, and the condition of selp or vote, is a .pred register, which setp makes
from a comparison. A predicate is no number: selp turns it into one. Only a
predicate that is read can be negated with "!".`,
		begin + "\t.reg .u32 done;\n\t@done ret;\n" + end,
		begin + "\t.reg .u32 done;\n\t.reg .pred p;\n\tsetp.ne.u32 p, done, 0;\n\t@p ret;\n" + end},

	{"preprocessor", "a line is meant for the C preprocessor", `
Neither ptxas nor ptxtool expands #include, #define or #if. Run the file through
"cpp -P" first. The line markers that cpp leaves without -P are accepted.`,
		"#define N 4\n" + head + ".global .u32 table[4];\n",
		head + ".global .u32 table[4];\n"},

	{"prototype", "a function differs from its earlier declaration", `
All declarations of a function agree in the number, state space, type, size and
alignment of its results and parameters, and in .noreturn.`,
		head + ".func f(.param .b32 x);\n.func f(.param .b64 x) { ret; }\n",
		head + ".func f(.param .b64 x);\n.func f(.param .b64 x) { ret; }\n"},

	{"state-space", "an address is not in the state space that the instruction reaches", `
A variable in brackets must lie in the state space that the instruction names. With
none named the address is generic, and reaches .global, .shared and .local. The
parameters of a function are read-only.`,
		begin + "\t.shared .u32 total;\n\tst.global.u32 [total], 0;\n" + end,
		begin + "\t.shared .u32 total;\n\tst.shared.u32 [total], 0;\n" + end},

	{"syntax", "the text is not PTX", `
The message says what was expected. A statement ends with ";", but the directives
of the header, .file and .loc do not. A negative offset is written [a+-8].`,
		begin + "\t.reg .b64 a;\n\tld.global.b64 a, [a-8];\n" + end,
		begin + "\t.reg .b64 a;\n\tld.global.b64 a, [a+-8];\n" + end},

	{"target", "the .target lacks a feature", `
A plain target such as sm_90 has the features of all earlier plain ones. Those of
sm_90a are in no other target, and those of sm_100f are in the later a and f targets
of its family. "ptxtool verify --minimum" finds the lowest target for a module.`,
		begin + "\t.reg .pred p;\n\telect.sync _|p, 0xffffffff;\n" + end,
		".version 8.0\n.target sm_90\n.address_size 64\n.entry k()\n{\n\t.reg .pred p;\n\telect.sync _|p, 0xffffffff;\n" + end},

	{"too-large", "a state space is over its size", `
The parameters of a kernel take at most 4,352 bytes, or 32,764 from PTX 8.1 and sm_70
on. A module has at most 64 KiB of .const. A kernel, with all that it calls, declares
at most 48 KiB of .shared, or on an a target what the card has. More than that is
asked for at the launch, through an .extern .shared array.`,
		head + ".shared .b8 tile[65536];\n.entry k()\n{\n\tst.volatile.shared.b8 [tile], 0;\n" + end,
		head + ".extern .shared .b8 tile[];\n.entry k()\n{\n\tst.volatile.shared.b8 [tile], 0;\n" + end},

	{"undeclared", "a name is not declared", `
A name is visible from its declaration to the end of the braces around that. Only a
label can be used before it is defined. The range %r<4> ends at %r3.`,
		begin + "\t.reg .b32 %r<4>;\n\tmov.b32 %r4, 0;\n" + end,
		begin + "\t.reg .b32 %r<5>;\n\tmov.b32 %r4, 0;\n" + end},

	{"unknown-opcode", "there is no such instruction", `
Opcodes are in lower case. "ptxtool explain" lists them.`,
		begin + "\t.reg .b32 a;\n\tpopcnt.b32 a, a;\n" + end,
		begin + "\t.reg .b32 a;\n\tpopc.b32 a, a;\n" + end},

	{"version", "the .version lacks a feature, or has dropped it", `
Each instruction, modifier, directive and target came with some version of PTX. A few
were removed later, such as shfl and vote without .sync, from PTX 6.4 on sm_70.
"ptxtool verify --minimum" finds the lowest version for a module.`,
		".version 7.0\n.target sm_86\n.address_size 64\n.entry k()\n{\n" + end,
		".version 7.1\n.target sm_86\n.address_size 64\n.entry k()\n{\n" + end},
}
