#include "tests/support/bulk_launches.h"

#include <fmt/ranges.h>

#include "engine/experiment/tensor_map_argument.h"
#include "engine/trace/ops/bulk_elements.h"
#include "engine/trace/tensor_box.h"

namespace warpdial::testing {
namespace {

constexpr uint64_t kTensorRoom = 8192;
constexpr uint64_t kSharedRoom = 4096;
constexpr std::array kReductionNames{"add", "min", "max", "and", "or", "xor", "inc", "dec"};
constexpr std::array kPlainReductions{"add.f32",  "add.f64", "add.noftz.f16", "add.noftz.bf16", "min.f16",
                                      "max.bf16", "min.s64", "xor.b64",       "inc.u32"};

enum class CopyForm : uint8_t { Load, Store, PixelLoad, PixelStore, PlainReduction, Reduction };

/// The `case` of each instruction in the kernel.
int caseOf(CopyForm form, size_t detail) { return 16 * static_cast<int>(form) + static_cast<int>(detail); }

std::string randomCopySource() {
  std::string cases;
  const auto add = [&](CopyForm form, size_t detail, const std::string& instruction) {
    cases += fmt::format("case {}: COPY(\"cp.{};\"); break;\n", caseOf(form, detail), instruction);
  };
  constexpr std::string_view kLoad = "mbarrier::complete_tx::bytes.shared::cluster.global";
  constexpr std::string_view kStore = "global.shared::cta.bulk_group";
  for (size_t rank = 1; rank <= TensorMap::kMaxRank; ++rank) {
    const std::string tensor = fmt::format("[%1, {{{}}}]", std::string_view("%3,%4,%5,%6,%7").substr(0, 3 * rank - 1));
    const std::string copy = fmt::format("async.bulk.tensor.{}d", rank);
    add(CopyForm::Load, rank, fmt::format("{}.{} [%0], {}, [%2]", copy, kLoad, tensor));
    add(CopyForm::Store, rank, fmt::format("{}.{} {}, [%0]", copy, kStore, tensor));
    if (rank < 3) continue;
    const std::string_view offsets = std::array{"%8", "%8,%9", "%8,%9,%10"}[rank - 3];
    add(CopyForm::PixelLoad, rank, fmt::format("{}.im2col.{} [%0], {}, [%2], {{{}}}", copy, kLoad, tensor, offsets));
    add(CopyForm::PixelStore, rank, fmt::format("{}.im2col_no_offs.{} {}, [%0]", copy, kStore, tensor));
  }
  for (size_t i = 0; i < kReductionNames.size(); ++i)
    add(CopyForm::Reduction, i,
        fmt::format("reduce.async.bulk.tensor.2d.{}.{} [%1, {{%3,%4}}], [%0]", kStore, kReductionNames[i]));
  for (size_t i = 0; i < kPlainReductions.size(); ++i)
    add(CopyForm::PlainReduction, i,
        fmt::format("reduce.async.bulk.{}.{} [%11], [%0], 2048", kStore, kPlainReductions[i]));
  return R"(#include <cuda.h>
#define COPY(text) asm volatile(text :: "r"(box), "l"(&map), "r"(at), "r"(c0), "r"(c1), "r"(c2), "r"(c3), "r"(c4), \
                                "h"(o0), "h"(o1), "h"(o2), "l"(data) : "memory")
// Many are subnormal, near 1, halfway between two TF32 numbers, infinite or NaN.
__device__ unsigned wordAt(unsigned i) {
  i = (i ^ i >> 15) * 0x85EBCA6B;
  i = (i ^ i >> 13) * 0xC2B2AE35;
  const unsigned kind = i >> 4 & 7;
  if (kind == 0) return i & 0x807F807F;
  if (kind == 1) return i & 0x807FE000 | 0x3F801000;
  if (kind == 2) return i & 0x80000001 | 0x7F807C00 << (i & 2);
  return kind == 3 ? i & 0x80FFFFFF : i;
}
__global__ void copy(const __grid_constant__ CUtensorMap map, unsigned* data, int seed, int form, int start, int bytes,
                     int c0, int c1, int c2, int c3, int c4, short o0, short o1, short o2) {
  __shared__ alignas(1024) unsigned room[1024];
  __shared__ unsigned long long barrier;
  const unsigned box = __cvta_generic_to_shared(room) + start, at = __cvta_generic_to_shared(&barrier);
  for (int i = threadIdx.x; i < 3072; i += 32) (i < 2048 ? data[i] : room[i - 2048]) = wordAt(i + 4096 * seed);
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" :: "r"(at) : "memory");
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" :: "r"(at), "r"(bytes) : "memory");
    switch (form) {)" +
         cases + R"(}
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
    int ended = 0;
    for (int tries = 0; tries < 20000 && !ended; ++tries)
      asm volatile("{.reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p;}"
                   : "=r"(ended) : "r"(at) : "memory");
    data[3072] = ended;
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 1024; i += 32) data[2048 + i] = room[i];
})";
}

class CopyDrawer {
 public:
  explicit CopyDrawer(uint64_t seed) : seed_(seed), form_(static_cast<CopyForm>(seed % 6)) {}

  Strings arguments() {
    while (!draw()) continue;
    Experiment holder{.buffers = {{.name = "data", .rule = {}}}};
    const bool loads = form_ == CopyForm::Load || form_ == CopyForm::PixelLoad;
    Strings all{"data=u32[3073]:zeros",
                "map=" + spellTensorMap(map_, {.name = "map", .rule = {}, .pointers = {Pointer()}}, holder),
                fmt::format("seed={}", seed_),
                fmt::format("form={}", caseOf(form_, detail_)),
                fmt::format("start={}", 128 * between(0, 3)),
                fmt::format("bytes={}", loads ? trace::shapeOfBox(map_).bytes() : 0)};
    for (size_t i = 0; i < start_.coordinates.size(); ++i)
      all.push_back(fmt::format("c{}={}", i, start_.coordinates[i]));
    for (size_t i = 0; i < start_.pixelOffsets.size(); ++i) all.push_back(fmt::format("o{}={}", i, between(0, 2)));
    return all;
  }

 private:
  int between(int least, int most) { return least + static_cast<int>(mixBits(seed_, ++draws_) % (most - least + 1)); }
  bool oneIn(int times) { return between(1, times) == 1; }

  /// False if what was drawn is not legal, or does not fit.
  bool draw() {
    const bool stores = form_ != CopyForm::Load && form_ != CopyForm::PixelLoad;
    map_ = {.type = static_cast<TensorMap::Type>(between(0, 12)),
            .isIm2col = form_ == CopyForm::PixelLoad || form_ == CopyForm::PixelStore};
    // The rank is drawn only once, since the smaller ones fit more often.
    map_.rank = static_cast<unsigned>(map_.isIm2col ? 3 + seed_ / 6 % 3 : 1 + seed_ / 6 % 5);
    detail_ = map_.rank;
    if (form_ >= CopyForm::PlainReduction) {
      map_.rank = 2;
      detail_ = seed_ / 6 % (form_ == CopyForm::Reduction ? kReductionNames.size() : kPlainReductions.size());
    }
    if (form_ == CopyForm::Reduction && !trace::reductionOfTensor(static_cast<trace::Atomic>(detail_), map_.type))
      return false;
    map_.swizzle =
        std::array{TileSwizzle::None, TileSwizzle::Bytes32, TileSwizzle::Bytes64, TileSwizzle::Bytes128}[between(0, 3)];
    map_.interleaveBytes = oneIn(4) ? 16 * between(1, 2) : 0;
    map_.fillsWithNan = oneIn(3);
    const uint64_t tensorBytes = drawDimensions(stores);
    if (!whyIllegal(map_).empty() || !trace::whyIllegalStart(map_, start_, stores).empty()) return false;
    const trace::TensorBox box = trace::shapeOfBox(map_);
    return tensorBytes <= kTensorRoom && box.rows * box.pitchBytes <= kSharedRoom - 512;
  }

  /// Returns the tensor's bytes.
  uint64_t drawDimensions(bool stores) {
    const int inPiece = 16 / static_cast<int>(elementBytesOf(map_.type));
    const int least = stores ? 0 : -1;
    const bool skips = oneIn(3);
    uint64_t bytes = std::max(map_.interleaveBytes, elementBytesOf(map_.type));
    for (unsigned axis = 0; axis < map_.rank; ++axis) {
      const int unit = axis == 0 ? inPiece : 1;
      const int longest = axis == 0 || map_.rank == 2 ? 8 : 4;
      map_.box[axis] = unit * between(1, longest);
      map_.extents[axis] = between(1, unit * (longest + 2));
      map_.elementStrides[axis] = skips ? between(1, 3) : 1;
      start_.coordinates[axis] = unit * between(least, (static_cast<int>(map_.extents[axis]) - 1) / unit);
      if (axis > 0) map_.strides[axis - 1] = bytes;
      bytes = roundUp(bytes * map_.extents[axis], 16) + 16 * static_cast<uint64_t>(between(0, 1));
    }
    if (!map_.isIm2col) return bytes;
    map_.box[1] = between(1, 24);
    for (unsigned i = 0; i < map_.rank - 2; ++i) {
      map_.lowerCorner[i] = between(2 * least, 1);
      map_.upperCorner[i] = between(-1, -2 * least);
    }
    return bytes;
  }

  uint64_t seed_;
  uint64_t draws_ = 0;
  CopyForm form_;
  size_t detail_ = 0;
  TensorMap map_;
  trace::BoxStart start_;
};

}  // namespace

Plan planBulkKernel(const std::string& kernel, const Strings& given, const Profile& profile) {
  Strings all{"block=32", "grid=1"};
  all.insert(all.end(), given.begin(), given.end());
  return planFile(requestOf(dataPath("bulk_copies.cu"), kernel, all), {}, profile);
}

std::vector<std::pair<std::string, Strings>> launchesOfOneBox() {
  const std::string map = "=tensormap(a, dims=[40, 12], box=[32, 8], swizzle=128)";
  std::vector<std::pair<std::string, Strings>> launches{{"byValue", {"map" + map, "x=-4", "y=6"}},
                                                        {"byPointer", {"map" + map, "x=-4", "y=6"}},
                                                        {"inStruct", {"job.map" + map, "job.x=-4", "job.y=6"}},
                                                        {"inConstant", {"constantMap" + map, "x=-4", "y=6"}},
                                                        {"fromZeros", {"room=u8[128]:zeros", "x=-4", "y=6"}}};
  for (auto& [kernel, given] : launches) given.insert(given.end(), {"a=f32[480]:iota", "out=f32[256]:zeros"});
  return launches;
}

Plan planRandomCopy(uint64_t seed, const Profile& profile) {
  static const std::string source = randomCopySource();
  return planSource(source, {.arguments = CopyDrawer(seed).arguments()}, profile);
}

}  // namespace warpdial::testing
