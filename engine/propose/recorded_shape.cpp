#include "engine/propose/recorded_shape.h"

#include "engine/base/error.h"
#include "engine/propose/instances.h"

namespace warpdial::propose {
namespace {

/// What each of the file's launches of the kernel says, as far as it can be read. The other parts are empty.
std::vector<RecordedShape> shapesInFile(const Manifest& original, const source::Unit& unit,
                                        const CompiledKernel& kernel, const Profile& profile) {
  constexpr size_t kMostLaunches = 8;
  std::vector<RecordedShape> shapes;
  if (declarationOf(kernel.entry(), unit) == nullptr) return shapes;
  FileRequest request{.program = original.program};
  for (const ArgumentSpec& argument : original.arguments) request.set(parseArgument(argument.name, argument.text));
  try {
    for (const Instance& instance : instancesOf(unit, {}, targetFor(profile.compiledFor()))) {
      if (!instance.site || shapes.size() == kMostLaunches) continue;
      const Draft read = draft(request, unit, instance, kernel, {.size = 128});
      const OpenedFile& file = read.manifest.file();
      RecordedShape& shape = shapes.emplace_back();
      for (const Proposal& proposal : file.proposals) {
        if (proposal.basis != Proposal::Basis::File) continue;
        if (proposal.part == Proposal::Part::Block) shape.block = file.block;
        if (proposal.part == Proposal::Part::Grid) shape.grid = read.manifest.fittedGrid;
        if (proposal.part == Proposal::Part::SharedBytes) shape.sharedBytes = read.manifest.sharedBytes;
      }
    }
  } catch (const Error&) {
    return shapes;  // The recorded numbers serve for what cannot be read.
  }
  return shapes;
}

std::string keepingThreads(const std::string& blocks, const std::string& threads, unsigned axis) {
  if (blocks.find("block.") != std::string::npos || (blocks == "1" && threads == "1")) return blocks;
  const auto blockCount = parseInteger(blocks);
  const auto threadCount = parseInteger(threads);
  std::string total = fmt::format("({}) * ({})", blocks, threads);
  if (blockCount && threadCount) total = std::to_string(static_cast<uint64_t>(*blockCount) * *threadCount);
  return fmt::format("ceil({} / block.{})", total, kAxisNames[axis]);
}

}  // namespace

RecordedShape shapeOfLaunch(const Manifest& original, const Manifest& edited, const source::Unit& unit,
                            const CompiledKernel& kernel, const Profile& profile) {
  const Launch& launch = original.file().request.recorded->shown().launch;
  const std::vector<RecordedShape> shapes = shapesInFile(original, unit, kernel, profile);
  const Settings settings{.block = launch.block};
  const auto choose = [&](uint64_t recorded, auto partOf) {
    for (const RecordedShape& shape : shapes) {
      const std::string& expression = partOf(shape);
      try {
        if (!expression.empty() && holds(original, settings, fmt::format("({}) == {}", expression, recorded)) &&
            holds(edited, settings, fmt::format("({}) >= 0", expression)))
          return expression;
      } catch (const Error&) {
        continue;  // It names something that is no knob.
      }
    }
    return std::to_string(recorded);
  };
  RecordedShape chosen{.sharedBytes = choose(launch.sharedBytes, std::mem_fn(&RecordedShape::sharedBytes))};
  for (unsigned axis = 0; axis < 3; ++axis) {
    chosen.block[axis] = choose(launch.block[axis], [&](const RecordedShape& shape) { return shape.block[axis]; });
    const std::string blocks = choose(launch.grid[axis], [&](const RecordedShape& shape) { return shape.grid[axis]; });
    chosen.grid[axis] = keepingThreads(blocks, chosen.block[axis], axis);
  }
  return chosen;
}

}  // namespace warpdial::propose
