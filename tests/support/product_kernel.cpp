#include "tests/support/product_kernel.h"

#include "engine/analysis/report.h"
#include "engine/base/bytes.h"
#include "engine/base/error.h"
#include "engine/compile/tools.h"
#include "engine/trace/device_memory.h"

namespace warpdial::testing {

ProductKernel::ProductKernel(const ProductTrials& trials) {
  const auto kernel = std::make_shared<CompiledKernel>();
  kernel->ptx = trials.ptx;
  kernel->module = ptx::parse(kernel->ptx, {});
  kernel->name = kernel->entryName = "run";
  ArgumentBytes arguments{.bytes = std::vector<std::byte>(16)};
  for (const auto& [name, words] : {std::pair("results", trials.resultWords), {"inputs", trials.inputs.size()}}) {
    const size_t index = experiment_.buffers.size();
    kernel->parameters.push_back({.name = name, .type = {}, .offset = 8 * index, .bytes = 8});
    arguments.pointers.push_back({.at = 8 * index, .target = {.buffer = index}});
    experiment_.buffers.push_back(
        {.name = name, .rule = {.type = ElementType::U64, .fill = Fill::Zeros, .count = words}});
  }
  experiment_.buffers[1].contents =
      makeBlob(std::string(reinterpret_cast<const char*>(trials.inputs.data()), 8 * trials.inputs.size()));
  experiment_.modules.push_back(
      {.fileName = "product.ptx", .source = trials.ptx, .flags = {.archSpecific = true}, .language = Language::Ptx});
  LaunchStep step{.kernel = kernel->name, .arguments = std::move(arguments)};
  step.launch = {.grid = {ProductTrials::kTrials}, .block = {ProductTrials::kThreads}};
  experiment_.steps.emplace_back(std::move(step));
  kernels_ = {kernel};
}

void ProductKernel::assemble() {
  const auto kernel = std::make_shared<CompiledKernel>(*kernels_[0]);
  kernel->cubin = runPtxas(experiment_.modules[0], 90).cubin;
  kernel->key = contentHash(kernel->cubin);
  kernels_ = {kernel};
}

std::string ProductKernel::trace() const {
  const TraceReport report =
      traceAndAnalyse(job(), {.allBlocks = true, .keepBuffers = true, .threads = 1, .checksGlobalMemory = false});
  if (report.hasError()) fail("{}", report.findings[0].message);
  if (report.truncated) fail("a block was cut short");
  std::string results(experiment_.buffers[0].bytes(), '\0');
  report.memory->global(0).read(0, std::as_writable_bytes(std::span(results)));
  return results;
}

std::string productAnswerOf(const ProductTrials& trials, const std::string& results) {
  return contentHash(results).substr(0, 10) + " " + trials.name;
}

}  // namespace warpdial::testing
