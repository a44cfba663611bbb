// Runs a program's launches on the tracer, against the program's own memory.
#pragma once

#include "engine/program/keeping.h"
#include "engine/program/launch_times.h"
#include "engine/program/variables.h"

namespace warpdial {

namespace trace {
class Heap;
}

/// A block that runs more warp instructions than this is taken never to end.
constexpr uint64_t kMostBlockWork = 1'000'000'000;

class Launcher {
 public:
  Launcher(Allocations& allocations, Variables& variables, ProgramCode& code, const ProgramRequest& request,
           RunLog& log)
      : allocations_(allocations), variables_(variables), code_(code), request_(request), log_(log), keeper_(log) {}

  protocol::Outcome answer(const protocol::RunKernel& call);
  uint64_t answer(const protocol::CreateTexture& call);
  protocol::Done answer(const protocol::DestroyTexture& call);
  protocol::Outcome answer(const protocol::SetHeapBytes& call);

 private:
  struct Texture {
    uint64_t allocation = 0;  ///< Its address.
    TextureValue value{};
  };

  void prepare(const CompiledKernel& kernel);
  Experiment experimentOf(const protocol::RunKernel& call, const ProgramKernel& kernel);
  void keep(const protocol::RunKernel& call, const Plan& plan, LaunchRecord& record);
  void writeBack(const trace::DeviceMemory& memory);

  Allocations& allocations_;
  Variables& variables_;
  ProgramCode& code_;
  const ProgramRequest& request_;
  RunLog& log_;
  Keeper keeper_;
  LaunchTimes times_;
  std::map<uint64_t, Texture> textures_;
  uint64_t textureCount_ = 0;
  std::set<const CompiledKernel*> prepared_;
  std::optional<uint64_t> heapBytes_;
  std::shared_ptr<trace::Heap> heap_;
};

}  // namespace warpdial
