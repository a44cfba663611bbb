#include "ui/share/sheet.h"

#include "ui/model/count_changes.h"
#include "ui/model/qt_text.h"
#include "ui/model/run_differences.h"
#include "ui/model/verdict_text.h"
#include "ui/views/split_view.h"

namespace warpdial::ui {
namespace {

// In pixels of the page.
constexpr int kSheetMargin = 14;
constexpr int kNarrowestHalf = 480;
constexpr int kNarrowestWithCode = 900;
constexpr int kWidestColumn = 480;
constexpr int kLeastCodeHeight = 240;
constexpr int kLinesUnderFigure = 3;
constexpr TextStyle kSheetHeadline{.pixels = 22, .isBold = true};
constexpr TextStyle kSheetFigures{.pixels = 14};
constexpr TextStyle kSheetFooter{.pixels = 9};

std::string runInFull(const Scene& scene) {
  const Manifest& manifest = *scene.result->plan.manifest;
  if (!manifest.isUsersCode()) return scene.describeExperiment();
  return fmt::format("{}; {}", scene.describeExperiment(), dataLabel(manifest));
}

/// What both runs are of. Empty for two kernels, which the captions name.
std::string commonSubject(const Plan& before, const Plan& after) {
  if (!isSameTarget(*before.manifest, *after.manifest)) return {};
  if (after.manifest->isUsersCode() && !isOtherKernelOfFile(before, after)) return after.kernel->name;
  return after.manifest->title;
}

}  // namespace

Sheet::Sheet(View view, const Scene& scene, const ExportOptions& options)
    : theme_(options.dark ? &kDarkTheme : &kLightTheme), width_(options.size.width()) {
  if (auto split = splitFor(view, scene); split && options.splits) {
    panes_.push_back({.scene = std::move(split->before)});
    panes_.push_back({.scene = std::move(split->after)});
    setHeadline(scene);
  } else {
    panes_.push_back({.scene = scene});
  }
  for (Pane& pane : panes_) {
    if (options.hasCode) pane.code = CodeExcerpt::of(view, pane.scene);
  }
  setScale(options);

  const bool sharesFooter = isSplit() || panes_.front().code;
  const Look look{.medium = page_.width() < kWidestColumn || isSplit() ? Medium::Column : Medium::Export,
                  .theme = theme_,
                  .hasFooter = options.hasFooter && !sharesFooter};
  for (Pane& pane : panes_) pane.figure = view.makeFigure(look);
  if (options.hasFooter && sharesFooter) {
    layOut(page_.height());  // A figure knows the origin of its numbers only once it has been built.
    setFooter();
  }
  int paneHeight = page_.height() - headlineHeight() - footerHeight();
  // Where the height is free, each of two stacked halves gets all that one figure would have.
  if (isStacked_ && !options.trims) paneHeight /= 2;
  layOut(paneHeight);
  if (!options.trims) {
    exactSize_ = options.size;
    return;
  }
  int unused = paneHeight;
  for (const Pane& pane : panes_) unused = std::min(unused, pane.figure->unusedHeight());
  if (hasCodeAtSide_) unused = std::min(unused, std::max(0, paneHeight - kLeastCodeHeight));
  if (unused > 0) layOut(paneHeight - unused);
  page_.setHeight(headlineHeight() + (isStacked_ ? 2 : 1) * (paneHeight - unused) + footerHeight());
}

/// Two figures, or one with its code, need a wider page than one, and get it by being drawn smaller.
void Sheet::setScale(const ExportOptions& options) {
  const bool isWide = width_ >= kWidestColumn && width_ >= options.size.height();
  isStacked_ = isSplit() && !isWide;
  hasCodeAtSide_ = !isSplit() && isWide && panes_.front().code;
  scale_ = options.typeScale;
  if (isSplit() && isWide) scale_ = std::min(scale_, width_ / (2.0 * kNarrowestHalf));
  if (hasCodeAtSide_) scale_ = std::min(scale_, static_cast<double>(width_) / kNarrowestWithCode);
  if (isStacked_ && !options.trims) scale_ = std::min(scale_, options.size.height() / (2.0 * kLeastSide));
  // A half's figure keeps the size of its type, so a large page is drawn larger instead.
  constexpr QSizeF kLargestSplit(1120, 630);
  const double room = std::min(width_ / kLargestSplit.width(), options.size.height() / kLargestSplit.height());
  if ((isSplit() || hasCodeAtSide_) && room > 1) scale_ = room;
  page_ = options.size / scale_;
}

/// A fault that has come or gone matters more than the speed.
void Sheet::setHeadline(const Scene& scene) {
  const auto speed = speedAgainstPin(scene);
  std::string outcome = "before and after";
  if (speed) {
    outcome = speed->outcome;
    figures_ = qs(speed->figures);
    isBadNews_ = speed->trend == Trend::Worse;
  }
  for (const CountChange& change : countChanges(scene)) {
    if (change.after.unit != CountUnit::Words || !change.hasChanged) continue;
    outcome = fmt::format("{} → {}", change.before.text(), change.after.text());
    if (speed) figures_ = qs(speed->sentence);
    isBadNews_ = change.trend == Trend::Worse;
  }
  const std::string subject = commonSubject(scene.before->result->plan, scene.result->plan);
  headline_ = subject.empty() ? sentence(outcome) : qformat("{}: {}", subject, outcome);
}

void Sheet::setFooter() {
  const Pane& after = panes_.back();
  std::string runs = runInFull(after.scene);
  std::string origin = after.figure->origin();
  if (isSplit()) {
    const Pane& before = panes_.front();
    runs = "After: " + runs;
    const Plan& old = before.scene.result->plan;
    const Plan& now = after.scene.result->plan;
    // Between two runs of one kernel, the captions say all that differs.
    if (!isSameTarget(*old.manifest, *now.manifest) || isOtherKernelOfFile(old, now))
      runs = fmt::format("Before: {}\n{}", runInFull(before.scene), runs);
    if (const std::string other = before.figure->origin(); other != origin)
      origin = fmt::format("Before: {}. After: {}", other, origin);
  }
  const int room = page_.width() - 2 * kSheetMargin;
  footer_ = lettering_.wrap(qformat("{} · {}", runs, origin), kSheetFooter, room, 6);
}

int Sheet::headlineHeight() const {
  if (headline_.isEmpty()) return 0;
  const double both = lettering_.width(headline_, kSheetHeadline) + lettering_.width(figures_, kSheetFigures);
  const bool fitsOneLine = figures_.isEmpty() || both + 3 * kSheetMargin <= page_.width();
  return 10 + kSheetHeadline.lineHeight() + (fitsOneLine ? 0 : kSheetFigures.lineHeight());
}

int Sheet::footerHeight() const {
  if (footer_.isEmpty()) return 0;
  return 7 + static_cast<int>(footer_.size()) * kSheetFooter.lineHeight();
}

void Sheet::layOut(int paneHeight) {
  // A half's figure has the narrow margins of a column, and the page makes up the rest.
  const int inset = isSplit() ? 6 : 0;
  const int columns = isSplit() && !isStacked_ ? 2 : 1;
  QRect area(0, headlineHeight(), page_.width() / columns, paneHeight);
  for (Pane& pane : panes_) {
    place(pane, area.adjusted(inset, 0, -inset, 0));
    area.translate(isStacked_ ? QPoint(0, paneHeight) : QPoint(area.width(), 0));
  }
}

void Sheet::place(Pane& pane, QRect area) const {
  pane.figureArea = area;
  if (pane.code && hasCodeAtSide_) {
    const int width = area.width() * 45 / 100;
    pane.codeArea = QRect(area.left() + kSheetMargin, area.top() + 10, width - kSheetMargin, area.height() - 16);
    pane.figureArea.setLeft(area.left() + width);
  } else if (pane.code) {
    const int height = CodeExcerpt::heightFor(kLinesUnderFigure);
    pane.figureArea.setHeight(area.height() - height - 6);
    pane.codeArea = QRect(area.left() + 8, pane.figureArea.bottom() + 1, area.width() - 16, height);
  }
  pane.figure->setViewport(QRect(QPoint(), pane.figureArea.size()));
  pane.figure->present(pane.scene);
}

QSize Sheet::size() const { return exactSize_.value_or(QSize(width_, qRound(page_.height() * scale_))); }

QString Sheet::title() const { return isSplit() ? headline_ : figure().title(); }

bool Sheet::hasPicture() const {
  return std::ranges::any_of(panes_, [](const Pane& pane) { return pane.figure->hasPicture(); });
}

void Sheet::paint(QPaintDevice& device, bool isVector, double scale) const {
  QCPPainter painter(&device);
  painter.scale(scale, scale);
  painter.fillRect(QRect(QPoint(), size()), theme_->paper);
  painter.scale(scale_, scale_);
  painter.setMode(QCPPainter::pmVectorized, isVector);
  painter.setMode(QCPPainter::pmNonCosmetic);
  painter.setMode(QCPPainter::pmNoCaching);
  for (const Pane& pane : panes_) {
    painter.save();
    painter.translate(pane.figureArea.topLeft());
    pane.figure->toPainter(&painter, pane.figureArea.width(), pane.figureArea.height());
    painter.restore();
    if (pane.code) pane.code->paint(painter, pane.codeArea, *theme_);
  }
  paintTexts(painter);
}

void Sheet::paintTexts(QCPPainter& painter) const {
  const int room = page_.width() - 2 * kSheetMargin;
  const auto write = [&](QPointF start, const QString& text, TextStyle style, const QColor& colour) {
    while (style.pixels > kSheetFooter.pixels && lettering_.width(text, style) > room) --style.pixels;
    lettering_.draw(painter, start, lettering_.wrap(text, style, room, 1).join(QString()), style, colour);
  };
  if (isSplit()) {
    const double middle = 8 + kSheetHeadline.lineHeight() / 2.0;
    write({kSheetMargin, middle}, headline_, kSheetHeadline, isBadNews_ ? theme_->bad : theme_->ink);
    QPointF start(2 * kSheetMargin + lettering_.width(headline_, kSheetHeadline),
                  middle + (kSheetHeadline.capHeight() - kSheetFigures.capHeight()) / 2);
    if (headlineHeight() > 10 + kSheetHeadline.lineHeight())
      start = QPointF(kSheetMargin, headlineHeight() - 2 - kSheetFigures.lineHeight() / 2.0);
    write(start, figures_, kSheetFigures, theme_->muted);
  }
  if (isSplit() && !isStacked_) {
    const int top = headlineHeight() + 8;
    painter.fillRect(QRect(page_.width() / 2, top, 1, page_.height() - footerHeight() - top - 6), theme_->edge);
  }
  QPointF start(kSheetMargin, page_.height() - footerHeight() + kSheetFooter.lineHeight() / 2.0);
  for (const QString& line : footer_) {
    write(start, line, kSheetFooter, theme_->muted);
    start.ry() += kSheetFooter.lineHeight();
  }
}

}  // namespace warpdial::ui
