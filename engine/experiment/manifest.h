// A family of experiments: a program, its knobs, and how the launch and the buffers follow from them.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/experiment/arguments.h"
#include "engine/experiment/experiment.h"
#include "engine/experiment/ladder.h"
#include "engine/experiment/reference.h"

namespace warpdial {

struct Knob {
  std::string id;
  std::string label;
  std::string help;
  int64_t minimum = 0;
  int64_t maximum = 0;
  int64_t initial = 0;
  std::vector<int64_t> stops;        ///< Where a slider rests and a curve has its points, ascending.
  bool onlyStops = false;            ///< Otherwise every value in the range is legal.
  std::vector<std::string> choices;  ///< If any, the values are indices into these names.
  bool isSize = false;   ///< The problem's size. Its default follows the GPU, up to `initial` if that is not 0.
  bool tunable = false;  ///< It changes how the problem is solved, not the problem.
  std::string when;      ///< The knob has an effect only where this expression is not 0.

  // Expressions over a GPU's sizes, where the default and the distance between stops follow the GPU.
  std::string fittedDefault;
  std::string fittedStep;

  std::string format(int64_t value) const;

  /// Reads a choice's name or a number, and fails with the legal values.
  int64_t parse(std::string_view text) const;
};

/// What to plot where GB/s does not answer the kernel's question.
struct Metric {
  std::string label;
  std::string unit;   ///< "cycles" is SM cycles for each thing counted. Any other is 10⁹ of them a second.
  std::string count;  ///< An expression.
  std::vector<std::string> axes;  ///< If any, only curves over these show the metric.

  bool isCycles() const { return unit == "cycles"; }
};

/// Where a buffer is allocated. Both members are expressions.
struct PlaceSpec {
  std::string host;
  std::string pinned;
};

/// What is queued for each chunk: a copy between two buffers or, with none named, the launch.
struct StepSpec {
  std::vector<std::string> copy;
  std::string when;
};

/// One part of a file's launch, and who decided it.
struct Proposal {
  enum class Part : uint8_t { Kernel, Block, Grid, SharedBytes, Argument };
  enum class Basis : uint8_t { Given, File, Guess };
  Part part = Part::Argument;
  std::string name;
  std::string value;
  Basis basis = Basis::Guess;
};
constexpr Names<Proposal::Part, 5> kPartNames{{"kernel", "block", "grid", "smem", "argument"}};
constexpr Names<Proposal::Basis, 3> kBasisNames{{"given", "file", "guess"}};

struct CourseLink;

/// A user's file, and what they have said about it. Whatever they have not said is read from the file, or guessed.
struct FileRequest {
  Program program;
  std::string path{};  ///< Empty until it is saved.
  std::vector<ArgumentSpec> arguments{};
  // Expressions.
  std::optional<Extents> block{};
  std::optional<Extents> grid{};
  std::optional<std::string> sharedBytes{};
  std::optional<std::string> usefulBytes{};

  /// The file's bytes, which the source was decoded from and may have been edited since. Null for new text.
  std::shared_ptr<const Blob> original{};

  /// What was proposed when it was saved. Until it is changed, these hold, whatever this version would propose.
  std::vector<Proposal> settled{};

  /// One launch of the file's program. Its shape, arguments and data take the place of all guesses.
  std::shared_ptr<const Experiment> recorded{};

  /// The catalogue kernel or the exercise that the file began as, if any.
  std::shared_ptr<const CourseLink> courseLink{};

  std::optional<Extents> cluster{};  ///< For a kernel that takes its cluster's size at launch.

  /// Adds the argument, replacing any of the same name.
  void set(ArgumentSpec argument);
  /// A key that is equal for requests that mean the same launch of the same text.
  std::string identity(const std::string& textHash) const;
};

/// What a kernel with no reference in C++ must compute: what another kernel does, or an array.
struct ExpectedOutput {
  std::string kernel;
  std::string source;  ///< Of that kernel.
  std::optional<Dim3> block{};
  std::optional<Extents> grid{};

  std::string buffer{};
  std::shared_ptr<const NpyArray> array{};

  std::string when = "1";  ///< It holds only where this expression is not 0.
  std::optional<double> tolerance{};
};

/// The files of a catalogue kernel's folder, by their paths in it.
using KernelFiles = std::map<std::string, std::string, std::less<>>;

struct BuiltInKernel {
  std::shared_ptr<const KernelFiles> files;
  Reference reference;
};

/// A kernel from a teacher's folder, or a catalogue kernel as it was saved in an experiment.
struct FolderKernel {
  std::shared_ptr<const KernelFiles> files{};
  std::optional<ExpectedOutput> expected{};
};

/// The shown launch of a recorded run, as its script would have made it at other knobs.
struct RecordedVariant {
  KnobValues knobs{};
  Program module{};
  Launch launch{};
  std::string kernel{};
};

/// The launches that a program made, with their data. Of its settings, only the shown launch's shape can change, and
/// the knobs for which it has a variant.
struct RecordedRun {
  std::shared_ptr<const Experiment> experiment;
  std::string hash;
  KnobValues knobs{};  ///< As the launch was made.
  std::vector<RecordedVariant> variants{};
};

/// Fails where the run refers to what it does not have.
RecordedRun recordRun(Experiment experiment);

/// A part of one of the file's own launches that CUDA would refuse.
struct RefusedPart {
  Proposal::Part part = Proposal::Part::Block;
  BadLaunch finding{};
  std::string when = "1";   ///< An expression, which is 0 where the knobs have made the part legal.
  bool isReplaced = false;  ///< The manifest has the nearest legal value in its place.
};

/// A user's file, with what was read from it or guessed.
struct OpenedFile {
  FileRequest request;
  std::vector<std::string> kernels{};  ///< All that the file defines.
  std::vector<Proposal> proposals{};
  std::vector<std::string> notes{};
  std::vector<std::string> constants{};                ///< The knobs that stand for numbers in the source.
  std::map<std::string, std::string> constantKnobs{};  ///< In a copy of a catalogue kernel: each constant's knob.
  std::vector<std::string> templateArguments{};        ///< A knob's id stands for its value.
  Extents block{"1", "1", "1"};
  bool guessesSharedBytes = false;  ///< They follow what the kernel touches.
  bool guessesPointers = false;
  GuessedParts guessed{};  ///< Before any slider is moved. A struct's members have their whole names.
  std::vector<RefusedPart> refused{};
};

struct Manifest {
  std::string id;
  std::string title;
  std::string summary;
  Program program;           ///< Of a ladder, only the rung that it opens on. `programAt` gives the one that runs.
  std::vector<Rung> ladder;  ///< Empty where there is one source.
  std::vector<Knob> knobs;
  std::string opensOn;             ///< The axis of the first bandwidth curve.
  std::vector<std::string> views;  ///< Those that it opens on; empty for the usual four.
  std::string lesson;
  std::string writtenLesson;  ///< Before its {expressions} were worked out for a GPU.
  std::string chapter;
  int64_t position = 0;  ///< In the course.
  std::string picture;   ///< The built-in kernel whose diagram its card borrows.
  bool onChip = false;   ///< Its bandwidth has nothing to do with the memory's pins.
  bool warmCache = false;
  bool showsMiddle = false;  ///< Its first block is not a typical one.
  std::optional<Metric> metric;
  Dim3 block;

  // Expressions over the knobs, `block.x`, `block.threads`, `sms` and choices such as `memory.shared`.
  Extents fittedGrid{"1", "1", "1"};
  Extents cluster{"1", "1", "1"};  ///< A kernel with `__cluster_dims__` has its own.
  std::string sharedBytes = "0";
  std::string usefulBytes = "0";
  std::string work = "0";  ///< 0: the bytes of the buffers.
  std::string flops = "0";
  std::string rowElements = "0";
  std::string chunks = "1";
  std::string streams = "1";
  std::map<std::string, PlaceSpec> places;
  std::vector<StepSpec> steps;  ///< Empty for one plain launch.
  std::string maxRegisters = "0";
  std::string wrongWhen = "0";            ///< Where a wrong result is the lesson.
  std::vector<Requirement> requirements;  ///< A launch that does not meet one is refused.
  std::map<std::string, std::string> defines;
  std::map<std::string, std::string> constants;  ///< These are written into the source's `constexpr` declarations.
  std::map<std::string, std::string> sizes;      ///< Expressions over a GPU's sizes, for the lesson and the knobs.
  std::vector<ArgumentSpec> arguments;

  std::vector<KnobValues> recordAround;  ///< Settings that a recording covers more thoroughly than the default ones.

  std::variant<FolderKernel, BuiltInKernel, OpenedFile, RecordedRun> origin;

  bool isBuiltIn() const { return std::holds_alternative<BuiltInKernel>(origin); }
  bool isFile() const { return std::holds_alternative<OpenedFile>(origin); }
  bool isRecordedRun() const { return std::holds_alternative<RecordedRun>(origin); }
  /// Nothing says what such code should compute, so a point's output is compared with that of the present settings.
  bool isUsersCode() const { return isFile() || isRecordedRun(); }

  // Each of these three is only for a manifest of that origin.
  const Reference& reference() const { return std::get<BuiltInKernel>(origin).reference; }
  const OpenedFile& file() const { return std::get<OpenedFile>(origin); }
  OpenedFile& file() { return std::get<OpenedFile>(origin); }

  /// The files of the kernel's folder. Null for a user's code.
  std::shared_ptr<const KernelFiles> folderFiles() const;
  /// Null unless it is a folder's kernel with a check.
  const ExpectedOutput* expectedOutput() const;

  /// Identifies the code of all its rungs.
  std::string textHash() const;

  bool launchesKernel() const;

  /// "size" is a second name for the size knob.
  const Knob* findKnob(std::string_view name) const;
  const Knob* sizeKnob() const;
};

/// `name` stands where a kernel's id would. Fails where the run refers to what it does not have.
Manifest manifestOfRun(const std::string& name, Experiment experiment);
Manifest manifestOfRun(const std::string& name, RecordedRun run);

}  // namespace warpdial
