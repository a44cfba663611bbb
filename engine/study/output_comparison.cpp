#include "engine/study/output_comparison.h"

#include "engine/base/error.h"
#include "engine/experiment/npy.h"
#include "engine/propose/recorded_counterpart.h"

namespace warpdial {

std::vector<Output> computeQuickly(const Plan& plan, Gpu* gpu, const LaunchLimit& limit) {
  constexpr uint64_t kTraceBudget = 200'000'000;
  constexpr uint64_t kMostBytes = 256 << 20;
  if (plan.experiment.bufferBytes() > kMostBytes)
    fail("the buffers are over {}. Make the launch smaller", formatBytes(kMostBytes));
  if (gpu != nullptr) return computeOutputs(plan, gpu, limit);
  auto outputs = outputsWithin(plan, kTraceBudget, limit.stop);
  if (!outputs) fail("the whole grid cannot be traced in a few seconds. With no GPU, make the launch smaller");
  return std::move(*outputs);
}

Output readExpectedArray(const std::string& buffer, const std::string& path) {
  NpyArray array = readNpy(path);
  const FillRule rule{.type = array.type, .fill = Fill::Zeros, .count = array.count()};
  return Output::holding({.name = buffer, .rule = rule}, std::move(array.bytes));
}

std::string Comparison::describe() const {
  if (!difference) return {};
  return std::string(trim(fmt::format("{}. {}", describeDifference(), lastWrite.sentence)));
}

std::string Comparison::describeData() const {
  std::string text;
  if (!otherData.empty()) {
    std::vector<std::string> names{std::string(kFillNames[Fill::Random])};
    std::set<std::string> buffers;
    for (const DataSet& data : otherData) {
      names.emplace_back(kFillNames[data.fill]);
      buffers.insert(data.buffers.begin(), data.buffers.end());
    }
    text = fmt::format(", on {} data sets ({}) for {}", names.size(), join(names, ", "),
                       join({buffers.begin(), buffers.end()}, ", "));
  }
  if (!keptRandom.empty())
    text += fmt::format(
        ". Only random data was tried in {}, as a kernel may go out of bounds or fail on other numbers there",
        join(keptRandom, ", "));
  return text;
}

Comparison compareOutputs(const Plan& plan, const std::vector<Output>& outputs, const ComparisonRequest& request,
                          const ComputeOutputs& compute, Compiler& compiler, const std::stop_token& stop) {
  const ComparisonOptions options{
      .compute = compute, .tolerance = request.tolerance, .madeUp = madeUpBuffers(plan), .stop = stop};
  Comparison comparison;
  comparison.difference = compareWithArrays(plan, outputs, request.arrays, options);
  if (request.otherKernel && !comparison.difference) {
    const Plan other = counterpartOnSameData(plan, *request.otherKernel, compiler, stop);
    static_cast<Agreement&>(comparison) = compareWithKernel(plan, outputs, other, options);
  }
  if (comparison.difference) {
    const Plan differing = withData(plan, comparison.differingData.value_or(DataSet()));
    comparison.lastWrite = findLastWrite(differing, *comparison.difference, stop);
  }
  return comparison;
}

InspectedOutputs inspectOutputs(const Plan& plan, const CompareWith& other, Benchmarker& benchmarker,
                                const std::stop_token& stop) {
  Gpu* gpu = benchmarker.device().guarded.get();
  const auto compute = [&](const Plan& one) { return computeQuickly(one, gpu, benchmarker.launchLimit({}, stop)); };
  InspectedOutputs inspected;
  try {
    inspected.outputs = compute(plan);
    inspected.origin = "Computed by tracing the whole grid";
    if (gpu != nullptr) inspected.origin = "Computed by the " + plan.profile.name;
    ComparisonRequest request;
    std::string name = other.kernel;
    if (!other.file.empty()) {
      request.arrays.push_back(readExpectedArray(other.buffer, other.file));
      name = std::filesystem::path(other.file).filename().string();
    } else if (plan.manifest->isFile() && !other.kernel.empty()) {
      request.otherKernel.emplace(plan.manifest->file().request).program.kernel = other.kernel;
    } else {
      return inspected;
    }
    const Comparison comparison =
        compareOutputs(plan, inspected.outputs, request, compute, benchmarker.compiler(), stop);
    inspected.difference = comparison.difference;
    if (comparison.differingData) inspected.outputs = comparison.differingOutputs;
    inspected.verdict = fmt::format("The same as {}{}.", name, comparison.describeData());
    if (comparison.difference) inspected.verdict = fmt::format("Against {}: {}", name, comparison.describe());
  } catch (const Error& error) {
    inspected.verdict = error.what();
  }
  return inspected;
}

}  // namespace warpdial
