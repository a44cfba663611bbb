#include "app/inspect_output.h"

#include <cmath>

#include "app/json_output.h"
#include "engine/base/table.h"

namespace warpdial::app {
namespace {

using debug::Value;

/// JSON has no such numbers, and null would say that there is no value.
Json floatingJson(double value) {
  if (std::isfinite(value)) return value;
  if (std::isnan(value)) return "nan";
  return value < 0 ? "-inf" : "inf";
}

struct ValueToJson {
  Json operator()(debug::Absence /*absence*/) const { return nullptr; }
  Json operator()(std::integral auto number) const { return number; }
  Json operator()(std::floating_point auto number) const { return floatingJson(number); }
  Json operator()(const Value::Pointer& pointer) const {
    return pointer.target.empty() ? fmt::format("{:#x}", pointer.address) : pointer.target;
  }
  Json operator()(const Value::Parts& parts) const {
    Json json = parts.names.empty() ? Json::array() : Json::object();
    for (size_t i = 0; i < parts.values.size(); ++i) {
      Json& part = parts.names.empty() ? json[i] : json[parts.names[i]];
      part = std::visit(*this, parts.values[i].held);
    }
    return json;
  }
};

/// They go to standard error either way, so that a script that ignores the fields still shows them.
void addWarnings(Json& json, const std::string& whyIncomplete, const std::string& caveat) {
  json["incomplete"] = textOrNull(whyIncomplete);
  json["caveat"] = textOrNull(caveat);
  for (const std::string& warning : {whyIncomplete, caveat}) {
    if (!warning.empty()) fmt::print(stderr, "warpdial: {}\n", warning);
  }
}

std::string positionText(uint64_t index, Dim3 extent) {
  if (extent.count() == extent.x) return std::to_string(index);
  return formatPosition(extent.position(index), extent);
}

/// Neighbouring threads with the same values share a row.
Table threadTable(const ValuesReport& report) {
  const debug::LineInspection& inspection = report.inspection;
  const Dim3 block = report.plan.launch().block;
  Table table{{"thread"}};
  for (const debug::InspectedValues& one : inspection.expressions) {
    if (!one.isBlockArray) table.front().push_back(one.expression);
  }
  unsigned firstOfRow = 0;
  for (unsigned thread = 0; thread < inspection.arrives.size(); ++thread) {
    std::vector<std::string> row{positionText(thread, block)};
    for (const debug::InspectedValues& one : inspection.expressions) {
      if (!one.isBlockArray) row.push_back(inspection.arrives[thread] ? one.values[thread].text() : "-");
    }
    if (thread > 0 && std::equal(row.begin() + 1, row.end(), table.back().begin() + 1)) {
      table.back().front() = positionText(firstOfRow, block) + " to " + row.front();
    } else {
      firstOfRow = thread;
      table.push_back(std::move(row));
    }
  }
  return table;
}

Table arrayTable(const debug::InspectedValues& array) {
  constexpr size_t kColumns = 8;
  Table table;
  for (size_t i = 0; i < array.values.size(); ++i) {
    if (i % kColumns == 0) table.emplace_back(kColumns + 1).front() = fmt::format("[{}]", i);
    table.back()[1 + i % kColumns] = array.values[i].isAbsent() ? "-" : array.values[i].text();
  }
  return table;
}

void printValuesAsText(const ValuesReport& report) {
  const debug::LineInspection& inspection = report.inspection;
  const auto arriving = static_cast<size_t>(std::ranges::count(inspection.arrives, true));
  std::string visit;
  if (report.visit.nth > 1) visit = fmt::format(", visit {}", report.visit.nth);
  fmt::print("{}:{}{}, block {}: reached by {} of {}\n", sourceName(report.plan), report.visit.line, visit,
             positionText(report.block, report.plan.launch().grid), grouped(arriving),
             counted(inspection.arrives.size(), "thread"));
  if (arriving == 0) return;
  if (const Table table = threadTable(report); table.front().size() > 1) fmt::print("\n{}", alignColumns(table));
  for (const debug::InspectedValues& one : inspection.expressions) {
    if (one.isBlockArray)
      fmt::print("\n{}, when the first thread gets there:\n{}", one.expression, alignColumns(arrayTable(one)));
  }
}

void printWritesAsText(const WritesReport& report) {
  const debug::WriteHistory& history = report.history;
  const Launch& launch = report.plan.launch();
  std::string where;
  if (report.block) where = " in block " + positionText(*report.block, launch.grid);
  if (history.writes.empty()) {
    fmt::print("No thread{} writes {}{}.\n", where, report.name,
               history.whyIncomplete.empty() ? "" : " in the part that was run");
    return;
  }
  Table table{{"block", "thread", "line", "write", "value"}};
  for (const debug::ElementWrite& write : history.writes) {
    if (&write == &history.writes.back() && history.omitted > 0)
      table.push_back(rowOf("…", "", "", grouped(history.omitted) + " more", ""));
    table.push_back(rowOf(positionText(write.block, launch.grid), positionText(write.thread, launch.block), write.line,
                          kOperationNames[write.operation], report.element.valueIn(write.after).text()));
  }
  fmt::print("{} to {}{}, oldest first\n\n{}", counted(history.writes.size() + history.omitted, "write"), report.name,
             where, alignColumns(table));
}

}  // namespace

void printValues(const ValuesReport& report, bool asJson) {
  Json json = newDocument();
  addWarnings(json, report.whyIncomplete, report.caveat);
  if (!asJson) {
    printValuesAsText(report);
    return;
  }
  json["block"] = report.plan.launch().grid.position(report.block);
  json["line"] = report.visit.line;
  json["visit"] = report.visit.nth;
  for (const debug::InspectedValues& one : report.inspection.expressions) {
    Json& values = json["values"][one.expression] = Json::array();
    for (const Value& value : one.values) values.push_back(std::visit(ValueToJson(), value.held));
  }
  print(json);
}

void printWrites(const WritesReport& report, bool asJson) {
  Json json = newDocument();
  addWarnings(json, report.history.whyIncomplete, report.caveat);
  if (!asJson) {
    printWritesAsText(report);
    return;
  }
  const Launch& launch = report.plan.launch();
  json["omitted"] = report.history.omitted;
  Json& writes = json["writes"] = Json::array();
  for (const debug::ElementWrite& write : report.history.writes) {
    writes.push_back({{"block", launch.grid.position(write.block)},
                      {"thread", launch.block.position(write.thread)},
                      {"line", write.line},
                      {"value", std::visit(ValueToJson(), report.element.valueIn(write.after).held)}});
  }
  print(json);
}

}  // namespace warpdial::app
