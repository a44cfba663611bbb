// The models with a file open, and a way to step through it.
#pragma once

#include "engine/debug/step_frame.h"
#include "tests/models/model_driver.h"
#include "tests/support/step_kernels.h"

namespace warpdial::testing {

using ::testing::StartsWith;

struct StepDriver : ModelDriver {
  explicit StepDriver(std::string_view source) : ModelDriver(setupOn()) { open(folder.write("k.cu", source)); }

  const debug::StepFrame& frame() const {
    if (debug.frame() == nullptr) throw std::runtime_error("there is no frame: " + debug.status());
    return *debug.frame();
  }
  void settle() const {
    waitUntil([this] { return debug.isSettled(); });
  }
  void start() {
    debug.setOn(true);
    settle();
  }
  void step(ui::Heading heading, ui::Stride stride = ui::Stride::Line) {
    debug.step(heading, stride);
    settle();
  }
  /// To the Nth time from here that the line is about to run.
  void runTo(int line, int nth = 1) {
    debug.toggleBreakpoint(line);
    for (int i = 0; i < nth; ++i) step(ui::Heading::Forward, ui::Stride::Breakpoint);
    debug.toggleBreakpoint(line);
  }
  void chooseThread(unsigned thread) {
    debug.chooseThread(thread);
    settle();
  }
  std::string note(int line) const { return debug.lineNotes()[line]; }
  /// "no column" where the table lacks it.
  std::string value(const std::string& expression, unsigned thread) const {
    const debug::ThreadTable& table = frame().table;
    const auto column = std::ranges::find(table.columns, expression, &debug::ThreadTable::Column::expression);
    if (column == table.columns.end()) return "no column";
    return column->values.at(thread - table.firstThread).text();
  }
  /// Once the whole grid has been checked.
  Finding findingOf(FindingKind kind) const {
    const auto find = [&] { return std::ranges::find(scene().checked().findings, kind, &Finding::kind); };
    waitUntil([&] { return find() != scene().checked().findings.end(); });
    return *find();
  }
  Finding goTo(FindingKind kind) {
    Finding finding = findingOf(kind);
    debug.goToFinding(finding);
    settle();
    return finding;
  }

  TemporaryFolder folder;
};

}  // namespace warpdial::testing
