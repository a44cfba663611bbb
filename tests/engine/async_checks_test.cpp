// Each fault of mbarriers, bulk copies, wgmma's operands and clusters gives one finding, and sound kernels give none.
#include "engine/platform/files.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

struct Mutant {
  std::string fault;                 ///< From the list in async.cu.
  std::string kinds{};               ///< Those that its one finding may have. A misused barrier may hang, or may not.
  std::string words{};               ///< A part of the message.
  std::vector<std::string> lines{};  ///< By their names.
};

const std::string& asyncSource() {
  static const std::string kSource = readFile(dataPath("verdicts/async.cu"), 1 << 20);
  return kSource;
}

int lineWith(const std::string& text) {
  const size_t at = asyncSource().find(text);
  EXPECT_NE(at, std::string::npos) << text;
  return 1 + static_cast<int>(std::ranges::count(asyncSource().substr(0, at), '\n'));
}

std::vector<Finding> findingsOfMutant(const std::string& kernel, unsigned threads, const std::string& fault,
                                      bool allBlocks) {
  Experiment experiment;
  experiment.modules.push_back({.fileName = "async.cu", .source = asyncSource(), .keepsAllKernels = true});
  experiment.modules[0].flags.archSpecific = true;
  experiment.buffers.push_back({.name = "out", .rule = {.type = ElementType::I32, .fill = Fill::Zeros, .count = 4096}});
  experiment.buffers.push_back({.name = "in", .rule = {.type = ElementType::I32, .fill = Fill::Iota, .count = 1024}});
  ArgumentBytes arguments{.bytes = std::vector<std::byte>(20),
                          .pointers = {{.at = 0, .target = {.buffer = 0}}, {.at = 8, .target = {.buffer = 1}}}};
  arguments.bytes[16] = static_cast<std::byte>(lineWith("  " + fault + ",\n") - lineWith("  None,\n"));
  experiment.steps = {
      LaunchStep{.kernel = kernel, .launch = {.grid = {4}, .block = {threads}}, .arguments = arguments}};
  const auto manifest = std::make_shared<const Manifest>(manifestOfRun(kernel, experiment));
  const Plan plan = makePlan(manifest, initialSettings(*manifest), defaultProfile(), sharedCompiler());
  std::vector<Finding> findings = traceAndAnalyse(plan.job(), {.allBlocks = allBlocks}).findings;
  std::erase_if(findings, [](const Finding& finding) {
    return finding.severity() == Severity::Advice || finding.kind == FindingKind::Unwritten;
  });
  return findings;
}

void expectMutants(const std::string& kernel, unsigned threads, const std::vector<Mutant>& mutants) {
  for (const Mutant& mutant : mutants) {
    for (const bool allBlocks : {false, true}) {
      const std::vector<Finding> findings = findingsOfMutant(kernel, threads, mutant.fault, allBlocks);
      std::string told = fmt::format("{} with {}:\n", kernel, mutant.fault);
      for (const Finding& finding : findings) told += fmt::format("{}: {}\n", finding.kindName(), finding.message);
      SCOPED_TRACE(told);
      EXPECT_EQ(findings.size(), mutant.kinds.empty() ? 0U : 1U);
      if (findings.empty()) continue;
      EXPECT_THAT(mutant.kinds, HasSubstr(std::string(findings[0].kindName())));
      EXPECT_THAT(findings[0].message, HasSubstr(mutant.words));
      for (const std::string& name : mutant.lines)
        EXPECT_THAT(findings[0].lines(), ::testing::Contains(lineWith("// " + name + "\n"))) << name;
    }
  }
}

// The two kernels differ in which warp runs first, and in their stages.
TEST(AsyncChecks, APipelinesFaultsAreFoundInAnyOrderOfItsWarps) {
  const std::string misuse = "bad-barrier or hang";
  const std::string race = "race or hang";
  for (const std::string kernel : {"loaderLast", "loaderFirst"}) {
    expectMutants(kernel, 384,
                  {{"None"},
                   {"NoWait", race, "may still be in flight", {"load a", "multiply"}},
                   {"WaitAfterRead", race, "may still be in flight", {"load a", "multiply"}},
                   {"WrongStage", race, "copy's barrier", {"multiply"}},
                   {"TooManyBytes", "hang", "expects 8,704 bytes, but its copies bring 4,352", {"wait full", "expect"}},
                   {"TooFewBytes", misuse, "4,096 bytes", {"expect", "load b"}},
                   {"OnlyOwnBytes", misuse, "4,224 bytes, but the copies of that phase bring 4,352", {"expect"}},
                   {"OddBytes", "hang", "expects 4,336 bytes, but its copies bring 4,352", {"expect"}},
                   {"NoBytes", misuse, "no byte count", {"expect"}},
                   {"NoArrival", "hang", "is 1, but the phase gets none", {"wait full", "set up full"}},
                   {"CountTooHigh", "hang", "is 8, but the phase gets 4", {"wait empty", "set up empty", "release"}},
                   {"CountTooLow", misuse, "too low"},
                   {"AllLanesRelease", misuse, "is 4, which is too low", {"set up empty", "release"}},
                   {"NoRelease", "hang", "No thread arrives", {"wait empty"}},
                   {"ConsumerStartsOdd", misuse, "parity 1, which passes at once", {"wait full"}},
                   {"ProducerStartsEven", "hang", "it must name 1", {"wait empty", "wait full"}},
                   {"ConsumerNeverFlips", misuse, "Flip the parity", {"wait full"}},
                   {"ProducerNeverFlips", misuse, "parity 1", {"wait empty"}},
                   {"IdleWaiter", misuse, "can be lapped", {"wait empty", "release"}},
                   {"NoSetUp", misuse, "not set up", {"wait empty"}},
                   {"NoFirstSync", race, "after the set-up"},
                   {"BlockSyncFirst", race, "Put cluster.sync() after the set-up"},
                   {"LaxGroupWait", "race", "no wgmma.wait_group has covered it", {"multiply", "load a"}},
                   {"NoGroupWait", "race", "no wgmma.wait_group has covered it", {"multiply", "load a"}},
                   {"EarlyRelease", race, "may still be going on", {"multiply", "load a"}},
                   {"NoEmptyWait", race, "", {"load a"}},
                   {"ReleaseAtHome", race, "that block's readers", {"multiply", "load b"}},
                   {"NoLastSync", "early-exit", "may have exited", {"release"}}});
  }
}

TEST(AsyncChecks, ThreadsMustWaitForACopyAndACopyForThem) {
  const std::string misuse = "bad-barrier or hang";
  expectMutants("readByThreads", 128,
                {{"None"},
                 {"NoWait", "race", "may still be in flight", {"load tile", "read tile"}},
                 {"OtherThreadWaits", "race", "may still be in flight", {"load tile", "read tile"}},
                 {"NoSyncBeforeWrite", "race or hang", "", {"load tile"}},
                 {"NoBytes", misuse, "no byte count", {"expect tile", "load tile"}},
                 {"CountTooHigh", "hang", "is 128, but the phase gets 1", {"set up tiles", "wait tile"}},
                 {"ConsumerStartsOdd", misuse, "parity 1, which passes at once", {"wait tile"}},
                 {"ConsumerNeverFlips", misuse, "Flip the parity", {"wait tile"}},
                 {"NoFirstSync", "race or hang", "Put __syncthreads() after the set-up", {"set up tiles"}}});
}

TEST(AsyncChecks, WhatThreadsWriteForWgmmaNeedsAFenceAndABarrier) {
  const std::vector<std::string> both{"fill a", "multiply filled"};
  expectMutants("filledByThreads", 128,
                {{"None"},
                 {"FenceAfterSync"},
                 {"ByCopies"},
                 {"NoFence", "race", "no proxy fence", both},
                 {"FenceTooSoon", "race", "no proxy fence", both},
                 {"OneWarpFences", "race", "no proxy fence", both},
                 {"NoSyncAfterWrite", "race", "no barrier between", both},
                 {"NoGroupWait", "race", "no wgmma.wait_group has covered it", both},
                 {"NoCopyWait", "race", "in flight", {"copy a", "multiply filled"}},
                 {"HalfWritten", "uninitialized", "with wgmma", {"multiply filled"}}});
}

TEST(AsyncChecks, ABulkStoreHoldsItsSourceAndItsDestination) {
  const std::vector<std::string> both{"fill box", "store box"};
  expectMutants("storedInBulk", 128,
                {{"None"},
                 {"FenceAfterSync"},
                 {"Reduces"},
                 {"NoFence", "race", "no proxy fence", both},
                 {"NoSyncAfterWrite", "race", "no barrier between", both},
                 {"NoFenceOrSync", "race", "Put fence.proxy.async after the stores, and then a barrier", both},
                 {"NoStoreWait", "race", "wait_group.read", both},
                 {"LaxStoreWait", "race", "wait_group.read", both},
                 {"OtherThreadWaits", "race", "wait_group.read", both},
                 {"NoCommit", "race", "must commit it", both},
                 {"NoSyncBeforeWrite", "race", "a barrier must follow", both},
                 {"NoLastStoreWait", "early-exit", "before it exits", {"store box"}},
                 {"HalfWritten", "uninitialized", "with a bulk copy", {"store box"}},
                 {"OnePlace", "race", "Blocks run in any order", {"store box"}},
                 {"NoGlobalSync", "race", "no barrier between", {"store box", "read back"}},
                 {"WaitsOnlyForReads", "race", "With .read", {"store box", "read back"}}});
  expectMutants("storedOnce", 128, {{"None"}, {"NoStoreWait", "early-exit", "the block may exit", {"store once"}}});
}

TEST(AsyncChecks, AClustersBlocksMustWaitForEachOther) {
  const std::vector<std::string> both{"fill mine", "read theirs"};
  expectMutants("pulled", 128,
                {{"None"},
                 {"NoSyncAfterWrite", "race", "cluster.sync() between", both},
                 {"BlockSyncAfterWrite", "race", "cluster.sync() between", both},
                 {"NoSyncBeforeWrite", "race", "cluster.sync() between", both},
                 {"NoLastSync", "race", "may have exited", {"read theirs"}},
                 {"HalfWritten", "uninitialized", "nothing has written", {"read theirs"}}});
  expectMutants("pushed", 128,
                {{"None"},
                 {"ByRemoteBarrier"},
                 {"NoFirstSync", "race", "not known to have started", {"push"}},
                 {"NoGlobalSync", "race", "cluster.sync()", {"publish", "gather"}}});
}

}  // namespace
}  // namespace warpdial::testing
