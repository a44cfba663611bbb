#include "ui/views/counters_view.h"

#include "ui/model/qt_text.h"

namespace warpdial::ui {

CountersView::CountersView(ExperimentModel& experiment)
    : read_(new QPushButton("Read the GPU's counters")), text_(new QTextBrowser) {
  read_->setObjectName("validate");
  text_->setObjectName("counters");
  text_->setAccessibleName("Counters");
  text_->setFrameShape(QFrame::NoFrame);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 4, 0, 0);
  layout->addWidget(read_, 0, Qt::AlignLeft);
  layout->addWidget(text_, 1);
  connect(read_, &QPushButton::clicked, &experiment, &ExperimentModel::readCounters);
  ResultModel* results = &experiment.results();
  for (const auto signal : {&ResultModel::resultChanged, &ResultModel::validationChanged})
    connect(results, signal, this, [this, results] { present(results->validation()); });
  present(std::nullopt);
}

void CountersView::present(const std::optional<Validation>& counted) {
  if (!counted) {
    text_->setPlainText(
        "Sets the hardware's counts for the whole grid beside the traced ones. The first reading takes a second or "
        "two.");
    return;
  }
  const Validation& validation = *counted;
  constexpr std::array kLabels{"Shared load wavefronts", "Shared store wavefronts", "Global load sectors",
                               "Global store sectors"};
  QString html =
      "<table cellspacing='0' cellpadding='3'><tr><th></th><th align='right'>Traced</th><th "
      "align='right'>Measured</th><th></th></tr>";
  for (size_t i = 0; i < kLabels.size(); ++i) {
    const auto cell = [&](const std::optional<Counters>& side) -> std::string {
      if (!side) return "–";
      return grouped((*side)[i]);
    };
    const bool equal = validation.traced && cell(validation.traced) == cell(validation.measured);
    html += qformat("<tr><td>{}</td><td align='right'>{}</td><td align='right'>{}</td><td>{}</td></tr>", kLabels[i],
                    cell(validation.traced), cell(validation.measured), equal ? "equal" : "");
  }
  std::string remark = validation.problem;
  if (remark.empty()) remark = validation.explanation();
  text_->setHtml(html + "</table><p>" + sentence(remark).toHtmlEscaped() + "</p>");
}

}  // namespace warpdial::ui
