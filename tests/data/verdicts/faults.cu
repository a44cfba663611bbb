// Each kernel's name starts with the kind of finding that it is to get, or with "clean". They run as 2 blocks of 64.
__device__ int flag;
__constant__ int first[8];
__constant__ int second[8];

__device__ int threadInGrid() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ int warpSum(unsigned mask, int value) {
  for (int gap = 16; gap > 0; gap /= 2) value += __shfl_down_sync(mask, value, gap);
  return value;
}

__global__ void badmaskCallerLeftOut(int* out, const int* in) {
  out[threadInGrid()] = __any_sync(0xFFFF, in[threadIdx.x] > 3);
}

__global__ void badmaskUnequal(int* out, const int*) {
  __syncwarp(threadIdx.x % 32 < 16 ? 0xFFFFFFFF : 0xFFFF0000);
  out[threadInGrid()] = 1;
}

__global__ void badmaskLaneAtBarrier(int* out, const int* in) {
  int value = in[threadIdx.x];
  if (threadIdx.x < 8) value = __shfl_sync(0xFFFFFFFF, value, 0);
  __syncthreads();
  out[threadInGrid()] = value;
}

__global__ void badmaskSumOfExitedLanes(int* out, const int* in) {
  if (threadIdx.x >= 20) return;
  const int sum = warpSum(0xFFFFFFFF, in[threadIdx.x]);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

__global__ void badmaskSumThroughSharedMemory(int* out, const int* in) {
  __shared__ int sums[2];
  if (threadIdx.x < 52) {
    const int sum = warpSum(threadIdx.x < 32 ? 0xFFFFFFFF : 0xFFFFF, in[threadIdx.x]);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
  }
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0] + sums[1];
}

__global__ void cleanExitedLanesNotUsed(int* out, const int* in) {
  if (threadIdx.x >= 20) return;
  int value = in[threadIdx.x];
  for (int gap = 16; gap > 0; gap /= 2) {
    const int other = __shfl_down_sync(0xFFFFF, value, gap);
    if (threadIdx.x + gap < 20) value += other;
  }
  out[threadInGrid()] = value;
}

__global__ void cleanOnlyIdleLanesGetUndefinedValues(int* out, const int* in) {
  if (threadIdx.x >= 16) return;
  int value = in[threadIdx.x];
  for (int gap = 8; gap > 0; gap /= 2) value += __shfl_down_sync(0xFFFF, value, gap);
  if (threadIdx.x == 0) out[blockIdx.x] = value;
}

__global__ void cleanHalfWarps(int* out, const int* in) {
  out[threadInGrid()] = __shfl_xor_sync(0xFFFF << (threadIdx.x & 16), in[threadIdx.x], 1);
}

__global__ void hangOnSharedFlag(int* out, const int*) {
  __shared__ volatile int ready;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  while (threadIdx.x == 5 && ready == 0) continue;
  __syncthreads();
  if (threadIdx.x == 0) ready = 1;
  out[threadInGrid()] = 1;
}

__global__ void hangOnLockNeverGivenBack(int* out, const int*) {
  if (threadIdx.x != 0) return;
  while (atomicCAS(&flag, 0, 1) != 0) continue;
  out[blockIdx.x] = 1;
}

__global__ void hangOnNamedBarrier(int* out, const int*) {
  asm volatile("bar.sync 1, 96;");
  out[threadInGrid()] = 1;
}

__global__ void cleanLanesWaitInTurn(int* out, const int*) {
  __shared__ volatile int turn;
  if (threadIdx.x == 0) turn = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    while (turn != 2) continue;
  } else if (threadIdx.x == 1) {
    while (turn != 1) continue;
    turn = 2;
  } else if (threadIdx.x == 2) {
    turn = 1;
  }
  out[threadInGrid()] = 1;
}

__global__ void cleanWaitThatGivesUp(int* out, const int*) {
  int tries = 0;
  while (atomicAdd(&flag, 0) == 0 && ++tries < 20000) continue;
  out[threadInGrid()] = tries;
}

__global__ void outofboundsOnTheStack(int* out, const int* in) {
  int a[24];
  int b[40];
  for (int i = 0; i < 24; ++i) a[i] = in[i];
  for (int i = 0; i < 40; ++i) b[i] = in[i + 1];
  const int value = a[in[threadIdx.x] % 25];
  out[threadInGrid()] = value + b[in[threadIdx.x] % 40];
}

__global__ void outofboundsInConstants(int* out, const int*) {
  out[threadInGrid()] = first[threadIdx.x % 9] + second[threadIdx.x % 8];
}

__device__ void useHeap(int* out, int index, bool freesFirst, bool freesLast) {
  auto* own = static_cast<volatile int*>(malloc(4 * sizeof(int)));
  if (freesFirst) free(const_cast<int*>(own));
  if (index >= 0) own[index] = 1;
  if (freesLast) free(const_cast<int*>(own));
  out[threadInGrid()] = own != nullptr;
}

__global__ void cleanHeap(int* out, const int* in) { useHeap(out, in[3], false, true); }
__global__ void outofboundsOnTheHeap(int* out, const int* in) { useHeap(out, in[4], false, true); }
__global__ void useafterfreeOfBlock(int* out, const int* in) { useHeap(out, in[0], true, false); }
__global__ void badfreeTwice(int* out, const int*) { useHeap(out, -1, true, true); }
