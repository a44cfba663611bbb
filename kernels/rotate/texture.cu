// Rotates an image. A cosine of 32,768 stands for 1.
__global__ void rotate(cudaTextureObject_t texture,
                       float* out, int n,
                       int cosine, int sine) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;

  // Where to read, in 256ths of a pixel.
  int mid = n / 2, dx = x - mid, dy = y - mid;
  int u = ((cosine * dx - sine * dy) >> 7) + mid * 256;
  int v = ((sine * dx + cosine * dy) >> 7) + mid * 256;
  // The texture clamps, and blends if it is set to.
  float col = u / 256.f + .5f, row = v / 256.f + .5f;
  out[y * n + x] = tex2D<float>(texture, col, row);
}
