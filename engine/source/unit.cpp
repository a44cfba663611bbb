#include "engine/source/unit.h"

#include <cmath>

#include "engine/source/formula.h"
#include "engine/source/texture_references.h"
#include "engine/source/torch_headers.h"

namespace warpdial::source {
namespace {

bool isInstantiation(const Declaration& declaration) { return declaration.head.slice(0, 2).mentions({"template"}); }

std::set<std::string_view> parameterNamesOf(const Declaration& declaration) {
  std::set<std::string_view> names;
  for (const Tokens parameter : declaration.parameters.items(true)) {
    for (const Declarator& own : readDeclarators(parameter)) names.insert(own.name);
  }
  return names;
}

/// The name after `.` or `->`. An arrow after a function's parameters may instead lead to its return type.
bool namesMember(Tokens tokens, size_t at) {
  if (tokens[at - 1] != "->") return tokens[at - 1] == ".";
  return !tokens[at - 2].isOneOf({")", "const", "noexcept", "mutable", "&", "&&"});
}

/// What one use of a macro expands to is compiled as a whole.
void addRestOfMacro(const std::vector<Declaration>& all, const Declaration* one,
                    std::vector<const Declaration*>& pending) {
  const auto adjoin = [](const Declaration* first, const Declaration* second) {
    return first->tokens.back().file == second->tokens[0].file && first->tokens.back().from == second->tokens[0].from;
  };
  if (one != &all.front() && adjoin(one - 1, one)) pending.push_back(one - 1);
  if (one != &all.back() && adjoin(one, one + 1)) pending.push_back(one + 1);
}

void addConstant(std::string_view name, Tokens spelling, std::vector<Constant>& constants) {
  if (spelling.mentions({"true", "false"})) return;
  const MaybeFormula value = readFormula(spelling);
  const bool plain = std::ranges::all_of(spelling, [](const Token& token) {
    return token.constant == nullptr && token.to - token.from == token.text.size();
  });
  if (value && plain && !value->isReal && std::abs(value->value) < 0x1p53)
    constants.push_back({.name = name, .value = static_cast<int64_t>(value->value), .spelling = spelling});
}

void addConstants(Tokens tokens, std::vector<Constant>& constants) {
  constexpr size_t kLongestStatement = 200;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (const Macro* macro = tokens[at].constant) {
      Constant constant{.name = macro->name, .value = macro->value.value_or(0)};
      if (macro->inFile) constant.spelling = macro->body;
      constants.push_back(constant);
    }
    if (tokens[at] == "enum" && tokens[at + 1] == "{") {
      for (const Tokens item : tokens.inside(at + 1).items()) addConstant(item[0].text, item.slice(2), constants);
    }
    if (!tokens[at].isOneOf({"const", "constexpr"}) || tokens[at - 1].isOneOf({"(", ",", "<", "constexpr"})) continue;
    const Tokens rest = tokens.slice(at, at + kLongestStatement);
    for (const Declarator& declarator : readDeclarators(rest.slice(0, rest.find({";"})))) {
      if (declarator.extents.empty() &&
          !Tokens(declarator.type).mentions({"float", "double", "*", "bool", "half", "T"}))
        addConstant(declarator.name, declarator.initialiser, constants);
    }
  }
}

}  // namespace

Unit::Unit(Program program, Target target) : program_(std::move(program)) {
  preprocess(program_, target, text_);
  declarations_ = splitDeclarations(text_.tokens);
  // Where the program and a stand-in share a name, the program's own comes first.
  for (const bool standsIn : {false, true}) {
    for (const Declaration& declaration : declarations_) {
      if (isInStandIn(declaration.tokens[0]) != standsIn) continue;
      for (const std::string_view name : declaration.names) byName_[name].push_back(&declaration);
    }
  }
  const Tokens all = tokens();
  for (size_t at = 0; at < all.size(); ++at) {
    if (!all[at].isOneOf({"decltype", "sizeof", "noexcept"}) || all[at + 1] != "(") continue;
    const Tokens operand = all.inside(at + 1);
    for (const Token& token : operand) askedForType_.insert(token.text);
    at += operand.size();
  }
}

const std::vector<const Declaration*>& Unit::named(std::string_view name) const {
  static const std::vector<const Declaration*> kNone;
  const auto found = byName_.find(name);
  if (found == byName_.end()) return kNone;
  return found->second;
}

const Declaration* Unit::around(const Token& token) const {
  const auto after = std::ranges::upper_bound(declarations_, &token, std::less(),
                                              [](const Declaration& declaration) { return &declaration.tokens[0]; });
  if (after == declarations_.begin() || std::less()(&std::prev(after)->tokens.back(), &token)) return nullptr;
  return &*std::prev(after);
}

bool Unit::isInStandIn(const Token& token) const { return isStandIn(text_.files[token.file]); }

bool Unit::usesStandIns() const { return std::ranges::any_of(text_.files, isStandIn); }

std::vector<const Declaration*> Unit::kernels() const {
  std::vector<const Declaration*> all;
  for (const Declaration& declaration : declarations_) {
    if (declaration.isKernel() && declaration.body) all.push_back(&declaration);
  }
  std::ranges::stable_partition(all, [](const Declaration* kernel) { return kernel->tokens[0].file == 0; });
  return all;
}

std::vector<const Declaration*> Unit::kernelsNamed(std::string_view name) const {
  std::vector<const Declaration*> all = kernels();
  const auto fullName = [](const Declaration* kernel) { return "::" + kernel->fullName(); };
  if (name.empty()) {
    if (!all.empty() && all.front()->tokens[0].file == 0)
      std::erase_if(all, [](const Declaration* kernel) { return kernel->tokens[0].file != 0; });
    const bool several =
        std::ranges::any_of(all, [&](const Declaration* kernel) { return fullName(kernel) != fullName(all.front()); });
    if (several) return {};
    return all;
  }
  const std::string wanted = "::" + std::string(trim(name.substr(0, name.find('<'))));
  const bool exact = std::ranges::any_of(all, [&](const Declaration* kernel) { return fullName(kernel) == wanted; });
  std::erase_if(all, [&](const Declaration* kernel) {
    if (exact) return fullName(kernel) != wanted;
    return !fullName(kernel).ends_with(wanted);
  });
  return all;
}

/// `numeric_limits<c10::Half>` is needed only with its type, which takes long to compile.
bool Unit::isLimitsOfStandIn(const Declaration& declaration) const {
  return declaration.name == "numeric_limits" && declaration.templateParameters.empty() &&
         isInStandIn(declaration.tokens[0]);
}

/// A function that is never defined can serve only in `decltype` or `sizeof`, where it needs no `__device__`.
bool Unit::isOnlyForItsType(const Declaration& function) const {
  if (function.body || !function.owner.empty() || function.head.find({"("}) <= 1) return false;
  const auto isDefined = [&](const Declaration* other) {
    return other->kind == Declaration::Kind::Function && other->body && other->scope == function.scope &&
           other->parameters.items(true).size() == function.parameters.items(true).size() && !other->isForDevice();
  };
  return std::ranges::none_of(named(function.name), isDefined) && askedForType_.contains(function.name);
}

/// Host code shares many names with device code, so a name alone does not make a declaration needed.
bool Unit::isWanted(const Declaration& declaration, const Token& next) const {
  if (declaration.kind == Declaration::Kind::Variable) {
    const bool plain = !declaration.head.mentions({"string", "vector", "new", "dim3"});
    return declaration.isForDevice() || declaresTexture(declaration) || (plain && declaration.head.mentions({"const"}));
  }
  if (declaration.kind != Declaration::Kind::Function)
    return declaration.kind != Declaration::Kind::UsingNamespace && !isLimitsOfStandIn(declaration);
  if (declaration.isKernel() || declaration.name == "operator" || isInstantiation(declaration)) return false;
  if (declaration.isForDevice()) return true;
  if (isOnlyForItsType(declaration)) return next.isOneOf({"(", "<"});
  // A function with no mark is taken to be for the device, if nothing else could be meant.
  const Token name{.text = declaration.name, .kind = Token::Kind::Name};
  return declaration.owner.empty() && next.isOneOf({"(", "<"}) &&
         !name.isOneOf({"main", "min", "max", "abs", "printf", "MIN", "MAX"}) && declaration.body &&
         declaration.head.find({"("}) > 1 && !declaration.tokens.mentions({"<<<"}) &&
         std::ranges::none_of(named(declaration.name), &Declaration::isForDevice);
}

/// Whether an operator or a member function is needed because its types are. Their uses cannot be found by name.
bool Unit::followsItsTypes(const Declaration& declaration, const std::set<const Declaration*>& needed) const {
  const auto isNeeded = [&](const Declaration* other) { return needed.contains(other); };
  if (isLimitsOfStandIn(declaration))
    return std::ranges::any_of(named(declaration.head[declaration.head.find({">"}) - 1].text), isNeeded);
  if (declaration.kind != Declaration::Kind::Function || !declaration.isForDevice()) return false;
  if (!declaration.owner.empty()) return std::ranges::any_of(named(declaration.owner), isNeeded);
  if (declaration.name != "operator") return false;
  return std::ranges::all_of(declaration.parameters, [&](const Token& token) {
    const auto& all = named(token.text);
    return std::ranges::count(all, Declaration::Kind::Type, &Declaration::kind) == 0 ||
           std::ranges::any_of(all, isNeeded);
  });
}

std::set<const Declaration*> Unit::neededBy(const std::vector<const Declaration*>& kernels) const {
  std::set<const Declaration*> needed;
  std::vector<const Declaration*> pending = kernels;
  std::set<std::pair<std::string_view, bool>> seen;
  const auto follow = [&](Tokens tokens, const std::set<std::string_view>& hidden = {}) {
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (hidden.contains(tokens[at].text) && tokens[at - 1] != "::") continue;
      if (!tokens[at].isName() || namesMember(tokens, at) ||
          !seen.emplace(tokens[at].text, tokens[at + 1].isOneOf({"(", "<"})).second)
        continue;
      std::ranges::copy_if(named(tokens[at].text), std::back_inserter(pending),
                           [&](const Declaration* other) { return isWanted(*other, tokens[at + 1]); });
    }
  };
  for (const Declaration* kernel : kernels) {
    std::ranges::copy_if(named(kernel->name), std::back_inserter(pending), [&](const Declaration* other) {
      return other->isKernel() && (other->isTemplate || !kernel->owner.empty()) && !other->body;
    });
  }
  const std::vector<Token> arguments = tokenise(program_.kernel);
  follow(Tokens(arguments).slice(Tokens(arguments).find({"<"})));
  while (!pending.empty()) {
    const Declaration* next = pending.back();
    pending.pop_back();
    if (needed.insert(next).second) {
      size_t from = 0;
      for (const Tokens member : hostMembersOf(*next)) {
        follow(next->tokens.slice(from, next->tokens.indexOf(member)));
        from = next->tokens.indexOf(member) + member.size();
      }
      follow(next->tokens.slice(from), parameterNamesOf(*next));
      addRestOfMacro(declarations_, next, pending);
    }
    if (!pending.empty()) continue;
    for (const Declaration& declaration : declarations_) {
      if (!needed.contains(&declaration) && followsItsTypes(declaration, needed)) pending.push_back(&declaration);
    }
  }
  return needed;
}

std::vector<Constant> Unit::constantsOf(const std::set<const Declaration*>& declarations) const {
  std::vector<Constant> all;
  for (const Declaration* declaration : declarations) addConstants(declaration->tokens, all);
  for (const Macro& macro : text_.macros) {
    if (text_.tested.contains(&macro) && macro.inFile)
      all.push_back({.name = macro.name, .value = macro.value.value_or(0), .spelling = macro.body});
  }
  // The numbers inside a library such as CUTLASS are not the program's to change, unless it names them.
  constexpr size_t kMostOwnFiles = 50;
  if (text_.files.size() > kMostOwnFiles) {
    std::set<uint16_t> ownFiles{0};
    for (const Declaration* declaration : declarations) {
      if (declaration->isKernel()) ownFiles.insert(declaration->tokens[0].file);
    }
    std::set<std::string_view> named;
    for (const Token& token : text_.tokens) {
      if (ownFiles.contains(token.file)) named.insert(token.constant != nullptr ? token.constant->name : token.text);
    }
    std::erase_if(all, [&](const Constant& constant) {
      return !ownFiles.contains(constant.spelling[0].file) && !named.contains(constant.name);
    });
  }
  std::set<std::pair<std::string_view, const Token*>> seen;
  std::erase_if(all, [&](const Constant& constant) {
    return constant.name.empty() || isInStandIn(constant.spelling[0]) ||
           !seen.emplace(constant.name, &constant.spelling[0]).second;
  });
  return all;
}

std::optional<size_t> Unit::offsetInSource(const Token& token) const {
  const char* start = program_.source.data();
  const bool inside =
      !std::less()(token.text.data(), start) && std::less()(token.text.data(), start + program_.source.size());
  if (!inside) return std::nullopt;
  return static_cast<size_t>(token.text.data() - start);
}

std::vector<Tokens> hostMembersOf(const Declaration& type) {
  std::vector<Tokens> members;
  if (type.kind != Declaration::Kind::Type || !type.body || type.head.mentions({"enum"})) return members;
  for (const Declaration& member : splitDeclarations(*type.body)) {
    // One with no marks and no body may have the marks on its definition.
    const bool harmless = !member.body &&
                          (member.parameters.empty() || member.tokens.mentions({"default", "delete"})) &&
                          member.head.size() <= 5 && !member.head.mentions({"std", "virtual"});
    const bool defaulted = harmless || (!member.body && member.tokens.mentions({"default", "delete"}));
    if (member.kind == Declaration::Kind::Function && !member.isForDevice() && !defaulted)
      members.push_back(member.tokens);
  }
  return members;
}

}  // namespace warpdial::source
