#include "ui/views/bank_view.h"

#include "engine/analysis/banks.h"
#include "engine/analysis/messages.h"
#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

BankUse useOf(const Site& site, const KeptRequest& kept) { return analyseBanks(kept.request, site); }

unsigned busiestPhase(const BankUse& use, unsigned bank) {
  return static_cast<unsigned>(std::ranges::max_element(use.words, {}, [&](const auto& phase) { return phase[bank]; }) -
                               use.words.begin());
}

Cell heatCell(unsigned bank, unsigned row, unsigned words, const Theme& theme) {
  Cell cell{.area = QRectF(bank, row, 1, 1), .fill = theme.empty};
  if (words > 0) cell.fill = theme.ofCost(words);
  if (words > 1) cell.text = QString::number(words);
  return cell;
}

std::string verdict(Cost cost) {
  std::string conflict = "no conflict";
  if (cost.actual > cost.ideal) conflict = "a " + conflictDegree(cost) + " conflict";
  return fmt::format("{}, ideal {}: {}", counted(cost.actual, "wavefront"), cost.ideal, conflict);
}

}  // namespace

void BankView::build() {
  focus_ = scene().sharedFocus();
  setTexts("Bank conflicts", {});
  yAxis2->setVisible(false);
  const Result& result = *scene().result;
  if (focus_.access == nullptr) {
    const bool hasShared = result.plan.kernel->resources.staticSharedBytes + scene().launch().sharedBytes > 0;
    if (hasShared || result.trace.truncated) {
      showInstead("The traced threads reached no shared-memory access.");
    } else if (result.plan.manifest->isBuiltIn()) {
      showInstead("This kernel uses no shared memory at these settings, so no banks are involved.");
    } else {
      showInstead("The compiled kernel uses no shared memory. If the source declares some, it was optimised away.");
    }
    return;
  }
  if (focus_.kept == nullptr && !byWarp()) {
    showInstead(qformat("Warp {} of this block makes no {} on line {}.", focus_.warp, focus_.access->describe(),
                        focus_.access->site.line));
    return;
  }
  setCellAxis(xAxis, "Bank", kBanks, plotArea().width());
  if (byWarp()) {
    drawWarps();
  } else {
    drawLanes();
  }
  if (const auto bank = scene().selection.bank) {
    addCell({.area = QRectF(*bank, 0, 1, yAxis->range().upper), .fill = {}, .outline = theme().selected});
  }
  setLegend({costScale("words asked of the bank at once"), {.label = "unused", .swatches = {{.fill = theme().empty}}}});
}

void BankView::drawLanes() {
  const Site& site = focus_.access->site;
  const Request& request = focus_.kept->request;
  const BankUse use = useOf(site, *focus_.kept);
  std::string degree = "none";
  if (use.wavefronts > use.idealWavefronts) degree = conflictDegree(focus_.kept->cost);
  QString summary = qformat("{}\n{}", focus_.describe(), verdict(focus_.kept->cost));
  if (use.lanesPerPhase < kWarpSize) summary += qformat(", served {} lanes at a time", use.lanesPerPhase);
  setTexts(qformat("Bank conflicts: {}", degree), summary);
  setCellAxis(yAxis, "Lane", kWarpSize, plotArea().height());
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, QWIDGETSIZE_MAX);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    for (unsigned bank = 0; bank < kBanks; ++bank) {
      const bool touches = focus_.isActive(lane) && wordInBank(request.addresses[lane], site.bytes, bank);
      unsigned words = 0;
      if (touches) words = use.words[use.phaseOf(lane)][bank];
      addCell(heatCell(bank, lane, words, theme()));
    }
  }
  if (const auto lane = scene().selection.lane)
    addCell({.area = QRectF(0, *lane, kBanks, 1), .fill = {}, .outline = theme().selected});
}

void BankView::drawWarps() {
  const unsigned warps = scene().launch().warpsPerBlock();
  const int height = std::min<int>(plotArea().height(), 40 * static_cast<int>(warps));
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, 40 * static_cast<int>(warps));
  setCellAxis(yAxis, "Warp", warps, height);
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
  setCellAxis(yAxis2, "Wavefronts / ideal", warps, height);
  setTicks(yAxis2, costs, height);
  std::string degree = "none";
  if (total.actual > total.ideal) degree = conflictDegree(worst);
  setTexts(qformat("Bank conflicts: {}", degree),
           qformat("Line {}, {}, iteration {} of every warp\n{}, ideal {}", focus_.access->site.line,
                   focus_.access->describe(), focus_.iteration(), counted(total.actual, "wavefront"), total.ideal));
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

QString BankView::tooltipAt(QPointF at) const {
  const auto bank = static_cast<unsigned>(at.x());
  const auto row = static_cast<unsigned>(at.y());
  unsigned warp = focus_.warp;
  const KeptRequest* kept = focus_.kept;
  if (byWarp()) {
    warp = row;
    kept = focus_.ofWarp(row);
  }
  if (kept == nullptr) return qformat("Warp {} makes no such request.", warp);
  const Site& site = focus_.access->site;
  const BankUse use = useOf(site, *kept);
  if (byWarp())
    return qformat("Warp {}: {}\n{}", row, verdict(kept->cost), describeBank(*kept, bank, busiestPhase(use, bank)));
  std::string who = fmt::format("Lane {} is not active.", row);
  if (focus_.isActive(row)) {
    const uint64_t address = kept->request.addresses[row];
    who = fmt::format("Lane {}, thread {}: {}, in bank {}.", row, scene().threadName(focus_.warp, row),
                      scene().result->trace.describeAddress(site, address), address / kWordBytes % kBanks);
  }
  return qformat("{}\n{}", who, describeBank(*kept, bank, use.phaseOf(row)));
}

void BankView::clickAt(QPoint pixel) {
  const auto at = coordinatesAt(mainAxes(), pixel);
  if (!at) return;
  Selection selection = scene().pinnedTo(focus_);
  selection.bank = static_cast<unsigned>(at->x());
  const auto row = static_cast<unsigned>(at->y());
  if (byWarp()) {
    selection.warp = row;
  } else {
    selection.lane = row;
  }
  Q_EMIT selected(selection);
}

Table BankView::table() const {
  Table rows{
      {"line", "buffer", "warp", "lane", "address", "bank", "words_asked_of_bank", "wavefronts", "ideal_wavefronts"}};
  for (unsigned warp = 0; warp < scene().launch().warpsPerBlock(); ++warp) {
    if (!byWarp() && warp != focus_.warp) continue;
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
