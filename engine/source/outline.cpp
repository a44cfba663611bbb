#include "engine/source/outline.h"

#include "engine/source/axis_lines.h"
#include "engine/source/other_kernels_lines.h"

namespace warpdial::source {
namespace {

LineRange rangeOf(const Declaration& declaration) {
  return {.first = declaration.tokens[0].line, .last = declaration.tokens.back().line};
}

std::vector<LineRange> foldsOf(const std::vector<Branch>& branches, std::string_view text, bool foldsDirectives) {
  const std::vector<std::string_view> lines = split(text, '\n');
  const auto count = static_cast<int>(lines.size());
  std::vector<bool> isFolded(lines.size() + 1);
  const auto fold = [&](LineRange range) {
    for (int line = range.first; line <= std::min(range.last, count); ++line) isFolded[line] = true;
  };
  for (const Branch& branch : branches) {
    if (!branch.isTaken) fold(branch.body);
    if (branch.isDirective && foldsDirectives) fold(branch.condition);
  }
  std::vector<LineRange> folds;
  // A fold hangs from the line above it, so the first line is never in one.
  for (int line = 2; line <= count; ++line) {
    if (!isFolded[line]) continue;
    LineRange range{.first = line, .last = line};
    while (range.last < count && isFolded[range.last + 1]) ++range.last;
    const bool joinsBlanks = range.last + 1 < count && lines[range.first - 2].empty() && lines[range.last].empty();
    if (foldsDirectives && joinsBlanks) ++range.last;
    if (!folds.empty() && folds.back().last + 1 == range.first) {
      folds.back().last = range.last;
    } else if (foldsDirectives || range.count() > 1) {
      folds.push_back(range);
    }
    line = range.last;
  }
  return folds;
}

/// The present values of those of the manifest's constants that the source declares.
TemplateValues valuesOfConstants(const Manifest& manifest, std::string_view text) {
  TemplateValues values;
  for (const auto& [name, expression] : manifest.constants) {
    if (const std::string_view literal = literalOfConstant(text, name); !literal.empty()) values[name] = literal;
  }
  return values;
}

}  // namespace

Outline outlineOf(const Manifest& manifest, const Program& program, std::string_view kernel, Target target) {
  if (program.language != Language::Cuda) return {};
  const Unit unit(program, target);
  const std::vector<Token> written = tokenise(program.source);
  const std::vector<const Declaration*> kernels = unit.kernelsNamed(kernel);
  Outline outline;
  if (!kernels.empty() && kernels[0]->tokens[0].file == 0) outline.kernel = rangeOf(*kernels[0]);
  std::vector<Branch> branches;
  const std::set<const Declaration*> needed = unit.neededBy(kernels);
  const TemplateValues constants = valuesOfConstants(manifest, program.source);
  for (const Declaration* declaration : needed) {
    if (declaration->tokens[0].file != 0) continue;
    outline.kernelCode.push_back(rangeOf(*declaration));
    TemplateValues arguments;
    // With no arguments in the name, the defaults would be taken for them.
    const bool isShown = kernels.size() == 1 && declaration == kernels[0];
    if (isShown && kernel.ends_with('>')) arguments = templateValues(*declaration, kernel);
    arguments.insert(constants.begin(), constants.end());
    std::ranges::copy(constexprBranches(*declaration, arguments), std::back_inserter(branches));
  }
  std::ranges::copy(directiveBranches(unit, written, outline.kernelCode), std::back_inserter(branches));
  outline.folds = foldsOf(branches, program.source, !manifest.isUsersCode());
  const bool isLongRung =
      !manifest.ladder.empty() && !manifest.isFile() && std::ssize(linesOf(program.source)) > kMostLinesOfSlide;
  if (isLongRung && !kernels.empty() && unit.kernels().size() > kernels.size())
    outline.otherKernels = findOtherKernels(unit, needed);
  outline.axisLines = findAxisLines(manifest, unit, written, outline, branches);
  return outline;
}

}  // namespace warpdial::source
