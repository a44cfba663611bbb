// The look of the lesson's card: a heading, a few lines, perhaps some choices, and Back and Next. It is as high as they
// need.
#pragma once

#include "ui/start/button_row.h"

class QVBoxLayout;

namespace warpdial::ui {

class LessonText;

struct LessonPage {
  QString heading{};
  QString reply{};  ///< Above the text: what came of the prediction.
  Tone replyTone = Tone::Plain;
  std::string text{};  ///< Markdown.
  QStringList choices{};
  int chosen = -1;
  QString counter{};
  bool hasBack = true;
  QString next = "Next";
  bool awaitsChoice = false;  ///< The button that goes on then does not stand out.
};

class LessonSheet : public Card {
  Q_OBJECT

 public:
  bool eventFilter(QObject* watched, QEvent* event) override;

 Q_SIGNALS:
  void backPressed();
  void nextPressed();
  void closePressed();
  void choicePressed(int index);

 protected:
  /// It takes the text as its child.
  explicit LessonSheet(LessonText* text);

  LessonText& text() const { return *text_; }
  void showPage(const LessonPage& page);

 private:
  void layOut();
  void fit();

  Label* heading_;
  Label* reply_;
  LessonText* text_;
  ButtonRow* choices_;
  Label* counter_;
  QPushButton* back_;
  QPushButton* next_;
  QPushButton* close_;
  Label* origin_;
  QVBoxLayout* words_;
  QVBoxLayout* controls_;
};

}  // namespace warpdial::ui
