#include "engine/explore/logbook.h"

#include "engine/base/files.h"
#include "engine/experiment/kernel_files.h"

namespace warpdial {
namespace {

constexpr size_t kMostPages = 128;
constexpr size_t kMostPoints = 100'000;  // On a page: as many as the largest sweep has.

}  // namespace

std::string identityOf(const Manifest& manifest) {
  const std::string text = manifest.program.textHash();
  if (manifest.file) return manifest.file->request.identity(text);
  return text + contentHash(manifest.files->find(kManifestName)->second);
}

Recording* Logbook::turnTo(const std::string& identity, const std::string& device) {
  const auto page = std::ranges::find_if(
      pages_, [&](const Page& other) { return other.identity == identity && other.recording.device == device; });
  if (page == pages_.end()) return nullptr;
  pages_.splice(pages_.begin(), pages_, page);
  return &pages_.front().recording;
}

void Logbook::add(const std::string& identity, const Recording& recording) {
  const std::scoped_lock lock(mutex_);
  Recording* known = turnTo(identity, recording.device);
  if (known == nullptr) {
    pages_.push_front({identity, recording});
    if (pages_.size() > kMostPages) pages_.pop_back();
    return;
  }
  for (const auto& [key, measurement] : recording.points) {
    if (known->points.size() < kMostPoints || known->points.contains(key)) known->points[key] = measurement;
  }
}

void Logbook::note(const Manifest& manifest, const std::string& device, const Recording::Key& key,
                   const Measurement& measurement) {
  Measurement kept{measurement.status,     measurement.message, measurement.timing, {}, {},
                   measurement.difference, measurement.compared};
  if (kept.timing) kept.timing->origin = Origin::Recorded;
  add(identityOf(manifest), {manifest.id, manifest.program.textHash(), device, {}, {{key, kept}}});
}

std::optional<Measurement> Logbook::find(const Manifest& manifest, const std::string& device,
                                         const Recording::Key& key) {
  const std::string identity = identityOf(manifest);
  const std::scoped_lock lock(mutex_);
  const Recording* recording = turnTo(identity, device);
  if (recording == nullptr) return std::nullopt;
  const auto point = recording->points.find(key);
  return point == recording->points.end() ? std::nullopt : std::optional(point->second);
}

std::vector<Recording> Logbook::recordingsOf(const Manifest& manifest) {
  const std::string identity = identityOf(manifest);
  const std::scoped_lock lock(mutex_);
  std::vector<Recording> recordings;
  for (const Page& page : pages_) {
    if (page.identity == identity) recordings.push_back(page.recording);
  }
  std::ranges::sort(recordings, {}, &Recording::device);
  return recordings;
}

}  // namespace warpdial
