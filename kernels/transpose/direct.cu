// Transposes n x n floats, with no shared memory.
constexpr int TILE = 32, ROWS = 8;

__global__ void transpose(const float* in, float* out,
                          int n) {
  float held[TILE / ROWS];
  int y = threadIdx.y, top = blockIdx.y * TILE;

  // Read along the rows of the input.
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 0; k < TILE; k += ROWS)
    held[k / ROWS] = in[(top + y + k) * n + column];

  // Write down the columns of the output.
  for (int k = 0; k < TILE; k += ROWS)
    out[column * n + top + y + k] = held[k / ROWS];
}
