// The names that a debug build says nothing of, as only the source has them: macros, the parameters of templates, and
// enumerators.
#pragma once

#include "engine/compile/kernel.h"
#include "engine/source/unit.h"

namespace warpdial::debug {

/// The source is read when it is first needed. The job must outlive this.
class SourceConstants {
 public:
  explicit SourceConstants(Job job) : job_(job) {}

  /// With the macros that stand at the source's end.
  std::string expandMacros(const std::string& expression) const;
  /// What the function with that mangled name has for its template's parameter, as "16" or "float".
  std::optional<std::string> templateArgument(const std::string& function, std::string_view parameter);
  std::optional<int64_t> wholeNumberNamed(std::string_view name);

 private:
  Program program() const;
  const source::Unit& unit();

  Job job_;
  std::unique_ptr<source::Unit> unit_;
  std::map<std::string, std::map<std::string, std::string, std::less<>>> templateArguments_;
  bool hasNumbers_ = false;
  std::map<std::string_view, int64_t> numbers_;
};

}  // namespace warpdial::debug
