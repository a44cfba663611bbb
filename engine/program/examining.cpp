#include "engine/program/examining.h"

#include "engine/analysis/limits.h"
#include "engine/base/error.h"
#include "engine/experiment/tensor_map.h"

namespace warpdial {
namespace {

/// What a report needs of a plan: no data, no source, and no buffer.
Plan outlineOf(const Plan& plan) {
  Plan outline{.manifest = plan.manifest,
               .profile = plan.profile,
               .kernels = plan.kernels,
               .kernel = plan.kernel,
               .occupancy = plan.occupancy};
  outline.settings.knobs = plan.settings.knobs;
  const Program& module = plan.program();
  outline.experiment.modules = {
      {.fileName = module.fileName, .language = module.language, .compiler = module.compiler}};
  outline.experiment.steps = {LaunchStep{.kernel = plan.experiment.shown().kernel, .launch = plan.launch()}};
  return outline;
}

TraceReport totalsOf(const TraceReport& report) {
  constexpr size_t kMostPrintedBytes = 1024;
  TraceReport totals;
  for (const AccessSummary& access : report.accesses)
    totals.accesses.emplace_back(access).kept = std::vector<KeptRequest>();
  totals.bulk = report.bulk;
  totals.findings = report.findings;
  totals.tracedBlocks = report.tracedBlocks;
  totals.truncated = report.truncated;
  totals.unfollowed = report.unfollowed;
  totals.mergedLines = report.mergedLines;
  totals.work = report.work;
  if (report.printed.size() <= kMostPrintedBytes) totals.printed = report.printed;
  return totals;
}

}  // namespace

void nameBuffers(std::span<const Parameter> parameters, std::span<Buffer> buffers,
                 const std::function<std::optional<size_t>(uint64_t offset)>& bufferAt) {
  std::set<size_t> named;
  std::set<std::string> taken;
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].place == Place::Variable && named.insert(i).second) taken.insert(buffers[i].name);
  }
  const auto rename = [&](Buffer& buffer, const std::string& name) {
    buffer.name = name;
    for (int copy = 2; !taken.insert(buffer.name).second; ++copy) buffer.name = fmt::format("{}_{}", name, copy);
  };
  for (const Parameter& parameter : parameters) {
    for (const Parameter& leaf : parameter.leaves()) {
      // A tensor map starts with its address.
      if (leaf.bytes != sizeof(uint64_t) && leaf.bytes != TensorMap::kBytes) continue;
      const std::optional<size_t> index = bufferAt(leaf.offset);
      if (!index || !named.insert(*index).second) continue;
      Buffer& buffer = buffers[*index];
      // A parameter with no name is known by its position.
      rename(buffer, parseInteger(leaf.name.substr(0, 1)) ? "argument" + leaf.name : leaf.name);
      const uint64_t bytes = buffer.bytes();
      if (leaf.kind != Parameter::Kind::Pointer || bytes % elementBytes(leaf.element) != 0) continue;
      buffer.rule.type = leaf.element;
      buffer.rule.count = bytes / elementBytes(leaf.element);
    }
  }
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (!named.contains(i)) rename(buffers[i], std::string(buffers[i].name));
  }
}

Plan planOfLaunch(Experiment experiment, const ProgramKernel& kernel, const Profile& profile) {
  // The launch is only traced, so its manifest has nothing to hold but its origin.
  static const auto kManifest = [] {
    auto manifest = std::make_shared<Manifest>();
    manifest->origin = RecordedRun();
    return manifest;
  }();
  Plan plan{.manifest = kManifest, .profile = profile, .kernels = {kernel.compiled}, .kernel = kernel.compiled};
  plan.experiment = std::move(experiment);
  checkLaunch(plan.launch(), profile);
  checkKernel(*plan.kernel, plan.launch(), profile);
  plan.occupancy = computeOccupancy(profile, plan.kernel->resources, plan.launch());
  plan.experiment.residentBlocks = static_cast<uint64_t>(plan.occupancy.blocksPerSm) * profile.multiprocessors;
  return plan;
}

void summariseLaunch(const Plan& plan, const TraceReport& report, LaunchRecord& record) {
  record.verdict = verdictOf(report, plan.launch());
  record.findings = report.findings;
  auto summary = std::make_shared<Result>();
  summary->plan = outlineOf(plan);
  summary->trace = totalsOf(report);
  record.summary = std::move(summary);
}

TraceReport examineLaunch(const Plan& plan, const TraceOptions& options, LaunchRecord& record,
                          const std::stop_token& stop) {
  TraceReport report = traceAndAnalyse(plan.job(), options, stop);
  summariseLaunch(plan, report, record);
  return report;
}

}  // namespace warpdial
