// A value as the bytes of a message, and back.
#pragma once

#include <cereal/archives/binary.hpp>
#include <sstream>

namespace warpdial::protocol {

template <typename Value>
std::string encode(const Value& value) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(value);
  return std::move(stream).str();
}

/// Throws a std::exception for bytes that are no such value.
template <typename Value>
Value decode(std::string bytes) {
  std::istringstream stream(std::move(bytes));
  Value value{};
  cereal::BinaryInputArchive{stream}(value);
  return value;
}

}  // namespace warpdial::protocol
