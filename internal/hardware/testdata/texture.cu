// Each thread uses one instruction, at the coordinates that it is given.
typedef unsigned long long Handle;

#define KERNEL(name) extern "C" __global__ void name(Handle h, const float4 *at, uint4 *out)
#define SETUP                                            \
    int i = blockIdx.x * blockDim.x + threadIdx.x;       \
    float4 f = at[i];                                    \
    int4 n = {(int)f.x, (int)f.y, (int)f.z, (int)f.w};   \
    uint4 r = {};
#define OPERANDS                                                                                              \
    : "+r"(r.x), "+r"(r.y), "+r"(r.z), "+r"(r.w)                                                              \
    : "l"(h), "f"(f.x), "f"(f.y), "f"(f.z), "f"(f.w), "r"(n.x), "r"(n.y), "r"(n.z), "r"(n.w) : "memory"

// %0 to %3 are the result, %4 the handle, %5 to %8 the coordinates, and %9 to %12 the same as integers.
#define ASM(name, text) KERNEL(name) { SETUP asm volatile(text OPERANDS); out[i] = r; }
#define V4 " {%0, %1, %2, %3}, "

ASM(tex1d, "tex.1d.v4.f32.f32" V4 "[%4, {%5}];")
ASM(tex2d, "tex.2d.v4.f32.f32" V4 "[%4, {%5, %6}];")
ASM(tex3d, "tex.3d.v4.f32.f32" V4 "[%4, {%5, %6, %7, %7}];")
ASM(texa1d, "tex.a1d.v4.f32.f32" V4 "[%4, {%12, %5}];")
ASM(texa2d, "tex.a2d.v4.u32.f32" V4 "[%4, {%12, %5, %6, %6}];")
ASM(texcube, "tex.cube.v4.f32.f32" V4 "[%4, {%5, %6, %7, %7}];")
ASM(texacube, "tex.acube.v4.f32.f32" V4 "[%4, {%12, %5, %6, %7}];")
ASM(fetch1d, "tex.1d.v4.s32.s32" V4 "[%4, {%9}];")
ASM(fetch2d, "tex.2d.v4.f32.s32" V4 "[%4, {%9, %10}];")
ASM(fetch3d, "tex.3d.v4.u32.s32" V4 "[%4, {%9, %10, %11, %11}];")
ASM(fetcha2d, "tex.a2d.v4.f32.s32" V4 "[%4, {%12, %9, %10, %10}];")
ASM(offset2d, "tex.2d.v4.f32.f32" V4 "[%4, {%5, %6}], {-3, 2};")
ASM(fetchoffset, "tex.2d.v4.f32.s32" V4 "[%4, {%9, %10}], {1, -2};")
ASM(level2d, "tex.level.2d.v4.f32.f32" V4 "[%4, {%5, %6}], %8;")
ASM(grad2d, "tex.grad.2d.v4.f32.f32" V4 "[%4, {%5, %6}], {%7, %8}, {%8, %7};")
ASM(packed2d, "{.reg .pred p; tex.2d.v2.f16x2.f32 {%0, %1}|p, [%4, {%5, %6}]; selp.u32 %2, 1, 0, p;}")
ASM(half2d, "{.reg .f16 h<4>; tex.2d.v4.f16.f32 {h0, h1, h2, h3}, [%4, {%5, %6}]; mov.b32 %0, {h0, h1}; mov.b32 %1, {h2, h3};}")
ASM(gather2d, "tld4.r.2d.v4.f32.f32" V4 "[%4, {%5, %6}];")
ASM(gatheroffset, "tld4.a.2d.v4.u32.f32" V4 "[%4, {%5, %6}], {2, -1};")
ASM(gathera2d, "tld4.g.a2d.v4.f32.f32" V4 "[%4, {%12, %5, %6, %6}];")
ASM(gathercube, "tld4.r.cube.v4.f32.f32" V4 "[%4, {%5, %6, %7, %7}];")

// In a surface x counts bytes, and must be aligned.
#define BYTES(name, size, text) KERNEL(name) { SETUP n.x *= size; asm volatile(text OPERANDS); out[i] = r; }
#define LOADS(mode)                                                                                      \
    BYTES(load1d_##mode, 4, "suld.b.1d.b32." #mode " %0, [%4, {%9}];")                                   \
    BYTES(load2d_##mode, 8, "suld.b.2d.v2.b32." #mode " {%0, %1}, [%4, {%9, %10}];")                     \
    BYTES(load3d_##mode, 16, "suld.b.3d.v4.b32." #mode V4 "[%4, {%9, %10, %11, %11}];")                  \
    BYTES(loada1d_##mode, 1, "{.reg .b16 h; suld.b.a1d.b8." #mode " h, [%4, {%12, %9}]; cvt.u32.u8 %0, h;}") \
    BYTES(loada2d_##mode, 8, "{.reg .b64 d; suld.b.a2d.b64." #mode " d, [%4, {%12, %9, %10, %10}]; mov.b64 {%0, %1}, d;}")
LOADS(clamp)
LOADS(zero)

// Reductions commute, so it does not matter which threads meet.
#define REDUCE(name, size, text) KERNEL(name) { SETUP n.x *= size; r.x = i * 2654435761u; r.y = r.x * r.x; asm volatile(text OPERANDS); }
REDUCE(add2d, 4, "sured.b.add.2d.u32.clamp [%4, {%9, %10}], %0;")
REDUCE(min1d, 4, "sured.b.min.1d.s32.zero [%4, {%9}], %0;")
REDUCE(or3d, 4, "sured.b.or.3d.b32.zero [%4, {%9, %10, %11, %11}], %0;")
REDUCE(maxsample, 1, "sured.p.max.2d.b32.zero [%4, {%9, %10}], %0;")
REDUCE(max64, 8, "{.reg .b64 d; mov.b64 d, {%0, %1}; sured.b.max.2d.s64.zero [%4, {%9, %10}], d;}")

// Thread (x, y) stores at (x - 1, y - 1), so that some fall outside.
#define STORE(name, size, text)                                   \
    extern "C" __global__ void name(Handle h, const uint4 *in) { \
        uint4 r = in[threadIdx.y * blockDim.x + threadIdx.x];     \
        float4 f = {};                                            \
        int4 n = {((int)threadIdx.x - 1) * size, (int)threadIdx.y - 1, 1, 1}; \
        asm volatile(text OPERANDS);                              \
    }
STORE(store2d, 8, "sust.b.2d.v2.b32.zero [%4, {%9, %10}], {%0, %1};")
STORE(store3d, 2, "{.reg .b16 h; cvt.u16.u32 h, %0; sust.b.3d.b16.zero [%4, {%9, %10, %11, %11}], h;}")
STORE(storea2d, 16, "sust.b.a2d.v4.b32.zero [%4, {%12, %9, %10, %10}], {%0, %1, %2, %3};")
STORE(storeclamped, 4, "sust.b.2d.b32.clamp [%4, {%9, %10}], %0;")
STORE(formatted, 1, "sust.p.2d.v4.b32.zero [%4, {%9, %10}], {%0, %1, %2, %3};")

// The other queries read a table that only some drivers fill in, so they might fault.
ASM(texture_size, "txq.width.b32 %0, [%4]; txq.height.b32 %1, [%4]; txq.depth.b32 %2, [%4];")
ASM(surface_size, "suq.width.b32 %0, [%4]; suq.height.b32 %1, [%4]; suq.depth.b32 %2, [%4];")
