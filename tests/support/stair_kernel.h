// A small ladder of three rungs, for the tests of what is shown of one.
#pragma once

#include "engine/experiment/kernel_files.h"

namespace warpdial::testing {

inline KernelFiles stairFiles() {
  const std::string manifest = R"({
  "knobs": [{"id": "way", "choices": ["direct", "tiled", "two"]}, {"id": "padding", "range": [0, 32]},
            {"id": "shown", "values": [0, 1]}],
  "block": [32], "grid": ["2"], "general": "general.cu",
  "arguments": {"in": "f32[64]", "out": "f32[64]:zeros"},
  "constants": {"PADDING": "padding", "PADS": "padding > 0"},
  "rungs": [{"title": "Direct", "source": "direct.cu", "when": "way.direct"},
            {"title": "Through a tile", "source": "tiled.cu", "when": "way.tiled"},
            {"title": "Two kernels", "source": "two.cu", "shown": "shown",
             "launches": [{"kernel": "first"}, {"kernel": "second"}]}]})";
  std::string many;
  for (int line = 0; line < 10; ++line) many += "  out[i] += in[i];\n";
  return {{std::string(kManifestName), manifest},
          {"direct.cu", R"(// Copies.
__global__ void stair(const float* in, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = in[i];
  out[i] = value;
}
)"},
          {"tiled.cu", R"(// Copies.
constexpr int PADDING = 0;
__global__ void stair(const float* in, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  __shared__ float tile[32][32 + PADDING];
  tile[threadIdx.x][0] = in[i];
  __syncthreads();
  float value = tile[31 - threadIdx.x][0];
  out[i] = value;
}
)"},
          {"two.cu", R"(// Two kernels.
constexpr bool PADS = false;

// Only the first needs this.
__device__ float twice(float x) { return 2 * x; }

__global__ void first(const float* in, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = twice(in[i]);
)" + many + R"(}

// The second.
__global__ void second(const float* in, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if constexpr (PADS) {
    out[i] += 1000;
  }
)" + many + "}\n"},
          {"general.cu", "__global__ void stair(const float* in, float* out) {\n  out[0] = in[0];\n}\n"}};
}

inline std::shared_ptr<const Manifest> stairKernel() {
  return std::make_shared<const Manifest>(manifestOf(stairFiles(), "stair", "stair"));
}

}  // namespace warpdial::testing
