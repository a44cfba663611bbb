#include "engine/program/simulated_gpu.h"

#include "engine/analysis/cluster_limits.h"
#include "engine/analysis/limits.h"
#include "engine/base/error.h"
#include "engine/program/launcher.h"
#include "engine/program/memory_calls.h"
#include "engine/program/messages.h"
#include "engine/program/refusals.h"

namespace warpdial {
namespace {

using protocol::Done;

/// The other half is left to the program itself and to the checks.
uint64_t capacityFor(const Profile& profile) { return std::min(profile.freeBytes, physicalMemoryBytes() / 2); }

int targetOfPtx(std::string_view ptx) {
  constexpr std::string_view kBefore = ".target sm_";
  ptx.remove_prefix(std::min(ptx.size(), ptx.find(kBefore) + kBefore.size()));
  return static_cast<int>(parseInteger(ptx.substr(0, ptx.find_first_not_of("0123456789"))).value_or(0));
}

class SimulatedGpu {
 public:
  SimulatedGpu(const ProgramRequest& request, Compiler& compiler, RunLog& log)
      : profile_(request.profile),
        log_(log),
        allocations_(capacityFor(profile_)),
        code_(profile_.compiledFor(), compiler),
        variables_(allocations_, code_),
        memory_(allocations_, request, log),
        launcher_(allocations_, variables_, code_, request, log) {}

  template <typename Call>
  Call::Reply reply(const Call& call) {
    if constexpr (requires { memory_.answer(call); }) {
      return memory_.answer(call);
    } else if constexpr (requires { launcher_.answer(call); }) {
      return launcher_.answer(call);
    } else {
      return answer(call);
    }
  }

 private:
  protocol::Welcome answer(const protocol::Hello& call) {
    if (call.version != protocol::kVersion) fail("it was built by another version of Warpdial, so build it again");
    protocol::Welcome welcome{.profile = profile_, .memoryFile = allocations_.memoryFile()};
    if (profile_.rates) welcome.megahertz = profile_.rates->megahertz;
    return welcome;
  }

  uint32_t answer(const protocol::AddSite& call) { return log_.addSite(call.site); }
  uint64_t answer(const protocol::FreeMemory& /*call*/) { return allocations_.freeBytes(); }

  Done answer(const protocol::Reset& /*call*/) {
    std::vector<Allocation*> inUse;
    for (auto& [address, allocation] : allocations_.all()) {
      if (!allocation.isCudas && !allocation.buffer.freed) inUse.push_back(&allocation);
    }
    for (Allocation* allocation : inUse) allocations_.release(*allocation, 0);
    variables_.reset();
    return {};
  }

  uint32_t answer(const protocol::LoadModule& call) {
    RegisteredModule registered{.object = call.object,
                                .wrapperOffset = call.wrapperOffset,
                                .ordinal = call.ordinal,
                                .kernels = call.kernels,
                                .variables = call.variables};
    const uint32_t module = code_.add(registered);
    for (const std::string& name : call.managedVariables) variables_.markManaged(module, name);
    return module;
  }

  uint32_t answer(const protocol::LoadScriptKernel& call) {
    return code_.addScriptKernel(call.ptx, call.path, call.compiler);
  }

  protocol::Allocation answer(const protocol::FindVariable& call) {
    const Allocation* variable = variables_.find(call.module, call.name);
    if (variable == nullptr) return {.status = protocol::Status::InvalidSymbol};
    return factsOf(*variable);
  }

  const CompiledKernel& kernel(uint32_t module, const std::string& name) {
    return *code_.kernel(module, name, log_.stopToken()).compiled;
  }

  protocol::KernelFacts answer(const protocol::DescribeKernel& call) {
    const CompiledKernel& compiled = kernel(call.module, call.kernel);
    protocol::KernelFacts facts{.registers = compiled.resources.registers,
                                .staticSharedBytes = compiled.resources.staticSharedBytes,
                                .localBytes = compiled.resources.stackBytes,
                                .mostThreads = mostThreads(compiled, profile_),
                                .architecture = targetOfPtx(compiled.ptx)};
    const ptx::Function& entry = compiled.entry();
    if (const auto cluster = entry.requiredCluster) facts.requiredCluster = {cluster->x, cluster->y, cluster->z};
    facts.needsCluster = entry.needsCluster;
    for (const Parameter& parameter : compiled.parameters)
      facts.parameters.push_back({static_cast<uint32_t>(parameter.offset), static_cast<uint32_t>(parameter.bytes)});
    for (const Symbol& symbol : compiled.symbols) {
      if (symbol.isConstant) facts.constantBytes += symbol.layout.bytes;
    }
    return facts;
  }

  uint32_t answer(const protocol::CountBlocks& call) {
    const CompiledKernel& compiled = kernel(call.module, call.kernel);
    if (call.threads == 0 || std::cmp_greater(call.threads, profile_.maxThreadsPerBlock) ||
        call.sharedBytes > profile_.sharedBytesPerBlock)
      return 0;
    return computeOccupancy(profile_, compiled.resources, {.block = {call.threads}, .sharedBytes = call.sharedBytes})
        .blocksPerSm;
  }

  uint32_t answer(const protocol::CountClusters& call) {
    const Launch launch = launchOf(call.shape);
    const Occupancy occupancy =
        computeOccupancy(profile_, kernel(call.shape.module, call.shape.kernel).resources, launch);
    return residentClusters(profile_, occupancy.blocksPerSm, std::max<unsigned>(launch.cluster.count(), 1));
  }

  Done answer(const protocol::ErrorWasSeen& /*call*/) {
    log_.noteErrorWasSeen();
    return {};
  }

  Done answer(const protocol::Report& call) {
    const auto* const kind = std::ranges::find(kFindingKinds, call.kind, &FindingKindInfo::name);
    if (kind == kFindingKinds.end()) fail("it reported a finding of an unknown kind, '{:.40}'", call.kind);
    log_.addFinding(call.site, kind->kind, call.message);
    return {};
  }

  Done answer(const protocol::Note& call) {
    log_.addNote(call.text);
    return {};
  }

  Done answer(const protocol::Lack& call) {
    std::string where = log_.describeSite(call.site, 0);
    if (!where.empty()) where.insert(0, " on ");
    log_.requestEnd(ProgramRun::Ending::Lacking,
                    fmt::format("was stopped{}: it needs {}, which Warpdial cannot simulate", where, call.what));
    return {};
  }

  static Done answer(const protocol::Refuse& call) { throw Error(call.text); }

  const Profile& profile_;
  RunLog& log_;
  Allocations allocations_;
  ProgramCode code_;
  Variables variables_;
  MemoryCalls memory_;
  Launcher launcher_;
};

}  // namespace

void serveSimulatedGpu(const Channel& channel, const ProgramRequest& request, Compiler& compiler, RunLog& log) {
  SimulatedGpu gpu(request, compiler, log);
  while (std::optional<std::string> message = channel.receive()) {
    log.beginCall();
    const auto call = protocol::decode<protocol::Request>(std::move(*message));
    const std::string reply = std::visit([&](const auto& one) { return protocol::encode(gpu.reply(one)); }, call);
    log.endCall();
    if (log.stopToken().stop_requested() || !channel.send(reply)) return;
  }
}

}  // namespace warpdial
