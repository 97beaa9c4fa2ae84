// Loads, stores, asynchronous copies, barriers and clusters. Each kernel has one
// block of 64 threads, or a cluster of such blocks, and reads in and writes out.
#include <stdio.h>

typedef unsigned long long u64;

#define ROLLED _Pragma("unroll 1")
#define KERNEL(name) extern "C" __global__ void name(const unsigned *in, unsigned *out)

enum { Threads = 64, Words = 256 };
__shared__ alignas(128) unsigned tile[Words], other[Words];
__shared__ alignas(8) u64 barrier;

__device__ unsigned shared(const void *p) { return __cvta_generic_to_shared(p); }
__device__ void syncCluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

__device__ unsigned inPeer(const void *p) {
    unsigned address;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared(p)), "r"(blockIdx.x ^ 1));
    return address;
}

// Fills both tiles from in, and makes the barrier expect so many bytes.
__device__ __noinline__ void prepare(const unsigned *in, unsigned bytes) {
    ROLLED for (int i = threadIdx.x; i < Words; i += Threads) {
        tile[i] = in[blockIdx.x * 2 * Words + i];
        other[i] = in[(blockIdx.x * 2 + 1) * Words + i];
    }
    if (threadIdx.x == 0)
        asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared(&barrier)), "r"(bytes));
    asm volatile("fence.proxy.async;" ::: "memory");
    syncCluster();
}

// Copies the tile out, if the barrier completes. It gives up rather than hang.
__device__ __noinline__ void finish(unsigned *out) {
    unsigned done = 0;
    ROLLED for (int tries = 0; tries < 20000 && !done; tries++)
        asm volatile("{.reg .pred p; mbarrier.test_wait.parity.acquire.cluster.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; nanosleep.u32 100;}"
                     : "=r"(done) : "r"(shared(&barrier)) : "memory");
    syncCluster();
    ROLLED for (int i = threadIdx.x; i < Words && done; i += Threads) out[blockIdx.x * Words + i] = tile[i];
}

// Narrow values in wide registers.
KERNEL(widths) {
    u64 *row = (u64 *)out + 8 * threadIdx.x;
#define WIDEN(i, type) asm volatile("{.reg .b64 d; ld." type " d, [%0]; st.u64 [%1], d;}" ::"l"(in + threadIdx.x), "l"(row + i) : "memory");
    WIDEN(0, "s8") WIDEN(1, "b8") WIDEN(2, "s16") WIDEN(3, "b16") WIDEN(4, "s32") WIDEN(5, "b32")
    asm volatile("{.reg .b16 h<4>; ld.global.nc.v4.s8 {h0, h1, h2, h3}, [%0]; st.v4.b16 [%1], {h3, h2, h1, h0};}" ::"l"(in + threadIdx.x), "l"(row + 6) : "memory");
    asm volatile("{.reg .b32 r<2>; ldu.global.v2.s16 {r0, r1}, [%0]; st.v4.u8 [%1], {r0, r1, r1, r0}; st.s16 [%1+4], r1;}" ::"l"(in), "l"(row + 7) : "memory");
}

KERNEL(atomic128) {
    asm volatile("{.reg .b128 a, b, c; ld.b128 a, [%0]; ld.b128 b, [%0+1024]; atom.exch.b128 c, [%1], a; atom.cas.b128 c, [%1], b, c;"
                 "st.b128 [%1+1024], c; atom.cas.b128 c, [%1], a, b; st.b128 [%1+2048], c;}" ::"l"(in + 4 * threadIdx.x), "l"(out + 4 * threadIdx.x) : "memory");
}

KERNEL(copy_async) {
    prepare(in, 0);
    unsigned t = threadIdx.x, to = shared(tile + 4 * t);
    const unsigned *from = in + Words + 4 * t;
#define COPY(text) asm volatile("{.reg .pred p; setp.gt.u32 p, %2, 1; cp.async." text "; cp.async.commit_group; cp.async.wait_group 0;}" ::"r"(to), "l"(from), "r"(t % 4), "r"(t) : "memory")
    if (t <= 16) COPY("cg.shared.global [%0], [%1], 16, %3");
    else if (t < 24) COPY("ca.shared.global [%0], [%1], 4, %2");
    else if (t < 32) COPY("ca.shared.global [%0], [%1], 8, %2");
    else if (t < 48) COPY("ca.shared.global.L2::128B [%0], [%1], 16, p");
    else COPY("ca.shared.global [%0], [%1], 8");
    finish(out);
}

#define SIGNAL ".mbarrier::complete_tx::bytes"

// %0 is the tile, %1 the other tile, %2 the barrier, %3 and %4 the peer's tile and barrier, %5 in, and %6 out.
#define ONCE(text)                                                                                                            \
    if (threadIdx.x == 0)                                                                                                     \
    asm volatile(text ::"r"(shared(tile)), "r"(shared(other)), "r"(shared(&barrier)), "r"(inPeer(tile)), "r"(inPeer(&barrier)), \
                 "l"(in), "l"(out + blockIdx.x * Words) : "memory")
#define RECEIVE(name, bytes, text) KERNEL(__cluster_dims__(2) name) { prepare(in, bytes); ONCE(text); finish(out); }
#define SEND(name, text) KERNEL(__cluster_dims__(2) name) { prepare(in, 0); ONCE(text "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"); }

RECEIVE(bulk_load, 528, "cp.async.bulk.prefetch.L2.global [%5], 64; cp.async.bulk.shared::cluster.global" SIGNAL " [%0+16], [%5+1040], 528, [%2];")
RECEIVE(bulk_peer, 256, "cp.async.bulk.shared::cluster.shared::cta" SIGNAL " [%3+32], [%1+64], 256, [%4];")
RECEIVE(bulk_multicast, 128,
        "{.reg .b32 r; .reg .b16 m; mov.u32 r, %%cluster_ctarank; mad.lo.u32 r, r, 64, %0; mov.b16 m, 3;"
        "cp.async.bulk.shared::cluster.global" SIGNAL ".multicast::cluster [r], [%5+3072], 64, [%2], m;}")
SEND(bulk_store, "cp.async.bulk.global.shared::cta.bulk_group [%6+48], [%1+16], 400;")

#define STORE(type, at, value) "st.async.weak.shared::cluster" SIGNAL type " [%3+" #at "], " value ", [%4];"
#define REDUCE(type, at, value) "red.async.relaxed.cluster.shared::cluster" SIGNAL type " [%3+" #at "], " value ", [%4];"
RECEIVE(store_async, 88,
        "{.reg .b32 r<2>; .reg .b64 d; ld.shared.v2.b32 {r0, r1}, [%1]; ld.shared.b64 d, [%1+8];"
        STORE(".b32", 0, "r0") STORE(".b64", 8, "d") STORE(".v4.b32", 16, "{r0, r1, r1, r0}") STORE(".v2.b64", 32, "{d, d}")
        REDUCE(".add.u64", 48, "d") REDUCE(".add.s32", 56, "r0") REDUCE(".min.s32", 60, "r0") REDUCE(".max.u32", 64, "r0")
        REDUCE(".inc.u32", 68, "r0") REDUCE(".dec.u32", 72, "r0") REDUCE(".and.b32", 76, "r0") REDUCE(".or.b32", 80, "r0")
        REDUCE(".xor.b32", 84, "r0") REDUCE(".min.u32", 88, "r1") "}")

#define TO_PEER(type, at) "cp.reduce.async.bulk.shared::cluster.shared::cta" SIGNAL type " [%3+64*" #at "], [%1+64*" #at "], 64, [%4];"
RECEIVE(reduce_peer, 768,
        TO_PEER(".add.u32", 0) TO_PEER(".add.u64", 1) TO_PEER(".min.s32", 2) TO_PEER(".min.u32", 3) TO_PEER(".max.s32", 4) TO_PEER(".max.u32", 5)
        TO_PEER(".inc.u32", 6) TO_PEER(".dec.u32", 7) TO_PEER(".and.b32", 8) TO_PEER(".or.b32", 9) TO_PEER(".xor.b32", 10) TO_PEER(".add.s32", 11))

#define TO_GLOBAL(type, at) "cp.reduce.async.bulk.global.shared::cta.bulk_group" type " [%6+128*" #at "], [%1+128*" #at "], 128;"
SEND(reduce_floats,
     TO_GLOBAL(".add.f32", 0) TO_GLOBAL(".add.f64", 1) TO_GLOBAL(".add.noftz.f16", 2) TO_GLOBAL(".add.noftz.bf16", 3)
     TO_GLOBAL(".min.f16", 4) TO_GLOBAL(".min.bf16", 5) TO_GLOBAL(".max.f16", 6) TO_GLOBAL(".max.bf16", 7))
SEND(reduce_integers,
     TO_GLOBAL(".add.s32", 0) TO_GLOBAL(".add.u64", 1) TO_GLOBAL(".min.s64", 2) TO_GLOBAL(".max.u64", 3)
     TO_GLOBAL(".inc.u32", 4) TO_GLOBAL(".dec.u32", 5) TO_GLOBAL(".xor.b64", 6) TO_GLOBAL(".and.b32", 7))

// One thread takes an mbarrier through its phases, and notes what it sees.
KERNEL(phases) {
    if (threadIdx.x != 0) return;
    u64 state;
#define DO(text) asm volatile("mbarrier." text ";" : "+l"(state) : "r"(shared(&barrier)) : "memory");
#define NOTE(text) asm volatile("{.reg .pred p; .reg .b32 r; " text "; st.u32 [%2], r;}" ::"l"(state), "r"(shared(&barrier)), "l"(out++) : "memory");
#define TEST(text) NOTE("mbarrier.test_wait" text "; selp.u32 r, 2, 1, p")
#define STEP(text) DO(text) TEST(".shared.b64 p, [%1], %0") TEST(".parity.shared.b64 p, [%1], 0") TEST(".parity.shared.b64 p, [%1], 1")
    state = 0;
    DO("init.shared.b64 [%1], 5")
    STEP("arrive.noComplete.shared.b64 %0, [%1], 2") NOTE("mbarrier.pending_count.b64 r, %0")
    STEP("arrive_drop.noComplete.shared.b64 %0, [%1], 1") NOTE("mbarrier.pending_count.b64 r, %0")
    STEP("arrive.expect_tx.shared.b64 %0, [%1], 32")
    STEP("arrive.shared.b64 %0, [%1]")
    STEP("complete_tx.shared.b64 [%1], 32")
    STEP("arrive.shared.b64 %0, [%1], 3")
    STEP("arrive_drop.shared.b64 %0, [%1]")
    STEP("arrive.shared.b64 %0, [%1], 3")
    DO("inval.shared.b64 [%1]")
}

// %0 is the result, %1 a value of the thread's own, and %2 a generic address in shared memory.
#define ASK(text)                                                                                                     \
    asm volatile("{.reg .pred p; .reg .b64 d; setp.lt.s32 p, %1, 0; " text ";}" : "=&r"(answer) : "r"(value), "l"(tile) : "memory"); \
    *out++ = answer;
#define IS(text) ASK(text "; selp.u32 %0, 2, 1, p")
#define SPECIAL(name) ASK("mov.u32 %0, %%" name)

KERNEL(__cluster_dims__(2, 1, 2) places) {
    unsigned thread = (blockIdx.z * gridDim.x + blockIdx.x) * Threads + threadIdx.y * blockDim.x + threadIdx.x, value = in[thread], answer;
    out += 32 * thread;
    SPECIAL("laneid") SPECIAL("lanemask_eq") SPECIAL("lanemask_le") SPECIAL("lanemask_lt") SPECIAL("lanemask_ge") SPECIAL("lanemask_gt")
    SPECIAL("clusterid.x") SPECIAL("nclusterid.x") SPECIAL("cluster_ctaid.x") SPECIAL("cluster_ctaid.z") SPECIAL("cluster_nctaid.z")
    SPECIAL("cluster_ctarank") SPECIAL("cluster_nctarank") IS("mov.pred p, %%is_explicit_cluster")
    IS("isspacep.shared p, %2") IS("isspacep.global p, %2") IS("isspacep.local p, %2") IS("isspacep.shared::cluster p, %2")
    IS("mapa.u64 d, %2, 3; isspacep.shared p, d") IS("mapa.u64 d, %2, 3; isspacep.shared::cluster p, d")
    ASK("getctarank.u64 %0, %2") ASK("mapa.u64 d, %2, 2; getctarank.u64 %0, d")
    ASK("bar.red.popc.u32 %0, 1, p") IS("bar.red.and.pred p, 2, !p") IS("barrier.red.or.pred p, 3, 64, p")
    ASK("elect.sync %0|p, -1") IS("elect.sync _|p, -1") ASK("activemask.b32 %0")
}

__device__ __noinline__ unsigned descend(unsigned n) { return n < 2 ? n : descend(n - 1) * 3 ^ descend(n - 2); }
__device__ __noinline__ unsigned twice(unsigned n) { return 2 * n; }
__device__ unsigned (*const callees[])(unsigned) = {descend, twice};

KERNEL(calls) {
    unsigned n = in[threadIdx.x] % 12 + 1, *stack = (unsigned *)alloca(4 * n), *heap = (unsigned *)malloc(4 * n);
    ROLLED for (unsigned i = 0; i < n; i++) stack[i] = heap[i] = callees[(i + threadIdx.x) % 2](i);
    ROLLED for (unsigned i = 0; i < n; i++) out[threadIdx.x] += stack[i] * heap[n - 1 - i];
    free(heap);
}

KERNEL(print) {
    unsigned n = in[threadIdx.x];
    double x = __uint_as_float(n);
    out[threadIdx.x] = printf("%d %5u %-9x| %#o %+hd %c %llX %10.3s %% %f %.3e %g %#G %a % 012.4f\n", n, n % 999, n, n, n, 'a' + n % 26, (u64)n << 20, "text", x, x, x, x, x, x);
}
