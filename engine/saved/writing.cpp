// A SavedExperiment as JSON. reading.cpp is its mirror.
#include "engine/base/bytes.h"
#include "engine/base/encoding.h"
#include "engine/experiment/course_link.h"
#include "engine/experiment/kernel_files.h"
#include "engine/measure/recording_json.h"
#include "engine/saved/file_format.h"
#include "engine/saved/program_json.h"
#include "engine/saved/program_run_json.h"
#include "engine/saved/run_json.h"

namespace warpdial {
namespace {

// A recovery file is written at every pause in typing, so it only names a larger array.
constexpr size_t kMostRecoveredArrayBytes = 4 << 20;

template <typename Value>
void putIf(Json& json, const char* key, const std::optional<Value>& value) {
  if (value) json[key] = *value;
}

Json kernelJson(const Manifest& manifest) {
  Json json{{"id", manifest.id}, {"files", Json::object()}, {"arrays", Json::object()}};
  for (const auto& [path, contents] : *manifest.folderFiles()) {
    if (namesArrayFile(path)) {
      json["arrays"][path] = toBase64(contents);
    } else if (!path.starts_with(kRecordingsFolder)) {
      json["files"][path] = decodeText(contents);
    }
  }
  return json;
}

Json argumentJson(const ArgumentSpec& argument, Trust trust) {
  Json json{{"name", argument.name}, {"value", argument.text}};
  const auto* buffer = std::get_if<BufferSpec>(&argument.value);
  if (buffer == nullptr || !namesArrayFile(argument.text)) return json;
  const size_t bytes = buffer->contents->bytes.size();
  if (trust == Trust::Own && bytes > kMostRecoveredArrayBytes) return json;
  if (bytes > kMaxSavedBytes / 4 * 3)
    fail("the array of '{}' would take the file over the limit of {}", argument.name, formatBytes(kMaxSavedBytes));
  json.update({{"type", kElementTypeNames[buffer->type]}, {"data", toBase64(buffer->contents->bytes)}});
  return json;
}

Json settingsJson(const Settings& settings) {
  Json json{{"knobs", settings.knobs}, {"block", settings.block}};
  if (settings.blockFollows) json["block_follows"] = true;
  putIf(json, "grid", settings.grid);
  putIf(json, "smem", settings.sharedBytes);
  return json;
}

void addCourseLink(const CourseLink& link, Json& file) {
  if (link.kernel) {
    file["copy_of"] = {{"catalogue", kernelJson(*link.kernel)}, {"settings", settingsJson(link.settings)}};
  } else {
    file["exercise"] = {{"id", link.exercise}, {"case", link.shownCase}};
  }
}

Json fileJson(const FileRequest& request, Trust trust) {
  const Program& program = request.program;
  Json json = programJson(program);
  json.update({{"arguments", Json::array()}, {"proposals", Json::array()}});
  // Bytes that the text already spells need not be kept.
  if (request.original && request.original->bytes != decodeText(request.original->bytes))
    json["source_bytes"] = toBase64(request.original->bytes);
  putIf(json, "block", request.block);
  putIf(json, "grid", request.grid);
  putIf(json, "cluster", request.cluster);
  putIf(json, "smem", request.sharedBytes);
  putIf(json, "bytes", request.usefulBytes);
  for (const ArgumentSpec& argument : request.arguments) json["arguments"].push_back(argumentJson(argument, trust));
  for (const Proposal& proposal : request.settled) {
    json["proposals"].push_back({{"part", kPartNames[proposal.part]},
                                 {"name", proposal.name},
                                 {"value", proposal.value},
                                 {"from", kBasisNames[proposal.basis]}});
  }
  if (request.courseLink) addCourseLink(*request.courseLink, json);
  if (trust == Trust::Own) json.update({{"path", toBase64(request.path)}, {"sealed", program.isolated}});
  return json;
}

Json pinJson(const Pin& pin, bool edited) {
  const auto timed = [](const Timing& timing) { return measurementJson({.status = Status::Timed, .timing = timing}); };
  Json json{{"settings", settingsJson(pin.settings)},
            {"device", pin.timing.device},
            {"timing", timed(pin.timing)},
            {"before_an_edit", edited},
            {"axis", pin.axis},
            {"curve", Json::array()}};
  for (const auto& [value, timing] : pin.curve) json["curve"].push_back({{"value", value}, {"timing", timed(timing)}});
  return json;
}

Json viewJson(const SavedView& view) {
  const Selection& selection = view.selection;
  Json json{{"plots", view.plots},
            {"alone", view.alone},
            {"axis", view.axis},
            {"second_axis", view.secondAxis},
            {"bank_rows", kBankRowsNames[selection.bankRows]},
            {"data_colours", kDataColoursNames[selection.dataColours]}};
  if (const auto& access = selection.access) {
    json["access"] = {{"line", access->line},
                      {"space", kSpaceNames[access->space]},
                      {"op", kOperationNames[access->operation]},
                      {"buffer", access->buffer},
                      {"bytes", access->bytes}};
  }
  putIf(json, "block", view.shownBlock);
  putIf(json, "warp", selection.warp);
  putIf(json, "iteration", selection.iteration);
  putIf(json, "lane", selection.lane);
  putIf(json, "bank", selection.bank);
  putIf(json, "step", selection.step);
  putIf(json, "line", selection.line);
  return json;
}

/// In ASCII, so that no editor's choice of encoding can change it. What is short stays on one line.
void layOut(const Json& json, size_t depth, std::string& text) {
  constexpr size_t kDeepestBroken = 4;
  const auto flat = [](const Json& value) { return value.dump(-1, ' ', true, Json::error_handler_t::replace); };
  const bool isRow = json.is_array() && std::ranges::none_of(json, &Json::is_structured);
  if (!json.is_structured() || json.empty() || isRow || depth == kDeepestBroken) {
    text += flat(json);
    return;
  }
  char separator = json.is_array() ? '[' : '{';
  for (const auto& item : json.items()) {
    text.append(1, std::exchange(separator, ',')).append("\n").append(2 * depth + 2, ' ');
    if (json.is_object()) text += flat(item.key()) + ": ";
    layOut(item.value(), depth + 1, text);
  }
  text.append("\n").append(2 * depth, ' ').append(json.is_array() ? "]" : "}");
}

}  // namespace

std::string serialise(const SavedExperiment& saved, Trust trust) {
  Json json{{"format", kSavedFormat}};
  PartsWriter parts;
  if (saved.file) {
    json["file"] = fileJson(*saved.file, trust);
    if (saved.file->recorded && trust != Trust::Own)
      json["file"]["recorded"] = runJson({.experiment = saved.file->recorded}, parts);
  } else if (saved.kernel && saved.kernel->isRecordedRun()) {
    json["run"] = {{"name", saved.kernel->id}};
    json["run"].update(runJson(std::get<RecordedRun>(saved.kernel->origin), parts));
  } else if (saved.kernel) {
    json["catalogue"] = kernelJson(*saved.kernel);
  }
  json.update({{"settings", settingsJson(saved.settings)},
               {"device", toJson(saved.profile)},
               {"view", viewJson(saved.view)},
               {"pins", Json::array()},
               {"sweep", Json::array()},
               {"measurements", Json::array()}});
  if (saved.pin) json["pins"].push_back(pinJson(*saved.pin, saved.pin->identity.empty()));
  for (const SweptAxis& axis : saved.sweep) json["sweep"].push_back({{"over", axis.id}, {"values", axis.values}});
  for (const Recording& recording : saved.measurements) json["measurements"].push_back(recordingJson(recording));
  if (saved.program && trust != Trust::Own) {
    json["launch"] = saved.launch;
    json["program"] = programRunJson(*saved.program, parts);
  }
  if (!parts.modules().empty()) json["modules"] = parts.modules();
  std::string text;
  layOut(json, 0, text);
  constexpr uint64_t kMostBytesAroundData = 32;
  uint64_t bytes = text.size() + 1;
  for (const auto& data : parts.data()) bytes += divideUp(data->bytes.size(), 3) * 4 + kMostBytesAroundData;
  if (bytes > kMaxSavedBytes)
    fail("the experiment would take {}, over the limit of {}", formatBytes(bytes), formatBytes(kMaxSavedBytes));
  text.reserve(bytes);
  appendData(parts.data(), text);
  text += '\n';
  return text;
}

}  // namespace warpdial
