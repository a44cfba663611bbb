// A figure's page: its texts, its layout, and when it is built and painted.
#include "ui/plot/figure.h"

#include "ui/model/qt_text.h"
#include "ui/model/verdict_text.h"

namespace warpdial::ui {
namespace {

/// The sizes that depend on a figure's medium, in pixels.
struct PageSizes {
  int titleFont = 15;
  int summaryFont = 12;
  int footerFont = 10;
  QMargins margins{13, 9, 12, 8};
  int menuButtonWidth = 0;  ///< Kept free to the right of the first line.
  double largestText = 1;   ///< How many times as large the text of a large figure may be.
};

PageSizes pageSizesFor(Medium medium) {
  if (medium == Medium::Screen) return {.menuButtonWidth = 18, .largestText = 1.3};
  if (medium == Medium::Export) return {.titleFont = 17, .footerFont = 9, .margins = {14, 9, 14, 7}, .largestText = 4};
  return {.titleFont = 14, .summaryFont = 11, .footerFont = 9, .margins = {8, 6, 8, 6}};
}

/// Text grows in a figure that is larger than this both ways.
constexpr QSizeF kOrdinaryFigure(820, 540);
/// A lower figure shows only the first line of its summary.
constexpr int kLowestForDetails = 380;

/// Stacks a figure's parts. The texts get their heights, the body as much of the rest as it can use, and the filler
/// what is left. QCustomPlot's own grid gives up, with warnings, in a figure that is too small for its texts.
class PageStack : public QCPLayoutGrid {
 public:
  PageStack(const QCPLayoutElement* body, const QCPLayoutElement* filler) : body_(body), filler_(filler) {}

  QSize minimumOuterSizeHint() const override { return {1, 1}; }
  QSize maximumOuterSizeHint() const override { return {QWIDGETSIZE_MAX, QWIDGETSIZE_MAX}; }

  void updateLayout() override {
    const QList<QCPLayoutElement*> parts = elements(false);
    int rest = rect().height();
    for (const QCPLayoutElement* part : parts) {
      if (part != body_ && part != filler_) rest -= part->minimumOuterSizeHint().height();
    }
    const int bodyHeight = std::max(1, std::min(rest, body_->maximumOuterSizeHint().height()));
    int top = rect().top();
    for (QCPLayoutElement* part : parts) {
      int height = std::max(0, rest - bodyHeight);
      if (part != filler_) height = part == body_ ? bodyHeight : part->minimumOuterSizeHint().height();
      part->setOuterRect(QRect(rect().left(), top, rect().width(), height));
      top += height;
    }
  }

 private:
  const QCPLayoutElement* body_;
  const QCPLayoutElement* filler_;
};

bool hasSameResultInFocus(const Scene& one, const Scene& other) {
  return one.result == other.result && one.selection == other.selection && one.step == other.step &&
         one.caption == other.caption && one.stopped == other.stopped;
}

}  // namespace

Figure::Figure(const Look& look)
    : look_(look),
      caption_(new Paragraph(this)),
      title_(new Paragraph(this)),
      summary_(new Paragraph(this)),
      body_(new QCPLayoutGrid),
      axes_(axisRect()),
      cells_(new Cells(axes_, theme())),
      notes_(new Notes(axes_, theme())),
      filler_(new QCPLayoutElement(this)),
      legend_(new Legend(this, theme())),
      footer_(new Paragraph(this)) {
  mReplotting = true;  // Turns replot() off, which would paint into two buffers of the figure's size.
  QCPLayoutGrid* page = plotLayout();
  page->take(axes_);
  page->simplify();
  page->setMargins(pageSizesFor(medium()).margins);
  setBackground(theme().paper);

  auto* stack = new PageStack(body_, filler_);
  page->addElement(0, 0, stack);
  int row = 0;
  for (QCPLayoutElement* element :
       std::initializer_list<QCPLayoutElement*>{caption_, title_, summary_, body_, legend_, filler_, footer_}) {
    stack->addElement(row++, 0, element);
  }
  body_->addElement(0, 0, axes_);
  styleAxes(axes_);
  axes_->setVisible(false);
  setAutoAddPlottableToLegend(false);  // QCustomPlot's own legend is hidden, but would still be laid out.
  setPlottingHint(QCP::phFastPolylines);
  setLocale(QLocale(QLocale::English));
  setFocusPolicy(Qt::TabFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
}

void Figure::present(const Scene& scene) {
  const bool isCurrent = isOfResultAlone && builtFor_ == viewport() && hasSameResultInFocus(scene, scene_);
  scene_ = scene;
  if (!isCurrent) redraw();
}

void Figure::redraw() {
  const bool isResized = std::exchange(builtFor_, viewport()) != viewport();
  if (isResized) fitText();
  cells_->cells.clear();
  notes_->notes.clear();
  message_.clear();
  setLegend({});
  hasLegend_ = false;
  const PageSizes sizes = pageSizesFor(medium());
  caption_->setText(qs(scene_.caption), {.style = {.pixels = scaled(sizes.summaryFont), .isBold = true},
                                         .colour = theme().accent,
                                         .width = textWidth() - sizes.menuButtonWidth});
  setTexts({}, {});
  axes_->setVisible(true);
  body_->setVisible(true);
  if (!scene_.result) {
    showInstead("Nothing to show yet.");
  } else {
    build();
    if (const TraceReport& trace = scene_.result->trace;
        needsTrace && !trace.unfollowed.empty() && trace.accesses.empty()) {
      setTexts("Not traced", {});
      showInstead("The tracer cannot follow this kernel: see Findings.");
    }
  }
  setFooter();
  laidOutFor_ = {};
  updateLayout();
  if (medium() != Medium::Screen) return;
  const std::optional<size_t> picture = fingerprint();
  if (std::exchange(shown_, picture) == picture && picture && !isResized) return;
  setAccessibleName(title());
  setAccessibleDescription(summary());
  update();
  Q_EMIT afterReplot();
}

void Figure::fitText() {
  const double room =
      std::min(viewport().width() / kOrdinaryFigure.width(), viewport().height() / kOrdinaryFigure.height());
  const double scale = std::clamp(std::floor(room * 10) / 10, 1.0, pageSizesFor(medium()).largestText);
  if (std::exchange(textScale_, scale) == scale) return;
  if (medium() != Medium::Screen) plotLayout()->setMargins(pageSizesFor(medium()).margins * scale);
  cells_->textStyle.pixels = scaled(TextStyle().pixels);
  for (const QCPAxisRect* axes : axisRects()) {
    for (QCPAxis* axis : axes->axes()) {
      axis->setTickLabelFont(plotFont(scaled(10)));
      axis->setLabelFont(plotFont(scaled(11)));
    }
  }
}

/// Which ticks fit depends on the axes' lengths, and those depend on the ticks. A second pass settles it.
void Figure::updateLayout() {
  if (std::exchange(laidOutFor_, viewport()) == viewport()) return;
  const auto areas = [this] {
    QList<QRect> all;
    for (const QCPAxisRect* axes : axisRects()) all << axes->rect();
    return all;
  };
  for (int pass = 0; pass < 3; ++pass) {
    const QList<QRect> before = areas();
    QCustomPlot::updateLayout();
    if (areas() == before) return;
  }
}

std::optional<size_t> Figure::fingerprint() const {
  if (!isOfResultAlone || plottableCount() > 0 || itemCount() > 0) return std::nullopt;
  size_t hash = qHashMulti(0, message_, notes_->fingerprint(), legend_->fingerprint());
  for (const Paragraph* paragraph : {caption_, title_, summary_, footer_}) hash = qHash(paragraph->fingerprint(), hash);
  for (const QCPLayerable* drawn : cells_->layer()->children()) {
    if (const auto* someCells = dynamic_cast<const Cells*>(drawn)) hash = qHash(someCells->fingerprint(), hash);
  }
  for (const QCPAxisRect* axes : axisRects()) {
    hash = qHashMulti(hash, axes->topLeft(), axes->bottomRight());
    for (const QCPAxis* axis : axes->axes()) {
      if (axis->realVisibility()) hash = qHashMulti(hash, axis->label(), axis->tickVector(), axis->tickVectorLabels());
      hash = qHashMulti(hash, axis->range().lower, axis->range().upper);
    }
  }
  return hash;
}

void Figure::draw(QCPPainter* painter) {
  QCustomPlot::draw(painter);
  if (message_.isEmpty()) return;
  const QRect room = (body_->outerRect() | filler_->outerRect()).adjusted(12, 0, -12, -12);
  painter->setFont(plotFont(scaled(pageSizesFor(medium()).summaryFont)));
  painter->setPen(theme().muted);
  painter->drawText(room, Qt::AlignCenter | int{Qt::TextWordWrap} | int{Qt::TextDontClip}, message_);
}

int Figure::textWidth() const { return std::max(40, viewport().marginsRemoved(plotLayout()->margins()).width()); }

void Figure::setTexts(const QString& title, const QString& summary, Tone tone) {
  tone_ = tone;
  const PageSizes sizes = pageSizesFor(medium());
  Paragraph::Format heading{.style = {.pixels = scaled(sizes.titleFont), .isBold = true},
                            .colour = inkOf(tone, theme()),
                            .width = textWidth() - sizes.menuButtonWidth,
                            .mostLines = 2,
                            .spaceBelow = 1};
  const int smallest = heading.style.pixels - 2;
  while (heading.style.pixels > smallest && !title_->fitsOneLine(title, heading)) --heading.style.pixels;
  title_->setText(title, heading);

  Paragraph::Format plain{.style = {.pixels = scaled(sizes.summaryFont)},
                          .colour = theme().muted,
                          .width = textWidth(),
                          .mostLines = 5,
                          .spaceBelow = scaled(5)};
  const QString first = summary.section('\n', 0, 0);
  if (!summary_->fitsOneLine(first, plain)) --plain.style.pixels;
  if (medium() == Medium::Screen && viewport().height() < kLowestForDetails)
    plain.mostLines = summary_->fitsOneLine(first, plain) ? 1 : 2;
  // A wide export has room for all on one line, which leaves more height to the picture.
  const QString joined = QString(summary).replace('\n', " · ");
  const bool joins = medium() == Medium::Export && summary_->fitsOneLine(joined, plain);
  summary_->setText(joins ? joined : summary, plain);
}

void Figure::setLegend(std::vector<LegendEntry> entries) {
  hasLegend_ = true;
  legend_->setEntries(std::move(entries), {.pixels = scaled(11)}, textWidth());
}

void Figure::addNote(Note note) {
  note.style.pixels = scaled(note.style.pixels);
  note.offset *= textScale_;
  notes_->notes.push_back(std::move(note));
}

void Figure::showInstead(const QString& message) {
  message_ = message;
  summary_->setText({}, {});
  setLegend({});
  axes_->setVisible(false);
  body_->setVisible(false);
}

void Figure::setFooter() {
  const Paragraph::Format format{.style = {.pixels = scaled(pageSizesFor(medium()).footerFont)},
                                 .colour = theme().muted,
                                 .width = textWidth(),
                                 .mostLines = medium() == Medium::Screen ? 2 : 6,
                                 .spaceAbove = 2};
  QString text;
  if (scene_.result && medium() == Medium::Screen) {
    if (hasPicture()) text = qs(screenFooter());
  } else if (scene_.result && look_.hasFooter) {
    const Manifest& manifest = *scene_.result->plan.manifest;
    std::string experiment = scene_.describeExperiment();
    if (manifest.isUsersCode()) experiment += fmt::format("; {}", dataLabel(manifest));
    const std::string origin = provenance();
    text = qformat("{} · {}", experiment, origin);
    if (origin.empty() || !footer_->fitsOneLine(text, format)) text = qformat("{}\n{}", experiment, origin);
  }
  footer_->setText(text, format);
}

QSize Figure::plotArea() const {
  const auto orGuess = [this](int height, int guess) { return height > 0 ? height : scaled(guess); };
  int taken = caption_->height() + orGuess(title_->height(), 21) + orGuess(summary_->height(), 21);
  taken += hasLegend_ ? legend_->height() : scaled(21);
  if (medium() != Medium::Screen && look_.hasFooter) taken += scaled(26);
  const QSize labels(scaled(48), scaled(36));
  const QSize page = viewport().marginsRemoved(plotLayout()->margins()).size();
  return (page - labels - QSize(0, taken)).expandedTo(QSize(40, 40));
}

std::string Figure::provenance() const {
  const Result& result = *scene_.result;
  const Dim3 grid = scene_.launch().grid;
  std::string text = fmt::format("Traced for {}, block {}", result.plan.profile.name,
                                 formatPosition(grid.position(result.trace.shownBlock), grid));
  if (result.trace.truncated || !result.trace.unfollowed.empty()) text += "; the trace was cut short";
  return text;
}

std::string Figure::screenFooter() const {
  if (std::string own = provenance(); own != Figure::provenance()) return own;
  return cutShortWarning();
}

std::string Figure::cutShortWarning() const {
  const TraceReport& trace = scene_.result->trace;
  if (needsTrace && (trace.truncated || !trace.unfollowed.empty())) return "The trace was cut short";
  return {};
}

std::string Figure::describeOrigin(const std::optional<Timing>& timing) const {
  const Plan& plan = scene_.result->plan;
  if (!timing) return "No timing for " + plan.profile.name;
  if (timing->origin == Origin::Estimated) {
    std::string text = fmt::format("Estimated for {}", timing->device);
    if (!plan.profile.calibrated) text += ", not calibrated";
    return text;
  }
  const char* verb = timing->origin == Origin::Measured ? "Measured" : "Recorded";
  const char* cache = plan.experiment.warmCache ? "warm" : "cold";
  return fmt::format("{} on {}, {} L2", verb, timing->device, cache);
}

uint64_t Figure::baseAddressOf(const Site& site) const {
  if (site.region == kNoRegion) return 0;
  return scene_.result->trace.regions[site.region].base;
}

}  // namespace warpdial::ui
