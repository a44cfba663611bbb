// Runs a program's source under `warpdial exec`, as a user would.
#pragma once

#include "tests/app/command.h"

namespace warpdial::testing {

/// The JSON of `warpdial exec main.cu`, with Warpdial's own exit status as "status" and its standard error as "errors".
inline Json exec(std::string_view source, Strings options = {}) {
  const TemporaryFolder folder;
  options.insert(options.begin(), {"exec", "--json", "--device", "h100", folder.write("main.cu", source)});
  const auto run = warpdial(options);
  Json json = Json::object();
  if (!run.out.empty()) json = run.json();
  json.update({{"status", run.status}, {"errors", run.err}});
  return json;
}

}  // namespace warpdial::testing
