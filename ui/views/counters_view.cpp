#include "ui/views/counters_view.h"

#include <QBoxLayout>
#include <QTextBrowser>

#include "ui/model/qt_text.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {
namespace {

constexpr std::array kCounterLabels{"Shared load wavefronts", "Shared store wavefronts", "Global load sectors",
                                    "Global store sectors"};

QString countersTable(const Validation& validation, const Theme& theme) {
  const std::string muted = theme.muted.name().toStdString();
  QString html = qformat(
      "<table width='100%' cellspacing='0' cellpadding='4'><tr style='color:{}'><td>Whole grid</td>"
      "<td align='right'>Traced</td><td align='right'>Measured</td><td></td></tr>",
      muted);
  for (size_t i = 0; i < kCounterLabels.size(); ++i) {
    const auto cell = [&](const std::optional<Counters>& side) -> std::string {
      if (!side) return "–";
      return grouped((*side)[i]);
    };
    const bool equal = validation.traced && cell(validation.traced) == cell(validation.measured);
    html +=
        qformat("<tr><td>{}</td><td align='right'>{}</td><td align='right'>{}</td><td style='color:{}'>{}</td></tr>",
                kCounterLabels[i], cell(validation.traced), cell(validation.measured), theme.good.name().toStdString(),
                equal ? "equal" : "");
  }
  std::string remark = validation.problem;
  if (remark.empty()) remark = validation.explanation();
  return html + qformat("</table><p style='color:{}'>", muted) + sentence(remark).toHtmlEscaped() + "</p>";
}

}  // namespace

CountersView::CountersView(ExperimentModel& experiment)
    : experiment_(&experiment), read_(makeButton("Read the GPU's counters", "validate")), text_(new QTextBrowser) {
  text_->setObjectName("counters");
  text_->setAccessibleName("Counters");
  text_->setFrameShape(QFrame::NoFrame);
  text_->document()->setDocumentMargin(0);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(kPadding, kPadding, kPadding, kPadding);
  layout->setSpacing(kGap);
  layout->addWidget(read_, 0, Qt::AlignLeft);
  layout->addWidget(text_, 1);
  connect(read_, &QPushButton::clicked, &experiment, &ExperimentModel::readCounters);
  connect(&experiment.device(), &DeviceModel::changed, this, &CountersView::present);
  // A new launch has no counts yet, and those of the last one must not stay on screen.
  for (const auto signal : {&ResultModel::resultChanged, &ResultModel::validationChanged})
    connect(&experiment.results(), signal, this, &CountersView::present);
  present();
}

void CountersView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) present();
}

void CountersView::present() {
  const bool hasGpu = experiment_->device().isLive();
  read_->setVisible(hasGpu);
  if (const auto& validation = experiment_->results().validation()) {
    text_->setHtml(countersTable(*validation, themeOf(*this)));
    return;
  }
  QString text =
      "Sets the hardware's counts for the whole grid beside the traced ones. The first reading takes a second or two.";
  if (!hasGpu)
    text =
        "A GPU counts its own wavefronts and sectors, and this tab sets those beside the traced ones. No GPU is in "
        "use, so there is nothing to read. The counts in the other views need none.";
  if (text_->toPlainText() != text) text_->setHtml(text);
}

}  // namespace warpdial::ui
