// A kernel with no parameters: the host sets its variables, and binds its texture references.
struct Box {
  float scale;
  const float* data;
};
__constant__ const float* source;
__constant__ Box box;
__device__ float* sink;
texture<int> table;
static texture<float, 2, cudaReadModeElementType> image;

__global__ void k() {
  const int t = threadIdx.x;
  sink[t] = source[t] + box.scale * box.data[0] + tex1Dfetch(table, t) + tex2D(image, t + 0.5f, 1.5f);
}
