#include "engine/debug/motion_picture.h"

#include <fmt/core.h>

#include "engine/debug/row_length.h"

namespace warpdial::debug {
namespace {

std::optional<size_t> positionIn(const std::vector<int64_t>& sorted, int64_t value) {
  const auto found = std::ranges::lower_bound(sorted, value);
  if (found == sorted.end() || *found != value) return std::nullopt;
  return found - sorted.begin();
}

}  // namespace

std::string MotionArray::nameOf(int64_t index) const {
  if (isRegisters()) return fmt::format("thread {}'s register", index);
  const int64_t offset = index * cellBytes;
  std::string element = named.at(named.bounds.base + offset);
  if (named.elementBytes <= cellBytes) return element;
  return fmt::format("byte {} of {}", matrixColumn(offset, static_cast<int64_t>(named.elementBytes)), element);
}

std::string MotionArray::textOf(uint64_t bits) const {
  if (!type) return fmt::format("{:#x}", bits);
  return formatElement(*type, std::as_bytes(std::span(&bits, 1)).data());
}

double MotionArray::numberOf(uint64_t bits) const {
  if (!type) return static_cast<double>(bits);
  return elementValue(*type, std::as_bytes(std::span(&bits, 1)).data());
}

std::optional<uint32_t> MotionPanel::find(int64_t index) const {
  const auto row = positionIn(rows, matrixRow(index, rowLength));
  const auto column = positionIn(columns, matrixColumn(index, rowLength));
  if (!row || !column) return std::nullopt;
  return static_cast<uint32_t>(*row * columns.size() + *column);
}

}  // namespace warpdial::debug
