#include "engine/plan/shown_source.h"

#include "engine/base/error.h"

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

}  // namespace

SourceOutline readSourceOutline(const Plan& plan) {
  SourceOutline read{.compiledLines = linesWithInstructions(*plan.kernel)};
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
