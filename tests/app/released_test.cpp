// What release 1113611 printed and saved, which every later version must keep. The files in tests/data/released and
// tests/data/saved are never written again.
#include <set>

#include "engine/measure/device.h"
#include "engine/platform/files.h"
#include "tests/app/command.h"

namespace warpdial::testing {
namespace {

using FieldSet = std::set<std::string>;

/// Each field is its path and its type, as in "/accesses/*/line number".
void listFields(const Json& json, const std::string& path, FieldSet& fields) {
  fields.insert(path + ' ' + json.type_name());
  if (!json.is_structured()) return;
  for (const auto& item : json.items())
    listFields(item.value(), path + '/' + (json.is_array() ? "*" : item.key()), fields);
}

/// A field that was null may have gained a value.
bool hasField(const FieldSet& fields, const std::string& wanted) {
  if (!wanted.ends_with(" null")) return fields.contains(wanted);
  const std::string path = wanted.substr(0, wanted.size() - std::string_view("null").size());
  return std::ranges::any_of(fields, [&](const std::string& field) { return field.starts_with(path); });
}

std::vector<Json> releasedCommands(bool needsGpu) {
  std::vector<Json> rows;
  for (const Json& row : Json::parse(readFile(dataPath("released/commands.json"), 1 << 20))) {
    if (row.value("needs_gpu", false) == needsGpu) rows.push_back(row);
  }
  return rows;
}

void expectAsReleased(const Json& row, const Strings& environment) {
  const std::string command = row.at("command");
  SCOPED_TRACE(command);
  const TemporaryFolder out;
  Strings arguments;
  for (const std::string_view word : split(command, ' ')) {
    QString argument = QString::fromStdString(std::string(word));
    argument.replace("{out}", QString::fromStdString(out / "."));
    argument.replace("{runner}", QString::fromStdString(standInRunner()));
    arguments.push_back(argument.toStdString());
  }
  arguments.emplace_back("--json");
  const Outcome outcome = warpdialUnder(environment, arguments, dataPath("released"));
  ASSERT_EQ(outcome.status, row.at("status")) << outcome.err;

  const Json json = outcome.json();
  FieldSet fields;
  listFields(json, "", fields);
  for (const Json& field : row.at("fields")) EXPECT_TRUE(hasField(fields, field)) << field;
  // A saved file or a recording must give the very values that it gave.
  const Json values = row.value("values", Json::object()).flatten();
  for (const auto& [path, value] : values.items()) {
    if (!value.is_null()) {
      EXPECT_EQ(json.at(Json::json_pointer(path)), value) << path;
    }
  }
}

TEST(Released, EveryCommandKeepsItsStatusFieldsAndTypes) {
  const auto rows = releasedCommands(false);
  ASSERT_THAT(rows, Not(IsEmpty()));
  for (const Json& row : rows) expectAsReleased(row, {});
}

TEST(ReleasedOnGpu, CalibrateKeepsItsFieldsAndTypes) {
  if (const Device device = openDevice({}); !device.gpu) GTEST_SKIP() << device.whyNoGpu;
  for (const Json& row : releasedCommands(true)) expectAsReleased(row, {"-u", "CUDA_VISIBLE_DEVICES"});
}

}  // namespace
}  // namespace warpdial::testing
