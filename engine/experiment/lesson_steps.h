// A lesson cut into steps, for the card that shows one at a time.
#pragma once

#include "engine/experiment/lesson.h"

namespace warpdial {

// Beside kLessonScheme, a lesson may have these links, which only the window can follow.
constexpr std::string_view kStepScheme = "step:";    ///< Sets knobs in the same way, and turns Step on.
constexpr std::string_view kViewScheme = "view:";    ///< Brings a view forward: `view:sectors`, or `view:sectors/in`.
constexpr std::string_view kGuessScheme = "guess:";  ///< A choice of a prediction: `guess:right` or `guess:wrong`.

/// `[text](scheme:target)`, where the scheme is one of the lesson's four.
struct WrittenLink {
  std::string_view text;
  std::string_view scheme;  ///< With its colon.
  std::string_view target;

  std::string address() const { return std::string(scheme).append(target); }
};

/// The target of a `view:` link, cut at its slash.
struct ViewTarget {
  std::string view{};
  std::string array{};
};
ViewTarget parseViewTarget(std::string_view target);

/// The Markdown, with each such link replaced by what `render` makes of it.
std::string replaceLinks(std::string_view markdown, const std::function<std::string(const WrittenLink&)>& render);

/// Markdown that reads as that plain text.
std::string escapeMarkdown(std::string_view text);

struct LessonChoice {
  std::string text{};  ///< Plain text.
  bool isRight = false;
};

struct LessonStep {
  std::string heading{};  ///< Plain text.
  std::string text{};     ///< Markdown, without the choices.
  std::string entry{};    ///< The address of its first link that sets knobs, if any. Entering it follows that.
  std::string view{};     ///< The first that it links to, if any.
  std::string array{};    ///< The one that this link asks the views to show, if any.
  std::vector<std::string> axes{};  ///< Those that its links set, and those whose labels it has in bold.
  std::vector<LessonChoice> choices{};

  /// The next step is then its answer.
  bool isPrediction() const { return !choices.empty(); }
};

/// Each paragraph, and each item of a list, is a step under the heading before it. A heading is a line that starts with
/// `#`, or a paragraph's opening sentence in bold.
std::vector<LessonStep> lessonSteps(const Manifest& manifest);

}  // namespace warpdial
