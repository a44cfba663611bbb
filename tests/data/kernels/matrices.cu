// Matrix products. N is the side of the matrices.
#include <cuda_pipeline.h>
#include <mma.h>

#define TILE 16
constexpr int N = 64;

__global__ void productNaive(const float* a, const float* b, float* c, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}

template <typename T>
__device__ void multiplyTiles(const T* a, const T* b, T* c, int n) {
  __shared__ T left[TILE][TILE], right[TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
  T sum = 0;
  for (int first = 0; first < n; first += TILE) {
    left[y][x] = a[row * n + first + x];
    right[y][x] = b[(first + y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void productTiled(const float* a, const float* b, float* c, int n) { multiplyTiles(a, b, c, n); }
__global__ void productDoubles(const double* a, const double* b, double* c, int n) { multiplyTiles(a, b, c, n); }

__global__ void productRegisters(const float* a, const float* b, float* c, int n) {
  __shared__ float left[64 * 8], right[8 * 64];
  const int t = threadIdx.x, x = t % 16 * 4, y = t / 16 * 4;
  float sums[4][4] = {};
  for (int first = 0; first < n; first += 8) {
    for (int i = t; i < 512; i += 256) {
      left[i] = a[(blockIdx.y * 64 + i / 8) * n + first + i % 8];
      right[i] = b[(first + i / 64) * n + blockIdx.x * 64 + i % 64];
    }
    __syncthreads();
    for (int k = 0; k < 8; ++k) {
      for (int i = 0; i < 16; ++i) sums[i / 4][i % 4] += left[(y + i / 4) * 8 + k] * right[k * 64 + x + i % 4];
    }
    __syncthreads();
  }
  for (int i = 0; i < 16; ++i) c[(blockIdx.y * 64 + y + i / 4) * n + blockIdx.x * 64 + x + i % 4] = sums[i / 4][i % 4];
}

__global__ void productAsync(const float* a, const float* b, float* c, int n) {
  __shared__ float left[2][TILE][TILE], right[2][TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
  const auto fetch = [&](int tile) {
    __pipeline_memcpy_async(&left[tile % 2][y][x], &a[row * n + tile * TILE + x], 4);
    __pipeline_memcpy_async(&right[tile % 2][y][x], &b[(tile * TILE + y) * n + column], 4);
    __pipeline_commit();
  };
  float sum = 0;
  fetch(0);
  for (int tile = 0; tile < n / TILE; ++tile) {
    __pipeline_wait_prior(0);
    __syncthreads();
    if (tile + 1 < n / TILE) fetch(tile + 1);
    for (int k = 0; k < TILE; ++k) sum += left[tile % 2][y][k] * right[tile % 2][k][x];
  }
  c[row * n + column] = sum;
}

namespace wmma = nvcuda::wmma;

__global__ void productTensor(const half* a, const half* b, float* c, int n) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0);
  for (int k = 0; k < n; k += 16) {
    wmma::load_matrix_sync(left, a + blockIdx.y * 16 * n + k, n);
    wmma::load_matrix_sync(right, b + k * n + blockIdx.x * 16, n);
    wmma::mma_sync(sum, left, right, sum);
  }
  wmma::store_matrix_sync(c + blockIdx.y * 16 * n + blockIdx.x * 16, sum, n, wmma::mem_row_major);
}

__global__ void productTensorShared(const half* a, const half* b, float* c, int n) {
  __shared__ __align__(32) half left[16][32], right[16][32];
  __shared__ __align__(32) float result[16][16];
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> x;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> y;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0);
  for (int first = 0; first < n; first += 32) {
    for (int i = threadIdx.x; i < 64; i += 32) {
      *(uint4*)&left[i / 4][i % 4 * 8] = *(const uint4*)&a[(blockIdx.y * 16 + i / 4) * n + first + i % 4 * 8];
      *(uint4*)&right[i / 4][i % 4 * 8] = *(const uint4*)&b[(blockIdx.x * 16 + i / 4) * n + first + i % 4 * 8];
    }
    __syncthreads();
    for (int k = 0; k < 32; k += 16) {
      wmma::load_matrix_sync(x, &left[0][k], 32);
      wmma::load_matrix_sync(y, &right[0][k], 32);
      wmma::mma_sync(sum, x, y, sum);
    }
    __syncthreads();
  }
  wmma::store_matrix_sync(&result[0][0], sum, 16, wmma::mem_col_major);
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += 32)
    c[(blockIdx.x * 16 + i / 16) * n + blockIdx.y * 16 + i % 16] = result[i / 16][i % 16];
}

__global__ void matrixVector(const float* a, const float* x, float* y, int n) {
  extern __shared__ float vector[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) vector[i] = x[i];
  __syncthreads();
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[size_t(k) * n + row] * vector[k];
  y[row] = sum;
}

__global__ void sparseRows(const float* values, const int* columns, const float* x, float* y, int rows) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < 8; ++k) sum += values[k * rows + row] * x[columns[k * rows + row]];
  y[row] = sum;
}

__global__ void shortestPaths(int* distance, const int* left, const int* right, int n) {
  __shared__ int a[TILE][TILE + 1], b[TILE][TILE + 1];
  const int x = threadIdx.x, y = threadIdx.y;
  const int i = (blockIdx.y * TILE + y) * n + blockIdx.x * TILE + x;
  a[y][x] = left[(blockIdx.y * TILE + y) * n + x];
  b[y][x] = right[y * n + blockIdx.x * TILE + x];
  __syncthreads();
  int best = distance[i];
  for (int k = 0; k < TILE; ++k) best = min(best, a[y][k] + b[k][x]);
  distance[i] = best;
}

void launch(float* f, double* d, half* h, int* k) {
  const dim3 block(32, 8), grid(N / block.x, N / block.y);
  const dim3 tile(TILE, TILE), tiles(N / TILE, N / TILE);
  const int threads = 64;
  productNaive<<<grid, block>>>(f, f, f, N);
  productTiled<<<tiles, tile>>>(f, f, f, N);
  productDoubles<<<tiles, tile>>>(d, d, d, N);
  productRegisters<<<dim3(N / 64, N / 64), 256>>>(f, f, f, N);
  productAsync<<<tiles, tile>>>(f, f, f, N);
  productTensor<<<dim3(N / 16, N / 16), 32>>>(h, h, f, N);
  productTensorShared<<<dim3(N / 16, N / 16), 32>>>(h, h, f, N);
  matrixVector<<<N / threads, threads, N * sizeof(float)>>>(f, f, f, N);
  sparseRows<<<N * N / threads, threads>>>(f, k, f, f, N * N);
  shortestPaths<<<tiles, tile>>>(k, k, k, N);
}
