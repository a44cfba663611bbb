// Rotates an image. A cosine of 32,768 stands for 1.
__device__ float at(const float* in, int n, int x,
                    int y) {
  return in[min(max(y, 0), n - 1) * n +
            min(max(x, 0), n - 1)];
}

__global__ void rotate(const float* in,
                       float* out, int n,
                       int cosine, int sine) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;

  // Where to read, in 256ths of a pixel.
  int mid = n / 2, dx = x - mid, dy = y - mid;
  int u = ((cosine * dx - sine * dy) >> 7) + mid * 256;
  int v = ((sine * dx + cosine * dy) >> 7) + mid * 256;
  int col = (u + 128) >> 8, row = (v + 128) >> 8;
  out[y * n + x] = at(in, n, col, row);
}
