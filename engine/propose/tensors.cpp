#include "engine/propose/tensors.h"

#include <fmt/core.h>

namespace warpdial::propose {
namespace {

/// One member of a tensor: "x.size1" is `size` at axis 1 of `x`.
struct TensorMember {
  std::string tensor;
  std::string word;
  int64_t axis = 0;
  int64_t rank = 0;  ///< 0 where it is no member of a tensor.
};

bool hasLeaf(const CompiledKernel& kernel, const std::string& name) {
  return std::ranges::any_of(kernel.parameters, [&](const Parameter& parameter) {
    return std::ranges::count(parameter.members, name, &Parameter::name) > 0;
  });
}

TensorMember memberOf(const CompiledKernel& kernel, const std::string& name) {
  const size_t dot = name.rfind('.');
  if (dot == std::string::npos) return {};
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  TensorMember member{.tensor = name.substr(0, dot),
                      .word = name.substr(dot + 1, digits - dot - 1),
                      .axis = parseInteger(name.substr(digits)).value_or(0)};
  const auto has = [&](std::string_view word) {
    return hasLeaf(kernel, fmt::format("{}.{}{}", member.tensor, word, member.rank));
  };
  // A parameter with no name goes by its position, which no expression can use.
  const bool isNamed = !parseInteger(name.substr(0, name.find('.')));
  while (isNamed && has("size") && has("stride")) ++member.rank;
  return member;
}

}  // namespace

int64_t largestSide(const CompiledKernel& kernel) {
  constexpr std::array<int64_t, 6> kByRank{INT64_MAX, INT64_MAX, 256, 64, 32, 16};
  size_t rank = 0;
  for (const Parameter& parameter : kernel.parameters) {
    for (const Parameter& leaf : parameter.members) {
      if (leaf.kind == Parameter::Kind::Pointer) rank = std::max<size_t>(rank, memberOf(kernel, leaf.name).rank);
    }
  }
  if (rank >= kByRank.size()) return 4;
  return kByRank[rank];
}

bool describesTensor(const CompiledKernel& kernel, const Parameter& leaf) {
  const TensorMember member = memberOf(kernel, leaf.name);
  return member.rank > 0 && (member.word == "size" || member.word == "stride" || member.word == "dims");
}

std::string guessTensorMember(const CompiledKernel& kernel, const Parameter& leaf, const IndexUse& use, int64_t size) {
  const TensorMember member = memberOf(kernel, leaf.name);
  if (member.word == "dims") return std::to_string(member.rank);
  if (member.word == "size") {
    // A kernel that asks for no size trusts its launch to fit, as in x[blockIdx.x][threadIdx.x].
    if (member.axis + 1 == member.rank && !use.asksSizes) return fmt::format("max({}, block.x)", size);
    return std::to_string(size);
  }
  std::vector<std::string> inner;
  for (int64_t axis = member.axis + 1; axis < member.rank; ++axis)
    inner.push_back(fmt::format("{}.size{}", member.tensor, axis));
  if (inner.empty()) return "1";
  return join(inner, " * ");
}

std::optional<std::string> tensorElements(const CompiledKernel& kernel, const Parameter& leaf) {
  const TensorMember member = memberOf(kernel, leaf.name);
  if (member.rank == 0 || member.word != "data") return std::nullopt;
  return fmt::format("max(1, {0}.size0 * {0}.stride0)", member.tensor);
}

}  // namespace warpdial::propose
