#include "engine/program/capture/held_launch.h"

#include <cstring>
#include <thread>

#include "engine/program/capture/gpu_memory.h"
#include "engine/program/capture/loaded_code.h"
#include "engine/program/capture/process_map.h"
#include "engine/program/capture/tensor_maps.h"

namespace warpdial::injection {
namespace {

/// The arguments of a launch that gives them as one block. Null if it does not.
const char* packedArguments(void** extra) {
  for (; extra != nullptr && reinterpret_cast<uintptr_t>(*extra) != CU_LAUNCH_PARAM_END_AS_INT; extra += 2) {
    if (reinterpret_cast<uintptr_t>(*extra) == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
      return static_cast<const char*>(extra[1]);
  }
  return nullptr;
}

class HeldLaunch {
 public:
  /// While another thread records a graph, CUDA forbids some of the calls below, unless this thread says otherwise.
  explicit HeldLaunch(const LaunchCall& call) : call_(call) { api().cuThreadExchangeStreamCaptureMode(&mode_); }
  HeldLaunch(const HeldLaunch&) = delete;
  HeldLaunch& operator=(const HeldLaunch&) = delete;
  ~HeldLaunch() {
    reader_.reset();
    api().cuThreadExchangeStreamCaptureMode(&mode_);
  }

  uint64_t pausedSince() const { return pausedSince_; }

  CodeOrigin answer(const DescribeCode& /*query*/) const { return originOf(call_.function); }

  std::optional<std::string> answer(const ReadArguments& query) const {
    if (api().parameterInfo == nullptr) return std::nullopt;
    auto* const function = functionOf(call_.function);
    const char* packed = packedArguments(call_.extra);
    std::string bytes;
    size_t offset = 0;
    size_t size = 0;
    for (size_t i = 0; api().parameterInfo(function, i, &offset, &size) == CUDA_SUCCESS; ++i) {
      const void* value = nullptr;
      if (packed != nullptr) value = packed + offset;
      if (call_.arguments != nullptr) value = call_.arguments[i];
      const size_t place = i < query.offsets.size() ? query.offsets[i] : bytes.size();
      bytes.resize(place + size);
      if (value != nullptr) std::memcpy(&bytes[place], value, size);
    }
    translateTensorMaps(bytes, sizeof(uint64_t));
    return bytes;
  }

  /// A kernel may be waiting for one that the program has yet to launch, so no wait is without an end.
  Waited answer(const Wait& wait) {
    constexpr std::chrono::microseconds kNap{50};
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(wait.seconds);
    CUevent event = nullptr;
    CUresult result = api().cuEventCreate(&event, CU_EVENT_DISABLE_TIMING);
    if (result == CUDA_SUCCESS) result = api().cuEventRecord(event, call_.stream);
    if (result == CUDA_SUCCESS) result = api().cuEventQuery(event);
    while (result == CUDA_ERROR_NOT_READY && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(kNap);
      result = api().cuEventQuery(event);
    }
    if (event != nullptr) api().cuEventDestroy_v2(event);
    pausedSince_ = nanosecondsNow();
    if (result == CUDA_SUCCESS || result == CUDA_ERROR_NOT_READY) return {.isIdle = result == CUDA_SUCCESS};
    return {.error = describeError(result)};
  }

  static std::vector<Allocation> answer(const ListMappings& /*query*/) { return listMappings(); }

  static std::vector<Allocation> answer(const FindAllocations& query) {
    std::vector<Allocation> found;
    for (const uint64_t address : query.addresses) {
      if (!found.empty() && address < found.back().end()) continue;
      if (const Allocation allocation = allocationAt(address); allocation.bytes > 0) found.push_back(allocation);
    }
    return found;
  }

  std::vector<Allocation> answer(const FindVariables& query) const {
    CUmodule module = nullptr;
    api().cuFuncGetModule(&module, functionOf(call_.function));
    std::vector<Allocation> found(query.names.size());
    for (size_t i = 0; i < found.size(); ++i) {
      CUdeviceptr address = 0;
      size_t bytes = 0;
      if (api().cuModuleGetGlobal_v2(&address, &bytes, module, query.names[i].c_str()) == CUDA_SUCCESS)
        found[i] = {.address = address, .bytes = bytes};
    }
    return found;
  }

  std::string answer(const ReadMemory& query) {
    constexpr size_t kMapAlignment = 64;
    std::string bytes = reader().read(query.address, query.bytes);
    translateTensorMaps(bytes, kMapAlignment);
    return bytes;
  }

  std::optional<Texture> answer(const ReadTexture& query) {
    if (query.isSurface) return reader().readSurface(query.handle, query.mostBytes);
    return reader().readTexture(query.handle, query.mostBytes);
  }

 private:
  const MemoryReader& reader() {
    if (!reader_) reader_.emplace();
    return reader_.value();
  }

  LaunchCall call_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  uint64_t pausedSince_ = nanosecondsNow();
  std::optional<MemoryReader> reader_;
};

}  // namespace

Resume holdLaunch(const Turn& turn, const LaunchCall& call) {
  std::optional<Resume> resume;
  Paused pause;
  for (HeldLaunch held(call); !resume; pause.start = held.pausedSince()) {
    const auto serve = [&]<typename Asked>(const Asked& query) {
      if constexpr (std::is_same_v<Asked, Resume>) {
        resume = query;
      } else {
        sendBytes(turn, protocol::encode<typename Asked::Reply>(held.answer(query)));
      }
    };
    std::visit(serve, protocol::decode<Query>(receiveBytes(turn)));
  }
  pause.end = nanosecondsNow();
  tell(turn, pause);
  return resume.value();
}

}  // namespace warpdial::injection
