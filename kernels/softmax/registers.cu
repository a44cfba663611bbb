// One launch, which reads each row once: a warp holds it in registers.
constexpr int COLUMNS = 1024;
constexpr int QUADS = COLUMNS / 4, HELD = (QUADS + 31) / 32;

__global__ void softmax(const float4* in, float4* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = i / 32, lane = i % 32;  // a warp a row
  if (row >= n) return;
  in += size_t(row) * QUADS;
  out += size_t(row) * QUADS;

  // Past the row's end stands a value whose exponential is 0.
  float4 held[HELD];
  float top = -3e38f, sum = 0;
#pragma unroll
  for (int k = 0; k < HELD; ++k) {
    held[k] = {top, top, top, top};
    if (32 * k + lane < QUADS) held[k] = in[32 * k + lane];
  }
#pragma unroll
  for (const float4 v : held)
    top = fmaxf(top, fmaxf(fmaxf(v.x, v.y), fmaxf(v.z, v.w)));
  for (int s = 16; s > 0; s /= 2)
    top = fmaxf(top, __shfl_xor_sync(~0u, top, s));

#pragma unroll
  for (float4& v : held) {
    v = {expf(v.x - top), expf(v.y - top),
         expf(v.z - top), expf(v.w - top)};
    sum += v.x + v.y + v.z + v.w;
  }
  for (int s = 16; s > 0; s /= 2)
    sum += __shfl_xor_sync(~0u, sum, s);

  const float f = 1 / sum;
#pragma unroll
  for (int k = 0; k < HELD; ++k) {
    const float4 v = held[k];
    if (32 * k + lane < QUADS)
      out[32 * k + lane] = {f * v.x, f * v.y, f * v.z, f * v.w};
  }
}
