// What a catalogue kernel should compute, stated on the CPU.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/experiment/experiment.h"

namespace warpdial {

/// A buffer's contents before the launch. Nothing is stored: any element can be had at any time.
template <typename Element>
class Input {
 public:
  explicit Input(const Buffer& buffer) : buffer_(&buffer) {}

  uint64_t size() const { return buffer_->bytes() / sizeof(Element); }
  void read(uint64_t first, std::span<Element> out) const {
    buffer_->initialBytes(first * sizeof(Element), std::as_writable_bytes(out));
  }
  std::vector<Element> read(uint64_t first, size_t count) const {
    std::vector<Element> elements(count);
    read(first, elements);
    return elements;
  }
  Element operator[](uint64_t index) const {
    Element element{};
    read(index, std::span(&element, 1));
    return element;
  }

 private:
  const Buffer* buffer_;
};

/// The experiment's numbers, by name.
class Numbers {
 public:
  explicit Numbers(const Experiment& experiment) : experiment_(&experiment) {}

  double scalar(std::string_view name) const;
  uint64_t integer(std::string_view name) const { return static_cast<uint64_t>(scalar(name)); }
  /// A choice is its index.
  uint64_t knob(std::string_view id) const;

 protected:
  const Experiment& experiment() const { return *experiment_; }

 private:
  const Experiment* experiment_;
};

/// The whole problem, in the host's memory, for a CPU baseline.
class CpuJob : public Numbers {
 public:
  CpuJob(const Experiment& experiment, std::span<std::byte* const> buffers) : Numbers(experiment), buffers_(buffers) {}

  template <typename Element>
  Element* buffer(std::string_view name) const {
    return reinterpret_cast<Element*>(buffers_[experiment().bufferIndex(name)]);
  }

 private:
  std::span<std::byte* const> buffers_;
};

/// to[i] += factor × from[i], with the widest vectors that this CPU has.
void addScaled(float* to, const float* from, float factor, int64_t count);

/// One stretch of the output for a reference to fill in. It starts as the buffer does before the launch, so an element
/// that the kernel must not touch needs no code.
class Expectation : public Numbers {
 public:
  Expectation(const Experiment& experiment, uint64_t first, std::span<std::byte> bytes)
      : Numbers(experiment), first_(first), bytes_(bytes) {}

  uint64_t first() const { return first_; }  ///< The index of output()[0].
  template <typename Element>
  std::span<Element> output() const {
    return {reinterpret_cast<Element*>(bytes_.data()), bytes_.size() / sizeof(Element)};
  }
  /// Sets each element of the stretch to `valueAt(its index)`.
  template <typename Element>
  void forEach(auto valueAt) const {
    uint64_t index = first_;
    for (Element& element : output<Element>()) element = static_cast<Element>(valueAt(index++));
  }

  /// For an output that depends on all of an input. `add` is given the input piece by piece, on every core, and adds
  /// to `counters` counters. The sums are remembered, by the input, the counters and `variant`.
  using AddPiece = std::function<void(std::span<const uint32_t> values, std::span<uint32_t> counters)>;
  std::vector<uint32_t> tally(std::string_view name, size_t counters, uint64_t variant, const AddPiece& add) const;

  template <typename Element>
  Input<Element> input(std::string_view name) const {
    return Input<Element>(experiment().buffers[experiment().bufferIndex(name)]);
  }

 private:
  uint64_t first_;
  std::span<std::byte> bytes_;
};

struct Reference {
  std::string_view buffer;  ///< The output's name.
  double tolerance = 0;     ///< Relative, for floats. 0 demands the same bits.
  void (*expect)(const Expectation&) = nullptr;
  double absoluteTolerance = 0;
  uint64_t sampleElements = 1024;          ///< In each stretch of a sampled check. Fewer, where an element is costly.
  void (*onCpu)(const CpuJob&) = nullptr;  ///< The same problem, solved fast on all cores.
};

}  // namespace warpdial
