// A runner's life, with stand-in GPUs behind it.
#include <csignal>
#include <thread>

#include "engine/measure/benchmarker.h"
#include "engine/runner/connection.h"
#include "engine/verify/kernel_outputs.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

class Runner : public ::testing::Test {
 protected:
  Measurement run(const std::string& body, const std::stop_token& stop = {}) {
    FileRequest request = requestOf("__global__ void k(volatile int* out, const int* in) { " + body + " }", "k",
                                    {"block=32", "grid=1", "out=i32[32]", "in=i32[2]:5,6"});
    request.usefulBytes = "128";
    const Plan plan = planFile(request);
    return benchmarker.measure(plan.manifest, plan.settings, {.measure = kQuickMeasure, .timeLimitMicroseconds = 0.5e6},
                               stop);
  }

  std::shared_ptr<runner::Connection> connection = connectTo(
      fmt::format("exec '{}'", ownExecutable().replace_filename("warpdial-stand-in-runner").string()), {}, {});
  Benchmarker benchmarker{openDevice({.remote = connection}), sharedCompiler()};
};

TEST_F(Runner, OneConnectionOutlastsAFaultAndAnEndlessLoop) {
  const int process = connection->processId();
  EXPECT_EQ(run("out[threadIdx.x] = in[0];").status, Status::Timed);
  EXPECT_THAT(run("out[99] = in[0];").message, HasSubstr("illegal memory access"));
  const Measurement endless = run("while (in[0] == 5) *out = 1;");
  EXPECT_EQ(endless.status, Status::Failed);
  EXPECT_THAT(endless.message, HasSubstr("--time-limit"));
  // The new worker has none of the data that was sent to the old one.
  EXPECT_EQ(run("out[threadIdx.x] = in[0];").status, Status::Timed);
  EXPECT_EQ(connection->processId(), process);
}

TEST_F(Runner, OneThatIsKilledGivesAMessageAndIsReplaced) {
  const int process = connection->processId();
  const Plan plan = planFile(requestOf("__global__ void k(volatile int* out) { while (true) *out = 1; }", "k",
                                       {"block=1", "grid=1", "out=i32[1]"}));
  const std::jthread killer([process] {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    kill(process, SIGKILL);
  });
  EXPECT_THAT(errorOf([&] { benchmarker.device().guarded->readBack(plan.job(), {60e6}); }),
              AllOf(HasSubstr("was lost"), HasSubstr("signal 9")));
  EXPECT_EQ(run("*out = 1;").status, Status::Timed);
}

TEST_F(Runner, TheAnswerToACancelledRequestIsNotTakenForTheNext) {
  const Plan plan = planFile(requestOf("__global__ void k(volatile int* out) { while (true) *out = 1; }", "k",
                                       {"block=1", "grid=1", "out=i32[1]"}));
  const std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(benchmarker.device().guarded->readBack(plan.job(), {0.2e6, stop.get_token()}), Cancelled);
  EXPECT_EQ(run("*out = 1;").status, Status::Timed);
}

TEST(Protocol, ADamagedMessageIsNoticed) {
  std::string text = runner::encode(runner::Reply(Counters{1, 2, 3, 4}));
  EXPECT_EQ(std::get<Counters>(runner::decodeReply(text + '\r')), (Counters{1, 2, 3, 4}));
  text[40] ^= 1;
  EXPECT_THAT(errorOf([&] { runner::decodeReply(text); }), HasSubstr("damaged"));
}

}  // namespace
}  // namespace warpdial::testing
