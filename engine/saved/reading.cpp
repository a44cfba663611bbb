// A SavedExperiment from JSON that anyone may have written. writing.cpp is its mirror.
#include "engine/base/files.h"
#include "engine/experiment/kernel_files.h"
#include "engine/explore/recording_json.h"
#include "engine/saved/file_format.h"
#include "engine/source/headers.h"
#include "engine/source/seal.h"

namespace warpdial {
namespace {

constexpr Names<Language, 2> kLanguageNames{{"cuda", "ptx"}};

template <typename Number>
void takeIf(const Field& object, std::string_view key, std::optional<Number>& value, int64_t most) {
  if (const auto field = object.find(key)) value = static_cast<Number>(field->integer(0, most));
}

std::string readBytes(const Field& field) {
  const std::string text = field.text();
  std::string bytes = fromBase64(text);
  if (divideUp(bytes.size(), 3) * 4 != text.size()) field.reject("base64");
  return bytes;
}

std::string readSource(const Field& field) {
  std::string text = field.text();
  if (text.size() > source::kMaxSourceBytes)
    field.reject(fmt::format("within the limit of {}", formatBytes(source::kMaxSourceBytes)));
  if (text.find('\0') != std::string::npos) field.reject("source text");
  return decodeText(text);
}

std::shared_ptr<const Manifest> readKernel(const Field& field) {
  KernelFiles files;
  for (const auto& [path, text] : field["files"].members()) files[path] = readSource(text);
  for (const auto& [path, data] : field.members("arrays")) files[path] = readBytes(data);
  return std::make_shared<const Manifest>(
      manifestOf(std::move(files), field["id"].text(), fmt::format("{}: catalogue.files", field.fileName())));
}

ArgumentSpec readArgument(const Field& field, Trust trust) {
  const auto readArray = [&](const std::string& path) {
    if (trust == Trust::Own && !field.find("data")) return readNpy(path);
    NpyArray array{field["type"].choice(kElementTypeNames), readBytes(field["data"])};
    if (array.bytes.size() % elementBytes(array.type) != 0) field["data"].reject("whole elements of its type");
    return array;
  };
  return parseArgument(field["name"].text(), field["value"].text(), readArray);
}

/// No text of the file ever becomes a compiler option but a macro's name and value.
Program readProgram(const Field& field) {
  Program program;
  program.fileName = std::filesystem::path(field["name"].text()).filename().string();
  if (program.fileName.empty() ||
      std::ranges::any_of(program.fileName, [](unsigned char letter) { return letter < ' '; }))
    field["name"].reject("a file's name");
  program.language = field["language"].choice(kLanguageNames);
  program.source = readSource(field["source"]);
  for (const auto& [path, text] : field.members("headers")) program.headers[path] = readSource(text);
  if (program.headers.size() > source::kMaxHeaders || program.headers.contains(""))
    field["headers"].reject(fmt::format("at most {} named headers", grouped(source::kMaxHeaders)));
  program.includeDirectories = field.texts("header_folders");
  program.context = field.text("included_from", "");
  program.kernel = field.text("kernel", "");
  for (const auto& [name, value] : field.members("defines")) program.defines[name] = value.expression();
  if (const auto standard = field.find("standard")) {
    program.flags.standard = static_cast<int>(standard->integer(11, 20));
    if (program.flags.standard % 3 != 2) standard->reject("11, 14, 17 or 20");
  }
  program.flags.fastMath = field.flag("fast_math");
  program.flags.archSpecific = field.flag("arch_specific");
  if (const auto registers = field.find("max_registers"))
    program.maxRegisters = static_cast<int>(registers->integer(16, 255));
  program.sealed = true;
  return program;
}

FileRequest readFileRequest(const Field& field, Trust trust) {
  FileRequest request{readProgram(field)};
  request.windowsLineEnds = field.flag("windows_line_ends");
  for (const auto& [key, extents] : {std::pair("block", &request.block), {"grid", &request.grid}}) {
    if (const auto sides = field.find(key))
      std::ranges::transform(sides->tuple(3), extents->emplace().begin(),
                             [](const Field& side) { return side.expression(); });
  }
  if (const auto bytes = field.find("smem")) request.sharedBytes = bytes->expression();
  if (const auto bytes = field.find("bytes")) request.usefulBytes = bytes->expression();
  for (const Field& argument : field.items("arguments")) request.set(readArgument(argument, trust));
  for (const Field& proposal : field.items("proposals")) {
    request.settled.push_back({proposal["part"].choice(kPartNames), proposal["name"].text(), proposal["value"].text(),
                               proposal["from"].choice(kBasisNames)});
  }
  if (trust == Trust::Own) {
    request.path = readBytes(field["path"]);
    request.program.sealed = field.flag("sealed");
  }
  if (request.program.sealed) source::checkSealable(request.program);
  return request;
}

Settings readSettings(const Field& field) {
  Settings settings{readKnobValues(field["knobs"]), field["block"].extent(), {}, {}, field.flag("block_follows")};
  if (const auto grid = field.find("grid")) settings.grid = grid->extent();
  takeIf(field, "smem", settings.sharedBytes, INT64_MAX);
  return settings;
}

Pin readPin(const Field& field) {
  const auto timingOf = [&](const Field& parent) {
    const auto timing = readMeasurement(parent["timing"], field["device"].text()).timing;
    if (!timing) parent["timing"].reject("a timing");
    return *timing;
  };
  Pin pin{readSettings(field["settings"]), timingOf(field), field.text("axis", "")};
  for (const Field& point : field.items("curve")) pin.curve.emplace_back(point["value"].integer(), timingOf(point));
  if (!field.flag("before_an_edit")) pin.identity = "as saved";
  return pin;
}

SavedView readView(const Field& field) {
  SavedView view{
      field.texts("plots"), field.text("alone", ""), field.text("axis", ""), field.text("second_axis", ""), {}, {}};
  Selection& selection = view.selection;
  if (const auto rows = field.find("bank_rows")) selection.bankRows = rows->choice(kBankRowsNames);
  if (const auto colours = field.find("data_colours")) selection.dataColours = colours->choice(kDataColoursNames);
  if (const auto found = field.find("access")) {
    const Field& access = *found;
    selection.access = {static_cast<int>(access["line"].integer(0, INT32_MAX)), access["space"].choice(kSpaceNames),
                        access["op"].choice(kOperationNames), access["buffer"].text(),
                        static_cast<unsigned>(access["bytes"].integer(0, 1024))};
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

SavedExperiment readFormat1(const Field& root, Trust trust) {
  SavedExperiment saved;
  if (const auto file = root.find("file")) {
    saved.file = readFileRequest(*file, trust);
  } else if (const auto kernel = root.find("catalogue")) {
    saved.kernel = readKernel(*kernel);
  } else {
    fail("{} is not a saved experiment, or is damaged: it has neither the field 'file' nor 'catalogue'",
         root.fileName());
  }
  saved.settings = readSettings(root["settings"]);
  root["device"].members();
  Json profile = root["device"].json();
  profile["format"] = 1U;
  saved.profile = parseProfile(profile.dump(), fmt::format("{}: device", root.fileName()));
  if (const auto view = root.find("view")) saved.view = readView(*view);
  for (const Field& pin : root.items("pins")) saved.pin = readPin(pin);
  for (const Field& field : root.items("sweep")) {
    SweptAxis& axis = saved.sweep.emplace_back(SweptAxis{field["over"].text(), {}});
    for (const Field& value : field["values"].items()) axis.values.push_back(value.integer());
  }
  for (const Field& recording : root.items("measurements")) saved.measurements.push_back(readRecording(recording));
  if (saved.kernel) {
    saved.settings = vetted(*saved.kernel, saved.settings);
    if (saved.pin) saved.pin->settings = vetted(*saved.kernel, saved.pin->settings);
  }
  return saved;
}

}  // namespace

SavedExperiment parseSaved(std::string_view bytes, std::string_view fileName, Trust trust) {
  const bool isAscii = std::ranges::all_of(
      bytes, [](unsigned char letter) { return letter >= '\t' && letter < 0x7F && letter != 0x1A; });
  const Json json = isAscii ? parseJson(bytes, fileName) : parseJson(decodeText(bytes), fileName);
  const Field root(json, fileName);
  if (const int64_t format = root["format"].integer(1); format > kSavedFormat)
    fail(
        "{} was saved by a newer Warpdial: it has format {}, and this version reads up to format {}. Update Warpdial "
        "to open it",
        fileName, format, kSavedFormat);
  try {
    return readFormat1(root, trust);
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
