#include "engine/verify/agreement.h"

#include "engine/base/error.h"

namespace warpdial {
namespace {

using Outputs = std::vector<Output>;

/// For data that the user did not ask for, whose failure is not theirs.
std::optional<Outputs> outputsIfAny(const std::optional<Plan>& plan, const ComparisonOptions& options) {
  if (!plan) return std::nullopt;
  try {
    return options.compute(*plan);
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// The data sets and the reference's results on them. Each is made when it is first needed.
class KernelComparison {
 public:
  KernelComparison(const Plan& plan, const Plan& reference, const ComparisonOptions& options)
      : plan_(plan), reference_(reference), options_(options), wanted_{options.compute(reference)} {}

  Agreement run(const Outputs& outputs) {
    if (pairedOutputs(outputs, wanted_[0]).empty())
      fail("{} and {} can write no buffer in common, so there is nothing to compare", plan_.kernel->name,
           reference_.kernel->name);
    Agreement agreement{.difference = judge(outputs, 0)};
    if (agreement.difference) return agreement;
    addOtherData();
    for (size_t i = 0; i < otherData_.size() && !agreement.difference; ++i) {
      const DataSet& data = otherData_[i];
      auto got = outputsIfAny(withData(plan_, data), options_);
      if (!got) continue;
      auto difference = judge(*got, i + 1);
      // The data was chosen on a sample of the blocks, and may have led another astray.
      if (difference &&
          (breaksOn(plan_, data, Blocks::All, options_.stop) || breaksOn(reference_, data, Blocks::All, options_.stop)))
        continue;
      agreement.otherData.push_back(data);
      if (!difference) continue;
      agreement.difference = std::move(difference);
      agreement.differingData = data;
      agreement.differingOutputs = std::move(*got);
    }
    for (const std::string& name : inputs_) {
      const auto fills = [&](const DataSet& data) { return std::ranges::count(data.buffers, name) > 0; };
      if (std::ranges::none_of(agreement.otherData, fills)) agreement.keptRandom.push_back(name);
    }
    return agreement;
  }

 private:
  void addOtherData() {
    if (std::exchange(hasOtherData_, true)) return;
    OtherData other = otherDataFor(plan_, reference_, options_.madeUp, options_.stop);
    inputs_ = std::move(other.inputs);
    for (DataSet& data : other.sets) {
      auto wanted = outputsIfAny(withData(reference_, data), options_);
      if (!wanted) continue;
      otherData_.push_back(std::move(data));
      wanted_.push_back(std::move(*wanted));
    }
  }

  std::optional<Difference> judge(const Outputs& got, size_t dataSet) {
    auto difference = firstDifference(got, wanted_[dataSet], options_.tolerance);
    if (!difference || !difference->mayBeRounding) return difference;
    addOtherData();
    if (!std::exchange(hasPositiveData_, true)) {
      if (auto positive = outputsIfAny(withoutNegatives(reference_, options_.stop), options_))
        wanted_.push_back(std::move(*positive));
    }
    return firstDifference(got, wanted_[dataSet], options_.tolerance, wanted_);
  }

  const Plan& plan_;
  const Plan& reference_;
  const ComparisonOptions& options_;
  std::vector<std::string> inputs_;
  std::vector<DataSet> otherData_;
  /// On the launch's own data, then on each of otherData_, and last on the own data without its negatives.
  std::vector<Outputs> wanted_;
  bool hasOtherData_ = false;
  bool hasPositiveData_ = false;
};

}  // namespace

std::string Agreement::describeDifference() const {
  if (!difference) return {};
  if (!differingData) return difference->message;
  return fmt::format("{}, on the data set '{}'", difference->message, kFillNames[differingData->fill]);
}

std::optional<Difference> compareWithArrays(const Plan& plan, const std::vector<Output>& outputs,
                                            const std::vector<Output>& arrays, const ComparisonOptions& options) {
  const auto compare = [&](OtherResults others) -> std::optional<Difference> {
    for (const Output& wanted : arrays) {
      const Output& got = outputs.at(plan.experiment.bufferIndex(wanted.buffer.name));
      if (auto difference = firstDifference(got, wanted, options.tolerance, others)) return difference;
    }
    return std::nullopt;
  };
  auto difference = compare({});
  if (!difference || !difference->mayBeRounding) return difference;
  const auto positive = outputsIfAny(withoutNegatives(plan, options.stop), options);
  if (!positive) return difference;
  return compare({&*positive, 1});
}

Agreement compareWithKernel(const Plan& plan, const std::vector<Output>& outputs, const Plan& reference,
                            const ComparisonOptions& options) {
  return KernelComparison(plan, reference, options).run(outputs);
}

}  // namespace warpdial
