// An array of structs. Sums a particle's first fields.
constexpr int USED = 1;

struct alignas(16) Particle {
  float x, y, z, mass;
};

__global__ void structs(const Particle* particle,
                        float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Particle p = particle[i];
  float sum = p.x;
  if (USED >= 2) sum += p.y;
  if (USED >= 3) sum += p.z;
  if (USED >= 4) sum += p.mass;
  out[i] = sum;
}
