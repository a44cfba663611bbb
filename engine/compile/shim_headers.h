// Headers that nvcc finds on the host, and NVRTC does not.
#pragma once

#include <span>
#include <string_view>

namespace warpdial {

struct ShimHeader {
  const char* name;
  const char* text;
};

/// Included before every program: what nvcc's own implicit headers declare.
constexpr std::string_view kPreludeName = "warpdial-prelude.h";

/// It stands in for the CUDA samples' helper_math.h, under nvcc too.
constexpr std::string_view kVectorsName = "warpdial-vectors.h";

std::span<const ShimHeader> shimHeaders();

}  // namespace warpdial
