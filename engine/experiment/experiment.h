// Modules, buffers, and the launches and copies that use them, spelled out in full: the value that the tracer and the
// GPU both run.
#pragma once

#include <functional>
#include <set>
#include <variant>

#include "engine/experiment/buffer.h"
#include "engine/experiment/program.h"

namespace warpdial {

/// The start of the buffer with that index in Experiment::buffers.
struct BufferValue {
  size_t buffer = 0;
};

/// A value for the parameter, or the `__constant__` or `__device__` variable, of that name.
struct Argument {
  std::string name;
  std::variant<int64_t, uint64_t, double, BufferValue, TextureValue> value;
};

using NamedArguments = std::vector<Argument>;

/// A launch's arguments as the kernel receives them: each at the next multiple of its alignment.
struct ArgumentBytes {
  std::vector<std::byte> bytes{};
  std::vector<Pointer> pointers{};
};

using PointerValue = std::function<uint64_t(const Pointer&)>;
void fillPointers(std::span<std::byte> bytes, const std::vector<Pointer>& pointers, const PointerValue& valueOf);

struct LaunchStep {
  size_t module = 0;
  std::string kernel{};  ///< As for Program::kernel.
  Launch launch{};
  /// A recorded launch has bytes. A manifest has names, which bindLaunch turns into bytes once the kernel is compiled.
  std::variant<NamedArguments, ArgumentBytes> arguments{};
  unsigned stream = 0;
  bool skipped = false;  ///< It is never queued. An experiment that only copies has such a launch for its views.

  /// Empty where the arguments are bytes.
  std::span<const Argument> namedArguments() const;
  const Argument* findArgument(std::string_view name) const;
};

struct CopyStep {
  BufferOffset from{};
  BufferOffset to{};
  uint64_t bytes = 0;
  unsigned stream = 0;
};

using Step = std::variant<LaunchStep, CopyStep>;

/// The parts of the shown launch that neither the user nor the file gave. A fault that rests on them is only a warning.
struct GuessedParts {
  bool grid = false;
  bool block = false;
  std::set<std::string> values{};    ///< Arguments, variables and knobs whose value is a guess, by name.
  std::set<std::string> contents{};  ///< Buffers whose contents are made up, by name.
};

/// Why the launch that a file's host code makes would fail.
struct BadLaunch {
  int line = 0;
  std::string message{};
};

using KnobValues = std::map<std::string, int64_t, std::less<>>;

/// Which source of a kernel's ladder runs.
struct Form {
  size_t rung = 0;
  std::string whyGeneral{};  ///< Empty where it is the rung's own source, and not its general form.
};

struct Experiment {
  std::vector<Program> modules{};
  std::vector<Buffer> buffers{};
  std::vector<Step> steps{};  ///< In the order that they are queued.

  /// The launch that the pictures and the findings are of. The steps before it make its input.
  size_t shownStep = 0;
  /// Whether the time covers all the steps. If not, it is that of the shown launch alone.
  bool timesAllSteps = false;

  // Of a catalogue kernel, or a teacher's.
  std::string kernelId{};
  KnobValues knobs{};
  std::optional<Form> form{};  ///< Only a ladder has one. Its kernels take those of the arguments that they name.

  uint64_t usefulBytes = 0;  ///< What the problem must read and write; bandwidth is this over the time.
  double work = 0;           ///< In any unit; the launch's time grows in proportion.
  double flops = 0;
  double metricCount = 0;        ///< See Metric.
  uint64_t rowElements = 0;      ///< Where the buffers are matrices.
  bool warmCache = false;        ///< Time with the L2 as the last launch left it.
  bool guessedPointers = false;  ///< A guessed buffer holds pointers, so the trace forgives addresses in no buffer.
  GuessedParts guessed{};
  std::vector<BadLaunch> badLaunches{};
  uint64_t residentBlocks = 0;  ///< How many blocks of the shown launch the GPU holds at once; 0 if that is not known.

  /// For a program that is still running. Its buffers stay at their recorded addresses, and its textures keep these
  /// handles, so no Pointer is needed.
  bool keepsAddresses = false;
  std::map<uint64_t, TextureValue> textures{};

  const LaunchStep& shown() const { return std::get<LaunchStep>(steps[shownStep]); }
  LaunchStep& shown() { return std::get<LaunchStep>(steps[shownStep]); }
  const Program& shownModule() const { return modules[shown().module]; }

  /// What must be compiled for that launch.
  Program programFor(const LaunchStep& step) const;

  /// Where that buffer's contents are in the end: a copy may take them elsewhere.
  size_t finalBuffer(std::string_view name) const;

  uint64_t bufferBytes() const;
  size_t bufferIndex(std::string_view name) const;

  /// A hash that is equal for experiments that run the same code on the same data.
  std::string hash() const;
};

}  // namespace warpdial
