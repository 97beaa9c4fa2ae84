// Kernels that each lean on another part of an executor.
#include <cuda_fp16.h>

#define KERNEL extern "C" __global__ void
__device__ int rank() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL libm_double(const double *in, double *out) {
  double x = in[rank()];
  out[rank()] = exp(-x) * sin(7 * x) + log(1 + x) * erf(x) + pow(x, 1.7) + atan2(x, 0.3) / cbrt(2 + x);
}

KERNEL libm_fast(const float *in, float *out) {
  float x = in[rank()], sum = 0;
  for (int i = 1; i <= 4; i++) sum += __sinf(i * x) * __expf(-x) + __logf(i + x) * __cosf(x) + tanhf(x - i);
  out[rank()] = sum;
}

KERNEL half_polynomial(const half2 *in, half2 *out) {
  half2 x = in[rank()], sum = x, step = __float2half2_rn(0.125f);
#pragma unroll 2
  for (int i = 0; i < 16; i++) {
    sum = __hmax2(__hfma2(sum, x, step), __hneg2(__habs2(sum)));
    x = __hgt(x.x, sum.y) ? __hsub2(x, step) : __hmul2(x, __hadd2(sum, step));
  }
  out[rank()] = sum;
}

// A sparse matrix with 16 entries in each row, times a vector.
KERNEL gather(const int *columns, const float *values, const float *x, float *y) {
  float sum = 0;
  for (int k = 0; k < 16; k++) sum += values[16 * rank() + k] * x[columns[16 * rank() + k]];
  y[rank()] = sum;
}

// Each thread runs its own program, for its own number of steps.
KERNEL divergence(const unsigned *seeds, unsigned *out) {
  unsigned state = seeds[rank()], sum = 0;
  for (int steps = state % 64; steps >= 0; steps--) {
    state = state * 1664525 + 1013904223;
    switch (state >> 29) {
      case 0: sum += state / (steps + 1); break;
      case 1: sum ^= __brev(state); break;
      case 2: sum += __clz(state << 5); break;
      case 3: for (unsigned rest = state >> 8 & 15; rest; rest &= rest - 1) sum = sum * 3 + rest; break;
      case 4: if (sum & 1) steps--; break;
      case 5: sum = __umulhi(sum, state) + 1; break;
      case 6: sum += __float2uint_rz(sqrtf(state)); break;
      default: sum = __byte_perm(sum, state, 0x6141);
    }
  }
  out[rank()] = sum;
}

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

KERNEL recursion(const int *in, int *out) { out[rank()] = fibonacci(in[rank()]); }

// For blocks of one warp: a running sum by shuffles, reversed through shared memory.
KERNEL single_warps(const int *in, int *out) {
  __shared__ int sums[32];
  int lane = threadIdx.x, sum = in[rank()];
  for (int by = 1; by < 32; by *= 2) {
    int below = __shfl_up_sync(~0u, sum, by);
    if (lane >= by) sum += below;
  }
  sums[lane] = sum;
  __syncthreads();
  out[rank()] = sums[31 - lane] + __popc(__ballot_sync(~0u, sum & 1));
}

// An array that the data indexes, and that so stays in local memory.
KERNEL local_sort(const int *in, int *out) {
  int sorted[16];
#pragma unroll 1
  for (int i = 0; i < 16; i++) {
    int value = in[i * gridDim.x * blockDim.x + rank()], j = i;
#pragma unroll 1
    for (; j > 0 && sorted[j - 1] > value; j--) sorted[j] = sorted[j - 1];
    sorted[j] = value;
  }
  out[rank()] = sorted[7] + sorted[8];
}

// A blur of the bytes of an image, for blocks of two dimensions.
KERNEL stencil(const unsigned char *in, unsigned char *out) {
  int x = rank(), y = blockIdx.y * blockDim.y + threadIdx.y, width = gridDim.x * blockDim.x, sum = 0;
  if (x == 0 || y == 0 || x == width - 1 || y == gridDim.y * blockDim.y - 1) return;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) sum += in[(y + dy) * width + x + dx];
  out[y * width + x] = sum / 9;
}
