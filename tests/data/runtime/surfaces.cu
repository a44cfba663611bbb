// Surfaces of each shape, with each boundary mode, and the queries of textures and surfaces.
#include <cstring>

#include "show.h"

enum Shape { Line, Image, Volume, Lines, Layers, Cube, Cubes };
constexpr int kPoints = 10;
__constant__ int3 kPlaces[kPoints] = {{16, 1, 1}, {-16, 1, 1}, {32, 1, 1}, {48, 2, 0}, {400, 0, 2},
                                      {0, -1, 1}, {16, 30, 3}, {0, 1, -1}, {0, 0, 4},  {16, 2, 70}};

template <typename T, cudaSurfaceBoundaryMode Mode>
__device__ T read(cudaSurfaceObject_t surface, Shape shape, int3 at) {
  switch (shape) {
    case Line: return surf1Dread<T>(surface, at.x, Mode);
    case Image: return surf2Dread<T>(surface, at.x, at.y, Mode);
    case Volume: return surf3Dread<T>(surface, at.x, at.y, at.z, Mode);
    case Lines: return surf1DLayeredread<T>(surface, at.x, at.z, Mode);
    case Layers: return surf2DLayeredread<T>(surface, at.x, at.y, at.z, Mode);
    case Cube: return surfCubemapread<T>(surface, at.x, at.y, at.z, Mode);
    default: return surfCubemapLayeredread<T>(surface, at.x, at.y, at.z, Mode);
  }
}

template <cudaSurfaceBoundaryMode Mode>
__device__ void write(uint2 value, cudaSurfaceObject_t surface, Shape shape, int3 at) {
  switch (shape) {
    case Line: return surf1Dwrite(value, surface, at.x, Mode);
    case Image: return surf2Dwrite(value, surface, at.x, at.y, Mode);
    case Volume: return surf3Dwrite(value, surface, at.x, at.y, at.z, Mode);
    case Lines: return surf1DLayeredwrite(value, surface, at.x, at.z, Mode);
    case Layers: return surf2DLayeredwrite(value, surface, at.x, at.y, at.z, Mode);
    case Cube: return surfCubemapwrite(value, surface, at.x, at.y, at.z, Mode);
    default: return surfCubemapLayeredwrite(value, surface, at.x, at.y, at.z, Mode);
  }
}

__global__ void readAll(cudaSurfaceObject_t surface, Shape shape, int* out) {
  const int3 at = kPlaces[threadIdx.x];
  out += threadIdx.x;
  out[0] = read<unsigned, cudaBoundaryModeTrap>(surface, shape, make_int3(4 * threadIdx.x, 2, 1));
  out[kPoints] = read<unsigned, cudaBoundaryModeClamp>(surface, shape, at);
  out[2 * kPoints] = read<unsigned, cudaBoundaryModeZero>(surface, shape, at);
  out[3 * kPoints] = read<unsigned char, cudaBoundaryModeClamp>(surface, shape, at);
  out[4 * kPoints] = read<uint4, cudaBoundaryModeClamp>(surface, shape, at).w;
  out[5 * kPoints] = read<uint4, cudaBoundaryModeZero>(surface, shape, at).w;
}

__global__ void writeAll(cudaSurfaceObject_t surface, Shape shape, bool clamps) {
  for (unsigned i = 0; i < kPoints; ++i) {
    if (clamps) write<cudaBoundaryModeClamp>({1000 + i, 2000 + i}, surface, shape, kPlaces[i]);
    if (!clamps) write<cudaBoundaryModeZero>({3000 + i, 4000 + i}, surface, shape, kPlaces[i]);
  }
}

__global__ void query(cudaSurfaceObject_t surface, cudaTextureObject_t texture, int* out) {
  asm("suq.width.b32 %0, [%1];" : "=r"(out[0]) : "l"(surface));
  asm("suq.height.b32 %0, [%1];" : "=r"(out[1]) : "l"(surface));
  asm("suq.depth.b32 %0, [%1];" : "=r"(out[2]) : "l"(surface));
  asm("txq.width.b32 %0, [%1];" : "=r"(out[3]) : "l"(texture));
  asm("txq.height.b32 %0, [%1];" : "=r"(out[4]) : "l"(texture));
  asm("txq.depth.b32 %0, [%1];" : "=r"(out[5]) : "l"(texture));
}

__global__ void reduce(cudaSurfaceObject_t surface) {
  const int x = threadIdx.x % 4;
  const int value = 9 - 3 * static_cast<int>(threadIdx.x);
  asm volatile("sured.b.add.2d.u32.trap [%0, {%1, 0}], %2;" ::"l"(surface), "r"(4 * x), "r"(value));
  asm volatile("sured.b.min.2d.s32.clamp [%0, {%1, 1}], %2;" ::"l"(surface), "r"(16 * x), "r"(value));
  asm volatile("sured.p.max.2d.b32.zero [%0, {%1, 2}], %2;" ::"l"(surface), "r"(4 * x), "r"(value));
}

__global__ void format(cudaSurfaceObject_t surface) {
  const unsigned words[] = {300, 0xFFFFFED4, 0x3F803FFF, 0x47800000, 0x33C00000, 0x80000005, 70000, 7};
  asm volatile("sust.p.2d.v4.b32.trap [%0, {%1, 1}], {%2, %3, 1, 2};" ::"l"(surface), "r"(threadIdx.x),
               "r"(words[threadIdx.x]), "r"(words[threadIdx.x + 4]));
}

__global__ void fetchRow(cudaTextureObject_t texture, int* out) {
  out[threadIdx.x] = tex2D<unsigned>(texture, threadIdx.x, 1);
}

__global__ void overrun(cudaSurfaceObject_t surface) { surf2Dwrite(1, surface, 4 * threadIdx.x, 0); }

/// Each of its words starts as its own index.
struct Surface {
  cudaExtent extent;
  size_t rowBytes;
  std::vector<unsigned> words;
  cudaResourceDesc resource{};
  cudaSurfaceObject_t surface = 0;
  cudaTextureObject_t texture = 0;

  Surface(cudaExtent sides, unsigned flags, cudaChannelFormatDesc format = cudaCreateChannelDesc<unsigned>())
      : extent{sides.width, sides.height ? sides.height : 1, sides.depth ? sides.depth : 1},
        rowBytes(sides.width * (format.x + format.y + format.z + format.w) / 8),
        words(rowBytes / 4 * extent.height * extent.depth) {
    cudaMalloc3DArray(&resource.res.array.array, &format, sides, flags | cudaArraySurfaceLoadStore);
    const cudaTextureDesc sampling{};
    cudaCreateSurfaceObject(&surface, &resource);
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    for (size_t i = 0; i < words.size(); ++i) words[i] = i;
    cudaMemcpy3DParms copy{.srcPtr = pitched(), .dstArray = resource.res.array.array, .extent = extent};
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
  }

  cudaPitchedPtr pitched() { return {words.data(), rowBytes, extent.width, extent.height}; }

  void showChanges(const char* name) {
    const std::vector<unsigned> before = words;
    cudaMemcpy3DParms copy{.srcArray = resource.res.array.array, .dstPtr = pitched(), .extent = extent};
    copy.kind = cudaMemcpyDeviceToHost;
    cudaMemcpy3D(&copy);
    printf("  %s:", name);
    for (size_t i = 0; i < words.size(); ++i)
      if (words[i] != before[i]) printf(" %zu=%x", i, words[i]);
    printf("\n");
  }
};

void showValues(const char* name, const int* device, int count) {
  int values[kPoints];
  cudaMemcpy(values, device, count * sizeof(int), cudaMemcpyDeviceToHost);
  printf("  %s:", name);
  for (int i = 0; i < count; ++i) printf(" %d", values[i]);
  printf("\n");
}

int main() {
  int* out = deviceZeros(6 * kPoints);
  Surface all[] = {{{10, 0, 0}, 0},
                   {{10, 3, 0}, 0},
                   {{10, 3, 4}, 0},
                   {{10, 0, 4}, cudaArrayLayered},
                   {{10, 3, 4}, cudaArrayLayered},
                   {{10, 10, 6}, cudaArrayCubemap},
                   {{10, 10, 12}, cudaArrayCubemap | cudaArrayLayered}};
  for (int shape = Line; shape <= Cubes; ++shape) {
    Surface& one = all[shape];
    printf("shape %d\n", shape);
    query<<<1, 1>>>(one.surface, one.texture, out);
    showValues("sides", out, 6);
    readAll<<<1, kPoints>>>(one.surface, Shape(shape), out);
    const char* names[] = {"trap", "clamp", "zero", "clamped bytes", "clamped uint4", "zeroed uint4"};
    for (int i = 0; i < 6; ++i) showValues(names[i], out + i * kPoints, kPoints);
    for (const bool clamps : {true, false}) {
      writeAll<<<1, 1>>>(one.surface, Shape(shape), clamps);
      one.showChanges(clamps ? "clamped stores" : "dropped stores");
    }
  }
  fetchRow<<<1, kPoints>>>(all[Image].texture, out);
  showValues("a texture of what was stored", out, kPoints);

  for (const cudaChannelFormatDesc& texel : {cudaCreateChannelDesc<unsigned>(), cudaCreateChannelDesc<int>()}) {
    Surface one({10, 3, 0}, 0, texel);
    reduce<<<1, 8>>>(one.surface);
    one.showChanges("reduced");
  }
  for (const cudaChannelFormatDesc& texel :
       {cudaCreateChannelDesc<uchar4>(), cudaCreateChannelDesc<short2>(), cudaCreateChannelDescHalf2(),
        cudaCreateChannelDesc<float4>(), cudaCreateChannelDesc<signed char>()}) {
    Surface one({4, 2, 0}, 0, texel);
    format<<<1, 4>>>(one.surface);
    one.showChanges("formatted");
  }

  cudaResourceDesc resource{};
  cudaSurfaceObject_t surface = 0;
  TRY(cudaCreateSurfaceObject(&surface, &resource));
  TRY(cudaGetSurfaceObjectResourceDesc(&resource, all[Line].surface));
  SHOW(resource.res.array.array == all[Line].resource.res.array.array);
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {out, cudaCreateChannelDesc<int>(), 64};
  TRY(cudaCreateSurfaceObject(&surface, &resource));
  TRY(cudaDestroySurfaceObject(all[Line].surface));
  TRY(cudaDestroySurfaceObject(0));
  overrun<<<1, 11>>>(all[Image].surface);
  printf("overrun: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
