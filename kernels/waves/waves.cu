// Every thread takes the same n steps, in turn.
// The launch asks for 48 KiB of shared memory a
// block, only so that an SM holds few blocks.
__global__ void waves(unsigned* out, int threads,
                      int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= threads) return;

  unsigned x = i + 1;
  for (int step = 0; step < n; ++step)
    x = (x ^ (x >> 7)) * 0x2545F491u;
  out[i] = x;
}
