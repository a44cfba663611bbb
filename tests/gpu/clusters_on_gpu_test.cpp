// The tracer's clusters beside a GPU's. Without one that has clusters, this is skipped.
#include "engine/gpu/loaded_job.h"
#include "engine/gpu/local_gpu.h"
#include "engine/measure/benchmarker.h"
#include "tests/support/cluster_plans.h"

namespace warpdial::testing {
namespace {

TEST(ClustersOnGpu, TheTracerLeavesTheSameMemory) {
  const Device device = openDevice({});
  if (!device.gpu) GTEST_SKIP() << device.whyNoGpu;
  if (device.profile.architecture < 90) GTEST_SKIP() << "the " << device.profile.name << " has no clusters";
  std::vector<FileRequest> requests{clusterRequest("pairs", "6", ""), clusterRequest("registers", "2,2", "")};
  for (const char* kernel : {"registers", "exchange", "histogram", "ring", "leavers"}) {
    for (const char* cluster : {"2", "3", "2,2,2", "1,4"}) requests.push_back(clusterRequest(kernel, "6,4,2", cluster));
  }
  if (device.profile.architecture == 90) requests.push_back(clusterRequest("exchange", "32", "16"));
  for (const FileRequest& request : requests) {
    const Plan plan = planFile(request, {}, device.profile);
    LoadedJob loaded(dynamic_cast<LocalGpu&>(*device.gpu), plan.job());
    loaded.runStep(0);
    std::vector<std::byte> bytes(plan.experiment.buffers[0].bytes());
    loaded.read(0, 0, bytes);
    EXPECT_EQ(tracedOutput<uint32_t>(plan), elementsOf<uint32_t>(bytes))
        << request.program.kernel << ": " << describeLaunch(plan.launch());
  }
}

}  // namespace
}  // namespace warpdial::testing
