// The memory that outlasts a launch: an experiment's buffers, and its modules' variables. Every block and every launch
// of the experiment sees the same one.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "engine/compile/kernel.h"
#include "engine/trace/global_map.h"
#include "engine/trace/heap.h"
#include "engine/trace/unwritten_bytes.h"

namespace warpdial::trace {

/// Where a module's functions, `__device__` variables and `__constant__` variables are.
struct ModuleLayout {
  std::map<std::string, Location> locations;
  std::vector<Region> constantRegions;
  std::vector<std::byte> constants;
};

constexpr const char* kHeapName = "the heap";

/// Where one thread of the tracer gets its pages. Those in `passing` are given up by forgetWrites.
struct PageArenas {
  PageArena lasting;
  PageArena passing;
};

/// A "global" is a buffer, a `__device__` variable, or memory that CUDA itself supplies. The first globals are the
/// experiment's buffers, in order.
class DeviceMemory {
 public:
  explicit DeviceMemory(Job job);
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;

  /// Back to how it was before the job's first step. Nothing may have been written in place, or allocated on the heap.
  void restart(Job job);

  size_t globalCount() const { return globals_.size(); }
  LazyBuffer& global(size_t index) { return globals_[index]; }
  const LazyBuffer& global(size_t index) const { return globals_[index]; }
  const GlobalMap& map() const { return map_; }
  /// Null for a global of which every byte had been written before the first step.
  UnwrittenBytes* unwritten(size_t index) const { return unwritten_[index].get(); }
  /// Whether forgetWrites leaves that global alone.
  bool isLasting(size_t index) const { return lasting_[index]; }

  const ModuleLayout& layoutOf(size_t module) const { return modules_.at(module); }
  /// The module's constant memory as it is now: a copy may have changed it.
  std::vector<std::byte> constantsOf(size_t module) const;
  /// The address of the counter of `grid.sync()`, if any kernel needs one.
  uint64_t gridBarrier() const { return gridBarrier_; }

  /// The bytes with this memory's addresses and texture handles filled in.
  std::vector<std::byte> withPointers(const ArgumentBytes& arguments);
  /// Null for a handle that is no texture's.
  const TextureValue* texture(uint64_t handle) const;

  void copy(const CopyStep& step);
  /// Null unless a kernel calls `malloc`.
  Heap* heap() { return heap_.get(); }
  int heapRegion() const { return heapRegion_; }
  /// A running program's heap outlasts its launches. It lies in the buffer named kHeapName.
  void shareHeap(std::shared_ptr<Heap> heap) { heap_ = std::move(heap); }
  std::mutex& atomicsMutex() { return *atomics_; }

  PageArenas& addArenas() { return arenas_.emplace_back(); }
  /// The size of all pages. No thread may be tracing.
  uint64_t residentBytes() const;
  /// From now on every global is lasting. It must be called before the first block whose writes are to be kept.
  void keepAllWrites() { lasting_.assign(lasting_.size(), true); }
  /// Drops what was written to large buffers, so that a whole grid can be traced in little memory. Small buffers keep
  /// theirs, since a counter must outlast the blocks. No thread may be tracing.
  void forgetWrites();
  /// How often it has. A page that was found before then is gone.
  uint64_t timesForgotten() const { return timesForgotten_; }

 private:
  DeviceMemory& operator=(DeviceMemory&&) = default;

  size_t addGlobal(const Buffer& buffer);
  size_t addZeroedGlobal(const std::string& name, uint64_t bytes);
  std::optional<size_t> bufferOfVariable(size_t module, const std::string& name) const;
  void addModule(size_t module, const ptx::Module& code);
  void initialiseVariables(size_t module, const ptx::Module& code);
  void addWhatCudaSupplies(const CompiledKernel& kernel);
  void initialise(size_t module, Location location, std::span<const std::byte> bytes);
  uint64_t valueOf(const Pointer& pointer);

  GlobalMap map_;
  std::deque<LazyBuffer> globals_;
  std::vector<std::unique_ptr<UnwrittenBytes>> unwritten_;
  std::vector<bool> lasting_;
  std::deque<PageArenas> arenas_{1};  ///< The first is for what is written between launches.
  std::map<size_t, ModuleLayout> modules_;
  std::map<uint64_t, TextureValue> textures_;  ///< By handle.
  std::unique_ptr<std::mutex> atomics_ = std::make_unique<std::mutex>();
  std::shared_ptr<Heap> heap_;
  int heapRegion_ = kNoRegion;
  uint64_t gridBarrier_ = 0;
  uint64_t timesForgotten_ = 0;
};

/// The variables of the module, and those inside its functions.
std::vector<const ptx::Variable*> allVariables(const ptx::Module& module);

/// The address of the function with that index in its module.
uint64_t functionAddress(size_t index);

/// The bytes that the source gives the variable, up to its last that is not 0. `locate` finds what they point to.
std::vector<std::byte> declaredBytes(const ptx::Variable& variable,
                                     const std::function<Location(const std::string&)>& locate);

/// The offset that the variable gets at the end of `space`, which grows to hold it.
uint64_t appendVariable(const ptx::Variable& variable, std::vector<std::byte>& space);

}  // namespace warpdial::trace
