// Each thread stirs an array of its own.
// The compiler can work out every index.
constexpr int WORDS = 32;

__global__ void spill(unsigned* out, int n,
                      int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;

  unsigned own[WORDS];
  for (int k = 0; k < WORDS; ++k) own[k] = i + k;

  for (int round = 0; round < rounds; ++round)
    for (unsigned k = 0; k < WORDS; ++k)
      own[k] += own[k] * own[(k + 1) % WORDS] + 1;

  unsigned sum = 0;
  for (unsigned word : own) sum = 3 * sum + word;
  out[i] = sum;
}
