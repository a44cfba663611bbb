// Numbers the threads and the blocks, whatever their shape.
#pragma once

__device__ inline unsigned threadInBlock() {
  return threadIdx.x +
         blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

__device__ inline unsigned threadsInBlock() {
  return blockDim.x * blockDim.y * blockDim.z;
}

__device__ inline size_t blockInGrid() {
  return blockIdx.x +
         size_t(gridDim.x) * (blockIdx.y + gridDim.y * blockIdx.z);
}

__device__ inline size_t blocksInGrid() {
  return size_t(gridDim.x) * (gridDim.y * gridDim.z);
}

// Gives each of `count` items to one thread. A grid too small for
// them comes round again.
#define FOR_EACH_ITEM(i, count)                                   \
  _Pragma("unroll 1") for (size_t i =                             \
                               blockInGrid() * threadsInBlock() + \
                               threadInBlock();                   \
                           i < (count);                           \
                           i += blocksInGrid() * threadsInBlock())
