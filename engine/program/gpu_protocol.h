// What the capture library, inside a program on a real GPU, and Warpdial say to each other. The library tells of
// events. While it holds the program at a launch, it answers Warpdial's queries, until one says to resume.
#pragma once

#include "engine/program/protocol.h"

namespace warpdial::injection {

/// Raise it with every change to this file.
constexpr uint32_t kVersion = 2;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WARPDIAL_MESSAGE(...)        \
  template <typename Archive>        \
  void serialize(Archive& archive) { \
    archive(__VA_ARGS__);            \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// The codes that the driver and the runtime share, for what a kernel did. Every later call fails with them too.
constexpr int kIllegalAddress = 700;
constexpr int kMisalignedAddress = 716;
constexpr bool isKernelFault(int code) {
  return code == kIllegalAddress || code == 702 || code == 710 || (code >= 714 && code <= 719);
}

struct CudaError {
  int code = 0;
  std::string text{};  ///< "an illegal memory access was encountered"
  WARPDIAL_MESSAGE(code, text)
};

struct LaunchShape {
  protocol::Extent grid{};
  protocol::Extent block{};
  uint64_t sharedBytes = 0;
  protocol::Extent cluster{1, 1, 1};
  WARPDIAL_MESSAGE(grid, block, sharedBytes, cluster)
};

// Events. Sites count from 1 and kernels from 0, in the order that their process adds them. Times are in nanoseconds.

struct Welcome {
  std::string cupti{};  ///< To be loaded unless the program has loaded its own.
  bool holds = false;   ///< Whether any launch is to be held.
  WARPDIAL_MESSAGE(cupti, holds)
};

/// The first event, and the only one with a reply: Welcome.
struct Hello {
  uint32_t version = kVersion;
  bool poolsMemory = false;  ///< The program cuts its arrays out of larger allocations, as PyTorch does.
  WARPDIAL_MESSAGE(version, poolsMemory)
};

struct CannotWatch {
  std::string why{};
  WARPDIAL_MESSAGE(why)
};

struct AddSite {
  CallSite site{};
  WARPDIAL_MESSAGE(site)
};

struct AddKernel {
  std::string name{};  ///< As in the PTX.
  WARPDIAL_MESSAGE(name)
};

/// The launch is about to be queued, and is held.
struct Launching {
  uint32_t kernel = 0;
  LaunchShape shape{};
  WARPDIAL_MESSAGE(kernel, shape)
};

struct Launched {
  uint32_t kernel = 0;
  LaunchShape shape{};
  uint32_t site = 0;
  uint32_t correlation = 0;  ///< Its Work has the same.
  bool isHeld = false;       ///< The last Resume asked for that.
  bool hasFaulted = false;   ///< The call waited for the kernel, as under CUDA_LAUNCH_BLOCKING, and that faulted.
  WARPDIAL_MESSAGE(kernel, shape, site, correlation, isHeld, hasFaulted)
};

struct GraphLaunched {
  uint32_t kernels = 0;  ///< Its nodes of that kind. A graph with conditions may run more.
  uint32_t site = 0;
  uint32_t correlation = 0;
  WARPDIAL_MESSAGE(kernels, site, correlation)
};

struct LaunchRefused {
  std::string kernel{};
  std::optional<LaunchShape> shape{};  ///< Absent where the launch never reached the driver.
  uint32_t site = 0;
  CudaError error{};
  WARPDIAL_MESSAGE(kernel, shape, site, error)
};

/// The program has been told of the launches that were refused so far.
struct ErrorWasSeen {
  template <typename Archive>
  void serialize(Archive& /*archive*/) {}
};

/// A copy, an allocation or a release has failed, or any call has found that a kernel faulted.
struct CallFailed {
  uint32_t site = 0;
  CudaError error{};
  WARPDIAL_MESSAGE(site, error)
};

struct Work {
  enum class Kind : uint8_t { ToDevice, ToHost, OnDevice, Fill, Kernel };

  Kind kind = Kind::Kernel;
  uint32_t correlation = 0;
  uint32_t stream = 0;  ///< 0 is the default stream.
  uint64_t start = 0;
  uint64_t end = 0;  ///< 0 for a kernel that did not finish. A fault also loses the ends of the last that did.
  uint64_t bytes = 0;
  // Only for a kernel of a graph.
  std::string kernel{};
  LaunchShape shape{};
  WARPDIAL_MESSAGE(kind, correlation, stream, start, end, bytes, kernel, shape)
};

/// Each comes after the event of its launch.
struct Finished {
  std::vector<Work> work{};
  WARPDIAL_MESSAGE(work)
};

/// For that time the program was held, and its stream had nothing to do.
struct Paused {
  uint64_t start = 0;
  uint64_t end = 0;
  WARPDIAL_MESSAGE(start, end)
};

using Event = std::variant<Hello, CannotWatch, AddSite, AddKernel, Launching, Launched, GraphLaunched, LaunchRefused,
                           ErrorWasSeen, CallFailed, Finished, Paused>;

// Queries, about the launch that is held. In arguments and memory, a tensor map that the driver has made for the
// program is given in Warpdial's layout.

/// Where a kernel's module was loaded from. All of it is empty where that is not known.
struct CodeOrigin {
  std::string object{};        ///< An executable or a library that nvcc built it into,
  uint64_t wrapperOffset = 0;  ///< and its place there, as for RegisteredModule.
  std::string file{};          ///< Or a file that the program named.
  std::string image{};         ///< Or a cubin or PTX in the program's memory.
  std::string tritonCache{};   ///< The folder, by the program's present environment.
  WARPDIAL_MESSAGE(object, wrapperOffset, file, image, tritonCache)
};

struct DescribeCode {
  using Reply = CodeOrigin;
  template <typename Archive>
  void serialize(Archive& /*archive*/) {}
};

struct ReadArguments {
  using Reply = std::optional<std::string>;  ///< Absent where the driver is too old to give their sizes.
  /// Where the PTX has each parameter. The driver puts one that is aligned to over 16 bytes elsewhere.
  std::vector<uint64_t> offsets{};
  WARPDIAL_MESSAGE(offsets)
};

struct Waited {
  bool isIdle = false;
  CudaError error{};
  WARPDIAL_MESSAGE(isIdle, error)
};

/// For all that is queued on the launch's stream.
struct Wait {
  using Reply = Waited;
  double seconds = 0;
  WARPDIAL_MESSAGE(seconds)
};

struct Allocation {
  uint64_t address = 0;
  uint64_t bytes = 0;  ///< 0 where there is none.
  bool isPinned = false;
  bool isMapped = false;  ///< It is pages that the program mapped itself, so its end is no array's.

  uint64_t end() const { return address + bytes; }
  WARPDIAL_MESSAGE(address, bytes, isPinned, isMapped)
};

/// The parts of the process's address space that are in use, ascending. Every allocation lies in one.
struct ListMappings {
  using Reply = std::vector<Allocation>;
  template <typename Archive>
  void serialize(Archive& /*archive*/) {}
};

/// Those that hold any of these ascending addresses.
struct FindAllocations {
  using Reply = std::vector<Allocation>;
  std::vector<uint64_t> addresses{};
  WARPDIAL_MESSAGE(addresses)
};

/// One for each name, of the kernel's module.
struct FindVariables {
  using Reply = std::vector<Allocation>;
  std::vector<std::string> names{};
  WARPDIAL_MESSAGE(names)
};

struct ReadMemory {
  using Reply = std::string;  ///< Empty if it cannot be read.
  uint64_t address = 0;
  uint64_t bytes = 0;
  WARPDIAL_MESSAGE(address, bytes)
};

struct Texture {
  TextureLayout layout{};
  bool linear = false;
  uint64_t address = 0;  ///< Of its first texel. For a CUDA array it is 0,
  std::string texels{};  ///< and these are the array's.
  WARPDIAL_MESSAGE(layout, linear, address, texels)
};

struct ReadTexture {
  using Reply = std::optional<Texture>;
  uint64_t handle = 0;
  uint64_t mostBytes = 0;
  bool isSurface = false;
  WARPDIAL_MESSAGE(handle, mostBytes, isSurface)
};

/// It has no reply.
struct Resume {
  bool holdsAfter = false;  ///< This launch is to be held again once it is queued.
  bool holdsNext = false;   ///< The kernel's next launch is to be held.
  WARPDIAL_MESSAGE(holdsAfter, holdsNext)
};

using Query = std::variant<Resume, DescribeCode, ReadArguments, Wait, ListMappings, FindAllocations, FindVariables,
                           ReadMemory, ReadTexture>;

#undef WARPDIAL_MESSAGE

}  // namespace warpdial::injection
