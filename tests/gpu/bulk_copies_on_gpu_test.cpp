// The tracer's bulk copies against those of a Hopper GPU. With any other, or with none, these are skipped.
#include "engine/gpu/loaded_job.h"
#include "engine/gpu/local_gpu.h"
#include "engine/measure/benchmarker.h"
#include "tests/support/bulk_launches.h"

namespace warpdial::testing {
namespace {

class BulkCopiesOnGpu : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!device().gpu) GTEST_SKIP() << device().whyNoGpu;
    if (device().profile.architecture != 90) GTEST_SKIP() << "the GPU is not a Hopper";
  }

  static const Device& device() {
    static const Device opened = openDevice({});
    return opened;
  }

  static std::vector<std::byte> bufferOnGpu(const Plan& plan, std::string_view name) {
    LoadedJob loaded(dynamic_cast<LocalGpu&>(*device().gpu), plan.job());
    loaded.runStep(0);
    const size_t index = plan.experiment.bufferIndex(name);
    std::vector<std::byte> bytes(plan.experiment.buffers[index].bytes());
    loaded.read(index, 0, bytes);
    return bytes;
  }
};

TEST_F(BulkCopiesOnGpu, SeededCopiesGiveTheSameBits) {
  for (uint64_t seed = 0; seed < 900; ++seed) {
    const Plan plan = planRandomCopy(seed, device().profile);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, plan.manifest->arguments[1].text));
    std::vector<uint32_t> measured;
    ASSERT_EQ(errorOf([&] { measured = elementsOf<uint32_t>(bufferOnGpu(plan, "data")); }), "no error");
    const auto traced = tracedOutput<uint32_t>(plan, "data");
    const auto [theirs, ours] = std::ranges::mismatch(measured, traced);
    EXPECT_TRUE(theirs == measured.end())
        << fmt::format("word {}: {:x} on the GPU, but {:x}", theirs - measured.begin(), *theirs, *ours);
  }
}

TEST_F(BulkCopiesOnGpu, MapsBarriersAndClustersWorkAlike) {
  auto launches = launchesOfOneBox();
  launches.push_back({"countBytes", {"block=1", "out=i32[7]:zeros"}});
  launches.push_back({"addBytes", {"in=f32[64]", "out=f32[32]", "from=4", "to=0", "bytes=128"}});
  launches.push_back({"shareInCluster", {"grid=2", "in=i32[32]:iota", "out=i32[64]:zeros"}});
  launches.push_back(
      {"storeBoxes",
       {"grid=2", "out=f32[400]:zeros", "map=tensormap(out, dims=[30, 12], strides=[128], box=[32, 8])"}});
  for (const auto& [kernel, given] : launches) {
    const Plan plan = planBulkKernel(kernel, given, device().profile);
    EXPECT_EQ(elementsOf<uint32_t>(bufferOnGpu(plan, "out")), tracedOutput<uint32_t>(plan)) << kernel;
  }
}

}  // namespace
}  // namespace warpdial::testing
