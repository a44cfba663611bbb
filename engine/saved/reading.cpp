// A SavedExperiment from JSON that anyone may have written. writing.cpp is its mirror.
#include "engine/base/bytes.h"
#include "engine/base/encoding.h"
#include "engine/experiment/course_link.h"
#include "engine/experiment/kernel_files.h"
#include "engine/measure/format1_text.h"
#include "engine/measure/recording_json.h"
#include "engine/platform/files.h"
#include "engine/propose/recorded_launch.h"
#include "engine/saved/file_format.h"
#include "engine/saved/profile_json.h"
#include "engine/saved/program_json.h"
#include "engine/saved/program_run_json.h"
#include "engine/saved/run_json.h"
#include "engine/source/headers.h"
#include "engine/source/include_policy.h"

namespace warpdial {
namespace {

template <typename Number>
void takeIf(const Field& object, std::string_view key, std::optional<Number>& value, int64_t most) {
  if (const auto field = object.find(key)) value = static_cast<Number>(field->integer(0, most));
}

std::shared_ptr<const Manifest> readKernel(const Field& field) {
  KernelFiles files;
  for (const auto& [path, text] : field["files"].members()) files[path] = readSource(text);
  for (const auto& [path, data] : field.members("arrays")) files[path] = readBase64(data);
  return std::make_shared<const Manifest>(
      manifestOf(std::move(files), field["id"].text(), fmt::format("{}: catalogue.files", field.fileName())));
}

ArgumentSpec readArgument(const Field& field, Trust trust) {
  const auto readArray = [&](const std::string& path) {
    if (trust == Trust::Own && !field.find("data")) return readNpy(path);
    NpyArray array{.type = field["type"].choice(kElementTypeNames), .bytes = readBase64(field["data"])};
    if (array.bytes.size() % elementBytes(array.type) != 0) field["data"].reject("whole elements of its type");
    return array;
  };
  return parseArgument(field["name"].text(), field["value"].text(), readArray);
}

Settings readSettings(const Field& field) {
  Settings settings{.knobs = readKnobValues(field["knobs"]),
                    .block = field["block"].extent(),
                    .blockFollows = field.flag("block_follows")};
  if (const auto grid = field.find("grid")) settings.grid = grid->extent();
  takeIf(field, "smem", settings.sharedBytes, INT64_MAX);
  return settings;
}

/// Null for a file that began as nothing of the course.
std::shared_ptr<const CourseLink> readCourseLink(const Field& file) {
  constexpr int64_t kMostSavedCases = 1000;
  const auto link = std::make_shared<CourseLink>();
  if (const auto copy = file.find("copy_of")) {
    link->kernel = readKernel((*copy)["catalogue"]);
    link->settings = checkedSettings(*link->kernel, readSettings((*copy)["settings"]));
  } else if (const auto exercise = file.find("exercise")) {
    link->exercise = readLabel((*exercise)["id"]);
    link->shownCase = static_cast<size_t>((*exercise)["case"].integer(0, kMostSavedCases));
  } else {
    return nullptr;
  }
  return link;
}

FileRequest readFileRequest(const Field& field, Trust trust, PartsReader& parts) {
  FileRequest request{.program = readProgram(field)};
  const Language language = request.program.language;
  if (language != Language::Cuda && language != Language::Ptx) field["language"].reject("cuda or ptx");
  if (const auto recorded = field.find("recorded")) {
    request.recorded = readRun(*recorded, parts).experiment;
    if (!opensAsFile(*request.recorded)) recorded->reject("one launch of CUDA C++ or PTX");
  }
  if (const auto bytes = field.find("source_bytes")) request.original = makeBlob(readBase64(*bytes));
  for (const auto& [key, extents] :
       {std::pair("block", &request.block), {"grid", &request.grid}, {"cluster", &request.cluster}}) {
    if (const auto sides = field.find(key))
      std::ranges::transform(sides->tuple(3), extents->emplace().begin(),
                             [](const Field& side) { return side.expression(); });
  }
  if (const auto bytes = field.find("smem")) request.sharedBytes = bytes->expression();
  if (const auto bytes = field.find("bytes")) request.usefulBytes = bytes->expression();
  for (const Field& argument : field.items("arguments")) request.set(readArgument(argument, trust));
  for (const Field& proposal : field.items("proposals")) {
    request.settled.push_back({.part = proposal["part"].choice(kPartNames),
                               .name = proposal["name"].text(),
                               .value = proposal["value"].text(),
                               .basis = proposal["from"].choice(kBasisNames)});
  }
  request.courseLink = readCourseLink(field);
  if (trust == Trust::Own) {
    request.path = readBase64(field["path"]);
    request.program.isolated = field.flag("sealed");
  }
  // The name of a program's kernel may be no C++, as a lambda's is not. It is checked if it is to be compiled.
  Program named{.defines = request.program.defines};
  if (!request.recorded) named.kernel = request.program.kernel;
  if (request.program.isolated) source::checkMacrosAndKernelName(named);
  return request;
}

Pin readPin(const Field& field) {
  const auto timingOf = [&](const Field& parent) {
    const auto timing = readMeasurement(parent["timing"], field["device"].text()).timing;
    if (!timing) parent["timing"].reject("a timing");
    return *timing;
  };
  Pin pin{.settings = readSettings(field["settings"]), .timing = timingOf(field), .axis = field.text("axis", "")};
  for (const Field& point : field.items("curve")) pin.curve.emplace_back(point["value"].integer(), timingOf(point));
  if (!field.flag("before_an_edit")) pin.identity = "as saved";
  return pin;
}

SavedView readView(const Field& field) {
  SavedView view{.plots = field.texts("plots"),
                 .alone = field.text("alone", ""),
                 .axis = field.text("axis", ""),
                 .secondAxis = field.text("second_axis", "")};
  Selection& selection = view.selection;
  if (const auto rows = field.find("bank_rows")) selection.bankRows = rows->choice(kBankRowsNames);
  if (const auto colours = field.find("data_colours")) selection.dataColours = colours->choice(kDataColoursNames);
  if (const auto found = field.find("access")) {
    const Field& access = *found;
    selection.access = {.line = static_cast<int>(access["line"].integer(0, INT32_MAX)),
                        .space = access["space"].choice(kSpaceNames),
                        .operation = access["op"].choice(kOperationNames),
                        .buffer = access["buffer"].text(),
                        .bytes = static_cast<unsigned>(access["bytes"].integer(0, 1024))};
  }
  takeIf(field, "block", view.shownBlock, INT64_MAX);
  takeIf(field, "warp", selection.warp, kWarpSize - 1);
  takeIf(field, "iteration", selection.iteration, INT64_MAX);
  takeIf(field, "lane", selection.lane, kWarpSize - 1);
  takeIf(field, "bank", selection.bank, kWarpSize - 1);
  takeIf(field, "step", selection.step, INT32_MAX);
  takeIf(field, "line", selection.line, INT32_MAX);
  return view;
}

/// Format 1 kept no bytes, only whether the lines ended as on Windows. Its recovered edits are edits of format1Text, so
/// each line that they left alone is read again from the user's file, or saving would garble it.
void migrateFileFromFormat1(const Field& field, FileRequest& request) {
  std::string& source = request.program.source;
  if (field.flag("windows_line_ends")) request.original = makeBlob(replaceAll(source, "\n", "\r\n"));
  std::error_code ignored;
  if (request.path.empty() || !std::filesystem::is_regular_file(request.path, ignored)) return;
  const std::string bytes = readFile(request.path, source::kMaxSourceBytes);
  const std::string thenText = format1Text(bytes);
  const std::string nowText = decodeText(bytes);
  const auto then = linesOf(thenText);
  const auto now = linesOf(nowText);
  if (then.size() != now.size()) return;
  std::map<std::string_view, std::string_view> reread;
  for (size_t i = 0; i < then.size(); ++i) reread[then[i]] = now[i];
  std::string migrated;
  for (const std::string_view line : linesOf(source)) {
    if (reread.contains(line)) {
      migrated += reread[line];
    } else {
      migrated += line;
    }
  }
  source = std::move(migrated);
}

/// Format 2 only adds to format 1, but for what migrateFileFromFormat1 does.
SavedExperiment readExperiment(const Field& root, Trust trust, Blobs data) {
  SavedExperiment saved;
  PartsReader parts(root, std::move(data));
  if (const auto program = root.find("program")) {
    saved.program = std::make_shared<const ProgramRun>(readProgramRun(*program, parts));
    saved.launch = root["launch"].integer(0);
  }
  if (const auto file = root.find("file")) {
    saved.file = readFileRequest(*file, trust, parts);
    if (root["format"].integer() == 1) migrateFileFromFormat1(*file, *saved.file);
  } else if (const auto kernel = root.find("catalogue")) {
    saved.kernel = readKernel(*kernel);
  } else if (const auto run = root.find("run")) {
    saved.kernel = std::make_shared<const Manifest>(manifestOfRun(readLabel((*run)["name"]), readRun(*run, parts)));
  } else if (!saved.program) {
    fail("{} is not a saved experiment, or is damaged: it has none of the fields 'file', 'catalogue' and 'run'",
         root.fileName());
  }
  saved.settings = readSettings(root["settings"]);
  saved.profile = readProfile(root["device"]);
  if (const auto view = root.find("view")) saved.view = readView(*view);
  for (const Field& pin : root.items("pins")) saved.pin = readPin(pin);
  for (const Field& field : root.items("sweep")) {
    SweptAxis& axis = saved.sweep.emplace_back(SweptAxis{.id = field["over"].text()});
    for (const Field& value : field["values"].items()) axis.values.push_back(value.integer());
  }
  for (const Field& recording : root.items("measurements")) saved.measurements.push_back(readRecording(recording));
  if (saved.kernel) {
    saved.settings = checkedSettings(*saved.kernel, saved.settings);
    if (saved.pin) saved.pin->settings = checkedSettings(*saved.kernel, saved.pin->settings);
  }
  return saved;
}

}  // namespace

SavedExperiment parseSaved(std::string_view bytes, std::string_view fileName, Trust trust) {
  CutFile cut = cutData(bytes, fileName).value_or(CutFile());
  if (!cut.data.empty()) bytes = cut.json;
  const Json json = parseJson(decodeText(bytes), fileName);
  const Field root(json, fileName);
  if (const int64_t format = root["format"].integer(1); format > kSavedFormat)
    fail(
        "{} was saved by a newer Warpdial: it has format {}, and this version reads up to format {}. Update Warpdial "
        "to open it",
        fileName, format, kSavedFormat);
  try {
    return readExperiment(root, trust, std::move(cut.data));
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with(fileName)) throw;
    fail("{}: {}", fileName, error.what());
  }
}

SavedExperiment loadSaved(const std::filesystem::path& path, Trust trust) {
  std::error_code error;
  if (std::filesystem::file_size(path, error) > kMaxSavedBytes && !error)
    fail("{} is over the limit of {}", path.string(), formatBytes(kMaxSavedBytes));
  return parseSaved(readFile(path, kMaxSavedBytes), path.string(), trust);
}

}  // namespace warpdial
