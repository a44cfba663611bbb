// A value in words.
#include <fmt/core.h>

#include "engine/debug/variables.h"

namespace warpdial::debug {
namespace {

constexpr Names<Absence, 6> kAbsenceWords{
    {"out of scope", "not set yet", "finished", "out of bounds", "not kept", "undefined"}};

bool isUnsetThroughout(const Value& value) {
  if (const auto* absence = std::get_if<Absence>(&value.held)) return *absence == Absence::NotYetSet;
  const auto* parts = std::get_if<Value::Parts>(&value.held);
  return parts != nullptr && !parts->values.empty() && parts->omitted == 0 &&
         std::ranges::all_of(parts->values, isUnsetThroughout);
}

void addText(const Value& value, std::string& text);

void addParts(const Value::Parts& parts, std::string& text) {
  constexpr size_t kMostShown = 8;
  constexpr size_t kLongestText = 100;
  text += '{';
  size_t shown = 0;
  for (; shown < std::min(parts.values.size(), kMostShown) && text.size() < kLongestText; ++shown) {
    if (shown > 0) text += ", ";
    if (shown < parts.names.size()) text += parts.names[shown] + " = ";
    if (isUnsetThroughout(parts.values[shown])) {
      text += '?';
    } else {
      addText(parts.values[shown], text);
    }
  }
  if (shown < parts.values.size() + parts.omitted) text += shown > 0 ? ", …" : "…";
  text += '}';
}

std::string textOfPointer(const Value::Pointer& pointer) {
  if (!pointer.target.empty()) return pointer.target;
  if (pointer.address == 0) return "nullptr";
  return fmt::format("{:#x}", pointer.address);
}

void addText(const Value& value, std::string& text) {
  const auto add = [&]<typename Held>(const Held& held) {
    if constexpr (std::is_same_v<Held, Absence>) {
      text += kAbsenceWords[held];
    } else if constexpr (std::is_same_v<Held, Value::Pointer>) {
      text += textOfPointer(held);
    } else if constexpr (std::is_same_v<Held, Value::Parts>) {
      addParts(held, text);
    } else {
      text += fmt::format("{}", held);
    }
  };
  if (value.label.empty()) {
    std::visit(add, value.held);
  } else {
    text += value.label;
  }
}

}  // namespace

std::string Value::text() const {
  if (isUnsetThroughout(*this)) return std::string(kAbsenceWords[Absence::NotYetSet]);
  std::string text;
  addText(*this, text);
  return text;
}

}  // namespace warpdial::debug
