#include "tests/support/recorded_run.h"

#include <fmt/format.h>

#include <cstring>

#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

constexpr const char* kSource = R"(__device__ int produced;
__constant__ int scale = 1;
struct Rows { const int* row[2]; };

__global__ void produce(char tag, int* values) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = tag + i;
  atomicAdd(&produced, 1);
}

__global__ void consume(const Rows* rows, int* out) {
  out[threadIdx.x] = scale * rows->row[0][threadIdx.x] + rows->row[1][31 - threadIdx.x] + produced;
}
)";

constexpr const char* kPtx = R"(.version 8.0
.target sm_75
.address_size 64
.visible .entry bump(.param .u64 out) {
  .reg .b32 %r<3>;
  .reg .b64 %rd<4>;
  ld.param.u64 %rd1, [out];
  mov.u32 %r1, %tid.x;
  mul.wide.u32 %rd2, %r1, 4;
  add.s64 %rd3, %rd1, %rd2;
  ld.global.u32 %r2, [%rd3];
  add.s32 %r2, %r2, 1000000;
  st.global.u32 [%rd3], %r2;
  ret;
}
)";

enum : uint8_t { kPool, kRows, kOut, kProduced, kScale, kHostScale };

Buffer integers(const std::string& name, uint64_t count, Place place = Place::Device) {
  return {.name = name, .rule = {.type = ElementType::I32, .fill = Fill::Zeros, .count = count}, .place = place};
}

Buffer holding(Buffer buffer, int value) {
  buffer.contents = makeBlob(std::string(reinterpret_cast<const char*>(&value), sizeof value));
  return buffer;
}

Pointer pointer(uint64_t at, size_t buffer, int64_t offset = 0) {
  return {.at = at, .target = {.buffer = buffer, .offset = offset}};
}

}  // namespace

Experiment recordedRun() {
  Buffer rows = integers("rows", 4);
  rows.pointers = {pointer(0, kPool, 400), pointer(8, kPool, 400 + 128)};
  rows.recordedAddress = 0x7F12'3400'0000;
  ArgumentBytes tagAndValues{.bytes = std::vector<std::byte>(16), .pointers = {pointer(8, kPool, 400)}};
  tagAndValues.bytes[0] = std::byte{7};
  const ArgumentBytes rowsAndOut{.bytes = std::vector<std::byte>(16),
                                 .pointers = {pointer(0, kRows), pointer(8, kOut)}};
  const ArgumentBytes out{.bytes = std::vector<std::byte>(8), .pointers = {pointer(0, kOut)}};
  return {
      .modules = {{.fileName = "pair.cu", .source = kSource},
                  {.fileName = "bump.ptx", .source = kPtx, .language = Language::Ptx}},
      .buffers = {integers("pool", 1 << 19), rows, integers("out", 32),
                  holding(integers("produced", 1, Place::Variable), 100),
                  holding(integers("scale", 1, Place::Variable), 2),
                  holding(integers("hostScale", 1, Place::Pageable), 1000)},
      .steps = {LaunchStep{.kernel = "produce", .launch = {.grid = {2}, .block = {32}}, .arguments = tagAndValues},
                CopyStep{.from = {.buffer = kHostScale}, .to = {.buffer = kScale}, .bytes = 4},
                LaunchStep{.kernel = "consume", .launch = {.grid = {1}, .block = {32}}, .arguments = rowsAndOut},
                LaunchStep{.module = 1, .kernel = "bump", .launch = {.grid = {1}, .block = {32}}, .arguments = out}},
      .shownStep = 2};
}

std::vector<int> recordedRunOutput() {
  std::vector<int> out(32);
  for (int i = 0; i < 32; ++i) out[i] = 1000 * (7 + i) + (7 + 63 - i) + (100 + 64) + 1'000'000;
  return out;
}

Plan planRun(Experiment experiment, const Profile& profile) {
  const auto manifest = std::make_shared<const Manifest>(manifestOfRun("pair", std::move(experiment)));
  return makePlan(manifest, initialSettings(*manifest), profile, sharedCompiler());
}

Plan planWaiting(const std::string& kernel, uint32_t blocks, const Profile& profile) {
  const Strings given{"block=64", fmt::format("grid={}", blocks), fmt::format("out=i32[{}]:zeros", 64 * blocks),
                      fmt::format("flags=i32[{}]:zeros", 64 * blocks)};
  return planFile(requestOf(dataPath("waits.cu"), kernel, given), {}, profile);
}

}  // namespace warpdial::testing
