#include "engine/experiment/run_check.h"

#include <set>

#include "engine/base/error.h"

namespace warpdial {
namespace {

constexpr unsigned kMostStreams = 128;
constexpr size_t kMostArgumentBytes = 32764;  // CUDA's limit.

/// A buffer's name becomes a file's name under --dump.
bool isPlainName(const std::string& name) {
  const auto isPlain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '$' || letter == '.';
  };
  return !name.empty() && name.front() != '.' && std::ranges::all_of(name, isPlain);
}

class RunCheck {
 public:
  explicit RunCheck(const Experiment& experiment) : experiment_(experiment) {}

  void run() {
    const std::vector<Step>& steps = experiment_.steps;
    for (size_t i = 0; i < steps.size(); ++i) {
      subject_ = fmt::format("step {}", i);
      std::visit([this](const auto& step) { check(step); }, steps[i]);
    }
    for (const Buffer& buffer : experiment_.buffers) {
      subject_ = fmt::format("buffer '{:.40}'", buffer.name);
      check(buffer);
    }
    subject_ = "the run";
    require(experiment_.shownStep < steps.size() && std::holds_alternative<LaunchStep>(steps[experiment_.shownStep]),
            "must show a step that is a launch");
  }

 private:
  void require(bool holds, std::string_view problem) const {
    if (!holds) fail("{} {}", subject_, problem);
  }

  const Buffer& bufferAt(size_t index) const {
    require(index < experiment_.buffers.size(), "names a buffer that is not there");
    return experiment_.buffers[index];
  }

  void check(const LaunchStep& step) {
    require(step.module < experiment_.modules.size(), "names a module that is not there");
    require(step.stream < kMostStreams, "has too high a stream");
    require(step.launch.grid.count() > 0 && step.launch.block.count() > 0, "has an empty grid or block");
    launchedModules_.insert(step.module);
    const auto* arguments = std::get_if<ArgumentBytes>(&step.arguments);
    if (arguments == nullptr) fail("{} must have its arguments as bytes", subject_);
    require(arguments->bytes.size() <= kMostArgumentBytes, "has more bytes of arguments than CUDA allows");
    check(arguments->pointers, arguments->bytes.size());
  }

  void check(const CopyStep& copy) const {
    require(copy.stream < kMostStreams, "has too high a stream");
    for (const BufferOffset& end : {copy.from, copy.to}) {
      const uint64_t size = bufferAt(end.buffer).bytes();
      require(end.offset >= 0 && copy.bytes <= size && static_cast<uint64_t>(end.offset) <= size - copy.bytes,
              "copies past the end of a buffer");
    }
    const auto distance = static_cast<uint64_t>(std::abs(copy.from.offset - copy.to.offset));
    require(copy.from.buffer != copy.to.buffer || distance >= copy.bytes, "copies a stretch onto itself");
  }

  void check(const Buffer& buffer) {
    require(isPlainName(buffer.name), "must have a name of letters, digits, '_', '$' and '.'");
    const bool isVariable = buffer.place == Place::Variable;
    require(names_.emplace(buffer.name, isVariable ? buffer.module : 0).second, "has the name of another");
    require(!isVariable || launchedModules_.contains(buffer.module), "is a variable of a module that no step launches");
    require(!buffer.contents || buffer.contents->bytes.size() == buffer.bytes(),
            "has data of another length than its own");
    check(buffer.pointers, buffer.bytes());
    uint64_t reached = 0;
    for (const ByteRange& range : buffer.unwritten) {
      require(reached <= range.start && range.start <= range.end && range.end <= buffer.bytes(),
              "has unwritten stretches that are out of order, or past its end");
      reached = range.end;
    }
  }

  void check(const TextureLayout& layout, const Buffer& texels) const {
    require(layout.channels == 1 || layout.channels == 2 || layout.channels == 4,
            "has a texture that has not 1, 2 or 4 channels");
    // In floating point, since a damaged file's numbers could overflow.
    const double rows = static_cast<double>(layout.extent[1]) * layout.extent[2];
    const double lastRowBytes = static_cast<double>(layout.extent[0]) * layout.channels * elementBytes(layout.type);
    const double end = static_cast<double>(layout.offset) +
                       std::max(rows - 1, 0.0) * static_cast<double>(layout.rowBytes) + lastRowBytes;
    require(end <= static_cast<double>(texels.bytes()), "has a texture that is larger than its buffer");
  }

  /// A pointer may lead outside its buffer, as in any C program. Only following it there is a fault.
  void check(const std::vector<Pointer>& pointers, uint64_t holderBytes) const {
    for (const Pointer& pointer : pointers) {
      require(pointer.at <= holderBytes && holderBytes - pointer.at >= sizeof(uint64_t),
              "has a pointer past its own end");
      const Buffer& target = bufferAt(pointer.target.buffer);
      if (!pointer.texture) continue;
      if (const auto& layout = pointer.texture->layout) {
        check(*layout, bufferAt(pointer.texture->buffer));
        continue;
      }
      require(pointer.texture->buffer == pointer.target.buffer && target.place == Place::Device,
              "has a texture of a buffer that is not on the device");
      require(pointer.texture->width == 0 || holdsImage(target.rule, pointer.texture->width),
              "has a 2-D texture that is not whole rows of f32");
    }
  }

  const Experiment& experiment_;
  std::string subject_;
  std::set<size_t> launchedModules_;
  std::set<std::pair<std::string, size_t>> names_;
};

}  // namespace

void checkRecordedRun(const Experiment& experiment) { RunCheck(experiment).run(); }

}  // namespace warpdial
