#include "ui/views/fragment_view.h"

#include "engine/debug/step_frame.h"
#include "ui/model/matrix_choice.h"
#include "ui/model/qt_text.h"
#include "ui/views/pipeline_view.h"

namespace warpdial::ui {
namespace {

/// "mma m16n8k16", "ldmatrix x4 trans", "wmma load a"
std::string briefFormOf(const ptx::Instruction& instruction) {
  std::string text = instruction.opcode;
  for (const std::string& word : instruction.modifiers) {
    const bool isShape = word.size() > 1 && word[0] == 'm' && word[1] >= '0' && word[1] <= '9';
    const bool isCount = word.size() == 2 && word[0] == 'x';
    const bool isVerb = word == "load" || word == "store" || word == "trans" || word == "sp";
    if ((isShape && isMatrixProduct(instruction)) || isCount || isVerb || word.size() == 1) text += ' ' + word;
  }
  return text;
}

}  // namespace

std::string registerName(const FragmentLayout& layout, unsigned index) {
  const char letter = layout.name.size() == 1 ? static_cast<char>(layout.name[0] - 'A' + 'a') : 'r';
  return fmt::format("{}{}", letter, index);
}

FragmentView::FragmentView(const Look& look) : PointingFigure(look) { mainCells().radius = 2; }

void FragmentView::build() {
  placed_.clear();
  sharedOperands_.clear();
  layouts_.clear();
  const std::vector<const ptx::Instruction*> forms = matrixInstructionsFor(scene());
  instruction_ = forms.empty() ? nullptr : forms[chosenTab(forms.size())];
  if (instruction_ != nullptr) layouts_ = fragmentLayoutsOf(*instruction_);
  if (layouts_.empty()) {
    setTexts("Fragments", {});
    showInstead(
        "The traced threads run no tensor-core instruction: wmma, mma, ldmatrix or wgmma. "
        "The hgemm kernel has each of them.");
    return;
  }
  // The sums come in as C and go out as D, in the same places.
  if (layoutNamed("D") != nullptr) std::erase_if(layouts_, [](const FragmentLayout& one) { return one.name == "C"; });
  chooseWarp();
  describe();
  QStringList tabs;
  for (const ptx::Instruction* form : forms) tabs << qs(briefFormOf(*form));
  const QRectF room = addTabs(tabs, openCanvas());
  if (instruction_->opcode == "wgmma") {
    drawForWarpgroup(room);
  } else {
    drawForWarp(room);
  }
}

const FragmentLayout* FragmentView::layoutNamed(std::string_view name) const {
  const auto found = std::ranges::find(layouts_, name, &FragmentLayout::name);
  return found == layouts_.end() ? nullptr : &*found;
}

QColor FragmentView::hueOf(const FragmentLayout& layout) const {
  if (layout.name == "B") return colourOfStage(1, theme());
  return layout.name == "C" || layout.name == "D" ? theme().purple : theme().accent;
}

unsigned FragmentView::litThread() const {
  unsigned lane = scene().selection.lane.value_or(0);
  if (scene().step) lane = scene().step->thread % kWarpSize;
  return (warp_ * kWarpSize + pointedLane_.value_or(lane)) % layouts_.front().threads;
}

void FragmentView::describe() {
  std::vector<std::string> shares;
  shares.reserve(layouts_.size());
  for (const FragmentLayout& layout : layouts_) {
    const auto held = std::ranges::count(layout.cells, litThread(), &FragmentCell::thread);
    shares.push_back(layout.name.size() == 1 ? fmt::format("{} of {}", held, layout.name) : counted(held, "element"));
  }
  if (layouts_.front().name == "in") shares.resize(1);
  std::string summary;
  if (const auto chosen = scene().chosenLine(); chosen && *chosen != instruction_->line)
    summary = fmt::format("Line {} has none. ", *chosen);
  summary += fmt::format("Line {}: lane {}", instruction_->line, litThread() % kWarpSize);
  if (instruction_->opcode == "wgmma") summary += fmt::format(" of warp {}", warp_);
  summary += fmt::format(" holds {}\n{}", join(shares, ", "), instruction_->mnemonic());
  setTexts(qs("Fragments: " + briefFormOf(*instruction_)), qs(summary));

  const QColor hue = hueOf(layouts_.back());
  std::vector<LegendEntry> entries{
      {.label = "the lane that holds it",
       .swatches = {{.fill = theme().faded(hue, 0.2), .text = "5", .ink = theme().ink}}},
      {.label = "the lit lane's register",
       .swatches = {{.fill = hue, .text = qs(registerName(layouts_.back(), 0)), .ink = theme().paper}}}};
  if (instruction_->opcode == "wmma") entries.push_back({.label = "PTX leaves wmma's layout open: do not rely on it"});
  setLegend(std::move(entries));
}

std::pair<const FragmentView::Placed*, const FragmentCell*> FragmentView::cellAt(QPointF at) const {
  for (const Placed& placed : placed_) {
    if (!placed.area.contains(at)) continue;
    const QPointF within = at - placed.area.topLeft();
    const int column = placed.part.x() + static_cast<int>(within.x() / placed.area.width() * placed.part.width());
    const int row = placed.part.y() + static_cast<int>(within.y() / placed.area.height() * placed.part.height());
    for (const FragmentCell& cell : placed.layout->cells) {
      if (std::cmp_equal(cell.row, row) && std::cmp_equal(cell.column, column)) return {&placed, &cell};
    }
  }
  return {};
}

QString FragmentView::tooltipAt(QPointF at) const {
  for (const auto& [area, tip] : sharedOperands_) {
    if (area.contains(at)) return tip;
  }
  const auto [placed, cell] = cellAt(at);
  if (cell == nullptr) return {};
  const FragmentLayout& layout = *placed->layout;
  std::string text = fmt::format("{}[{}][{}]", layout.name, cell->row, cell->column);
  if (layout.name == "tiles")
    text = fmt::format("Tile {}, row {}, column {}", cell->row / 8, cell->row % 8, cell->column);
  text += fmt::format(" is in lane {}", cell->thread % kWarpSize);
  if (layout.threads > kWarpSize) text += fmt::format(" of warp {}", warp_ / 4 * 4 + cell->thread / kWarpSize);
  text += fmt::format(",\nin register {}", registerName(layout, cell->index));
  if (cell->index < layout.registers.size()) text += fmt::format(" ({} in the PTX)", layout.registers[cell->index]);
  if (const unsigned bits = 32 / layout.elementsPerRegister; layout.elementsPerRegister > 1)
    text += fmt::format(", bits {} to {}", cell->part * bits, (cell->part + 1) * bits - 1);
  if (layout.name == "tiles") text += fmt::format(".\nLane {} gives the address of this row", cell->row);
  return qs(text + ".");
}

void FragmentView::pointAt(std::optional<QPointF> at, Qt::MouseButtons /*buttons*/) {
  std::optional<unsigned> lane;
  if (const FragmentCell* cell = at ? cellAt(*at).second : nullptr) lane = cell->thread % kWarpSize;
  if (std::exchange(pointedLane_, lane) != lane) redraw();
}

void FragmentView::clickAt(QPoint pixel) {
  const auto at = coordinatesAt(mainAxes(), pixel);
  if (!at || chooseTabAt(*at)) return;
  const auto [placed, cell] = cellAt(*at);
  if (cell == nullptr) return;
  Selection selection = scene().selection;
  selection.bank.reset();
  selection.lane = cell->thread % kWarpSize;
  if (placed->layout->threads > kWarpSize) selection.warp = warp_ / 4 * 4 + cell->thread / kWarpSize;
  if (placed->isOverview && placed->layout->name == "D") enlargedColumn_ = static_cast<int>(cell->column);
  const unsigned thread = selection.warp.value_or(warp_) * kWarpSize + cell->thread % kWarpSize;
  redraw();
  if (scene().step) {
    Q_EMIT threadChosen(thread);
  } else {
    Q_EMIT selected(selection);
  }
}

Table FragmentView::table() const {
  Table rows{{"matrix", "row", "column", "warp_in_group", "lane", "register", "part"}};
  for (const FragmentLayout& layout : layouts_) {
    for (const FragmentCell& cell : layout.cells) {
      rows.push_back(rowOf(layout.name, cell.row, cell.column, cell.thread / kWarpSize, cell.thread % kWarpSize,
                           cell.index, cell.part));
    }
  }
  return rows;
}

}  // namespace warpdial::ui
