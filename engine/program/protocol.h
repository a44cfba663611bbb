// What the stand-in runtime, inside a user's program, asks of the simulated GPU in Warpdial's process. The runtime
// keeps streams, events, graphs and errors; the GPU keeps memory and code, and judges each request.
#pragma once

#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

#include "engine/code/call_site.h"
#include "engine/experiment/buffer.h"
#include "engine/experiment/profile.h"
#include "engine/experiment/program_addresses.h"

namespace warpdial::protocol {

/// Raise it with every change to this file.
constexpr uint32_t kVersion = 2;

/// The variable that tells the program where to connect.
constexpr const char* kSocketVariable = "WARPDIAL_PROGRAM_SOCKET";

/// A copy is sent in pieces of at most this size, unless one row is longer.
constexpr uint64_t kPieceBytes = 4 << 20;

/// A cluster may have this many blocks, or twice as many where the program allows a size that is not portable.
constexpr uint32_t kPortableClusterBlocks = 8;

/// As cudaError_t, whose values these are.
enum class Status : uint16_t {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  InvalidConfiguration = 9,
  InvalidSymbol = 13,
  InvalidDeviceFunction = 98,
  // A kernel has faulted, so every later call must fail too.
  IllegalAddress = 700,
  Assert = 710,
  MisalignedAddress = 716,
  LaunchFailure = 719,
  // The launch was refused.
  OutOfResources = 701,
  CooperativeLaunchTooLarge = 720,
  InvalidClusterSize = 912,
};

constexpr bool isSticky(Status status) {
  return status == Status::IllegalAddress || status == Status::Assert || status == Status::MisalignedAddress ||
         status == Status::LaunchFailure;
}

/// The program maps Managed and Pinned memory itself, at its address, from Welcome::memoryFile.
enum class MemoryKind : uint8_t { Device, Managed, Pinned };

/// A launch's or a copy's shape, as plain numbers that may be illegal.
using Extent = std::array<uint32_t, 3>;

struct Done {
  template <typename Archive>
  void serialize(Archive& /*archive*/) {}
};

struct Outcome {
  Status status = Status::Success;
  double microseconds = 0;  ///< The estimated time of the work.
  std::string bytes{};      ///< What was read, or what a kernel printed.

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(status, microseconds, bytes);
  }
};

struct Allocation {
  Status status = Status::Success;
  uint64_t address = 0;
  uint64_t bytes = 0;
  MemoryKind kind = MemoryKind::Device;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(status, address, bytes, kind);
  }
};

/// Device or pinned memory of up to three dimensions. A plain stretch is one row.
struct Box {
  uint64_t address = 0;
  uint64_t rowBytes = 0;
  uint64_t rows = 1;
  uint64_t rowPitch = 0;
  uint64_t slices = 1;
  uint64_t slicePitch = 0;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(address, rowBytes, rows, rowPitch, slices, slicePitch);
  }
};

/// Where work stands on the simulated GPU's timeline.
struct Queued {
  uint32_t stream = 0;  ///< 0 is the default stream, and others count up from 1.
  double startMicroseconds = 0;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(stream, startMicroseconds);
  }
};

struct Welcome {
  Profile profile{};  ///< Without its rates.
  double megahertz = 0;
  std::string memoryFile{};  ///< An address lies at its distance from kFirstProgramAddress.

  template <typename Archive>
  void serialize(Archive& archive) {
    forEachField(profile, [&]<typename Value>(const char* /*name*/, Value& value) {
      if constexpr (std::is_same_v<Value, Dim3>) {
        archive(value.x, value.y, value.z);
      } else {
        archive(value);
      }
    });
    archive(memoryFile, megahertz);
  }
};

/// The first request.
struct Hello {
  using Reply = Welcome;
  uint32_t version = kVersion;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(version);
  }
};

/// The reply is the number that later requests give as their `site`. Site 0 is an unknown place.
struct AddSite {
  using Reply = uint32_t;
  CallSite site{};

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(site);
  }
};

struct Allocate {
  using Reply = Allocation;
  uint32_t site = 0;
  uint64_t bytes = 0;
  MemoryKind kind = MemoryKind::Device;
  bool isWritten = false;  ///< Its zeros count as data, so reading them is no finding.

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(site, bytes, kind, isWritten);
  }
};

struct Free {
  using Reply = Allocation;
  uint32_t site = 0;
  uint64_t address = 0;
  bool isPinned = false;  ///< The call is one that frees pinned memory.

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(site, address, isPinned);
  }
};

/// The allocation that holds the address. It makes no finding where none does.
struct FindAllocation {
  using Reply = Allocation;
  uint64_t address = 0;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(address);
  }
};

struct FreeMemory {
  using Reply = uint64_t;

  template <typename Archive>
  void serialize(Archive& /*archive*/) {}
};

/// Frees every allocation, and gives each variable its first value again.
struct Reset {
  using Reply = Done;

  template <typename Archive>
  void serialize(Archive& /*archive*/) {}
};

/// Judges a whole copy or fill before its pieces are sent. The outcome has its time.
struct CheckCopy {
  using Reply = Outcome;
  uint32_t site = 0;
  Queued queued{};
  std::optional<Box> to{};    ///< Absent for pageable memory.
  std::optional<Box> from{};  ///< The same, and absent for a fill.
  bool fills = false;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(site, queued, to, from, fills);
  }
};

/// These four move bytes, and fail with no finding. Rows lie one after another in a message.
struct Write {
  using Reply = Outcome;
  Box to{};
  std::string bytes{};

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(to, bytes);
  }
};

struct Read {
  using Reply = Outcome;
  Box from{};

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(from);
  }
};

struct Copy {
  using Reply = Outcome;
  Box to{};
  Box from{};

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(to, from);
  }
};

struct Fill {
  using Reply = Outcome;
  Box to{};
  std::string pattern{};  ///< Of 1, 2 or 4 bytes.

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(to, pattern);
  }
};

/// One file's device code, by the names that the program registered for it. The reply is the module's number.
struct LoadModule {
  using Reply = uint32_t;
  std::string object{};        ///< The executable or library that holds it.
  uint64_t wrapperOffset = 0;  ///< Of what was given to __cudaRegisterFatBinary, from where that file was loaded.
  uint32_t ordinal = 0;        ///< How many modules of that file were registered before it.
  std::vector<std::string> kernels{};
  std::vector<std::string> variables{};
  std::vector<std::string> managedVariables{};

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(object, wrapperOffset, ordinal, kernels, variables, managedVariables);
  }
};

/// A kernel that Triton compiled. The reply is the module's number.
struct LoadScriptKernel {
  using Reply = uint32_t;
  std::string ptx{};
  std::string path{};      ///< Of the Python file that defines the kernel.
  std::string compiler{};  ///< "Triton 3.6.0"

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(ptx, path, compiler);
  }
};

struct FindVariable {
  using Reply = Allocation;
  uint32_t module = 0;
  std::string name{};

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(module, name);
  }
};

struct KernelFacts {
  Status status = Status::Success;
  std::vector<std::array<uint32_t, 2>> parameters{};  ///< The offset and the size of each.
  int registers = 0;
  uint64_t staticSharedBytes = 0;
  uint64_t localBytes = 0;
  uint64_t constantBytes = 0;
  uint32_t mostThreads = 0;
  int architecture = 0;      ///< That its PTX was made for: 90 is sm_90.
  Extent requiredCluster{};  ///< Zeros where it has no `__cluster_dims__`.
  bool needsCluster = false;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(status, parameters, registers, staticSharedBytes, localBytes, constantBytes, mostThreads, architecture,
            requiredCluster, needsCluster);
  }
};

struct DescribeKernel {
  using Reply = KernelFacts;
  uint32_t module = 0;
  std::string kernel{};  ///< Its name in the PTX.

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(module, kernel);
  }
};

/// The reply is the number of blocks that an SM holds.
struct CountBlocks {
  using Reply = uint32_t;
  uint32_t module = 0;
  std::string kernel{};
  uint32_t threads = 0;
  uint64_t sharedBytes = 0;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(module, kernel, threads, sharedBytes);
  }
};

struct KernelShape {
  uint32_t module = 0;
  std::string kernel{};
  Extent grid{};
  Extent block{};
  uint64_t sharedBytes = 0;
  Extent cluster{1, 1, 1};

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(module, kernel, grid, block, sharedBytes, cluster);
  }
};

/// The reply is the number of clusters that the GPU holds.
struct CountClusters {
  using Reply = uint32_t;
  KernelShape shape{};

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(shape);
  }
};

/// What a script says of a parameter, which its PTX does not.
struct ParameterHint {
  std::string name{};
  std::optional<ElementType> element{};  ///< For a pointer.

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(name, element);
  }
};

/// The same launch of a script at other knobs. It takes the same arguments.
struct Variant {
  std::map<std::string, int64_t> knobs{};
  KernelShape shape{};

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(knobs, shape);
  }
};

/// The kernel runs to its end before the reply.
struct RunKernel {
  using Reply = Outcome;
  uint32_t site = 0;
  Queued queued{};
  KernelShape shape{};
  std::string arguments{};
  std::optional<uint64_t> mostSharedBytes{};  ///< Dynamic, where the program has raised the limit.
  bool cooperative = false;
  bool allowsLargeClusters = false;
  bool onlyEstimates = false;  ///< Only its time is wanted: memory stays as it is, and the launch is not listed.
  std::vector<ParameterHint> hints{};
  std::map<std::string, int64_t> knobs{};
  std::vector<Variant> variants{};

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(site, queued, shape, arguments, mostSharedBytes, cooperative, allowsLargeClusters, onlyEstimates, hints,
            knobs, variants);
  }
};

/// The reply is a handle, or 0 if the texels are not all inside one allocation.
struct CreateTexture {
  using Reply = uint64_t;
  uint32_t site = 0;
  uint64_t address = 0;
  TextureLayout layout{};
  bool linear = false;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(site, address, layout, linear);
  }
};

struct DestroyTexture {
  using Reply = Done;
  uint64_t handle = 0;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(handle);
  }
};

/// The program has been told of the launches that were refused so far.
struct ErrorWasSeen {
  using Reply = Done;

  template <typename Archive>
  void serialize(Archive& /*archive*/) {}
};

/// A fault that the runtime itself has found.
struct Report {
  using Reply = Done;
  uint32_t site = 0;
  std::string kind{};  ///< As in the JSON: "bad-copy".
  std::string message{};

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(site, kind, message);
  }
};

/// The program's own code has touched that address, and is about to die of it.
struct ReportCrash {
  using Reply = Done;
  uint32_t site = 0;
  uint64_t address = 0;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(site, address);
  }
};

/// A sentence for the report, which has each one once.
struct Note {
  using Reply = Done;
  std::string text{};

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(text);
  }
};

/// The program needs what Warpdial does not have. It is stopped, so no reply comes.
struct Lack {
  using Reply = Done;
  uint32_t site = 0;
  std::string what{};  ///< "cudaGraphicsMapResources", "a mipmapped texture"

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(site, what);
  }
};

/// As Lack, for a script that cannot be served.
struct Refuse {
  using Reply = Done;
  std::string text{};  ///< The whole sentence.

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(text);
  }
};

/// How much kernels can get from `malloc`. It is fixed once one of them has called it.
struct SetHeapBytes {
  using Reply = Outcome;
  uint64_t bytes = 0;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(bytes);
  }
};

using Request =
    std::variant<Hello, AddSite, Allocate, Free, FindAllocation, FreeMemory, Reset, CheckCopy, Write, Read, Copy, Fill,
                 LoadModule, LoadScriptKernel, FindVariable, DescribeKernel, CountBlocks, CountClusters, RunKernel,
                 CreateTexture, DestroyTexture, ErrorWasSeen, Report, ReportCrash, Note, Lack, Refuse, SetHeapBytes>;

}  // namespace warpdial::protocol

namespace warpdial {

template <typename Archive>
void serialize(Archive& archive, TextureLayout& layout) {
  archive(layout.shape, layout.offset, layout.type, layout.channels, layout.extent, layout.rowBytes, layout.edges,
          layout.border, layout.normalisedCoordinates, layout.normalisedValues, layout.isSurface, layout.isOneRow);
}

}  // namespace warpdial
