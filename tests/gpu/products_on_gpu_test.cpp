// Runs every form of mma and wgmma on a GPU. With WARPDIAL_RENEW_PRODUCTS=FILE it writes the GPU's answers to that
// file.
#include <atomic>
#include <future>
#include <thread>

#include "engine/gpu/loaded_job.h"
#include "engine/gpu/local_gpu.h"
#include "engine/measure/device.h"
#include "engine/platform/files.h"
#include "engine/platform/system.h"
#include "tests/support/product_kernel.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

std::vector<std::optional<ProductKernel>> assembleProducts() {
  std::vector<std::optional<ProductKernel>> kernels(productFormCount());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < kernels.size(); i = next++) kernels[i].emplace(productTrialsOf(i)).assemble();
  };
  std::vector<std::future<void>> workers(std::max(1U, std::thread::hardware_concurrency()));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
  return kernels;
}

TEST(ProductsOnGpu, TheStoredAnswersAndTheTracersAreTheGpus) {
  const Device device = openDevice({});
  if (!device.gpu) GTEST_SKIP() << device.whyNoGpu;
  if (device.profile.architecture != 90) GTEST_SKIP() << "only sm_90 has wgmma";
  std::string answers;
  for (size_t form = 0; const std::optional<ProductKernel>& assembled : assembleProducts()) {
    const ProductKernel& kernel = assembled.value();
    const ProductTrials trials = productTrialsOf(form++);
    LoadedJob loaded(dynamic_cast<LocalGpu&>(*device.gpu), kernel.job());
    loaded.runStep(0);
    std::string real(8 * trials.resultWords, '\0');
    loaded.read(0, 0, std::as_writable_bytes(std::span(real)));
    answers += productAnswerOf(trials, real) + "\n";

    const std::string traced = kernel.trace();
    const auto same = static_cast<size_t>(std::ranges::mismatch(real, traced).in1 - real.begin());
    EXPECT_EQ(same, real.size()) << trials.name << " differs in trial " << same * ProductTrials::kTrials / real.size();
  }
  if (const auto path = environmentVariable("WARPDIAL_RENEW_PRODUCTS")) {
    writeFile(*path, answers);
  } else {
    EXPECT_EQ(answers, readFile(dataPath("arithmetic/h100-products.txt"), 1 << 20));
  }
}

}  // namespace
}  // namespace warpdial::testing
