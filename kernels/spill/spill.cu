// Each thread stirs a private array of SIZE words, 512 steps in all.
// Knobs: SIZE; DYNAMIC, whether the compiler knows the indices.
#include "grid.cuh"

__global__ void spill(unsigned* out, unsigned n, int one) {
  FOR_EACH_ITEM(i, n) {
    unsigned own[SIZE];
#pragma unroll
    for (int k = 0; k < SIZE; ++k) own[k] = unsigned(i) + k;

    // Registers have no addresses. An index that is known only at
    // run time sends the whole array to local memory.
    const int ahead = DYNAMIC ? one : 1;
#pragma unroll 1
    for (int round = 0; round < 512 / SIZE; ++round) {
#pragma unroll
      for (int k = 0; k < SIZE; ++k) {
        own[k] += own[k] * own[unsigned(k + ahead) % SIZE] + 1;
      }
    }

    unsigned sum = 0;
#pragma unroll
    for (int k = 0; k < SIZE; ++k) sum = 3 * sum + own[k];
    out[i] = sum;
  }
}
