// No kernel runs here. What is timed is the GPU's copy engine:
//
//   cudaMemcpyAsync(to, from, n, cudaMemcpyDefault, stream);
//
// Each side is device memory from cudaMalloc, pageable host memory
// from malloc, or pinned host memory from cudaMallocHost.

__global__ void transfer() {}
