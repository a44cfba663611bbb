// The memory spaces as one launch sees them, from one thread of the tracer: the device's memory, the launch's
// parameters and constants, and the shared and local memory of the block that is running.
#pragma once

#include "engine/trace/device_memory.h"
#include "engine/trace/observer.h"

namespace warpdial::trace {

/// The special register that says where cooperative groups of several warps meet, in shared memory of the driver's.
constexpr const char* kGroupScratch = "%reserved_smem_offset_1";

using LanePointers = std::array<std::byte*, kWarpSize>;

/// The shuffle that first read a lane that took no part.
struct UndefinedOrigin {
  uint32_t position = 0;
  unsigned reader = 0;  ///< Both are threads of the block.
  unsigned source = 0;
  LaneMask mask = 0;
};

/// What a warp has done of the things that all four warps of a warpgroup must do alike.
struct WarpgroupMember {
  uint32_t instructions = 0;  ///< How many wgmma it has run.
  uint32_t latest = 0;        ///< The position of the last of them.
  uint32_t registers = 0;     ///< For each thread, since its last `setmaxnreg`; 0 before the first.
  uint32_t resizedAt = 0;     ///< The position of that `setmaxnreg`.
};

/// The memory that a block has to itself.
struct BlockMemory {
  std::vector<std::byte> shared;
  std::vector<std::byte> local;  ///< Each thread's, one after another.
  /// The words of both that hold undefined values: see undefined_values.h.
  std::map<uint64_t, UndefinedOrigin> undefinedWords;
  /// How many phases of the mbarrier at each address have ended. Its own 64 bits have room only for the parity.
  std::map<uint64_t, uint32_t> mbarrierPhases;
  unsigned rank = 0;          ///< In its cluster.
  uint32_t clusterPhase = 0;  ///< How often all the cluster's threads have arrived at its barrier.
  // For each warp: the lanes that have arrived there in this phase, and those whose phase has ended since they arrived.
  std::array<LaneMask, 32> atClusterBarrier{};
  std::array<LaneMask, 32> mayPassClusterBarrier{};
  std::vector<WarpgroupMember> warpgroupMembers;  ///< By warp. Empty until the block's first wgmma or `setmaxnreg`.
};

/// Addresses whose bytes lie one after another in the tracer's own memory.
struct Window {
  uint64_t address = 0;
  uint64_t bytes = 0;
  std::byte* start = nullptr;

  /// What must be added to an address to make it a pointer.
  uint64_t shift() const { return std::bit_cast<uint64_t>(start) - address; }
  /// Empty if they reach outside it.
  Window within(Bounds bounds) const {
    if (bounds.base < address || bounds.base + bounds.bytes > address + bytes) return {};
    return {.address = bounds.base, .bytes = bounds.bytes, .start = start + (bounds.base - address)};
  }
};

class PendingAtomics;

class Memory {
 public:
  Memory(DeviceMemory& device, Job job, size_t step);
  /// The same launch, on the same device memory.
  Memory forAnotherThread() const;

  DeviceMemory& device() const { return *device_; }
  /// Gives `block` its size, and clears it.
  void startBlock(BlockMemory& block) const;
  /// Shared and local addresses now refer to that block's memory.
  void enterBlock(BlockMemory& block);
  BlockMemory& block() const { return *block_; }
  /// The running block can now reach that one's shared memory, by its rank.
  void joinCluster(BlockMemory& block) { cluster_[block.rank] = &block; }
  unsigned clusterBlocks() const { return clusterBlocks_; }
  /// Null for a rank that the cluster does not have.
  BlockMemory* blockOfRank(unsigned rank) const {
    if (rank == block_->rank) return block_;
    return rank < clusterBlocks_ ? cluster_[rank] : nullptr;
  }
  /// What to take from an address that the running block has of its own memory, to get the one that the functions
  /// below expect. Only `read`, `write` and `regionNear` accept both.
  uint64_t rankBits(Space space) const { return space == Space::Shared ? rankBits_ : 0; }

  /// A growing buffer has the size that this thread has seen it need.
  const std::vector<Region>& regions() const { return regions_; }
  std::span<const std::byte> parameters() const { return parameters_; }
  uint64_t staticSharedBytes() const { return staticSharedBytes_; }
  /// The region of kGroupScratch, if the kernel uses it.
  std::optional<int> groupScratch() const { return groupScratch_; }

  /// A function, or a variable outside the local and parameter spaces, if the kernel can reach it.
  std::optional<Location> findVariable(const std::string& name) const;
  /// Room in every thread's local memory. Only named room is a region.
  uint64_t allocateLocal(const ptx::Variable& variable, bool named);
  uint64_t localEnd() const { return kFlatBase + localBytes_; }

  /// The region that holds the address or, failing that, the one that it most likely overran.
  int regionNear(Location location) const {
    if (location.space != Space::Global && location.space != Space::Texture) return variableNear(location);
    const uint64_t slot = device_->map().around(location.address);
    if (slot >= uses_.size()) return kNoRegion;
    return static_cast<int>(slot);
  }

  ElementType elementType(size_t buffer) const { return global(buffer).buffer().rule.type; }

  /// Where each active lane's bytes are, until the next call. A lane that is out of bounds gets a place that holds
  /// zeros, and is missing from the result. A misaligned global address is rounded down.
  LaneMask locate(Space space, const Request& request, unsigned bytes, bool writes, LanePointers& at);
  LaneMask locateGlobal(const LaneAddresses& addresses, LaneMask lanes, unsigned bytes, bool writes, LanePointers& at);
  /// The same for a run of bytes that lies in one window; null if it does not, and for local memory.
  std::byte* locateRun(Space space, uint64_t address, unsigned bytes, bool writes) {
    if (space == Space::Local) return nullptr;
    const Window window = space == Space::Global ? recentWindowFor(address) : flatWindow(space, 0, writes);
    const uint64_t offset = address - window.address;
    if (offset < window.bytes && offset + bytes <= window.bytes) return window.start + offset;
    return space == Space::Global ? locateGlobalRun(address, bytes, writes) : nullptr;
  }

  /// All of shared or constant memory, or that thread's local memory. The next thread's follows it.
  Window flatWindow(Space space, unsigned thread, bool writes) {
    if (space == Space::Shared) return {.address = kFlatBase, .bytes = shared_.size(), .start = shared_.data()};
    if (space == Space::Local)
      return {.address = kFlatBase, .bytes = localBytes_, .start = local_.data() + thread * localBytes_};
    if (writes) return {};
    return {.address = kFlatBase, .bytes = constant_.size(), .start = constant_.data()};
  }
  /// A running program's whole buffer, or a page that has been made. Empty if that global address is in neither.
  Window windowAt(uint64_t address) {
    const Window& recent = recentWindowFor(address);
    if (address - recent.address < recent.bytes) return recent;
    return findWindow(address);
  }
  /// Makes the page, if there is room for it.
  Window makeWindowAt(uint64_t address, bool writes);

  /// There, each allocation has bounds of its own.
  bool isOnHeap(int region) const { return device_->heap() != nullptr && region == device_->heapRegion(); }
  /// Whether an address that is near no buffer is no fault.
  bool forgivesWild() const { return forgivesWild_; }
  /// Null unless this thread's global atomics must wait for those of earlier blocks.
  PendingAtomics* pendingAtomics() const { return pendingAtomics_; }
  void deferAtomics(PendingAtomics* pending) { pendingAtomics_ = pending; }

  // Both return false, and do nothing, for an access out of bounds.
  bool read(Location location, unsigned thread, std::span<std::byte> out);
  bool write(Location location, unsigned thread, std::span<const std::byte> in);

  const LazyBuffer& global(size_t index) const { return *uses_[index].buffer; }

  /// The size of the pages that this thread has made.
  uint64_t residentBytes() const { return arenas_->passing.usedBytes() + arenas_->lasting.usedBytes(); }

 private:
  /// A page that lies wholly inside its buffer.
  struct KnownPage {
    uint64_t address = 1;  ///< No page has this one.
    std::byte* start = nullptr;
  };
  struct Use {
    LazyBuffer* buffer = nullptr;
    bool grows = false;

    bool written = false;
  };

  void placeSharedVariables(const Launch& launch, const CompiledKernel& kernel);
  PageArena& arenaFor(int global) const {
    if (device_->isLasting(global)) return arenas_->lasting;
    return arenas_->passing;
  }
  int variableNear(Location location) const;
  int globalAt(uint64_t& address, size_t bytes);
  std::byte* pageFor(int buffer, uint64_t offset, bool writes);
  std::byte* locateLane(uint64_t address, unsigned bytes, bool writes, unsigned lane, KnownPage& known);
  Window findWindow(uint64_t address);
  Window remember(int buffer, uint64_t offset, std::byte* page);
  std::byte* locateGlobalRun(uint64_t address, unsigned bytes, bool writes);
  Window& recentWindowFor(uint64_t address) {
    return recentWindows_[device_->map().around(address) % recentWindows_.size()];
  }
  std::byte* flatAt(Location location, unsigned thread, size_t bytes) {
    std::span<std::byte> space = constant_;
    if (location.space == Space::Shared) space = shared_;
    if (location.space == Space::Local) space = local_.subspan(thread * localBytes_, localBytes_);
    if (location.address >= rankBits(location.space)) location.address -= rankBits(location.space);
    const uint64_t offset = location.address - kFlatBase;
    if (offset > space.size() || bytes > space.size() - offset) return nullptr;
    return space.data() + offset;
  }
  std::byte* zeros(unsigned lane);

  DeviceMemory* device_;
  PageArenas* arenas_;
  std::vector<Region> regions_;  ///< The globals come first.
  std::vector<Use> uses_;        ///< One for each global.

  std::map<std::string, Location> variables_;
  std::vector<std::byte> parameters_;
  std::vector<std::byte> constant_;
  // The memory of the block that is running.
  BlockMemory* block_ = nullptr;
  std::span<std::byte> shared_;
  std::span<std::byte> local_;
  uint64_t sharedBytes_ = 0;
  uint64_t localBytes_ = 0;  ///< For each thread.
  uint64_t staticSharedBytes_ = 0;
  uint64_t threads_ = 0;
  uint64_t rankBits_ = 0;
  unsigned clusterBlocks_ = 1;
  std::array<BlockMemory*, kMostClusterBlocks> cluster_{};

  std::optional<int> groupScratch_;
  bool forgivesWild_;  ///< The pointers were guessed, so an address that is near no buffer is not a fault.
  PendingAtomics* pendingAtomics_ = nullptr;
  // Both last until the device forgets its pages.
  std::array<Window, 8> recentWindows_{};
  std::array<KnownPage, 256> knownPages_{};
  uint64_t timesForgotten_ = 0;
  alignas(64) std::array<std::byte, kWarpSize * 64> scratch_{};
};

}  // namespace warpdial::trace
