#include "engine/compile/signature.h"

#include <climits>
#include <cstdlib>

#include "engine/base/platform.h"

namespace warpdial {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool isNameCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || (c & 0x80) != 0;
}

/// The source with comments and literals blanked, and everything else in its place.
std::string codeOnly(std::string_view source) {
  std::string code(source);
  for (size_t at = 0; at < code.size(); ++at) {
    size_t end = at;
    if (source.substr(at, 2) == "//") {
      end = source.find('\n', at);
    } else if (source.substr(at, 2) == "/*") {
      end = std::min(source.find("*/", at + 2), source.size()) + 2;
    } else if (source[at] == '"' || (source[at] == '\'' && (at == 0 || !isNameCharacter(source[at - 1])))) {
      for (++end; end < source.size() && source[end] != source[at] && source[end] != '\n'; ++end) {
        if (source[end] == '\\') ++end;
      }
      ++end;
    } else {
      continue;
    }
    for (; at < std::min(end, code.size()); ++at) code[at] = code[at] == '\n' ? '\n' : ' ';
    --at;
  }
  return code;
}

struct ListText {
  std::vector<std::string_view> items;
  size_t end = kNone;  ///< Just past the closing bracket.
};

/// The comma-separated items in the brackets that open at `open`.
ListText listAt(std::string_view text, size_t open) {
  ListText list;
  int depth = 0;
  for (size_t at = open, start = open + 1; at < text.size() && list.end == kNone; ++at) {
    if (text.substr(at, 2) == "<<" || text.substr(at, 2) == "->") {
      ++at;
      continue;
    }
    if (std::string_view("(<[{").find(text[at]) != kNone) ++depth;
    if (std::string_view(")>]}").find(text[at]) != kNone) --depth;
    if (depth == 0 || (depth == 1 && text[at] == ',')) {
      const std::string_view item = trim(text.substr(start, at - start));
      if (!item.empty() && item != "void") list.items.push_back(item);
      start = at + 1;
    }
    if (depth == 0) list.end = at + 1;
  }
  return list;
}

/// Of several definitions (overloads, or branches of an #if), the one nearest to the compiled code's first line.
std::vector<std::string_view> findDeclarations(std::string_view code, const std::string& name, size_t count, int line) {
  std::vector<std::string_view> best;
  long bestDistance = LONG_MAX;
  for (size_t at = code.find(name); at != kNone; at = code.find(name, at + 1)) {
    size_t open = code.find_first_not_of(" \t\n", at + name.size());
    if (open == kNone || (at > 0 && isNameCharacter(code[at - 1]))) continue;
    if (code[open] == '<' && code.substr(open, 2) != "<<")
      open = code.find_first_not_of(" \t\n", listAt(code, open).end);
    if (open == kNone || code[open] != '(') continue;
    const ListText list = listAt(code, open);
    const size_t next = code.find_first_of("{;", list.end);
    if (list.items.size() != count || next == kNone || code[next] != '{') continue;
    const long distance = std::abs(1 + std::ranges::count(code.substr(0, at), '\n') - line);
    if (distance < bestDistance) {
      best = list.items;
      bestDistance = distance;
    }
  }
  return best;
}

/// Splits "const float* __restrict__ in" into its type and its name, which is empty for an unnamed parameter.
std::pair<std::string, std::string> splitDeclaration(std::string_view declaration) {
  const std::string_view head = trim(declaration.substr(0, declaration.find_first_of("=[")));
  const size_t end = head.find_last_not_of(") \t\n") + 1;
  size_t start = end;
  while (start > 0 && isNameCharacter(head[start - 1])) --start;
  const std::string_view name = head.substr(start, end - start);
  constexpr std::array<std::string_view, 9> kTypeWords{"int",   "long",   "short", "char",        "unsigned",
                                                       "float", "double", "const", "__restrict__"};
  if (start == 0 || name.empty() || std::ranges::count(kTypeWords, name) > 0) return {std::string(declaration), ""};
  return {std::string(trim(head.substr(0, start))) + (declaration.find('[') != kNone ? "*" : ""), std::string(name)};
}

Parameter::Kind classify(const ptx::Variable& variable, std::string_view type) {
  using Kind = Parameter::Kind;
  const auto mentions = [&](std::string_view word) { return type.find(word) != kNone; };
  if (variable.isArray) {
    if (variable.bytes == 2 && mentions("half")) return Kind::Half;
    return variable.bytes == 2 && mentions("bfloat16") ? Kind::Bfloat : Kind::Aggregate;
  }
  if (mentions("*")) return Kind::Pointer;
  if (ptx::isFloat(variable.type) || mentions("float") || mentions("double")) {
    return variable.bytes == 4 ? Kind::Single : Kind::Double;
  }
  const bool isSigned =
      !mentions("unsigned") && !mentions("uint") && (mentions("int") || mentions("long") || mentions("short"));
  return isSigned ? Kind::Signed : Kind::Unsigned;
}

/// Where the parameter list opens in a demangled function name.
size_t parameterListStart(std::string_view full) {
  if (!full.ends_with(')')) return kNone;
  int depth = 0;
  for (size_t at = full.size(); at-- > 0;) {
    depth += int{full[at] == ')'} - int{full[at] == '('};
    if (depth == 0) return at;
  }
  return kNone;
}

}  // namespace

std::string kernelName(const ptx::Function& entry) {
  std::string name = demangle(entry.name);
  name = name.substr(0, parameterListStart(name));
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  if (const size_t at = name.find(kAnonymous); at != kNone) name.erase(at, kAnonymous.size());
  return name.starts_with("void ") ? name.substr(5) : name;
}

std::vector<Parameter> describeParameters(const ptx::Function& entry, std::string_view source) {
  std::string name = kernelName(entry);
  name = name.substr(0, name.find('<'));
  name = name.substr(name.rfind(':') + 1);
  const size_t count = entry.parameters.size();
  const std::string code = codeOnly(source);
  const auto declarations =
      findDeclarations(code, name, count, entry.instructions.empty() ? 0 : entry.instructions[0].line);

  // A mangled name has the types with every typedef and template parameter seen through.
  const std::string full = demangle(entry.name);
  const auto types = listAt(full, parameterListStart(full)).items;

  std::vector<Parameter> parameters;
  uint64_t offset = 0;
  for (size_t i = 0; i < count; ++i) {
    const ptx::Variable& variable = entry.parameters[i];
    Parameter& parameter = parameters.emplace_back();
    if (!declarations.empty()) std::tie(parameter.type, parameter.name) = splitDeclaration(declarations[i]);
    if (types.size() == count) parameter.type = types[i];
    if (parameter.name.empty()) parameter.name = std::to_string(i);
    parameter.kind = classify(variable, parameter.type);
    parameter.offset = roundUp(offset, variable.alignment);
    parameter.bytes = variable.bytes;
    offset = parameter.offset + parameter.bytes;
  }
  return parameters;
}

}  // namespace warpdial
