// An array that kernels work on: where it is, how large, and what it holds before the first step.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/base/bytes.h"
#include "engine/base/geometry.h"
#include "engine/base/text.h"
#include "engine/experiment/fill_rule.h"

namespace warpdial {

constexpr Names<ElementType, 12> kElementTypeNames{
    {"u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"}};
constexpr Names<Fill, 13> kFillNames{{"random", "iota", "zeros", "ones", "poison", "small", "signed", "normal",
                                      "csr_starts", "csr_columns", "csr_values", "ell_columns", "ell_values"}};

/// A Variable is a module's `__device__` or `__constant__` variable, and has that variable's name in the PTX.
enum class Place : uint8_t { Device, Pageable, Pinned, Variable };
constexpr Names<Place, 4> kPlaceNames{{"device", "pageable", "pinned", "variable"}};

constexpr bool isOnHost(Place place) { return place == Place::Pageable || place == Place::Pinned; }

/// A byte of one of an experiment's buffers.
struct BufferOffset {
  size_t buffer = 0;
  int64_t offset = 0;
};

constexpr uint64_t kMaxTextureSide = 65536;

/// Whether the elements make a 2-D texture of that width.
inline bool holdsImage(const FillRule& rule, uint64_t width) {
  return rule.type == ElementType::F32 && rule.count >= width && rule.count % width == 0 &&
         std::max<uint64_t>(width, rule.count / width) <= kMaxTextureSide;
}

/// What a texture gives for a coordinate past its edge.
enum class TextureEdge : uint8_t { Wrap, Clamp, Mirror, Border };

/// A texture or a surface, as a program describes it to CUDA.
struct TextureLayout {
  enum class Shape : uint8_t { Linear, Plain, Layered, Cube, LayeredCube };

  Shape shape = Shape::Linear;  ///< Linear is plain memory, read by whole indices.
  uint64_t offset = 0;          ///< Of the first texel in its buffer.
  ElementType type = ElementType::F32;
  uint8_t channels = 1;
  std::array<uint32_t, 3> extent{1, 1, 1};  ///< In texels. The last counts the layers and faces, where there are any.
  uint64_t rowBytes = 0;
  std::array<TextureEdge, 3> edges{TextureEdge::Clamp, TextureEdge::Clamp, TextureEdge::Clamp};
  std::array<float, 4> border{};
  bool normalisedCoordinates = false;
  bool normalisedValues = false;  ///< Integers are read as floats, from 0 or -1 to 1.
  bool isSurface = false;         ///< Kernels read and write its bytes, and do not sample it.
  bool isOneRow = false;          ///< Its array is 1-D, which CUDA tells from a 2-D one whose height is 1.
};

struct TextureValue {
  size_t buffer = 0;
  uint32_t width = 0;  ///< 0 for a 1-D texture over the buffer itself. A 2-D one is a copy, clamped at its edges.
  bool linear = false;
  std::optional<TextureLayout> layout{};  ///< For a program's texture, or a surface. It takes the place of `width`.

  bool isSurface() const { return layout && layout->isSurface; }
};

/// Eight bytes, among a launch's arguments or inside a buffer, that hold an address in a buffer. The tracer and the GPU
/// each put their buffers somewhere else, so only they can fill it in.
struct Pointer {
  uint64_t at = 0;  ///< Where the eight bytes are.
  BufferOffset target{};
  std::optional<TextureValue> texture{};  ///< The bytes then hold the handle of this texture, and not an address.
};

/// The bytes from `start` up to `end`.
struct ByteRange {
  uint64_t start = 0;
  uint64_t end = 0;

  bool operator==(const ByteRange&) const = default;
};

struct Buffer {
  std::string name;
  FillRule rule;
  Place place = Place::Device;
  std::shared_ptr<const Blob> contents{};  ///< From a file or a program, in place of the rule's fill.
  bool grows = false;                      ///< Its size is a guess, and follows what the kernel touches.
  uint64_t leadBytes = 0;                  ///< Zeros before its start, where a guess leads to a negative index.
  bool readOnly = false;                   ///< The kernel's signature says that it does not write it.
  std::vector<Pointer> pointers{};         ///< Those that it holds.
  size_t module = 0;                       ///< The one that a Variable belongs to.
  uint64_t recordedAddress = 0;            ///< Where the recorded program had it; 0 for any other buffer.
  std::vector<ByteRange> unwritten{};      ///< What that program had not yet written, ascending.
  bool freed = false;                      ///< That program had freed it, so any access is a fault.
  /// The memory of a program that is still running, in place of `contents`. It is padded to a multiple of 512 bytes.
  std::byte* live = nullptr;

  uint64_t bytes() const { return rule.count * elementBytes(rule.type); }
  /// A guessed size comes from a sample of the blocks, so on a GPU the buffer has room to spare at both ends.
  uint64_t spareBytes() const {
    if (!grows) return 0;
    return roundUp(leadBytes + bytes() / 4 + (1 << 20), 512);
  }
  /// What must be allocated for it on a GPU.
  uint64_t deviceBytes() const {
    if (place != Place::Device) return 0;
    return bytes() + 2 * spareBytes();
  }

  /// The bytes from `offset` on, as they are before the first step, but with no pointer filled in.
  void initialBytes(uint64_t offset, std::span<std::byte> out) const;
};

double elementValue(ElementType type, const std::byte* element);

/// The element as a person would write it.
std::string formatElement(ElementType type, const std::byte* element);

}  // namespace warpdial
