// What a name means at some place in a debug build's code, by the rules of C++.
#pragma once

#include "engine/debug/stepper.h"
#include "engine/ptx/debug_info.h"

namespace warpdial::debug {

/// Where a thread is, in the innermost of its functions whose source is shown.
struct CodePlace {
  CallFrame frame{};
  const ptx::FunctionScopes* function = nullptr;
  size_t scope = 0;
  int line = 0;  ///< Of the source, even where the steps are of PTX.

  /// From the innermost out to the function's own.
  std::vector<const ptx::Scope*> scopes() const;
};

class NameLookup {
 public:
  NameLookup(const ptx::Module& module, const ptx::DebugInfo& info);

  /// Absent where there are no frames.
  std::optional<CodePlace> placeOf(const std::vector<CallFrame>& frames) const;

  /// The parameter or local variable. One that is declared further on counts only with `includesLater`.
  static const ptx::SourceVariable* findLocal(const CodePlace& place, std::string_view name, bool includesLater);
  /// One that is declared outside functions, by its name with some or all of its namespaces.
  const ptx::SourceVariable* findGlobal(std::string_view name) const;
  /// A function's shared or static variable, which lasts while threads are elsewhere. Null unless there is just one.
  const ptx::SourceVariable* findStatic(std::string_view name) const;
  /// The parameters and variables of that name, in all the functions whose source is shown.
  std::span<const ptx::SourceVariable* const> localsNamed(std::string_view name) const;

 private:
  const ptx::Module* module_;
  const ptx::DebugInfo* info_;
  std::map<const ptx::Function*, const ptx::FunctionScopes*> functions_;
  std::map<std::string_view, std::vector<const ptx::SourceVariable*>> locals_;
};

}  // namespace warpdial::debug
