#include "engine/estimate/instructions.h"

#include <unordered_map>

namespace warpdial::estimate {
namespace {

using ptx::Instruction;
using ptx::Operand;

// Cycles until a result can be used. They are alike on all GPUs since Volta.
constexpr double kArithmeticCycles = 4.5;
constexpr double kSpecialCycles = 20;
constexpr double kSharedCycles = 26;
constexpr double kL1Cycles = 34;
constexpr double kBranchCycles = 12;
constexpr double kBarrierCycles = 30;
constexpr double kCyclesBetweenIssues = 1.5;

bool isAny(std::string_view opcode, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, opcode) != names.end();
}

bool hasAny(const Instruction& instruction, std::initializer_list<std::string_view> modifiers) {
  return std::ranges::any_of(modifiers, [&](std::string_view modifier) { return instruction.has(modifier); });
}

Pipes matrixPipes(const Instruction& instruction) {
  double products = 1;
  for (std::string shape : instruction.modifiers) {
    if (shape.size() < 6 || shape[0] != 'm' || std::isdigit(shape[1]) == 0) continue;
    std::ranges::replace_if(
        shape, [](char c) { return c > '9'; }, ' ');
    for (const std::string_view side : split(shape, ' '))
      products *= static_cast<double>(parseInteger(side).value_or(1));
  }
  if (instruction.has("tf32")) products *= 2;
  if (instruction.has("f64")) products *= 16;
  if (instruction.has("s32")) products /= 2;
  return {.issue = std::max(1.0, products / 2048), .tensor = products};
}

/// Divisions and roots are routines around one approximation.
Pipes routinePipes(const Instruction& instruction) {
  const bool byLiteral = instruction.operands.back().isLiteral();
  if (instruction.has("f64")) return {.issue = 16, .f64 = 9, .special = 1};
  if (hasAny(instruction, {"approx", "full"})) {
    if (instruction.has("ftz")) return {.issue = 1.5, .special = 1};
    return {.issue = 4, .special = 1};
  }
  if (instruction.has("f32")) return {.issue = 10, .f32 = 5, .special = 1};
  if (byLiteral) return {.issue = 4, .integer = 3};
  if (hasAny(instruction, {"s64", "u64"})) return {.issue = 70, .integer = 40, .special = 3};
  return {.issue = 18, .integer = 10, .special = 2};
}

Pipes conversionPipes(const Instruction& instruction) {
  if (instruction.has("f64")) return {.issue = 1, .special = 1};
  if (hasAny(instruction, {"f16", "bf16", "f16x2", "bf16x2"})) return {.issue = 1, .integer = 1};
  if (instruction.has("f32")) return {.issue = 1, .special = 1};
  return {.issue = 0.3, .integer = 0.3};
}

double latencyOf(const PathStep& step, const Pipes& pipes, double beyondL1Cycles) {
  const std::array<double, 4> byLevel{0, kSharedCycles, kL1Cycles, beyondL1Cycles};
  if (step.level != Level::None) return byLevel[static_cast<size_t>(step.level)] + 2 * step.passes;
  if (pipes.shuffles > 0 || pipes.tensor > 0) return kSharedCycles;
  const double cycles = kArithmeticCycles * (std::min(pipes.issue, 1 + pipes.issue / 2) + pipes.f64);
  if (pipes.special > 0) return cycles + kSpecialCycles;
  return cycles;
}

void forEachRegister(const Operand& operand, const auto& visit) {
  if (operand.kind == Operand::Kind::Register) visit(operand.name);
  for (const Operand& part : operand.parts) forEachRegister(part, visit);
}

}  // namespace

void Pipes::add(const Pipes& other, double times) {
  for (const auto pipe : {&Pipes::issue, &Pipes::f32, &Pipes::integer, &Pipes::f64, &Pipes::special, &Pipes::shuffles,
                          &Pipes::tensor, &Pipes::flops})
    this->*pipe += times * other.*pipe;
}

Pipes pipesOf(const Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  if (instruction.machineBytes == 0U || opcode == "cvta") return {};
  if (opcode == "mov" || hasAny(instruction, {"param", "const"})) return {.issue = 0.4};
  if (opcode == "mma" || (opcode == "wmma" && instruction.has("mma"))) return matrixPipes(instruction);
  if (isAny(opcode, {"shfl", "match", "redux"})) return {.issue = 1, .shuffles = 1};
  if (isAny(opcode, {"ld", "st", "atom", "red", "tex", "cp", "wmma", "ldmatrix", "bra", "bar", "barrier", "ret"}))
    return {.issue = 1};
  if (isAny(opcode, {"div", "rem", "rcp", "sqrt", "rsqrt", "ex2", "lg2", "sin", "cos", "tanh"}))
    return routinePipes(instruction);
  if (isAny(opcode, {"popc", "clz", "brev", "bfind"})) return {.issue = 1, .special = 1};
  if (opcode == "cvt") return conversionPipes(instruction);
  const bool multiplies = isAny(opcode, {"mul", "mad", "fma"});
  const bool isReal = hasAny(instruction, {"f32", "f16", "f16x2", "bf16", "bf16x2"});
  if (isAny(opcode, {"neg", "abs"}) && (isReal || instruction.has("f64"))) return {};
  if (instruction.has("f64") && opcode != "selp") return {.issue = 1, .f64 = 1};
  if (isReal && (multiplies || isAny(opcode, {"add", "sub"}))) {
    double flops = isAny(opcode, {"mad", "fma"}) ? 2 : 1;
    if (!instruction.has("f32")) flops = 0;
    return {.issue = 1, .f32 = 1, .flops = flops};
  }
  // ptxas folds pairs of integer operations into one, and gives sums to the multiplier too.
  double halves = 1;
  if (hasAny(instruction, {"s64", "u64", "b64"})) halves = multiplies ? 4 : 1.5;
  if (multiplies) return {.issue = halves, .f32 = 2 * halves};
  if (isAny(opcode, {"add", "sub", "shl"})) return {.issue = 0.8 * halves, .integer = 0.5 * halves};
  return {.issue = 0.8 * halves, .integer = 0.8 * halves};
}

double pathCycles(std::span<const PathStep> steps, double beyondL1Cycles) {
  std::unordered_map<std::string_view, double> ready;
  std::unordered_map<const Instruction*, Pipes> known;
  double opened = 0;  // When the last branch was passed.
  double latest = 0;
  double issued = 0;
  double copied = 0;
  const Instruction* loop = nullptr;
  std::array<double, 2> stored{};  // To global and to shared memory: a later load may not overtake it.
  for (const PathStep& step : steps) {
    const Instruction& instruction = *step.instruction;
    const auto [entry, added] = known.try_emplace(&instruction);
    if (added) entry->second = pipesOf(instruction);
    const auto& operands = instruction.operands;
    size_t results = 0;
    if (!operands.empty() && operands[0].kind != Operand::Kind::Address) results = 1;
    double start = opened;
    const auto await = [&](const std::string& name) { start = std::max(start, ready[name]); };
    for (size_t i = results; i < operands.size(); ++i) forEachRegister(operands[i], await);
    if (instruction.guard) forEachRegister(*instruction.guard, await);
    double& store = stored[step.level == Level::Shared ? 1 : 0];
    if (step.level != Level::None && !instruction.has("nc")) start = std::max(start, store);
    if (instruction.opcode == "st") store = start;
    const double done = start + latencyOf(step, entry->second, beyondL1Cycles);
    if (instruction.opcode == "cp" && step.level != Level::None) copied = start + beyondL1Cycles;
    if (instruction.opcode == "cp" && hasAny(instruction, {"wait_all", "wait_group"})) start = std::max(start, copied);
    if (results > 0) forEachRegister(operands[0], [&](const std::string& name) { ready[name] = done; });
    latest = std::max(latest, start);
    issued += kCyclesBetweenIssues * entry->second.issue;
    if (isAny(instruction.opcode, {"st", "atom", "red"})) loop = nullptr;
    if (!isAny(instruction.opcode, {"bra", "bar", "barrier"})) continue;
    // ptxas unrolls a plain loop further, so that the loads of two turns overlap.
    const bool isBranch = instruction.opcode == "bra";
    const bool loopsAgain = loop == &instruction;
    loop = nullptr;
    if (loopsAgain) continue;
    if (isBranch) loop = &instruction;
    opened = std::max(latest, opened + std::exchange(issued, 0));
    opened += isBranch ? kBranchCycles : kBarrierCycles;
  }
  return std::max(latest, opened + issued);
}

}  // namespace warpdial::estimate
