#include "engine/ptx/debug_sections.h"

#include "engine/base/text.h"
#include "engine/ptx/lexer.h"

namespace warpdial::ptx {
namespace {

/// A symbol's address has its number, from 1, above this many bits of offset.
constexpr unsigned kOffsetBits = 32;

class SectionLayout {
 public:
  explicit SectionLayout(std::string_view ptx) : lexer_(ptx) {}

  DebugSections run() {
    while (lexer_.peek().kind != Token::Kind::End) {
      if (lexer_.accept(".section")) {
        readSection();
      } else {
        lexer_.take();
      }
    }
    for (const Item& item : pending_) {
      uint64_t value = item.number;
      for (const Term& term : item.terms) value += term.sign * valueOf(term.name);
      store(*item.section, item.at, item.bytes, value);
    }
    return std::move(sections_);
  }

 private:
  struct Term {
    std::string_view name;
    uint64_t sign = 1;
  };

  /// One entry of a list: `7`, `.debug_loc+120` or `end-start`.
  struct Item {
    std::string* section = nullptr;
    size_t at = 0;
    unsigned bytes = 0;
    uint64_t number = 0;
    std::vector<Term> terms{};
  };

  static void store(std::string& section, size_t at, unsigned bytes, uint64_t value) {
    for (unsigned i = 0; i < bytes; ++i) section[at + i] = static_cast<char>(value >> (8 * i));
  }

  void readSection() {
    std::string& section = sections_.bytes[std::string(lexer_.expectWord())];
    lexer_.expect("{");
    while (!lexer_.accept("}")) {
      constexpr Names<unsigned, 4> kWidths{{".b8", ".b16", ".b32", ".b64"}};
      const std::string_view word = lexer_.expectWord();
      if (const auto width = kWidths.find(word)) {
        readItem(section, 1U << *width);
        while (lexer_.accept(",")) readItem(section, 1U << *width);
      } else {
        lexer_.expect(":");
        labels_[word] = section.size();
      }
    }
  }

  uint64_t acceptSign() {
    if (lexer_.accept("-")) return ~uint64_t{0};
    return static_cast<uint64_t>(lexer_.accept("+"));
  }

  void readItem(std::string& section, unsigned bytes) {
    Item item{.section = &section, .at = section.size(), .bytes = bytes};
    for (uint64_t sign = std::max<uint64_t>(acceptSign(), 1); sign != 0; sign = acceptSign()) {
      if (lexer_.peek().kind == Token::Kind::Word) {
        item.terms.push_back({.name = lexer_.take().text, .sign = sign});
      } else {
        item.number += sign * lexer_.expectInteger();
      }
    }
    section.resize(item.at + bytes);
    store(section, item.at, bytes, item.number);
    // A label may come after its use.
    if (!item.terms.empty()) pending_.push_back(std::move(item));
  }

  uint64_t valueOf(std::string_view name) {
    if (name.starts_with(".debug_")) return 0;
    if (const auto label = labels_.find(name); label != labels_.end()) return label->second;
    const auto [known, isNew] = numbers_.try_emplace(name, numbers_.size() + 1);
    if (isNew) sections_.symbols.emplace_back(name);
    return known->second << kOffsetBits;
  }

  Lexer lexer_;
  DebugSections sections_;
  std::vector<Item> pending_;
  std::map<std::string_view, uint64_t> labels_;   ///< Those inside sections, with their offsets.
  std::map<std::string_view, uint64_t> numbers_;  ///< Of all other symbols.
};

}  // namespace

std::optional<DebugSections::Symbol> DebugSections::symbolAt(uint64_t address) const {
  const uint64_t index = (address >> kOffsetBits) - 1;
  if (index >= symbols.size()) return std::nullopt;
  return Symbol{.name = symbols[index], .offset = static_cast<uint32_t>(address)};
}

DebugSections layOutDebugSections(std::string_view ptx) { return SectionLayout(ptx).run(); }

}  // namespace warpdial::ptx
