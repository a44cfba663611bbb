#include <cstdio>

#include "tile.cuh"

__global__ void turn(const float* in, float* out) {
  __shared__ float tile[TILE][TILE];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * TILE + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * TILE + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void same(const float* in, float* out) {
  out[threadIdx.y * TILE + threadIdx.x] = in[threadIdx.y * TILE + threadIdx.x];
}

__global__ void racy(float* out) {
  __shared__ float last;
  last = threadIdx.x;
  out[threadIdx.x + 1] = last + atomicAdd(&last, 1.0F);
  if (threadIdx.x == 0) printf("done\n");
}

void launch(float* in, float* out) {
  turn<<<1, dim3(TILE, TILE)>>>(in, out);
  same<<<1, dim3(TILE, TILE)>>>(in, out);
}
