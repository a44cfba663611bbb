// Copies from global to shared memory that no thread waits for at once.
// Before Ampere there is no cp.async, and they are plain copies.
#pragma once

/// BYTES is 4 or 16. The wider copy goes round the L1.
template <int BYTES>
__device__ void startCopy(void* to, const void* from) {
#if __CUDA_ARCH__ >= 800
  const unsigned address = __cvta_generic_to_shared(to);
  if (BYTES == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                 :
                 : "r"(address), "l"(from));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;"
                 :
                 : "r"(address), "l"(from));
  }
#else
  if (BYTES == 16) {
    *(uint4*)to = *(const uint4*)from;
  } else {
    *(unsigned*)to = *(const unsigned*)from;
  }
#endif
}

/// Makes a group of the copies that this thread has started.
__device__ inline void commitCopies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

/// Until all but this thread's last few groups have landed.
template <int LEFT>
__device__ void waitForCopies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(LEFT)
               : "memory");
#endif
}
