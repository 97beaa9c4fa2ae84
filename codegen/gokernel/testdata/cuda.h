// As much of CUDA as the benchmark kernels use, for clang with no toolkit.
#include <__clang_cuda_builtin_vars.h>

#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define fmaf __builtin_fmaf
#define rsqrtf __nvvm_rsqrt_approx_f
#define atomicAdd(p, v) __nvvm_atom_add_gen_i((int *)(p), v)
#define make_float4(...) float4{__VA_ARGS__}

struct alignas(16) float4 {
  float x, y, z, w;
};
