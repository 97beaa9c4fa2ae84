"""Prints the PTX of attention with a running softmax, for rows of 32 halves."""

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def attention(queries, keys, values, out, length):
    tile = tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)[None, :]
    q = tl.load(queries + tl.program_id(0) * 1024 + tile)
    highest = tl.full([32], -float("inf"), tl.float32)
    total = tl.zeros([32], tl.float32)
    mixed = tl.zeros([32, 32], tl.float32)
    for row in range(0, length, 32):
        scores = tl.dot(q, tl.trans(tl.load(keys + row * 32 + tile))) * 0.25
        higher = tl.maximum(highest, tl.max(scores, 1))
        weights, decay = tl.exp2(scores - higher[:, None]), tl.exp2(highest - higher)
        total = total * decay + tl.sum(weights, 1)
        mixed = tl.dot(weights.to(tl.float16), tl.load(values + row * 32 + tile), mixed * decay[:, None])
        highest = higher
    tl.store(out + tl.program_id(0) * 1024 + tile, (mixed / total[:, None]).to(tl.float16))


signature = dict.fromkeys(["queries", "keys", "values", "out"], "*fp16") | {"length": "i32"}
aligned = {(i,): [["tt.divisibility", 16]] for i in range(5)}
source = ASTSource(attention, signature, attrs=aligned)
kernel = triton.compile(source, target=GPUTarget("cuda", 80, 32), options={"num_warps": 2, "num_stages": 2})
print(f"// Needs {kernel.metadata.shared} bytes of dynamic shared memory.\n{kernel.asm['ptx']}")
