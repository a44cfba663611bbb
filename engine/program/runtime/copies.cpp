// Moves the bytes of copies and fills.
#include <cstring>

#include "engine/program/runtime/allocations.h"
#include "engine/program/runtime/copy_checks.h"
#include "engine/program/runtime/registered.h"
#include "engine/program/runtime/work.h"

namespace warpdial::runtime {
namespace {

using protocol::Box;

bool isEmpty(const Box& box) { return box.rowBytes == 0 || box.rows == 0 || box.slices == 0; }

/// The box as the GPU knows it, which for registered memory is its mirror. Absent for pageable memory.
std::optional<Box> onGpu(Box box) {
  if (isProgramAddress(box.address)) return box;
  const Registration* registration = registrationAt(box.address);
  if (registration == nullptr || registrationAt(box.address + spanOf(box) - 1) != registration) return std::nullopt;
  box.address += registration->mirror - registration->host;
  return box;
}

/// Visits pieces of the two boxes that each fit a message. A piece lies in one slice.
template <typename Visit>
void forEachPiece(const Box& to, const Box& from, Visit visit) {
  const uint64_t width = std::min(to.rowBytes, protocol::kPieceBytes);
  const uint64_t height = protocol::kPieceBytes / width;
  for (uint64_t z = 0; z < to.slices; ++z) {
    for (uint64_t y = 0; y < to.rows; y += height) {
      for (uint64_t x = 0; x < to.rowBytes; x += width) {
        const auto pieceOf = [&](const Box& box) {
          return Box{.address = box.address + z * box.slicePitch + y * box.rowPitch + x,
                     .rowBytes = std::min(width, box.rowBytes - x),
                     .rows = std::min(height, box.rows - y),
                     .rowPitch = box.rowPitch};
        };
        visit(pieceOf(to), pieceOf(from));
      }
    }
  }
}

std::string readPiece(const Box& piece) {
  if (isProgramAddress(piece.address)) {
    protocol::Outcome outcome = ask(protocol::Read{.from = piece});
    check(outcome.status);
    return std::move(outcome.bytes);
  }
  std::string bytes;
  bytes.reserve(piece.rows * piece.rowBytes);
  for (uint64_t y = 0; y < piece.rows; ++y) bytes.append(pointerTo(piece.address + y * piece.rowPitch), piece.rowBytes);
  return bytes;
}

/// No byte of host memory is written from `end` on.
void writePiece(const Box& piece, std::string bytes, uint64_t end) {
  if (isProgramAddress(piece.address)) {
    check(ask(protocol::Write{.to = piece, .bytes = std::move(bytes)}).status);
    return;
  }
  for (uint64_t y = 0; y < piece.rows; ++y) {
    const uint64_t row = piece.address + y * piece.rowPitch;
    if (row < end) std::memcpy(pointerTo(row), &bytes[y * piece.rowBytes], std::min(piece.rowBytes, end - row));
  }
}

}  // namespace

double runCopy(const CopyWork& work, protocol::Queued queued) {
  if (isEmpty(work.to)) return 0;
  checkDirection(work);
  const auto outcome =
      ask(protocol::CheckCopy{.site = currentSite(), .queued = queued, .to = onGpu(work.to), .from = onGpu(work.from)});
  check(outcome.status);

  Box to = work.to;
  Box from = work.from;
  to.address = unmirrored(to.address);
  from.address = unmirrored(from.address);
  if (isProgramAddress(to.address) && isProgramAddress(from.address)) {
    check(ask(protocol::Copy{.to = to, .from = from}).status);
    return outcome.microseconds;
  }
  if (!isProgramAddress(from.address)) checkHostArray(from, false);
  // CUDA would write on past the array's end. That would break the heap, which this library uses too.
  uint64_t end = ~uint64_t{0};
  if (!isProgramAddress(to.address)) end = to.address + checkHostArray(to, true);
  forEachPiece(to, from, [&](const Box& target, const Box& source) { writePiece(target, readPiece(source), end); });
  return outcome.microseconds;
}

double runFill(const FillWork& work, protocol::Queued queued) {
  if (isEmpty(work.to)) return 0;
  Box to = work.to;
  const bool isRegistered = registrationAt(to.address) != nullptr;
  to.address = exposeToKernels(to.address);
  if (!isProgramAddress(to.address)) {
    report("bad-copy", fmt::format("{} fills device memory, but is given {}.", currentCall(),
                                   to.address == 0 ? "a null pointer" : "host memory"));
    throw Failure{};
  }
  const auto outcome = ask(protocol::CheckCopy{.site = currentSite(), .queued = queued, .to = to, .fills = true});
  check(outcome.status);
  if (isRegistered) fillMirrors();
  check(ask(protocol::Fill{.to = to, .pattern = work.pattern}).status);
  if (isRegistered) readMirrorsBack();
  return outcome.microseconds;
}

}  // namespace warpdial::runtime
