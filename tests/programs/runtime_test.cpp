// The stand-in runtime: what its calls do, beside what NVIDIA's did on an H100, and the faults that it finds itself.
#include <cuda_runtime_api.h>

#include "engine/platform/files.h"
#include "tests/programs/exec.h"

namespace warpdial::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class RuntimeBesideH100 : public ::testing::TestWithParam<std::string> {};

TEST_P(RuntimeBesideH100, PrintsTheSameLines) {
  if (CUDART_VERSION < 13000) GTEST_SKIP() << "The programs are written for CUDA 13.";
  const std::string stem = dataPath("runtime/" + GetParam());
  const Outcome run = warpdial({"exec", "--device", "h100", "--no-checks", stem + ".cu"});
  EXPECT_EQ(run.out, readFile(stem + ".txt", 1 << 20)) << run.err;
}

INSTANTIATE_TEST_SUITE_P(Programs, RuntimeBesideH100,
                         ::testing::Values("calls", "graphs", "hopper", "textures", "surfaces"),
                         [](const auto& test) { return test.param; });

/// Each as "LINE KIND: MESSAGE".
Strings hostFindings(const Json& run) {
  Strings all;
  for (const Json& finding : run.at("findings"))
    all.push_back(fmt::format("{} {}: {}", finding.at("lines").at(0).get<int>(), finding.at("kind").get<std::string>(),
                              finding.at("message").get<std::string>()));
  return all;
}

auto hasFinding(const std::string& start, const std::string& words) {
  return Contains(::testing::AllOf(::testing::StartsWith(start), HasSubstr(words)));
}

TEST(Runtime, NamesTheHostsMistakesAtTheirLines) {
  const Json run = exec(R"(#include <cstdio>
#include <cstdlib>
#include <sys/mman.h>
int main() {
  float *device, *few = (float*)malloc(256), *guard = new float[64](), stack[256] = {};
  cudaMalloc(&device, 1 << 16);
  cudaMemset(device, 1, 1 << 16);
  cudaMemcpy(stack, device, 1024, cudaMemcpyHostToDevice);
  cudaMemcpy(few, device, 1024, cudaMemcpyDeviceToHost);
  cudaMemcpy(device, guard, 260, cudaMemcpyHostToDevice);
  char* pages = (char*)mmap(0, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  munmap(pages + 4096, 4096);
  cudaMemcpy(device, pages, 8192, cudaMemcpyHostToDevice);
  cudaMemset(stack, 0, 4);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaStreamDestroy(stream);
  cudaStreamSynchronize(stream);
  few = (float*)realloc(few, 2048);
  cudaMemcpy(few, device, 2048, cudaMemcpyDeviceToHost);
  static float table[8];
  cudaMemcpy(table + 2, device, 32, cudaMemcpyDeviceToHost);
  cudaMemcpy(device, stack, 2048, cudaMemcpyHostToDevice);
  cudaMemcpy(stack, device, sizeof stack, cudaMemcpyDeviceToHost);
  printf("%g", guard[0]);
  device[3] = 1;
})");
  const Strings findings = hostFindings(run);
  EXPECT_THAT(findings, hasFinding("8 bad-copy", "That direction is cudaMemcpyDeviceToHost"));
  EXPECT_THAT(findings, hasFinding("9 bad-copy", "writes 1024 bytes to a host array of only 256"));
  EXPECT_THAT(findings, hasFinding("10 bad-copy", "reads 260 bytes from a host array of only 256"));
  EXPECT_THAT(findings, hasFinding("13 bad-copy", "shorter than that"));
  EXPECT_THAT(findings, hasFinding("14 bad-copy", "host memory"));
  EXPECT_THAT(findings, hasFinding("18 failed-call", "the stream was destroyed"));
  EXPECT_THAT(findings, hasFinding("22 bad-copy", "a host array of only 24 bytes"));
  EXPECT_THAT(findings, hasFinding("23 bad-copy", "a local variable that is shorter"));
  EXPECT_THAT(findings, hasFinding("26 crash", "device"));
  EXPECT_EQ(findings.size(), 9U);
  EXPECT_EQ(run["stdout"], "0");
}

TEST(Runtime, ServesManagedMemoryThreadsAndStaticDestructors) {
  const Json run = exec(R"(#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <cstdio>
#include <thread>
__managed__ int total = 5;
__global__ void add(const int* amount) { atomicAdd(&total, *amount); }
struct Last {
  int* amount;
  ~Last() {
    add<<<1, 1>>>(amount);
    printf("%d %d\n", cudaFree(amount), total);
  }
} last;
int main() {
  cudaMallocManaged(&last.amount, sizeof(int));
  *last.amount = 10;
  total += 1;
  const auto work = [] { for (int i = 0; i < 5; ++i) add<<<1, 2, 0, cudaStreamPerThread>>>(last.amount); };
  std::thread first(work), second(work);
  first.join();
  second.join();
  cudaDeviceSynchronize();
  int copy = 0;
  cudaMemcpyFromSymbol(&copy, total, sizeof copy);
  printf("%d %d\n", total, copy);
})");
  EXPECT_EQ(run["stdout"], "206 206\n0 216\n") << run["errors"];
  EXPECT_THAT(hostFindings(run), IsEmpty());
}

TEST(Runtime, GivesAKernelsFaultAtTheNextWaitAndFromThenOn) {
  const TemporaryFolder folder;
  const Outcome run = warpdial({"exec", "--device", "h100", folder.write("main.cu", R"(#include <cassert>
#include <cstdio>
__global__ void insist(int x) { printf("kernel %d\n", x); assert(x != 1); }
int main() {
  int* device;
  insist<<<1, 1>>>(1);
  insist<<<1, 1>>>(2);
  printf("launch %d\n", cudaGetLastError());
  printf("wait %d\n", cudaDeviceSynchronize());
  printf("later %d\n", cudaMalloc(&device, 4));
  cudaDeviceReset();
  printf("reset %d\n", cudaMalloc(&device, 4));
  insist<<<1, 1>>>(3);
})")});
  EXPECT_EQ(run.out, "launch 0\nkernel 1\nwait 710\nlater 710\nreset 0\n");
  EXPECT_THAT(run.err,
              HasSubstr("main.cu:3: void insist(int): block: [0,0,0], thread: [0,0,0] Assertion `x != 1` failed."));
  EXPECT_THAT(run.err, HasSubstr("ended without waiting"));
}

TEST(Runtime, KeepsATimelineForEventsAndNamesACallThatItLacks) {
  const TemporaryFolder folder;
  const std::string program = folder.write("timeline", "");
  const Outcome built = warpdial({"nvcc", "-o", program, folder.write("main.cu", R"(#include <cstdio>
int main(int, char** arguments) {
  const size_t bytes = 16 << 20;
  char *host, *device;
  cudaMallocHost(&host, 2 * bytes);
  cudaMalloc(&device, 2 * bytes);
  cudaMemset(device, 0, 2 * bytes);
  cudaStream_t blocking, other, free;
  cudaStreamCreate(&blocking);
  cudaStreamCreate(&other);
  cudaStreamCreateWithFlags(&free, cudaStreamNonBlocking);
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  const auto upAndDown = [&](cudaStream_t up, cudaStream_t down, int times) {
    cudaDeviceSynchronize();
    cudaEventRecord(start, up);
    for (int i = 0; i < times; ++i) cudaMemcpyAsync(device, host, bytes, cudaMemcpyDefault, up);
    cudaMemcpyAsync(host + bytes, device + bytes, bytes, cudaMemcpyDefault, down);
    cudaEventRecord(stop, down);
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, stop);
    return milliseconds;
  };
  // In units of 8 copies. Only the default stream waits for a blocking one.
  const float one = upAndDown(blocking, blocking, 15) / 16;
  for (float time : {upAndDown(blocking, other, 15), upAndDown(blocking, 0, 15), upAndDown(free, 0, 15)})
    printf("%.0f ", time / one / 8);
  printf("%s", arguments[1]);
  cudaIpcMemHandle_t handle;
  cudaIpcGetMemHandle(&handle, device);
  printf("never");
})")});
  ASSERT_EQ(built.status, 0) << built.err;
  // Started by hand, it hands itself to Warpdial.
  const Outcome run = runProgram(QString::fromStdString(program), {"two words"});
  EXPECT_EQ(run.out, "0 2 0 two words");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("cudaIpcGetMemHandle"));
}

// Built for an earlier architecture than the device's, as CUB must then tune its launches for that one.
TEST(Runtime, ServesThrust) {
  const TemporaryFolder folder;
  const std::string program = folder.write("sums", "");
  const Outcome built = warpdial({"nvcc", "-arch=sm_75", "-o", program, folder.write("main.cu", R"(#include <cstdio>
#include <thrust/device_vector.h>
#include <thrust/scan.h>
int main() {
  thrust::device_vector<int> values(5000, 3);
  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  printf("%d %d", static_cast<int>(values[4999]), thrust::reduce(values.begin(), values.end()));
})")});
  ASSERT_EQ(built.status, 0) << built.err;
  const Outcome run = warpdial({"exec", "--device", "h100", "--no-checks", program});
  EXPECT_EQ(run.out, "15000 37507500") << run.err;
}

}  // namespace
}  // namespace warpdial::testing
