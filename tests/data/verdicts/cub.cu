// CUB's block and warp primitives, in which nothing is to be found. They run as 2 blocks of 96 threads.
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

constexpr int kThreads = 96;

__global__ void primitives(int* out, const int* in) {
  using Reduce = cub::BlockReduce<int, kThreads>;
  using RakingReduce = cub::BlockReduce<int, kThreads, cub::BLOCK_REDUCE_RAKING>;
  using Scan = cub::BlockScan<int, kThreads>;
  using Sort = cub::BlockRadixSort<int, kThreads, 2>;
  using Exchange = cub::BlockExchange<int, kThreads, 2>;
  using Histogram = cub::BlockHistogram<int, kThreads, 2, 256>;
  using TileReduce = cub::WarpReduce<int, 8>;
  using OddScan = cub::WarpScan<int, 12>;
  __shared__ Reduce::TempStorage reduce;
  __shared__ RakingReduce::TempStorage raking;
  __shared__ Scan::TempStorage scan;
  __shared__ Sort::TempStorage sort;
  __shared__ Exchange::TempStorage exchange;
  __shared__ Histogram::TempStorage histogram;
  __shared__ TileReduce::TempStorage tiles[kThreads / 8];
  __shared__ OddScan::TempStorage odd;
  __shared__ int counts[256];

  const int t = threadIdx.x;
  int items[2] = {in[t], in[t + kThreads]};
  Sort(sort).Sort(items);
  Exchange(exchange).BlockedToStriped(items, items);
  Histogram(histogram).Histogram(items, counts);
  __syncthreads();
  int value = counts[t];
  Scan(scan).ExclusiveSum(value, value);
  if (t < 12) OddScan(odd).InclusiveSum(value, value);
  const int ofTile = TileReduce(tiles[t / 8]).Sum(value);
  const int total = Reduce(reduce).Sum(value, 70) + RakingReduce(raking).Sum(value);
  if (t == 0) value = total;
  if (t == 8) value = ofTile;
  out[blockIdx.x * kThreads + t] = value;
}
