// What has been measured, by kernel and by GPU: here, or wherever an opened experiment was saved. Any thread may use
// it.
#pragma once

#include <list>
#include <mutex>

#include "engine/measure/recording.h"

namespace warpdial {

/// A key that is equal for kernels whose measurements at equal settings are interchangeable.
std::string identityOf(const Manifest& manifest);
/// That of a user's file. Its two builds differ.
std::string identityOf(const FileRequest& request, const std::string& textHash, CompilerKind compiler);

class MeasurementStore {
 public:
  void note(const Manifest& manifest, const std::string& device, const Recording::Key& key,
            const Measurement& measurement);
  void add(const std::string& identity, const Recording& recording);

  /// The stored measurement, if there is one. Its origin is Recorded.
  std::optional<Measurement> find(const Manifest& manifest, const std::string& device, const Recording::Key& key);
  /// The kernel's measurements, as one recording for each GPU.
  std::vector<Recording> recordingsOf(const Manifest& manifest);

  /// Keeps what a saved file has of a catalogue kernel that has since been rewritten. Neither `find` nor `recordingsOf`
  /// ever gives it, as it is not of the present source.
  void addEarlier(const Recording& recording);
  /// Those of the kernel with that id, the newest first.
  std::vector<Recording> earlierRecordingsOf(std::string_view kernel);

 private:
  struct Entry {
    std::string identity;
    Recording recording;
  };

  /// Null if there is no such entry. The one at the back is dropped when there are too many.
  Recording* moveToFront(const std::string& identity, const std::string& device);

  std::mutex mutex_;
  std::list<Entry> entries_;
  std::list<Recording> earlier_;
};

}  // namespace warpdial
