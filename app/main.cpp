#include <cstdio>

#include "app/commands.h"
#include "engine/base/error.h"
#include "engine/platform/system.h"
#include "kernels/precompiled.h"

namespace {

using namespace warpdial::app;

int dispatch(const Options& options) {
  switch (options.command) {
    case Command::List: return listCommand(options);
    case Command::Trace: return traceCommand(options);
    case Command::Run: return runCommand(options);
    case Command::Validate: return validateCommand(options);
    case Command::Calibrate: return calibrateCommand(options);
    case Command::Sweep: return sweepCommand(options);
    case Command::Plot: return plotCommand(options);
    case Command::Devices: return devicesCommand(options);
    case Command::Record: return recordCommand(options);
    case Command::Best: return bestCommand(options);
    case Command::Lesson: return lessonCommand(options);
    case Command::Report: return reportCommand(options);
    case Command::Doctor: return doctorCommand(options);
    case Command::Exec: return execCommand(options);
    case Command::Inspect: return inspectCommand(options);
    case Command::Grade: return gradeCommand(options);
    case Command::Window: break;
  }
  return windowCommand(options);
}

int report(const std::exception& error, int status) {
  std::fprintf(stderr, "warpdial: %s\n", error.what());
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    warpdial::prepareProcess();
    warpdial::usePrecompiled(warpdial::precompiledCatalogue());
    if (argc > 1 && std::string_view(argv[1]) == "nvcc") return nvccCommand({argv + 2, argv + argc});
    const auto options = parseOptions(argc, argv);
    int status = kDone;
    if (options) status = dispatch(*options);
    if (std::fflush(stdout) != 0) throw warpdial::Error("cannot write to standard output");
    return status;
  } catch (const warpdial::KernelFault& fault) {
    return report(fault, kKernelAtFault);
  } catch (const std::exception& error) {
    return report(error, kCannotServe);
  }
}
