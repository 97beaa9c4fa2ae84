// Each block of 128 threads sorts 512 keys with CUB.
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>

extern "C" __global__ void radix_sort(const unsigned *in, unsigned *out) {
  using Sort = cub::BlockRadixSort<unsigned, 128, 4>;
  __shared__ Sort::TempStorage room;
  unsigned keys[4];
  cub::LoadDirectBlocked(threadIdx.x, in + 512 * blockIdx.x, keys);
  Sort(room).Sort(keys);
  cub::StoreDirectBlocked(threadIdx.x, out + 512 * blockIdx.x, keys);
}
