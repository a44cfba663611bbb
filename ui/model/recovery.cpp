#include "ui/model/recovery.h"

#include <QDir>
#include <QUuid>

#include "engine/base/error.h"
#include "engine/platform/files.h"
#include "engine/saved/file_format.h"

namespace warpdial::ui {
namespace {

namespace fs = std::filesystem;

/// A lock is stale only once its process has ended, however old it is.
std::optional<Recovery::Orphan> claim(const fs::path& path) {
  auto lock = std::make_shared<QLockFile>(QFile::decodeName(path.c_str()) + ".lock");
  lock->setStaleLockTime(0);
  if (!lock->tryLock()) return std::nullopt;
  return Recovery::Orphan{.path = path, .lock = lock};
}

}  // namespace

void Recovery::Orphan::discard() const {
  std::error_code ignored;
  fs::remove(path, ignored);
}

Recovery::Recovery(std::optional<fs::path> folder) : folder_(std::move(folder)) {}

void Recovery::keep(const SavedExperiment& edits) {
  if (!folder_) return;
  if (!own_) {
    std::error_code ignored;
    if (fs::create_directories(*folder_, ignored)) fs::permissions(*folder_, fs::perms::owner_all, ignored);
    own_ = claim(*folder_ / (QUuid::createUuid().toString(QUuid::Id128).toStdString() + std::string(kSavedExtension)));
    if (!own_) fail("cannot write in {}", folder_->string());
  }
  writeFile(own_->path, serialise(edits, Trust::Own), Flush::No);
}

void Recovery::clear() {
  if (own_) own_->discard();
  own_.reset();
}

std::optional<Recovery::Orphan> Recovery::findOrphan() const {
  if (!folder_) return std::nullopt;
  for (const QFileInfo& file :
       QDir(QFile::decodeName(folder_->c_str())).entryInfoList({"*.warpdial"}, QDir::Files, QDir::Time)) {
    if (auto orphan = claim(QFile::encodeName(file.absoluteFilePath()).toStdString())) return orphan;
  }
  return std::nullopt;
}

}  // namespace warpdial::ui
