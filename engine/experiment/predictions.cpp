#include "engine/experiment/predictions.h"

#include "engine/base/error.h"

namespace warpdial {
namespace {

void checkPrediction(const std::vector<LessonStep>& steps, size_t index) {
  const LessonStep& step = steps[index];
  const auto reject = [&](std::string_view why) {
    fail("the prediction in step {} ('{}') {}", index + 1, step.heading, why);
  };
  if (step.choices.size() == 1) reject("has only one choice. Put all of its choices in one paragraph");
  if (step.choices.size() > kMostLessonChoices) reject(fmt::format("has more than {} choices", kMostLessonChoices));
  if (std::ranges::count(step.choices, "", &LessonChoice::text) > 0) reject("has a choice with no text");
  if (std::ranges::none_of(step.choices, &LessonChoice::isRight))
    reject("has no right choice. Write one as [TEXT](guess:right)");
  if (index + 1 == steps.size()) reject("is the last step. The step after it must give the answer");
  if (steps[index + 1].isPrediction()) reject("is followed by another. The step after it must give the answer");
}

}  // namespace

void checkPredictions(const Manifest& manifest) {
  size_t written = 0;
  replaceLinks(manifest.lesson, [&](const WrittenLink& link) {
    if (link.scheme != kGuessScheme) return std::string();
    if (link.target != "right" && link.target != "wrong")
      fail("the choice '{}' links to '{}', and must link to guess:right or guess:wrong", link.text, link.address());
    ++written;
    return std::string();
  });
  const std::vector<LessonStep> steps = lessonSteps(manifest);
  size_t asked = 0;
  for (const LessonStep& step : steps) asked += step.choices.size();
  if (asked != written) fail("a prediction's choices must stand in a paragraph, and not in a heading");
  for (size_t index = 0; index < steps.size(); ++index) {
    if (steps[index].isPrediction()) checkPrediction(steps, index);
  }
}

std::string rightChoicesOf(const LessonStep& prediction) {
  std::vector<std::string> right;
  for (const LessonChoice& choice : prediction.choices) {
    if (choice.isRight) right.push_back(choice.text);
  }
  return join(right, " or ");
}

bool isRightGuess(const LessonStep& prediction, int guess) {
  return guess >= 0 && guess < std::ssize(prediction.choices) && prediction.choices[guess].isRight;
}

std::string replyToGuess(const LessonStep& prediction, int guess) {
  const std::string right = rightChoicesOf(prediction);
  if (guess < 0 || guess >= std::ssize(prediction.choices)) return fmt::format("The answer is “{}”.", right);
  const std::string& chosen = prediction.choices[guess].text;
  if (isRightGuess(prediction, guess)) return fmt::format("✓ You predicted “{}”, and that is right.", chosen);
  return fmt::format("Not quite: you predicted “{}”, and the answer is “{}”.", chosen, right);
}

std::string summaryOfPredictions(const std::vector<LessonStep>& steps, const Predictions& made) {
  size_t count = 0;
  size_t right = 0;
  for (const auto& [step, guess] : made) {
    if (step >= steps.size() || guess == kSkippedGuess) continue;
    ++count;
    if (isRightGuess(steps[step], guess)) ++right;
  }
  if (count == 0) return {};
  if (right == 0) return "A prediction that misses is how one learns.";
  if (count == 1) return "Your prediction was right.";
  return fmt::format("{} of your {} predictions {} right.", right, count, right == 1 ? "was" : "were");
}

std::string withLetteredChoices(const Manifest& manifest) {
  std::vector<char> letters;
  std::vector<std::string> answers;
  for (const LessonStep& step : lessonSteps(manifest)) {
    std::vector<std::string> right;
    for (size_t index = 0; index < step.choices.size(); ++index) {
      const char letter = letters.emplace_back(static_cast<char>('a' + index % 26));
      if (step.choices[index].isRight) right.push_back(fmt::format("({}) {}", letter, step.choices[index].text));
    }
    if (!right.empty()) answers.push_back(join(right, " or "));
  }
  size_t next = 0;
  std::string text = replaceLinks(manifest.lesson, [&](const WrittenLink& link) {
    if (link.scheme != kGuessScheme) return fmt::format("[{}]({})", link.text, link.address());
    if (next == letters.size()) return std::string(link.text);
    return fmt::format("({}) {}", letters[next++], link.text);
  });
  if (answers.empty()) return text;
  return fmt::format("{}\n\nThe right predictions: {}.\n", trim(text), join(answers, "; "));
}

}  // namespace warpdial
