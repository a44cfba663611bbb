// The access, warp, lane or bank that the views have in focus.
#pragma once

#include "engine/analysis/report.h"

namespace warpdial {

/// Names an access in a way that survives a change of knobs.
struct AccessKey {
  int line = 0;
  Space space = Space::Global;
  Operation operation = Operation::Load;
  std::string buffer;
  unsigned bytes = 0;

  static AccessKey of(const AccessSummary& access) {
    return {.line = access.site.line,
            .space = access.site.space,
            .operation = access.site.operation,
            .buffer = access.buffer,
            .bytes = access.site.bytes};
  }
  bool operator==(const AccessKey&) const = default;
};

/// What the bank view draws: the banks by lane or by warp, or the array in its own shape.
enum class BankRows : uint8_t { Lanes, Warps, Array };
constexpr Names<BankRows, 3> kBankRowsNames{{"lanes", "warps", "array"}};

enum class DataColours : uint8_t { Warp, Count };
constexpr Names<DataColours, 2> kDataColoursNames{{"warp", "count"}};

/// Whatever is not chosen follows the worst request.
struct Selection {
  std::optional<AccessKey> access{};
  std::optional<unsigned> warp{};
  std::optional<uint64_t> iteration{};
  std::optional<unsigned> lane{};
  std::optional<unsigned> bank{};
  std::optional<size_t> step{};
  std::optional<int> line{};  ///< One that a finding names, which may have no access.
  BankRows bankRows = BankRows::Array;
  DataColours dataColours = DataColours::Warp;

  /// Nothing chosen, in the same kinds of picture.
  Selection cleared() const { return {.bankRows = bankRows, .dataColours = dataColours}; }
  bool operator==(const Selection&) const = default;
};

}  // namespace warpdial
