#include "engine/program/keeping.h"

#include <cstring>

#include "engine/trace/device_memory.h"

namespace warpdial {
namespace {

constexpr size_t kMostKeptBuffers = 4096;  // As in a saved file.

std::string_view liveBytes(const Buffer& buffer) {
  if (buffer.live == nullptr) return {};
  return {reinterpret_cast<const char*>(buffer.live), buffer.bytes()};
}

/// Gathers the buffers that a launch can reach, and the pointers that lead to them.
class Reach {
 public:
  explicit Reach(const Experiment& live) : live_(live), map_(/*keepsAddresses=*/true) {
    for (const Buffer& buffer : live.buffers) map_.add(buffer.recordedAddress, buffer.bytes());
  }

  size_t add(size_t liveIndex) {
    const auto [entry, isNew] = indices_.try_emplace(liveIndex, buffers.size());
    if (isNew) {
      buffers.push_back(live_.buffers[liveIndex]);
      bytes += buffers.back().bytes();
    }
    return entry->second;
  }

  /// An argument may point a little outside its buffer. In data, a number that does so is more likely no pointer.
  std::vector<Pointer> pointersIn(std::string_view data, bool isArguments) {
    std::vector<Pointer> pointers;
    for (uint64_t at = 0; at + sizeof(uint64_t) <= data.size(); at += sizeof(uint64_t)) {
      uint64_t word = 0;
      std::memcpy(&word, data.data() + at, sizeof word);
      if (!isProgramAddress(word)) continue;
      if (const auto texture = live_.textures.find(word); texture != live_.textures.end()) {
        TextureValue value = texture->second;
        value.buffer = add(value.buffer);
        pointers.push_back({.at = at, .target = {.buffer = value.buffer}, .texture = value});
        continue;
      }
      const uint64_t target = map_.around(word);
      if (target >= map_.size()) continue;
      const uint64_t offset = word - map_.baseOf(target);
      if (isArguments || offset <= live_.buffers[target].bytes())
        pointers.push_back({.at = at, .target = {.buffer = add(target), .offset = static_cast<int64_t>(offset)}});
    }
    return pointers;
  }

  std::vector<Buffer> buffers;
  uint64_t bytes = 0;

 private:
  const Experiment& live_;
  trace::GlobalMap map_;
  std::map<size_t, size_t> indices_;
};

}  // namespace

std::optional<RecordedRun> Keeper::keep(const Plan& plan, const std::vector<size_t>& variables,
                                        const LaunchRecord& record) {
  if (!log_.mayKeep(record, 0)) return std::nullopt;
  LaunchStep step = plan.experiment.shown();
  auto& arguments = std::get<ArgumentBytes>(step.arguments);
  Reach reach(plan.experiment);
  arguments.pointers = reach.pointersIn({reinterpret_cast<const char*>(arguments.bytes.data()), arguments.bytes.size()},
                                        /*isArguments=*/true);
  const auto isSymbol = [&](const Buffer& buffer) {
    return std::ranges::count(plan.kernel->symbols, buffer.name, &Symbol::ptxName) > 0;
  };
  // The others, such as strings, never change, and the module has them.
  for (const size_t variable : variables) {
    if (isSymbol(plan.experiment.buffers[variable])) reach.add(variable);
  }
  std::vector<std::string> hashes;
  uint64_t newBytes = 0;
  for (size_t i = 0; i < reach.buffers.size(); ++i) {
    const bool fits = reach.bytes <= kMostKeptLaunchBytes && reach.buffers.size() <= kMostKeptBuffers;
    if (!fits || !log_.mayKeep(record, reach.bytes)) return std::nullopt;
    const std::string_view data = liveBytes(reach.buffers[i]);
    std::vector<Pointer> pointers = reach.pointersIn(data, /*isArguments=*/false);
    newBytes += pointers.size() * sizeof(Pointer) + reach.buffers[i].unwritten.size() * sizeof(ByteRange);
    reach.buffers[i].pointers = std::move(pointers);
    if (!blobs_.contains(hashes.emplace_back(contentHash(data)))) newBytes += data.size();
  }
  newBytes += plan.program().source.size();
  for (const auto& [path, text] : plan.program().headers) newBytes += text.size();
  if (!log_.admits(record, newBytes)) return std::nullopt;

  for (size_t i = 0; i < reach.buffers.size(); ++i) {
    Buffer& buffer = reach.buffers[i];
    if (buffer.place == Place::Variable && !isSymbol(buffer)) buffer.place = Place::Device;
    if (buffer.live == nullptr) continue;
    auto& blob = blobs_[hashes[i]];
    if (!blob) blob = std::make_shared<const Blob>(Blob{.bytes = std::string(liveBytes(buffer)), .hash = hashes[i]});
    buffer.contents = blob;
    buffer.live = nullptr;
  }
  Experiment kept;
  kept.modules = plan.experiment.modules;
  kept.buffers = std::move(reach.buffers);
  kept.steps = {std::move(step)};
  return recordRun(std::move(kept));
}

}  // namespace warpdial
