// Transposes n x n floats, one tile to a block.
constexpr int TILE = 32, PADDING = 0, ROWS = 8;

__global__ void transpose(const float* in, float* out,
                          int n) {
  __shared__ float tile[TILE][TILE + PADDING];
  int x = threadIdx.x, y = threadIdx.y;
  int left = blockIdx.x * TILE, top = blockIdx.y * TILE;

  // Read along the rows. XOR reorders each its own way.
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 0; k < TILE; k += ROWS)
    tile[y + k][x ^ (y + k)] =
        in[(top + y + k) * n + column];
  __syncthreads();

  // Write along the rows of the output.
  for (int k = 0; k < TILE; k += ROWS)
    out[(left + y + k) * n + top + x] =
        tile[x][(y + k) ^ x];
}
