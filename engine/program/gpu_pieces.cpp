#include "engine/program/gpu_pieces.h"

namespace warpdial {
namespace {

/// Pools start their arrays at multiples of this. A piece that does so too keeps the alignment of each address.
constexpr uint64_t kPoolAlignment = 512;

uint64_t pieceStart(const CapturedLaunch& whole, const Pointer& pointer) {
  const size_t buffer = pointer.target.buffer;
  if (!whole.pooled.contains(buffer)) return 0;
  const auto offset = std::min<uint64_t>(pointer.target.offset, whole.experiment.buffers[buffer].bytes() - 1);
  return offset / kPoolAlignment * kPoolAlignment;
}

}  // namespace

std::optional<CapturedLaunch> cutAtArguments(const CapturedLaunch& whole) {
  const std::vector<Buffer>& blocks = whole.experiment.buffers;
  if (std::ranges::any_of(blocks, [](const Buffer& block) { return !block.pointers.empty(); })) return std::nullopt;
  std::vector<std::set<uint64_t>> starts(blocks.size());
  bool cuts = false;
  for (const Pointer& pointer : std::get<ArgumentBytes>(whole.experiment.shown().arguments).pointers) {
    if (pointer.texture) return std::nullopt;
    starts[pointer.target.buffer].insert(pieceStart(whole, pointer));
    cuts = cuts || pieceStart(whole, pointer) > 0;
  }
  if (!cuts) return std::nullopt;

  CapturedLaunch cut;
  cut.experiment = whole.experiment;
  cut.experiment.buffers.clear();
  std::map<size_t, std::string> outputs;
  std::map<std::pair<size_t, uint64_t>, size_t> pieces;  // By block and start.
  for (size_t block = 0; block < blocks.size(); ++block) {
    if (starts[block].empty()) starts[block].insert(0);
    for (const uint64_t start : starts[block]) {
      const auto next = starts[block].upper_bound(start);
      const uint64_t end = next == starts[block].end() ? blocks[block].bytes() : *next;
      const size_t index = pieces[{block, start}] = cut.experiment.buffers.size();
      Buffer& piece = cut.experiment.buffers.emplace_back(blocks[block]);
      if (end - start < piece.bytes()) {
        piece.rule.count = end - start;
        piece.contents = makeBlob(piece.contents->bytes.substr(start, end - start));
        piece.recordedAddress += start;
      }
      if (whole.pooled.contains(block)) cut.pooled.insert(index);
      if (whole.outputs && whole.outputs->contains(block))
        outputs[index] = whole.outputs->at(block).substr(start, end - start);
    }
  }
  if (whole.outputs) cut.outputs = std::move(outputs);
  for (Pointer& pointer : std::get<ArgumentBytes>(cut.experiment.shown().arguments).pointers) {
    const uint64_t start = pieceStart(whole, pointer);
    pointer.target = {.buffer = pieces.at({pointer.target.buffer, start}),
                      .offset = pointer.target.offset - static_cast<int64_t>(start)};
  }
  return cut;
}

}  // namespace warpdial
