// No kernel runs here. What is timed is one copy,
// which the host queues on the GPU's copy engine:
//
//   cudaMemcpyAsync(to, from, n,
//                   cudaMemcpyDefault, stream);
//
// Each side is one of these:
//   device memory          from cudaMalloc
//   pageable host memory   from malloc
//   pinned host memory     from cudaMallocHost

__global__ void transfer() {}
