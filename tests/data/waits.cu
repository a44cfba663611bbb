// Kernels whose blocks wait for each other. Each ends, as long as all its blocks fit on the GPU at once.
#include <cooperative_groups.h>

#include <cuda/atomic>

// Each round moves every value one block along, through `flags`.
__global__ void rotate(int* out, int* flags) {
  __shared__ int tile[64];
  const auto grid = cooperative_groups::this_grid();
  const int i = blockIdx.x * 64 + threadIdx.x;
  int value = i;
  for (int round = 0; round < 3; ++round) {
    tile[threadIdx.x] = value;
    flags[i] = value;
    grid.sync();
    value = flags[(i + 64) % (gridDim.x * 64)] + tile[63 - threadIdx.x] - tile[threadIdx.x];
    grid.sync();
  }
  out[i] = value;
}

// The first block waits for the last.
__global__ void awaitLast(int* out, int* flags) {
  volatile int* flag = flags;
  if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) *flag = 42;
  if (blockIdx.x == 0) {
    while (*flag == 0) {
    }
    out[threadIdx.x] = *flag + threadIdx.x;
  }
}

// Each block waits for the next, with an acquiring load.
__global__ void chainBackward(int* out, int* flags) {
  using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;
  __shared__ int sum;
  if (threadIdx.x == 0) {
    sum = 0;
    if (blockIdx.x + 1 < gridDim.x) {
      while ((sum = Flag(flags[blockIdx.x + 1]).load(cuda::memory_order_acquire)) == 0) __nanosleep(20);
    }
    Flag(flags[blockIdx.x]).store(sum + blockIdx.x + 1, cuda::memory_order_release);
  }
  __syncthreads();
  out[blockIdx.x * 64 + threadIdx.x] = sum;
}

// A barrier over the grid made by hand: an atomic is the poll, and the whole block goes round the loop.
__global__ void meetByHand(int* out, int* flags) {
  __shared__ int arrived;
  if (threadIdx.x == 0) atomicAdd(flags, 1);
  for (bool all = false; !all;) {
    if (threadIdx.x == 0) arrived = atomicAdd(flags, 0);
    __syncthreads();
    all = arrived == gridDim.x;
    __syncthreads();
  }
  out[blockIdx.x * 64 + threadIdx.x] = arrived;
}

// It looks like a wait, but gives up by itself.
__global__ void giveUp(int* out, int* flags) {
  volatile int* flag = flags;
  int tries = 0;
  while (*flag == 0 && tries < 3000) ++tries;
  out[blockIdx.x * 64 + threadIdx.x] = tries;
}
