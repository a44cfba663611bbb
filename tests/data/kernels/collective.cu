// Reductions, scans, sorts and histograms. N is the number of elements.
#include <cooperative_groups.h>

#define THREADS 256
constexpr int N = 2048;

__global__ void sumInterleaved(const float* in, float* out) {
  __shared__ float s[THREADS];
  const int t = threadIdx.x;
  s[t] = in[blockIdx.x * THREADS + t];
  __syncthreads();
  for (int step = 1; step < THREADS; step *= 2) {
    const int i = 2 * step * t;
    if (i < THREADS) s[i] += s[i + step];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = s[0];
}

__global__ void sumDynamic(const double* in, double* out) {
  extern __shared__ double partial[];
  const int t = threadIdx.x;
  partial[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) partial[t] += partial[t + step];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = partial[0];
}

__device__ float warpSum(float v) {
  for (int step = 16; step > 0; step /= 2) v += __shfl_xor_sync(~0u, v, step);
  return v;
}

__global__ void dot(const float* a, const float* b, float* total) {
  __shared__ float sums[THREADS / 32];
  const int i = blockIdx.x * THREADS + threadIdx.x;
  const float v = warpSum(a[i] * b[i]);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = v;
  __syncthreads();
  if (threadIdx.x != 0) return;
  float all = 0;
  for (float part : sums) all += part;
  atomicAdd(total, all);
}

__global__ void tileMax(const float* in, float* out) {
  namespace cg = cooperative_groups;
  __shared__ float best[THREADS / 16];
  const auto block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<16>(block);
  float v = in[blockIdx.x * THREADS + threadIdx.x];
  for (int step = 8; step > 0; step /= 2) v = fmaxf(v, tile.shfl_down(v, step));
  if (tile.thread_rank() == 0) best[tile.meta_group_rank()] = v;
  block.sync();
  if (threadIdx.x < THREADS / 16) out[blockIdx.x * 16 + threadIdx.x] = best[threadIdx.x];
}

__global__ void softmaxRows(const float* in, float* out) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  float sum = 0;
  for (int i = threadIdx.x % 32; i < 256; i += 32) sum += __expf(in[size_t(row) * 256 + i]);
  sum = warpSum(sum);
  for (int i = threadIdx.x % 32; i < 256; i += 32) out[size_t(row) * 256 + i] = __expf(in[size_t(row) * 256 + i]) / sum;
}

__global__ void rowSums(const float* in, float* out) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int i = 0; i < 64; ++i) sum += in[size_t(row) * 64 + i];
  out[row] = sum;
}

__global__ void scanDoubling(const int* in, int* out) {
  __shared__ int s[2][THREADS];
  const int t = threadIdx.x;
  int side = 0;
  s[0][t] = in[blockIdx.x * THREADS + t];
  __syncthreads();
  for (int step = 1; step < THREADS; step *= 2) {
    s[1 - side][t] = s[side][t] + (t >= step ? s[side][t - step] : 0);
    side = 1 - side;
    __syncthreads();
  }
  out[blockIdx.x * THREADS + t] = s[side][t];
}

__global__ void scanTree(const float* in, float* out) {
  __shared__ float s[2 * THREADS];
  const int t = threadIdx.x;
  const int base = blockIdx.x * 2 * THREADS;
  s[2 * t] = in[base + 2 * t];
  s[2 * t + 1] = in[base + 2 * t + 1];
  for (int step = 1; step <= THREADS; step *= 2) {
    __syncthreads();
    const int i = (t + 1) * 2 * step - 1;
    if (i < 2 * THREADS) s[i] += s[i - step];
  }
  for (int step = THREADS / 2; step > 0; step /= 2) {
    __syncthreads();
    const int i = (t + 1) * 2 * step - 1;
    if (i + step < 2 * THREADS) s[i + step] += s[i];
  }
  __syncthreads();
  out[base + 2 * t] = s[2 * t];
  out[base + 2 * t + 1] = s[2 * t + 1];
}

__global__ void bitonic(int* keys) {
  __shared__ int s[THREADS];
  const int t = threadIdx.x;
  s[t] = keys[blockIdx.x * THREADS + t];
  __syncthreads();
  for (int size = 2; size <= THREADS; size *= 2) {
    for (int step = size / 2; step > 0; step /= 2) {
      const int other = t ^ step;
      if (other > t && (s[t] > s[other]) == ((t & size) == 0)) {
        const int kept = s[t];
        s[t] = s[other];
        s[other] = kept;
      }
      __syncthreads();
    }
  }
  keys[blockIdx.x * THREADS + t] = s[t];
}

__global__ void rankSort(const float* in, float* out) {
  __shared__ float s[THREADS];
  const int t = threadIdx.x;
  const float own = s[t] = in[blockIdx.x * THREADS + t];
  __syncthreads();
  int rank = 0;
  for (int i = 0; i < THREADS; ++i) rank += s[i] < own || (s[i] == own && i < t);
  out[blockIdx.x * THREADS + rank] = own;
}

__global__ void histogramShared(const unsigned char* in, unsigned* bins) {
  __shared__ unsigned own[THREADS];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = 0; i < 8; ++i) atomicAdd(&own[in[(blockIdx.x * 8 + i) * THREADS + threadIdx.x]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void histogramGlobal(const unsigned* in, unsigned* bins) {
  atomicAdd(&bins[in[blockIdx.x * blockDim.x + threadIdx.x] % 1024], 1);
}

__global__ void reverseBytes(const unsigned char* in, unsigned char* out) {
  __shared__ unsigned char s[4 * THREADS];
  const int t = threadIdx.x;
  for (int i = 0; i < 4; ++i) s[4 * t + i] = in[(blockIdx.x * 4 + i) * THREADS + t];
  __syncthreads();
  for (int i = 0; i < 4; ++i) out[(blockIdx.x * 4 + i) * THREADS + t] = s[4 * THREADS - 1 - (i * THREADS + t)];
}

__global__ void butterflies(float2* data) {
  __shared__ float2 s[2 * THREADS];
  const int t = threadIdx.x;
  float2* own = data + blockIdx.x * 2 * THREADS;
  s[t] = own[t];
  s[t + THREADS] = own[t + THREADS];
  for (int half = 1; half <= THREADS; half *= 2) {
    __syncthreads();
    const int i = t / half * 2 * half + t % half;
    const float2 a = s[i], b = s[i + half];
    s[i] = {a.x + b.x, a.y + b.y};
    s[i + half] = {a.x - b.x, a.y - b.y};
  }
  __syncthreads();
  own[t] = s[t];
  own[t + THREADS] = s[t + THREADS];
}

__global__ void nbody(const float4* bodies, float4* pull, int n) {
  __shared__ float4 tile[THREADS];
  const float4 own = bodies[blockIdx.x * THREADS + threadIdx.x];
  float3 sum{};
  for (int first = 0; first < n; first += THREADS) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
    for (int i = 0; i < THREADS; ++i) {
      const float3 d{tile[i].x - own.x, tile[i].y - own.y, tile[i].z - own.z};
      const float inverse = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
      const float weight = tile[i].w * inverse * inverse * inverse;
      sum = {sum.x + weight * d.x, sum.y + weight * d.y, sum.z + weight * d.z};
    }
    __syncthreads();
  }
  pull[blockIdx.x * THREADS + threadIdx.x] = {sum.x, sum.y, sum.z, 0};
}

__global__ void nearestCentre(const float* points, const float* centres, int* nearest, int count) {
  __shared__ float3 s[THREADS];
  const int t = threadIdx.x;
  s[t] = {centres[3 * t], centres[3 * t + 1], centres[3 * t + 2]};
  __syncthreads();
  const float* p = points + size_t(3) * (blockIdx.x * THREADS + t);
  float least = 1e30f;
  int best = 0;
  for (int i = 0; i < count; ++i) {
    const float distance = fabsf(s[i].x - p[0]) + fabsf(s[i].y - p[1]) + fabsf(s[i].z - p[2]);
    if (distance < least) least = distance, best = i;
  }
  nearest[blockIdx.x * THREADS + t] = best;
}

void launch(float* f, double* d, int* k, unsigned* u, unsigned char* c, float2* z, float4* v) {
  const int threads = 256;
  sumInterleaved<<<N / THREADS, THREADS>>>(f, f);
  sumDynamic<<<N / threads, threads, threads * sizeof(double)>>>(d, d);
  dot<<<N / THREADS, THREADS>>>(f, f, f);
  tileMax<<<N / THREADS, THREADS>>>(f, f);
  softmaxRows<<<N / 8 / threads, threads>>>(f, f);
  rowSums<<<(N / 64 + threads - 1) / threads, threads>>>(f, f);
  scanDoubling<<<N / THREADS, THREADS>>>(k, k);
  scanTree<<<N / THREADS / 2, THREADS>>>(f, f);
  bitonic<<<N / THREADS, THREADS>>>(k);
  rankSort<<<N / THREADS, THREADS>>>(f, f);
  histogramShared<<<N / THREADS / 8, THREADS>>>(c, u);
  histogramGlobal<<<N / threads, threads>>>(u, u);
  reverseBytes<<<N / THREADS / 4, THREADS>>>(c, c);
  butterflies<<<N / THREADS / 2, THREADS>>>(z);
  nbody<<<N / THREADS, THREADS>>>(v, v, 512);
  nearestCentre<<<N / THREADS, THREADS>>>(f, f, k, 43);
}
