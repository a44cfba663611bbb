// out[i] = in[0] + in[1] + ... + in[i], in one block.
__global__ void scan(const int* in, int* out, int n) {
  __shared__ int s[1024];
  int t = threadIdx.x;
  // Your code goes here.
}
