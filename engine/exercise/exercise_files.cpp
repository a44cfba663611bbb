#include "engine/exercise/exercise_files.h"

#include "engine/base/encoding.h"
#include "engine/exercise/case_launch.h"
#include "engine/exercise/kernel_head.h"
#include "engine/exercise/work_counts.h"
#include "engine/experiment/course_folder.h"
#include "engine/experiment/json.h"

namespace warpdial {
namespace {

constexpr size_t kMostCases = 32;
constexpr uint64_t kMostCaseBytes = 64 << 20;
constexpr int64_t kLargestCaseSize = int64_t{1} << 40;

/// A misspelt "goals" would otherwise let every slow answer pass.
void refuseOtherFields(const Field& object, std::string_view known) {
  const auto names = split(known, ' ');
  for (const auto& [name, value] : object.members()) {
    if (std::ranges::count(names, name) == 0)
      fail("{}: there is no field '{:.40}'. The fields here are: {}", object.fileName(), name, known);
  }
}

Extents readSides(const Field& field) {
  const std::vector<Field> sides = field.items();
  if (sides.empty() || sides.size() > 3) field.reject("one to three expressions");
  Extents extents{"1", "1", "1"};
  std::ranges::transform(sides, extents.begin(), [](const Field& side) { return side.expression(); });
  return extents;
}

class ExerciseReader {
 public:
  ExerciseReader(const KernelFiles& files, const Field& root) : files_(files), root_(root) {}

  Exercise run(const std::string& id) {
    refuseOtherFields(root_,
                      "id title kind chapter follows position task hints views kernel headers block grid shared_bytes "
                      "arguments scratch tolerance cases goals");
    readDescription(id);
    readCode();
    const std::vector<Field> cases = root_["cases"].items();
    if (cases.empty() || cases.size() > kMostCases) root_["cases"].reject(fmt::format("1 to {} cases", kMostCases));
    std::ranges::for_each(cases, [&](const Field& field) { readCase(field); });
    for (const Field& field : root_.items("goals")) readGoal(field);
    for (const Field& name : root_.items("scratch")) {
      if (!root_["arguments"].find(name.text())) name.reject("the name of an argument");
      exercise_.scratch.push_back(name.text());
    }
    if (const auto tolerance = root_.find("tolerance")) exercise_.tolerance = tolerance->number(0, 1);
    return std::move(exercise_);
  }

 private:
  const std::string& file(const std::string& name) const {
    const auto found = files_.find(name);
    if (found == files_.end()) fail("{}: its folder has no file {:.100}", root_.fileName(), name);
    return found->second;
  }

  void readDescription(const std::string& id) {
    exercise_.id = root_.text("id", id);
    const auto isPlain = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
    };
    if (exercise_.id.empty() || exercise_.id[0] == '-' || !std::ranges::all_of(exercise_.id, isPlain))
      fail("{}: the id '{:.40}' must be of letters, digits, _ and -", root_.fileName(), exercise_.id);
    exercise_.title = root_.text("title", exercise_.id);
    if (const auto kind = root_.find("kind")) exercise_.kind = kind->choice(kExerciseKindNames);
    exercise_.chapter = root_.text("chapter", "");
    exercise_.follows = root_.text("follows", "");
    if (const auto position = root_.find("position"))
      exercise_.position = static_cast<int>(position->integer(0, 1'000'000));
    exercise_.task = root_["task"].text();
    exercise_.hints = root_.texts("hints");
    exercise_.views = root_.texts("views");
    if (exercise_.views.empty()) exercise_.views = {"data", "warps"};  // A case is too small for its speed to tell.
    if (exercise_.views.size() > 4) root_["views"].reject("at most four views");
  }

  void readCode() {
    exercise_.starter = decodeText(file("starter.cu"));
    exercise_.solution = decodeText(file("solution.cu"));
    for (const std::string& name : root_.texts("headers")) exercise_.headers[name] = decodeText(file(name));
    const std::string wanted = root_.text("kernel", "");
    std::vector<KernelHead> heads = kernelHeadsIn(exercise_.solution);
    if (!wanted.empty()) std::erase_if(heads, [&](const KernelHead& head) { return head.name != wanted; });
    if (heads.size() != 1)
      fail("{}: solution.cu must define one __global__ function, or 'kernel' must name one of those that it defines",
           root_.fileName());
    exercise_.kernel = heads[0].name;
    exercise_.signature = heads[0].text;
    exercise_.parameters = heads[0].parameters;
  }

  /// The exercise's arguments, with those of the case in their places. Every case has data of its own.
  std::vector<ArgumentSpec> readArguments(const Field& own) const {
    const auto readArray = [&](const std::string& name) { return parseNpy(file(name), name); };
    FileRequest all;
    for (const Field* object : {&root_, &own}) {
      for (const auto& [name, value] : object->members("arguments")) {
        if (object == &own && !root_["arguments"].find(name)) own["arguments"].reject("only the exercise's arguments");
        ArgumentSpec spec = parseArgument(name, value.expression(), readArray);
        if (auto* buffer = std::get_if<BufferSpec>(&spec.value))
          buffer->seedName = fmt::format("{} {}", name, exercise_.cases.size());
        all.set(std::move(spec));
      }
    }
    for (const std::string& name : exercise_.parameters) {
      if (std::ranges::count(all.arguments, name, &ArgumentSpec::name) == 0)
        fail("{}: 'arguments' lacks '{}', which is a parameter of {}", root_.fileName(), name, exercise_.signature);
    }
    return all.arguments;
  }

  void readCase(const Field& field) {
    refuseOtherFields(field, "title sizes block grid shared_bytes arguments shown");
    ExerciseCase one;
    std::vector<std::string> words;
    for (const auto& [name, value] : field.members("sizes")) {
      const int64_t size = one.sizes[name] = value.integer(0, kLargestCaseSize);
      words.push_back(fmt::format("{} = {}", name, grouped(size)));
    }
    const auto ownOrShared = [&](std::string_view key) { return field.find(key) ? field[key] : root_[key]; };
    one.block = readSides(ownOrShared("block"));
    one.grid = readSides(ownOrShared("grid"));
    one.sharedBytes = field.expression("shared_bytes", root_.expression("shared_bytes", "0"));
    one.arguments = readArguments(field);
    const Experiment experiment = experimentOfCase(one);
    if (experiment.bufferBytes() > kMostCaseBytes)
      field.reject(fmt::format("a case with at most {} of data", formatBytes(kMostCaseBytes)));
    if (field.find("block")) words.push_back("block " + formatExtent(experiment.shown().launch.block));
    if (words.empty()) words.push_back(fmt::format("case {}", exercise_.cases.size() + 1));
    one.title = field.text("title", join(words, ", "));
    if (field.flag("shown")) exercise_.shownCase = exercise_.cases.size();
    exercise_.cases.push_back(std::move(one));
  }

  void readGoal(const Field& field) {
    refuseOtherFields(field, "title count at_most at_least case");
    ExerciseGoal goal;
    goal.title = field["title"].text();
    goal.count = field["count"].text();
    if (findWorkMeasure(goal.count) == nullptr) field["count"].reject("one of " + workMeasureNames());
    goal.atMost = field.expression("at_most", "");
    goal.atLeast = field.expression("at_least", "");
    if (goal.atMost.empty() && goal.atLeast.empty()) field.reject("a goal with 'at_most' or 'at_least'");
    goal.caseIndex = exercise_.shownCase;
    if (const auto number = field.find("case")) goal.caseIndex = number->integer(1, std::ssize(exercise_.cases)) - 1;
    boundsOfGoal(goal, exercise_.cases[goal.caseIndex], 1);
    exercise_.goals.push_back(std::move(goal));
  }

  const KernelFiles& files_;
  const Field& root_;
  Exercise exercise_;
};

}  // namespace

Exercise exerciseOf(const KernelFiles& files, const std::string& id, const std::string& folder) {
  const std::string fileName = fmt::format("{}/{}", folder, kExerciseName);
  const auto found = files.find(kExerciseName);
  if (found == files.end()) fail("{} is missing", fileName);
  const Json json = parseJson(decodeText(found->second), fileName);
  try {
    const Field root(json, fileName);
    Exercise exercise = ExerciseReader(files, root).run(id);
    exercise.folder = folder;
    return exercise;
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with(fileName)) throw;
    fail("{}: {}", fileName, error.what());
  }
}

}  // namespace warpdial
