// What the window remembers from one start to the next. One that does not remember keeps it only while it lasts.
#pragma once

#include <QSettings>
#include <QVariant>
#include <map>

namespace warpdial::ui {

enum class Preference : uint8_t { Geometry, Layout, Theme, RecentFiles, KernelFolders, Greeted };

class Preferences {
 public:
  explicit Preferences(bool remembers) : remembers_(remembers) {}

  bool remembers() const { return remembers_; }

  QVariant get(Preference which) const {
    if (remembers_) return QSettings().value(keyOf(which));
    return passing_.contains(which) ? passing_.at(which) : QVariant();
  }
  void set(Preference which, const QVariant& value) {
    if (remembers_) QSettings().setValue(keyOf(which), value);
    passing_[which] = value;
  }

 private:
  static const char* keyOf(Preference which) {
    return std::array{"geometry", "layout", "theme", "recent", "kernels", "greeted"}[static_cast<size_t>(which)];
  }

  bool remembers_;
  std::map<Preference, QVariant> passing_;
};

}  // namespace warpdial::ui
