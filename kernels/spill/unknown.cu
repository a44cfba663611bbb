// Each thread stirs an array of its own.
// `one` is 1, but the compiler cannot know that.
constexpr int WORDS = 32;

__global__ void spill(unsigned* out, int n,
                      int rounds, int one) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;

  unsigned own[WORDS];
  for (int k = 0; k < WORDS; ++k) own[k] = i + k;

  for (int round = 0; round < rounds; ++round)
    for (unsigned k = 0; k < WORDS; ++k)
      own[k] += own[k] * own[(k + one) % WORDS] + 1;

  unsigned sum = 0;
  for (unsigned word : own) sum = 3 * sum + word;
  out[i] = sum;
}
