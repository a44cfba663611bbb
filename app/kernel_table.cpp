#include "app/kernel_table.h"

#include "app/json_output.h"
#include "engine/analysis/verdict.h"

namespace warpdial::app {
namespace {

/// A run's cells by their columns' names. One that does not apply is absent.
using KernelCells = std::map<std::string, std::string>;

std::string_view agreementOf(const KernelRun& run) {
  if (run.isReference) return "reference";
  if (run.measurement.difference) return "differs";
  if (run.measurement.compared) return "same";
  return "not compared";
}

std::string remarkOn(const KernelRun& run, const std::string& reference) {
  std::vector<std::string> parts;
  if (const auto& difference = run.measurement.difference)
    parts.push_back(fmt::format("the output differs from that of {}: {}", reference, *difference));
  if (!run.whyNotCompared.empty()) parts.push_back("the output was not compared: " + run.whyNotCompared);
  if (!run.measurement.message.empty()) parts.push_back(run.measurement.message);
  return join(parts, "; ");
}

/// "race, bank-conflict"
std::string kindsFound(const TraceReport& trace) {
  std::vector<std::string> kinds;
  for (const Finding& finding : trace.findings) {
    if (std::ranges::count(kinds, finding.kindName()) == 0) kinds.emplace_back(finding.kindName());
  }
  if (kinds.empty()) return "none";
  return join(kinds, ", ");
}

/// The parts of the launch's shape that are guesses, and that no option has set.
std::string guessedShape(const Plan& plan) {
  std::vector<std::string> parts;
  for (const Proposal& proposal : plan.manifest->file().proposals) {
    if (proposal.basis != Proposal::Basis::Guess) continue;
    if (proposal.part == Proposal::Part::Block && plan.settings.blockFollows) parts.emplace_back("block");
    if (proposal.part == Proposal::Part::Grid && !plan.settings.grid) parts.emplace_back("grid");
  }
  return join(parts, " and ");
}

/// The counts of a block that was cut short would pass for those of a whole one.
std::optional<GridCounts> wholeCounts(const KernelRun& run) {
  if (!run.result || run.result->trace.truncated || !run.result->trace.unfollowed.empty()) return std::nullopt;
  return gridCountsOf(*run.result);
}

KernelCells cellsOf(const KernelRun& run, const std::string& reference) {
  KernelCells cells{{"kernel", run.kernel},
                    {"output", std::string(agreementOf(run))},
                    {"status", std::string(statusOf(run.measurement))},
                    {"message", remarkOn(run, reference)}};
  if (run.rank) cells["rank"] = std::to_string(*run.rank);
  if (run.relativeTime) cells["relative_time"] = fmt::format("{:.2f}", *run.relativeTime);
  if (const auto& timing = run.measurement.timing) {
    cells["microseconds"] = fmt::format("{:.2f}", timing->time.microseconds);
    cells["gb_per_s"] = fmt::format("{:.6g}", timing->gbPerSecond());
    cells["origin"] = kOriginNames[timing->origin];
    cells["device"] = timing->device;
  }
  if (const auto counts = wholeCounts(run)) {
    cells["wavefronts"] = std::to_string(counts->wavefronts.actual);
    cells["ideal_wavefronts"] = std::to_string(counts->wavefronts.ideal);
    cells["sectors"] = std::to_string(counts->sectors.actual);
    cells["ideal_sectors"] = std::to_string(counts->sectors.ideal);
    cells["instructions"] = std::to_string(counts->instructions);
    cells["counts"] = counts->isScaled ? "scaled" : "exact";
  }
  if (!run.result) return cells;
  const Plan& plan = run.result->plan;
  cells["block"] = formatExtent(plan.launch().block);
  cells["grid"] = formatExtent(plan.launch().grid);
  cells["guessed"] = guessedShape(plan);
  cells["occupancy"] = fmt::format("{:.2f}", plan.occupancy.fraction);
  cells["verdict"] = kLaunchVerdictNames[verdictOf(run.result->trace, plan.launch())];
  cells["findings"] = kindsFound(run.result->trace);
  return cells;
}

Table tableOf(const KernelTable& kernels, std::string_view columns) {
  const std::vector<std::string_view> names = split(columns, ' ');
  Table table{{"kernel"}};
  table[0].insert(table[0].end(), kernels.axes.begin(), kernels.axes.end());
  table[0].insert(table[0].end(), names.begin(), names.end());
  for (const KernelRun& run : kernels.runs) {
    KernelCells cells = cellsOf(run, kernels.reference);
    std::vector<std::string>& row = table.emplace_back(1, run.kernel);
    for (const std::string& axis : kernels.axes) row.push_back(std::to_string(run.values.at(axis)));
    for (const std::string_view name : names) row.push_back(cells[std::string(name)]);
  }
  return table;
}

/// "tiled at TILE = 16"
std::string labelOf(const KernelRun& run) {
  std::vector<std::string> values;
  for (const auto& [id, value] : run.values) values.push_back(fmt::format("{} = {}", id, value));
  if (values.empty()) return run.kernel;
  return fmt::format("{} at {}", run.kernel, join(values, ", "));
}

}  // namespace

std::string KernelTable::text() const {
  std::vector<std::string> notes;
  const auto note = [&](const std::string& line) {
    if (std::ranges::count(notes, line) == 0) notes.push_back(line);
  };
  for (const KernelRun& run : runs) {
    if (const auto& timing = run.measurement.timing)
      note(fmt::format("Times are {} on the {}.", kOriginNames[timing->origin], timing->device));
  }
  for (const KernelRun& run : runs) {
    if (const auto counts = wholeCounts(run); counts && counts->isScaled)
      note("Counts are scaled to the grid from a sample of its blocks. --all-blocks traces them all.");
  }
  for (const KernelRun& run : runs) {
    if (const std::string remark = remarkOn(run, reference); !remark.empty())
      note(fmt::format("{}: {}", labelOf(run), remark));
    if (!run.result) continue;
    if (const std::string guessed = guessedShape(run.result->plan); !guessed.empty())
      note(fmt::format("{}: guessed its {}", run.kernel, guessed));
    for (const Finding& finding : run.result->trace.findings) {
      if (finding.isError()) note(fmt::format("{}: error on line {}: {}", labelOf(run), finding.line, finding.message));
    }
  }
  const Table table = tableOf(*this,
                              "rank microseconds relative_time block grid wavefronts sectors instructions output "
                              "verdict findings");
  return fmt::format("{}\n{}\n", alignColumns(table), join(notes, "\n"));
}

Table KernelTable::forCsv() const {
  return tableOf(*this,
                 "rank gb_per_s microseconds relative_time origin wavefronts ideal_wavefronts sectors ideal_sectors "
                 "instructions counts occupancy block grid guessed output verdict findings status device message");
}

Json KernelTable::json(const Gate& gate) const {
  Json points = Json::array();
  for (const KernelRun& run : runs) {
    Json point;
    point["values"]["kernel"] = run.kernel;
    for (const auto& [id, value] : run.values) point["values"][id] = value;
    point["rank"] = valueOrNull(run.rank);
    point["relative_time"] = valueOrNull(run.relativeTime);
    point["output"] = agreementOf(run);
    if (const auto counts = wholeCounts(run)) {
      point["counts"] = {{"wavefronts", counts->wavefronts.actual}, {"ideal_wavefronts", counts->wavefronts.ideal},
                         {"sectors", counts->sectors.actual},       {"ideal_sectors", counts->sectors.ideal},
                         {"instructions", counts->instructions},    {"scaled", counts->isScaled}};
    }
    if (const auto& result = run.result) {
      addResult(point, *result);
      gate.addChanges(point, *result);
    }
    addMeasurement(point, Manifest(), run.measurement);  // A file's manifest has no metric to add.
    point["message"] = textOrNull(remarkOn(run, reference));
    points.push_back(std::move(point));
  }
  return points;
}

}  // namespace warpdial::app
