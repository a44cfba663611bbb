// One thread's variables and memory, read from the stepper.
#pragma once

#include "engine/debug/array_shape.h"
#include "engine/debug/name_lookup.h"
#include "engine/debug/watch_evaluator.h"

namespace warpdial::debug {

class ThreadData : public WatchContext {
 public:
  ThreadData(const Stepper& stepper, const std::vector<ShapedArray>& arrays, unsigned thread,
             const std::optional<CodePlace>& place)
      : stepper_(&stepper), arrays_(&arrays), thread_(thread), place_(place) {}

  std::optional<Absence> read(uint64_t address, std::span<std::byte> out) const override;
  std::string nameOf(uint64_t address) const override;

 protected:
  unsigned thread() const { return thread_; }
  /// Absent once the thread has finished.
  const std::optional<CodePlace>& place() const { return place_; }
  /// The variable is in scope, or lasts for the whole launch.
  Object objectOf(const ptx::SourceVariable& variable) const;

 private:
  std::string nameOnStack(uint64_t address) const;
  Object inMemory(const ptx::DataType& type, const std::string& symbol, uint64_t offset) const;
  std::optional<Object> asPassed(const ptx::SourceVariable& parameter, const CodePlace& place) const;

  const Stepper* stepper_;
  const std::vector<ShapedArray>* arrays_;
  unsigned thread_;
  std::optional<CodePlace> place_;
};

}  // namespace warpdial::debug
