// Stencils and pictures. N is the side of the picture.
#define TILE 16
constexpr int N = 64;

__global__ void laplace(const float* in, float* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  const int i = y * n + x;
  out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] - 4 * in[i];
}

__global__ void heat3d(const double* in, double* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  const size_t plane = size_t(n) * n;
  for (int z = 1; z < 7; ++z) {
    const size_t i = z * plane + y * n + x;
    out[i] = (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - plane] + in[i + plane]) / 6;
  }
}

__global__ void boxBlur(const unsigned char* in, unsigned char* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int sum = 0;
  for (int dy = -2; dy <= 2; ++dy) {
    for (int dx = -2; dx <= 2; ++dx) sum += in[min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1)];
  }
  out[y * n + x] = sum / 25;
}

__constant__ float kWeights[25] = {1, 2, 3, 2, 1, 2, 4, 6, 4, 2, 3, 6, 9, 6, 3, 2, 4, 6, 4, 2, 1, 2, 3, 2, 1};

__global__ void convolveTiled(const float* in, float* out, int n) {
  __shared__ float s[TILE + 4][TILE + 4];
  for (int i = threadIdx.y * TILE + threadIdx.x; i < (TILE + 4) * (TILE + 4); i += TILE * TILE) {
    const int x = blockIdx.x * TILE + i % (TILE + 4) - 2, y = blockIdx.y * TILE + i / (TILE + 4) - 2;
    s[i / (TILE + 4)][i % (TILE + 4)] = x >= 0 && y >= 0 && x < n && y < n ? in[y * n + x] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 25; ++i) sum += kWeights[i] * s[threadIdx.y + i / 5][threadIdx.x + i % 5];
  out[(blockIdx.y * TILE + threadIdx.y) * n + blockIdx.x * TILE + threadIdx.x] = sum;
}

__global__ void grey(const uchar3* in, unsigned char* out, int n) {
  const int i = (blockIdx.y * blockDim.y + threadIdx.y) * n + blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = (77 * in[i].x + 150 * in[i].y + 29 * in[i].z) >> 8;
}

__global__ void halve(const float* in, float* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const float* p = in + size_t(4) * y * n + 2 * x;
  out[y * n + x] = fmaxf(fmaxf(p[0], p[1]), fmaxf(p[2 * n], p[2 * n + 1]));
}

__global__ void mandelbrot(int* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const float cx = 3.f * x / n - 2, cy = 2.f * y / n - 1;
  float re = 0, im = 0;
  int steps = 0;
  for (; steps < 100 && re * re + im * im < 4; ++steps) {
    const float next = re * re - im * im + cx;
    im = 2 * re * im + cy;
    re = next;
  }
  out[y * n + x] = steps;
}

__global__ void life(const char* in, char* out, int n) {
  __shared__ char s[TILE + 2][TILE + 2];
  for (int y = threadIdx.y; y < TILE + 2; y += TILE) {
    for (int x = threadIdx.x; x < TILE + 2; x += TILE)
      s[y][x] = in[(blockIdx.y * TILE + y) * (n + 2) + blockIdx.x * TILE + x] & 1;
  }
  __syncthreads();
  int around = 0;
  for (int i = 0; i < 9; ++i) around += s[threadIdx.y + i / 3][threadIdx.x + i % 3];
  out[(blockIdx.y * TILE + threadIdx.y) * n + blockIdx.x * TILE + threadIdx.x] = around == 3;
}

__global__ void transposeNaive(const float* in, float* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[x * n + y] = in[y * n + x];
}

__global__ void transposeDoubles(const double* in, double* out, int n) {
  __shared__ double tile[TILE][TILE];
  tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * TILE + threadIdx.y) * n + blockIdx.x * TILE + threadIdx.x];
  __syncthreads();
  out[(blockIdx.x * TILE + threadIdx.y) * n + blockIdx.y * TILE + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void cosineRows(const float* in, float* out, int n) {
  __shared__ float s[TILE][TILE], basis[TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  const int i = (blockIdx.y * TILE + y) * n + blockIdx.x * TILE + x;
  s[y][x] = in[i];
  basis[y][x] = __cosf(0.19635f * (x + 0.5f) * y);
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < TILE; ++k) sum += s[y][k] * basis[x][k];
  out[i] = sum;
}

void launch(float* f, double* d, unsigned char* c, uchar3* rgb, int* k, char* cells) {
  const dim3 block(32, 8), grid(N / block.x, N / block.y);
  const dim3 tile(TILE, TILE), tiles(N / TILE, N / TILE);
  laplace<<<grid, block>>>(f, f, N);
  heat3d<<<grid, block>>>(d, d, N);
  boxBlur<<<grid, block>>>(c, c, N);
  convolveTiled<<<tiles, tile>>>(f, f, N);
  grey<<<grid, block>>>(rgb, c, N);
  halve<<<grid, block>>>(f, f, N);
  mandelbrot<<<grid, block>>>(k, N);
  life<<<tiles, tile>>>(cells, cells, N);
  transposeNaive<<<grid, block>>>(f, f, N);
  transposeDoubles<<<tiles, tile>>>(d, d, N);
  cosineRows<<<tiles, tile>>>(f, f, N);
}
