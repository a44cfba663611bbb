// Arithmetic on the bytes and halves of a word. Compilers spell out most of this family, and leave these.
#include "engine/trace/builder.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

enum class Video : uint8_t { Add, Subtract, Difference, Least, Most, Average };

int64_t combine(Video which, int64_t x, int64_t y) {
  const int64_t sum = x + y;
  const int64_t average = (sum + static_cast<int64_t>(sum >= 0)) >> 1;  // A half rounds away from zero.
  return std::array{sum, x - y, std::abs(x - y), std::min(x, y), std::max(x, y), average}[static_cast<size_t>(which)];
}

/// `variant` is the Video and `count` the parts of a word. in[3] has a bit each for: a signed result, signed x, signed
/// y, saturation, and a sum onto in[2].
void runVideo(const Op& op, Warp& warp, LaneMask lanes) {
  const unsigned bytes = 4 / op.count;
  const int64_t values = int64_t{1} << (8 * bytes);
  forEachLane(lanes, [&](unsigned lane) {
    const auto flag = [&](unsigned bit) { return (warp[op.in[3]][lane] >> bit & 1) != 0; };
    const bool signedResult = flag(0);
    const bool saturates = flag(3);
    const bool accumulates = flag(4);
    uint64_t result = 0;
    if (accumulates) result = warp[op.in[2]][lane];
    for (unsigned part = 0; part < op.count; ++part) {
      const auto side = [&](unsigned i) {
        return static_cast<int64_t>(extend(warp[op.in[i]][lane] >> (8 * bytes * part), bytes, flag(1 + i)));
      };
      int64_t value = combine(static_cast<Video>(op.variant), side(0), side(1));
      if (saturates && signedResult) value = std::clamp(value, -values / 2, values / 2 - 1);
      if (saturates && !signedResult) value = std::max<int64_t>(value, 0);
      // A whole unsigned word wraps at the top on a GPU, although the PTX manual says that it saturates there too.
      if (saturates && !signedResult && op.count > 1) value = std::min(value, values - 1);
      if (accumulates) {
        result += toBits(value);
      } else {
        result += extend(toBits(value), bytes, false) << (8 * bytes * part);
      }
    }
    warp[op.out[0]][lane] = result;
  });
}

Decode video(Video which, uint8_t parts) {
  return [=](Builder& b) {
    uint64_t flags = 0;
    for (unsigned bit = 0; bit < 3; ++bit) flags |= toBits(ptx::isSigned(b.takeType())) << bit;
    flags |= toBits(b.take("sat")) << 3 | toBits(b.take("add")) << 4;
    const Slot third = b.sourceOr(3, Type::B32, 0);
    Op& op =
        b.emit(runVideo, b.destination(), {b.source(1, Type::B32), b.source(2, Type::B32), third, b.constant(flags)});
    op.variant = static_cast<uint8_t>(which);
    op.count = parts;
  };
}

}  // namespace

DecodeTable videoInstructions() {
  using enum Video;
  return {{"vadd", video(Add, 1)},
          {"vadd2", video(Add, 2)},
          {"vadd4", video(Add, 4)},
          {"vsub", video(Subtract, 1)},
          {"vsub2", video(Subtract, 2)},
          {"vsub4", video(Subtract, 4)},
          {"vabsdiff", video(Difference, 1)},
          {"vabsdiff2", video(Difference, 2)},
          {"vabsdiff4", video(Difference, 4)},
          {"vmin", video(Least, 1)},
          {"vmin2", video(Least, 2)},
          {"vmin4", video(Least, 4)},
          {"vmax", video(Most, 1)},
          {"vmax2", video(Most, 2)},
          {"vmax4", video(Most, 4)},
          {"vavrg2", video(Average, 2)},
          {"vavrg4", video(Average, 4)}};
}

}  // namespace warpdial::trace
