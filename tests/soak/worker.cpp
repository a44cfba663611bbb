// A seeded soak of the explorer's threads with no Qt, which ThreadSanitizer cannot see into:
// warpdial-soak-worker ACTIONS SEED.
#include <random>

#include "engine/base/error.h"
#include "engine/saved/saved.h"
#include "engine/schedule/explorer.h"
#include "kernels/catalogue.h"
#include "tests/support/support.h"
#include "tests/support/traced_gpu.h"

namespace warpdial::testing {
namespace {

class WorkerSoak {
 public:
  explicit WorkerSoak(uint64_t seed) : random_(seed) { restart(); }
  WorkerSoak(const WorkerSoak&) = delete;
  WorkerSoak& operator=(const WorkerSoak&) = delete;
  ~WorkerSoak() { explorer_.reset(); }

  void act() {
    const size_t ticket = below(100);
    if (ticket < 10) pick(builtInCatalogue()[below(builtInCatalogue().size())]);
    if (ticket >= 92) openFile();
    if (ticket < 80) request();
    if (ticket == 80) restart();
    if (ticket == 81) explorer_->useProfile(defaultProfile());
    if (ticket == 82 || ticket == 83) useGpu();
    if (ticket >= 84 && ticket < 88) explorer_->cancel();
    if (ticket >= 88 && ticket < 92)
      capture(manifest_, settings_, defaultProfile(), explorer_->store(), builtInCatalogue());
    std::this_thread::sleep_for(std::chrono::milliseconds(below(4) == 0 ? below(40) : 0));
  }

 private:
  size_t below(size_t count) { return random_() % count; }

  void pick(const std::shared_ptr<const Manifest>& manifest) {
    manifest_ = manifest;
    settings_ = initialSettings(*manifest);
  }

  void useGpu() {
    explorer_->useDevice([](const std::stop_token& /*stop*/) { return deviceOf(std::make_shared<TracedGpu>()); });
  }

  /// The old explorer ends in the middle of its work.
  void restart() {
    explorer_.reset();
    answer_ = {};
    explorer_ = std::make_unique<Explorer>([this](Update update) {
      const bool answers = std::holds_alternative<Pictures>(update.content) ||
                           std::holds_alternative<Refusal>(update.content) ||
                           std::holds_alternative<Opened>(update.content);
      const std::scoped_lock lock(mutex_);
      if (answers && update.generation > answer_.generation) answer_ = std::move(update);
      answered_.notify_all();
    });
    useGpu();
  }

  Update await(uint64_t generation) {
    std::unique_lock lock(mutex_);
    if (!answered_.wait_for(lock, std::chrono::minutes(2), [&] { return answer_.generation == generation; }))
      fail("the explorer hangs");
    return answer_;
  }

  /// Each block has its own output, whatever the grid: ThreadSanitizer would report a kernel's race as the tracer's.
  void openFile() {
    const std::string text = fmt::format(
        "#define STRIDE {}\n__global__ void k(float* x) {{ __shared__ float t[2048]; t[threadIdx.x * STRIDE] = 1; "
        "__syncthreads(); size_t b = (size_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; "
        "x[b * blockDim.x + threadIdx.x] = t[0]; }}",
        1 + below(30));
    const uint64_t generation = explorer_->open(requestOf(text, "k", {"block=64", "grid=64"}));
    if (below(2) == 0) pick(std::get<Opened>(await(generation).content).manifest);
  }

  void request() {
    const std::vector<Axis> axes = axesOf(*manifest_);
    const Axis& axis = axes[below(axes.size())];
    const Settings moved = axis.with(settings_, Launch(), axis.knob.stops[below(axis.knob.stops.size())]);
    ExploreRequest asked{.manifest = manifest_,
                         .settings = moved,
                         .axis = axis.knob.id,
                         .findBest = below(30) == 0,
                         .validate = below(30) == 0};
    asked.studies.catalogue = builtInCatalogue();
    if (below(6) == 0) asked.studies.wanted.insert(Study::Limits);
    if (below(20) == 0) asked.studies.wanted.insert(Study::Gpus);
    if (below(8) == 0) asked.studies.wanted.insert(Study::Sweep);
    asked.studies.sweepRows = otherAxis(*manifest_, axis.knob.id);
    if (below(8) == 0) asked.outputs.emplace();
    const uint64_t generation = explorer_->request(asked);
    if (below(3) != 0) return;
    const Update update = await(generation);
    if (const auto* pictures = std::get_if<Pictures>(&update.content)) {
      const Plan& plan = pictures->result->plan;
      if (plan.manifest != manifest_ || plan.settings != resolve(*manifest_, moved, plan.profile))
        fail("a request got another's answer");
      settings_ = moved;
    }
  }

  std::mt19937_64 random_;
  std::shared_ptr<const Manifest> manifest_ = kernelNamed("transpose");
  Settings settings_ = initialSettings(*manifest_);
  std::mutex mutex_;
  std::condition_variable answered_;
  Update answer_;
  std::unique_ptr<Explorer> explorer_;
};

}  // namespace
}  // namespace warpdial::testing

int main(int argc, char** argv) {
  using namespace warpdial;
  try {
    const auto count = argc == 3 ? parseInteger(argv[1]) : std::nullopt;
    const auto seed = argc == 3 ? parseInteger(argv[2]) : std::nullopt;
    if (!count || !seed) fail("usage: warpdial-soak-worker ACTIONS SEED");
    warpdial::testing::WorkerSoak soak(*seed);
    for (int64_t done = 0; done < *count; ++done) soak.act();
    fmt::print("{} actions\n", *count);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpdial-soak-worker: %s\n", error.what());
    return 1;
  }
}
