#include "engine/estimate/flop_counts.h"
#include "engine/base/text.h"

namespace warpdial::estimate {
namespace {

constexpr double kWarpsOfGroup = 4;

struct ProductShape {
  double m = 1;
  double n = 1;
  double k = 1;
};

ProductShape shapeOfProduct(const ptx::Instruction& instruction) {
  for (std::string shape : instruction.modifiers) {
    if (shape.size() < 6 || shape[0] != 'm' || std::isdigit(shape[1]) == 0) continue;
    std::ranges::replace_if(
        shape, [](char letter) { return letter > '9'; }, ' ');
    const auto sides = split(std::string_view(shape).substr(1), ' ');
    if (sides.size() != 3) continue;
    const auto side = [&](size_t index) { return static_cast<double>(parseInteger(sides[index]).value_or(1)); };
    return {.m = side(0), .n = side(1), .k = side(2)};
  }
  return {};
}

FlopCounts tensorFlops(const ptx::Instruction& instruction, double runs) {
  const ProductShape shape = shapeOfProduct(instruction);
  const double products = runs * shape.m * shape.n * shape.k;
  const bool isFp8 = instruction.has("e4m3") || instruction.has("e5m2");
  FlopCounts counts{.tensor = instruction.has("s32") ? 0 : 2 * products, .tensorWork = products};
  if (instruction.has("s32") || isFp8) counts.tensorWork /= 2;
  if (instruction.has("b1")) counts.tensorWork /= 8;
  if (instruction.has("sp")) counts.tensorWork /= 2;
  if (instruction.has("tf32")) counts.tensorWork *= 2;
  if (instruction.has("f64")) counts.tensorWork *= 16;
  if (instruction.opcode == "wgmma") {
    counts.wgmmaWork = counts.tensorWork;
  } else if (isFp8) {
    counts.fp8MmaWork = counts.tensorWork;
  }
  return counts;
}

}  // namespace

void FlopCounts::add(const FlopCounts& other, double times) {
  using Self = FlopCounts;
  for (const auto count : {&Self::singles, &Self::doubles, &Self::halves, &Self::tensor, &Self::tensorWork,
                           &Self::wgmmaWork, &Self::fp8MmaWork})
    this->*count += times * other.*count;
}

FlopCounts flopCountsOf(const ptx::Instruction& instruction, double runs, double lanes) {
  const std::string& opcode = instruction.opcode;
  if (opcode == "mma" || (opcode == "wmma" && instruction.has("mma"))) return tensorFlops(instruction, runs);
  if (opcode == "wgmma" && instruction.has("mma_async")) return tensorFlops(instruction, runs / kWarpsOfGroup);
  double flops = 0;
  if (opcode == "add" || opcode == "sub" || opcode == "mul") flops = lanes;
  if (opcode == "fma" || opcode == "mad") flops = 2 * lanes;
  if (flops == 0) return {};
  if (instruction.has("f32")) return {.singles = flops};
  if (instruction.has("f64")) return {.doubles = flops};
  if (instruction.has("f16") || instruction.has("bf16")) return {.halves = flops};
  if (instruction.has("f16x2") || instruction.has("bf16x2")) return {.halves = 2 * flops};
  return {};
}

}  // namespace warpdial::estimate
