#include "engine/debug/row_length.h"

#include <cstring>

#include "engine/compile/binding.h"

namespace warpdial::debug {
namespace {

/// A shorter stride leads to the next channel of a pixel or the next vector, and not to the next row.
constexpr int64_t kShortestRow = 5;

struct Size {
  std::string name;
  int64_t value = 0;
};

std::vector<Size> integerArguments(const Plan& plan) {
  const std::vector<std::byte> bytes =
      bindLaunch(plan.experiment, plan.experiment.shown(), *plan.kernel).parameters.bytes;
  std::vector<Size> sizes;
  for (const Parameter& parameter : plan.kernel->parameters) {
    for (const Parameter& leaf : parameter.leaves()) {
      const bool isInteger = leaf.kind == Parameter::Kind::Signed || leaf.kind == Parameter::Kind::Unsigned;
      if (!isInteger || leaf.bytes > sizeof(int64_t) || leaf.offset + leaf.bytes > bytes.size()) continue;
      Size size{.name = leaf.name};
      std::memcpy(&size.value, &bytes[leaf.offset], leaf.bytes);
      if (size.value > 1) sizes.push_back(std::move(size));
    }
  }
  return sizes;
}

/// The arguments that, times themselves or another, make the array's length.
std::vector<Size> possibleSides(const Plan& plan, int64_t count) {
  const std::vector<Size> sizes = integerArguments(plan);
  std::vector<Size> sides;
  std::ranges::copy_if(sizes, std::back_inserter(sides), [&](const Size& size) {
    return count % size.value == 0 && std::ranges::count(sizes, count / size.value, &Size::value) > 0;
  });
  return sides;
}

bool namesWidth(const Size& size) {
  std::string name = size.name;
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return name == "w" || name == "nx" || name.find("col") != std::string::npos ||
         name.find("width") != std::string::npos;
}

int64_t shortest(const std::vector<int64_t>& strides) {
  int64_t least = 0;
  for (const int64_t stride : strides) {
    if (stride >= kShortestRow && (least == 0 || stride < least)) least = stride;
  }
  return least;
}

}  // namespace

int64_t matrixRow(int64_t index, int64_t rowLength) {
  if (rowLength == 0) return 0;
  if (index < 0) return (index + 1) / rowLength - 1;
  return index / rowLength;
}

int64_t matrixColumn(int64_t index, int64_t rowLength) { return index - matrixRow(index, rowLength) * rowLength; }

/// Threads at the block's edges are often left out, or clamped.
RowClues::RowClues(Dim3 block)
    : block_(block),
      middle_((block.y - 1) / 2 * block.x + (block.x - 1) / 2),
      right_(middle_ + 1),
      below_(middle_ + block.x) {}

void RowClues::keep(uint32_t instruction, unsigned thread, int64_t index) {
  Samples& samples = samples_[instruction];
  if (thread == middle_ && samples.middle && !samples.nextPass) samples.nextPass = index;
  if (thread == middle_ && !samples.middle) samples.middle = index;
  if (thread == right_ && !samples.right && block_.x > 1) samples.right = index;
  if (thread == below_ && !samples.below && block_.y > 1) samples.below = index;
}

int64_t RowClues::rowLength(const Plan& plan, int64_t count) const {
  std::vector<int64_t> acrossThreads;
  std::vector<int64_t> acrossPasses;
  bool usesBothAxes = false;  // As opposed to a 2-D block that only numbers its threads.
  for (const auto& [instruction, samples] : samples_) {
    if (!samples.middle || !samples.right) continue;
    const int64_t toRight = *samples.right - *samples.middle;
    acrossThreads.push_back(std::abs(toRight));
    if (samples.nextPass) acrossPasses.push_back(std::abs(*samples.nextPass - *samples.middle));
    if (!samples.below) continue;
    const int64_t toBelow = *samples.below - *samples.middle;
    acrossThreads.push_back(std::abs(toBelow));
    const bool isAlongAnAxis = std::min(std::abs(toRight), std::abs(toBelow)) <= 2 * kShortestRow;
    usesBothAxes |= isAlongAnAxis && toBelow != toRight * block_.x;
  }
  int64_t stride = shortest(acrossThreads);
  if (stride == 0 && usesBothAxes) stride = shortest(acrossPasses);
  if (stride == 0 || stride >= count) return 0;

  // Where a thread takes several rows, the stride is a multiple of the row.
  int64_t side = 0;
  for (const Size& size : possibleSides(plan, count)) {
    if (stride % size.value == 0) side = std::max(side, size.value);
  }
  if (side != 0) return side;
  return usesBothAxes ? stride : 0;
}

BufferShape shapeOfBuffer(const Result& result, size_t buffer, int64_t count) {
  const Plan& plan = result.plan;
  if (const auto stated = static_cast<int64_t>(plan.experiment.rowElements); stated > 0 && count >= 2 * stated)
    return {.rowLength = stated, .basis = BufferShape::Basis::Arguments};
  RowClues clues(plan.launch().block);
  const unsigned size = elementBytes(plan.experiment.buffers.at(buffer).rule.type);
  for (const AccessSummary& access : result.trace.accesses) {
    if (access.site.region != static_cast<int>(buffer)) continue;
    for (const KeptRequest& kept : access.kept) {
      const Request& request = kept.request;
      forEachLane(request.lanes, [&](unsigned lane) {
        const auto offset = static_cast<int64_t>(request.addresses[lane] - result.trace.regions[buffer].base);
        clues.note(request.instruction, request.warp * kWarpSize + lane, offset / size);
      });
    }
  }
  if (const int64_t length = clues.rowLength(plan, count); length != 0)
    return {.rowLength = length, .basis = BufferShape::Basis::Accesses};
  const std::vector<Size> sides = possibleSides(plan, count);
  if (sides.empty()) return {};
  // With no name to go by, rows come before columns in most signatures.
  const auto named = std::ranges::find_if(sides, namesWidth);
  return {.rowLength = named != sides.end() ? named->value : sides.back().value,
          .basis = BufferShape::Basis::Arguments};
}

}  // namespace warpdial::debug
