#include "tests/support/arithmetic_kernels.h"

#include <fmt/format.h>

#include <cstring>
#include <mutex>
#include <set>

#include "engine/analysis/report.h"
#include "engine/compile/diagnostics.h"
#include "engine/compile/tools.h"
#include "engine/trace/device_memory.h"
#include "tests/support/arithmetic_inputs.h"

namespace warpdial::testing {
namespace {

constexpr size_t kNotFound = std::string::npos;
constexpr uint64_t kColumnBytes = sizeof(uint64_t) * kArithmeticThreads;
constexpr uint64_t kCellBytes = 32;
constexpr uint64_t kParameterBits = 0x8182838485868788;

/// Each block is one warp. A thread has a cell of 32 bytes in each space, and a place in each column of the tables.
constexpr std::string_view kKernelStart = R"(.version 8.3
.target sm_90
.address_size 64
.const .align 8 .b64 constBits = 0x8182838485868788;
.visible .entry run(.param .u64 results, .param .u64 inputs, .param .u64 cells, .param .u64 paramBits) {
.shared .align 32 .b8 sharedCells[1024];
.local .align 32 .b8 localCells[32];
.reg .b32 lane, block, thread;
.reg .b64 ownResult, ownInput, warpInput, globalCell, warpCells, sharedCell, localCell;
mov.u32 lane, %tid.x; mov.u32 block, %ctaid.x; mad.lo.u32 thread, block, 32, lane;
ld.param.u64 ownResult, [results]; mad.wide.u32 ownResult, thread, 8, ownResult;
ld.param.u64 warpInput, [inputs]; mad.wide.u32 ownInput, thread, 8, warpInput;
mad.wide.u32 warpInput, block, 128, warpInput;
ld.param.u64 warpCells, [cells]; mad.wide.u32 globalCell, thread, 32, warpCells;
mad.wide.u32 warpCells, block, 1024, warpCells;
mov.u64 sharedCell, sharedCells; mad.wide.u32 sharedCell, lane, 32, sharedCell;
mov.u64 localCell, localCells;
)";

constexpr std::string_view kScratchRegisters =
    ".reg .b64 A<2>, all, one; .reg .b32 a<8>, b<8>, d<8>; .reg .b16 h<4>; .reg .b8 c<4>; .reg .pred p<2>; ";

void expandChoices(const std::string& pattern, int group, Forms& forms) {
  const size_t open = pattern.find('(');
  if (open == kNotFound) {
    forms.push_back(pattern);
    return;
  }
  const size_t close = pattern.find(')', open);
  for (const std::string_view choice : split(std::string_view(pattern).substr(open + 1, close - open - 1), '/')) {
    const std::string rest = replaceAll(pattern.substr(close + 1), fmt::format("${}", group), choice);
    expandChoices(fmt::format("{}{}{}", pattern.substr(0, open), choice, rest), group + 1, forms);
  }
}

/// "{2*in.b32}" becomes "{in.b32, in.b32}", and "{2*a}" becomes "{a0, a1}".
std::string withoutRepeats(std::string form) {
  for (size_t at = form.find('{'); at != kNotFound; at = form.find('{', at + 1)) {
    if (form[at + 2] != '*') continue;
    const size_t end = form.find('}', at);
    std::vector<std::string> items(form[at + 1] - '0', form.substr(at + 3, end - at - 3));
    for (size_t i = 0; i < items.size(); ++i) {
      if (items[i].size() == 1) items[i] += std::to_string(i);
    }
    form.replace(at + 1, end - at - 1, join(items, ", "));
  }
  return form;
}

/// An operand such as "in.f32", "in64.f32", "table.f32" or "out.f32".
struct Placeholder {
  std::string role;
  std::string kind;
  std::string name;  ///< Of the register that takes its place.

  unsigned bits() const {
    if (role == "in64" || role == "table") return 64;
    return registerBitsOf(kind);
  }
};

struct ParsedForm {
  std::string instructions;
  std::vector<Placeholder> inputs;
  std::vector<Placeholder> outputs;
};

ParsedForm parseForm(const std::string& form) {
  const std::string text = withoutRepeats(form);
  ParsedForm parsed;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find_first_of(" ,;{}[]|!@+-", at), text.size());
    std::string word = text.substr(at, end - at);
    const std::string role = word.substr(0, word.find('.'));
    if (role == "in" || role == "in64" || role == "table" || role == "out") {
      auto& list = role == "out" ? parsed.outputs : parsed.inputs;
      const std::string name = fmt::format("{}_{}", role, list.size());
      const size_t selector = std::min(word.find('.', role.size() + 1), word.size());  // As in "in.b32.h1".
      list.push_back({.role = role, .kind = word.substr(role.size() + 1, selector - role.size() - 1), .name = name});
      word.replace(0, selector, name);
    }
    parsed.instructions += word + text.substr(end, 1);
    at = end + 1;
  }
  return parsed;
}

const std::vector<uint64_t>& columnOf(const std::string& kind, unsigned position) {
  static std::mutex mutex;
  static std::map<std::pair<std::string, unsigned>, std::vector<uint64_t>> columns;
  const std::scoped_lock lock(mutex);
  std::vector<uint64_t>& column = columns[{kind, position}];
  if (column.empty()) column = arithmeticInputs(kind, position);
  return column;
}

/// The columns of inputs that one kernel reads.
class InputTable {
 public:
  uint64_t offsetOf(const std::string& kind, unsigned position) {
    const auto [entry, added] = offsets_.try_emplace({kind, position}, bytes_.size());
    if (added) bytes_.append(reinterpret_cast<const char*>(columnOf(kind, position).data()), kColumnBytes);
    return entry->second;
  }
  const std::string& bytes() const { return bytes_; }

 private:
  std::map<std::pair<std::string, unsigned>, uint64_t> offsets_;
  std::string bytes_ = std::string(kColumnBytes, '\0');  // No buffer may be empty.
};

std::string declaration(const Placeholder& operand) {
  if (operand.bits() == 1) return fmt::format(".reg .pred {}; ", operand.name);
  return fmt::format(".reg .b{} {}; ", operand.bits(), operand.name);
}

/// A narrow input is unpacked with `mov`, which on the tracer leaves the noise above it in its register.
std::string loadInput(const Placeholder& input, uint64_t offset) {
  if (input.role == "table") return fmt::format("add.u64 {}, warpInput, {}; ", input.name, offset);
  const std::string load = fmt::format("ld.global.b64 one, [ownInput+{}]; ", offset);
  switch (input.bits()) {
    case 1: return load + fmt::format("and.b64 one, one, 1; setp.ne.b64 {}, one, 0; ", input.name);
    case 16: return load + fmt::format("mov.b64 {{{}, _, _, _}}, one; ", input.name);
    case 32: return load + fmt::format("mov.b64 {{{}, _}}, one; ", input.name);
    default: return load + fmt::format("mov.b64 {}, one; ", input.name);
  }
}

/// The factor is odd, so a change in any one result changes the sum. A form's only result is stored as it is.
std::string foldOutput(const Placeholder& output) {
  std::string widen = fmt::format("cvt.u64.u{} one, {}; ", output.bits(), output.name);
  if (output.bits() == 1) widen = fmt::format("selp.b64 one, 1, 0, {}; ", output.name);
  return widen + "mad.lo.u64 all, all, 0x100000001, one; ";
}

/// No form may see what an earlier one left in the cells.
std::string clearCells(const std::string& form) {
  std::string text;
  for (const std::string space : {"global", "shared", "local"}) {
    if (form.find(space + "Cell") == kNotFound) continue;
    text += "bar.warp.sync -1; ";
    for (const int offset : {0, 16}) text += fmt::format("st.{0}.v2.b64 [{0}Cell+{1}], {{0, 0}}; ", space, offset);
    text += "bar.warp.sync -1; ";
  }
  return text;
}

/// A form takes one line, so that the line of an error names it.
std::string lineOfPtx(const std::string& form, size_t index, InputTable& table) {
  const ParsedForm parsed = parseForm(form);
  std::string line = fmt::format("{{ {}", kScratchRegisters);
  for (const Placeholder& output : parsed.outputs) line += declaration(output);
  for (unsigned position = 0; const Placeholder& input : parsed.inputs)
    line += declaration(input) + loadInput(input, table.offsetOf(input.kind, position++));
  line += clearCells(form) + parsed.instructions + "; mov.b64 all, 0; ";
  for (const Placeholder& output : parsed.outputs) line += foldOutput(output);
  return line + fmt::format("st.global.b64 [ownResult+{}], all; }}\n", index * kColumnBytes);
}

Buffer wordBuffer(const std::string& name, uint64_t bytes) {
  return {.name = name, .rule = {.type = ElementType::U64, .fill = Fill::Zeros, .count = bytes / sizeof(uint64_t)}};
}

/// The three buffers' addresses, and then `paramBits`.
ArgumentBytes formArguments() {
  ArgumentBytes arguments{.bytes = std::vector<std::byte>(32)};
  for (size_t i = 0; i < 3; ++i) arguments.pointers.push_back({.at = 8 * i, .target = {.buffer = i}});
  std::memcpy(&arguments.bytes[24], &kParameterBits, sizeof kParameterBits);
  return arguments;
}

/// The forms on whose lines ptxas found no error.
Forms withoutIllegal(const Forms& forms, const CompileError& error) {
  const auto firstLine = static_cast<int>(std::ranges::count(kKernelStart, '\n')) + 1;
  Forms legal;
  for (int line = firstLine; const std::string& form : forms) {
    if (std::ranges::count(error.diagnostics(), line++, &Diagnostic::line) == 0) legal.push_back(form);
  }
  return legal;
}

}  // namespace

Forms expandPatterns(std::string_view patterns) {
  Forms forms;
  for (const std::string_view line : split(patterns, '\n')) {
    if (!line.empty() && !line.starts_with('#')) expandChoices(std::string(line), 1, forms);
  }
  std::set<std::string> seen;
  std::erase_if(forms, [&](const std::string& form) { return !seen.insert(form).second; });
  return forms;
}

const std::vector<uint64_t>& inputsOf(const std::string& form, unsigned position) {
  static const std::vector<uint64_t> kNone(kArithmeticThreads);
  const ParsedForm parsed = parseForm(form);
  if (position >= parsed.inputs.size()) return kNone;
  return columnOf(parsed.inputs[position].kind, position);
}

FormKernel::FormKernel(Forms forms) : forms_(std::move(forms)) {
  const auto kernel = std::make_shared<CompiledKernel>();
  InputTable table;
  kernel->ptx = kKernelStart;
  for (size_t i = 0; i < forms_.size(); ++i) kernel->ptx += lineOfPtx(forms_[i], i, table);
  kernel->ptx += "ret;\n}\n";
  kernel->module = ptx::parse(kernel->ptx, {});
  kernel->name = kernel->entryName = "run";
  for (uint64_t i = 0; i < 4; ++i) kernel->parameters.push_back({.offset = 8 * i, .bytes = 8});
  kernels_ = {kernel};

  experiment_.modules.push_back({.fileName = "forms.ptx", .source = kernel->ptx, .language = Language::Ptx});
  experiment_.buffers = {wordBuffer("results", std::max<size_t>(forms_.size(), 1) * kColumnBytes),
                         wordBuffer("inputs", table.bytes().size()),
                         wordBuffer("cells", kCellBytes * kArithmeticThreads)};
  experiment_.buffers[1].contents = makeBlob(table.bytes());
  LaunchStep step{.kernel = kernel->name, .arguments = formArguments()};
  step.launch = {.grid = {kArithmeticThreads / kWarpSize}, .block = {kWarpSize}};
  experiment_.steps.emplace_back(std::move(step));
}

FormKernel FormKernel::assembled(Forms forms, int architecture) {
  // ptxas stops at a syntax error, and at the end of any pass that found others, so this can take several tries.
  while (true) {
    FormKernel candidate(forms);
    try {
      const auto kernel = std::make_shared<CompiledKernel>(*candidate.kernels_[0]);
      kernel->cubin = runPtxas(candidate.experiment_.modules[0], architecture).cubin;
      kernel->key = contentHash(kernel->cubin);
      candidate.kernels_ = {kernel};
      return candidate;
    } catch (const CompileError& error) {
      forms = withoutIllegal(forms, error);
      if (forms.size() == candidate.forms_.size()) throw;
    }
  }
}

std::vector<FormResults> FormKernel::resultsIn(std::span<const std::byte> output) const {
  std::vector<FormResults> results(forms_.size(), FormResults(kArithmeticThreads));
  for (size_t i = 0; i < results.size(); ++i) std::memcpy(results[i].data(), &output[i * kColumnBytes], kColumnBytes);
  return results;
}

std::vector<FormResults> FormKernel::trace() const {
  const TraceReport report =
      traceAndAnalyse(job(), {.allBlocks = true, .keepBuffers = true, .threads = 1, .checksGlobalMemory = false});
  if (report.hasError()) fail("{}", report.findings[0].message);
  if (report.truncated) fail("a block was cut short");
  std::vector<std::byte> output(experiment_.buffers[0].bytes());
  report.memory->global(0).read(0, output);
  return resultsIn(output);
}

std::vector<Forms> inBatches(const Forms& forms) {
  constexpr size_t kFormsInKernel = 64;
  std::vector<Forms> batches;
  for (size_t i = 0; i < forms.size(); ++i) {
    if (i % kFormsInKernel == 0) batches.emplace_back();
    batches.back().push_back(forms[i]);
  }
  return batches;
}

}  // namespace warpdial::testing
