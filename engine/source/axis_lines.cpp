#include "engine/source/axis_lines.h"

#include "engine/experiment/axis.h"

namespace warpdial::source {
namespace {

/// The name that a token mentions: "TILE", "blockDim.x", or ".size" for a member of anything else. Empty if none.
std::string nameAt(Tokens tokens, size_t at) {
  const Token& token = tokens[at];
  if (token.constant != nullptr) return std::string(token.constant->name);
  if (!token.isName()) return {};
  std::string name(token.text);
  if (tokens[at - 1].isOneOf({".", "->"})) return '.' + name;
  if (token.isOneOf({"blockDim", "gridDim"}) && tokens[at + 1] == ".") name.append(".").append(tokens[at + 2].text);
  return name;
}

/// Whether an expression of the manifest uses the axis, as "memory.shared" does "memory".
bool usesAxis(const std::string& expression, const Axis& axis) {
  const std::vector<Token> all = tokenise(expression);
  const Tokens tokens = all;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens[at].isName() || tokens[at - 1] == ".") continue;
    std::string name(tokens[at].text);
    for (size_t part = at + 1; name != axis.knob.id && tokens[part] == "."; part += 2)
      name.append(".").append(tokens[part + 1].text);
    if (name == axis.knob.id || (name == "block.threads" && axis.kind == Axis::Kind::Block)) return true;
  }
  return false;
}

/// Where each name is used, and what is defined from it.
class NameUses {
 public:
  NameUses(const Unit& unit, Tokens written, const std::vector<Branch>& branches) {
    for (size_t at = 0; at < written.size(); ++at) {
      if (std::string name = nameAt(written, at); !name.empty()) lines_[std::move(name)].insert(written[at].line);
    }
    for (const Branch& branch : branches) {
      for (int line = branch.body.first; !branch.isTaken && line <= branch.body.last; ++line) dead_.insert(line);
    }
    for (const Macro& macro : unit.text().macros) define(macro.name, macro.body);
    for (const Declaration& declaration : unit.declarations()) {
      const bool isInHeader = declaration.tokens[0].file != 0;
      if (declaration.kind == Declaration::Kind::Variable && declaration.head.mentions({"const", "constexpr"}))
        defineConstants(declaration.tokens);
      if (!declaration.body || declaration.kind != Declaration::Kind::Function) continue;
      const Tokens body = *declaration.body;
      if (isInHeader) define(declaration.name, body);
      for (size_t at = 0; at < body.size() && !isInHeader; ++at) {
        if (body[at] == "constexpr" && body[at - 1] != "if") defineConstants(body.slice(at));
      }
    }
  }

  /// Those that mention the name itself.
  void addLines(const std::string& name, LineRange within, std::set<int>& lines) const {
    const auto found = lines_.find(name);
    if (found == lines_.end()) return;
    for (const int line : found->second) {
      if (within.contains(line) && !dead_.contains(line)) lines.insert(line);
    }
  }

  std::set<std::string> withDerived(const std::string& name) const {
    std::set<std::string> all{name};
    for (std::vector<std::string> waiting{name}; !waiting.empty();) {
      const auto found = derived_.find(waiting.back());
      waiting.pop_back();
      if (found == derived_.end()) continue;
      std::ranges::copy_if(found->second, std::back_inserter(waiting),
                           [&](const std::string& other) { return all.insert(other).second; });
    }
    return all;
  }

  bool isDead(int line) const { return dead_.contains(line); }

 private:
  void define(std::string_view name, Tokens from) {
    for (size_t at = 0; at < from.size(); ++at) {
      if (std::string used = nameAt(from, at); !used.empty()) derived_[std::move(used)].emplace(name);
    }
  }

  void defineConstants(Tokens statement) {
    for (const Declarator& constant : readDeclarators(statement.slice(0, statement.find({";"}))))
      define(constant.name, constant.initialiser);
  }

  std::unordered_map<std::string, std::set<int>> lines_;
  std::unordered_map<std::string, std::set<std::string>> derived_;
  std::set<int> dead_;
};

std::set<int> linesThatMention(const Axis& axis, const Manifest& manifest, const std::vector<ArgumentSpec>& arguments,
                               const NameUses& uses, const Outline& outline) {
  std::set<int> lines;
  const auto add = [&](const std::string& name, const std::vector<LineRange>& places) {
    for (const std::string& derived : uses.withDerived(name)) {
      for (const LineRange place : places) uses.addLines(derived, place, lines);
    }
  };
  const std::vector everywhere{LineRange{.first = 1, .last = INT32_MAX}};
  const std::string& id = axis.knob.id;
  if (axis.kind != Axis::Kind::Knob) {
    const std::string variable = axis.kind == Axis::Kind::Block ? "blockDim" : "gridDim";
    add(variable + id.substr(id.find('.')), outline.kernelCode);
    add(variable, outline.kernelCode);
  }
  for (const auto* names : {&manifest.defines, &manifest.constants}) {
    for (const auto& [name, expression] : *names) {
      if (usesAxis(expression, axis)) add(name, everywhere);
    }
  }
  bool isParameter = false;
  for (const ArgumentSpec& argument : arguments) {
    const auto* scalar = std::get_if<ScalarSpec>(&argument.value);
    if (scalar == nullptr || (argument.name != id && !usesAxis(scalar->expression, axis))) continue;
    isParameter = isParameter || argument.name == id;
    const size_t member = argument.name.rfind('.');
    uses.addLines(argument.name.substr(member == std::string::npos ? 0 : member), outline.kernel, lines);
  }
  if (manifest.isFile() && axis.kind == Axis::Kind::Knob && !isParameter) {
    const bool isOfTemplate = std::ranges::count(manifest.file().templateArguments, id) > 0;
    add(id, isOfTemplate ? std::vector{outline.kernel} : everywhere);
  }
  return lines;
}

/// A rung may have arguments of its own.
const std::vector<ArgumentSpec>& argumentsOfSource(const Manifest& manifest, const std::string& fileName) {
  for (const Rung& rung : manifest.ladder) {
    if (rung.source.name == fileName || (rung.general && rung.general->name == fileName)) return rung.arguments;
  }
  return manifest.arguments;
}

void addTakenBranches(const std::vector<Branch>& branches, const NameUses& uses, std::set<int>& lines) {
  std::set<size_t> groups;
  for (const Branch& branch : branches) {
    const auto next = lines.lower_bound(branch.condition.first);
    if (next != lines.end() && branch.condition.contains(*next)) groups.insert(branch.group);
  }
  for (const Branch& branch : branches) {
    if (!branch.isTaken || !groups.contains(branch.group)) continue;
    for (int line = branch.body.first; line <= branch.body.last; ++line) {
      if (!uses.isDead(line)) lines.insert(line);
    }
  }
}

}  // namespace

std::map<std::string, std::set<int>> findAxisLines(const Manifest& manifest, const Unit& unit, Tokens written,
                                                   const Outline& outline, const std::vector<Branch>& branches) {
  const NameUses uses(unit, written, branches);
  const std::vector<ArgumentSpec>& arguments = argumentsOfSource(manifest, unit.program().fileName);
  std::map<std::string, std::set<int>> all;
  for (const Axis& axis : axesOf(manifest)) {
    std::set<int>& lines = all[axis.knob.id] = linesThatMention(axis, manifest, arguments, uses, outline);
    addTakenBranches(branches, uses, lines);
  }
  return all;
}

}  // namespace warpdial::source
