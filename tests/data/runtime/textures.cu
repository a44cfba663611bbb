// Textures of each shape, type, edge and filter.
#include <cuda_fp16.h>

#include <cstring>
#include <numeric>

#include "show.h"

enum Fetch { Index, Line, Image, Volume, Lines, Layers, Cube, Cubes, Gather, Level };
constexpr int kPoints = 12;

template <typename T>
__global__ void fetch(cudaTextureObject_t texture, Fetch how, const float4* points, float4* out) {
  const float4 p = points[threadIdx.x];
  T t;
  switch (how) {
    case Index: t = tex1Dfetch<T>(texture, static_cast<int>(p.x)); break;
    case Line: t = tex1D<T>(texture, p.x); break;
    case Image: t = tex2D<T>(texture, p.x, p.y); break;
    case Volume: t = tex3D<T>(texture, p.x, p.y, p.z); break;
    case Lines: t = tex1DLayered<T>(texture, p.x, p.w); break;
    case Layers: t = tex2DLayered<T>(texture, p.x, p.y, p.w); break;
    case Cube: t = texCubemap<T>(texture, p.x, p.y, p.z); break;
    case Cubes: t = texCubemapLayered<T>(texture, p.x, p.y, p.z, p.w); break;
    case Gather: t = tex2Dgather<T>(texture, p.x, p.y, 1); break;
    case Level: t = tex2DLod<T>(texture, p.x, p.y, 2); break;
  }
  out[threadIdx.x] = make_float4(t.x, t.y, t.z, t.w);
}

const float4 kTexels[kPoints] = {{0, 0, 0, 0},        {0.5, 0.5, 0.5, 1},     {1.25, 0.75, 1.5, 2},
                                 {2.9, 1.1, 0.6, 0},  {3.99, 2.99, 1.9, 1},   {4, 3, 2, 2},
                                 {-0.25, 1.5, 1, 5},  {-3.5, -2.25, -1, -1},  {7.75, 0.3, 0.7, 0},
                                 {1.37, 8.5, 3.5, 1}, {2.123, 1.789, 1.3, 0}, {100, 1, -200, 1}};
const float4 kFractions[kPoints] = {{0, 0, 0, 0},           {0.5, 0.45, 0.55, 1},  {0.3, 0.9, 0.1, 2},
                                    {0.99, 0.01, 0.6, 0},   {1, 1.001, 0.2, 1},    {1.3, -0.2, 0.4, 2},
                                    {-0.05, 0.52, -1.2, 5}, {-1.6, 1.4, 0.8, 0},   {2.1, -2.55, 1.7, 1},
                                    {0.62, 0.37, 2.4, 1},   {-0.7, -0.1, 0.15, 0}, {0.126, 0.74, -0.9, 1}};

template <typename T = float4>
void sample(const char* name, const cudaResourceDesc& resource, const cudaTextureDesc& sampling, Fetch how,
            int channels = 1) {
  static float4* buffer = reinterpret_cast<float4*>(deviceZeros(8 * kPoints));
  cudaTextureObject_t texture = 0;
  const cudaError_t error = cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  printf("%s:", name);
  if (error != cudaSuccess) {
    printf(" %s\n", cudaGetErrorName(cudaGetLastError()));
    return;
  }
  const bool isCube = how == Cube || how == Cubes;
  cudaMemcpy(buffer, sampling.normalizedCoords ? kFractions : kTexels, sizeof kTexels, cudaMemcpyHostToDevice);
  // The first point is no direction. These lie on a cube's edges and at a corner.
  const float4 ties[] = {{1, 1, 1, 0}, {-1, 1, 0.3, 1}, {0.2, -1, -1, 0}};
  if (isCube) cudaMemcpy(buffer, ties, sizeof ties, cudaMemcpyHostToDevice);
  fetch<T><<<1, kPoints>>>(texture, how, buffer, buffer + kPoints);
  float out[kPoints][4];
  cudaMemcpy(out, buffer + kPoints, sizeof out, cudaMemcpyDeviceToHost);
  for (const auto& texel : out)
    for (int c = 0; c < channels; ++c) printf(" %.9g", texel[c]);
  printf("\n");
  cudaDestroyTextureObject(texture);
}

template <typename T>
std::vector<T> squares(size_t count, int shift = 0) {
  std::vector<T> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<T>(static_cast<int>((i + 3) * (i + 3) % 251) + shift);
  return values;
}

template <typename T>
cudaResourceDesc arrayOf(cudaChannelFormatDesc format, cudaExtent extent, unsigned flags = 0, int shift = 0) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags);
  const size_t rowBytes = extent.width * (format.x + format.y + format.z + format.w) / 8;
  cudaMemcpy3DParms copy = {};
  copy.extent = make_cudaExtent(extent.width, extent.height + !extent.height, extent.depth + !extent.depth);
  auto values = squares<T>(rowBytes * copy.extent.height * copy.extent.depth, shift);
  copy.srcPtr = make_cudaPitchedPtr(values.data(), rowBytes, extent.width, copy.extent.height);
  copy.dstArray = resource.res.array.array;
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  return resource;
}

cudaTextureDesc samplingOf(int edge, bool linear, bool normalised, bool asFloat = false) {
  cudaTextureDesc sampling = {};
  for (auto& mode : sampling.addressMode) mode = static_cast<cudaTextureAddressMode>(edge);
  sampling.filterMode = linear ? cudaFilterModeLinear : cudaFilterModePoint;
  sampling.normalizedCoords = normalised;
  sampling.readMode = asFloat ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  return sampling;
}

void shapes() {
  const auto one = cudaCreateChannelDesc<float>();
  const auto image = arrayOf<float>(one, {4, 3, 0});
  for (int way = 0; way < 16; ++way) {
    char name[40];
    sprintf(name, "edge %d, linear %d, normalised %d", way / 4, way & 1, way / 2 & 1);
    auto sampling = samplingOf(way / 4, way & 1, way & 2);
    sampling.borderColor[0] = -8;
    sample(name, image, sampling, Image);
  }
  for (bool linear : {false, true}) {
    const auto clamped = samplingOf(1, linear, false);
    sample("line", arrayOf<float>(one, {4, 0, 0}), clamped, Line);
    sample("line with a border", arrayOf<float>(one, {4, 0, 0}), samplingOf(3, linear, false), Line);
    sample("image as a line", image, clamped, Line);
    sample("volume", arrayOf<float>(one, {4, 3, 2}), clamped, Volume);
    sample("wrapped volume", arrayOf<float>(one, {4, 3, 2}), samplingOf(0, linear, true), Volume);
    sample("lines", arrayOf<float>(one, {4, 0, 3}, cudaArrayLayered), clamped, Lines);
    sample("layers", arrayOf<float>(one, {4, 3, 3}, cudaArrayLayered), clamped, Layers);
    sample("cube", arrayOf<float>(one, {4, 4, 6}, cudaArrayCubemap), samplingOf(1, linear, true), Cube);
    sample("wrapped cube", arrayOf<float>(one, {4, 4, 6}, cudaArrayCubemap), samplingOf(0, linear, true), Cube);
    sample("cubes", arrayOf<float>(one, {4, 4, 12}, cudaArrayCubemap | cudaArrayLayered), samplingOf(1, linear, true),
           Cubes);
    sample("cube, not normalised", arrayOf<float>(one, {4, 4, 6}, cudaArrayCubemap), clamped, Cube);
    sample("level", image, clamped, Level);
  }
  sample("gather", arrayOf<float>(cudaCreateChannelDesc<float2>(), {4, 3, 0}, cudaArrayTextureGather),
         samplingOf(1, false, false), Gather, 4);
}

void types() {
  const cudaExtent size = {4, 3, 0};
  const auto plain = samplingOf(1, false, false);
  sample("float", arrayOf<float>(cudaCreateChannelDesc<float>(), size), plain, Image, 4);
  sample("float2", arrayOf<float>(cudaCreateChannelDesc<float2>(), size), samplingOf(3, false, false), Image, 4);
  sample("float4", arrayOf<float>(cudaCreateChannelDesc<float4>(), size), samplingOf(1, true, false), Image, 4);
  sample("half", arrayOf<__half>(cudaCreateChannelDescHalf(), size), samplingOf(1, true, false), Image);
  const auto bytes = arrayOf<unsigned char>(cudaCreateChannelDesc<uchar4>(), size);
  sample<uint4>("uchar4", bytes, plain, Image, 4);
  sample("uchar4 as floats", bytes, samplingOf(1, false, false, true), Image, 2);
  sample("uchar4 filtered", bytes, samplingOf(1, true, false, true), Image, 2);
  sample("uchar4 filtered as integers", bytes, samplingOf(1, true, false), Image);
  const auto chars = arrayOf<signed char>(cudaCreateChannelDesc<signed char>(), size, 0, -137);
  sample<int4>("char", chars, plain, Image, 4);
  sample("char as floats", chars, samplingOf(1, false, false, true), Image);
  sample("char filtered", chars, samplingOf(1, true, false, true), Image);
  auto grey = samplingOf(3, false, false, true);
  grey.borderColor[0] = 0.3f;
  grey.borderColor[1] = 2;
  sample("uchar4 with a border", bytes, grey, Image, 2);
  sample("half as floats", arrayOf<__half>(cudaCreateChannelDescHalf(), size), samplingOf(1, false, false, true),
         Image);
  const auto shorts = arrayOf<short>(cudaCreateChannelDesc<short2>(), size, 0, -100);
  sample<int4>("short2", shorts, plain, Image, 2);
  sample("short2 as floats", shorts, samplingOf(1, false, false, true), Image, 2);
  sample("short2 filtered", shorts, samplingOf(1, true, false, true), Image, 2);
  const auto ints = arrayOf<int>(cudaCreateChannelDesc<int>(), size, 0, -100);
  auto bordered = samplingOf(3, false, false);
  sample<int4>("int with a border", ints, bordered, Image);
  bordered.borderColor[0] = 6;
  sample<int4>("int with a coloured border", ints, bordered, Image);
  sample("int as floats", ints, samplingOf(1, false, false, true), Image);
  sample("float as floats", arrayOf<float>(cudaCreateChannelDesc<float>(), size), samplingOf(1, false, false, true),
         Image);
}

void plainMemory() {
  const auto values = squares<float>(512);
  float* device = reinterpret_cast<float*>(deviceZeros(512));
  cudaMemcpy(device, values.data(), 2048, cudaMemcpyHostToDevice);
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {device + 128, cudaCreateChannelDesc<float2>(), 32};
  sample("linear memory", resource, samplingOf(1, false, false), Index, 4);
  sample("linear memory, filtered", resource, samplingOf(0, true, false), Index);
  resource.res.linear.devPtr = device + 2;
  sample("misaligned", resource, samplingOf(1, false, false), Index);
  resource.res.linear = {device, cudaCreateChannelDesc(32, 32, 32, 0, cudaChannelFormatKindFloat), 48};
  sample("three channels", resource, samplingOf(1, false, false), Index);
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {device, cudaCreateChannelDesc<float>(), 4, 3, 64};
  sample("pitched", resource, samplingOf(1, true, false), Image);
  sample("pitched and wrapped", resource, samplingOf(0, false, true), Image);
  resource.res.pitch2D.pitchInBytes = 20;
  sample("odd pitch", resource, samplingOf(1, false, false), Image);
}

// A coordinate that should lie on the boundary between two texels is often a little below it.
__global__ void countBelow(cudaTextureObject_t texture, int width, float scale, float shift, int* count) {
  for (int i = threadIdx.x; i < width; i += blockDim.x)
    if (tex2D<float>(texture, (i - shift) / scale, 0) < i) atomicAdd(count, 1);
}

void boundaries() {
  const auto format = cudaCreateChannelDesc<float>();
  for (int width : {7, 100, 1000, 3000}) {
    std::vector<float> row(width);
    std::iota(row.begin(), row.end(), 0);
    cudaResourceDesc resource = {};
    cudaMallocArray(&resource.res.array.array, &format, width, 1);
    cudaMemcpy2DToArray(resource.res.array.array, 0, 0, row.data(), 4 * width, 4 * width, 1, cudaMemcpyHostToDevice);
    for (bool normalised : {false, true}) {
      const auto sampling = samplingOf(1, false, normalised);
      cudaTextureObject_t texture;
      cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
      printf("below, of %d, normalised %d:", width, normalised);
      for (float shift : {-0.003f, -0.0001f, 0.f, 0.0001f, 0.001f, 0.003f}) {
        int* count = deviceZeros(1);
        countBelow<<<1, 32>>>(texture, width, normalised ? width : 1, shift, count);
        printf(" %d", valueAt(count));
      }
      printf("\n");
    }
  }
}

void arrays() {
  const auto format = cudaCreateChannelDesc<int>();
  auto wrong = cudaCreateChannelDesc<double>();
  cudaArray_t array, other;
  std::vector<int> host(12), back(12);
  std::iota(host.begin(), host.end(), 1);
  TRY(cudaMallocArray(&array, &wrong, 4, 3));
  TRY(cudaMallocArray(&array, &format, 0, 3));
  TRY(cudaMallocArray(&array, &format, 1 << 20, 3));
  TRY(cudaMalloc3DArray(&array, &format, {4, 3, 6}, cudaArrayCubemap));
  TRY(cudaMallocArray(&array, &format, 4, 3));
  TRY(cudaMallocArray(&other, &format, 4, 3));
  TRY(cudaMemcpy2DToArray(array, 0, 0, host.data(), 16, 16, 3, cudaMemcpyHostToDevice));
  TRY(cudaMemcpy2DToArray(array, 4, 0, host.data(), 16, 16, 3, cudaMemcpyHostToDevice));
  TRY(cudaMemcpy2DToArray(array, 0, 0, host.data(), 16, 16, 3, cudaMemcpyDeviceToHost));
  TRY(cudaMemcpyToArray(other, 0, 0, host.data(), 48, cudaMemcpyHostToDevice));
  TRY(cudaMemcpyToArray(other, 8, 0, host.data(), 20, cudaMemcpyHostToDevice));
  TRY(cudaMemcpy2DArrayToArray(array, 4, 1, other, 8, 0, 8, 2));
  TRY(cudaMemcpy2DFromArray(back.data(), 16, array, 0, 0, 16, 3, cudaMemcpyDeviceToHost));
  SHOW(std::inner_product(back.begin(), back.end(), host.begin(), 0));
  cudaExtent extent;
  TRY(cudaArrayGetInfo(&wrong, &extent, nullptr, array));
  SHOW(wrong.x * 1000 + extent.width * 100 + extent.height * 10 + extent.depth);
  TRY(cudaFreeArray(array));
  TRY(cudaFreeArray(nullptr));
  TRY(cudaDestroyTextureObject(0));
}

int main() {
  shapes();
  types();
  plainMemory();
  boundaries();
  arrays();
}
