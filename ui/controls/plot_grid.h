// Where the plots stand: one large and a few small in the middle of the window, or each in a dock of its own.
#pragma once

#include "ui/controls/plot_card.h"
#include "ui/controls/request_chooser.h"

class QDockWidget;
class QMainWindow;
class QSplitter;

namespace warpdial::ui {

class PlotGrid : public QWidget {
  Q_OBJECT

 public:
  /// The docks start hidden.
  PlotGrid(ExperimentModel& experiment, DebugModel& debug, QMainWindow& window);

  PlotCard& card(View view) const { return *cards_[view.index()]; }
  Figure& figure(View view) const { return card(view).figure(); }
  QDockWidget& dock(View view) const { return *docks_[view.index()]; }
  bool shows(View view) const { return isDocked(view) || std::ranges::count(shown_.views, view) > 0; }
  std::vector<View> inSight() const;
  /// Absent while the cover has its place.
  std::optional<View> large() const;
  /// The plot that has the focus, or else the large one.
  View foremost() const;

  void arrange(const PlotChoice& choice);
  const std::vector<View>& places() const { return places_; }
  void showLarge(View view);
  void showAlone(std::optional<View> view);
  /// Shows `wanted` in the place of `old`. If both are in sight, they swap places.
  void replace(View old, View wanted);
  /// Puts a page that is no plot in the large place. Null takes it away again.
  void setCover(QWidget* cover);
  QWidget* cover() const { return cover_; }
  /// Hides what these plots show, wherever they stand, and lifts any other veil.
  void veil(const std::vector<View>& views) const;

 Q_SIGNALS:
  void rearranged();
  void exportWanted(const View& view);
  void copyWanted(const View& view);

 protected:
  void changeEvent(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  struct Arrangement {
    QWidget* cover = nullptr;
    std::vector<View> views{};  ///< With no cover, the first is the large one.
    bool compares = false;      ///< The large place is then above the others, and not beside them.

    bool operator==(const Arrangement&) const = default;
  };

  void makeDock(View view, QMainWindow& window);
  void fillMenu(View view);
  void connectModels();
  bool isDocked(View view) const;
  Arrangement wantedArrangement() const;
  void followSelection();
  void putFirst(View view);
  void rearrange();
  /// Whether it had to.
  bool rearrangeIfNeeded();
  void placeCards();
  /// Only the plots in sight are laid out.
  void present(const std::function<bool(View)>& isOutdated) const;

  ExperimentModel* experiment_;
  DebugModel* debug_;
  QSplitter* outer_;
  QSplitter* smallOnes_;
  RequestChooser* chooser_;
  std::vector<PlotCard*> cards_;
  std::vector<QDockWidget*> docks_;

  std::vector<View> places_;
  std::optional<View> alone_;
  std::optional<View> askedFor_;  ///< It keeps its place even with nothing to show, to say why.
  View placeInStep_{"motion"};
  QWidget* cover_ = nullptr;
  std::optional<AccessKey> focus_;
  Arrangement shown_;
};

}  // namespace warpdial::ui
