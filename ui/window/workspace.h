// All that stands around one experiment: the top bar, the source over the sliders or the threads, and the pictures.
#pragma once

#include "ui/controls/control_panel.h"
#include "ui/controls/notices.h"
#include "ui/source/source_pane.h"
#include "ui/start/lesson_card.h"
#include "ui/step/threads_card.h"
#include "ui/step/transport_bar.h"
#include "ui/window/middle_pages.h"
#include "ui/window/top_bar.h"
#include "ui/window/view_chips.h"

namespace warpdial::ui {

class ExerciseCard;

struct Panes {
  TopBar* top;
  SourcePane* source;
  Notices* notices;
  ControlPanel* controls;
  ThreadsCard* threads;
  LessonCard* lesson;
  ExerciseCard* exercise;
  PlotGrid* plots;
  NotesTabs* notes;
  ViewChips* chips;
  MiddlePages* middle;  ///< It holds the plots and their chips.
  TransportBar* transport;
};

class Workspace : public QWidget {
 public:
  Workspace(Models& models, Preferences& preferences, QMainWindow& window);

  const Panes& panes() const { return panes_; }

  /// Where the user has dragged the edges between the panes.
  QVariant saveSizes() const;
  void restoreSizes(const QVariant& sizes);
  void resetSizes();
  /// For larger type.
  void widenSource();
  /// The editor keeps Tab for itself, so this is the way out of it.
  void focusNextPane() const;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void layOut();
  void connectPanes();
  void connectNotes();
  void showMode();

  Models* models_;
  Panes panes_;
  QSplitter* columns_;
  QSplitter* sourceAndThreads_;
};

}  // namespace warpdial::ui
