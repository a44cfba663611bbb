// Kernels that pass over their data once. N is the number of elements.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

constexpr int N = 4096;

__global__ void saxpy(float a, const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void triad(double* out, const double* b, const double* c, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = b[i] + 3 * c[i];
}

__global__ void scale4(const float4* in, float4* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float4 v = in[i];
  out[i] = {2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w};
}

__global__ void fillRamp(int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 3 * i;
}

__global__ void strided(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[size_t(i) * 8];
}

__global__ void stridedStore(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[size_t(i) * 4] = in[i];
}

__global__ void chunked(const float* in, float* out, int n) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * 16;
  for (int i = first; i < min(first + 16, n); ++i) out[i] = in[i] + 1;
}

struct Particle {
  float x, y, z, vx, vy, vz;
};

__global__ void drift(Particle* particles, float dt, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Particle& p = particles[i];
  p.x += dt * p.vx;
  p.y += dt * p.vy;
  p.z += dt * p.vz;
}

__global__ void gather(const float* in, const int* index, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[index[i]];
}

__global__ void gelu(const __half2* in, __half2* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float2 v = __half22float2(in[i]);
  const auto f = [](float x) { return 0.5f * x * (1 + tanhf(0.79788f * (x + 0.044715f * x * x * x))); };
  out[i] = __floats2half2_rn(f(v.x), f(v.y));
}

__global__ void widen(const __nv_bfloat16* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = __bfloat162float(in[i + 1]);
}

__global__ void options(const float* price, const float* strike, const float* years, float* call, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float spread = 0.3f * sqrtf(years[i]);
  const float d = (logf(price[i] / strike[i]) + 0.065f * years[i]) / spread;
  call[i] = price[i] * normcdff(d) - strike[i] * expf(-0.02f * years[i]) * normcdff(d - spread);
}

__global__ void hashRounds(const unsigned* in, unsigned* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned h = in[i];
  for (int round = 0; round < 128; ++round) h = (h ^ h >> 15) * 0x2C1B3C6Du + round;
  out[i] = h;
}

__global__ void binarySearch(const int* sorted, const int* keys, int* found, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int low = 0;
  for (int step = 1 << 15; step > 0; step /= 2) low += sorted[low + step] <= keys[i] ? step : 0;
  found[i] = low;
}

void launch(float* f, double* d, int* k, unsigned* u, float4* v, Particle* p, __half2* h, __nv_bfloat16* b) {
  const int threads = 256;
  const int blocks = (N + threads - 1) / threads;
  saxpy<<<blocks, threads>>>(2, f, f, N);
  triad<<<(blocks + 3) / 4, threads>>>(d, d, d, N);
  scale4<<<blocks, threads>>>(v, v, N);
  fillRamp<<<blocks, threads>>>(k, N);
  strided<<<blocks, threads>>>(f, f, N);
  stridedStore<<<blocks, threads>>>(f, f, N);
  chunked<<<(blocks + 15) / 16, threads>>>(f, f, N);
  drift<<<blocks, threads>>>(p, 0.1f, N);
  gather<<<blocks, threads>>>(f, k, f, N);
  gelu<<<blocks, threads>>>(h, h, N);
  widen<<<blocks, threads>>>(b, f, N);
  options<<<blocks, threads>>>(f, f, f, f, N);
  hashRounds<<<blocks, threads>>>(u, u, N);
  binarySearch<<<blocks, threads>>>(k, k, k, N);
}
