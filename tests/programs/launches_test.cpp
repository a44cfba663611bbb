// A program's launches run on its own data, and each is checked.
#include "tests/programs/exec.h"

namespace warpdial::testing {
namespace {

/// Each finding but the advice, as "kind:line".
Strings faultsOf(const Json& holder) {
  Strings faults;
  for (const Json& finding : holder.at("findings")) {
    if (finding.at("severity") == "advice") continue;
    faults.push_back(finding.at("kind").get<std::string>() + ':' + finding.at("lines").at(0).dump());
  }
  return faults;
}

std::string messageOf(const Json& holder, size_t index = 0) { return holder.at("findings").at(index).at("message"); }

TEST(ProgramLaunches, SeeTheProgramsDataAndEachOthersOutput) {
  constexpr std::string_view kSource = R"(#include <cstdio>
struct Node { int value; Node* next; };
__device__ int total = 100;
__device__ int* totalAt = &total;
__constant__ int factor;
template <int K> __global__ void scale(int* data) { data[blockIdx.x * blockDim.x + threadIdx.x] *= K * factor; }
__global__ void sum(const int* data) { atomicAdd(totalAt, data[blockIdx.x * blockDim.x + threadIdx.x]); }
__global__ void grow(Node** head, int value) { *head = new Node{value, *head}; }
__global__ void walk(Node** head) { for (Node* n = *head; n; n = n->next) printf("%d ", n->value); }
int main(int argc, char** argv) {
  static int host[4096];
  for (int i = 0; i < 4096; ++i) host[i] = i % 2 + 1;
  int* data; Node** head; int three = 3, result = 0;
  cudaMalloc(&data, sizeof host); cudaMalloc(&head, sizeof(Node*));
  cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice); cudaMemset(head, 0, sizeof(Node*));
  cudaMemcpyToSymbol(factor, &three, sizeof three);
  scale<4><<<32, 128>>>(data);
  sum<<<32, 128>>>(data);
  grow<<<1, 1>>>(head, 7); grow<<<1, 1>>>(head, 8); walk<<<1, 1>>>(head);
  cudaMemcpyFromSymbol(&result, total, sizeof result);
  printf("%d %s\n", result, argv[1]);
})";
  const Json run = exec(kSource, {"--", "--json"});
  EXPECT_EQ(run.at("stdout"), "8 7 73828 --json\n") << run.at("errors");
  EXPECT_EQ(run.at("status"), 0);
  EXPECT_EQ(run.at("verdict"), "clean");
  ASSERT_THAT(run.at("launches"), SizeIs(5));
  for (const Json& launch : run.at("launches")) EXPECT_THAT(faultsOf(launch), IsEmpty()) << launch.at("kernel");
  const Json& first = run.at("launches").at(0);
  EXPECT_EQ(first.at("kernel"), "scale<4>");
  EXPECT_EQ(first.at("traced_blocks"), 32);
  EXPECT_EQ(first.at("timing").at("origin"), "estimated");
  EXPECT_EQ(first.at("caller").at("line"), 17);
  EXPECT_EQ(first.at("accesses").at(0).at("buffer"), "data");

  const Json unchecked = exec(kSource, {"--no-checks", "--", "--json"});
  EXPECT_EQ(unchecked.at("stdout"), run.at("stdout"));
  EXPECT_EQ(unchecked.at("verdict"), "incomplete");
  EXPECT_EQ(unchecked.at("status"), 0);
}

TEST(ProgramLaunches, HaveTheirFaultsFound) {
  const Json run = exec(R"(#include <cstdio>
#include <cstdlib>
__global__ void fill(float* out, int n) { if (threadIdx.x < n) out[threadIdx.x] = 1; }
__global__ void twice(float* data) { data[threadIdx.x] *= 2; }
__global__ void count(int* counter) { *counter += 1; }
int main() {
  float *data, *gone; int* counter;
  cudaMalloc(&data, 64 * sizeof(float)); cudaMalloc(&gone, 256); cudaMalloc(&counter, 4); cudaMemset(counter, 0, 4);
  fill<<<1, 64>>>(data, 40);
  twice<<<1, 64>>>(data);
  twice<<<1, 65>>>(data);
  count<<<4, 1>>>(counter);
  cudaFree(gone);
  fill<<<1, 32>>>(gone, 32);
  printf("%d ", cudaDeviceSynchronize());
  twice<<<1, 32>>>((float*)calloc(32, sizeof(float)));
  printf("%d", cudaDeviceSynchronize());
})");
  EXPECT_EQ(run.at("stdout"), "0 700") << run.at("errors");
  EXPECT_EQ(run.at("status"), 1);
  EXPECT_EQ(run.at("exit_code"), 0);
  const Json& launches = run.at("launches");
  ASSERT_THAT(launches, SizeIs(6));
  EXPECT_THAT(faultsOf(launches[0]), IsEmpty());
  EXPECT_THAT(faultsOf(launches[1]), ElementsAre("uninitialized:4"));
  EXPECT_THAT(messageOf(launches[1]), HasSubstr("data[40] to data[63]"));
  EXPECT_THAT(faultsOf(launches[2]), ElementsAre("out-of-bounds:4"));
  EXPECT_THAT(faultsOf(launches[3]), ElementsAre("race:5"));
  EXPECT_THAT(faultsOf(launches[4]), ElementsAre("use-after-free:3"));
  EXPECT_THAT(faultsOf(launches[5]), ElementsAre("host-pointer:4"));
  EXPECT_THAT(messageOf(launches[5]), HasSubstr("through data"));
}

TEST(ProgramLaunches, ComeWithTheirFixes) {
  const Json run = exec(R"(__global__ void reverse(int* data) {
  __shared__ int staged[64];
  staged[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = staged[63 - threadIdx.x];
}
int main() { int* data; cudaMallocManaged(&data, 256); reverse<<<1, 64>>>(data); })");
  if (!run.at("fixes_unfinished_at").is_null()) GTEST_SKIP() << "the machine is too busy for the search to end";
  const Json& fixes = run.at("launches").at(0).at("fixes");
  ASSERT_THAT(fixes, SizeIs(1));
  EXPECT_THAT(fixes.at(0).at("patch").get<std::string>(), HasSubstr("+  __syncthreads();"));
}

TEST(ProgramHost, HasItsCallsChecked) {
  const Json run = exec(R"(#include <cstdio>
__global__ void fill(int* out) { out[threadIdx.x] = 1; }
int main() {
  static int host[128]; int *data, *other;
  cudaMalloc(&data, 256); cudaMalloc(&other, 256);
  printf("%d ", cudaMemcpy(data, host, 260, cudaMemcpyHostToDevice));
  fill<<<1, 32>>>(data);
  cudaMemcpy(host, data, 256, cudaMemcpyDeviceToHost);
  cudaFree(other);
  cudaMemset(other, 0, 4);
  cudaFree(other);
  cudaGetLastError(); fill<<<0, 32>>>(data); printf("%d\n", cudaGetLastError() != cudaSuccess);
  fill<<<1, 2048>>>(data);
  fflush(stdout);
  return data[3];
})");
  EXPECT_EQ(run.at("stdout"), "1 1\n") << run.at("errors");
  EXPECT_EQ(run.at("status"), 1);
  EXPECT_EQ(run.at("ending"), "crashed");
  EXPECT_THAT(run.at("launches"), SizeIs(1));
  ASSERT_THAT(faultsOf(run), ElementsAre("bad-copy:6", "use-after-free:10", "bad-free:11", "bad-launch:12",
                                         "bad-launch:13", "crash:15", "uninitialized:8"));
  EXPECT_THAT(messageOf(run, 0), HasSubstr("256 bytes allocated on line 5"));
  EXPECT_THAT(messageOf(run, 3), Not(HasSubstr("never noticed")));
  EXPECT_THAT(messageOf(run, 4), HasSubstr("never noticed"));
  EXPECT_THAT(messageOf(run, 5), HasSubstr("byte 12"));
  EXPECT_THAT(messageOf(run, 6), HasSubstr("out[32] to out[63]"));
}

/// One executable for all the ways in which a program can be unruly.
class UnrulyProgram : public ::testing::Test {
 protected:
  Outcome run(const std::string& mode, Strings options = {}) const {
    options.insert(options.begin(), {"exec", "--json", "--device", "h100", folder_ / "unruly"});
    options.insert(options.end(), {"--", mode});
    return warpdial(options);
  }

  void SetUp() override {
    const std::string source = folder_.write("unruly.cu", R"(#include <cstdio>
#include <string>
#include <unistd.h>
__global__ void step(int* at, int index) { at[index] = 1; }
__global__ void wait(volatile int* flag) { while (*flag != 2) {} }
int main(int, char** argv) {
  const std::string mode = argv[1];
  int* at; cudaMalloc(&at, 4);
  step<<<1, 1>>>(at, 0);
  if (mode == "sleeps") pause();
  if (mode == "waits") { wait<<<1, 1>>>(at); cudaDeviceSynchronize(); puts("went on"); }
  if (mode == "shares") { cudaStream_t own; cudaStreamCreate(&own); wait<<<1, 1, 0, own>>>(at); }
  if (mode == "prints") for (int i = 0; i < 20; ++i) fputs(std::string(1 << 20, 'x').c_str(), stdout);
  if (mode == "repeats") for (int i = 1; i < 10100; ++i) step<<<1, 1>>>(at, i == 10050);
  return 3;
})");
    const Outcome built = warpdial({"nvcc", source, "-o", folder_ / "unruly"});
    ASSERT_EQ(built.status, 0) << built.err;
  }

 private:
  TemporaryFolder folder_;
};

TEST_F(UnrulyProgram, GetsAReportWithItsLaunchesSoFar) {
  const Json sleeps = run("sleeps", {"--time-limit", "0.2"}).json();
  EXPECT_EQ(sleeps.at("ending"), "stopped");
  EXPECT_EQ(sleeps.at("verdict"), "incomplete");
  EXPECT_EQ(sleeps.at("exit_code"), nullptr);

  const Json waits = run("waits").json();
  EXPECT_EQ(waits.at("stdout"), "");
  ASSERT_THAT(waits.at("launches"), SizeIs(2));
  EXPECT_THAT(faultsOf(waits.at("launches").at(1)), ElementsAre("hang:5"));

  // In a stream of its own, a later launch might have ended that wait.
  const Outcome shares = run("shares");
  EXPECT_EQ(shares.status, 2);
  EXPECT_THAT(faultsOf(shares.json().at("launches").at(1)), ElementsAre("incomplete:5"));

  const Outcome prints = run("prints");
  EXPECT_EQ(prints.status, 1);
  EXPECT_EQ(prints.json().at("exit_code"), 3);
  EXPECT_EQ(prints.json().at("stdout_bytes_dropped"), 4 << 20);

  // A fault is listed however late it comes.
  const Json repeats = run("repeats").json();
  EXPECT_EQ(repeats.at("launch_count"), 10'100);
  ASSERT_EQ(repeats.at("launches").size(), 10'001);
  EXPECT_EQ(repeats.at("launches").back().at("index"), 10'050);
  EXPECT_EQ(repeats.at("verdict"), "errors");
}

}  // namespace
}  // namespace warpdial::testing
