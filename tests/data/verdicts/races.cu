// Each kernel's name starts with what is to be found in it: a race, or nothing. They run as 4 blocks of 64 threads.
#include <cooperative_groups.h>
#include <cuda_pipeline.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

namespace cg = cooperative_groups;

__device__ int flag;
__device__ int lock;
__device__ unsigned tickets;

__device__ int threadInGrid() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Global memory, with no synchronisation.

__global__ void raceAddsInOneBlock(int* out, const int* in) {
  out[blockIdx.x * 32 + threadIdx.x % 32] += in[threadIdx.x];
}

__global__ void raceAddsAcrossBlocks(int* out, const int* in) {
  if (threadIdx.x == 0) *out += in[blockIdx.x + 1];
}

__global__ void raceStencilInPlace(int* out, const int*) {
  const int i = threadInGrid();
  const int sum = out[i] + out[i + 1];
  __syncthreads();
  out[i] = sum + 1;
}

__global__ void cleanStencilWithinBlocks(int* out, const int*) {
  const int sum = out[threadInGrid() ^ 33];
  __syncthreads();
  out[threadInGrid()] = sum + 1;
}

__global__ void raceStoresOfTwoValues(int* out, const int*) { out[threadIdx.x] = blockIdx.x + 1; }

__global__ void cleanStoresOfOneValue(int* out, const int*) { out[threadIdx.x % 8] = 7; }

__global__ void cleanNeighbouringBytes(int* out, const int*) {
  if (threadIdx.x < 3) reinterpret_cast<char*>(out)[blockIdx.x * 3 + threadIdx.x] = threadInGrid() + 1;
}

__global__ void raceByteInAnothersWord(int* out, const int*) {
  if (threadInGrid() == 0) out[0] = 5;
  if (threadInGrid() == 200) reinterpret_cast<char*>(out)[2] = 1;
}

__global__ void raceClearBesideAtomics(int* out, const int* in) {
  if (threadInGrid() == 0) *out = 0;
  __syncthreads();
  atomicAdd(out, in[threadIdx.x]);
}

__global__ void raceSharedClearBesideAtomics(int* out, const int* in) {
  __shared__ int sum;
  if (threadIdx.x == 0) sum = 0;
  atomicAdd(&sum, in[threadIdx.x] / 1000);
  __syncthreads();
  out[threadInGrid()] = sum;
}

__global__ void cleanAtomics(int* out, const int* in) { atomicAdd(&out[in[threadIdx.x] % 5], 1); }

__global__ void raceAtomicsOfBlockScope(int* out, const int*) { atomicAdd_block(out, 1); }

__global__ void cleanAtomicsOfBlockScope(int* out, const int*) { atomicAdd_block(&out[blockIdx.x], 1); }

__global__ void cleanCompareAndSwapLoop(int* out, const int* in) {
  int old = *out;
  for (int assumed = ~old; assumed != old;) {
    assumed = old;
    old = atomicCAS(out, assumed, assumed + in[threadIdx.x]);
  }
}

// Flags and locks.

template <bool Releases, bool Acquires>
__device__ void handOver(int* out) {
  if (threadInGrid() == 200) {
    out[0] = 42;
    if (Releases) __threadfence();
    atomicExch(&flag, 1);
  }
  if (threadInGrid() == 0) {
    while (*static_cast<volatile int*>(&flag) == 0) continue;
    if (Acquires) __threadfence();
    out[1] = out[0];
  }
}

__global__ void cleanFlag(int* out, const int*) { handOver<true, true>(out); }
__global__ void raceFlagNotReleased(int* out, const int*) { handOver<false, true>(out); }
__global__ void raceFlagNotAcquired(int* out, const int*) { handOver<true, false>(out); }

template <cuda::thread_scope Scope>
__device__ void handOverInOrder(int* out, int writer, cuda::memory_order store, cuda::memory_order load) {
  cuda::atomic_ref<int, Scope> ready(flag);
  if (threadInGrid() == writer) {
    out[0] = 42;
    ready.store(1, store);
  }
  if (threadInGrid() == 0) {
    while (ready.load(load) == 0) continue;
    out[1] = out[0];
  }
}

__global__ void cleanReleaseAcquire(int* out, const int*) {
  handOverInOrder<cuda::thread_scope_device>(out, 200, cuda::memory_order_release, cuda::memory_order_acquire);
}
__global__ void cleanReleaseAcquireInBlock(int* out, const int*) {
  handOverInOrder<cuda::thread_scope_block>(out, 40, cuda::memory_order_release, cuda::memory_order_acquire);
}
__global__ void raceScopeTooNarrow(int* out, const int*) {
  handOverInOrder<cuda::thread_scope_block>(out, 200, cuda::memory_order_release, cuda::memory_order_acquire);
}
__global__ void raceRelaxedStore(int* out, const int*) {
  handOverInOrder<cuda::thread_scope_device>(out, 200, cuda::memory_order_relaxed, cuda::memory_order_acquire);
}
__global__ void raceRelaxedLoad(int* out, const int*) {
  handOverInOrder<cuda::thread_scope_device>(out, 200, cuda::memory_order_release, cuda::memory_order_relaxed);
}

__global__ void cleanChainOfBlocks(int* out, const int*) {
  cuda::atomic_ref<int, cuda::thread_scope_device> turn(flag);
  if (threadIdx.x == 0) {
    while (turn.load(cuda::memory_order_acquire) != gridDim.x - 1 - blockIdx.x) continue;
  }
  __syncthreads();
  out[63 - threadIdx.x] += blockIdx.x + 1;
  __syncthreads();
  if (threadIdx.x == 0) turn.fetch_add(1, cuda::memory_order_release);
}

template <bool FencesFirst, bool FencesLast>
__device__ void addUnderLock(int* out) {
  while (atomicCAS(&lock, 0, 1) != 0) continue;
  if (FencesFirst) __threadfence();
  *static_cast<volatile int*>(out) += 1;
  if (FencesLast) __threadfence();
  atomicExch(&lock, 0);
}

__global__ void cleanLock(int* out, const int*) { addUnderLock<true, true>(out); }
__global__ void raceLockWithNoLastFence(int* out, const int*) { addUnderLock<true, false>(out); }

// The thread that lacks the fence happens to get the lock first.
__global__ void raceLockWithNoFirstFence(int* out, const int*) {
  if (threadInGrid() == 0) addUnderLock<false, true>(out);
  if (threadInGrid() == 200) addUnderLock<true, true>(out);
}

template <bool Fences>
__device__ void sumInLastBlock(int* out) {
  __shared__ bool isLast;
  out[threadInGrid()] = threadIdx.x + 1;
  if (Fences) __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) isLast = atomicAdd(&tickets, 1) == gridDim.x - 1;
  __syncthreads();
  if (!isLast) return;
  int sum = 0;
  for (unsigned block = 0; block < gridDim.x; ++block) sum += out[block * blockDim.x + (threadIdx.x ^ 32)];
  out[256 + threadIdx.x] = sum;
  if (threadIdx.x == 0) tickets = 0;
}

__global__ void cleanLastBlock(int* out, const int*) { sumInLastBlock<true>(out); }
__global__ void raceLastBlockWithNoFence(int* out, const int*) { sumInLastBlock<false>(out); }

// The second of two lanes to get there goes on with both results, as in a tree that is built from its leaves.
__global__ void cleanLanesMeetAtACounter(int* out, const int*) {
  const int i = threadInGrid();
  out[i] = i + 1;
  __threadfence();
  if (atomicAdd(&out[256 + i / 2], 1) == 0) return;
  __threadfence();
  out[384 + i / 2] = out[i] + out[i ^ 1];
}

__global__ void raceOnALoopsCondition(int* out, const int*) {
  __shared__ int changed;
  int value = threadIdx.x;
  do {
    if (threadIdx.x == 0) changed = 0;
    __syncthreads();
    if (value > 60) changed = 1;
    --value;
    __syncthreads();
  } while (changed != 0);
  out[threadInGrid()] = value;
}

template <bool SyncsTwice>
__device__ void rotateInGrid(int* out) {
  for (int round = 0; round < 3; ++round) {
    const int next = out[(threadInGrid() + 77) % 256];
    cg::this_grid().sync();
    out[threadInGrid()] = next + round + 1;
    if (SyncsTwice) cg::this_grid().sync();
  }
}

__global__ void cleanGridSync(int* out, const int*) { rotateInGrid<true>(out); }
__global__ void raceOneGridSyncTooFew(int* out, const int*) { rotateInGrid<false>(out); }

// Barriers in shared memory.

template <bool WaitsAgain>
__device__ void mirrorInPhases(int* out) {
  __shared__ int s[64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> gate;
  if (threadIdx.x == 0) init(&gate, 64);
  __syncthreads();
  int value = threadIdx.x;
  for (int round = 0; round < 3; ++round) {
    s[threadIdx.x] = value + 1;
    gate.arrive_and_wait();
    value = s[63 - threadIdx.x];
    if (WaitsAgain) gate.arrive_and_wait();
  }
  out[threadInGrid()] = value;
}

__global__ void cleanPhases(int* out, const int*) { mirrorInPhases<true>(out); }
__global__ void raceOnePhaseTooFew(int* out, const int*) { mirrorInPhases<false>(out); }

__global__ void raceBarrierUsedBeforeItIsSetUp(int* out, const int*) {
  __shared__ cuda::barrier<cuda::thread_scope_block> gate;
  if (threadIdx.x == 0) init(&gate, 64);
  gate.arrive_and_wait();
  out[threadInGrid()] = 1;
}

__global__ void cleanTileOfTwoWarps(int* out, const int*) {
  __shared__ int s[64];
  __shared__ cg::block_tile_memory<64> scratch;
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block(scratch));
  s[threadIdx.x] = threadIdx.x;
  tile.sync();
  out[threadInGrid()] = s[63 - threadIdx.x];
}

__global__ void cleanPipeline(int* out, const int* in) {
  __shared__ int s[2][64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const cg::thread_block block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  int sum = 0;
  for (int tile = 0, fetched = 0; tile < 4; ++tile) {
    for (; fetched < min(tile + 2, 4); ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, s[fetched % 2], in + fetched * 64, sizeof s[0], pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    sum += s[tile % 2][63 - threadIdx.x];
    pipeline.consumer_release();
  }
  out[threadInGrid()] = sum;
}

// Copies in flight. Before sm_80 a copy is an ordinary store, so these are races only from there on.

template <int GroupsLeft, bool BarrierFirst>
__device__ void readRing(int* out, const int* in) {
  __shared__ int s[2][64];
  const int t = threadIdx.x;
  int sum = 0;
  __pipeline_memcpy_async(&s[0][t], in + t, 4);
  __pipeline_commit();
  for (int tile = 0; tile < 4; ++tile) {
    if (tile < 3) __pipeline_memcpy_async(&s[(tile + 1) % 2][t], in + (tile + 1) * 64 + t, 4);
    __pipeline_commit();
    if (BarrierFirst) __syncthreads();
    __pipeline_wait_prior(GroupsLeft);
    if (!BarrierFirst) __syncthreads();
    sum += s[tile % 2][63 - t];
    __syncthreads();
  }
  out[threadInGrid()] = sum;
}

__global__ void cleanRing(int* out, const int* in) { readRing<1, false>(out, in); }
__global__ void raceAsyncLaxWait(int* out, const int* in) { readRing<2, false>(out, in); }
__global__ void raceAsyncWaitAfterBarrier(int* out, const int* in) { readRing<1, true>(out, in); }

__global__ void raceAsyncOwnCopyNotCommitted(int* out, const int* in) {
  __shared__ int s[64];
  __pipeline_memcpy_async(&s[threadIdx.x], in + threadIdx.x, 4);
  __pipeline_wait_prior(0);
  out[threadInGrid()] = s[threadIdx.x];
}

template <bool Waits>
__device__ void copyWithBarrier(int* out, const int* in) {
  __shared__ int s[64];
  __shared__ cuda::barrier<cuda::thread_scope_block> gate;
  if (threadIdx.x == 0) init(&gate, 64);
  __syncthreads();
  cuda::memcpy_async(&s[threadIdx.x], in + threadIdx.x, cuda::aligned_size_t<4>(4), gate);
  if (Waits) gate.arrive_and_wait();
  __syncthreads();
  out[threadInGrid()] = s[63 - threadIdx.x];
}

__global__ void cleanCopyWithBarrier(int* out, const int* in) { copyWithBarrier<true>(out, in); }
__global__ void raceAsyncBarrierNotWaitedFor(int* out, const int* in) { copyWithBarrier<false>(out, in); }
