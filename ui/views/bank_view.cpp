#include "ui/views/bank_view.h"

#include "engine/analysis/messages.h"
#include "ui/model/qt_text.h"
#include "ui/views/access_words.h"

namespace warpdial::ui {
namespace {

BankUse useOf(const Site& site, const KeptRequest& kept) { return analyseBanks(kept.request, site); }

Cell heatCell(unsigned bank, unsigned row, unsigned words, const Theme& theme) {
  Cell cell{.area = QRectF(bank, row, 1, 1), .fill = theme.empty};
  if (words > 0) cell.fill = theme.ofCost(words);
  if (words > 1) cell.text = QString::number(words);
  return cell;
}

std::string verdict(Cost cost) {
  std::string conflict = "no conflict";
  if (cost.actual > cost.ideal) conflict = conflictDegree(cost) + " conflict";
  return fmt::format("{}, ideal {}: {}", counted(cost.actual, "wavefront"), cost.ideal, conflict);
}

}  // namespace

BankView::BankView(const Look& look)
    : ArrayFigure(look),
      passAxes_(new QCPAxisRect(this)),
      passCells_(new Cells(passAxes_, theme())),
      margins_(new QCPMarginGroup(this)) {
  styleAxes(passAxes_);
  passAxes_->axis(QCPAxis::atBottom)->setBasePen(QPen(theme().rule));
  passAxes_->axis(QCPAxis::atLeft)->setVisible(false);
  placePasses(false);
}

unsigned BankView::busiestPhase(const BankUse& use, unsigned bank) {
  return static_cast<unsigned>(std::ranges::max_element(use.words, {}, [&](const auto& phase) { return phase[bank]; }) -
                               use.words.begin());
}

void BankView::build() {
  focus_ = scene().sharedFocus();
  rows_ = scene().selection.bankRows;
  passCells_->cells.clear();
  passAxes_->setVisible(false);
  yAxis2->setVisible(false);
  if (focus_.access == nullptr || (focus_.kept == nullptr && rows_ != BankRows::Warps)) {
    explainAbsence();
    return;
  }
  const Site& site = focus_.access->site;
  if (focus_.kept != nullptr) use_ = useOf(site, *focus_.kept);
  const bool hasArray = site.region != kNoRegion && scene().result->trace.regions[site.region].bytes > 0;
  if (rows_ == BankRows::Array && !hasArray) rows_ = BankRows::Lanes;
  if (rows_ == BankRows::Array) {
    drawArray();
    return;
  }
  if (passAxes_->layout() != nullptr) body()->take(passAxes_);
  body()->simplify();
  mainAxes()->setMarginGroup(QCP::msAll, nullptr);
  setLegend({costScale("words asked of the bank at once"), {.label = "none", .swatches = {{.fill = theme().empty}}}});
  setCellAxis(xAxis, "Bank", kBanks);
  if (rows_ == BankRows::Warps) {
    drawWarps();
  } else {
    drawLanes();
  }
  if (const auto bank = scene().selection.bank) {
    addCell({.area = QRectF(*bank, 0, 1, yAxis->range().upper), .fill = {}, .outline = theme().selected});
  }
}

void BankView::explainAbsence() {
  setTexts("Bank conflicts", {});
  const Result& result = *scene().result;
  const bool hasShared = result.plan.kernel->resources.staticSharedBytes + scene().launch().sharedBytes > 0;
  if (focus_.access != nullptr) {
    showInstead(qs(whyNoRequest(scene(), focus_, "shared")));
  } else if (result.trace.bulk) {
    showInstead("No lane reaches shared memory here: TMA and wgmma move whole tiles. See Swizzle for their banks.");
  } else if (hasShared || result.trace.truncated) {
    showInstead("The traced threads reached no shared-memory access.");
  } else if (result.plan.manifest->isBuiltIn()) {
    showInstead("This kernel uses no shared memory at these settings, so no banks are involved.");
  } else {
    showInstead("The compiled kernel uses no shared memory. If the source declares some, it was optimised away.");
  }
}

void BankView::setRequestTexts(const std::string& details) {
  const Cost cost = focus_.kept->cost;
  const bool conflicts = cost.actual > cost.ideal;
  std::string summary = whyAnotherLine(scene(), focus_, "shared") + describeRequest(*scene().result, focus_);
  summary += stepCaveat(scene(), focus_);
  summary += details;
  // Beside the array, the stacks of passes say the same.
  const bool isRepeated = rows_ == BankRows::Array && medium() == Medium::Screen && use_.lanesPerPhase == kWarpSize;
  if (!isRepeated) summary += '\n' + verdict(cost);
  if (use_.lanesPerPhase < kWarpSize) summary += fmt::format(", served {} lanes at a time", use_.lanesPerPhase);
  setTexts(qformat("Bank conflicts: {}", conflicts ? conflictDegree(cost) : "none"), qs(summary),
           conflicts ? Tone::Bad : Tone::Plain);
}

void BankView::drawLanes() {
  const Site& site = focus_.access->site;
  const Request& request = focus_.kept->request;
  setRequestTexts({});
  setCellAxis(yAxis, "Lane", kWarpSize);
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, QWIDGETSIZE_MAX);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    for (unsigned bank = 0; bank < kBanks; ++bank) {
      const bool touches = focus_.isActive(lane) && wordInBank(request.addresses[lane], site.bytes, bank);
      unsigned words = 0;
      if (touches) words = use_.words[use_.phaseOf(lane)][bank];
      addCell(heatCell(bank, lane, words, theme()));
    }
  }
  if (const auto lane = scene().selection.lane)
    addCell({.area = QRectF(0, *lane, kBanks, 1), .fill = {}, .outline = theme().selected});
}

void BankView::drawWarps() {
  const unsigned warps = scene().launch().warpsPerBlock();
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, scaled(48) * static_cast<int>(std::max(warps, 2U)));
  setCellAxis(yAxis, "Warp", warps);
  Cost total;
  Cost worst;
  std::vector<Tick> costs;
  for (unsigned warp = 0; warp < warps; ++warp) {
    const KeptRequest* kept = focus_.ofWarp(warp);
    BankUse use{};
    if (kept != nullptr) use = useOf(focus_.access->site, *kept);
    for (unsigned bank = 0; bank < kBanks; ++bank)
      addCell(heatCell(bank, warp, use.words[busiestPhase(use, bank)][bank], theme()));
    costs.push_back({.position = warp + 0.5, .label = qformat("{} / {}", use.wavefronts, use.idealWavefronts)});
    total += {.actual = use.wavefronts, .ideal = use.idealWavefronts};
    if (kept != nullptr && kept->cost.worseThan(worst)) worst = kept->cost;
  }
  addCell({.area = QRectF(0, focus_.warp, kBanks, 1), .fill = {}, .outline = theme().ink});
  yAxis2->setVisible(true);
  setCellAxis(yAxis2, "Passes / ideal", warps);
  setTicks(yAxis2, costs);
  const bool conflicts = total.actual > total.ideal;
  setTexts(qformat("Bank conflicts: {}", conflicts ? conflictDegree(worst) : "none"),
           qformat("{}Line {}, every warp {}, iteration {}\n{}, ideal {}", whyAnotherLine(scene(), focus_, "shared"),
                   focus_.access->site.line, describeAccess(*scene().result, *focus_.access), focus_.iteration(),
                   counted(total.actual, "wavefront"), total.ideal),
           conflicts ? Tone::Bad : Tone::Plain);
}

std::string BankView::describeBank(const KeptRequest& kept, unsigned bank, unsigned phase) const {
  const Site& site = focus_.access->site;
  const BankUse use = useOf(site, kept);
  std::string threads;
  unsigned count = 0;
  forEachLane(kept.request.lanes, [&](unsigned lane) {
    if (use.phaseOf(lane) != phase || !wordInBank(kept.request.addresses[lane], site.bytes, bank)) return;
    threads += count % 8 == 0 ? "\n" : "  ";
    threads += scene().threadName(kept.request.warp, lane);
    ++count;
  });
  const unsigned words = use.words[phase][bank];
  if (words == 0) return fmt::format("Bank {} is not used.", bank);
  if (words > 1)
    return fmt::format("Bank {} has to serve {} requests for a word in turn. These threads collide:{}", bank, words,
                       threads);
  if (count > 1) return fmt::format("Bank {}: no conflict. These threads share one word:{}", bank, threads);
  return fmt::format("Bank {}: no conflict. One thread uses it:{}", bank, threads);
}

QString BankView::tooltipBeside(QPoint pixel) const {
  const auto at = coordinatesAt(passAxes_, pixel);
  if (!at) return {};
  const auto bank = static_cast<unsigned>(at->x());
  return qs(describeBank(*focus_.kept, bank, busiestPhase(use_, bank)));
}

QString BankView::tooltipAt(QPointF at) const {
  if (!hasPicture()) return {};
  if (rows_ == BankRows::Array) {
    const auto offset = offsetAt(at);
    return offset ? describeWord(*offset) : QString();
  }
  const auto bank = static_cast<unsigned>(at.x());
  const auto row = static_cast<unsigned>(at.y());
  unsigned warp = focus_.warp;
  const KeptRequest* kept = focus_.kept;
  if (rows_ == BankRows::Warps) {
    warp = row;
    kept = focus_.ofWarp(row);
  }
  if (kept == nullptr) return qformat("Warp {} makes no such request.", warp);
  const Site& site = focus_.access->site;
  const BankUse use = useOf(site, *kept);
  if (rows_ == BankRows::Warps)
    return qformat("Warp {}: {}\n{}", row, verdict(kept->cost), describeBank(*kept, bank, busiestPhase(use, bank)));
  std::string who = fmt::format("Lane {} is not active.", row);
  if (focus_.isActive(row)) {
    const uint64_t address = kept->request.addresses[row];
    who = fmt::format("Lane {}, thread {}: {}, in bank {}.", row, scene().threadName(focus_.warp, row),
                      elementAt(*scene().result, site, address), address / kWordBytes % kBanks);
  }
  return qformat("{}\n{}", who, describeBank(*kept, bank, use.phaseOf(row)));
}

void BankView::clickAt(QPoint pixel) {
  Selection selection = scene().pinnedTo(focus_);
  const auto at = coordinatesAt(mainAxes(), pixel);
  if (const auto bar = coordinatesAt(passAxes_, pixel)) {
    selection.bank = static_cast<unsigned>(bar->x());
  } else if (!at) {
    return;
  } else if (rows_ == BankRows::Array) {
    const auto offset = offsetAt(*at);
    if (!offset) return;
    selection.bank = bankAt(*offset);
    if (const LaneMask lanes = lanesAt(*offset); lanes != 0) selection.lane = firstLane(lanes);
  } else {
    selection.bank = static_cast<unsigned>(at->x());
    (rows_ == BankRows::Warps ? selection.warp : selection.lane) = static_cast<unsigned>(at->y());
  }
  if (!scene().step) {
    Q_EMIT selected(selection);
  } else if (const unsigned thread = selection.warp.value_or(0) * kWarpSize + selection.lane.value_or(0);
             (selection.lane || rows_ == BankRows::Warps) && thread < scene().launch().block.count()) {
    Q_EMIT threadChosen(thread);
  }
}

Table BankView::table() const {
  Table rows{
      {"line", "buffer", "warp", "lane", "address", "bank", "words_asked_of_bank", "wavefronts", "ideal_wavefronts"}};
  for (unsigned warp = 0; warp < scene().launch().warpsPerBlock(); ++warp) {
    if (rows_ != BankRows::Warps && warp != focus_.warp) continue;
    const KeptRequest* kept = focus_.ofWarp(warp);
    if (kept == nullptr) continue;
    const Site& site = focus_.access->site;
    const BankUse use = useOf(site, *kept);
    const uint64_t base = baseAddressOf(site);
    forEachLane(kept->request.lanes, [&](unsigned lane) {
      const uint64_t address = kept->request.addresses[lane];
      for (unsigned bank = 0; bank < kBanks; ++bank) {
        if (!wordInBank(address, site.bytes, bank)) continue;
        rows.push_back(rowOf(site.line, focus_.access->buffer, warp, lane, static_cast<int64_t>(address - base), bank,
                             use.words[use.phaseOf(lane)][bank], use.wavefronts, use.idealWavefronts));
      }
    });
  }
  return rows;
}

}  // namespace warpdial::ui
