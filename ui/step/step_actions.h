// The actions that step and play, with their keys. They are enabled only in Step.
#pragma once

#include <QAction>
#include <QPointer>

#include "ui/model/debug_model.h"

class QMenu;

namespace warpdial::ui {

class StepActions : public QObject {
 public:
  /// The keys work in the window of `owner`, whenever that widget is in sight.
  StepActions(DebugModel& debug, QWidget* owner);

  QAction& move(Heading heading, Stride stride) const { return *moves_.at({heading, stride}); }
  QAction& play() const { return *play_; }
  void fillMenu(QMenu& menu);

  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QAction* add(const QString& name, const QString& text, const QKeySequence& key);
  void enableActions();

  DebugModel* debug_;
  QWidget* owner_;
  std::map<std::pair<Heading, Stride>, QAction*> moves_;
  QAction* play_;
  QAction* clear_;
  QPointer<QObject> tabbedTo_;
};

}  // namespace warpdial::ui
