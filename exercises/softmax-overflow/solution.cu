// The softmax of each row of 16 scores.
__global__ void softmax(const float* in, float* out,
                        float scale, int rows) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float score[16];
  for (int k = 0; k < 16; ++k)
    score[k] = scale * in[row * 16 + k];
  float top = score[0];
  for (int k = 1; k < 16; ++k)
    top = fmaxf(top, score[k]);
  for (int k = 0; k < 16; ++k) score[k] -= top;
  float sum = 0;
  for (int k = 0; k < 16; ++k) sum += expf(score[k]);
  for (int k = 0; k < 16; ++k)
    out[row * 16 + k] = expf(score[k]) / sum;
}
