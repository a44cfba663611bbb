// An array of structs. Sums a particle's first fields.
constexpr int USED = 1;

struct Particle {
  float x, y, z, mass;
};

__global__ void structs(const Particle* particle,
                        float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = particle[i].x;
  if (USED >= 2) sum += particle[i].y;
  if (USED >= 3) sum += particle[i].z;
  if (USED >= 4) sum += particle[i].mass;
  out[i] = sum;
}
