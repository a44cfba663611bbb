// Kernels whose values are known, for the tests of `inspect`. They cite its line numbers.
struct Point {
  float x, y;
};

__device__ int twice(int a) {
  const int doubled = 2 * a;
  return doubled;
}

__global__ void sum(const int* in, int* out) {
  __shared__ int s[8];
  const int t = threadIdx.x;
  s[t] = in[8 * blockIdx.x + t];
  for (int gap = 4; gap > 0; gap /= 2) {
    __syncthreads();
    if (t < gap)  // The rest wait.
      s[t] += s[t + gap];
  }
  if (t == 0) atomicAdd(out, s[0]);
}

__global__ void mixed(float* out) {
  __shared__ float tile[2][3];
  const int t = threadIdx.y * 2 + threadIdx.x;
  Point p{0.5f * t, 1.0f / t};
  if (t == 3) return;
  int total = 0;
  for (int i = 0; i < t; ++i) total += twice(i) + twice(10 * t);
  tile[threadIdx.y][threadIdx.x] = p.x + total;
  out[4 * (2 * blockIdx.y + blockIdx.x) + t] = -1;
  out[4 * (2 * blockIdx.y + blockIdx.x) + t] = p.x + blockIdx.y;
}

__global__ void points(Point* out) { out[threadIdx.x] = {1.0f * threadIdx.x, 7}; }
