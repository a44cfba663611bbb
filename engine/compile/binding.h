// Matches an experiment's arguments to a compiled kernel's parameters and variables.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/compile/kernel.h"

namespace warpdial {

struct Binding {
  /// A place that holds a buffer's address or a texture's handle, which only the tracer or the GPU can supply.
  struct Handle {
    uint64_t offset = 0;
    size_t buffer = 0;
    std::optional<TextureValue> texture;
  };
  using ValueOf = std::function<uint64_t(const Handle&)>;

  /// What a `__constant__` or `__device__` variable starts with: a buffer's contents, or else `scalars`.
  struct Symbol {
    std::string name;  ///< In the PTX.
    std::optional<size_t> buffer;
    std::vector<std::byte> scalars;

    std::vector<Handle> handles{};

    std::vector<std::byte> bytes(const Experiment& experiment, const ValueOf& valueOf) const;
  };

  std::vector<std::byte> scalars;  ///< The block of parameters, with 0 for each handle.
  std::vector<Handle> handles;
  std::vector<Symbol> symbols;

  std::vector<std::byte> parameterBlock(const ValueOf& valueOf) const;
};

/// Fails, naming the argument, where one is missing, left over or of the wrong kind.
Binding bindArguments(const Experiment& experiment, const CompiledKernel& kernel);

}  // namespace warpdial
