// The functions that CUDA supplies to kernels: printf, malloc, free and assert.
#include <fmt/printf.h>

#include "engine/trace/access.h"

namespace warpdial::trace {
namespace {

constexpr size_t kLongestString = 4096;

/// One thread's memory, by generic addresses.
struct Reader {
  Memory& memory;
  unsigned thread = 0;

  uint64_t number(uint64_t address, unsigned bytes) const {
    uint64_t bits = 0;
    memory.read(fromGeneric(address), thread, std::as_writable_bytes(std::span(&bits, 1)).first(bytes));
    return bits;
  }
  std::string text(uint64_t address) const {
    std::string found;
    for (uint64_t letter = 0; found.size() < kLongestString && (letter = number(address++, 1)) != 0;)
      found += static_cast<char>(letter);
    return found;
  }
};

/// `spec` is "%" with its flags, width and precision.
std::string formatArgument(const Reader& reader, const std::string& spec, char conversion, uint64_t bits,
                           unsigned bytes) {
  const std::string whole = spec + conversion;
  switch (conversion) {
    case 's':
      if (bits == 0) return fmt::sprintf(whole, std::string("(null)"));
      return fmt::sprintf(whole, reader.text(bits));
    case 'c': return fmt::sprintf(whole, static_cast<char>(bits));
    case 'p': return fmt::format("{:#x}", bits);
    case 'd':
    case 'i': return fmt::sprintf(spec + "lld", static_cast<long long>(extend(bits, bytes, true)));
    case 'u':
    case 'o':
    case 'x':
    case 'X':
      return fmt::sprintf(spec + "ll" + conversion, static_cast<unsigned long long>(extend(bits, bytes, false)));
    default: return fmt::sprintf(whole, fromBits<double>(bits));
  }
}

/// The size of the value that a conversion prints: 2 for "%hd", 4 for "%d", and 8 for "%ld" or "%f".
unsigned valueBytes(char conversion, std::string_view lengthModifier) {
  if (std::string_view("diuoxXc").find(conversion) == std::string_view::npos) return 8;
  if (lengthModifier.empty()) return 4;
  if (lengthModifier.starts_with('h')) return 2;
  return 8;
}

/// The arguments lie one after another, each aligned to its size.
std::string formatted(const Reader& reader, const std::string& format, uint64_t arguments) {
  constexpr size_t kLongestSpec = 9;
  const auto next = [&](unsigned bytes) {
    arguments = roundUp(arguments, bytes) + bytes;
    return reader.number(arguments - bytes, bytes);
  };
  std::string text;
  for (size_t at = 0; at < format.size(); ++at) {
    const size_t modifier = format.find_first_not_of("-+ #0123456789.*", at + 1);
    const size_t end = format.find_first_not_of("hlzjtL", modifier);
    if (format[at] != '%' || end == std::string::npos || format[at + 1] == '%') {
      text += format[at];
      if (format[at] == '%' && end != std::string::npos) ++at;
      continue;
    }
    std::string spec;
    for (const char letter : format.substr(at, modifier - at)) {
      if (letter == '*') {
        spec += std::to_string(next(4) % 1000);
      } else {
        spec += letter;
      }
    }
    const unsigned bytes = valueBytes(format[end], format.substr(modifier, end - modifier));
    const uint64_t bits = next(std::max(bytes, 4U));  // A short is passed as an int.
    try {
      const bool sane = spec.size() <= kLongestSpec &&
                        std::ranges::none_of(split(spec, '.'), [](auto part) { return part.size() > 5; });
      if (!sane) spec.resize(1);  // Only the '%' is left.
      text += formatArgument(reader, spec, format[end], bits, bytes);
    } catch (const fmt::format_error&) {
      text += format.substr(at, end + 1 - at);
    }
    at = end;
  }
  return text;
}

// For each: in[0] is where the result goes, in local memory, and in[1] on are where the arguments are.
uint64_t argument(const Op& op, Warp& warp, unsigned lane, size_t index) {
  return Reader{.memory = *warp.memory, .thread = warp.thread(lane)}.number(
      windowOf(Space::Local) + warp[op.in[1 + index]][lane], 8);
}

void setResult(const Op& op, Warp& warp, unsigned lane, uint64_t value, unsigned bytes) {
  warp.memory->write({.space = Space::Local, .address = warp[op.in[0]][lane]}, warp.thread(lane),
                     std::as_bytes(std::span(&value, 1)).first(bytes));
}

void runPrint(const Op& op, Warp& warp, LaneMask lanes) {
  forEachLane(lanes, [&](unsigned lane) {
    const Reader reader{.memory = *warp.memory, .thread = warp.thread(lane)};
    if (warp.observer->wantsPrints())
      warp.observer->onPrint(formatted(reader, reader.text(argument(op, warp, lane, 0)), argument(op, warp, lane, 1)));
    setResult(op, warp, lane, 0, 4);
  });
}

/// Prints the line that a GPU prints. The op after it ends the threads.
void runAssertion(const Op& op, Warp& warp, LaneMask lanes) {
  forEachLane(lanes, [&](unsigned lane) {
    if (!warp.observer->wantsPrints()) return;
    const Reader reader{.memory = *warp.memory, .thread = warp.thread(lane)};
    const auto text = [&](size_t index) { return reader.text(argument(op, warp, lane, index)); };
    const auto position = [&](Special first) {
      return fmt::format("[{},{},{}]", warp[slotOf(first, 0)][lane], warp[slotOf(first, 1)][lane],
                         warp[slotOf(first, 2)][lane]);
    };
    const uint64_t line = reader.number(windowOf(Space::Local) + warp[op.in[3]][lane], sizeof(uint32_t));
    warp.observer->onPrint(fmt::format("{}:{}: {}: block: {}, thread: {} Assertion `{}` failed.\n", text(1), line,
                                       text(3), position(Special::CtaidX), position(Special::TidX), text(0)));
  });
}

void runAllocate(const Op& op, Warp& warp, LaneMask lanes) {
  forEachLane(lanes, [&](unsigned lane) {
    setResult(op, warp, lane, warp.memory->device().heap()->allocate(argument(op, warp, lane, 0)), 8);
  });
}

/// With no heap, the pointer is from a launch that was not traced, and nothing can be said of it.
void runFree(const Op& op, Warp& warp, LaneMask lanes) {
  Heap* heap = warp.memory->device().heap();
  forEachLane(lanes, [&](unsigned lane) {
    const uint64_t address = argument(op, warp, lane, 0);
    if (address == 0 || heap == nullptr || heap->release(address)) return;
    warp.observer->onFault({.kind = Fault::Kind::BadFree,
                            .site = {.line = op.line},
                            .position = op.position,
                            .thread = warp.thread(lane),
                            .address = address,
                            .array = heap->nearest(address).bounds});
  });
}

}  // namespace

bool callLibrary(Builder& b, std::string_view name, Slot result, std::span<const Slot> arguments) {
  if (name == "__assertfail") {
    if (arguments.size() >= 4)
      b.emit(runAssertion, kNoSlot, {arguments[0], arguments[0], arguments[1], arguments[2], arguments[3]}).role =
          Role::Acts;
    b.emit(Flow::Trap);
  } else if (name == "vprintf" && arguments.size() == 2) {
    b.emit(runPrint, kNoSlot, {result, arguments[0], arguments[1]}).role = Role::Acts;
  } else if (name == "malloc" && arguments.size() == 1) {
    b.code().allocates = true;
    b.emit(runAllocate, kNoSlot, {result, arguments[0]}).role = Role::Acts;
  } else if (name == "free" && arguments.size() == 1) {
    b.code().allocates = true;
    b.emit(runFree, kNoSlot, {result, arguments[0]}).role = Role::Acts;
  } else {
    return false;
  }
  return true;
}

}  // namespace warpdial::trace
