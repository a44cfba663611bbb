#include "engine/ptx/outline.h"

#include <set>

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/ptx/lexer.h"

namespace warpdial::ptx {
namespace {

using Linkage = Item::Linkage;
using Renames = std::map<std::string, std::string, std::less<>>;

constexpr std::string_view kInlinedLabel = "$L__inlined";

size_t offsetOf(const Token& token, std::string_view text) { return token.text.data() - text.data(); }

std::vector<std::string_view> wordsOf(std::string_view text) {
  std::vector<std::string_view> words;
  for (Lexer lexer(text); lexer.peek().kind != Token::Kind::End;) {
    const Token token = lexer.take();
    if (token.kind == Token::Kind::Word) words.push_back(token.text);
  }
  return words;
}

/// Takes the tokens up to the bracket that closes one which is open, and returns that.
Token takeBracketed(Lexer& lexer) {
  for (int depth = 1;;) {
    const Token token = lexer.take();
    if (token.kind != Token::Kind::Punctuation) continue;
    if (token.text == "(" || token.text == "{") ++depth;
    if (token.text == ")" || token.text == "}") --depth;
    if (depth == 0) return token;
  }
}

void noteDirective(std::string_view word, Item& item) {
  if (word == ".visible") item.linkage = Linkage::Visible;
  if (word == ".weak" || word == ".common") item.linkage = Linkage::Weak;
  if (word == ".extern") item.linkage = Linkage::Extern;
  if (word == ".entry") item.kind = Item::Kind::Entry;
  if (word == ".func") item.kind = Item::Kind::Function;
  if (word == ".global" || word == ".const" || word == ".shared") item.kind = Item::Kind::Variable;
}

Item takeItem(Lexer& lexer, std::string_view ptx) {
  Item item;
  const size_t start = offsetOf(lexer.peek(), ptx);
  Token token = lexer.take();
  for (; token.text != ";"; token = lexer.take()) {
    if (token.text == "{" && item.isPrototype()) {
      item.bodyStart = offsetOf(token, ptx) - start;
      token = takeBracketed(lexer);
      break;
    }
    if (token.text == "(") takeBracketed(lexer);
    if (token.text == ".pragma" && item.isPrototype()) {
      while (!lexer.accept(";")) lexer.take();
    }
    if (token.kind != Token::Kind::Word || !item.name.empty()) continue;
    noteDirective(token.text, item);
    if (!token.text.starts_with('.')) item.name = token.text;
  }
  item.text = ptx.substr(start, offsetOf(token, ptx) + 1 - start);
  return item;
}

/// Renames symbols, and adds `fileShift` to the file's number in each `.loc`.
void rewrite(Item& item, const Renames& renames, uint64_t fileShift) {
  const std::string old = std::exchange(item.text, {});
  const size_t oldBodyStart = item.bodyStart;
  size_t done = 0;
  std::string_view previous;
  for (Lexer lexer(old); lexer.peek().kind != Token::Kind::End;) {
    const Token token = lexer.take();
    const size_t at = offsetOf(token, old);
    if (at == oldBodyStart) item.bodyStart = item.text.size() + at - done;
    std::string replacement;
    if (previous == "function_name") {
      replacement = kInlinedLabel;
    } else if (previous == ".loc" || previous == "inlined_at") {
      replacement = std::to_string(parseInteger(token.text).value_or(0) + fileShift);
    } else if (const auto found = renames.find(token.text); found != renames.end()) {
      replacement = found->second;
    }
    previous = token.text;
    if (replacement.empty()) continue;
    item.text.append(old, done, at - done).append(replacement);
    done = at + token.text.size();
  }
  item.text.append(old, done);
  if (const auto found = renames.find(item.name); found != renames.end()) item.name = found->second;
}

/// ptxas takes only ASCII.
std::string escaped(std::string_view path) {
  std::string text;
  for (const unsigned char letter : path) {
    if (letter < ' ' || letter > '~' || letter == '"' || letter == '\\')
      text += fmt::format("\\{:03o}", letter);
    else
      text += static_cast<char>(letter);
  }
  return text;
}

/// New names for a module's own symbols, where another module has the same.
Renames clashesOf(const Outline& module, size_t number, std::set<std::string>& taken) {
  Renames renames;
  for (const Item& item : module.items) {
    const bool mayClash = item.linkage == Linkage::Internal && item.kind != Item::Kind::Other && !item.isPrototype();
    if (mayClash && !taken.insert(item.name).second) renames[item.name] = fmt::format("{}_$_m{}", item.name, number);
  }
  return renames;
}

/// Of the items of one name, the one with the highest rank is kept.
int rankOf(const Item& item) {
  if (item.linkage == Linkage::Extern || item.isPrototype()) return 0;
  if (item.linkage == Linkage::Weak) return 1;
  return 2;
}

/// A variable must come after those whose addresses are in its initial value.
void addVariable(const std::string& name, std::map<std::string, Item>& waiting, std::vector<Item>& items) {
  const auto found = waiting.find(name);
  if (found == waiting.end() || found->second.kind != Item::Kind::Variable) return;
  Item variable = std::move(waiting.extract(found).mapped());
  for (const std::string_view word : wordsOf(variable.text)) addVariable(std::string(word), waiting, items);
  items.push_back(std::move(variable));
}

/// Prototypes, then variables, then bodies, so that every name is declared before it is used.
std::vector<Item> inOrderOfUse(const std::vector<std::string>& names, std::map<std::string, Item> byName) {
  std::vector<Item> items;
  for (const auto& [name, item] : byName) {
    if (item.isPrototype()) items.push_back(item);
    if (item.kind != Item::Kind::Function || item.isPrototype()) continue;
    items.push_back(
        {.kind = item.kind, .linkage = item.linkage, .name = name, .text = item.text.substr(0, item.bodyStart) + ';'});
  }
  for (const std::string& name : names) addVariable(name, byName, items);
  for (const std::string& name : names) {
    const auto found = byName.find(name);
    if (found != byName.end() && !found->second.isPrototype()) items.push_back(std::move(found->second));
  }
  return items;
}

}  // namespace

std::string Outline::text() const {
  std::string text = header;
  for (const Item& item : items) text.append("\n").append(item.text).append("\n");
  text += '\n';
  for (const auto& [number, path] : files) text += fmt::format(".file {} \"{}\"\n", number, escaped(path));
  return text + fmt::format(".section .debug_str\n{{\n{}:\n.b8 102,0\n}}\n", kInlinedLabel);
}

const Item* Outline::findEntry(std::string_view name) const {
  for (const Item& item : items) {
    if (item.kind == Item::Kind::Entry && !item.isPrototype() && item.name == name) return &item;
  }
  return nullptr;
}

Outline outlineOf(std::string_view ptx) {
  Outline outline;
  for (Lexer lexer(ptx); lexer.peek().kind != Token::Kind::End;) {
    const Token first = lexer.peek();
    if (first.text == ".version" || first.text == ".target" || first.text == ".address_size") {
      const std::string_view rest = ptx.substr(offsetOf(first, ptx));
      outline.header += replaceAll(std::string(rest.substr(0, rest.find('\n'))), ", debug", "") + '\n';
      lexer.skipLine(first.line);
    } else if (lexer.accept(".file")) {
      const uint64_t number = lexer.expectInteger();
      outline.files[number] = unescaped(lexer.take().text);
      lexer.skipLine(first.line);
    } else if (lexer.accept(".section")) {
      while (!lexer.accept("}")) lexer.take();
    } else {
      Item& item = outline.items.emplace_back(takeItem(lexer, ptx));
      if (item.text.find("function_name") != std::string::npos) rewrite(item, {}, 0);
    }
  }
  return outline;
}

Outline cutToKernel(const Outline& module, const std::string& entry) {
  std::map<std::string_view, const Item*> bodies;
  std::vector<const Item*> pending;
  for (const Item& item : module.items) {
    if (item.text.find(".callprototype") != std::string::npos) return module;
    if (item.bodyStart != 0) bodies[item.name] = &item;
    if (item.kind == Item::Kind::Variable || item.kind == Item::Kind::Other) pending.push_back(&item);
  }
  std::set<std::string_view> reached;
  const auto reach = [&](std::string_view name) {
    if (name.starts_with('%') || !reached.insert(name).second) return;
    if (const auto body = bodies.find(name); body != bodies.end()) pending.push_back(body->second);
  };
  reach(entry);
  while (!pending.empty()) {
    const Item* next = pending.back();
    pending.pop_back();
    std::ranges::for_each(wordsOf(next->text), reach);
  }
  Outline cut{.header = module.header, .files = module.files};
  std::ranges::copy_if(module.items, std::back_inserter(cut.items),
                       [&](const Item& item) { return item.kind == Item::Kind::Other || reached.contains(item.name); });
  return cut;
}

Outline link(std::span<const Outline> modules) {
  std::set<std::string> taken;
  for (const Outline& module : modules) {
    for (const Item& item : module.items) {
      if (item.linkage != Linkage::Internal) taken.insert(item.name);
    }
  }
  Outline linked;
  std::vector<std::string> names;
  std::map<std::string, Item> byName;
  uint64_t fileShift = 0;
  for (size_t number = 0; number < modules.size(); ++number) {
    const Outline& module = modules[number];
    if (targetOf(module.header) > targetOf(linked.header)) linked.header = module.header;
    const Renames renames = clashesOf(module, number, taken);
    for (Item item : module.items) {
      rewrite(item, renames, fileShift);
      if (item.kind == Item::Kind::Other) item.name = item.text;
      const auto [known, isNew] = byName.try_emplace(item.name, item);
      if (isNew) names.push_back(item.name);
      if (rankOf(item) > rankOf(known->second)) known->second = std::move(item);
    }
    for (const auto& [file, path] : module.files) linked.files[file + fileShift] = path;
    if (!linked.files.empty()) fileShift = linked.files.rbegin()->first;
  }
  linked.items = inOrderOfUse(names, std::move(byName));
  return linked;
}

std::vector<uint64_t> filesNamedIn(const Item& function) {
  std::vector<uint64_t> files;
  for (Lexer lexer(function.text); lexer.peek().kind != Token::Kind::End;) {
    if (lexer.take().text == ".loc") files.push_back(lexer.expectInteger());
  }
  return files;
}

std::string withFilesRenamed(std::string_view ptx, const std::function<std::string(const std::string&)>& rename) {
  std::string text;
  for (const std::string_view line : linesOf(ptx)) {
    Lexer lexer(line);
    if (!lexer.accept(".file")) {
      text += line;
      continue;
    }
    const uint64_t number = lexer.expectInteger();
    text += fmt::format("\t.file\t{} \"{}\"\n", number, rename(unescaped(lexer.take().text)));
  }
  return text;
}

int targetOf(std::string_view ptx) {
  const size_t at = ptx.find("sm_", ptx.find(".target"));
  if (at == std::string_view::npos) return 0;
  const std::string_view digits = ptx.substr(at + 3, 3);
  return static_cast<int>(parseInteger(digits.substr(0, digits.find_first_not_of("0123456789"))).value_or(0));
}

}  // namespace warpdial::ptx
