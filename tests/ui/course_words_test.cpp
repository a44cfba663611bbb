// Each of the course's words is defined, in italics, before any lesson leans on it.
#include "engine/experiment/lesson_steps.h"
#include "kernels/catalogue.h"
#include "tests/ui/window_support.h"
#include "ui/shell/glossary.h"
#include "ui/start/course.h"

namespace warpdial::testing {
namespace {

using namespace ui;

struct CourseWord {
  const char* lesson;
  const char* term;          ///< As the glossary has it.
  const char* pattern = "";  ///< Empty for the term and its plural.
};

constexpr std::array<CourseWord, 51> kCourseWords{{{"add", "Kernel"},
                                                   {"add", "Thread"},
                                                   {"add", "Block"},
                                                   {"add", "Grid"},
                                                   {"add", "Launch", "launch(e[sd])?"},
                                                   {"add", "Guard"},
                                                   {"add", "Global memory"},
                                                   {"image", "Bandwidth"},
                                                   {"image", "Row-major"},
                                                   {"daxpy", "Warp"},
                                                   {"daxpy", "Lane"},
                                                   {"daxpy", "SM"},
                                                   {"daxpy", "Occupancy"},
                                                   {"divergence", "Divergence", "diverge(s|d|nt|nce)?"},
                                                   {"copy", "Sector"},
                                                   {"copy", "Coalesced", "(un)?coalesc(e|e[sd]|ing)"},
                                                   {"copy", "Stride", "stride[sd]?"},
                                                   {"copy", "DRAM"},
                                                   {"cache", "Cache"},
                                                   {"cache", "L1"},
                                                   {"cache", "L2"},
                                                   {"latency", "Latency"},
                                                   {"latency", "In flight"},
                                                   {"rotate", "Texture"},
                                                   {"banks", "Shared memory"},
                                                   {"banks", "Bank"},
                                                   {"banks", "Bank conflict", "conflicts?"},
                                                   {"banks", "Pass", "pass(es)?"},
                                                   {"banks", "Padding", "pad(s|ded|ding)?"},
                                                   {"banks", "Swizzle"},
                                                   {"banks", "Broadcast"},
                                                   {"transpose", "Tile"},
                                                   {"transpose", "Barrier"},
                                                   {"stencil", "Halo"},
                                                   {"stencil", "Race"},
                                                   {"stencil", "Register"},
                                                   {"lookup", "Constant memory"},
                                                   {"reduction", "Shuffle"},
                                                   {"reduction", "Atomic"},
                                                   {"softmax", "Fusion", "fus(ion|e[sd]?|ing)"},
                                                   {"spmv", "CSR"},
                                                   {"spmv", "ELL"},
                                                   {"waves", "Wave"},
                                                   {"spill", "Spill"},
                                                   {"spill", "Local memory"},
                                                   {"intensity", "Intensity"},
                                                   {"intensity", "Roofline"},
                                                   {"intensity", "FLOP"},
                                                   {"transfer", "Host"},
                                                   {"transfer", "Pinned memory", "pinned"},
                                                   {"streams", "Stream"}}};

/// What a student reads in a step, with its italics, and without code or the bold names of controls.
QString proseOfStep(const LessonStep& step, bool hasHeading) {
  std::string text = replaceLinks(step.text, [](const WrittenLink& link) { return std::string(link.text); });
  for (const LessonChoice& choice : step.choices) text += ". " + choice.text;
  if (hasHeading) text += ". " + step.heading;
  return qs(text).simplified().remove(QRegularExpression(R"(`[^`]*`|\*\*[^*]*\*\*)"));
}

/// "copy, step 2: …" for the first step that uses the word without defining it. Empty where it is defined first.
std::string misuseOfWord(const CourseWord& word) {
  const QString forms = *word.pattern != 0 ? QString(word.pattern) : QString(word.term) + "s?";
  const QRegularExpression use("\\b(" + forms + ")\\b", QRegularExpression::CaseInsensitiveOption);
  for (const auto& kernel : courseOrder(builtInCatalogue())) {
    const bool isItsLesson = kernel->id == word.lesson;
    const std::vector<LessonStep> steps = lessonSteps(*kernel);
    for (size_t index = 0; index < steps.size(); ++index) {
      // The question that a lesson sets out to answer may name its subject.
      const QString prose = proseOfStep(steps[index], !isItsLesson || steps[index].heading != steps[0].heading);
      const QStringList parts = prose.split('*');
      for (qsizetype italic = 1; italic < parts.size(); italic += 2) {
        if (isItsLesson && parts[italic].contains(use)) return {};
      }
      if (prose.contains(use)) return fmt::format("{}, step {}: {}", kernel->id, index + 1, prose.toStdString());
    }
  }
  return fmt::format("{} does not define it", word.lesson);
}

TEST(CourseWords, AreDefinedAtTheirFirstUseAndAreInTheGlossary) {
  for (const CourseWord& word : kCourseWords) {
    EXPECT_EQ(misuseOfWord(word), "") << word.term;
    EXPECT_EQ(std::ranges::count(glossaryTerms(), word.term, &Term::name), 1) << word.term;
  }
}

}  // namespace
}  // namespace warpdial::testing
