// Kernels for one block of 64 threads. The start of each name is the finding that it must give, or "clean".
#include <cooperative_groups.h>
#include <cuda/barrier>

#define t threadIdx.x

__global__ void raceStencil(int* out) {
  __shared__ int s[66];
  s[t + 1] = out[t];
  if (t < 2) s[65 * t] = 0;
  out[t] = s[t] + s[t + 2];
}

__global__ void raceAfterReads(int* out) {
  __shared__ int s[64];
  int sum = 0;
  for (int tile = 0; tile < 2; ++tile) {
    s[t] = out[64 + tile * 64 + t];
    __syncthreads();
    sum += s[63 - t];
  }
  out[t] = sum;
}

__global__ void raceVolatileWarp(int* out) {
  __shared__ volatile int s[64];
  s[t] = out[t];
  __syncthreads();
  if (t < 32) {
    for (int step = 32; step > 0; step /= 2) s[t] = s[t] + s[t + step];
  }
  if (t == 0) out[0] = s[0];
}

__global__ void raceTwoWriters(int* out) {
  __shared__ int s[32];
  s[t / 2] = t;
  __syncthreads();
  out[t] = s[t / 2];
}

__global__ void raceAtomicAndRead(int* out) {
  __shared__ int total;
  if (t == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, t);
  out[t] = total;
}

__global__ void raceSyncwarpAcrossWarps(int* out) {
  __shared__ int s[64];
  s[t] = t;
  __syncwarp();
  out[t] = s[t ^ 32];
}

__global__ void raceOutsideTheMask(int* out) {
  __shared__ int s[64];
  s[t] = t;
  __syncwarp(t % 32 < 16 ? 0xFFFF : 0xFFFF0000);
  out[t] = s[t ^ 16];
}

__global__ void raceByteInWord(int* out) {
  __shared__ int s[16];
  ((volatile char*)s)[t] = t;
  out[t] = ((volatile int*)s)[t / 4];
}

__global__ void raceShuffleIsNoFence(int* out) {
  __shared__ volatile int s[64];
  s[t] = t;
  const int other = __shfl_xor_sync(~0u, out[t], 1);
  out[t] = s[t ^ 1] + other;
}

__global__ void cleanAtomics(int* out) {
  __shared__ int s[4];
  if (t < 4) s[t] = 0;
  __syncthreads();
  atomicAdd(&s[t % 4], t);
  __syncthreads();
  out[t] = s[t % 4];
}

__global__ void cleanSyncwarp(int* out) {
  __shared__ int s[64];
  int v = out[t];
  for (int step = 16; step > 0; step /= 2) {
    s[t] = v;
    __syncwarp();
    v += s[t ^ step];
    __syncwarp();
  }
  out[t] = v;
}

__global__ void cleanHalfWarps(int* out) {
  namespace cg = cooperative_groups;
  __shared__ int s[64];
  s[t] = t;
  cg::tiled_partition<16>(cg::this_thread_block()).sync();
  out[t] = s[t ^ 15];
}

__global__ void cleanNeighbouringBytes(int* out) {
  __shared__ char s[64];
  s[t] = t;
  __syncthreads();
  out[t] = s[63 - t];
}

__global__ void cleanEarlyExit(int* out) {
  __shared__ int s[64];
  if (t >= 40) return;
  s[t] = t;
  __syncthreads();
  out[t] = s[39 - t];
}

__global__ void cleanExitWithStore(int* out) {
  __shared__ int s[64];
  if (t >= 40) {
    out[t] = 0;
    return;
  }
  s[t] = t;
  __syncthreads();
  out[t] = s[39 - t];
}

__global__ void cleanSameValue(int* out) {
  __shared__ int found;
  if (t == 0) found = 0;
  __syncthreads();
  if (t % 3 == 0) found = 1;
  __syncthreads();
  out[t] = found;
}

__global__ void cleanReadThenShuffle(int* out) {
  __shared__ int s[64];
  s[t] = out[t];
  __syncthreads();
  if (t < 32) {
    int v = s[t] + s[t + 32];
    for (int step = 16; step > 0; step /= 2) v += __shfl_down_sync(~0u, v, step);
    if (t == 0) s[1] = v;
  }
  __syncthreads();
  out[t] = s[1];
}

__global__ void cleanNamedBarrier(int* out) {
  __shared__ int s[32];
  if (t < 32) {
    s[t] = t;
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[t] = s[63 - t];
  }
}

__global__ void cleanSplitBarrier(int* out) {
  __shared__ int s[64];
  __shared__ cuda::barrier<cuda::thread_scope_block> ready;
  if (t == 0) init(&ready, 64);
  __syncthreads();
  s[t] = t;
  auto token = ready.arrive();
  out[64 + t] = 1;
  ready.wait(std::move(token));
  out[t] = s[63 - t];
}

__global__ void cleanSwapLoop(int* out) {
  __shared__ int most;
  if (t == 0) most = 0;
  __syncthreads();
  for (int old = most, assumed = -1; old != assumed;) old = atomicCAS(&most, assumed = old, max(old, int(t)));
  __syncthreads();
  out[t] = most;
}

__global__ void divergentHalfWarp(int* out) {
  __shared__ int s[64];
  s[t] = t;
  if (t < 16) __syncthreads();
  out[t] = s[t];
}

__global__ void divergentWholeWarp(int* out) {
  __shared__ int s[64];
  s[t] = t;
  if (t < 32) __syncthreads();
  out[t] = s[t];
}

__global__ void divergentTwoBarriers(volatile int* out) {
  if (t % 2 == 0) {
    out[t] = 1;
    __syncthreads();
    out[64 + t] = 1;
  } else {
    out[128 + t] = 2;
    __syncthreads();
    out[t] = out[192 + t];
  }
}

__global__ void divergentTripCounts(volatile int* out) {
  for (int i = 0; i <= t / 32; ++i) {
    out[64 * i + t] = i;
    __syncthreads();
  }
  out[128 + t] = 1;
}

__global__ void uninitializedRead(int* out) {
  __shared__ int s[64];
  if (t < 60) s[t] = t;
  __syncthreads();
  out[t] = s[63 - t];
}

__global__ void uninitializedCounter(int* out) {
  __shared__ int total;
  atomicAdd(&total, 1);
  __syncthreads();
  out[t] = total;
}

__global__ void outOfBoundsGlobal(int* out) { out[200 + t] = 1; }

__global__ void outOfBoundsShared(int* out) {
  __shared__ int s[64];
  s[t] = t;
  __syncthreads();
  out[t] = s[t * 100];
}

__global__ void misalignedVector(int* out) { *(int2*)(out + t) = make_int2(1, 2); }

int main(int count, char** words) {
  const struct {
    const char* name;
    void (*kernel)(int*);
  } all[] = {
#define ONE(name) {#name, (void (*)(int*))name}
      ONE(raceStencil),
      ONE(raceAfterReads),
      ONE(raceVolatileWarp),
      ONE(raceTwoWriters),
      ONE(raceAtomicAndRead),
      ONE(raceSyncwarpAcrossWarps),
      ONE(raceOutsideTheMask),
      ONE(raceByteInWord),
      ONE(raceShuffleIsNoFence),
      ONE(cleanAtomics),
      ONE(cleanSyncwarp),
      ONE(cleanHalfWarps),
      ONE(cleanNeighbouringBytes),
      ONE(cleanEarlyExit),
      ONE(cleanExitWithStore),
      ONE(cleanSameValue),
      ONE(cleanReadThenShuffle),
      ONE(cleanNamedBarrier),
      ONE(cleanSplitBarrier),
      ONE(cleanSwapLoop),
      ONE(divergentHalfWarp),
      ONE(divergentWholeWarp),
      ONE(divergentTwoBarriers),
      ONE(divergentTripCounts),
      ONE(uninitializedRead),
      ONE(uninitializedCounter),
      ONE(outOfBoundsGlobal),
      ONE(outOfBoundsShared),
      ONE(misalignedVector)};
  int* out = nullptr;
  cudaMalloc(&out, 256 * sizeof(int));
  for (const auto& one : all) {
    if (count > 1 && __builtin_strcmp(one.name, words[1]) == 0) one.kernel<<<1, 64>>>(out);
  }
  return cudaDeviceSynchronize();
}
