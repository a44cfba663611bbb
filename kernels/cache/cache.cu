// Each warp reads 32 rows of 512 bytes, drawn at
// random from a set of `rows` rows.
__global__ void cache(const uint4* in, unsigned* out,
                      int n, unsigned rows) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned warp = i / 32, lane = i % 32;

  // The lanes of a warp draw the same numbers.
  unsigned random = warp * 0x9E3779B1u;
  random = (random ^ (random >> 15)) * 0x85EBCA6Bu;

  unsigned sum = 0;
  for (int k = 0; k < 32; ++k) {
    random = random * 1664525 + 1013904223;
    unsigned row = __umulhi(random, rows);  // < rows
    uint4 four = in[row * 32 + lane];
    sum += four.x + four.y + four.z + four.w;
  }
  out[i] = sum;
}
