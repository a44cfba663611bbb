// What a texture unit computes: which texels a coordinate means, and how they are converted and blended.
#pragma once

#include "engine/trace/memory.h"

namespace warpdial::trace {

struct Sample {
  uint64_t address = 0;                ///< Of the nearest texel.
  std::array<uint64_t, 4> channels{};  ///< As registers hold them. Those that the texture does not have are 0.
};

struct TexturePoint {
  std::array<float, 3> at{};
  uint32_t layer = 0;
  bool isVolume = false;
};

class Sampler {
 public:
  Sampler(Memory& memory, const TextureValue& texture, const TextureLayout& layout);

  /// For plain memory. An index past either end is no fault: it reads 0.
  Sample fetch(int32_t index) const;
  Sample sample(const TexturePoint& point) const;
  /// One channel of each of the four texels that a filter would blend.
  Sample gather(const TexturePoint& point, unsigned channel) const;

 private:
  using Index = std::array<int64_t, 3>;

  /// A point in texels. Only a volume has a third coordinate, and in others `slice` is the layer or the face.
  struct Position {
    std::array<double, 3> at{};
    uint64_t slice = 0;
    bool isVolume = false;
  };

  Position positionOf(const TexturePoint& point) const;
  Position onCube(const TexturePoint& point) const;
  /// The index inside the texture, by the rule for its edge. Negative in the border.
  int64_t inside(int64_t index, unsigned axis) const;
  // These three give channels as they are stored.
  Sample texelAt(const Position& position, Index index) const;
  Sample read(uint64_t offset) const;
  uint64_t storedBorder(float colour) const;

  double numberIn(uint64_t stored) const;
  Sample converted(Sample texel) const;
  /// Converts a blend of stored numbers, and rounds it as the texture's format does.
  float rounded(double blend) const;

  Memory* memory_;
  TextureLayout layout_;
  uint64_t base_;
  bool filters_;
};

}  // namespace warpdial::trace
