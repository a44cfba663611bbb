#include "engine/trace/sampler.h"

#include <cmath>
#include <cstring>

#include "engine/base/small_float.h"
#include "engine/trace/lanewise.h"

namespace warpdial::trace {
namespace {

using Shape = TextureLayout::Shape;

/// The hardware keeps 8 bits of each coordinate's fraction, and of each weight.
constexpr int64_t kWhole = 256;

/// A coordinate that is not a number counts as 0.
int64_t floorOf(double coordinate) {
  constexpr double kFar = 1e15;
  if (std::isnan(coordinate)) return 0;
  return static_cast<int64_t>(std::floor(std::clamp(coordinate, -kFar, kFar)));
}

/// The first of the texels around a point, and the weight of the next along each axis.
struct Footprint {
  std::array<int64_t, 3> first{};
  std::array<int64_t, 3> fraction{};
};

/// Texel centres lie at halves.
Footprint footprintAt(const std::array<double, 3>& at) {
  Footprint footprint;
  for (size_t axis = 0; axis < at.size(); ++axis) {
    const int64_t fixed = floorOf(at[axis] * kWhole + 0.5) - kWhole / 2;
    footprint.first[axis] = fixed >> 8;
    footprint.fraction[axis] = fixed & (kWhole - 1);
  }
  return footprint;
}

/// The whole is split along z, then x, then y, and each part is rounded. That gives an H100's results.
int64_t weightOf(const Footprint& footprint, unsigned corner) {
  int64_t weight = kWhole;
  for (const unsigned axis : {2, 0, 1}) {
    // Along y, a tie rounds down in the nearer column and up in the further, so that the two add up.
    const int64_t half = kWhole / 2 - (axis == 1 && (corner & 1) == 0 ? 1 : 0);
    const int64_t further = (weight * footprint.fraction[axis] + half) / kWhole;
    weight = (corner >> axis & 1) != 0 ? further : weight - further;
  }
  return weight;
}

bool isCube(const TextureLayout& layout) { return layout.shape == Shape::Cube || layout.shape == Shape::LayeredCube; }

bool isSigned(ElementType type) { return type >= ElementType::I8; }

/// The stored value that reads as 1.
double largestOf(ElementType type) {
  return std::ldexp(1, static_cast<int>(8 * elementBytes(type)) - (isSigned(type) ? 1 : 0)) - 1;
}

}  // namespace

Sampler::Sampler(Memory& memory, const TextureValue& texture, const TextureLayout& layout)
    : memory_(&memory),
      layout_(layout),
      base_(memory.regions()[texture.buffer].base + layout.offset),
      filters_(texture.linear) {
  if (isCube(layout_)) layout_.normalisedCoordinates = true;
  for (TextureEdge& edge : layout_.edges)
    if (!layout_.normalisedCoordinates && edge != TextureEdge::Border) edge = TextureEdge::Clamp;
}

Sample Sampler::fetch(int32_t index) const {
  const uint64_t offset = toBits(int64_t{index}) * layout_.channels * elementBytes(layout_.type);
  if (index < 0 || std::cmp_greater_equal(index, layout_.extent[0])) return {.address = base_ + offset};
  return converted(read(offset));
}

Sample Sampler::sample(const TexturePoint& point) const {
  const Position position = positionOf(point);
  Sample nearest = texelAt(position, {floorOf(position.at[0]), floorOf(position.at[1]), floorOf(position.at[2])});
  if (!filters_) return converted(nearest);

  const Footprint footprint = footprintAt(position.at);
  const auto [x, y, z] = footprint.first;
  std::array<double, 4> sums{};
  for (unsigned corner = 0; corner < 8; ++corner) {
    const int64_t weight = weightOf(footprint, corner);
    if (weight == 0) continue;
    const Sample texel = texelAt(position, {x + (corner & 1), y + (corner >> 1 & 1), z + (corner >> 2)});
    for (unsigned i = 0; i < layout_.channels; ++i)
      sums[i] += static_cast<double>(weight) * numberIn(texel.channels[i]);
  }
  for (unsigned i = 0; i < layout_.channels; ++i) nearest.channels[i] = toBits(rounded(sums[i] / kWhole));
  return nearest;
}

Sample Sampler::gather(const TexturePoint& point, unsigned channel) const {
  const Position position = positionOf(point);
  const Footprint footprint = footprintAt(position.at);
  const int64_t x = footprint.first[0];
  const int64_t y = footprint.first[1];
  const auto texel = [&](int64_t column, int64_t row) { return converted(texelAt(position, {column, row, 0})); };
  const Sample first = texel(x, y);
  return {.address = first.address,
          .channels = {texel(x, y + 1).channels[channel], texel(x + 1, y + 1).channels[channel],
                       texel(x + 1, y).channels[channel], first.channels[channel]}};
}

Sampler::Position Sampler::positionOf(const TexturePoint& point) const {
  Position position{.at = {point.at[0], point.at[1], point.at[2]}, .isVolume = point.isVolume};
  if (isCube(layout_)) {
    position = onCube(point);
  } else if (layout_.shape == Shape::Layered) {
    position.slice = std::min(point.layer, layout_.extent[2] - 1);
  }
  // A normalised coordinate keeps 21 bits of fraction, so i / width usually falls just short of texel i.
  constexpr double kSteps = 1 << 21;
  for (size_t axis = 0; layout_.normalisedCoordinates && axis < position.at.size(); ++axis)
    position.at[axis] = std::floor(position.at[axis] * kSteps) / kSteps * layout_.extent[axis];
  if (!position.isVolume) position.at[2] = 0.5;
  return position;
}

/// The point is a direction from the cube's centre. The faces are +x, -x, +y, -y, +z and -z.
Sampler::Position Sampler::onCube(const TexturePoint& point) const {
  const auto [x, y, z] = point.at;
  size_t axis = 2;
  if (std::abs(y) > std::abs(z)) axis = 1;
  if (std::abs(x) > std::abs(point.at[axis])) axis = 0;
  const size_t face = 2 * axis + (point.at[axis] < 0 ? 1 : 0);
  const std::array<std::array<float, 2>, 6> across{{{-z, -y}, {z, -y}, {x, z}, {x, -z}, {x, -y}, {-x, -y}}};
  const auto onFace = [&](float along) { return (double{along} / std::abs(point.at[axis]) + 1) / 2; };
  const uint64_t cube = std::min(point.layer, std::max(layout_.extent[2] / 6, 1U) - 1);
  return {.at = {onFace(across[face][0]), onFace(across[face][1]), 0}, .slice = 6 * cube + face};
}

int64_t Sampler::inside(int64_t index, unsigned axis) const {
  const int64_t size = layout_.extent[axis];
  if (index >= 0 && index < size) return index;
  if (size == 0) return -1;
  const int64_t repeated = (index % (2 * size) + 2 * size) % (2 * size);
  switch (layout_.edges[axis]) {
    case TextureEdge::Wrap: return repeated % size;
    case TextureEdge::Clamp: return std::clamp<int64_t>(index, 0, size - 1);
    case TextureEdge::Mirror: return std::min(repeated, 2 * size - 1 - repeated);
    case TextureEdge::Border: break;
  }
  return -1;
}

Sample Sampler::texelAt(const Position& position, Index index) const {
  const int64_t x = inside(index[0], 0);
  const int64_t y = inside(index[1], 1);
  const int64_t z = position.isVolume ? inside(index[2], 2) : static_cast<int64_t>(position.slice);
  if (x >= 0 && y >= 0 && z >= 0)
    return read((z * layout_.extent[1] + y) * layout_.rowBytes + x * layout_.channels * elementBytes(layout_.type));

  Sample border{.address = base_};
  for (unsigned i = 0; i < layout_.channels; ++i) border.channels[i] = storedBorder(layout_.border[i]);
  return border;
}

Sample Sampler::read(uint64_t offset) const {
  const unsigned bytes = elementBytes(layout_.type);
  Sample texel{.address = base_ + offset};
  std::array<std::byte, 4 * sizeof(uint64_t)> stored{};
  memory_->read({.space = Space::Global, .address = texel.address}, 0,
                std::span(stored).first(bytes * layout_.channels));
  for (unsigned i = 0; i < layout_.channels; ++i) {
    uint64_t bits = 0;
    std::memcpy(&bits, &stored[i * bytes], bytes);
    texel.channels[i] = extend(bits, bytes, isSigned(layout_.type));
  }
  return texel;
}

/// A texture that is read as integers gives the bits of its border's floats.
uint64_t Sampler::storedBorder(float colour) const {
  if (layout_.type == ElementType::F16) return kHalf.encode(colour);
  if (!layout_.normalisedValues) return toBits(colour);
  return toBits(floorOf(std::clamp<double>(colour, isSigned(layout_.type) ? -1 : 0, 1) * largestOf(layout_.type)));
}

double Sampler::numberIn(uint64_t stored) const {
  if (layout_.type == ElementType::F16) return kHalf.decode(static_cast<uint16_t>(stored));
  if (layout_.normalisedValues) return static_cast<double>(fromBits<int64_t>(stored));
  return fromBits<float>(stored);
}

Sample Sampler::converted(Sample texel) const {
  if (layout_.type != ElementType::F16 && !layout_.normalisedValues) return texel;
  for (uint64_t& channel : std::span(texel.channels).first(layout_.channels)) {
    double value = numberIn(channel);
    if (layout_.normalisedValues) value = std::max(value / largestOf(layout_.type), -1.0);
    channel = toBits(static_cast<float>(value));
  }
  return texel;
}

float Sampler::rounded(double blend) const {
  if (layout_.type == ElementType::F16) return static_cast<float>(kHalf.decode(kHalf.encode(blend)));
  if (!layout_.normalisedValues) return static_cast<float>(blend);
  const double steps = largestOf(isSigned(layout_.type) ? ElementType::I16 : ElementType::U16);
  return static_cast<float>(std::max(std::floor(blend * steps / largestOf(layout_.type) + 0.5) / steps, -1.0));
}

}  // namespace warpdial::trace
