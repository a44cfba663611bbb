#include "engine/program/gpu_run.h"

#include "engine/code/program_build.h"
#include "engine/measure/device.h"
#include "engine/platform/cuda_folders.h"
#include "engine/platform/system.h"
#include "engine/program/gpu_watch.h"

namespace warpdial {
namespace {

/// Watching launches needs nothing that an older CUPTI lacks.
std::string cuptiForCapture() {
  const std::vector<std::string> all = findCuptis();
  const auto path = std::ranges::find_if(all, [](const std::string& one) { return one.starts_with('/'); });
  return path != all.end() ? *path : all.front();
}

/// A program takes the first GPU that it can see.
std::string visibleDevice(int gpu) {
  const auto visible = environmentVariable("CUDA_VISIBLE_DEVICES");
  if (!visible) return std::to_string(gpu);
  return std::string(split(*visible, ',').at(gpu));
}

}  // namespace

ProgramRun runOnGpu(ProgramCommand command, const ProgramRequest& request, Compiler& compiler,
                    const ProgressListener& listener, const std::stop_token& stop) {
  command.environment["CUDA_INJECTION64_PATH"] = programLibrary("libwarpdial-capture.so");
  if (const int gpu = request.gpu.value_or(0); gpu != 0)
    command.environment["CUDA_VISIBLE_DEVICES"] = visibleDevice(gpu);
  RunLog log(request);
  GpuWatch watch(request, compiler, log, cuptiForCapture(), log.stopToken());
  ProgramRun run = supervise(
      command, request, [&](const Channel& channel) { watch.serve(channel); }, log, listener, stop);
  const auto openGpu = [&] {
    return openDevice({.id = std::to_string(request.gpu.value_or(0)), .onlyOwnCode = true}, stop).guarded;
  };
  watch.conclude(run, openGpu, stop);
  return run;
}

}  // namespace warpdial
