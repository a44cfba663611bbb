#include "ui/source/ptx_view.h"

#include "ui/model/qt_text.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {
namespace {

constexpr int kPtxHighlight = 1;

}  // namespace

PtxView::PtxView() : CodeView("PTX") {
  markerDefine(Background, kPtxHighlight);
  setMarkerBackgroundColor(themeOf(*this).accentPaper, kPtxHighlight);
}

void PtxView::restyle() {
  CodeView::restyle();
  setMarkerBackgroundColor(themeOf(*this).accentPaper, kPtxHighlight);
}

void PtxView::list() {
  std::string listing;
  listedLines_.clear();
  int number = 0;
  for (const std::string_view text : split(kernel_->ptx, '\n')) {
    ++number;
    if (text.empty() || text.starts_with(".loc") || text.starts_with("//") || text.starts_with(".file")) continue;
    if (text.starts_with(".section")) break;
    const auto place = static_cast<int>(listedLines_.size()) + 1;
    listedLines_[number] = place;
    if (text.ends_with(';')) listing += "  ";
    listing.append(qs(text).simplified().toStdString()).append("\n");
  }
  load(listing);
}

void PtxView::present(const std::shared_ptr<const CompiledKernel>& kernel, int sourceLine) {
  const bool isNew = std::exchange(kernel_, kernel) != kernel;
  if (std::exchange(sourceLine_, sourceLine) == sourceLine && !isNew) return;
  if (isNew) list();
  markerDeleteAll(kPtxHighlight);
  int last = 0;
  for (const ptx::Function& function : kernel_->module.functions) {
    for (const ptx::Instruction& instruction : function.instructions) {
      if (instruction.line != sourceLine || !listedLines_.contains(instruction.ptxLine)) continue;
      last = listedLines_[instruction.ptxLine];
      markerAdd(last - 1, kPtxHighlight);
    }
  }
  if (last > 0 && !linesInSight().contains(last)) setFirstVisibleLine(std::max(0, last - rowsInSight() * 2 / 3));
}

}  // namespace warpdial::ui
