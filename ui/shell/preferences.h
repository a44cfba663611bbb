// What the window remembers from one start to the next. With `remembers` false, the values are kept only in
// memory, for as long as the object lasts.
#pragma once

#include <QSettings>
#include <QVariant>
#include <map>

namespace warpdial::ui {

enum class Preference : uint8_t {
  Geometry,
  Layout,
  Theme,
  RecentFiles,
  KernelFolders,
  Zoom,
  Panes,
  LastPlace,
  LessonSteps
};

class Preferences {
 public:
  explicit Preferences(bool remembers) : remembers_(remembers) {}

  bool remembers() const { return remembers_; }

  QVariant get(Preference which) const {
    if (remembers_) return QSettings().value(keyOf(which));
    if (inMemory_.contains(which)) return inMemory_.at(which);
    return {};
  }
  void set(Preference which, const QVariant& value) {
    if (remembers_) QSettings().setValue(keyOf(which), value);
    inMemory_[which] = value;
  }

 private:
  static const char* keyOf(Preference which) {
    return std::array{"geometry", "layout", "theme", "recent", "kernels", "zoom", "panes", "last-place", "lesson-steps"}
        [static_cast<size_t>(which)];
  }

  bool remembers_;
  std::map<Preference, QVariant> inMemory_;
};

}  // namespace warpdial::ui
