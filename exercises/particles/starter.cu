// Move n particles, each stored as x, y, z.
__global__ void drift(float* place, const float* speed,
                      float dt, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  for (int k = 0; k < 3; ++k) {
    int at = 3 * i + k;
    place[at] += dt * speed[at];
  }
}
