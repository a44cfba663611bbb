// Hopper's own instructions, each as a small function.
#pragma once
#include "warp_mma.cuh"

/// What the copy engine (TMA) knows of an array: a CUtensorMap.
struct alignas(64) TensorMap {
  unsigned long long opaque[16];
};

/// An mbarrier. A phase ends when all have arrived, and all the bytes
/// that it was told to expect have landed.
struct Barrier {
  unsigned long long state;

  __device__ void init(int arrivals) {
    asm volatile(
        "mbarrier.init.shared.b64 [%0], %1;\n"
        "fence.mbarrier_init.release.cluster;" ::"r"(inShared(this)),
        "r"(arrivals)
        : "memory");
  }
  __device__ void arriveExpecting(int bytes) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(
            inShared(this)),
        "r"(bytes)
        : "memory");
  }
  /// At this same barrier in that block of the cluster.
  __device__ void arriveIn(int rank) {
    asm volatile(
        "{ .reg .b32 there;\n"
        "mapa.shared::cluster.u32 there, %0, %1;\n"
        "mbarrier.arrive.shared::cluster.b64 _, [there]; }" ::"r"(
            inShared(this)),
        "r"(rank)
        : "memory");
  }
  /// Until that phase has ended. Only its parity counts.
  __device__ void wait(int phase) {
    asm volatile(
        "{ .reg .pred done;\n"
        "again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1;\n"
        "@!done bra again; }" ::"r"(inShared(this)),
        "r"(phase & 1)
        : "memory");
  }
};

/// It orders no access. A barrier's `init` has a fence of its own.
__device__ inline void syncCluster() {
  asm volatile(
      "barrier.cluster.arrive.relaxed;\n"
      "barrier.cluster.wait;" ::
          : "memory");
}

__device__ inline void prefetch(const TensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map));
}

/// Starts to copy the map's box at (x, y). Its bytes count on `landed`.
__device__ inline void loadTile(void* to, const TensorMap& map, int x,
                                int y, Barrier& landed) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global"
      ".mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(
          inShared(to)),
      "l"(&map), "r"(x), "r"(y), "r"(inShared(&landed))
      : "memory");
}

/// The same, into each of the cluster's blocks from one read.
__device__ inline void loadTileForAll(void* to, const TensorMap& map,
                                      int x, int y, Barrier& landed,
                                      int blocks) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global"
      ".mbarrier::complete_tx::bytes.multicast::cluster"
      " [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(inShared(to)),
      "l"(&map), "r"(x), "r"(y), "r"(inShared(&landed)),
      "h"((unsigned short)((1 << blocks) - 1))
      : "memory");
}

/// Starts to copy a box out, as a group of its own.
__device__ inline void storeTile(const TensorMap& map, int x, int y,
                                 const void* from) {
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group"
      " [%0, {%1, %2}], [%3];\n"
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(x), "r"(y), "r"(inShared(from))
      : "memory");
}

/// Until all but this thread's last few stores have read their boxes.
template <int LEFT>
__device__ void waitForStores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(LEFT)
               : "memory");
}

/// Lets the copy engine see what this thread wrote to shared memory.
__device__ inline void fenceForCopies() {
  asm volatile("fence.proxy.async.shared::cta;" ::
                   : "memory");
}

/// A warp writes four 8 x 8 matrices. Each lane names one row.
__device__ inline void storeMatrices(void* row, const half2* halves) {
  const unsigned* pairs = (const unsigned*)halves;
  asm volatile(
      "stmatrix.sync.aligned.m8n8.x4.shared.b16"
      " [%0], {%1, %2, %3, %4};" ::"r"(inShared(row)),
      "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
      : "memory");
}

template <int COUNT>
__device__ void giveUpRegisters() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(COUNT));
}

template <int COUNT>
__device__ void takeRegisters() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(COUNT));
}

/// How wgmma finds a tile whose rows are 128 bytes, swizzled: its
/// address, 1,024 bytes from 8 rows to the next 8, and the swizzle.
__device__ inline unsigned long long describe(const void* tile) {
  return (inShared(tile) & 0x3FFFF) / 16 | 64ULL << 32 | 1ULL << 62;
}

// clang-format off
#define SUMS_4(s, i) \
  "+f"(s[i]), "+f"(s[i + 1]), "+f"(s[i + 2]), "+f"(s[i + 3])
#define SUMS_16(s, i) \
  SUMS_4(s, i), SUMS_4(s, i + 4), SUMS_4(s, i + 8), SUMS_4(s, i + 12)
#define SUMS_64(s, i) SUMS_16(s, i), SUMS_16(s, i + 16), \
  SUMS_16(s, i + 32), SUMS_16(s, i + 48)
#define TEN(n) "%" #n "0, %" #n "1, %" #n "2, %" #n "3, %" #n "4, " \
  "%" #n "5, %" #n "6, %" #n "7, %" #n "8, %" #n "9, "

/// Four warps start to multiply 64 x 64 of A by 64 x 256 of B, as one
/// group. The product is added to `sums`, or else replaces them.
__device__ inline void startProduct(float (&sums)[128], const void* a,
                                    const void* b, bool adds = true) {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    asm volatile(
        "{ .reg .pred adds; setp.ne.b32 adds, %130, 0;\n"
        "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {"
        TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8)
        TEN(9) TEN(10) TEN(11)
        "%120, %121, %122, %123, %124, %125, %126, %127},"
        " %128, %129, adds, 1, 1, 0, 0; }"
        : SUMS_64(sums, 0), SUMS_64(sums, 64)
        : "l"(describe(a) + 2 * k), "l"(describe(b) + 2 * k),
          "r"(int(adds || k > 0)));
  }
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/// Until all but the last few groups of products are done.
template <int LEFT>
__device__ void waitForProducts(float (&sums)[128]) {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(LEFT)
               : "memory");
  // The compiler must not move a use of the sums above the wait.
  if (LEFT == 0) asm volatile("" : SUMS_64(sums, 0), SUMS_64(sums, 64));
}
// clang-format on
