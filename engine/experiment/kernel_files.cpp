#include "engine/experiment/kernel_files.h"

#include "engine/base/encoding.h"
#include "engine/experiment/gpu_fit.h"
#include "engine/experiment/json.h"
#include "engine/experiment/ladder_json.h"
#include "engine/experiment/lesson.h"

namespace warpdial {
namespace {

constexpr int64_t kLargestValue = int64_t{1} << 48;
constexpr size_t kMostStops = 1025;
constexpr size_t kMostKnobs = 64;
constexpr size_t kMostViews = 4;

bool isPlainName(std::string_view name, std::string_view others) {
  return !name.empty() && name[0] != '-' && std::ranges::all_of(name, [&](unsigned char letter) {
    return std::isalnum(letter) != 0 || others.find(static_cast<char>(letter)) != std::string_view::npos;
  });
}

void readRange(const Field& field, Knob& knob) {
  const auto range = field.find("range");
  knob.onlyStops = !range;
  if (!knob.choices.empty()) {
    knob.stops.clear();
    knob.maximum = std::ssize(knob.choices) - 1;
  } else if (range) {
    knob.minimum = range->tuple(2)[0].integer(-kLargestValue, kLargestValue);
    knob.maximum = range->tuple(2)[1].integer(knob.minimum, kLargestValue);
  } else if (knob.stops.empty()) {
    field.reject("a knob with a range, values or choices");
  } else {
    knob.minimum = knob.stops.front();
    knob.maximum = knob.stops.back();
  }
  if (!knob.fittedStep.empty()) knob.stops = {knob.minimum};  // fitManifest gives it its stops.
  if (knob.stops.empty()) {
    for (int64_t value = knob.minimum; value <= knob.maximum && knob.stops.size() <= kMostStops; ++value)
      knob.stops.push_back(value);
  }
  if (knob.stops.size() > kMostStops)
    field.reject(
        fmt::format("a knob of at most {} stops: give a wide range its values, or doubling", grouped(kMostStops)));
}

Knob readKnob(const Field& field) {
  Knob knob;
  knob.id = field["id"].text();
  if (!isPlainName(knob.id, "_")) field["id"].reject("a name of letters, digits and _");
  knob.label = field.text("label", knob.id);
  knob.help = field.text("help", knob.label);
  knob.when = field.expression("when", "");
  knob.fittedDefault = field.expression("default_on_gpu", "");
  knob.fittedStep = field.expression("step_on_gpu", "");
  knob.choices = field.texts("choices");
  knob.tunable = field.flag("tune");
  for (const Field& value : field.items("values")) {
    int64_t least = -kLargestValue;
    if (!knob.stops.empty()) least = knob.stops.back() + 1;
    knob.stops.push_back(value.integer(least, kLargestValue));
  }
  if (const auto doubling = field.find("doubling")) {
    knob.isSize = true;
    knob.stops.clear();
    const int64_t first = doubling->tuple(2)[0].integer(1, kLargestValue);
    const int64_t last = doubling->tuple(2)[1].integer(first, kLargestValue);
    for (int64_t size = first; size <= last; size *= 2) knob.stops.push_back(size);
  }
  readRange(field, knob);
  if (!knob.isSize || field.find("default"))
    knob.initial = knob.parse(field.expression("default", knob.format(knob.stops.front())));
  return knob;
}

class Reader {
 public:
  Reader(const KernelFiles& files, const Field& root) : files_(files), folder_(files, root.fileName()), root_(root) {}

  Manifest run(const std::string& id) {
    manifest_.id = root_.text("id", id);
    if (!isPlainName(manifest_.id, "_-"))
      fail("{}: the id '{:.40}' must be of letters, digits, _ and -", root_.fileName(), manifest_.id);
    manifest_.title = root_.text("title", manifest_.id);
    manifest_.summary = root_.text("summary", "");
    readKnobs();
    readLaunch();
    manifest_.ladder = readLadder(folder_, root_, manifest_);
    readProgram();
    readSteps();
    readPresentation();
    if (const auto check = root_.find("check")) readExpectedOutput(*check);
    return std::move(manifest_);
  }

 private:
  void readKnobs() {
    if (root_.items("knobs").size() > kMostKnobs) root_["knobs"].reject(fmt::format("at most {} knobs", kMostKnobs));
    for (const Field& field : root_.items("knobs")) {
      Knob knob = readKnob(field);
      if (std::ranges::count(manifest_.knobs, knob.id, &Knob::id) > 0)
        field["id"].reject("a name that no other knob has");
      manifest_.knobs.push_back(std::move(knob));
    }
    for (const Field& around : root_.items("record_around")) {
      Settings settings;
      for (const auto& [id, value] : around.members()) setKnob(manifest_, id + '=' + value.expression(), settings);
      manifest_.recordAround.push_back(settings.knobs);
    }
  }

  bool declaresConstant(const std::string& name) const {
    const auto declares = [&](const std::string& text) { return !literalOfConstant(text, name).empty(); };
    return declares(manifest_.program.source) || std::ranges::any_of(manifest_.ladder, [&](const Rung& rung) {
             return declares(rung.source.text) || (rung.general && declares(rung.general->text));
           });
  }

  void readProgram() {
    Program& program = manifest_.program;
    SourceFile source;
    if (manifest_.ladder.empty()) {
      source = folder_.readSource(root_.text("source", manifest_.id + ".cu"));
      program.kernel = root_.text("kernel", "");
    } else {
      const Rung& rung = openingRung(manifest_);
      source = rung.source;
      program.kernel = rung.kernel;
    }
    program.fileName = std::move(source.name);
    program.source = std::move(source.text);
    program.headers = std::move(source.headers);
    program.isolated = true;
    for (const auto& [name, value] : root_.members("defines")) manifest_.defines[name] = value.expression();
    for (const auto& [name, value] : root_.members("constants")) {
      if (!declaresConstant(name))
        value.reject(fmt::format("declared in a source, as in 'constexpr int {:.40} = 1;'", name));
      manifest_.constants[name] = value.expression();
    }
    manifest_.maxRegisters = root_.expression("max_registers", "0");
  }

  void readLaunch() {
    manifest_.block = root_["block"].extent();
    manifest_.fittedGrid = readExtents(root_["grid"]);
    if (const auto cluster = root_.find("cluster")) manifest_.cluster = readExtents(*cluster);
    manifest_.sharedBytes = root_.expression("shared_bytes", "0");
    manifest_.usefulBytes = root_.expression("useful_bytes", "0");
    manifest_.work = root_.expression("work", "0");
    manifest_.flops = root_.expression("flops", "0");
    manifest_.wrongWhen = root_.expression("wrong_when", "0");
    manifest_.warmCache = root_.flag("warm");
    manifest_.requirements = readRequirements(root_, "requires");
    folder_.readArguments(root_, manifest_.arguments);
  }

  void readSteps() {
    manifest_.chunks = root_.expression("chunks", "1");
    manifest_.streams = root_.expression("streams", "1");
    for (const auto& [name, place] : root_.members("places"))
      manifest_.places[name] = {.host = place["host"].expression(), .pinned = place["pinned"].expression()};
    for (const Field& step : root_.items("steps")) {
      manifest_.steps.push_back({.copy = step.texts("copy"), .when = step.expression("when", "1")});
      if (step.find("copy")) step["copy"].tuple(2);
    }
  }

  void readPresentation() {
    std::string firstAxis = "block.x";
    if (!manifest_.knobs.empty()) firstAxis = manifest_.knobs.front().id;
    manifest_.opensOn = root_.text("opens_on", firstAxis);
    findAxis(manifest_, manifest_.opensOn);
    manifest_.rowElements = root_.expression("row_elements", "0");
    manifest_.chapter = root_.text("chapter", "");
    if (const auto position = root_.find("position")) manifest_.position = position->integer();
    manifest_.picture = root_.text("picture", "");
    for (const auto& [name, value] : root_.members("sizes")) manifest_.sizes[name] = value.expression();
    manifest_.onChip = root_.flag("on_chip");
    manifest_.showsMiddle = root_.flag("shows_middle");
    manifest_.views = root_.texts("views");
    if (manifest_.views.size() > kMostViews) root_["views"].reject("at most four views");
    if (const auto metric = root_.find("metric"))
      manifest_.metric = {.label = (*metric)["label"].text(),
                          .unit = (*metric)["unit"].text(),
                          .count = (*metric)["count"].expression(),
                          .axes = metric->texts("axes")};
    if (files_.contains("lesson.md")) manifest_.lesson = decodeText(folder_.file("lesson.md"));
    manifest_.writtenLesson = manifest_.lesson;
  }

  void readExpectedOutput(const Field& check) {
    ExpectedOutput& expected = std::get<FolderKernel>(manifest_.origin).expected.emplace();
    expected.when = check.expression("when", "1");
    if (const auto tolerance = check.find("tolerance")) expected.tolerance = tolerance->number(0, 1);
    if (const auto array = check.find("expected")) {
      expected.buffer = check["buffer"].text();
      expected.array = std::make_shared<const NpyArray>(parseNpy(folder_.file(array->text()), array->text()));
      return;
    }
    if (!check.find("source") && !check.find("kernel"))
      check.reject("an object with a 'kernel', a 'source' or an 'expected' array");
    expected.kernel = check.text("kernel", "");
    expected.source = decodeText(folder_.file(check.text("source", manifest_.program.fileName)));
    folder_.addHeaders(expected.source, manifest_.program.headers);
    if (manifest_.program.kernel.empty() && !check.find("source")) manifest_.program.kernel = manifest_.id;
    if (const auto block = check.find("block")) expected.block = block->extent();
    if (const auto grid = check.find("grid")) expected.grid = readExtents(*grid);
  }

  const KernelFiles& files_;
  KernelFolder folder_;
  const Field& root_;
  Manifest manifest_;
};

Json manifestJson(const KernelFiles& files, const std::string& fileName) {
  const auto found = files.find(kManifestName);
  if (found == files.end()) fail("{} is missing", fileName);
  return parseJson(decodeText(found->second), fileName);
}

}  // namespace

Manifest manifestOf(KernelFiles files, const std::string& id, const std::string& folder) {
  const std::string fileName = fmt::format("{}/{}", folder, kManifestName);
  const Json json = manifestJson(files, fileName);
  try {
    Manifest manifest = Reader(files, Field(json, fileName)).run(id);
    std::get<FolderKernel>(manifest.origin).files = std::make_shared<const KernelFiles>(std::move(files));
    fitManifest(manifest, defaultProfile());
    return manifest;
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with(fileName)) throw;
    fail("{}: {}", fileName, error.what());
  }
}

bool behaveAlike(const Manifest& one, const Manifest& other) {
  const auto essence = [](const Manifest& manifest) {
    Json json = manifestJson(*manifest.folderFiles(), manifest.id);
    for (const char* key :
         {"title", "summary", "opens_on", "views", "record_around", "chapter", "position", "picture", "sizes"})
      json.erase(key);
    for (Json& knob : json["knobs"]) {
      for (const char* key : {"label", "help", "default", "default_on_gpu", "step_on_gpu"}) knob.erase(key);
    }
    return json;
  };
  const auto sameArrays = [&](const auto& entry) {
    const auto theirs = other.folderFiles()->find(entry.first);
    return !namesArrayFile(entry.first) || (theirs != other.folderFiles()->end() && theirs->second == entry.second);
  };
  return one.id == other.id && one.textHash() == other.textHash() && essence(one) == essence(other) &&
         std::ranges::all_of(*one.folderFiles(), sameArrays);
}

}  // namespace warpdial
