// Loads each float, gives it STEPS multiply-adds,
// and stores it.
constexpr int STEPS = 1024;

__global__ void intensity(const float4* in, float4* out,
                          int quads, float factor,
                          float term) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= quads) return;
  float4 v = in[i];
#pragma unroll 64
  for (int step = 0; step < STEPS; step++) {
    v.x = v.x * factor + term;
    v.y = v.y * factor + term;
    v.z = v.z * factor + term;
    v.w = v.w * factor + term;
  }
  out[i] = v;
}
