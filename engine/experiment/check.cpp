#include "engine/experiment/check.h"

#include <cmath>
#include <cstring>
#include <deque>
#include <future>
#include <thread>

#include "engine/base/error.h"

namespace warpdial {
namespace {

constexpr uint64_t kSampleStretches = 64;
constexpr uint64_t kChunkElements = 1 << 17;

bool isClose(double got, double wanted, const Reference& reference) {
  // False for a NaN.
  return std::abs(got - wanted) <= reference.tolerance * std::abs(wanted) + reference.absoluteTolerance;
}

std::optional<std::string> compare(const Experiment& experiment, const Reference& reference, uint64_t first,
                                   const std::vector<std::byte>& actual) {
  const Buffer& buffer = experiment.buffers[experiment.bufferIndex(reference.buffer)];
  const ElementType type = buffer.rule.type;
  const unsigned size = elementBytes(type);
  std::vector<std::byte> expected(actual.size());
  buffer.initialBytes(first * size, expected);
  reference.expect(Expectation(experiment, first, expected));
  if (std::memcmp(actual.data(), expected.data(), actual.size()) == 0) return std::nullopt;
  for (size_t at = 0; at < actual.size(); at += size) {
    if (std::memcmp(&actual[at], &expected[at], size) == 0) continue;
    const bool isFloat = type >= ElementType::F16;
    if (isFloat && isClose(elementValue(type, &actual[at]), elementValue(type, &expected[at]), reference)) continue;
    return fmt::format("{}[{}] is {}, but should be {}", buffer.name, first + at / size,
                       formatElement(type, &actual[at]), formatElement(type, &expected[at]));
  }
  return std::nullopt;
}

}  // namespace

ResultCheck checkOutput(const Experiment& experiment, const Reference& reference, const ReadOutput& read,
                        Coverage coverage, const std::stop_token& stop) {
  const FillRule& rule = experiment.buffers[experiment.bufferIndex(reference.buffer)].rule;
  const unsigned size = elementBytes(rule.type);
  const uint64_t sampleElements = reference.sampleElements;
  const bool sampled = coverage == Coverage::Sample && rule.count > kSampleStretches * sampleElements;
  uint64_t stretches = divideUp(rule.count, kChunkElements);
  if (sampled) stretches = kSampleStretches;
  const auto start = [&](uint64_t stretch) -> uint64_t {
    if (!sampled || stretch == 0) return stretch * kChunkElements;
    if (stretch == stretches - 1) return rule.count - sampleElements;
    const uint64_t share = rule.count / stretches;
    return stretch * share + mixBits(rule.seed, stretch) % (share - sampleElements + 1);
  };

  // Reading stays on this thread, which owns the GPU; the reference runs on the other cores.
  ResultCheck verdict{.totalElements = rule.count};
  size_t inFlight = 0;
  std::launch policy = std::launch::deferred;
  if (!sampled) {
    inFlight = std::thread::hardware_concurrency();
    policy = std::launch::async;
  }
  std::deque<std::future<std::optional<std::string>>> pending;
  const auto drainTo = [&](size_t count) {
    for (; pending.size() > count && !verdict.mismatch; pending.pop_front()) verdict.mismatch = pending.front().get();
  };
  for (uint64_t stretch = 0; stretch < stretches && !verdict.mismatch; ++stretch) {
    throwIfCancelled(stop);
    const uint64_t first = start(stretch);
    uint64_t count = sampleElements;
    if (!sampled) count = std::min<uint64_t>(kChunkElements, rule.count - first);
    std::vector<std::byte> actual(count * size);
    read(first * size, actual);
    verdict.checkedElements += count;
    pending.push_back(
        std::async(policy, compare, std::cref(experiment), std::cref(reference), first, std::move(actual)));
    drainTo(inFlight);
  }
  drainTo(0);
  return verdict;
}

}  // namespace warpdial
