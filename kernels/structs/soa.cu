// A struct of arrays. Sums a particle's first fields.
constexpr int USED = 1;

struct Particles {
  const float *x, *y, *z, *mass;
};

__global__ void structs(Particles particles,
                        float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = particles.x[i];
  if (USED >= 2) sum += particles.y[i];
  if (USED >= 3) sum += particles.z[i];
  if (USED >= 4) sum += particles.mass[i];
  out[i] = sum;
}
