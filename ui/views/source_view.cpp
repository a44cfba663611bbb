#include "ui/views/source_view.h"

#include <QFontDatabase>
#include <QHelpEvent>
#include <QPainter>
#include <QRegularExpression>
#include <QSyntaxHighlighter>
#include <QTextBlock>
#include <QToolTip>

#include "engine/analysis/findings.h"
#include "ui/colours.h"
#include "ui/qt_text.h"

namespace warpdial::ui {
namespace {

constexpr int kNumberWidth = 28;
constexpr int kBadgeWidth = 38;

class Highlighter : public QSyntaxHighlighter {
 public:
  using QSyntaxHighlighter::QSyntaxHighlighter;

 protected:
  void highlightBlock(const QString& text) override {
    static const std::array<std::pair<QRegularExpression, QColor>, 3> rules{{
        {QRegularExpression(
             R"(\b(auto|bool|char|const|constexpr|double|else|float|for|if|int|long|return|short|size_t|)"
             R"(struct|template|typename|unsigned|using|void|while|extern)\b)"),
         colours::kBlue},
        {QRegularExpression(R"(\b(__\w+|threadIdx|blockIdx|blockDim|gridDim)\b|^\s*#\s*\w+)"), colours::kPurple},
        {QRegularExpression(R"(//.*|/\*.*\*/)"), colours::kMuted},
    }};
    for (const auto& [pattern, colour] : rules) {
      for (auto matches = pattern.globalMatch(text); matches.hasNext();) {
        const auto match = matches.next();
        setFormat(static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()), colour);
      }
    }
  }
};

}  // namespace

SourceView::SourceView() : margin_(new QWidget(this)) {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setPixelSize(11);
  setFont(font);
  QPalette light = palette();
  light.setColor(QPalette::Base, colours::kPaper);
  light.setColor(QPalette::Text, colours::kInk);
  setPalette(light);
  setReadOnly(true);
  setFrameShape(NoFrame);

  setAccessibleName("Kernel source");
  setViewportMargins(kNumberWidth + kBadgeWidth, 0, 0, 0);
  new Highlighter(document());
  margin_->installEventFilter(this);
  connect(this, &QPlainTextEdit::updateRequest, margin_, qOverload<>(&QWidget::update));
}

void SourceView::present(const Scene& scene) {
  scene_ = scene;
  const std::string& source = scene.result->plan.experiment.program.source;
  if (source != source_) {
    source_ = source;
    selectedLine_ = 0;
    setPlainText(qs(source));
  }
  const Focus focus = scene.focus();
  int line = focus.access != nullptr ? focus.access->site.line : 0;
  if (scene.selection.step && !scene.steps().empty()) line = scene.steps()[scene.stepIndex()].line;
  if (line != std::exchange(selectedLine_, line)) {
    QTextEdit::ExtraSelection highlight;
    highlight.cursor = QTextCursor(document()->findBlockByNumber(line - 1));
    highlight.format.setBackground(QColor(0xFF, 0xEB, 0xD6));
    highlight.format.setProperty(QTextFormat::FullWidthSelection, true);
    setExtraSelections(line > 0 ? QList{highlight} : QList<QTextEdit::ExtraSelection>());
    if (line > 0) setTextCursor(highlight.cursor);
    keepCursorInSight();
  }
  margin_->update();
}

QString SourceView::badge(int line) const {
  const AccessSummary* worst = scene_.result ? worstOnLine(scene_.result->trace, line) : nullptr;
  if (worst == nullptr) return {};
  if (worst->total.ideal == 0) return "tex";
  return qformat("{:.2g}×", worst->total.ratio());
}

void SourceView::paintMargin() {
  QPainter painter(margin_);
  painter.fillRect(margin_->rect(), colours::kEmpty.lighter(103));
  painter.setRenderHint(QPainter::Antialiasing);
  for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
    const double top = blockBoundingGeometry(block).translated(contentOffset()).top();
    if (top > height()) break;
    const int line = block.blockNumber() + 1;
    painter.setPen(colours::kMuted);
    painter.drawText(QRectF(0, top, kNumberWidth - 4, fontMetrics().height()), Qt::AlignRight, QString::number(line));
    const QString text = badge(line);
    if (text.isEmpty()) continue;
    const Cost cost = worstOnLine(scene_.result->trace, line)->total;
    const QColor fill = cost.ideal == 0 ? colours::kRule : colours::ofCost(cost.ratio());
    const QRectF box(kNumberWidth, top, kBadgeWidth - 2, fontMetrics().height());
    painter.setPen(Qt::NoPen);
    painter.setBrush(fill);
    painter.drawRoundedRect(box, 3, 3);
    painter.setPen(colours::textOn(fill));
    painter.drawText(box, Qt::AlignCenter, text);
  }
}

int SourceView::lineAt(int y) const { return cursorForPosition(QPoint(0, y)).blockNumber() + 1; }

void SourceView::selectLine(int line) const {
  const AccessSummary* worst = scene_.result ? worstOnLine(scene_.result->trace, line) : nullptr;
  if (worst != nullptr && onSelect) onSelect(scene_.choosing(*worst));
}

void SourceView::showCosts(const QHelpEvent& help) {
  std::vector<std::string> rows;
  if (scene_.result) {
    for (const AccessSummary& access : scene_.result->trace.accesses) {
      if (access.site.line == lineAt(help.y()))
        rows.push_back(fmt::format("{}: {}", access.describe(), describeCost(access)));
    }
  }
  QToolTip::showText(help.globalPos(),
                     rows.empty() ? QString() : Qt::convertFromPlainText(qs(join(rows, "\n")), Qt::WhiteSpacePre),
                     this);
}

void SourceView::resizeEvent(QResizeEvent* event) {
  QPlainTextEdit::resizeEvent(event);
  margin_->setGeometry(0, 0, kNumberWidth + kBadgeWidth, viewport()->height());
  keepCursorInSight();
}

void SourceView::keepCursorInSight() {
  ensureCursorVisible();
  if (cursorRect().bottom() + 2 * fontMetrics().height() > viewport()->height()) centerCursor();
}

void SourceView::mousePressEvent(QMouseEvent* event) {
  QPlainTextEdit::mousePressEvent(event);
  selectLine(lineAt(event->pos().y()));
}

bool SourceView::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QPlainTextEdit::viewportEvent(event);
  showCosts(*static_cast<QHelpEvent*>(event));
  return true;
}

bool SourceView::eventFilter(QObject* watched, QEvent* event) {
  if (watched != margin_) return QPlainTextEdit::eventFilter(watched, event);
  switch (event->type()) {
    case QEvent::Paint: paintMargin(); return true;
    case QEvent::ToolTip: showCosts(*static_cast<QHelpEvent*>(event)); return true;
    case QEvent::MouseButtonPress: selectLine(lineAt(static_cast<QMouseEvent*>(event)->pos().y())); return true;
    default: return false;
  }
}

}  // namespace warpdial::ui
