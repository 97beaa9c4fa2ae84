// Kernels that each leave 3 * i in out[i] by a roundabout way, free of races.
// They run in 4 blocks of 64 threads. features.ptx comes from nvcc 13.2:
//
//   nvcc -arch=sm_90 -ptx features.cu
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/barrier>
#include <cuda_pipeline.h>

namespace cg = cooperative_groups;

#define KERNEL extern "C" __global__ void
#define T threadIdx.x
#define I (blockIdx.x * 64 + T)

KERNEL __cluster_dims__(2, 1, 1) cluster_exchange(int *out) {
  __shared__ int values[64], count;
  auto cluster = cg::this_cluster();
  if (T == 0) count = 0;
  values[T] = I ^ 64;
  cluster.sync();
  atomicAdd(cluster.map_shared_rank(&count, 0), 1);
  int theirs = cluster.map_shared_rank(values, cluster.block_rank() ^ 1)[T];
  cluster.sync();
  int all = *cluster.map_shared_rank(&count, 0);
  cluster.sync();
  out[I] = theirs * (all - 125);
}

__device__ int staged[256];

KERNEL cooperative_rounds(int *out) {
  int sum = 0;
  for (int round = 0; round < 3; round++) {
    staged[255 - I] = 255 - I + round - 1;
    cg::this_grid().sync();
    sum += staged[I];
    cg::this_grid().sync();
  }
  out[I] = sum;
}

__device__ unsigned finished;

KERNEL last_block_finishes(int *out) {
  __shared__ bool last;
  staged[I] = 3 * I;
  __threadfence();
  __syncthreads();
  if (T == 0) last = atomicInc(&finished, 3) == 3;
  __syncthreads();
  if (last)
    for (int i = T; i < 256; i += 64) out[i] = staged[i];
}

__device__ int lock, tickets;

KERNEL lock_across_blocks(int *out) {
  while (atomicCAS(&lock, 0, 1)) {}
  __threadfence();
  int ticket = tickets++;
  __threadfence();
  atomicExch(&lock, 0);
  out[ticket] = 3 * ticket;
}

__device__ volatile int turn;

// Each block waits for the one after it, which a GPU would have started by then.
KERNEL wait_for_later_block(int *out) {
  if (T == 0) {
    while (turn != 3 - blockIdx.x) {}
    __threadfence();
  }
  __syncthreads();
  out[I] = blockIdx.x == 3 ? 3 * I : out[I + 64] - 192;
  __syncthreads();
  if (T == 0) {
    __threadfence();
    turn = turn + 1;
  }
}

KERNEL barrier_object(int *out) {
  __shared__ int values[64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (T == 0) init(&barrier, 64);
  __syncthreads();
  int sum = 0;
#pragma unroll 1
  for (int round = 0; round < 3; round++) {
    values[63 - T] = I ^ 63;
    barrier.arrive_and_wait();
    sum += values[T];
    barrier.arrive_and_wait();
  }
  out[I] = sum;
}

KERNEL double_buffer(int *out) {
  __shared__ int stages[2][64];
  staged[I] = I;
  __syncthreads();
  int sum = 0;
  for (int step = 0; step < 4; step++) {
    if (step < 3) __pipeline_memcpy_async(&stages[step % 2][63 - T], &staged[I ^ 63], 4);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    if (step > 0) sum += stages[(step - 1) % 2][T];
    __syncthreads();
  }
  out[I] = sum;
}

KERNEL coalesced_groups(int *out) {
  int sum;
  if (T % 4 == 1) {
    auto group = cg::coalesced_threads();
    sum = cg::reduce(group, 3, cg::plus<int>()) / group.size();
  } else {
    sum = 3;
  }
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  out[I] = sum * (tile.shfl(I, 0) + tile.thread_rank());
}

// Tiles wider than a warp meet through the shared memory that the driver reserves.
KERNEL wide_tile(int *out) {
  auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  out[I] = I * (cg::reduce(tile, 1, cg::plus<int>()) - 61);
}

KERNEL bit_fields(int *out) {
  __shared__ struct { unsigned factor : 3, index : 9; } fields[64];
  fields[T].factor = 3, fields[T].index = I ^ 1;
  __syncthreads();
  out[I] = fields[T ^ 1].factor * fields[T ^ 1].index;
}

struct Padded {
  char small;
  double large;
  int middle;
};

__device__ Padded records[256];
__device__ __noinline__ Padded doubled(Padded p) { p.middle *= 2; return p; }

KERNEL padded_structs(int *out) {
  __shared__ Padded shared[64];
  shared[T].small = 1, shared[T].large = I ^ 1, shared[T].middle = I ^ 1;
  __syncthreads();
  records[I] = doubled(shared[T ^ 1]);
  out[I] = records[I].small * records[I].large + records[I].middle;
}

struct Shape {
  __device__ virtual int area(int side) const = 0;
};
struct Line : Shape {
  __device__ int area(int side) const override { return 3 * side; }
};
struct Steps : Shape {
  __device__ __noinline__ int area(int side) const override { return side < 2 ? 3 * side : area(side / 2) + area(side - side / 2); }
};

KERNEL heap_and_virtual_calls(int *out) {
  Shape *shape = T % 3 ? static_cast<Shape *>(new Line) : new Steps;
  out[I] = shape->area(I);
  free(shape);
}

KERNEL stack_array(int *out) {
  int count = 3 + T % 5;
  volatile int *array = static_cast<int *>(alloca(4 * count));
#pragma unroll 1
  for (int i = 0; i < count; i++) array[i] = I;
  out[I] = array[0] + array[1] + array[count - 1];
}
