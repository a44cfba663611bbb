#include "engine/plan/shown_source.h"

#include "engine/base/error.h"
#include "engine/base/line_diff.h"

namespace warpdial {
namespace {

using source::LineRange;

/// A catalogue kernel's file is compiled whole, so its module has the other kernels too.
std::set<int> linesWithInstructions(const CompiledKernel& kernel) {
  std::set<int> lines;
  for (const ptx::Function& function : kernel.module.functions) {
    if (function.isEntry && &function != &kernel.entry()) continue;
    for (const ptx::Instruction& instruction : function.instructions) lines.insert(instruction.line);
  }
  lines.erase(0);
  return lines;
}

void foldOtherKernels(source::Outline& outline) {
  if (outline.otherKernels.empty()) return;
  std::vector<LineRange> all = std::exchange(outline.folds, {});
  std::ranges::transform(outline.otherKernels, std::back_inserter(all), &source::OtherKernels::lines);
  std::ranges::sort(all, {}, &LineRange::first);
  for (const LineRange range : all) {
    if (outline.folds.empty() || outline.folds.back().last + 1 < range.first) outline.folds.push_back(range);
    outline.folds.back().last = std::max(outline.folds.back().last, range.last);
  }
}

/// At the stop below the present one, or else the one above. Absent where neither has another file.
std::optional<Program> neighbouringRung(const Plan& plan, const Knob& knob) {
  const int64_t present = plan.settings.knobs.at(knob.id);
  std::vector<int64_t> values;
  if (const auto at = std::ranges::lower_bound(knob.stops, present); at != knob.stops.begin()) values.push_back(at[-1]);
  if (const auto at = std::ranges::upper_bound(knob.stops, present); at != knob.stops.end()) values.push_back(*at);
  for (const int64_t value : values) {
    Settings settings = plan.settings;
    settings.knobs[knob.id] = value;
    try {
      Program other = programAt(*plan.manifest, settings, plan.profile);
      if (other.fileName != plan.program().fileName) return other;
    } catch (const Error&) {
      continue;  // That value is refused.
    }
  }
  return std::nullopt;
}

std::map<std::string, std::set<int>> findRungLines(const Plan& plan) {
  std::map<std::string, std::set<int>> all;
  if (rungOf(plan) == nullptr || runsGeneralForm(plan)) return all;
  const std::vector<std::string_view> lines = linesOf(plan.program().source);
  for (const Knob& knob : plan.manifest->knobs) {
    const auto asksForIt = [&](const Rung& rung) { return rung.when.find(knob.id) != std::string::npos; };
    if (knob.isSize || std::ranges::none_of(plan.manifest->ladder, asksForIt)) continue;
    const std::optional<Program> other = neighbouringRung(plan, knob);
    if (!other) continue;
    const LineDiff diff(other->source, plan.program().source);
    for (const LineDiff::Change& change : diff.changes()) {
      for (int line = change.first; line < change.first + change.added; ++line) {
        const std::string_view text = trim(lines[line - 1]);
        if (!text.empty() && !text.starts_with("//")) all[knob.id].insert(line);
      }
    }
  }
  return all;
}

}  // namespace

SourceOutline readSourceOutline(const Plan& plan) {
  SourceOutline read{.compiledLines = linesWithInstructions(*plan.kernel), .rungLines = findRungLines(plan)};
  Program program = plan.program();
  program.compiler = plan.kernel->compiler.value_or(program.compiler);
  try {
    read.outline = source::outlineOf(*plan.manifest, program, plan.kernel->name, targetFor(plan.profile.compiledFor()));
  } catch (const Error&) {
    return read;
  }
  // The compiler has the last word on what is dead.
  std::erase_if(read.outline.folds, [&](LineRange fold) {
    const auto next = read.compiledLines.lower_bound(fold.first);
    return next != read.compiledLines.end() && fold.contains(*next);
  });
  foldOtherKernels(read.outline);
  return read;
}

std::string shownSource(const Plan& plan) {
  // Where the kernel is in a header, its lines say nothing of the source's.
  if (!plan.kernel->header.empty()) return plan.program().source;
  const std::vector<LineRange> folds = readSourceOutline(plan).outline.folds;
  std::string text;
  int number = 0;
  for (const std::string_view line : linesOf(plan.program().source)) {
    ++number;
    if (std::ranges::none_of(folds, [&](LineRange fold) { return fold.contains(number); })) text += line;
  }
  return text;
}

const Rung* rungOf(const Plan& plan) {
  const auto& form = plan.experiment.form;
  if (!form || plan.manifest->isFile() || form->rung >= plan.manifest->ladder.size()) return nullptr;
  return &plan.manifest->ladder[form->rung];
}

bool runsGeneralForm(const Plan& plan) { return !describeGeneralForm(plan).empty(); }

std::string describeRung(const Plan& plan) {
  const Rung* rung = rungOf(plan);
  if (rung == nullptr) return {};
  if (runsGeneralForm(plan)) return "General form";
  const std::vector<Rung>& ladder = plan.manifest->ladder;
  if (ladder.size() == 1) return rung->title;
  return fmt::format("{} of {} · {}", rung - ladder.data() + 1, ladder.size(), rung->title);
}

std::string describeGeneralForm(const Plan& plan) {
  const auto& form = plan.experiment.form;
  if (!form || form->whyGeneral.empty() || rungOf(plan) == nullptr) return {};
  return fmt::format("The general form runs, because {}.", form->whyGeneral);
}

bool isOtherFileOfLadder(const Plan& one, const Plan& other) {
  return one.manifest == other.manifest && rungOf(one) != nullptr && one.program().fileName != other.program().fileName;
}

}  // namespace warpdial
