// The instructions with which one warp feeds its tensor core.
#pragma once
#include <cuda_fp16.h>

/// Eight halves. Shared memory is read, and swizzled, in such pieces.
using Piece = uint4;

__device__ inline unsigned inShared(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

/// A warp reads four 8 x 8 matrices. Each lane names one row, and gets
/// two neighbouring halves of each matrix.
__device__ inline void loadMatrices(unsigned* to, const Piece* row) {
  asm volatile(
      "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
      : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
      : "r"(inShared(row))
      : "memory");
}

/// A warp adds 16 x 16 of A times 16 x 8 of B to its sums.
__device__ inline void multiplyAdd(float (&sums)[4], const unsigned* a,
                                   const unsigned* b) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9},"
      " {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]),
        "r"(b[0]), "r"(b[1]));
#else
  for (int k = 0; k < 2; ++k) {  // Turing's is half as deep.
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32"
        " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[2 * k]), "r"(a[2 * k + 1]), "r"(b[k]));
  }
#endif
}

/// Writes a warp's 16 x 8 sums to the corner `to` of a matrix whose
/// rows are n halves.
__device__ inline void storeSums(half* to, int n, const float* sums) {
  const int lane = threadIdx.x % 32;
  to += lane / 4 * n + lane % 4 * 2;
  *(half2*)to = __floats2half2_rn(sums[0], sums[1]);
  *(half2*)(to + 8 * n) = __floats2half2_rn(sums[2], sums[3]);
}
