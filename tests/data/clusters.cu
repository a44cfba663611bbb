// Kernels whose blocks work together in clusters. Each has 64 threads a block, and writes up to 64 words a block.
#define CLUSTER_SYNC() asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory")

__device__ unsigned blockNumber() { return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z); }
__device__ unsigned rank() { return __clusterRelativeBlockRank(); }
__device__ unsigned nextRank() { return (rank() + 1) % __clusterSizeInBlocks(); }
__device__ unsigned sharedAddress(const void* pointer) { return __cvta_generic_to_shared(pointer); }

template <typename T>
__device__ T* inRank(T* own, unsigned other) {
  return (T*)__cluster_map_shared_rank((const void*)own, other);
}

__device__ unsigned addressInRank(const void* own, unsigned other) {
  unsigned address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(sharedAddress(own)), "r"(other));
  return address;
}

__device__ void initBarrier(unsigned long long* barrier, unsigned count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(sharedAddress(barrier)), "r"(count) : "memory");
}

__device__ void arriveInRank(unsigned long long* barrier, unsigned other) {
  asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(addressInRank(barrier, other))
               : "memory");
}

__device__ bool tryWait(unsigned long long* barrier, unsigned parity) {
  unsigned done;
  asm volatile(
      "{ .reg .pred p; mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
      : "=r"(done)
      : "r"(sharedAddress(barrier)), "r"(parity)
      : "memory");
  return done;
}

// It gives up, so that a mistake cannot hang a GPU.
__device__ void waitFor(unsigned long long* barrier, unsigned parity) {
  for (int tries = 0; !tryWait(barrier, parity); ++tries) {
    if (tries == 100000) __trap();
  }
}

__global__ void registers(unsigned* out) {
  __shared__ int word;
  extern __shared__ __align__(1024) char tiles[];
  if (threadIdx.x != 0) return;
  out += 64 * blockNumber();
  const dim3 shapes[] = {__clusterIdx(), __clusterGridDimInClusters(), __clusterRelativeBlockIdx(), __clusterDim()};
  for (int i = 0; i < 4; ++i) out[i] = 100 * shapes[i].x + 10 * shapes[i].y + shapes[i].z;
  out[4] = rank();
  out[5] = __clusterSizeInBlocks();
  out[6] = __clusterDimIsSpecified();
  out[7] = sharedAddress(&word) >> 24;
  out[8] = (addressInRank(&word, nextRank()) ^ sharedAddress(&word)) << 8;
  int* volatile next = inRank(&word, nextRank());
  out[9] = __cluster_query_shared_rank(next);
  out[10] = __isShared(next);
  out[11] = __isClusterShared(next);
  char* volatile start = tiles;
  out[12] = sharedAddress(start) % 1024;
  asm("mov.u32 %0, %%aggr_smem_size;" : "=r"(out[13]));
}

// Each block reads the next one's array through a generic pointer, and each thread then writes to a block of its own.
__global__ void exchange(unsigned* out) {
  __shared__ unsigned mine[64];
  __shared__ unsigned got[64];
  const unsigned t = threadIdx.x;
  mine[t] = 1000 * blockNumber() + t;
  CLUSTER_SYNC();
  const unsigned value = inRank(mine, nextRank())[63 - t];
  const unsigned address = addressInRank(&got[t], (rank() + t) % __clusterSizeInBlocks());
  asm volatile("st.shared::cluster.u32 [%0], %1;" ::"r"(address), "r"(value) : "memory");
  CLUSTER_SYNC();
  out[64 * blockNumber() + t] = got[t];
}

// The peer's address is made by hand, from the rank in bit 24.
__global__ void __cluster_dims__(2) pairs(unsigned* out) {
  __shared__ unsigned mine[64];
  mine[threadIdx.x] = 1000 * blockIdx.x + threadIdx.x;
  CLUSTER_SYNC();
  unsigned value;
  asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(value) : "r"(sharedAddress(&mine[threadIdx.x]) ^ 1 << 24));
  out[64 * blockIdx.x + threadIdx.x] = value;
  CLUSTER_SYNC();
}

// The bins are spread over the cluster, 64 in each block.
__global__ void histogram(unsigned* out) {
  __shared__ unsigned bins[64];
  bins[threadIdx.x] = 0;
  CLUSTER_SYNC();
  for (unsigned i = 0; i < 5; ++i) {
    const unsigned bin = (threadIdx.x * threadIdx.x + i * rank()) % (64 * __clusterSizeInBlocks());
    atomicAdd(inRank(bins, bin / 64) + bin % 64, 1);
  }
  CLUSTER_SYNC();
  out[64 * blockNumber() + threadIdx.x] = bins[threadIdx.x];
}

// A value goes round the ring of blocks by st.async, and a sum follows it by red.async.
__global__ void ring(unsigned* out) {
  __shared__ unsigned long long full, empty;
  __shared__ unsigned inbox[64], sum;
  const unsigned t = threadIdx.x;
  if (t == 0) {
    initBarrier(&full, 1);
    initBarrier(&empty, 64);
    sum = 0;
  }
  CLUSTER_SYNC();
  unsigned value = 1000 * rank() + t;
  for (unsigned round = 0; round < 9; ++round) {
    if (t == 0)
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 512;" ::"r"(sharedAddress(&full)) : "memory");
    waitFor(&empty, (round + 1) % 2);
    const unsigned barrier = addressInRank(&full, nextRank());
    asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];" ::"r"(
                     addressInRank(&inbox[t], nextRank())),
                 "r"(value), "r"(barrier)
                 : "memory");
    asm volatile("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0], %1, [%2];" ::"r"(
                     addressInRank(&sum, nextRank())),
                 "r"(round), "r"(barrier)
                 : "memory");
    waitFor(&full, round % 2);
    value = inbox[t] + 1;
    __syncthreads();
    arriveInRank(&empty, (rank() + __clusterSizeInBlocks() - 1) % __clusterSizeInBlocks());
  }
  CLUSTER_SYNC();
  out[64 * blockNumber() + t] = t == 0 ? sum : value;
}

// Threads that have exited count as arrived, and so does a block that has.
__global__ void leavers(unsigned* out) {
  __shared__ unsigned word;
  if (rank() == 1 || threadIdx.x >= 40) return;
  if (threadIdx.x == 39) word = 7 + rank();
  CLUSTER_SYNC();
  out[64 * blockNumber() + threadIdx.x] = *inRank(&word, 0);
  CLUSTER_SYNC();
}
