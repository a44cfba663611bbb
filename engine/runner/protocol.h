// What Warpdial and its runner say to each other. Each message is one line of text, so that it passes through ssh and
// srun, and a line that is not a message, such as a login banner, can be skipped.
#pragma once

#include <set>
#include <variant>

#include "engine/compile/diagnostics.h"
#include "engine/compile/nvrtc.h"
#include "engine/gpu/gpu.h"

namespace warpdial::runner {

/// The protocol's version. It goes up with every change to the messages.
constexpr int kProtocol = 7;

// How lines start. The runner speaks first, with kHello and its protocol.
constexpr std::string_view kHello = "warpdial-runner protocol ";
constexpr std::string_view kRequest = "warpdial-request ";
constexpr std::string_view kReply = "warpdial-reply ";
constexpr std::string_view kBusy = "warpdial-busy";

struct CompileRequest {
  Program program;
  int architecture = 0;
  bool careful = false;
};

struct SurveyRequest {};

/// Of its modules and kernels, only what a launch needs is sent.
struct OwnedJob {
  Experiment experiment;
  StepKernels kernels;

  Job job() const { return {.experiment = experiment, .kernels = kernels}; }
};

/// A task for a GPU. Every request names the GPU again, because a runner may have been restarted.
struct GpuRequest {
  enum class Task : uint8_t { Open, Probe, Measure, MeasureOwn, ReadBack, Count, SampleInstructions, CountPath };

  Task task = Task::Open;
  Profile gpu;
  std::optional<uint64_t> memoryCapBytes;
  std::string supportCubin;
  OwnedJob job;
  std::optional<OwnedJob> baseline;
  MeasureOptions options;
  double limitMicroseconds = 0;
};

using Request = std::variant<CompileRequest, SurveyRequest, GpuRequest>;

struct Failure {
  enum class Kind : uint8_t { Refused, CompileError, KernelFault, Crashed, NeedsData, NeedsNewWorker };
  Kind kind = Kind::Refused;
  std::string message;
  std::vector<Diagnostic> diagnostics{};
};

using Reply = std::variant<Failure, NvrtcOutput, GpuSurvey, Profile, double, CheckedRun, OwnRun,
                           std::vector<std::string>, Counters, InstructionTimes, MemoryPath>;

/// Cubins and buffers' contents are sent once. `sent` has the hashes of those that the runner is thought to hold.
std::string encode(const Request& request, std::set<std::string>& sent);

using DataStore = std::map<std::string, std::shared_ptr<const Blob>>;
/// Absent where the request refers to data that is not in the store. Fails for a damaged message.
std::optional<Request> decodeRequest(std::string_view text, DataStore& store);

std::string encode(const Reply& reply);
Reply decodeReply(std::string_view text);

}  // namespace warpdial::runner
