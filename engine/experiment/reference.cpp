#include "engine/experiment/reference.h"

#include <future>
#include <mutex>
#include <thread>

#include "engine/base/error.h"

namespace warpdial {

// The choice of a clone is made before ThreadSanitizer has started, and would crash it.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
[[gnu::target_clones("avx512f", "avx2", "default")]]
#endif
void addScaled(float* __restrict to, const float* __restrict from, float factor, int64_t count) {
  constexpr int64_t kLanes = 16;
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    for (int64_t lane = 0; lane < kLanes; ++lane) to[i + lane] += factor * from[i + lane];
  }
  for (; i < count; ++i) to[i] += factor * from[i];
}

double Numbers::scalar(std::string_view name) const {
  if (const Argument* argument = experiment_->shown().findArgument(name)) {
    if (const auto* real = std::get_if<double>(&argument->value)) return *real;
    if (const auto* whole = std::get_if<int64_t>(&argument->value)) return static_cast<double>(*whole);
  }
  fail("the reference needs a number named '{}'", name);
}

std::vector<uint32_t> Expectation::tally(std::string_view name, size_t counters, uint64_t variant,
                                         const AddPiece& add) const {
  constexpr uint64_t kPiece = 1 << 14;
  constexpr size_t kRemembered = 256;
  static std::mutex mutex;
  static std::map<std::array<uint64_t, 7>, std::vector<uint32_t>> remembered;
  const std::scoped_lock lock(mutex);
  const FillRule& rule = experiment().buffers[experiment().bufferIndex(name)].rule;
  const std::array<uint64_t, 7> key{rule.seed,
                                    rule.count,
                                    static_cast<uint64_t>(rule.fill),
                                    rule.range,
                                    counters,
                                    variant,
                                    std::hash<std::string>()(experiment().kernelId)};
  if (const auto known = remembered.find(key); known != remembered.end()) return known->second;

  const auto values = input<uint32_t>(name);
  const uint64_t cores = std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::future<std::vector<uint32_t>>> parts;
  parts.reserve(cores);
  for (uint64_t core = 0; core < cores; ++core) {
    parts.push_back(std::async(std::launch::async, [&, core] {
      std::vector<uint32_t> sums(counters);
      for (uint64_t start = core * kPiece; start < values.size(); start += cores * kPiece) {
        add(values.read(start, std::min(kPiece, values.size() - start)), sums);
      }
      return sums;
    }));
  }
  std::vector<uint32_t> total(counters);
  for (auto& part : parts) std::ranges::transform(total, part.get(), total.begin(), std::plus());
  if (remembered.size() >= kRemembered) remembered.clear();
  return remembered[key] = total;
}

uint64_t Numbers::knob(std::string_view id) const {
  const auto found = experiment_->knobs.find(id);
  if (found == experiment_->knobs.end()) fail("the reference needs a knob named '{}'", id);
  return found->second;
}

}  // namespace warpdial
