#include "engine/saved/shared_parts.h"

#include "engine/saved/program_json.h"
#include "engine/saved/project_paths.h"
#include "engine/source/include_policy.h"

namespace warpdial {
namespace {

constexpr std::string_view kDataStart = ",\n  \"data\": [";
constexpr std::string_view kItemStart = "\n    \"";
constexpr std::string_view kDataEnd = "\n  ]\n}";

Program readModule(const Field& field, const Blobs& data, std::span<const Program> earlier) {
  Program module = readProgram(field, data, earlier);
  source::checkMacrosAndKernelName({.defines = module.defines});
  return module;
}

bool skip(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

}  // namespace

uint64_t sourceBytesOf(const Program& module) {
  constexpr uint64_t kBytesOfEntry = 128;  // About what a map's entry takes, however short its texts.
  uint64_t bytes = module.fileName.size() + module.source.size() + module.kernel.size() + module.context.size();
  for (const auto* texts : {&module.headers, &module.defines}) {
    for (const auto& [name, text] : *texts) bytes += kBytesOfEntry + name.size() + text.size();
  }
  for (const std::string& folder : module.includeDirectories) bytes += kBytesOfEntry + folder.size();
  for (const SavedPtx& ptx : module.savedPtx)
    bytes += 2 * kBytesOfEntry + ptx.sourceHash.size() + ptx.optionsHash.size() + ptx.entry.size();
  return bytes;
}

size_t PartsWriter::add(const std::shared_ptr<const Blob>& data) {
  const auto [entry, isNew] = dataIndices_.try_emplace(data->hash, data_.size());
  if (isNew) data_.push_back(data);
  return entry->second;
}

bool PartsWriter::isZeros(const std::shared_ptr<const Blob>& data) {
  const auto [entry, isNew] = areZeros_.try_emplace(data->hash);
  if (isNew) entry->second = data->bytes.find_first_not_of('\0') == std::string::npos;
  return entry->second;
}

size_t PartsWriter::add(Program module) {
  module.kernel.clear();  // Each step names its own.
  std::string key = fmt::format("{} {} {}", module.buildHash(), kLanguageNames[module.language], module.fileName);
  for (const SavedPtx& ptx : module.savedPtx) key += ' ' + ptx.text->hash + ptx.entry;
  const auto [entry, isNew] = moduleIndices_.try_emplace(key, modules_.size());
  if (!isNew) return entry->second;
  const auto place = [this](const std::shared_ptr<const Blob>& text) { return Json(add(text)); };
  Json json = programJson(withoutUsersPaths(std::move(module)), place);
  // Each kernel of a file has PTX of its own, and so is a module of its own, but they all have one source.
  if (json.contains("source")) {
    const Json text{{"source", json["source"]}, {"headers", json["headers"]}};
    const std::string hash = contentHash(text.dump(-1, ' ', false, Json::error_handler_t::replace));
    if (const auto [first, isFirst] = textIndices_.try_emplace(hash, entry->second); !isFirst) {
      json["source"] = first->second;
      json.erase("headers");
    }
  }
  modules_.push_back(std::move(json));
  return entry->second;
}

PartsReader::PartsReader(const Field& root, Blobs data) : data_(std::move(data)) {
  for (const Field& item : root.items("data")) data_.push_back(makeBlob(readBase64(item)));
  for (const Field& module : root.items("modules"))
    countSource(modules_.emplace_back(readModule(module, data_, modules_)));
}

std::shared_ptr<const Blob> PartsReader::data(const Field& field) const {
  if (field.json().is_string()) return makeBlob(readBase64(field));
  return data_[readPosition(field, data_.size(), "data")];
}

Program PartsReader::module(const Field& field) {
  Program module;
  if (field.json().is_object()) {
    module = readModule(field, data_, modules_);
  } else {
    module = modules_[readPosition(field, modules_.size(), "modules")];
  }
  countSource(module);
  return module;
}

void PartsReader::countSource(const Program& module) {
  usedSourceBytes_ += sourceBytesOf(module);
  if (usedSourceBytes_ > kMostUsedSourceBytes)
    fail("the sources of its launches come to more than the limit of {}", formatBytes(kMostUsedSourceBytes));
}

void appendData(const Blobs& data, std::string& text) {
  if (data.empty()) return;
  text.erase(text.rfind('\n')).append(kDataStart);
  for (const auto& blob : data) text.append(kItemStart).append(toBase64(blob->bytes)).append("\",");
  text.pop_back();
  text.append(kDataEnd);
}

std::optional<CutFile> cutData(std::string_view bytes, std::string_view fileName) {
  const size_t start = bytes.find(kDataStart);
  if (start == std::string_view::npos) return std::nullopt;
  std::string_view rest = bytes.substr(start + kDataStart.size());
  std::vector<std::string_view> items;
  for (bool hasMore = true; hasMore; hasMore = skip(rest, ",")) {
    if (!skip(rest, kItemStart)) return std::nullopt;
    const size_t end = rest.find('"');
    if (end == std::string_view::npos)
      fail("{} is damaged: it ends in the middle of its data, as if it were cut short", fileName);
    items.push_back(rest.substr(0, end));
    rest.remove_prefix(end + 1);
  }
  if (!skip(rest, kDataEnd) || rest.find_first_not_of(" \r\n") != std::string_view::npos) return std::nullopt;
  CutFile file{.json = std::string(bytes.substr(0, start)) + '}'};
  file.data.reserve(items.size());
  for (const std::string_view item : items) {
    std::string decoded = fromBase64(item);
    // An escape is for the JSON parser to read, and damage for it to name.
    if (divideUp(decoded.size(), 3) * 4 != item.size()) return std::nullopt;
    file.data.push_back(makeBlob(std::move(decoded)));
  }
  return file;
}

}  // namespace warpdial
