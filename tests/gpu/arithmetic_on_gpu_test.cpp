// Runs every form of tests/data/arithmetic on a GPU. With WARPDIAL_RENEW=FILE it writes the GPU's answers to that file.
#include <atomic>
#include <future>
#include <thread>

#include "engine/gpu/loaded_job.h"
#include "engine/gpu/local_gpu.h"
#include "engine/measure/device.h"
#include "engine/platform/files.h"
#include "engine/platform/system.h"
#include "tests/support/arithmetic_answers.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

constexpr int kAnswersArchitecture = 90;

std::vector<std::optional<FormKernel>> assembleAll(const Forms& candidates) {
  const std::vector<Forms> batches = inBatches(candidates);
  std::vector<std::optional<FormKernel>> kernels(batches.size());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < batches.size(); i = next++)
      kernels[i] = FormKernel::assembled(batches[i], kAnswersArchitecture);
  };
  std::vector<std::future<void>> workers(std::max(1U, std::thread::hardware_concurrency()));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
  return kernels;
}

std::vector<FormResults> runForms(LocalGpu& gpu, const FormKernel& kernel) {
  LoadedJob loaded(gpu, kernel.job());
  loaded.runStep(0);
  std::vector<std::byte> output(kernel.job().experiment.buffers[0].bytes());
  loaded.read(0, 0, output);
  return kernel.resultsIn(output);
}

void expectStored(const Answers& answers) {
  Answers stored = Answers::stored();
  EXPECT_TRUE(answers.forms == stored.forms) << "ptxas accepts other forms than those stored";
  for (const std::string& form : answers.forms)
    EXPECT_TRUE(answers.summaries.at(form) == stored.summaries[form])
        << "the stored answer is not this GPU's: " << form;
}

TEST(ArithmeticOnGpu, TheStoredAnswersAndTheTracersAreTheGpus) {
  const Device device = openDevice({});
  if (!device.gpu) GTEST_SKIP() << device.whyNoGpu;
  if (device.profile.architecture != kAnswersArchitecture) GTEST_SKIP() << "the answers are those of sm_90";
  const Forms candidates = candidateForms();
  Answers answers;
  answers.origin = fmt::format("{}, CUDA {}", device.profile.name, nvrtcInfo().version());
  answers.candidates = Answers::hashOf(candidates);
  for (const std::optional<FormKernel>& assembled : assembleAll(candidates)) {
    const FormKernel& kernel = assembled.value();
    const std::vector<FormResults> real = runForms(dynamic_cast<LocalGpu&>(*device.gpu), kernel);
    // A form that the tracer refuses must not stop a renewal.
    std::vector<FormResults> traced;
    EXPECT_EQ(errorOf([&] { traced = kernel.trace(); }), "no error");
    for (size_t i = 0; i < real.size(); ++i) {
      const std::string& form = answers.forms.emplace_back(kernel.forms()[i]);
      answers.summaries[form] = summaryOf(form, real[i]);
      if (traced.empty()) continue;
      if (const auto difference = differenceFromGpu(form, traced[i], real[i]))
        ADD_FAILURE() << form << ": " << *difference;
    }
  }
  if (const auto path = environmentVariable("WARPDIAL_RENEW")) {
    writeFile(*path, answers.text());
  } else {
    expectStored(answers);
  }
}

}  // namespace
}  // namespace warpdial::testing
