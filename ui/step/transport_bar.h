// The buttons that step and play, the timeline, and the choice of block.
#pragma once

#include "ui/model/models.h"
#include "ui/shell/widgets.h"

class QMenu;
class QSpinBox;

namespace warpdial::ui {

class StepActions;
class TimelineSlider;

class TransportBar : public Card {
  Q_OBJECT

 public:
  explicit TransportBar(Models& models);

  /// Puts its actions in the window's Step menu. They are the ones that have the keys.
  void fillMenu(QMenu& menu);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  QPushButton* makeMoveButton(const QString& text, const QString& name, Heading heading, Stride stride);
  void showStep();
  void showBlock();
  void chooseBlock();
  void fitButtons();

  DebugModel* debug_;
  const ResultModel* results_;
  StepActions* actions_;
  std::vector<QPushButton*> buttons_;
  QPushButton* runBack_;
  QPushButton* run_;
  QPushButton* play_;
  TimelineSlider* timeline_;
  Label* count_;
  Label* blockTitle_;
  std::array<QSpinBox*, 3> block_{};
  Label* notice_;
};

}  // namespace warpdial::ui
