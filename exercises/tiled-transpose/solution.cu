// Transpose through a tile, in blocks of 32 by 32.
__global__ void transpose(const float* in, float* out,
                          int width, int height) {
  __shared__ float tile[32][33];
  int x = threadIdx.x, y = threadIdx.y;
  int left = 32 * blockIdx.x, top = 32 * blockIdx.y;
  if (left + x < width && top + y < height)
    tile[y][x] = in[(top + y) * width + left + x];
  __syncthreads();
  if (top + x < height && left + y < width)
    out[(left + y) * height + top + x] = tile[x][y];
}
