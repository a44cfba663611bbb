#include "engine/experiment/lesson_steps.h"

#include <fmt/core.h>

namespace warpdial {
namespace {

constexpr std::string_view kBold = "**";
constexpr std::string_view kFence = "```";
constexpr size_t kNotFound = std::string_view::npos;

/// What follows "1. " or "- " at the very start of the line.
std::optional<std::string_view> listItemIn(std::string_view line) {
  if (line.starts_with("- ") || line.starts_with("* ") || line.starts_with("+ ")) return line.substr(2);
  const size_t digits = line.find_first_not_of("0123456789");
  if (digits == 0 || digits > 2) return std::nullopt;
  const std::string_view rest = line.substr(digits);
  if (rest.starts_with(". ") || rest.starts_with(") ")) return rest.substr(2);
  return std::nullopt;
}

bool isHashHeading(std::string_view line) {
  const size_t hashes = line.find_first_not_of('#');
  return hashes > 0 && hashes != kNotFound && line[hashes] == ' ';
}

/// A line of dashes or the like: a rule, or the underline of a heading.
bool isRuleLine(std::string_view line) { return line.size() >= 3 && line.find_first_not_of("-=*_") == kNotFound; }

std::string withoutMarkup(std::string_view markdown) {
  std::string text = replaceLinks(trim(markdown), [](const WrittenLink& link) { return std::string(link.text); });
  std::ranges::replace(text, '\n', ' ');
  return replaceAll(replaceAll(std::move(text), kBold, ""), "`", "");
}

/// Cuts Markdown into headings and the paragraphs under them.
class StepCutter {
 public:
  explicit StepCutter(std::string title) : heading_(std::move(title)) {}

  std::vector<LessonStep> cut(std::string_view lesson) {
    for (const std::string_view line : linesOf(lesson)) read(line);
    endParagraph();
    if (steps_.empty() && !trim(lesson).empty()) steps_.push_back({.heading = heading_});
    return std::move(steps_);
  }

 private:
  void read(std::string_view line) {
    const std::string_view bare = trim(line);
    if (isInCode_ || bare.starts_with(kFence)) {
      isInCode_ = isInCode_ != bare.starts_with(kFence);
      paragraph_ += line;
    } else if (bare.empty()) {
      endParagraph();
    } else if (isRuleLine(bare)) {
      if (!paragraph_.empty()) setHeading(std::exchange(paragraph_, {}));
    } else if (isHashHeading(line)) {
      endParagraph();
      setHeading(line.substr(line.find(' ')));
    } else if (const auto item = listItemIn(line)) {
      endParagraph();
      paragraph_ = *item;
    } else {
      paragraph_ += line;
    }
  }

  void setHeading(std::string_view markdown) {
    heading_ = withoutMarkup(markdown);
    hasStepUnderHeading_ = false;
  }

  /// Takes an opening "**Why?**" as the heading, and returns the rest. "**Padding** adds a float" has none.
  std::string_view takeBoldHeading(std::string_view text) {
    const size_t end = text.find(kBold, kBold.size());
    if (!text.starts_with(kBold) || end == kNotFound) return text;
    const std::string_view bold = text.substr(kBold.size(), end - kBold.size());
    const std::string_view rest = trim(text.substr(end + kBold.size()));
    const bool isSentence = bold.ends_with('?') || bold.ends_with('.') || bold.ends_with('!') || bold.ends_with(':');
    if (bold.find("](") != kNotFound || (!isSentence && !rest.empty())) return text;
    setHeading(bold);
    return rest;
  }

  void endParagraph() {
    const std::string paragraph = std::exchange(paragraph_, {});
    const bool belongsToLast = paragraph.starts_with(kFence) || paragraph.starts_with("  ");
    if (belongsToLast && hasStepUnderHeading_) {
      steps_.back().text += "\n\n" + paragraph;
      return;
    }
    const std::string_view text = takeBoldHeading(trim(paragraph));
    if (text.empty()) return;
    steps_.push_back({.heading = heading_, .text = std::string(text)});
    hasStepUnderHeading_ = true;
  }

  std::vector<LessonStep> steps_;
  std::string heading_;
  std::string paragraph_;
  bool hasStepUnderHeading_ = false;
  bool isInCode_ = false;
};

/// Whether it is only what stands between the items of a list, as in "4, 8 or 32?".
bool onlyJoinsChoices(std::string_view text) {
  std::string letters(text);
  std::erase_if(letters, [](char letter) { return std::string_view(" \t\r\n,.;/|?").find(letter) != kNotFound; });
  return letters.empty() || letters == "or";
}

/// A row of choices that follows the question leaves the text. Choices that are a part of a sentence stay as words.
void takeChoices(LessonStep& step) {
  std::vector<std::string_view> between;
  std::string_view rest = step.text;
  const std::string worded = replaceLinks(step.text, [&](const WrittenLink& link) {
    if (link.scheme != kGuessScheme) return fmt::format("[{}]({})", link.text, link.address());
    step.choices.push_back({.text = withoutMarkup(link.text), .isRight = link.target == "right"});
    between.emplace_back(rest.begin(), link.text.begin() - 1);
    rest = {link.target.end() + 1, rest.end()};
    return std::string(link.text);
  });
  if (between.empty()) return;
  const std::string_view question = trim(between.front());
  const bool isWhole = question.empty() || std::string_view("?.!:*").find(question.back()) != kNotFound;
  if (!isWhole || !std::all_of(between.begin() + 1, between.end(), onlyJoinsChoices)) {
    step.text = worded;
  } else if (onlyJoinsChoices(rest)) {
    step.text = std::string(question);
  } else {
    step.text = fmt::format("{} {}", question, rest.substr(rest.find_first_not_of(" \t\r\n,.;?")));
  }
}

void findWhatItNeeds(const Manifest& manifest, const std::vector<Axis>& axes, LessonStep& step) {
  std::vector<std::string_view> assigned;
  replaceLinks(step.text, [&](const WrittenLink& link) {
    if (link.scheme == kViewScheme) {
      const ViewTarget target = parseViewTarget(link.target);
      if (step.view.empty()) std::tie(step.view, step.array) = std::tie(target.view, target.array);
      return std::string();
    }
    if (step.entry.empty()) step.entry = link.address();
    for (const std::string_view assignment : split(link.target, ',')) {
      std::string_view id = split(assignment, '=').front();
      if (const Knob* knob = manifest.findKnob(id)) id = knob->id;
      assigned.push_back(id);
    }
    return std::string();
  });
  for (const Axis& axis : axes) {
    const bool isNamed = step.text.find(fmt::format("**{}**", axis.knob.label)) != kNotFound;
    if (isNamed || std::ranges::count(assigned, axis.knob.id) > 0) step.axes.push_back(axis.knob.id);
  }
  if (step.axes.empty()) step.axes = {manifest.opensOn};
}

}  // namespace

ViewTarget parseViewTarget(std::string_view target) {
  const size_t slash = target.find('/');
  if (slash == std::string_view::npos) return {.view = std::string(target)};
  return {.view = std::string(target.substr(0, slash)), .array = std::string(target.substr(slash + 1))};
}

std::string replaceLinks(std::string_view markdown, const std::function<std::string(const WrittenLink&)>& render) {
  std::string rendered;
  size_t copied = 0;
  std::vector<size_t> opens;  // A link's text may have brackets of its own, as in [c[3]](guess:right).
  for (size_t at = 0; at < markdown.size(); ++at) {
    if (markdown[at] == '[') opens.push_back(at);
    if (markdown[at] != ']' || opens.empty()) continue;
    const size_t open = opens.back();
    opens.pop_back();
    if (!markdown.substr(at).starts_with("](")) continue;
    const size_t close = markdown.find(')', at);
    if (close == kNotFound) break;
    const std::string_view address = markdown.substr(at + 2, close - at - 2);
    for (const std::string_view scheme : {kLessonScheme, kStepScheme, kViewScheme, kGuessScheme}) {
      if (!address.starts_with(scheme)) continue;
      rendered += markdown.substr(copied, open - copied);
      rendered += render({.text = markdown.substr(open + 1, at - open - 1),
                          .scheme = scheme,
                          .target = address.substr(scheme.size())});
      copied = close + 1;
    }
    at = close;
    opens.clear();
  }
  return rendered.append(markdown.substr(copied));
}

std::string escapeMarkdown(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("\\`*_[]()<>#&~|!").find(letter) != kNotFound) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::vector<LessonStep> lessonSteps(const Manifest& manifest) {
  std::vector<LessonStep> steps = StepCutter(manifest.title).cut(manifest.lesson);
  const std::vector<Axis> axes = axesOf(manifest);
  for (LessonStep& step : steps) {
    takeChoices(step);
    findWhatItNeeds(manifest, axes, step);
  }
  return steps;
}

}  // namespace warpdial
