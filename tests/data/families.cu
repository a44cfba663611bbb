// Kernels for one block of 64 threads, an instruction family each. The tracer's buffers must equal a GPU's, bit for
// bit. `in` holds whole numbers from 0 to 7, so that sums of products are exact in any order.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp8.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cub/block/block_radix_sort.cuh>
#include <cuda/pipeline>

#define t threadIdx.x
#define KERNEL(name) __global__ void name(const unsigned* in, unsigned* out)
namespace cg = cooperative_groups;
namespace wmma = nvcuda::wmma;

template <typename T, typename Sum, int M, int N, int K, typename LayoutA, typename LayoutB, typename Stored = T>
__device__ void multiply(const unsigned* in, unsigned* out, wmma::layout_t layout) {
  __shared__ __align__(32) Stored a[32 * 32], b[32 * 32];
  __shared__ __align__(32) Sum c[32 * 32];
  for (int i = t; i < 32 * 32; i += 64)
    a[i] = Stored(float(in[i])), b[i] = Stored(float(in[1024 + i] % 4)), c[i] = Sum(float(i % 5));
  __syncthreads();
  if (t < 32) {
    wmma::fragment<wmma::matrix_a, M, N, K, T, LayoutA> x;
    wmma::fragment<wmma::matrix_b, M, N, K, T, LayoutB> y;
    wmma::fragment<wmma::accumulator, M, N, K, Sum> sum;
    wmma::load_matrix_sync(x, a, 32);
    wmma::load_matrix_sync(y, b, 32);
    wmma::load_matrix_sync(sum, c, 32, layout);
    wmma::mma_sync(sum, x, y, sum);
    for (int i = 0; i < sum.num_elements; ++i) sum.x[i] = sum.x[i] + sum.x[i];
    wmma::store_matrix_sync(c, sum, 32, layout);
  }
  __syncthreads();
  for (int i = t; i < 32 * 32; i += 64) out[i] = float(c[i]);
}

using Row = wmma::row_major;
using Column = wmma::col_major;
KERNEL(wmmaHalf) { multiply<half, float, 16, 16, 16, Row, Column>(in, out, wmma::mem_row_major); }
KERNEL(wmmaHalfSums) { multiply<half, half, 16, 16, 16, Column, Row>(in, out, wmma::mem_col_major); }
KERNEL(wmmaTall) { multiply<half, float, 32, 8, 16, Row, Row>(in, out, wmma::mem_col_major); }
KERNEL(wmmaWide) { multiply<__nv_bfloat16, float, 8, 32, 16, Column, Column>(in, out, wmma::mem_row_major); }
KERNEL(wmmaTf32) { multiply<wmma::precision::tf32, float, 16, 16, 8, Row, Row, float>(in, out, wmma::mem_row_major); }
KERNEL(wmmaBytes) { multiply<signed char, int, 16, 16, 16, Row, Column>(in, out, wmma::mem_row_major); }
KERNEL(wmmaDoubles) { multiply<double, double, 8, 8, 4, Row, Column>(in, out, wmma::mem_row_major); }

__device__ unsigned halves(const unsigned* p) {
  return __half_as_ushort(half(float(p[0]))) | __half_as_ushort(half(float(p[64]))) << 16;
}

KERNEL(mmaHalf) {
  float d[4] = {1, 2, 3, float(t)};
  in += t;
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(halves(in)), "r"(halves(in + 128)), "r"(halves(in + 256)), "r"(halves(in + 384)), "r"(halves(in + 512)),
        "r"(halves(in + 640)));
  unsigned e[2] = {halves(in + 768), 0};
  asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%4}, {%0,%1};"
      : "+r"(e[0]), "+r"(e[1])
      : "r"(halves(in)), "r"(halves(in + 128)), "r"(halves(in + 256)));
  for (int i = 0; i < 6; ++i) out[64 * i + t] = i < 4 ? unsigned(d[i]) : e[i - 4];
}

KERNEL(mmaOthers) {
  const auto word = [&](int i) { return (in[64 * i + t] + 3 * t + 1) * 0x9E3779B9u; };
  const auto real = [&](int i) { return __float_as_uint(in[64 * i + t]); };
  int d[4] = {1, 2, 3, 4};
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
      : "r"(word(0)), "r"(word(1)), "r"(word(2)), "r"(word(3)), "r"(word(4)), "r"(word(5)));
  float f[4] = {};
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3])
      : "r"(real(0)), "r"(real(1)), "r"(real(2)), "r"(real(3)), "r"(real(4)), "r"(real(5)));
  for (int i = 0; i < 4; ++i) out[64 * i + t] = d[i], out[256 + 64 * i + t] = f[i];
}

KERNEL(matrixMoves) {
  __shared__ __align__(16) unsigned s[64 * 4];
  for (int i = 0; i < 4; ++i) s[4 * t + i] = (4 * t + i) * 0x20002 + 0x10000;
  __syncthreads();
  const unsigned row = __cvta_generic_to_shared(&s[4 * (t ^ 5)]);
  unsigned r[7];
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(row));
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];" : "=r"(r[4]), "=r"(r[5]) : "r"(row));
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(r[6]) : "r"(r[0]));
  __syncthreads();
  asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1,%2};" ::"r"(row), "r"(r[1]), "r"(r[4])
               : "memory");
  __syncthreads();
  for (int i = 0; i < 11; ++i) out[64 * i + t] = i < 7 ? r[i] : s[64 * (i - 7) + t];
}

KERNEL(asyncCopies) {
  __shared__ __align__(16) unsigned s[64 * 7];
  __pipeline_memcpy_async(&s[4 * t], &in[8 * t], 16);
  __pipeline_memcpy_async(&s[256 + 2 * t], &in[2 * t], 8, 4);
  __pipeline_memcpy_async(&s[384 + t], &in[63 - t], 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  for (int i = 0; i < 7; ++i) out[64 * i + t] = s[64 * i + t];
}

KERNEL(pipelined) {
  __shared__ unsigned s[2][64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const auto block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  unsigned sum = 0;
  for (int round = 0; round < 5; ++round) {
    pipeline.producer_acquire();
    cuda::memcpy_async(block, s[round % 2], in + 64 * round, sizeof s[0], pipeline);
    pipeline.producer_commit();
    pipeline.consumer_wait();
    sum = 8 * sum + s[round % 2][63 - t];
    pipeline.consumer_release();
  }
  out[t] = sum;
}

KERNEL(groups) {
  __shared__ unsigned s[64];
  const auto block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<8>(block);
  cg::memcpy_async(block, s, in, sizeof s);
  cg::wait(block);
  out[t] = cg::reduce(tile, s[63 - t], cg::plus<unsigned>()) +
           100 * cg::inclusive_scan(cg::tiled_partition<32>(block), s[t]);
  out[64 + t] = tile.ballot(in[t] > 3) + 256 * cg::labeled_partition(cg::tiled_partition<32>(block), in[t]).size();
  if (in[t] % 2 == 1) out[128 + t] = cg::coalesced_threads().thread_rank();
}

KERNEL(blockSort) {
  using Sort = cub::BlockRadixSort<unsigned, 64, 2>;
  __shared__ Sort::TempStorage room;
  unsigned keys[2] = {in[t] * 1000 + t, in[64 + t] * 77};
  Sort(room).Sort(keys);
  out[2 * t] = keys[0], out[2 * t + 1] = keys[1];
}

__device__ unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ unsigned odd(unsigned n);
__device__ __noinline__ unsigned even(unsigned n) { return n == 0 ? 1 : 3 * odd(n - 1) + n; }
__device__ __noinline__ unsigned odd(unsigned n) { return n == 0 ? 2 : 5 * even(n - 1) ^ n; }
KERNEL(recursion) { out[t] = fibonacci(in[t] + 2) + 1000 * even(in[64 + t]); }

struct Shape {
  __device__ virtual unsigned area(unsigned side) const = 0;
};
struct Square : Shape {
  __device__ unsigned area(unsigned side) const override { return side * side; }
};
struct Strip : Shape {
  __device__ unsigned area(unsigned side) const override { return side + 100; }
};
__device__ unsigned twice(unsigned x) { return 2 * x; }
__device__ unsigned negated(unsigned x) { return -x; }
__device__ unsigned (*table[2])(unsigned) = {twice, negated};

KERNEL(indirectCalls) {
  const Square square;
  const Strip strip;
  const Shape* volatile shape = in[t] % 2 ? (const Shape*)&square : &strip;
  out[t] = shape->area(t) + table[in[64 + t] % 2](t);
}

KERNEL(heap) {
  auto* own = (volatile unsigned*)malloc(16);
  own[3] = in[t];
  out[t] = own[3] + 1;
  free((void*)own);
}

KERNEL(shuffleInBranches) {
  if (t % 2 == 0) {
    out[64 + t] = 1;
    out[t] = __shfl_xor_sync(~0u, in[t] + 10, 1);
  } else {
    out[t] = __shfl_xor_sync(~0u, in[t] * 3, 1) * 7;
  }
}

KERNEL(spinLock) {
  __shared__ unsigned lock;
  __shared__ volatile unsigned total;
  if (t == 0) lock = 0, total = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  __threadfence_block();
  total = total + in[t];
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  out[t] = total;
}

KERNEL(packedIntegers) {
  const unsigned x = (in[t] + t) * 0x9E3779B9u, y = (in[64 + t] + 7 * t) * 0x85EBCA6Bu;
  const unsigned all[] = {__vadd4(x, y),
                          __vsubss2(x, y),
                          __vabsdiffu4(x, y),
                          __vmaxs2(x, y),
                          __vminu4(x, y),
                          __vsadu4(x, y),
                          __vavgs4(x, y),
                          __vcmpgtu4(x, y),
                          __vaddus4(x, y),
                          __vimax3_s16x2(x, y, x ^ y),
                          unsigned(__viaddmax_s32_relu(x, y, 5)),
                          __vabsdiffs2(x, y),
                          __vneg2(x),
                          __vsads2(x, y)};
  for (int i = 0; i < 14; ++i) out[64 * i + t] = all[i];
}

KERNEL(smallFloats) {
  const float x = (float(in[t]) - 3.3f) * exp2f(t / 2 - 18.f);
  out[t] = __nv_fp8_e4m3(x).__x | __nv_fp8_e5m2(x).__x << 8;
  out[64 + t] = __float_as_uint(float(__nv_fp8_e4m3(x)) + float(__nv_fp8_e5m2(-x)));
  out[128 + t] = __float_as_uint(wmma::__float_to_tf32(x));
  const __nv_bfloat162 b =
      __hfma2(__floats2bfloat162_rn(x, 1.5f), __floats2bfloat162_rn(3, x), __floats2bfloat162_rn(x, x));
  const __half2 h = __hmax2(__hmul2(__floats2half2_rn(x, 2), __floats2half2_rn(x, x)), __habs2(__float2half2_rn(x)));
  out[192 + t] = *(const unsigned*)&b;
  out[256 + t] = *(const unsigned*)&h;
}

KERNEL(wideAtomics) {
  if (t < 8) out[t] = 0;
  __syncthreads();
  atomicAdd((float4*)out, make_float4(in[t], 1, 2, 0.5f));
  atomicAdd((__half2*)(out + 4), __floats2half2_rn(in[t], 1));
  atomicMax((long long*)(out + 6), (long long)in[t] << 33);
}

KERNEL(wideTiles) {
  __shared__ unsigned turned[64];
  const auto tile = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
  turned[t] = in[t];
  tile.sync();
  const unsigned mine = turned[63 - t];
  out[t] = mine + cooperative_groups::reduce(tile, in[t], cooperative_groups::plus<unsigned>());
}
