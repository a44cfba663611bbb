#include "engine/propose/guesses.h"

#include <functional>
#include <ranges>

namespace warpdial::propose {
namespace {

using Kind = Parameter::Kind;

constexpr size_t kMostConstantsTried = 6;

std::string lowered(std::string_view name) {
  std::string text(name.substr(name.rfind('.') + 1));
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter | 0x20);
  }
  return text;
}

/// `parts` are separated by spaces; one with a `=` is a whole name.
bool hasAny(std::string_view name, std::string_view parts) {
  const std::string text = lowered(name);
  return std::ranges::any_of(split(parts, ' '), [&](std::string_view part) {
    if (part[0] == '=') return text == part.substr(1);
    return text.find(part) != std::string::npos;
  });
}

std::optional<int> fixedValueFor(std::string_view name) {
  if (hasAny(name, "offset start begin first pad shift seed =base =idx =index =id =pos")) return 0;
  if (hasAny(name, "=stride =step =incx =incy dilation groups stride_h stride_w")) return 1;
  if (hasAny(name, "=r radius ksize kernel_ kernelsize kernelw mask filter window =kh =kw")) return 3;
  if (hasAny(name, "iter steps batch num_head n_head nhead =nh level repeat round loops bits")) return 4;
  return std::nullopt;
}

}  // namespace

IndexUse indexUseOf(const CompiledKernel& kernel, const source::Unit& unit, const source::Declaration* declaration) {
  const auto reached = kernel.module.reachableFrom(kernel.entryName);
  // Cooperative groups and CUB read every axis to find a thread's rank, which says nothing of the launch's shape.
  std::set<const source::Declaration*> needed;
  if (declaration != nullptr) needed = unit.neededBy({declaration});
  const auto mentions = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(needed, [&](const auto* one) { return one->tokens.mentions(words); });
  };
  const bool ranks = mentions({"this_thread_block", "this_grid", "cub"}) && !mentions({"thread_index", "group_index"});
  const auto uses = [&](std::string_view variable, const char* special, unsigned axis) {
    const auto names = [&](const source::Declaration* one) {
      const source::Tokens tokens = one->tokens;
      for (size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at] == variable && tokens[at + 2] == kAxisNames.substr(axis, 1)) return true;
      }
      return false;
    };
    return reached.contains(special + std::string(1, kAxisNames[axis])) &&
           (axis == 0 || !ranks || std::ranges::any_of(needed, names));
  };
  IndexUse use;
  for (unsigned axis = 0; axis < 3; ++axis) {
    use.threadAxisRead[axis] = uses("threadIdx", "%tid.", axis);
    if (use.threadAxisRead[axis]) use.threadAxes = axis + 1;
    use.blockAxes[axis] =
        uses("blockIdx", "%ctaid.", axis) || reached.contains(std::string("%clusterid.") + kAxisNames[axis]);
    use.sizeAxes[axis] = uses("blockDim", "%ntid.", axis);
  }
  const auto has = [&](std::string_view word) { return kernel.ptx.find(word) != std::string::npos; };
  use.tellsThreadsApart =
      std::ranges::any_of(std::array{"%tid.", "%laneid", "%lanemask", "%warpid", "mma.", "shfl."}, has);
  use.dynamicShared = std::ranges::any_of(kernel.module.variables, [&](const ptx::Variable& variable) {
    return variable.space == ptx::StateSpace::Shared && variable.bytes == 0 && reached.contains(variable.name);
  });
  use.asksSizes = std::ranges::any_of(needed, [&](const source::Declaration* one) {
    const source::Tokens tokens = one->tokens;
    for (size_t at = 0; at < tokens.size() && !unit.isInStandIn(tokens[0]); ++at) {
      if (tokens[at] == "IndexToOffset" || (tokens[at] == "." && tokens[at + 1].text.starts_with("size"))) return true;
    }
    return false;
  });
  return use;
}

namespace {

using AddBlock = std::function<void(Dim3, Extents)>;

/// Adds blocks from the constants whose names speak of threads, blocks or tiles.
void addNamedBlocks(unsigned axes, const std::vector<source::Constant>& constants, const AddBlock& add) {
  std::vector<std::pair<std::string, uint32_t>> hints;
  for (const source::Constant& constant : constants) {
    if (hasAny(constant.name, "thread block tile bdim =bs =tpb") && constant.value >= 2 && constant.value <= 1024)
      hints.emplace_back(constant.name, constant.value);
  }
  for (const auto& [name, value] : hints) {
    if (axes == 1 && value >= kWarpSize) add({value}, {name});
    if (axes != 2) continue;
    for (const auto& [other, rows] : hints) {
      if (hasAny(other, "rows _y dimy") && other != name && value >= rows && value * rows >= kWarpSize)
        add({value, rows}, {name, other});
    }
  }
  for (const auto& [name, value] : hints) {
    if (axes == 2 && value * value >= kWarpSize) add({value, value}, {name, name});
  }
}

/// Adds blocks from the kernel's first few constants, whatever their names.
void addUnlikelyBlocks(unsigned axes, const std::vector<source::Constant>& constants, const AddBlock& add) {
  for (const source::Constant& constant : constants | std::views::take(kMostConstantsTried)) {
    const auto value = static_cast<uint32_t>(constant.value);
    const std::string name(constant.name);
    if (value >= 8 && value <= 1024) add({value}, {name});
    if (axes != 2 || value < 2 || value > 64) continue;
    for (const uint32_t other : {32U, value}) {
      add({other, value}, {"", name});
      add({value, other}, {name});
    }
  }
}

}  // namespace

std::vector<Extents> blockGuesses(const CompiledKernel& kernel, const IndexUse& use,
                                  const std::vector<source::Constant>& constants) {
  const unsigned axes = use.threadAxes;
  std::vector<Extents> all;
  std::set<Dim3> seen;
  const auto add = [&](Dim3 block, Extents spelled = {}) {
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (spelled[axis].empty()) spelled[axis] = std::to_string(block[axis]);
    }
    if (block.count() <= kernel.entry().maxBlock.value_or(Dim3{1024}).count() && seen.insert(block).second)
      all.push_back(spelled);
  };
  if (const auto required = kernel.entry().requiredBlock) add(*required);
  if (const auto bound = kernel.entry().maxBlock; bound && axes == 1) add(*bound);
  // Threads that differ only in x would all do the same.
  if (axes == 2 && !use.threadAxisRead[0]) {
    for (const uint32_t rows : {32, 16, 8, 4}) add({1, rows});
  }
  if (axes == 3 && !(use.threadAxisRead[0] && use.threadAxisRead[1]))
    add({use.threadAxisRead[0] ? 8U : 1U, use.threadAxisRead[1] ? 8U : 1U, 4});
  addNamedBlocks(axes, constants, add);
  const std::array<std::vector<Dim3>, 3> usual{{{{256}, {128}, {64}, {32}, {512}, {1024}},
                                                {{16, 16}, {32, 32}, {32, 8}, {8, 8}, {32, 4}, {32, 16}},
                                                {{8, 8, 4}, {4, 4, 4}, {8, 8, 8}}}};
  for (const Dim3 block : usual[axes - 1]) add(block);
  addUnlikelyBlocks(axes, constants, add);
  if (axes == 1) {
    add({16});
    add({8});
  } else {
    add({32, 1});
    add({4, 4});
  }
  if (all.empty()) all.push_back({"1", "1", "1"});
  return all;
}

bool accumulatesIn(const source::Unit& unit, const source::Declaration* kernel, std::string_view buffer) {
  if (kernel == nullptr) return false;
  for (const source::Declaration* needed : unit.neededBy({kernel})) {
    const source::Tokens tokens = needed->tokens;
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at].text.starts_with("atomic") && tokens[at + 1] == "(") {
        const source::Tokens arguments = tokens.inside(at + 1);
        if (arguments.slice(0, arguments.find({",", "["})).mentions({buffer})) return true;
      }
      if (tokens[at] != buffer) continue;
      size_t next = at + 1;
      if (tokens[next] == "[") next = tokens.closing(next) + 1;
      if (tokens[next] == "+=") return true;
    }
  }
  return false;
}

bool namesSize(const Parameter& parameter) {
  return (parameter.kind == Kind::Signed || parameter.kind == Kind::Unsigned) && parameter.bytes > 2 &&
         !parameter.isTexture && !fixedValueFor(parameter.name);
}

std::string guessNumber(const Parameter& parameter, int64_t size) {
  if (parameter.kind != Kind::Signed && parameter.kind != Kind::Unsigned)
    return hasAny(parameter.name, "eps tol") ? "1e-5" : "1";
  // A row's pitch is most often in bytes.
  if (namesSize(parameter) && hasAny(parameter.name, "pitch")) return std::to_string(size * 4);
  if (namesSize(parameter)) return std::to_string(size);
  return std::to_string(fixedValueFor(parameter.name).value_or(1));
}

std::string guessTemplateArgument(source::Tokens parameter, size_t attempt) {
  if (parameter[0].isOneOf({"typename", "class"})) {
    if (hasAny(parameter.back().text, "idx index offset size_t sizet =int =int_t =intt")) return "int";
    return std::array{"float", "int", "float", "unsigned", "float"}.at(attempt);
  }
  if (parameter.mentions({"bool"})) return std::array{"false", "true"}.at(attempt % 2);
  const std::string_view name = parameter.back().text;
  if (!parameter.mentions({"int", "unsigned", "size_t", "uint", "uint32_t", "int32_t", "long"}))
    return '(' + parameter.slice(0, parameter.size() - 1).spelled() + ")0";
  if (hasAny(name,
             "=tm =tn thread_size thread_tile unroll item per_ perthread stage vec pack pad radius =dim dims log"))
    return std::array{"4", "2", "8", "1", "4"}.at(attempt);
  if (hasAny(name, "size_k tile_k block_k =bk")) return std::array{"16", "8", "32", "32", "4"}.at(attempt);
  if (hasAny(name, "size_m size_n tile_m tile_n block_m block_n"))
    return std::array{"64", "32", "128", "16", "4"}.at(attempt);
  if (hasAny(name, "warps")) return std::array{"4", "2", "8", "1", "4"}.at(attempt);
  if (hasAny(name, "thread blocksize block_size =tpb")) return std::array{"256", "32", "128", "16", "64"}.at(attempt);
  return std::array{"32", "16", "64", "128", "4"}.at(attempt);
}

}  // namespace warpdial::propose
