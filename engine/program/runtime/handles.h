// The objects behind a program's streams, events, graphs and arrays. A handle is never used twice, so a stale one is
// known for what it is.
#pragma once

#include <map>
#include <memory>

#include "engine/program/runtime/call.h"

namespace warpdial::runtime {

/// `Object::kName` is what messages call it, and `Object::kBadHandle` is CUDA's error for one that does not exist.
template <typename Object>
class Handles {
 public:
  using Handle = Object::Handle;

  Handle add(std::shared_ptr<Object> object) {
    objects_[next_] = std::move(object);
    return reinterpret_cast<Handle>(next_++);
  }

  bool has(const void* handle) const { return objects_.contains(addressOf(handle)); }

  const std::shared_ptr<Object>& at(const void* handle) const {
    const uint64_t number = addressOf(handle);
    const auto found = objects_.find(number);
    if (found != objects_.end()) return found->second;
    const bool existed = number >= kFirst && number < next_;
    refuse(Object::kBadHandle,
           fmt::format("the {} {}", Object::kName, existed ? "was destroyed" : "was never created"));
  }

  void remove(const void* handle) {
    at(handle);
    objects_.erase(addressOf(handle));
  }

  void clear() { objects_.clear(); }

 private:
  static constexpr uint64_t kFirst = uint64_t{0xD1A1} << 48;

  std::map<uint64_t, std::shared_ptr<Object>> objects_;
  uint64_t next_ = kFirst;
};

template <typename Object>
Handles<Object>& handles() {
  return lasting<Handles<Object>>();
}

}  // namespace warpdial::runtime
