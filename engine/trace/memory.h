// The address spaces of a traced launch, and where each buffer and variable lies in them.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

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
Location fromGeneric(uint64_t address);

class Memory {
 public:
  Memory(const Experiment& experiment, const CompiledKernel& kernel);

  const std::vector<Region>& regions() const { return regions_; }
  std::span<const std::byte> parameters() const { return parameters_; }

  /// A variable outside the local and parameter spaces, if the kernel can reach it.
  std::optional<Location> findVariable(const std::string& name) const;

  /// Room in every thread's local memory. Only named room is a region.
  uint64_t allocateLocal(const ptx::Variable& variable, bool named);

  /// The region that holds the address or, failing that, the one that it most likely overran.
  int regionNear(Location location) const;

  /// Null for a handle that is no texture's.
  const TextureValue* texture(uint64_t handle) const;
  ElementType elementType(size_t buffer) const { return elementTypes_[buffer]; }

  // Both return false, and do nothing, for an access out of bounds.
  bool read(Location location, unsigned thread, std::span<std::byte> out);
  bool write(Location location, unsigned thread, std::span<const std::byte> in);

  void startBlock();

  /// The first globals are the experiment's buffers, in order.
  const LazyBuffer& global(size_t index) const { return globals_[index]; }
  uint64_t writtenBytes() const;
  void forgetWrites();

 private:
  void addGlobal(const Buffer& buffer);
  void placeVariables(const Experiment& experiment, const CompiledKernel& kernel);
  void initialiseVariables(const Experiment& experiment, const CompiledKernel& kernel, const Binding& binding);
  void initialise(Location location, std::span<const std::byte> bytes);
  LazyBuffer* globalAt(uint64_t& address, size_t bytes);
  std::byte* flatAt(Location location, unsigned thread, size_t bytes);

  std::vector<Region> regions_;  ///< The globals come first.
  std::vector<LazyBuffer> globals_;
  std::vector<ElementType> elementTypes_;
  std::vector<TextureValue> textures_;
  std::map<std::string, Location> variables_;
  std::vector<std::byte> parameters_;
  std::vector<std::byte> constant_;
  std::vector<std::byte> shared_;
  std::vector<std::byte> local_;
  uint64_t localBytes_ = 0;  ///< For each thread.
  uint64_t threads_;
};

}  // namespace warpdial::trace
