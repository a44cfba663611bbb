#include "engine/debug/stepping_code.h"

#include "engine/trace/running_code.h"

namespace warpdial::debug {
namespace {

using trace::Flow;
using trace::Op;
using trace::OpOrigin;

bool targetsDebugger(std::string_view ptx) {
  const size_t start = ptx.find("\n.target");
  if (start == std::string_view::npos) return false;
  return ptx.substr(start, ptx.find('\n', start + 1) - start).find("debug") != std::string_view::npos;
}

void forEachRegisterIn(const ptx::Operand& operand, const auto& visit) {
  if (operand.kind == ptx::Operand::Kind::Register) visit(operand.name);
  if (operand.kind == ptx::Operand::Kind::Address) return;
  for (const ptx::Operand& part : operand.parts) forEachRegisterIn(part, visit);
}

uint8_t patienceOf(const trace::Code& code, const trace::Loop& loop) {
  constexpr uint8_t kOfWaitingLoop = 1;
  constexpr uint8_t kOfPollingLoop = 32;
  uint8_t patience = 0;
  for (const Op& op : std::span(code.ops).subspan(loop.head, loop.latch - loop.head)) {
    const bool reads = op.role == trace::Role::Loads || op.role == trace::Role::Updates;
    if (op.role == trace::Role::TestsPhase || (reads && code.accesses[op.target].waits)) return kOfWaitingLoop;
    if (reads && op.order.isStrong() && code.accesses[op.target].givesValue) patience = kOfPollingLoop;
  }
  return patience;
}

}  // namespace

SteppingCode::SteppingCode(const trace::Code& decoded, trace::CallMap calls, const CompiledKernel& kernel)
    : calls_(std::move(calls)), isDebugBuild_(targetsDebugger(kernel.ptx)), lines_(decoded.ops.size()) {
  for (const trace::InlinedCall& call : calls_.calls) {
    if (!tables_.contains(call.function)) tables_[call.function] = linesOf(*call.function, isDebugBuild_);
  }
  findLines(decoded);
  findLatches(decoded);
  findSegments(decoded);
  findRegisters(decoded);

  trace::Code code = decoded;
  for (Op& op : code.ops) op.line = lines_[op.position].line;
  std::vector<trace::Slot> kept;
  for (const auto& ofCall : registers_) {
    for (const auto& [name, named] : ofCall) kept.push_back(named.slot);
  }
  running_ = trace::forStepping(std::move(code), kept);
  auto slot = kept.begin();
  for (auto& ofCall : registers_) {
    for (auto& [name, named] : ofCall) named.slot = *slot++;
  }
}

const InstructionLine& SteppingCode::lineAt(OpOrigin origin) const {
  return tables_.at(calls_.calls[origin.call].function)[origin.instruction];
}

bool SteppingCode::isInSource(OpOrigin origin) const {
  return origin.instruction != OpOrigin::kNoInstruction && lineAt(origin).line != 0;
}

void SteppingCode::findLines(const trace::Code& code) {
  std::map<std::tuple<uint32_t, uint32_t, int>, uint32_t> statements;
  std::vector<OpLine> ofCallers(calls_.calls.size());  // For each call: the line that it is made on.
  const auto describe = [&](OpOrigin origin) {
    const InstructionLine& own = lineAt(origin);
    OpLine line = ofCallers[origin.call];
    line.isGlue = own.isGlue;
    line.startsVisit = own.startsVisit;
    if (own.line == 0) return line;
    line.line = own.line;
    line.isIncrement = own.isIncrement;
    line.depth = static_cast<uint8_t>(line.depth + own.depth + (origin.call == 0 ? 0 : 1));
    const auto next = static_cast<uint32_t>(statements.size() + 1);
    line.statement = statements.try_emplace({origin.call, own.scope, own.line}, next).first->second;
    return line;
  };
  for (size_t call = 1; call < ofCallers.size(); ++call)
    ofCallers[call] = describe({.call = calls_.calls[call].caller, .instruction = calls_.calls[call].callInstruction});
  for (const Op& op : code.ops) {
    const OpOrigin origin = calls_.origins[op.position];
    OpLine& line = lines_[op.position];
    if (origin.instruction != OpOrigin::kNoInstruction) {
      line = describe(origin);
      line.startsVisit &= op.starts == &calls_.calls[origin.call].function->instructions[origin.instruction];
      continue;
    }
    if (op.position > 0) line = lines_[op.position - 1];
    line.isGlue = true;
    line.startsVisit = false;
  }
}

void SteppingCode::findLatches(const trace::Code& code) {
  for (const trace::Loop& loop : code.loops) {
    lines_[loop.latch].isLatch = true;
    lines_[loop.latch].patience = patienceOf(code, loop);
  }
}

void SteppingCode::findSegments(const trace::Code& code) {
  const auto count = static_cast<uint32_t>(code.ops.size());
  std::vector<bool> starts(count + 1);
  for (const Op& op : code.ops) {
    const OpLine& line = lines_[op.position];
    if (op.flow == Flow::Branch) starts[op.target] = true;
    if (op.flow != Flow::Next) starts[op.position + 1] = true;
    if (op.position == 0) continue;
    const OpLine& before = lines_[op.position - 1];
    if (line.isLatch || op.flow == Flow::Unknown || line.statement != before.statement || line.isGlue != before.isGlue)
      starts[op.position] = true;
  }
  for (uint32_t at = 1; at < count; ++at) lines_[at].segment = lines_[at - 1].segment + (starts[at] ? 1 : 0);
  for (uint32_t at = count, end = count; at-- > 0;) {
    lines_[at].segmentEnd = end;
    if (starts[at]) end = at;
  }
}

/// A register that can be found needs a slot of its own, which makes the block slower and its snapshots larger.
void SteppingCode::findRegisters(const trace::Code& code) {
  registers_.resize(calls_.calls.size());
  std::vector<bool> hasLines(calls_.calls.size());
  for (const OpOrigin origin : calls_.origins) {
    if (isInSource(origin)) hasLines[origin.call] = true;
  }
  const bool hasVariables = std::ranges::any_of(calls_.calls, [](const trace::InlinedCall& call) {
    return std::ranges::any_of(call.registers, [](const auto& entry) { return holdsVariable(entry.first); });
  });
  for (const Op& op : code.ops) {
    const uint32_t call = calls_.origins[op.position].call;
    if (op.starts == nullptr || op.starts->operands.empty() || !hasLines[call]) continue;
    forEachRegisterIn(op.starts->operands[0], [&](const std::string& name) {
      const auto slot = calls_.calls[call].registers.find(name);
      if (slot == calls_.calls[call].registers.end() || (hasVariables && !holdsVariable(name))) return;
      NamedRegister& named = registers_[call][name];
      named.slot = slot->second;
      named.writers.push_back(op.position);
    });
  }
  for (trace::InlinedCall& call : calls_.calls) call.registers.clear();
}

uint32_t SteppingCode::skipGlue(uint32_t position) const {
  uint32_t at = position;
  // A loop may be all glue.
  for (size_t left = lines_.size(); left > 0 && lines_[at].isGlue; --left) {
    const Op& op = running_->ops[at];
    if (op.flow != Flow::Next && op.flow != Flow::Branch) return position;
    at = op.flow == Flow::Branch && op.guard == trace::kNoSlot ? op.target : at + 1;
  }
  return at;
}

const SteppingCode::NamedRegister* SteppingCode::findRegister(uint32_t call, const std::string& name) const {
  if (call >= registers_.size()) return nullptr;
  const auto found = registers_[call].find(name);
  if (found == registers_[call].end()) return nullptr;
  return &found->second;
}

std::vector<int> SteppingCode::linesWithCode() const {
  std::set<int> lines;
  for (const OpLine& line : lines_) {
    if (line.startsVisit) lines.insert(line.line);
  }
  return {lines.begin(), lines.end()};
}

}  // namespace warpdial::debug
