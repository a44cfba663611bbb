#include "ui/views/motion_view.h"

#include "engine/debug/step_frame.h"
#include "ui/model/qt_text.h"
#include "ui/views/motion_painter.h"
#include "ui/views/motion_text.h"

namespace warpdial::ui {

class MotionView::Canvas : public QCPLayerable {
 public:
  /// A cell of the picture or of its close-up.
  struct Hit {
    const debug::MotionDrawing* drawing = nullptr;
    debug::CellPlace place;
  };

  explicit Canvas(MotionView* view) : QCPLayerable(view, "main", view->mainAxes()), view_(view) {}

  /// Null for no picture.
  void show(std::shared_ptr<const debug::StepFrame> frame) {
    if (frame != frame_) page_.reset();
    frame_ = std::move(frame);
  }

  /// It is laid out when it is first needed, since only then are the axes in their place.
  const MotionPage* page() {
    if (!frame_) return nullptr;
    const QRectF area = view_->mainAxes()->rect();
    if (!page_ || page_->area != area) {
      const MotionSizes sizes{.scale = view_->scaled(100) / 100.0};
      page_ = std::make_unique<MotionPage>(frame_->motion, area, sizes, view_->medium() == Medium::Screen, lettering_);
    }
    return page_.get();
  }

  const ArrayChip* chipAt(QPointF point) {
    if (page() == nullptr) return nullptr;
    const auto chip = std::ranges::find_if(page_->chips, [&](const ArrayChip& one) { return one.box.contains(point); });
    return chip != page_->chips.end() ? &*chip : nullptr;
  }

  std::optional<Hit> cellAt(QPointF point) {
    if (page() == nullptr) return std::nullopt;
    const debug::Motion& motion = frame_->motion;
    for (const auto& [drawing, boxes] : {std::pair(&motion.drawing, &page_->layout.panels),
                                         std::pair(&motion.closeUp.drawing, &page_->layout.closeUp)}) {
      for (uint32_t panel = 0; panel < boxes->size(); ++panel) {
        if (const auto cell = (*boxes)[panel].cellAt(point))
          return Hit{.drawing = drawing, .place = {.panel = panel, .cell = *cell}};
      }
    }
    return std::nullopt;
  }

 protected:
  void applyDefaultAntialiasingHint(QCPPainter* /*painter*/) const override {}
  void draw(QCPPainter* painter) override {
    if (const MotionPage* shown = page())
      MotionPainter(*painter, *shown, view_->theme(), lettering_).paint(view_->scene().launch(), frame_->thread);
  }

 private:
  MotionView* view_;
  std::shared_ptr<const debug::StepFrame> frame_;
  std::unique_ptr<MotionPage> page_;
  Lettering lettering_;
};

MotionView::MotionView(const Look& look) : Figure(look), canvas_(new Canvas(this)) {
  for (QCPAxis* axis : mainAxes()->axes()) {
    axis->setVisible(false);
    axis->setRange(0, 1);
  }
  mainAxes()->setAutoMargins(QCP::msNone);
  mainAxes()->setMargins(QMargins(1, 6, 2, 1));
}

void MotionView::build() {
  canvas_->show(nullptr);
  const std::shared_ptr<const debug::StepFrame>& frame = scene().step;
  if (!frame) {
    setTexts("Memory in motion", {});
    showInstead("Once Step has run a block, its values move through its arrays here.");
    return;
  }
  const debug::Motion& motion = frame->motion;
  const QString title = qs(motionTitle(motion, !frame->timeline->barriers.empty()));
  if (motion.drawing.panels.empty()) {
    setTexts(title, {});
    QString reason = "This block reads and writes no shared or global array, so there is nothing to draw.";
    if (!motion.caveat.empty() || !motion.choices.empty()) reason = "No shared or global array is drawn for this step.";
    showInstead(motion.fault ? qs(motion.fault->finding.message) : reason);
    return;
  }
  canvas_->show(frame);
  if (motion.fault) {
    setTexts(title, qs(motion.fault->finding.message), motion.fault->index ? Tone::Bad : Tone::Plain);
    return;
  }
  QString summary = "Lines run from the elements that a thread reads to the one that it writes.";
  if (medium() == Medium::Screen) summary += " Click an element to go to the step that wrote it.";
  setTexts(title, summary);
}

std::string MotionView::screenFooter() const {
  if (!scene().step) return {};
  return std::string(trim(fmt::format("{} {}", scene().step->motion.caveat, scene().step->timeline->caveat)));
}

std::string MotionView::provenance() const {
  const std::shared_ptr<const debug::StepFrame>& frame = scene().step;
  if (!frame) return {};
  const Dim3 grid = scene().launch().grid;
  const debug::Timeline& timeline = *frame->timeline;
  std::string text = fmt::format("Traced, block {}, ", formatPosition(grid.position(frame->block), grid));
  if (frame->moment < timeline.end()) {
    text += fmt::format("step {} of {}, on line {}", grouped(frame->moment + 1), grouped(timeline.end()),
                        timeline.steps[frame->moment].line);
  } else {
    text += "after its last step";
  }
  return std::string(trim(fmt::format("{}. {}", text, screenFooter())));
}

Table MotionView::table() const { return motionTable(scene().step ? scene().step->motion : debug::Motion()); }

QString MotionView::tooltipAt(QPointF at) const {
  const QPointF point(xAxis->coordToPixel(at.x()), yAxis->coordToPixel(at.y()));
  if (const ArrayChip* chip = canvas_->chipAt(point))
    return chip->region == kNoRegion ? "Show the arrays that the present step is about"
                                     : "Show what is written to " + chip->text;
  const auto hit = canvas_->cellAt(point);
  if (!hit) return {};
  return qs(describeCell(scene().step->motion, *hit->drawing, hit->place, scene().launch()));
}

void MotionView::clickAt(QPoint pixel) {
  // A signal may lead to another scene at once, so nothing of this one is used after it.
  if (const ArrayChip* chip = canvas_->chipAt(pixel)) {
    Q_EMIT arrayChosen(chip->region);
    return;
  }
  const auto hit = canvas_->cellAt(pixel);
  if (!hit) return;
  const debug::MotionPanel& panel = hit->drawing->panels[hit->place.panel];
  const debug::MotionArray& array = scene().step->motion.arrays[panel.array];
  const debug::MotionCell& cell = hit->drawing->at(hit->place);
  const int64_t index = panel.indexOf(hit->place.cell);
  if (array.isRegisters()) {
    Q_EMIT threadChosen(static_cast<unsigned>(index));
  } else if (cell.writer) {
    Q_EMIT writeWanted(array.region, index * array.cellBytes, cell.writer->step + 1);
  } else if (cell.reader && (array.space != Space::Shared || cell.content != debug::MotionCell::Content::Value)) {
    Q_EMIT threadChosen(*cell.reader);
  } else {
    Q_EMIT writeWanted(array.region, index * array.cellBytes, panel.before);
  }
}

std::vector<QPointF> MotionView::cursorStops() const {
  const MotionPage* page = canvas_->page();
  if (page == nullptr) return {};
  std::vector<QPointF> stops;
  const auto add = [&](const QRectF& box) {
    stops.emplace_back(xAxis->pixelToCoord(box.center().x()), yAxis->pixelToCoord(box.center().y()));
  };
  for (const std::vector<PanelBox>* boxes : {&page->layout.panels, &page->layout.closeUp}) {
    for (const PanelBox& box : *boxes) {
      for (uint32_t cell = 0; box.isShown && cell < box.lefts.size() * box.tops.size(); ++cell) add(box.cell(cell));
    }
  }
  for (const ArrayChip& chip : page->chips) add(chip.box);
  return stops;
}

}  // namespace warpdial::ui
