#include "engine/analysis/code_advice.h"

#include <fmt/ranges.h>

#include <unordered_map>

#include "engine/analysis/stack_arrays.h"

namespace warpdial {
namespace {

using IssueCounts = std::unordered_map<const ptx::Instruction*, uint64_t>;
using CountsByLine = std::map<int, uint64_t>;

/// Fewer doubles than one instruction in this many cost little, even where each takes 64 times as long as a float.
constexpr uint64_t kNegligibleShare = 1000;
/// 2^-64 × π/2. A product with it is the only double in CUDA's float functions: the last step in reducing a huge angle.
constexpr uint64_t kAngleScale = 0x3BF9'21FB'5444'2D19;

IssueCounts issueCountsOf(const TraceReport& report) {
  IssueCounts counts;
  for (const auto& [instruction, count] : report.issued) counts[instruction] += count;
  return counts;
}

/// A finding on the busiest of the lines, with the others merged into it. Its message is still to be written.
Finding onBusiestLine(FindingKind kind, const CountsByLine& lines) {
  Finding finding{.kind = kind, .line = std::ranges::max_element(lines, {}, &CountsByLine::value_type::second)->first};
  for (const auto& [line, count] : lines) {
    if (line != finding.line) finding.moreLines.push_back(line);
  }
  return finding;
}

/// "line 5", or "lines 5, 7 and 9".
std::string describeLines(const Finding& finding) {
  constexpr size_t kMostNamed = 6;
  std::vector<int> lines = finding.lines();
  if (lines.size() == 1) return fmt::format("line {}", lines[0]);
  if (lines.size() > kMostNamed) return fmt::format("line {} and {} others", finding.line, lines.size() - 1);
  const int last = lines.back();
  lines.pop_back();
  return fmt::format("lines {} and {}", fmt::join(lines, ", "), last);
}

bool isDoubleArithmetic(const ptx::Instruction& instruction) {
  constexpr std::array<std::string_view, 15> kOpcodes{"abs", "neg",  "add",   "sub", "mul", "fma",  "mad", "div",
                                                      "rcp", "sqrt", "rsqrt", "min", "max", "setp", "set"};
  if (!instruction.has("f64")) return false;
  if (instruction.opcode == "cvt") return std::ranges::count(instruction.modifiers, "f64") == 2;  // floor and its like.
  const bool reducesAngle = std::ranges::count(instruction.operands, kAngleScale, &ptx::Operand::bits) > 0;
  return std::ranges::count(kOpcodes, instruction.opcode) > 0 && !reducesAngle;
}

bool convertsBetweenFloatAndDouble(const ptx::Instruction& instruction) {
  return instruction.opcode == "cvt" && instruction.has("f64") && instruction.has("f32");
}

/// The lines that compute in double on what is, or becomes, a float. A conversion alone, as for printf, is not enough,
/// and nor is arithmetic on integers, as in `ceil(n / 2.0)`.
CountsByLine linesThatPromoteFloats(const ptx::Function& function, const IssueCounts& counts) {
  std::set<std::string_view> converted;  // The registers on either side of a conversion.
  std::set<int> converting;
  std::set<int> printing;
  for (const ptx::Instruction& instruction : function.instructions) {
    if (instruction.opcode == "call" && std::ranges::count(instruction.operands, "vprintf", &ptx::Operand::name) > 0)
      printing.insert(instruction.line);
    if (!convertsBetweenFloatAndDouble(instruction)) continue;
    converting.insert(instruction.line);
    for (const ptx::Operand& operand : instruction.operands) converted.insert(operand.name);
  }
  const auto isConverted = [&](const ptx::Operand& operand) {
    return operand.kind == ptx::Operand::Kind::Register && converted.contains(operand.name);
  };
  CountsByLine lines;
  for (const ptx::Instruction& instruction : function.instructions) {
    const auto count = counts.find(&instruction);
    const int line = instruction.line;
    if (count == counts.end() || line == 0 || printing.contains(line) || !isDoubleArithmetic(instruction)) continue;
    if (converting.contains(line) || std::ranges::any_of(instruction.operands, isConverted))
      lines[line] += count->second;
  }
  return lines;
}

std::optional<Finding> adviseOnDoubles(const CompiledKernel& kernel, const TraceReport& report) {
  if (!kernel.namesNoDouble) return std::nullopt;
  uint64_t all = 0;
  uint64_t doubles = 0;
  for (const auto& [instruction, count] : report.issued) {
    all += count;
    if (isDoubleArithmetic(*instruction) || convertsBetweenFloatAndDouble(*instruction)) doubles += count;
  }
  if (doubles * kNegligibleShare <= all) return std::nullopt;
  const IssueCounts counts = issueCountsOf(report);
  CountsByLine lines;
  for (const ptx::Function& function : kernel.module.functions) {
    for (const auto& [line, count] : linesThatPromoteFloats(function, counts)) lines[line] += count;
  }
  if (lines.empty()) return std::nullopt;
  Finding finding = onBusiestLine(FindingKind::DoublePrecision, lines);
  finding.message = fmt::format(
      "Floats are computed in double precision on {}: {} of the {} traced PTX instructions work on doubles, which many "
      "GPUs "
      "run 32 or 64 times slower. A literal with no f, a constant such as M_PI, or an integer given to pow or sqrt "
      "makes "
      "a whole expression double. Write 0.5f, float(M_PI) and powf.",
      describeLines(finding), grouped(doubles), grouped(all));
  return finding;
}

void noteMentions(const ptx::Operand& operand, size_t at,
                  std::unordered_map<std::string_view, std::pair<size_t, size_t>>& spans) {
  if (operand.kind == ptx::Operand::Kind::Register) spans.try_emplace(operand.name, at, at).first->second.second = at;
  for (const ptx::Operand& part : operand.parts) noteMentions(part, at, spans);
}

/// Spills are not in the PTX, so they have no line. This is the line that ran with the most values live, where a value
/// lives from its register's first mention to its last. Among those within a tenth of the most it is the one that ran
/// most, since a value or two more may come only from where the compiler has moved an instruction. 0 if none ran.
int lineOfMostLiveValues(const ptx::Function& function, const IssueCounts& counts) {
  std::unordered_map<std::string_view, std::pair<size_t, size_t>> spans;
  for (size_t at = 0; at < function.instructions.size(); ++at) {
    for (const ptx::Operand& operand : function.instructions[at].operands) noteMentions(operand, at, spans);
  }
  std::vector<int> changes(function.instructions.size());
  for (const auto& [name, span] : spans) {
    ++changes[span.first];
    --changes[span.second];
  }
  std::map<int, std::pair<int, uint64_t>> peaks;  // By line: the most values live, and the instructions run.
  int live = 0;
  int mostLive = 0;
  for (size_t at = 0; at < changes.size(); ++at) {
    live += changes[at];
    const ptx::Instruction& instruction = function.instructions[at];
    const auto count = counts.find(&instruction);
    if (instruction.line == 0 || count == counts.end()) continue;
    auto& [lineLive, lineRuns] = peaks[instruction.line];
    lineLive = std::max(lineLive, live);
    lineRuns += count->second;
    mostLive = std::max(mostLive, live);
  }
  int line = 0;
  uint64_t mostRuns = 0;
  for (const auto& [number, peak] : peaks) {
    if (10 * peak.first < 9 * mostLive || peak.second <= mostRuns) continue;
    mostRuns = peak.second;
    line = number;
  }
  return line;
}

std::optional<Finding> adviseOnSpills(const CompiledKernel& kernel, const IssueCounts& counts) {
  const KernelResources& resources = kernel.resources;
  if (resources.spillBytes == 0) return std::nullopt;
  const int line = lineOfMostLiveValues(kernel.entry(), counts);
  if (line == 0) return std::nullopt;
  std::string_view remedy = "Keep fewer values at once, or raise any limit that -maxrregcount sets.";
  if (kernel.entry().maxBlock)
    remedy = "Keep fewer values at once, or ask for fewer threads or blocks in __launch_bounds__.";
  return Finding{.kind = FindingKind::LocalMemory,
                 .line = line,
                 .message = fmt::format(
                     "The kernel needs more than the {} registers that it gets, so it spills to local memory: "
                     "ptxas counts {} bytes of spill stores for each thread. The most values are live near line {}. {}",
                     resources.registers, resources.spillBytes, line, remedy)};
}

CountsByLine linesThatRan(const std::vector<const ptx::Instruction*>& instructions, const IssueCounts& counts) {
  CountsByLine lines;
  for (const ptx::Instruction* instruction : instructions) {
    const auto count = counts.find(instruction);
    if (count != counts.end() && instruction->line != 0) lines[instruction->line] += count->second;
  }
  return lines;
}

std::optional<Finding> adviseOnArrays(const CompiledKernel& kernel, const IssueCounts& counts) {
  const StackArrayUses uses = findStackArrayUses(kernel);
  // Loads come first, since a loop that only fills an array is seldom the reason that it has an address.
  CountsByLine lines = linesThatRan(uses.indexedLoads, counts);
  if (lines.empty()) lines = linesThatRan(uses.indexedStores, counts);
  const bool isIndexed = !lines.empty();
  if (!isIndexed) lines = linesThatRan(uses.passed, counts);
  if (lines.empty()) return std::nullopt;
  Finding finding = onBusiestLine(FindingKind::LocalMemory, lines);
  std::string_view cause = "it is passed to a function that is not inlined";
  std::string_view remedy = "Let that function be inlined.";
  if (isIndexed) {
    cause = "its index is known only at run time";
    remedy = "Unroll the loops until every index is a constant, or move the array to shared memory.";
  }
  finding.message = fmt::format(
      "An array is kept in local memory, not in registers, because on {} {}. Each thread's stack takes {} bytes. {}",
      describeLines(finding), cause, kernel.resources.stackBytes, remedy);
  return finding;
}

}  // namespace

std::vector<Finding> adviseOnCode(const CompiledKernel& kernel, const TraceReport& report) {
  std::vector<Finding> findings;
  if (auto finding = adviseOnDoubles(kernel, report)) findings.push_back(std::move(*finding));
  if (kernel.resources.stackBytes == 0 && kernel.resources.spillBytes == 0) return findings;
  const IssueCounts counts = issueCountsOf(report);
  if (auto finding = adviseOnSpills(kernel, counts)) findings.push_back(std::move(*finding));
  if (auto finding = adviseOnArrays(kernel, counts)) findings.push_back(std::move(*finding));
  return findings;
}

}  // namespace warpdial
