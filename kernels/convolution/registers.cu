// A thread makes 4 x ROWS outputs. It loads each pixel that they need
// once, 16 bytes at a time, and uses it many times from a register.
constexpr int R = 2, SIDE = 2 * R + 1, ROWS = 4;
__constant__ float filter[SIDE * SIDE];

__global__ void convolution(const float4* in, float4* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, width = n / 4;
  const int top = (blockIdx.y * blockDim.y + threadIdx.y) * ROWS;
  if (x >= width || top >= n) return;

  float sum[ROWS][4] = {};
#pragma unroll
  for (int r = -R; r < ROWS + R; ++r) {
    // The thread's own four pixels, with four on each side.
    float4 near[3] = {};
#pragma unroll
    for (int k = 0; k < 3; ++k) {
      const int column = x + k - 1, row = top + r;
      if (row >= 0 && row < n && column >= 0 && column < width)
        near[k] = in[row * width + column];
    }
    const float* pixels = (const float*)near + 4 - R;
#pragma unroll
    for (int y = 0; y < ROWS; ++y) {
      const int j = r - y + R;
      if (j < 0 || j >= SIDE) continue;
#pragma unroll
      for (int i = 0; i < SIDE; ++i)
        for (int e = 0; e < 4; ++e)
          sum[y][e] += filter[j * SIDE + i] * pixels[e + i];
    }
  }
#pragma unroll
  for (int y = 0; y < ROWS; ++y) {
    const float* s = sum[y];
    out[(top + y) * width + x] = {s[0], s[1], s[2], s[3]};
  }
}
