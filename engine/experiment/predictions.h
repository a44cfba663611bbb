// A lesson's predictions: steps that offer choices, and are answered by the next step.
#pragma once

#include "engine/experiment/lesson_steps.h"

namespace warpdial {

constexpr size_t kMostLessonChoices = 8;

/// Fails, and names the step, where a prediction cannot be asked or has no answer.
void checkPredictions(const Manifest& manifest);

/// "8", or "8 or 16" where several are right.
std::string rightChoicesOf(const LessonStep& prediction);

/// What a student chose: the index of a choice, or else this.
constexpr int kSkippedGuess = -1;
/// By the index of the prediction's step.
using Predictions = std::map<size_t, int>;

bool isRightGuess(const LessonStep& prediction, int guess);
/// Plain text that opens the answer: "You predicted 8, and that is right."
std::string replyToGuess(const LessonStep& prediction, int guess);

/// "2 of your 3 predictions were right." Empty where none was made.
std::string summaryOfPredictions(const std::vector<LessonStep>& steps, const Predictions& made);

/// The lesson for paper or a terminal. Choices read "(a) 4", and a closing paragraph has the right ones.
std::string withLetteredChoices(const Manifest& manifest);

}  // namespace warpdial
