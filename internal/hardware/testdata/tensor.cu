// Each kernel makes one tensor copy, to or from a tile of shared memory.
struct alignas(64) Map { unsigned words[32]; };
struct Place { int at[5]; unsigned short offsets[3]; };

#define ROLLED _Pragma("unroll 1")

enum { Words = 1024 };
__shared__ alignas(1024) unsigned tile[Words];
__shared__ alignas(8) unsigned long long barrier;

__device__ unsigned shared(const void *p) { return __cvta_generic_to_shared(p); }

// %0 is the tile, %1 the map, %2 the barrier, %3 to %7 the coordinates, and %8 to %10 im2col's offsets.
#define OPERANDS(map)                                                                                           \
    :: "r"(shared(tile) + skip), "l"(map), "r"(shared(&barrier)), "r"(p.at[0]), "r"(p.at[1]), "r"(p.at[2]), \
       "r"(p.at[3]), "r"(p.at[4]), "h"(p.offsets[0]), "h"(p.offsets[1]), "h"(p.offsets[2]) : "memory"

__device__ void prepare(unsigned bytes) {
    ROLLED for (int i = threadIdx.x; i < Words; i += blockDim.x) tile[i] = 0xeeeeeeee;
    if (threadIdx.x == 0)
        asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared(&barrier)), "r"(bytes));
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
}

// Copies the tile out, and then whether the expected bytes came. It gives up rather than hang.
__device__ __noinline__ void finish(unsigned *out) {
    unsigned done = 0;
    ROLLED for (int tries = 0; tries < 20000 && !done; tries++)
        asm volatile("{.reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; nanosleep.u32 100;}" : "=r"(done) : "r"(shared(&barrier)) : "memory");
    ROLLED for (int i = threadIdx.x; i < Words; i += blockDim.x) out[i] = tile[i];
    if (threadIdx.x == 0) out[Words] = done;
}

#define TO_SHARED(form) "cp.async.bulk.tensor." form ".shared::cluster.global.mbarrier::complete_tx::bytes"
#define LOAD(name, text)                                                                                                     \
    extern "C" __global__ void name(const __grid_constant__ Map map, Place p, unsigned skip, unsigned bytes, unsigned *out) { \
        prepare(bytes);                                                                                                      \
        if (threadIdx.x == 0) asm volatile(text OPERANDS(&map));                                                             \
        finish(out);                                                                                                         \
    }
LOAD(load1d, TO_SHARED("1d") " [%0], [%1, {%3}], [%2];")
LOAD(load2d, "cp.async.bulk.prefetch.tensor.2d.L2.global [%1, {%3, %4}];" TO_SHARED("2d") " [%0], [%1, {%3, %4}], [%2];")
LOAD(load3d, TO_SHARED("3d") " [%0], [%1, {%3, %4, %5}], [%2];")
LOAD(load5d, TO_SHARED("5d") " [%0], [%1, {%3, %4, %5, %6, %7}], [%2];")
LOAD(im2col3d, TO_SHARED("3d.im2col") " [%0], [%1, {%3, %4, %5}], [%2], {%8};")
LOAD(im2col4d, TO_SHARED("4d.im2col") " [%0], [%1, {%3, %4, %5, %6}], [%2], {%8, %9};")
LOAD(im2col5d, TO_SHARED("5d.im2col") " [%0], [%1, {%3, %4, %5, %6, %7}], [%2], {%8, %9, %10};")

extern "C" __global__ void __cluster_dims__(2) multicast(const __grid_constant__ Map map, Place p, unsigned skip, unsigned bytes, unsigned *out) {
    prepare(bytes);
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
    if (threadIdx.x == 0 && blockIdx.x == 1)
        asm volatile("{.reg .b16 m; mov.b16 m, 3;" TO_SHARED("2d") ".multicast::cluster [%0], [%1, {%3, %4}], [%2], m;}" OPERANDS(&map));
    finish(out + blockIdx.x * (Words + 1));
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// Turns a map of one axis of u8 into one of two axes of f32 over other memory, and loads through it.
extern "C" __global__ void replace(Map *map, const float *other, Place p, unsigned skip, unsigned bytes, unsigned *out) {
    __shared__ alignas(128) Map draft;
    draft.words[threadIdx.x] = map->words[threadIdx.x];
    prepare(bytes);
#define SET(field, operands) "tensormap.replace.tile." field " [%0], " operands ";"
#define SET32(field, operands) SET(field ".shared::cta.b1024.b32", operands)
    if (threadIdx.x == 0)
        asm volatile(SET("global_address.shared::cta.b1024.b64", "%1") SET("global_stride.shared::cta.b1024.b64", "0, 64")
                     SET32("rank", "1") SET32("elemtype", "7") SET32("swizzle_mode", "1") SET32("fill_mode", "1") SET32("interleave_layout", "0")
                     SET32("global_dim", "0, 13") SET32("global_dim", "1, 9") SET32("box_dim", "0, 8") SET32("box_dim", "1, 16")
                     SET32("element_stride", "0, 1") SET32("element_stride", "1, 2")
                     ::"r"(shared(&draft)), "l"(other) : "memory");
    __syncthreads();
    asm volatile("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;" ::"l"(map), "r"(shared(&draft)) : "memory");
    __syncthreads();
    if (threadIdx.x == 0)
        asm volatile("fence.proxy.tensormap::generic.acquire.gpu [%1], 128;" TO_SHARED("2d") " [%0], [%1, {%3, %4}], [%2];" OPERANDS(map));
    finish(out);
}

#define STORE(name, text)                                                                                       \
    extern "C" __global__ void name(const __grid_constant__ Map map, Place p, unsigned skip, const unsigned *in) { \
        ROLLED for (int i = threadIdx.x; i < Words; i += blockDim.x) tile[i] = in[i];                \
        asm volatile("fence.proxy.async;" ::: "memory");                                                        \
        __syncthreads();                                                                                        \
        if (threadIdx.x == 0) asm volatile(text "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" OPERANDS(&map)); \
    }
STORE(store2d, "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%1, {%3, %4}], [%0];")
STORE(store3d, "cp.async.bulk.tensor.3d.global.shared::cta.tile.bulk_group [%1, {%3, %4, %5}], [%0];")
STORE(col2im4d, "cp.async.bulk.tensor.4d.global.shared::cta.im2col_no_offs.bulk_group [%1, {%3, %4, %5, %6}], [%0];")
#define REDUCE(op) STORE(reduce_##op, "cp.reduce.async.bulk.tensor.2d.global.shared::cta." #op ".bulk_group [%1, {%3, %4}], [%0];")
REDUCE(add) REDUCE(min) REDUCE(max) REDUCE(inc) REDUCE(dec) REDUCE(and) REDUCE(or) REDUCE(xor)
