// The bank view's default picture: the request on its array, and the passes that the banks need for it.
#include <numeric>

#include <ranges>
#include "ui/model/qt_text.h"
#include "ui/views/access_words.h"
#include "ui/views/bank_view.h"

namespace warpdial::ui {
namespace {

constexpr uint64_t kBytesOfAllBanks = uint64_t{kBanks} * kWordBytes;
constexpr double kShareOfPassesBelow = 0.21;
constexpr double kShareOfPassesBeside = 0.38;
// In pixels.
constexpr int kPassesHeading = 26;
constexpr int kTallPasses = 97;  ///< Just enough to draw 32 passes apart.
constexpr int kLowestForTallPasses = 380;
constexpr QSize kPassesNote(104, 34);

LegendEntry bankScale(const Theme& theme) {
  LegendEntry scale{.label = "a word's bank"};
  for (const unsigned bank : {0U, 16U, 31U})
    scale.swatches.push_back({.fill = theme.ofBank(bank), .text = QString::number(bank)});
  return scale;
}

}  // namespace

unsigned BankView::bankAt(uint64_t offset) const { return (shape().array.bounds.base + offset) / kWordBytes % kBanks; }

LaneMask BankView::lanesAt(uint64_t offset) const {
  const uint64_t address = shape().array.bounds.base + offset;
  const Request& request = focus_.kept->request;
  LaneMask lanes = 0;
  forEachLane(request.lanes, [&](unsigned lane) {
    const uint64_t start = request.addresses[lane];
    if (start < address + shape().cellBytes && address < start + focus_.access->site.bytes)
      lanes |= LaneMask{1} << lane;
  });
  return lanes;
}

std::vector<uint64_t> BankView::touchedOffsets(const Shape& arrayShape) const {
  const Bounds bounds = arrayShape.array.bounds;
  std::vector<uint64_t> offsets;
  forEachLane(focus_.kept->request.lanes, [&](unsigned lane) {
    const uint64_t start = focus_.kept->request.addresses[lane] - bounds.base;
    if (start >= bounds.bytes) return;
    const uint64_t end = std::min(start + focus_.access->site.bytes, bounds.bytes);
    for (uint64_t offset = start - start % arrayShape.cellBytes; offset < end; offset += arrayShape.cellBytes)
      offsets.push_back(offset);
  });
  std::ranges::sort(offsets);
  return offsets;
}

void BankView::drawArray() {
  const Site& site = focus_.access->site;
  Shape arrayShape = shapeOf(arrayOf(*scene().result, site), kBytesOfAllBanks);
  // A cell is a word, unless the lanes ask for less, or the rows do not start on words.
  const uint64_t unit = std::max<uint64_t>(site.bytes, arrayShape.array.elementBytes);
  arrayShape.cellBytes =
      std::gcd(std::gcd(unit, uint64_t{kWordBytes}), std::gcd(arrayShape.rowBytes, arrayShape.array.bounds.base));
  const std::vector<uint64_t> touched = touchedOffsets(arrayShape);

  const auto wordsAskedOf = [&](unsigned bank) { return use_.words[busiestPhase(use_, bank)][bank]; };
  const auto banks = std::views::iota(0U, kBanks);
  std::vector<LegendEntry> entries{bankScale(theme())};
  if (std::ranges::any_of(banks, [&](unsigned bank) { return wordsAskedOf(bank) == 1; }))
    entries.push_back({.label = "asked for", .swatches = {{.fill = theme().accent}}});
  if (std::ranges::any_of(banks, [&](unsigned bank) { return wordsAskedOf(bank) > 1; }))
    entries.push_back({.label = "asked for, in conflict", .swatches = {{.fill = theme().bad}}});
  setLegend(std::move(entries));
  setRequestTexts({});

  const QSize room = plotArea();
  const bool isFlat = arrayShape.array.bounds.bytes <= 4 * arrayShape.rowBytes;
  const bool isBeside = viewport().width() > 1.25 * viewport().height() && !isFlat;
  const int labels = scaled(36);
  const int least = room.height() >= kLowestForTallPasses ? kTallPasses : scaled(52);
  QSize passes(room.width(), std::max(least, qRound(room.height() * kShareOfPassesBelow)));
  QSize words(room.width(), room.height() - passes.height() - scaled(kPassesHeading) - labels);
  if (isBeside) {
    passes = {qRound(room.width() * kShareOfPassesBeside), room.height() - scaled(kPassesHeading)};
    words = {room.width() - passes.width() - scaled(12), room.height()};
  }
  layOutArray(std::move(arrayShape), touched, words);
  placePasses(isBeside);
  if (isBeside) {
    passAxes_->setMinimumSize(passes.width(), 0);
    passAxes_->setMaximumSize(passes.width(), QWIDGETSIZE_MAX);
    passes.setHeight(std::min(passes.height(), mainAxes()->maximumSize().height() - scaled(kPassesHeading)));
  } else {
    // The passes take what an array of few rows leaves.
    const int spare = words.height() - std::min(words.height(), mainAxes()->maximumSize().height());
    passes.rheight() += std::min(spare, 2 * passes.height());
    passAxes_->setMinimumSize(0, passes.height());
    passAxes_->setMaximumSize(QWIDGETSIZE_MAX, passes.height());
  }

  unsigned outside = 0;
  forEachLane(focus_.kept->request.lanes, [&](unsigned lane) {
    const Bounds bounds = shape().array.bounds;
    if (focus_.kept->request.addresses[lane] - bounds.base >= bounds.bytes) ++outside;
  });
  if (outside > 0) setRequestTexts(fmt::format(", with {} outside it", counted(outside, "lane")));
  drawWords(touched);
  drawPasses(passes);
}

void BankView::placePasses(bool isBeside) {
  if (passAxes_->layout() != nullptr) body()->take(passAxes_);
  body()->simplify();
  body()->addElement(isBeside ? 0 : 1, isBeside ? 1 : 0, passAxes_);
  body()->setRowSpacing(0);
  passAxes_->setVisible(true);
  // Out of the layout, it has missed any change in the size of text.
  passAxes_->axis(QCPAxis::atBottom)->setLabelFont(xAxis->labelFont());
  passAxes_->axis(QCPAxis::atBottom)->setTickLabelFont(xAxis->tickLabelFont());
  passAxes_->setMinimumMargins(QMargins(scaled(8), scaled(kPassesHeading), 4, 0));
  for (QCPAxisRect* axes : {mainAxes(), passAxes_})
    axes->setMarginGroup(QCP::msLeft | QCP::msRight, isBeside ? nullptr : margins_);
}

void BankView::drawWords(const std::vector<uint64_t>& touched) {
  const Selection& chosen = scene().selection;
  const bool numbersAll = cellSize().width() >= scaled(14) && cellSize().height() >= scaled(11);
  const bool numbersTouched = cellSize().width() >= 10.5 && cellSize().height() >= 7.5;
  std::array<Cell, kBanks> ofBank;
  for (unsigned bank = 0; bank < kBanks; ++bank) {
    Cell& cell = ofBank[bank];
    cell.fill = chosen.bank == bank ? theme().faded(theme().accent, 0.45) : theme().ofBank(bank);
    if (!numbersAll) continue;
    cell.text = QString::number(bank);
    cell.ink = theme().faded(theme().ink, 0.62 + 0.012 * bank);  // Stronger on a stronger shade.
  }
  std::vector<Cell> outlines;
  forEachCell([&](const QRectF& area, uint64_t offset) {
    const unsigned bank = bankAt(offset);
    Cell cell = ofBank[bank];
    cell.area = area;
    if (std::ranges::binary_search(touched, offset)) {
      const LaneMask lanes = lanesAt(offset);
      bool conflicts = false;
      forEachLane(lanes, [&](unsigned lane) { conflicts = conflicts || use_.words[use_.phaseOf(lane)][bank] > 1; });
      cell.fill = conflicts ? theme().bad : theme().accent;
      cell.ink = theme().paper;
      if (numbersTouched) cell.text = QString::number(bank);
      if (chosen.lane && hasLane(lanes, *chosen.lane))
        outlines.push_back({.area = area, .fill = {}, .outline = theme().selected});
    }
    addCell(std::move(cell));
  });
  for (Cell& outline : outlines) addCell(std::move(outline));
}

/// A row is one pass. A wide request is served in phases of fewer lanes, whose passes are stacked.
void BankView::drawPasses(QSize pixels) {
  std::array<unsigned, kBanks> tops{};
  unsigned passes = 0;
  for (const auto& phase : use_.words) {
    const unsigned height = std::ranges::max(phase);
    if (height > 0 && use_.lanesPerPhase < kWarpSize)
      passCells_->cells.push_back({.area = QRectF(0, passes, kBanks, height), .fill = theme().empty});
    for (unsigned bank = 0; bank < kBanks; ++bank) {
      const QColor fill = phase[bank] > 1 ? theme().bad : theme().accent;
      for (unsigned word = 0; word < phase[bank]; ++word) {
        passCells_->cells.push_back({.area = QRectF(bank, passes + word, 1, 1), .fill = fill});
        tops[bank] = passes + word + 1;
      }
    }
    passes += height;
  }

  // The note stands beside the tall stacks if there is room, and else above them.
  const QSize note(scaled(kPassesNote.width()), scaled(kPassesNote.height()));
  const double shareBelowNote = std::max(0.3, 1 - note.height() / static_cast<double>(pixels.height()));
  double range = std::max<double>(passes, std::min(pixels.height() / scaled(12), 16));
  if (!scene().caption.empty()) range = std::max<double>(range, kWarpSize);  // Before and after share one scale.
  unsigned firstFree = kBanks;
  while (firstFree > 0 && tops[firstFree - 1] <= shareBelowNote * range) --firstFree;
  if (static_cast<int>(kBanks - firstFree) * pixels.width() < note.width() * static_cast<int>(kBanks)) {
    firstFree = 0;
    range = std::max(range, passes / shareBelowNote);
  }
  setCellAxis(passAxes_->axis(QCPAxis::atBottom), "Bank", kBanks);
  passAxes_->axis(QCPAxis::atLeft)->setRange(0, range);
  if (const auto bank = scene().selection.bank)
    passCells_->cells.push_back(
        {.area = QRectF(*bank, 0, 1, std::max(tops.at(*bank), 1U)), .fill = {}, .outline = theme().selected});

  const Cost cost = focus_.kept->cost;
  std::string count = fmt::format("{} {}", cost.actual, cost.actual == 1 ? "pass" : "passes");
  if (cost.ideal > 1) count += fmt::format(", ideal {}", cost.ideal);
  const auto idle = std::ranges::count(tops, 0U);
  std::string remark = fmt::format("{} banks are idle", idle);
  if (idle == 1) remark = "1 bank is idle";
  if (idle == 0) remark = "every bank is used";
  if (focus_.access->site.isLoop()) remark = "the atomic is a loop";
  QPointF corner(firstFree, range);
  QPoint offset(6, -1);
  if (firstFree == 0) {
    corner.setY(passes);
    offset = {0, -kPassesNote.height()};
  }
  addNote({.at = {0, range},
           .text = pixels.width() < scaled(150) ? "Words by bank" : "Words asked of each bank",
           .alignment = Qt::AlignLeft | Qt::AlignBottom,
           .offset = {0, -5},
           .axes = passAxes_});
  addNote({.at = corner,
           .text = qs(count),
           .colour = cost.actual > cost.ideal ? theme().bad : theme().accent,
           .alignment = Qt::AlignLeft | Qt::AlignTop,
           .offset = offset,
           .style = {.pixels = 12, .isBold = true},
           .axes = passAxes_});
  addNote({.at = corner,
           .text = qs(remark),
           .alignment = Qt::AlignLeft | Qt::AlignTop,
           .offset = offset + QPoint(0, 16),
           .axes = passAxes_});
}

QString BankView::describeWord(uint64_t offset) const {
  const unsigned bank = bankAt(offset);
  const NamedArray& array = shape().array;
  const std::string place = fmt::format("{}, in bank {}", array.at(array.bounds.base + offset), bank);
  const LaneMask lanes = lanesAt(offset);
  if (lanes == 0) return qformat("{}. No lane of this request asks for it.", place);
  const unsigned lane = firstLane(lanes);
  std::string who = fmt::format("Lane {}, thread {}", lane, scene().threadName(focus_.warp, lane));
  if (std::popcount(lanes) > 1) who += fmt::format(", and {} more", std::popcount(lanes) - 1);
  return qformat("{}: {}.\n{}", who, place, describeBank(*focus_.kept, bank, use_.phaseOf(lane)));
}

}  // namespace warpdial::ui
