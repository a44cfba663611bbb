#include "ui/views/findings_view.h"

#include "ui/colours.h"
#include "ui/qt_text.h"

namespace warpdial::ui {

FindingsView::FindingsView() {
  setWordWrap(true);
  setSpacing(3);
  setFrameShape(NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollMode(ScrollPerPixel);
  setResizeMode(Adjust);
  setAccessibleName("Findings");
  connect(this, &QListWidget::itemClicked, this, [this](const QListWidgetItem* item) {
    const AccessSummary* worst = worstOnLine(scene_.result->trace, item->data(Qt::UserRole).toInt());
    if (worst != nullptr && onSelect) onSelect(scene_.choosing(*worst));
  });
}

void FindingsView::present(const Scene& scene) {
  if (std::exchange(scene_, scene).result == scene.result) return;
  clear();
  for (const Finding& finding : scene.result->trace.findings) {
    auto* item = new QListWidgetItem(qformat("Line {}: {}", finding.line, finding.message), this);
    item->setData(Qt::UserRole, finding.line);
    if (finding.isError()) item->setForeground(colours::kRed);
  }
  if (count() == 0) addItem("No bank conflict and no uncoalesced access in the traced blocks.");
}

}  // namespace warpdial::ui
