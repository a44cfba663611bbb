// Keeps unsaved edits on disk while the window is open, so that the next start can offer them if it never closed.
#pragma once

#include <QLockFile>
#include <memory>

#include "engine/saved/saved.h"

namespace warpdial::ui {

class Recovery {
 public:
  /// The file of a window that is gone. No other window can take it while this lasts.
  struct Orphan {
    std::filesystem::path path;
    std::shared_ptr<QLockFile> lock;

    void discard() const;
  };

  /// With no folder, nothing is kept.
  explicit Recovery(std::optional<std::filesystem::path> folder);
  Recovery(const Recovery&) = delete;
  Recovery& operator=(const Recovery&) = delete;
  ~Recovery() = default;

  /// Fails where it cannot write.
  void keep(const SavedExperiment& edits);
  void clear();

  /// The newest file that a window left behind.
  std::optional<Orphan> findOrphan() const;

 private:
  std::optional<std::filesystem::path> folder_;
  std::optional<Orphan> own_;
};

}  // namespace warpdial::ui
