// As much of CUDA as lets clang compile kernels.cu without the toolkit.
#include <__clang_cuda_builtin_vars.h>
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define fmaf __builtin_fmaf
#define rsqrtf __nvvm_rsqrt_approx_f
#define atomicAdd(p, x) __atomic_fetch_add(p, x, __ATOMIC_RELAXED)
struct __attribute__((aligned(16))) float4 { float x, y, z, w; };
#define make_float4(...) float4{__VA_ARGS__}
