// Sound kernels with bulk copies, wgmma and clusters. An argument from the list of faults breaks each in one place.
// A comment at the end of a line gives it a name, by which the tests know it.
#include <cooperative_groups.h>

enum Fault {
  None,
  NoWait,
  WaitAfterRead,
  WrongStage,
  TooManyBytes,
  TooFewBytes,
  OnlyOwnBytes,
  OddBytes,
  NoBytes,
  NoArrival,
  CountTooHigh,
  CountTooLow,
  AllLanesRelease,
  NoRelease,
  ConsumerStartsOdd,
  ProducerStartsEven,
  ConsumerNeverFlips,
  ProducerNeverFlips,
  IdleWaiter,
  NoSetUp,
  NoFirstSync,
  BlockSyncFirst,
  LaxGroupWait,
  NoGroupWait,
  EarlyRelease,
  NoEmptyWait,
  ReleaseAtHome,
  NoSyncBeforeWrite,
  NoSyncAfterWrite,
  BlockSyncAfterWrite,
  NoFence,
  NoFenceOrSync,
  FenceTooSoon,
  OneWarpFences,
  FenceAfterSync,
  NoStoreWait,
  LaxStoreWait,
  OtherThreadWaits,
  NoCommit,
  NoLastStoreWait,
  NoLastSync,
  HalfWritten,
  ByCopies,
  NoCopyWait,
  NoGlobalSync,
  ByRemoteBarrier,
  OnePlace,
  Reduces,
  WaitsOnlyForReads,
};

#define SHARED(pointer) unsigned(__cvta_generic_to_shared(pointer))
#define DO(text, ...) asm volatile(text ::__VA_ARGS__ : "memory")
#define SET_UP(barrier, count) DO("mbarrier.init.shared.b64 [%0], %1;", "r"(SHARED(barrier)), "r"(count))
#define EXPECT(barrier, bytes) DO("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;", "r"(SHARED(barrier)), "r"(bytes))
#define ARRIVE_IN(barrier, rank)                                                                         \
  DO("{ .reg .b32 a; mapa.shared::cluster.u32 a, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [a]; }", \
     "r"(SHARED(barrier)), "r"(rank))
#define WAIT(barrier, parity)                                                                                          \
  DO("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }", "r"(SHARED(barrier)), \
     "r"((parity)&1))
#define LOAD(to, from, bytes, barrier)                                                                           \
  DO("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];", "r"(SHARED(to)), \
     "l"(from), "r"(bytes), "r"(SHARED(barrier)))
#define LOAD_FOR_BOTH(to, from, bytes, barrier)                                                                        \
  DO("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], %2, [%3], %4;", \
     "r"(SHARED(to)), "l"(from), "r"(bytes), "r"(SHARED(barrier)), "h"((unsigned short)3))
#define STORE(to, from, bytes) \
  DO("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;", "l"(to), "r"(SHARED(from)), "r"(bytes))
#define ADD_TO(to, from, bytes)                                                                                \
  DO("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.s32 [%0], [%1], %2;", "l"(to), "r"(SHARED(from)), \
     "r"(bytes))
#define COPY(to, from) \
  DO("cp.async.cg.shared.global [%0], [%1], 16; cp.async.commit_group;", "r"(SHARED(to)), "l"(from))
#define FENCE() DO("fence.proxy.async.shared::cta;")
#define SYNC_CLUSTER() DO("barrier.cluster.arrive; barrier.cluster.wait;")
// 64 x 16 halves of A, which are 2,048 bytes, by 16 x 8 of B, which are 256.
#define TILE(pointer) (SHARED(pointer) % 0x40000 / 16 | 8ULL << 16 | 16ULL << 32)
#define MULTIPLY(sums, a, b)                                                                       \
  asm volatile(                                                                                    \
      "wgmma.fence.sync.aligned;"                                                                  \
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;" \
      "wgmma.commit_group.sync.aligned;"                                                           \
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                                 \
      : "l"(TILE(a)), "l"(TILE(b))                                                                 \
      : "memory")
#define FINISH(sums)                              \
  asm volatile("wgmma.wait_group.sync.aligned 0;" \
               : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])::"memory")

constexpr int kSteps = 8;

// Two warpgroups multiply, and a warp loads for them: the first warp or the last. Each block brings half of B for both.
template <int STAGES>
__device__ void specialise(int* out, const int* in, int fault, bool loadsFirst) {
  __shared__ __align__(128) int a[STAGES][2][512], b[STAGES][2][32];
  __shared__ unsigned long long full[STAGES], empty[STAGES];
  const int rank = blockIdx.x % 2, t = (threadIdx.x + (loadsFirst ? 256 : 0)) % 384;
  int releases = fault == ReleaseAtHome || fault == CountTooLow ? 2 : 4;
  if (fault == CountTooHigh) releases = 8;
  if (t < STAGES) {
    SET_UP(&full[t], 1);                                // set up full
    if (fault != NoSetUp) SET_UP(&empty[t], releases);  // set up empty
    DO("fence.mbarrier_init.release.cluster;");
  }
  if (fault == BlockSyncFirst) {
    __syncthreads();
  } else if (fault != NoFirstSync) {
    DO("barrier.cluster.arrive.relaxed; barrier.cluster.wait;");
  }
  if (t == 256 || (t == 288 && fault == IdleWaiter)) {
    int bytes = sizeof a[0] + sizeof b[0];
    if (fault == TooManyBytes) bytes *= 2;
    if (fault == TooFewBytes) bytes = sizeof a[0];
    if (fault == OnlyOwnBytes) bytes -= sizeof b[0][0];
    if (fault == OddBytes) bytes -= 16;
    if (fault == NoBytes) bytes = 0;
#pragma unroll 1
    for (int step = 0; step < kSteps; ++step) {
      const int s = step % STAGES, round = fault == ProducerNeverFlips ? 0 : step / STAGES;
      if (fault != NoEmptyWait) WAIT(&empty[s], round + (fault != ProducerStartsEven));  // wait empty
      if (t != 256) continue;
      if (fault != NoArrival) EXPECT(&full[s], bytes);               // expect
      LOAD(a[s], in, int(sizeof a[0]), &full[s]);                    // load a
      LOAD_FOR_BOTH(b[s][rank], in, int(sizeof b[0][0]), &full[s]);  // load b
    }
  } else if (t < 256) {
    const int lane = t % 128;
    const bool releasing =
        fault != NoRelease &&
        (fault == ReleaseAtHome ? lane == rank : lane < 2 || (fault == AllLanesRelease && lane < 32));
    float sums[4] = {};
#pragma unroll 1
    for (int step = 0; step < kSteps; ++step) {
      const int s = step % STAGES, round = fault == ConsumerNeverFlips ? 0 : step / STAGES;
      if (fault != NoWait && fault != WaitAfterRead)
        WAIT(&full[fault == WrongStage ? s ^ 1 : s], round + (fault == ConsumerStartsOdd));  // wait full
      if (fault == EarlyRelease && releasing) ARRIVE_IN(&empty[s], lane);
      MULTIPLY(sums, a[s][t / 128], b[s]);  // multiply
      if (fault == WaitAfterRead) WAIT(&full[s], round);
      if (fault == LaxGroupWait) {
        DO("wgmma.wait_group.sync.aligned 2;");
      } else if (fault != NoGroupWait) {
        DO("wgmma.wait_group.sync.aligned 1;");
      }
      if (fault != EarlyRelease && releasing && step > 0) ARRIVE_IN(&empty[(step - 1) % STAGES], lane % 2);  // release
    }
    FINISH(sums);
    out[blockIdx.x * 256 + t] = sums[0] + sums[1] + sums[2] + sums[3];
  }
  if (fault != NoLastSync) SYNC_CLUSTER();
}

__global__ void __cluster_dims__(2) loaderLast(int* out, const int* in, int fault) {
  specialise<2>(out, in, fault, false);
}
__global__ void __cluster_dims__(2) loaderFirst(int* out, const int* in, int fault) {
  specialise<4>(out, in, fault, true);
}

// One thread of the readers loads, a stage ahead.
__global__ void readByThreads(int* out, const int* in, int fault) {
  __shared__ __align__(128) int tiles[2][128];
  __shared__ unsigned long long full[2];
  const int t = threadIdx.x;
  if (t < 2) SET_UP(&full[t], fault == CountTooHigh ? 128 : 1);  // set up tiles
  if (fault != NoFirstSync) __syncthreads();
  int sum = 0;
#pragma unroll 1
  for (int step = -1; step < kSteps; ++step) {
    const int next = (step + 1) % 2, round = fault == ConsumerNeverFlips ? 0 : step / 2;
    if (t == 0 && step + 1 < kSteps) {
      EXPECT(&full[next], fault == NoBytes ? 0 : 512);  // expect tile
      LOAD(tiles[next], in, 512, &full[next]);          // load tile
    }
    if (step < 0) continue;
    if (fault == NoWait) __syncthreads();
    if (fault != NoWait && (fault != OtherThreadWaits || t == 0))
      WAIT(&full[step % 2], round + (fault == ConsumerStartsOdd));  // wait tile
    sum += tiles[step % 2][127 - t];                                // read tile
    if (fault != NoSyncBeforeWrite) __syncthreads();
  }
  out[blockIdx.x * 128 + t] = sum;
}

// The threads themselves fill what wgmma reads.
__global__ void filledByThreads(int* out, const int* in, int fault) {
  __shared__ __align__(128) int4 a[128], b[16];
  const int t = threadIdx.x;
  float sums[4] = {};
  if (t < 16) b[t] = {};  // fill b
#pragma unroll 1
  for (int step = 0; step < 3; ++step) {
    if (fault == FenceTooSoon) FENCE();
    if (fault == ByCopies || fault == NoCopyWait) {
      FENCE();
      COPY(&a[127 - t], in + 4 * t);  // copy a
      if (fault == ByCopies) DO("cp.async.wait_group 0;");
    } else {
      if (fault != HalfWritten || t < 64) a[127 - t] = {step, t, 0, 0};  // fill a
      if (fault != NoFence && fault != FenceTooSoon && fault != FenceAfterSync && (fault != OneWarpFences || t < 32))
        FENCE();
    }
    if (fault != NoSyncAfterWrite) __syncthreads();
    if (fault == FenceAfterSync) FENCE();
    MULTIPLY(sums, a, b);  // multiply filled
    if (fault != NoGroupWait) FINISH(sums);
    __syncthreads();
  }
  FINISH(sums);
  out[blockIdx.x * 128 + t] = sums[0] + sums[1] + sums[2] + sums[3];
}

// Results leave through two boxes in turn, and the last are read back.
__global__ void storedInBulk(int* out, const int* in, int fault) {
  __shared__ __align__(128) int boxes[2][128];
  const int t = threadIdx.x;
  int* own = out + (fault == OnePlace || fault == Reduces ? 0 : blockIdx.x * 512);
#pragma unroll 1
  for (int step = 0; step < 4; ++step) {
    if (fault == LaxStoreWait) {
      DO("cp.async.bulk.wait_group.read 2;");
    } else if (fault != NoStoreWait && t == (fault == OtherThreadWaits ? 1 : 0)) {
      DO("cp.async.bulk.wait_group.read 1;");
    }
    if (fault != NoSyncBeforeWrite) __syncthreads();
    if (fault != HalfWritten || t < 64) boxes[step % 2][t] = in[t] + step + blockIdx.x + 1;  // fill box
    if (fault != NoFence && fault != NoFenceOrSync && fault != FenceAfterSync) FENCE();
    if (fault != NoSyncAfterWrite && fault != NoFenceOrSync) __syncthreads();
    if (t != 0) continue;
    if (fault == FenceAfterSync) FENCE();
    if (fault == Reduces) {
      ADD_TO(own + 128 * step, boxes[step % 2], 512);
    } else {
      STORE(own + 128 * step, boxes[step % 2], 512);  // store box
    }
    if (fault != NoCommit) DO("cp.async.bulk.commit_group;");
  }
  if (fault == NoLastStoreWait) return;
  if (fault == WaitsOnlyForReads) {
    DO("cp.async.bulk.wait_group.read 0;");
  } else {
    DO("cp.async.bulk.wait_group 0;");
  }
  if (fault == OnePlace || fault == Reduces || fault == NoCommit) return;
  if (fault != NoGlobalSync) __syncthreads();
  out[2048 + blockIdx.x * 128 + t] = own[384 + t];  // read back
}

__global__ void storedOnce(int* out, const int* in, int fault) {
  __shared__ __align__(128) int box[128];
  box[threadIdx.x] = in[threadIdx.x];
  FENCE();
  __syncthreads();
  if (threadIdx.x != 0) return;
  STORE(out + blockIdx.x * 128, box, 512);  // store once
  DO("cp.async.bulk.commit_group;");
  if (fault != NoStoreWait) DO("cp.async.bulk.wait_group.read 0;");
}

// Each block reads its neighbour's shared memory, and what its neighbour has written to global memory.
__global__ void __cluster_dims__(2) pulled(int* out, const int* in, int fault) {
  __shared__ int mine[128];
  const auto cluster = cooperative_groups::this_cluster();
  const int t = threadIdx.x;
  const int* theirs = cluster.map_shared_rank(mine, cluster.block_rank() ^ 1);
  cluster.sync();
  int sum = 0;
#pragma unroll 1
  for (int step = 0; step < 2; ++step) {
    if (step > 0 && fault != NoSyncBeforeWrite) cluster.sync();
    if (fault != HalfWritten || t < 64) mine[t] = in[t] + step;  // fill mine
    if (fault == BlockSyncAfterWrite) __syncthreads();
    if (fault != BlockSyncAfterWrite && fault != NoSyncAfterWrite) cluster.sync();
    sum += theirs[127 - t];  // read theirs
  }
  if (fault != NoLastSync) cluster.sync();
  out[blockIdx.x * 128 + t] = sum;
}

// Each block writes into its neighbour, and tells it so by a barrier of the cluster or by an mbarrier.
__global__ void __cluster_dims__(2) pushed(int* out, const int* in, int fault) {
  __shared__ int inbox[128];
  __shared__ unsigned long long told;
  const auto cluster = cooperative_groups::this_cluster();
  const int t = threadIdx.x, other = cluster.block_rank() ^ 1;
  if (t == 0) SET_UP(&told, 128);
  if (fault != NoFirstSync) cluster.sync();
  cluster.map_shared_rank(inbox, other)[t] = in[t];  // push
  if (fault != NoGlobalSync) out[blockIdx.x * 128 + t] = t + 1;
  if (fault == ByRemoteBarrier) {
    ARRIVE_IN(&told, other);
    WAIT(&told, 0);
  } else {
    cluster.sync();
  }
  if (fault == NoGlobalSync) out[blockIdx.x * 128 + t] = t + 1;                               // publish
  out[2048 + blockIdx.x * 128 + t] = inbox[127 - t] + out[(blockIdx.x ^ 1) * 128 + 127 - t];  // gather
}
