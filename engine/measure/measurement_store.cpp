#include "engine/measure/measurement_store.h"

#include "engine/base/bytes.h"
#include "engine/experiment/kernel_files.h"

namespace warpdial {
namespace {

constexpr size_t kMostEntries = 128;
constexpr size_t kMostPoints = 100'000;  // In an entry: as many as the largest sweep has.

void addPoints(Recording& known, const Recording& more) {
  for (const auto& [key, measurement] : more.points) {
    if (known.points.size() < kMostPoints || known.points.contains(key)) known.points[key] = measurement;
  }
}

}  // namespace

std::string identityOf(const FileRequest& request, const std::string& textHash, CompilerKind compiler) {
  return request.identity(textHash).append(kCompilerNames[compiler]);
}

std::string identityOf(const Manifest& manifest) {
  const std::string text = manifest.textHash();
  if (manifest.isFile()) return identityOf(manifest.file().request, text, manifest.program.compiler);
  if (const auto* run = std::get_if<RecordedRun>(&manifest.origin)) return run->hash;
  return text + contentHash(manifest.folderFiles()->find(kManifestName)->second);
}

Recording* MeasurementStore::moveToFront(const std::string& identity, const std::string& device) {
  const auto entry = std::ranges::find_if(
      entries_, [&](const Entry& other) { return other.identity == identity && other.recording.device == device; });
  if (entry == entries_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, entry);
  return &entries_.front().recording;
}

void MeasurementStore::add(const std::string& identity, const Recording& recording) {
  const std::scoped_lock lock(mutex_);
  Recording* known = moveToFront(identity, recording.device);
  if (known == nullptr) {
    entries_.push_front({.identity = identity, .recording = recording});
    if (entries_.size() > kMostEntries) entries_.pop_back();
    return;
  }
  addPoints(*known, recording);
}

void MeasurementStore::addEarlier(const Recording& recording) {
  const std::scoped_lock lock(mutex_);
  const auto known = std::ranges::find_if(earlier_, [&](const Recording& other) {
    return other.kernel == recording.kernel && other.sourceHash == recording.sourceHash &&
           other.device == recording.device;
  });
  if (known == earlier_.end()) {
    earlier_.push_front(recording);
    if (earlier_.size() > kMostEntries) earlier_.pop_back();
    return;
  }
  addPoints(*known, recording);
  earlier_.splice(earlier_.begin(), earlier_, known);
}

std::vector<Recording> MeasurementStore::earlierRecordingsOf(std::string_view kernel) {
  const std::scoped_lock lock(mutex_);
  std::vector<Recording> recordings;
  std::ranges::copy_if(earlier_, std::back_inserter(recordings),
                       [&](const Recording& recording) { return recording.kernel == kernel; });
  return recordings;
}

void MeasurementStore::note(const Manifest& manifest, const std::string& device, const Recording::Key& key,
                            const Measurement& measurement) {
  Measurement kept{.status = measurement.status,
                   .message = measurement.message,
                   .timing = measurement.timing,
                   .difference = measurement.difference,
                   .compared = measurement.compared};
  if (kept.timing) kept.timing->origin = Origin::Recorded;
  add(identityOf(manifest),
      {.kernel = manifest.id, .sourceHash = manifest.textHash(), .device = device, .points = {{key, kept}}});
}

std::optional<Measurement> MeasurementStore::find(const Manifest& manifest, const std::string& device,
                                                  const Recording::Key& key) {
  const std::string identity = identityOf(manifest);
  const std::scoped_lock lock(mutex_);
  const Recording* recording = moveToFront(identity, device);
  if (recording == nullptr) return std::nullopt;
  const auto point = recording->points.find(key);
  if (point == recording->points.end()) return std::nullopt;
  return point->second;
}

std::vector<Recording> MeasurementStore::recordingsOf(const Manifest& manifest) {
  const std::string identity = identityOf(manifest);
  const std::scoped_lock lock(mutex_);
  std::vector<Recording> recordings;
  for (const Entry& entry : entries_) {
    if (entry.identity == identity) recordings.push_back(entry.recording);
  }
  std::ranges::sort(recordings, {}, &Recording::device);
  return recordings;
}

}  // namespace warpdial
