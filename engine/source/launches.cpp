#include "engine/source/launches.h"

#include "engine/base/geometry.h"
#include "engine/source/host_data.h"

#include <ranges>

namespace warpdial::source {
namespace {

constexpr int kMaxDepth = 32;
constexpr size_t kMaxSteps = 3000;
constexpr size_t kMostSites = 8;

std::string keyOf(Tokens name) {
  if (name.size() == 1 && name[0].constant != nullptr) return std::string(name[0].constant->name);
  return name.spelled();
}

/// Whether the statement at the end of these tokens is in a branch, going by its own head and that of each block round
/// it.
bool endsInBranch(Tokens tokens) {
  int depth = 0;
  bool inHead = true;
  for (size_t at = tokens.size(); at-- > 0;) {
    const Token& token = tokens[at];
    if (inHead && token.isOneOf({"if", "else", "switch"})) return true;
    if (token.isOneOf({";", "{", "}"})) inHead = token == "{" && depth == 0;
    depth = std::max(0, depth + int{token == "}"} - int{token == "{"});
  }
  return false;
}

/// The axis of `.x`, `.y` or `.z` in a name such as `block.y`.
std::optional<unsigned> axisOf(Tokens name) {
  if (name.size() != 3 || name[2].text.size() != 1) return std::nullopt;
  const size_t axis = kAxisNames.find(name[2].text);
  if (axis >= 3) return std::nullopt;
  return static_cast<unsigned>(axis);
}

/// Where the declaration of the variable or parameter at `at` starts, past any `const`.
size_t declarationStart(Tokens scope, size_t at) {
  const bool isParameter = scope.find({"{"}) > at;
  size_t start = at;
  while (start > 0 && !scope[start - 1].isOneOf({";", "{", "}", "("}) && !(isParameter && scope[start - 1] == ","))
    --start;
  if (scope[start] == "const") ++start;
  return start;
}

}  // namespace

Tokens bare(Tokens tokens) {
  for (int round = 0; round < kMaxDepth; ++round) {
    if (tokens[0] == "(" && tokens.closing(0) + 1 == tokens.size()) {
      tokens = tokens.inside(0);
    } else if (tokens[0] == "(") {
      tokens = tokens.slice(tokens.closing(0) + 1);
    } else if (tokens[0].text.ends_with("_cast") && tokens[1] == "<") {
      tokens = tokens.inside(tokens.closing(1) + 1);
    }
  }
  return tokens;
}

/// Bounds the search: variables may be set from each other, and functions may call each other.
struct HostReader::Step {
  explicit Step(HostReader& own) : reader(own), allowed(++own.depth_ <= kMaxDepth && ++own.steps_ <= kMaxSteps) {}
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  ~Step() { --reader.depth_; }

  HostReader& reader;
  bool allowed;
};

std::vector<LaunchSite> findLaunches(const Unit& unit, const Declaration& kernel) {
  const Tokens tokens = unit.tokens();
  std::vector<LaunchSite> launches;
  std::vector<LaunchSite> mentions;
  for (size_t at = 0; at < tokens.size() && launches.size() < kMostSites; ++at) {
    if (tokens[at] != kernel.name) continue;
    LaunchSite site;
    site.name = &tokens[at];
    size_t open = at + 1;
    if (tokens[open] == "<") {
      site.templateArguments = tokens.inside(open).items(true);
      open = tokens.closing(open) + 1;
    }
    const bool spaced = tokens[open] == "<<" && tokens[open + 1] == "<";
    if (tokens[open] != "<<<" && !spaced) {
      if (!site.templateArguments.empty() && mentions.size() < kMostSites) mentions.push_back(site);
      continue;
    }
    size_t close = open;
    while (tokens[close = tokens.find({">", ";"}, close + 1)] == ">" &&
           !(tokens[close + 1] == ">" && tokens[close + 2] == ">" && tokens[close + 3] == "(")) {
    }
    if (spaced) ++open;
    auto parts = tokens.slice(open + 1, close).items();
    parts.resize(3);
    std::tie(site.grid, site.block, site.sharedBytes) = std::tie(parts[0], parts[1], parts[2]);
    site.arguments = tokens.inside(close + 3).items(true);
    site.isConditional = endsInBranch(before(unit, tokens[at]));
    launches.push_back(site);
  }
  launches.insert(launches.end(), mentions.begin(), mentions.end());
  return launches;
}

void HostReader::bind(const std::string& name, Formula formula, std::optional<double> valueInFile) {
  bound_[name] = {.formula = std::move(formula), .valueInFile = valueInFile};
}

std::optional<double> HostReader::unboundValue(Tokens expression, std::string_view member) {
  HostReader unbound(*unit_);
  unbound.steps_ = unboundSteps_;
  MaybeFormula found;
  if (member.empty()) found = unbound.value(expression);
  if (member.size() == 2 && kAxisNames.find(member[1]) < 3)
    found = unbound.extent(expression, kAxisNames.find(member[1]));
  unboundSteps_ = unbound.steps_;
  if (!found) return std::nullopt;
  return found->value;
}

const HostReader::Binding* HostReader::bindingOf(Tokens name, std::string_view member) {
  const auto found = bound_.find(keyOf(name).append(member));
  if (found == bound_.end()) return nullptr;
  const Binding& binding = found->second;
  if (!binding.valueInFile || name[0].constant != nullptr) return &binding;
  if (unboundValue(name, member).value_or(*binding.valueInFile) != *binding.valueInFile) return nullptr;
  return &binding;
}

void HostReader::bind(Tokens expression, Formula formula, std::string_view member) {
  const Tokens name = bare(expression);
  const bool simple = (name.size() == 1 && (name[0].isName() || name[0].constant != nullptr)) ||
                      (name.size() == 3 && name[1].isOneOf({".", "->"}));
  const bool isProduct = std::ranges::all_of(expression, [](const Token& token) {
    return token.kind != Token::Kind::Punctuation || token.isOneOf({"*", "."});
  });
  if (simple) {
    bind(keyOf(name).append(member), std::move(formula), unboundValue(name, member));
  } else if (isProduct && expression.mentions({"*"}) && member.empty()) {
    products_.push_back({.factors = expression, .value = std::move(formula)});
  }
}

MaybeFormula HostReader::valueOfName(Tokens name) {
  if (const Binding* binding = bindingOf(name)) return binding->formula;
  if (!name[0].isName()) return std::nullopt;
  if (name.size() == 1) return variable(name[0], std::nullopt);
  if (name[1] == "[") return element(name);
  if (name.back() == "maxThreadsPerBlock") return Formula::number(1024);
  if (name.back() == "warpSize") return Formula::number(kWarpSize);
  if (const auto axis = axisOf(name)) return variable(name[0], axis);
  return value(memberValue(*unit_, name.slice(0, 1), name.slice(1).spelled()));
}

MaybeFormula HostReader::value(Tokens expression) {
  const Step step(*this);
  if (!step.allowed) return std::nullopt;
  const auto valueOf = [&](Tokens name) { return valueOfName(name); };
  const auto sizeOf = [&](Tokens type) -> std::optional<uint64_t> {
    std::string name;
    if (type[0] == "*") {
      name = typeOfVariable(type.slice(1)).value_or("");
    } else {
      name = typeName(type);
    }
    const auto info = describeType(*unit_, tokenise(name));
    if (!info) return std::nullopt;
    return info->bytes;
  };
  return readFormula(expression, {.value = valueOf,
                                  .call = [&](Tokens name, const auto& arguments) { return call(name, arguments); },
                                  .sizeOf = sizeOf,
                                  .products = products_});
}

/// The value of a call, where the function only returns an expression of its parameters.
MaybeFormula HostReader::call(Tokens name, const std::vector<MaybeFormula>& arguments) {
  for (const Declaration* function : unit_->named(name.back().text)) {
    const auto parameters = function->parameters.items(true);
    if (!function->body || (*function->body)[0] != "return" || parameters.size() != arguments.size()) continue;
    const auto outer = bound_;
    // An unknown argument is bound too, or the parameter would be looked up in another call of the function.
    for (size_t i = 0; i < parameters.size(); ++i)
      bound_[std::string(parameters[i].back().text)] = {.formula = arguments[i]};
    MaybeFormula result = value(function->body->slice(1, function->body->find({";"})));
    bound_ = outer;
    return result;
  }
  return std::nullopt;
}

/// The value of `sizes[1]`. Where the host loops over a list, as in `sizes[i]` or `for (int size : {64, 128})`, it
/// takes the middle element.
MaybeFormula HostReader::element(Tokens expression) {
  Tokens list;
  if (expression[0] == "{") list = expression.inside(0);
  Tokens scope;
  if (expression[0].isName()) scope = before(expression[0]);
  for (size_t at = 0; at < scope.size(); ++at) {
    if (scope[at] != expression[0].text) continue;
    size_t open = at + 1;
    if (scope[open] == "[") open = scope.closing(open) + 1;
    if (scope[open] == "=") ++open;
    if (scope[open] == "{") list = scope.inside(open);
  }
  const auto items = list.items();
  size_t chosen = items.size() / 2;
  if (expression.size() == 4 && expression[1] == "[") {
    if (const auto index = parseInteger(expression[2].text)) chosen = static_cast<size_t>(*index);
  }
  if (chosen >= items.size()) return std::nullopt;
  MaybeFormula found = value(items[chosen]);
  if (found) found->isSure = false;
  return found;
}

MaybeFormula HostReader::listed(Tokens list, std::optional<unsigned> axis) {
  const auto items = list.items();
  if (items.size() == 1) return valueOrExtent(items[0], axis);
  if (!axis) return std::nullopt;
  if (*axis >= items.size()) return Formula::number(1);
  return value(items[*axis]);
}

MaybeFormula HostReader::valueOrExtent(Tokens expression, std::optional<unsigned> axis) {
  if (axis) return extent(expression, *axis);
  return value(expression);
}

MaybeFormula HostReader::extent(Tokens expression, unsigned axis) {
  const Step step(*this);
  if (!step.allowed || expression.empty()) return std::nullopt;
  size_t open = 0;
  if (expression[0].isOneOf({"dim3", "make_uint3"})) open = 1;
  if ((open == 1 || expression[0] == "{") && expression.closing(open) + 1 == expression.size())
    return listed(expression.inside(open), axis);
  if (expression.size() == 1 && expression[0].isName() && bindingOf(expression) == nullptr)
    return variable(expression[0], axis);
  MaybeFormula whole = value(expression);
  if (whole && axis > 0) return Formula::number(1);
  return whole;
}

/// What a declaration gives with no `=`: `rest` starts at its list, or at the colon of a loop over a range.
MaybeFormula HostReader::constructed(Tokens rest, std::optional<unsigned> axis) {
  if (rest[0] != ":") return listed(rest.inside(0), axis);
  MaybeFormula found = element(rest.slice(1, rest.find({";"})));
  if (found && axis.value_or(0) > 0) return Formula::number(1);
  return found;
}

/// The last known value that the scope assigns to the name. In `int n = 256; n = atoi(argv[1]);` that is 256.
MaybeFormula HostReader::assigned(Tokens scope, std::string_view name, std::optional<unsigned> axis) {
  MaybeFormula result;
  bool changes = false;
  bool hidden = false;
  const std::vector<size_t> mentions = mentionsOf(scope, name);
  for (const size_t at : mentions | std::views::reverse) {
    const bool member = axis && scope[at + 1] == "." && scope[at + 2] == kAxisNames.substr(*axis, 1);
    const size_t next = at + (member ? 3 : 1);
    const bool declared = declarationAt(scope, at).has_value();
    MaybeFormula found;
    if (scope[next] == "=") {
      const size_t end = scope.find({";", ","}, next);
      const Tokens right = scope.slice(next + 1, end);
      if (end < scope.size()) found = member ? value(right) : valueOrExtent(right, axis);
      hidden = hidden || !found;
    } else if (declared && scope[next].isOneOf({"(", "{", ":"})) {
      found = constructed(scope.slice(next), axis);
    } else if (scope[at - 1] == "dim3" && scope[next] == ";" && !result && !hidden) {
      found = Formula::number(1);
    }
    changes = changes || (result && found) || isModifiedAt(*unit_, scope, at, next);
    if (!result) result = found;
  }
  // A zero only holds the place of a value that is set later, in a way that cannot be told.
  if (result && result->isFixed && result->value == 0 && hidden) return std::nullopt;
  if (result && changes) result->isSure = false;
  return result;
}

MaybeFormula HostReader::variable(const Token& name, std::optional<unsigned> axis) {
  const Step step(*this);
  if (!step.allowed) return std::nullopt;
  if (axis) {
    const std::string member{'.', kAxisNames[*axis]};
    if (const Binding* binding = bindingOf(std::span(&name, 1), member)) return binding->formula;
  }
  const Tokens scope = before(name);
  if (scope.back() == "::") return global(name, axis);
  const std::vector<size_t> mentions = mentionsOf(scope, name.text);
  const Declaration* around = unit_->around(name);
  const bool isPassed = !passedFor(*unit_, name).empty();
  size_t bodyStart = 0;
  if (isPassed && around->body)
    bodyStart = scope.size() - std::min<size_t>(scope.size(), &name - std::to_address(around->body->begin()));
  if (MaybeFormula own = assigned(scope.slice(bodyStart), name.text, axis)) return own;
  const bool isDeclared = !mentions.empty() && declarationAt(scope, mentions[0]);
  if (isDeclared && mentions[0] >= bodyStart) return std::nullopt;
  MaybeFormula found = isPassed ? parameter(name, axis) : global(name, axis);
  const auto changes = [&](size_t at) {
    return at >= bodyStart && (scope[at + 1] == "=" || isModifiedAt(*unit_, scope, at, at + 1));
  };
  if (found && std::ranges::any_of(mentions, changes)) found->isSure = false;
  return found;
}

/// What the first caller passes. Another caller's value may not belong with the first one's other arguments.
MaybeFormula HostReader::parameter(const Token& name, std::optional<unsigned> axis) {
  bool isSure = !isOverloaded(*unit_, unit_->around(name)->name);
  for (const Tokens argument : passedFor(*unit_, name)) {
    if (MaybeFormula found = valueOrExtent(argument, axis)) {
      found->isSure = found->isSure && isSure;
      return found;
    }
    isSure = false;
  }
  return std::nullopt;
}

/// Where several namespaces have the name, and give it different values, it cannot be told which is meant.
MaybeFormula HostReader::global(const Token& name, std::optional<unsigned> axis) {
  MaybeFormula first;
  for (const Declaration* declaration : unit_->named(name.text)) {
    if (declaration->kind == Declaration::Kind::Function) continue;
    const MaybeFormula found = assigned(declaration->tokens, name.text, axis);
    if (first && found && found->value != first->value) first->isSure = false;
    if (!first) first = found;
  }
  return first;
}

MaybeFormula HostReader::allocatedBytes(Tokens pointer) {
  const Step step(*this);
  const Tokens name = bare(pointer);
  if (!step.allowed || name.size() != 1 || !name[0].isName()) return std::nullopt;
  const Tokens scope = before(name[0]);
  const std::vector<size_t> mentions = mentionsOf(scope, name[0].text);
  const auto isOwn = [&](const Token& token) { return std::ranges::binary_search(mentions, &token - &scope[0]); };
  for (size_t at = scope.size(); at-- > 0;) {
    if (isOwn(scope[at]) && scope[at + 1].isOneOf({"=", "+="}) && !scope[at + 2].isOneOf({"0", "NULL", "nullptr"}))
      return std::nullopt;
    if (!scope[at].isOneOf({"cudaMalloc", "cudaMallocManaged", "cudaMallocHost", "cudaMallocAsync", "cudaHostAlloc"}))
      continue;
    const auto items = scope.inside(at + 1).items(true);
    if (items.size() >= 2 && bare(items[0]).size() == 2 && isOwn(bare(items[0]).back())) return value(items[1]);
  }
  for (const Tokens argument : passedFor(*unit_, name[0])) {
    MaybeFormula found = allocatedBytes(argument);
    if (!found) continue;
    // That caller may take a branch that does not lead to this launch.
    found->isSure = false;
    return found;
  }
  return std::nullopt;
}

std::string HostReader::typeName(Tokens type) {
  const Step step(*this);
  if (!step.allowed) return type.spelled();
  if (type[0] == "decltype") return typeOfVariable(type.inside(1)).value_or(type.spelled());
  if (type.size() > 1) {
    std::deque<std::string> texts;
    std::vector<Token> parts(type.begin(), type.end());
    for (size_t at = 0; at < type.size(); ++at) {
      if (type[at].isName() && type[at - 1] != "::")
        parts[at].text = texts.emplace_back(partOfType(type.slice(at, at + 1)));
    }
    return Tokens(parts).spelled();
  }
  if (!type[0].isName()) return type.spelled();
  const Tokens scope = before(type[0]);
  for (size_t at = scope.size(); at-- > 0;) {
    if (scope[at] == type[0].text && scope[at - 1] == "using")
      return typeName(scope.slice(at + 2, scope.find({";"}, at)));
    if (scope[at] == type[0].text && scope[at - 2] == "typedef") return typeName(scope.slice(at - 1, at));
  }
  const auto passed = passedFor(*unit_, type[0]);
  if (!passed.empty()) return typeName(passed.front());
  return deducedType(type[0]).value_or(type.spelled());
}

std::string HostReader::partOfType(Tokens name) {
  const Declaration* function = unit_->around(name[0]);
  std::vector<Tokens> parameters;
  if (function != nullptr) parameters = function->templateParameters.items(true);
  const auto parameter =
      std::ranges::find_if(parameters, [&](Tokens one) { return one[one.find({"="}) - 1] == name[0].text; });
  const bool open = parameter != parameters.end();
  if (!open && !unit_->named(name[0].text).empty()) return name.spelled();
  if (!name[0].isOneOf({"true", "false"})) {
    if (const MaybeFormula number = value(name)) return Formula::number(number->value).text;
  }
  std::string text = typeName(name);
  const std::vector<Token> tokens = tokenise(text);
  const bool known = tokens.size() > 1 || !unit_->named(text).empty() || describeType(*unit_, tokens);
  if (open && !known && guess_) return guess_(parameter->slice(0, parameter->find({"="})));
  return text;
}

std::optional<std::string> HostReader::deducedType(const Token& name) {
  const Declaration* function = unit_->around(name);
  if (function == nullptr || !function->templateParameters.mentions({name.text})) return std::nullopt;
  for (const Tokens parameter : function->parameters.items(true)) {
    if (!parameter.mentions({name.text}) || parameter.mentions({"<", "::"})) continue;
    for (const Tokens argument : passedFor(*unit_, parameter[parameter.find({"=", "["}) - 1])) {
      if (auto type = typeOfVariable(argument)) return type;
    }
  }
  return std::nullopt;
}

std::optional<std::string> HostReader::typeOfVariable(Tokens variable) {
  // `v.data()`, whatever is around it, points to the elements of the container v.
  const auto data = std::ranges::find_if(variable, [](const Token& token) { return token == "data"; });
  const auto member = static_cast<size_t>(data - variable.begin());
  const bool isContainer = member >= 2 && variable[member - 1] == "." && variable[member + 1] == "(";
  Tokens name = bare(variable);
  if (isContainer) name = variable.slice(member - 2, member - 1);
  if (name.size() != 1) return std::nullopt;
  const Tokens scope = before(name[0]);
  for (size_t at = 0; at < scope.size(); ++at) {
    if (scope[at] != name[0].text) continue;
    const size_t start = declarationStart(scope, at);
    const size_t angle = scope.find({"<"}, start);
    if (isContainer) {
      if (angle >= at) return std::nullopt;
      const auto arguments = scope.inside(angle).items(true);
      if (arguments.empty()) return std::nullopt;
      return typeName(arguments[0]);
    }

    size_t after = start;
    if (angle < at) after = scope.closing(angle);
    Tokens type = scope.slice(start, std::min(at, scope.find({"*", "&", ",", "="}, after)));
    if (scope[start + type.size()].isOneOf({",", "="})) type = type.slice(0, type.size() - 1);
    return typeName(type);
  }
  return std::nullopt;
}

}  // namespace warpdial::source
