// A compiler's PTX as its top-level items of text, from which a smaller or a linked module is put together.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace warpdial::ptx {

struct Item {
  enum class Kind : uint8_t { Variable, Function, Entry, Other };
  enum class Linkage : uint8_t { Internal, Visible, Weak, Extern };

  Kind kind = Kind::Other;
  Linkage linkage = Linkage::Internal;
  std::string name{};
  std::string text{};
  size_t bodyStart = 0;  ///< In `text`. It is 0 for all but a function with a body.

  bool isPrototype() const { return (kind == Kind::Function || kind == Kind::Entry) && bodyStart == 0; }
};

/// It has no debugging sections, so every inlined function has the same name.
struct Outline {
  std::string header{};  ///< The version, the target and the address size.
  std::vector<Item> items{};
  std::map<uint64_t, std::string> files{};

  std::string text() const;
  /// Null where no kernel of that name has a body.
  const Item* findEntry(std::string_view name) const;
};

Outline outlineOf(std::string_view ptx);

/// The kernel, the functions that it may call, and all variables. A module that calls through pointers stays whole, as
/// one kernel may take the address that another calls.
Outline cutToKernel(const Outline& module, const std::string& entry);

/// One module of several that were compiled separately.
Outline link(std::span<const Outline> modules);

/// The numbers of the files that a function's `.loc` lines name, in order and with repeats.
std::vector<uint64_t> filesNamedIn(const Item& function);

/// The same text, with each `.file` given the name that `rename` returns for its path.
std::string withFilesRenamed(std::string_view ptx, const std::function<std::string(const std::string&)>& rename);

/// The number in `.target sm_90`, or 0.
int targetOf(std::string_view ptx);

}  // namespace warpdial::ptx
