// The plots. Each is one row of the table in view_table.cpp, which the menus, docks, exports and `plot` all read.
#pragma once

#include "ui/model/scene.h"

namespace warpdial::ui {

class Figure;
struct Look;

/// Names one row of that table.
class View {
 public:
  /// Fails where there is no view of that name.
  explicit View(std::string_view name);
  static std::optional<View> find(std::string_view name);
  static std::vector<View> all();

  size_t index() const { return index_; }
  std::string_view name() const;
  std::string_view title() const;
  /// Whether the view shows timings. The others are drawn with no timing, and so with no GPU.
  bool isTimed() const;
  /// Whether the view is drawn from the trace. The others can show even a kernel that the tracer cannot follow.
  bool needsTrace() const;
  bool needsStep() const;
  bool needsPin() const;
  /// Whether a pin shows it twice, before and after. The others draw the pinned run themselves, or leave it out.
  bool isSplitByPin() const;
  /// What must be measured for it, beyond the curve.
  std::optional<Study> study() const;
  std::unique_ptr<Figure> makeFigure(const Look& look) const;

  bool operator==(const View&) const = default;

 private:
  View() = default;

  size_t index_ = 0;
};

std::set<Study> studiesFor(const std::vector<View>& views);

}  // namespace warpdial::ui
