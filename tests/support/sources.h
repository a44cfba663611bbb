// Users' files that the tests of the models and those of the window both open.
#pragma once

#include <string_view>

namespace warpdial::testing {

constexpr std::string_view kEditedSource = R"(#define TILE 32
__global__ void turn(const float* in, float* out) {
  __shared__ float tile[TILE][TILE];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * TILE + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * TILE + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
__global__ void same(const float* in, float* out) { out[threadIdx.x] = in[threadIdx.x]; }
void launch(float* in, float* out) { turn<<<1, dim3(TILE, TILE)>>>(in, out); }
)";

constexpr std::string_view kKeptSource = R"(#define STRIDE 8
__global__ void spread(float* out) {
  __shared__ float tile[32 * STRIDE];
  tile[threadIdx.x * STRIDE] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = tile[(31 - threadIdx.x) * STRIDE];
}
void launch(float* out) { spread<<<1, 32>>>(out); }
)";

}  // namespace warpdial::testing
