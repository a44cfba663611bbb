// The video instructions: arithmetic on the bytes and halves of a word. An operand's selector, as in `%r1.b2`, says
// which parts are read or written.
#include "engine/trace/builder.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

enum class Video : uint8_t { Add, Subtract, Difference, Least, Most, Average, ShiftLeft, ShiftRight, Set, MultiplyAdd };

/// An instruction's modifiers and selectors. It is the op's fourth input.
struct VideoForm {
  bool isResultSigned : 1 = false;
  bool isXSigned : 1 = false;
  bool isYSigned : 1 = false;
  bool saturates : 1 = false;
  bool clampsShift : 1 = false;
  bool negatesProduct : 1 = false;
  bool negatesAddend : 1 = false;
  bool addsOne : 1 = false;
  bool accumulates : 1 = false;  ///< The results are added to the third operand, and do not replace its parts.
  uint8_t outcomes : 7 = 0;      ///< For Set, a bit each for less, equal and greater.
  uint8_t xBytes : 4 = 4;
  uint8_t yBytes : 4 = 4;
  uint8_t written = 1;  ///< A bit for each part of the result.
  // For each part of the result, 4 bits that number a part of the two operands, side by side.
  uint16_t xParts = 0;
  uint16_t yParts = 0;
};
static_assert(sizeof(VideoForm) == sizeof(uint64_t));

int64_t partOf(uint64_t words, unsigned part, unsigned bytes, bool isSigned) {
  return fromBits<int64_t>(extend(words >> (8 * bytes * part), bytes, isSigned));
}

int64_t saturated(int64_t value, unsigned bytes, bool isSigned) {
  const int64_t values = int64_t{1} << (8 * bytes);
  if (isSigned) return std::clamp(value, -values / 2, values / 2 - 1);
  return std::clamp<int64_t>(value, 0, values - 1);
}

int64_t combine(Video which, const VideoForm& form, int64_t x, int64_t y) {
  const int64_t shift = form.clampsShift ? std::min<int64_t>(y, 32) : y & 31;
  switch (which) {
    case Video::Subtract: return x - y;
    case Video::Difference: return std::abs(x - y);
    case Video::Least: return std::min(x, y);
    case Video::Most: return std::max(x, y);
    case Video::Average: return (x + y + static_cast<int64_t>(x + y >= 0)) >> 1;  // A half rounds away from zero.
    case Video::ShiftLeft: return fromBits<int64_t>(toBits(x) << (shift & 63));
    case Video::ShiftRight: return x >> (shift & 63);
    case Video::Set: return form.outcomes >> (toBits(x >= y) + toBits(x > y)) & 1;
    default: return x + y;
  }
}

uint64_t multiplyAndAdd(const VideoForm& form, int64_t x, int64_t y, uint64_t z) {
  const uint64_t product = toBits(x) * toBits(y);
  return (form.negatesProduct ? 0 - product : product) + (form.negatesAddend ? 0 - z : z) + toBits(form.addsOne);
}

/// The op's `variant` is the Video, and its `count` the parts of the result.
uint64_t videoResult(const Op& op, const VideoForm& form, uint64_t words, uint64_t z) {
  const auto which = static_cast<Video>(op.variant);
  const unsigned bytes = 4 / op.count;
  uint64_t result = z;
  forEachLane(form.written, [&](unsigned part) {
    const int64_t x = partOf(words, form.xParts >> (4 * part) & 7, form.xBytes, form.isXSigned);
    const int64_t y = partOf(words, form.yParts >> (4 * part) & 7, form.yBytes, form.isYSigned);
    if (which == Video::MultiplyAdd) {
      result = multiplyAndAdd(form, x, y, z);
      return;
    }
    int64_t value = combine(which, form, x, y);
    // A whole unsigned word wraps at the top on a GPU, although the PTX manual says that it saturates there too.
    const bool wraps = op.count == 1 && !form.isResultSigned && value > 0;
    if (form.saturates && !wraps) value = saturated(value, bytes, form.isResultSigned);
    if (form.accumulates) {
      result += toBits(value);
    } else {
      result ^= extend((result >> (8 * bytes * part)) ^ toBits(value), bytes, false) << (8 * bytes * part);
    }
  });
  return result;
}

void runVideo(const Op& op, Warp& warp, LaneMask lanes) {
  const auto form = std::bit_cast<VideoForm>(warp[op.in[3]][0]);
  forEachLane(lanes, [&](unsigned lane) {
    const uint64_t words = extend(warp[op.in[0]][lane], 4, false) | warp[op.in[1]][lane] << 32;
    warp[op.out[0]][lane] = videoResult(op, form, words, warp[op.in[2]][lane]);
  });
}

/// The parts that an operand names, lowest first, and their size.
struct Selection {
  uint8_t bytes = 4;
  uint16_t parts = 0;
  uint8_t mask = 0;
};

/// With no selector, it is the `count` parts of the word with that number.
Selection selectionOf(const ptx::Operand& operand, unsigned count, unsigned word) {
  const std::string& text = operand.selector;
  if (text.empty()) {
    return {.bytes = static_cast<uint8_t>(4 / count),
            .parts = static_cast<uint16_t>(0x7654'3210 >> (4 * count * word)),
            .mask = static_cast<uint8_t>(firstLanes(count))};
  }
  if (text.size() < 2 || text.size() > 1 + count || (text[0] != 'b' && text[0] != 'h')) throw Undecodable();
  Selection selection{.bytes = static_cast<uint8_t>(text[0] == 'b' ? 1 : 2)};
  if (count > 1 && selection.bytes * count != 4) throw Undecodable();
  for (const char digit : text.substr(1)) {
    unsigned part = static_cast<unsigned char>(digit) - '0';
    if (count == 1) part += word * 4 / selection.bytes;  // Such an instruction counts within each operand.
    if (part >= 8U / selection.bytes) throw Undecodable();
    selection.parts = static_cast<uint16_t>(selection.parts << 4 | part);
    selection.mask |= static_cast<uint8_t>(1 << part);
  }
  return selection;
}

ptx::Operand wholeRegister(ptx::Operand operand) {
  operand.selector.clear();
  operand.negated = false;
  return operand;
}

VideoForm takeVideoForm(Builder& b, Video which, unsigned count) {
  VideoForm form;
  if (which != Video::Set) form.isResultSigned = ptx::isSigned(b.takeType());
  form.isXSigned = ptx::isSigned(b.takeType());
  form.isYSigned = ptx::isSigned(b.takeType());
  form.saturates = b.take("sat");
  if (which == Video::Set) form.outcomes = (1 + b.needOneOf({"lt", "eq", "le", "gt", "ne", "ge"})) & 7;
  if (which == Video::ShiftLeft || which == Video::ShiftRight) form.clampsShift = b.needOneOf({"wrap", "clamp"}) == 1;
  form.accumulates = b.take("add");
  const bool overflows = form.saturates && (which == Video::ShiftLeft || which == Video::MultiplyAdd);
  if (count == 1 && (overflows || !b.operand(0).selector.empty() || b.takeOneOf({"min", "max", "shr7", "shr15"})))
    throw Undecodable{"a GPU does not compute this form as the PTX manual says"};
  if (which == Video::MultiplyAdd) {
    form.addsOne = b.take("po");
    form.negatesProduct = b.operand(1).negated != b.operand(2).negated;
    form.negatesAddend = b.operand(3).negated;
  }
  const Selection result = selectionOf(b.operand(0), count, 0);
  const Selection x = selectionOf(b.operand(1), count, 0);
  const Selection y = selectionOf(b.operand(2), count, 1);
  if (result.mask >> count != 0) throw Undecodable();
  form.written = result.mask;
  form.xBytes = x.bytes & 7;
  form.yBytes = y.bytes & 7;
  form.xParts = x.parts;
  form.yParts = y.parts;
  return form;
}

Decode video(Video which, uint8_t count) {
  return [=](Builder& b) {
    const VideoForm form = takeVideoForm(b, which, count);
    std::array<Slot, 3> in{kNoSlot, kNoSlot, b.constant(0)};
    for (size_t i = 0; i < in.size() && i + 1 < b.operandCount(); ++i)
      in[i] = b.source(wholeRegister(b.operand(i + 1)), Type::B32);
    Op& op = b.emit(runVideo, b.destination(wholeRegister(b.operand(0))),
                    {in[0], in[1], in[2], b.constant(std::bit_cast<uint64_t>(form))});
    op.variant = static_cast<uint8_t>(which);
    op.count = count;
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
          {"vavrg4", video(Average, 4)},
          {"vset", video(Set, 1)},
          {"vset2", video(Set, 2)},
          {"vset4", video(Set, 4)},
          {"vshl", video(ShiftLeft, 1)},
          {"vshr", video(ShiftRight, 1)},
          {"vmad", video(MultiplyAdd, 1)}};
}

}  // namespace warpdial::trace
