// `warpdial nvcc`, which stands in for nvcc in a Makefile.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "app/commands.h"
#include "engine/base/text.h"
#include "engine/code/nvcc_driver.h"
#include "engine/experiment/profile.h"
#include "engine/platform/system.h"

namespace warpdial::app {

int nvccCommand(const std::vector<std::string>& arguments) {
  NvccJob job{.arguments = NvccArguments(arguments)};
  job.architecture = defaultProfile().compiledFor();
  job.showWarnings = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); };
  auto command = plainNvccCommand(job);
  if (!command) {
    runNvccJob(job);
    return kDone;
  }
  std::ranges::transform(*command, command->begin(), shellWord);
  // NOLINTNEXTLINE(bugprone-command-processor): nvcc is to have our own streams, and each word is quoted.
  if (std::system(join(*command, " ").c_str()) != 0) return kCannotServe;
  return kDone;
}

}  // namespace warpdial::app
