// The address spaces of a traced launch, and where each buffer and variable lies in them.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "engine/compile/binding.h"
#include "engine/trace/events.h"
#include "engine/trace/lazy_buffer.h"

namespace warpdial::trace {

struct Location {
  Space space = Space::Global;
  uint64_t address = 0;
};

/// A generic address is a global one, or another space's with that space's number in the top byte.
constexpr unsigned kWindowShift = 56;
constexpr uint64_t windowOf(Space space) { return uint64_t{static_cast<uint8_t>(space)} << kWindowShift; }

inline Location fromGeneric(uint64_t address) {
  // Rounding keeps an address just below a window, from a negative index, in that window.
  const auto space = static_cast<Space>((address + (uint64_t{1} << 40)) >> kWindowShift);
  if (space != Space::Shared && space != Space::Constant && space != Space::Local) return {Space::Global, address};
  return {space, static_cast<uint32_t>(address)};
}

/// No shared, constant or local address is less. An overrun then still names its array, and every bank keeps its place.
constexpr uint64_t kFlatBase = 1 << 20;

/// Each global has a slot of its own and starts in its middle, so that any overrun still names the buffer.
constexpr uint64_t baseOfGlobal(size_t index) { return (2 * index + 3) * LazyBuffer::kReach; }

/// The variable that stands for the driver's workspace of a cooperative launch.
constexpr const char* kGridBarrier = "the grid's barrier";
/// The special register that says where cooperative groups of several warps meet, in shared memory of the driver's.
constexpr const char* kGroupScratch = "%reserved_smem_offset_1";

using LanePointers = std::array<std::byte*, kWarpSize>;

/// One thread's view. A copy shares the global memory, and has its own of the rest.
class Memory {
 public:
  Memory(const Experiment& experiment, const CompiledKernel& kernel);
  Memory forAnotherThread() const;

  /// A growing buffer has the size that this thread has seen it need.
  const std::vector<Region>& regions() const { return regions_; }
  std::span<const std::byte> parameters() const { return parameters_; }
  uint64_t staticSharedBytes() const { return staticSharedBytes_; }
  bool isGroupScratch(int region) const { return region == groupScratch_; }

  /// A function, or a variable outside the local and parameter spaces, if the kernel can reach it.
  std::optional<Location> findVariable(const std::string& name) const;
  /// Room in every thread's local memory. Only named room is a region.
  uint64_t allocateLocal(const ptx::Variable& variable, bool named);
  uint64_t localEnd() const { return kFlatBase + localBytes_; }
  /// From the heap of `malloc`; 0 once that is used up.
  uint64_t allocate(uint64_t bytes);

  /// The region that holds the address or, failing that, the one that it most likely overran.
  int regionNear(Location location) const {
    if (location.space != Space::Global && location.space != Space::Texture) return variableNear(location);
    const uint64_t slot = location.address / (2 * LazyBuffer::kReach) - 1;
    return slot < uses_.size() ? static_cast<int>(slot) : kNoRegion;
  }
  /// Null for a handle that is no texture's.
  const TextureValue* texture(uint64_t handle) const;
  ElementType elementType(size_t buffer) const { return global(buffer).buffer().rule.type; }

  /// Where each active lane's bytes are, until the next call. A lane that is out of bounds gets a place that holds
  /// zeros, and is missing from the result. A misaligned global address is rounded down.
  LaneMask locate(Space space, const Request& request, unsigned bytes, bool writes, LanePointers& at);
  /// The same for a run of bytes that lies in one page of one buffer; null if it does not.
  std::byte* locateRun(Space space, uint64_t address, unsigned bytes, bool writes) {
    if (space != Space::Global)
      return space == Space::Shared || (space == Space::Constant && !writes) ? flatAt({space, address}, 0, bytes)
                                                                             : nullptr;
    const RecentPage& recent = recentPageFor(address);
    const uint64_t offset = address - recent.address;
    return offset < recent.bytes && offset + bytes <= recent.bytes ? recent.start + offset
                                                                   : locateGlobalRun(address, bytes, writes);
  }

  // Both return false, and do nothing, for an access out of bounds.
  bool read(Location location, unsigned thread, std::span<std::byte> out);
  bool write(Location location, unsigned thread, std::span<const std::byte> in);

  void startBlock();

  /// The first globals are the experiment's buffers, in order.
  const LazyBuffer& global(size_t index) const { return *uses_[index].buffer; }
  std::shared_ptr<const std::deque<LazyBuffer>> globals() const { return {shared_, &shared_->buffers}; }
  std::mutex& atomicsMutex() const { return shared_->atomics; }
  /// Of the pages that this thread has made.
  uint64_t residentBytes() const { return arenas_->passing.usedBytes() + arenas_->lasting.usedBytes(); }
  /// For all threads, which must be at rest. Small buffers keep theirs: a counter must outlast the blocks.
  void forgetWrites();

 private:
  struct Arenas {
    PageArena lasting;
    PageArena passing;
  };
  struct Common {
    std::deque<LazyBuffer> buffers;
    std::deque<Arenas> arenas;
    std::mutex atomics;
    std::atomic<uint64_t> heapUsed = 0;
  };
  /// As much of a page as lies inside its buffer.
  struct RecentPage {
    uint64_t address = 0;
    uint64_t bytes = 0;
    std::byte* start = nullptr;
  };
  struct Use {
    LazyBuffer* buffer = nullptr;
    bool grows = false;
    bool lasting = false;
    bool written = false;
  };

  void addGlobal(const Buffer& buffer);
  void placeVariables(const Experiment& experiment, const CompiledKernel& kernel);
  void initialiseVariables(const Experiment& experiment, const CompiledKernel& kernel, const Binding& binding);
  uint64_t valueOf(const Binding::Handle& handle);
  void initialise(Location location, std::span<const std::byte> bytes);
  int variableNear(Location location) const;
  int globalAt(uint64_t& address, size_t bytes);
  std::byte* pageFor(int buffer, uint64_t offset, bool writes);
  LaneMask locateGlobal(const Request& request, unsigned bytes, bool writes, LanePointers& at);
  std::byte* locateGlobalRun(uint64_t address, unsigned bytes, bool writes);
  RecentPage& recentPageFor(uint64_t address) {
    return recentPages_[address / (2 * LazyBuffer::kReach) % recentPages_.size()];
  }
  std::byte* flatAt(Location location, unsigned thread, size_t bytes) {
    std::span<std::byte> space = location.space == Space::Shared ? block_ : constant_;
    if (location.space == Space::Local) space = std::span(local_).subspan(thread * localBytes_, localBytes_);
    const uint64_t offset = location.address - kFlatBase;
    return offset <= space.size() && bytes <= space.size() - offset ? space.data() + offset : nullptr;
  }
  std::byte* zeros(unsigned lane);

  std::shared_ptr<Common> shared_;
  Arenas* arenas_;
  std::vector<Region> regions_;  ///< The globals come first.
  std::vector<Use> uses_;        ///< Of the globals.
  std::vector<TextureValue> textures_;
  std::map<std::string, Location> variables_;
  std::vector<std::byte> parameters_;
  std::vector<std::byte> constant_;
  std::vector<std::byte> block_;  ///< Its shared memory.
  std::vector<std::byte> local_;
  uint64_t localBytes_ = 0;  ///< For each thread.
  uint64_t staticSharedBytes_ = 0;
  uint64_t threads_;
  int heap_ = kNoRegion;
  std::optional<int> groupScratch_;
  bool forgivesWild_;
  std::array<RecentPage, 4> recentPages_{};  ///< They last for one block, since pages are forgotten between blocks.
  alignas(64) std::array<std::byte, kWarpSize * 64> scratch_{};
};

}  // namespace warpdial::trace
