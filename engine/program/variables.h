// The `__device__`, `__constant__` and `__managed__` variables of a running program. Each gets its memory when the host
// or a kernel first needs it.
#pragma once

#include "engine/code/program_code.h"
#include "engine/program/allocations.h"

namespace warpdial {

class Variables {
 public:
  Variables(Allocations& allocations, ProgramCode& code) : allocations_(allocations), code_(code) {}

  void markManaged(uint32_t module, const std::string& name) { managed_.emplace(module, name); }
  /// By its name in the PTX. Null if the module has no such variable.
  Allocation* find(uint32_t module, const std::string& name);
  /// Those that the kernel can reach.
  const std::vector<Allocation*>& of(uint32_t module, const CompiledKernel& kernel);
  /// Gives each its first value again.
  void reset();

 private:
  using Key = std::pair<uint32_t, std::string>;

  void initialise(uint32_t module, const ptx::Variable& variable, Allocation& allocation);

  Allocations& allocations_;
  ProgramCode& code_;
  std::set<Key> managed_;
  std::map<Key, Allocation*> made_;
  std::map<const CompiledKernel*, std::vector<Allocation*>> reached_;
};

}  // namespace warpdial
