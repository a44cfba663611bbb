// Kernels that exercise the tracer. They are run against known values on the CPU, and against a GPU where there is one.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tests/support/support.h"

namespace warpdial::testing {

/// PTX that reads A, B, C (64 bits), a, b, c (their low halves) or x, y, z (16 bits), and writes D, d, w or p.
struct Snippet {
  std::string ptx;
  std::array<uint64_t, 3> inputs{};
  uint64_t expected = 0;
};

const std::vector<Snippet>& snippets();

/// Thread t of `count` writes snippet s's result to out[s * count + t]. With `edgeCases`, the threads take every pair
/// of awkward values in place of the snippets' own inputs.
Plan planSnippets(bool edgeCases, const Profile& profile = defaultProfile());

/// A whole kernel `(unsigned* out)` for one block of 96 threads, and what thread t should write.
struct Program96 {
  std::string name;
  std::string source;
  unsigned (*expected)(unsigned t);
};

const std::vector<Program96>& programs();
Plan planProgram(const Program96& program, const Profile& profile = defaultProfile());

}  // namespace warpdial::testing
