#include "engine/debug/variables.h"

#include "engine/base/error.h"
#include "engine/debug/arithmetic.h"
#include "engine/debug/plain_variables.h"
#include "engine/debug/source_constants.h"
#include "engine/debug/thread_data.h"

namespace warpdial::debug {
namespace {

using ptx::DataType;
using ptx::SourceVariable;

constexpr size_t kMostKeptExpressions = 512;

// How many numbers a value may have.
constexpr uint64_t kMostForOneThread = 1 << 18;
constexpr uint64_t kMostOfOwnArray = 1024;
constexpr uint64_t kMostOfCommonArray = 16;

const DataType& dim3Type() {
  static const DataType* side = &typeOfElement(ElementType::U32);
  static const DataType kDim3{.kind = DataType::Kind::Struct,
                              .name = "dim3",
                              .bytes = sizeof(Dim3),
                              .members = {{.name = "x", .type = side, .offset = offsetof(Dim3, x)},
                                          {.name = "y", .type = side, .offset = offsetof(Dim3, y)},
                                          {.name = "z", .type = side, .offset = offsetof(Dim3, z)}}};
  return kDim3;
}

Object dim3Object(const Dim3& value) {
  return {.type = &dim3Type(), .place = Object::Place::Bytes, .bytes = std::as_bytes(std::span(&value, 1))};
}

Object wholeNumber(int64_t value) {
  const bool fitsInt = value >= INT32_MIN && value <= INT32_MAX;
  return Object::scalar(typeOfElement(fitsInt ? ElementType::I32 : ElementType::I64), value);
}

/// The class of a member function or a lambda, where `variable` is its `this`.
const DataType* classOf(const SourceVariable* variable) {
  if (variable == nullptr || variable->type->kind != DataType::Kind::Pointer) return nullptr;
  return variable->type->target;
}

bool hasMember(const DataType* type, std::string_view name) {
  return type != nullptr && memberOf({.type = type}, name);
}

}  // namespace

class Variables::State {
 public:
  explicit State(const Stepper& stepper)
      : stepper_(stepper),
        kernel_(*stepper.plan().kernel),
        info_(kernel_.debugInfo ? kernel_.debugInfo : plainVariablesOf(kernel_)),
        names_(kernel_.module, *info_),
        arrays_(shapesOf(stepper.plan().job(), stepper.regions())),
        constants_(stepper.plan().job()),
        blockIndex_(stepper.plan().launch().grid.position(stepper.block())) {
    const Dim3 block = stepper.plan().launch().block;
    threadIndices_.reserve(block.count());
    for (uint64_t thread = 0; thread < block.count(); ++thread) threadIndices_.push_back(block.position(thread));
  }

  std::vector<VariableName> inScope(unsigned thread) const {
    const auto place = names_.placeOf(stepper_.framesOf(thread));
    if (!place) return {};
    std::vector<VariableName> all;
    const auto add = [&](const VariableName& one) {
      if (!one.name.empty() && !one.name.starts_with("__") &&
          std::ranges::count(all, one.name, &VariableName::name) == 0)
        all.push_back(one);
    };
    for (const ptx::Scope* scope : place->scopes()) {
      for (const SourceVariable& variable : scope->variables) {
        const DataType* closure = variable.name == "this" ? classOf(&variable) : nullptr;
        if (closure != nullptr && isLambda(*closure)) {
          for (const DataType::Member& captured : closure->members) add({.name = captured.name, .isParameter = true});
        } else if (variable.isParameter || variable.line <= place->line) {
          add(nameOf(variable));
        }
      }
    }
    for (const SourceVariable& variable : info_->globals) {
      if (variable.isShared && variable.isInKernelsFile && variable.line <= place->line) add(nameOf(variable));
    }
    std::ranges::stable_sort(all, {}, [](const VariableName& one) { return std::pair(!one.isParameter, one.line); });
    return all;
  }

  std::vector<Value> evaluate(const std::string& expression, std::span<const unsigned> threads) {
    const WatchNode& tree = treeOf(expression);
    std::vector<Value> values;
    values.reserve(threads.size());
    for (const unsigned thread : threads) {
      if (thread >= threadIndices_.size()) fail("the block has no thread {}", thread);
      const Context context(*this, thread);
      const Object object = evaluateWatch(tree, context, pointers_);
      const bool isCommon =
          object.place == Object::Place::Memory && trace::fromGeneric(object.bits).space != Space::Local;
      const uint64_t most = isCommon ? kMostOfCommonArray : kMostOfOwnArray;
      values.push_back(valueOf(object, context, threads.size() == 1 ? kMostForOneThread : most));
    }
    return values;
  }

 private:
  /// What a name stands for at one place.
  struct Meaning {
    const SourceVariable* variable = nullptr;
    bool isMember = false;  ///< `variable` is then `this`.
    bool isThreadIndex = false;
    Object fixed{};  ///< Where it is none of those.
  };

  class Context : public ThreadData {
   public:
    Context(State& state, unsigned thread)
        : ThreadData(state.stepper_, state.arrays_, thread, state.names_.placeOf(state.stepper_.framesOf(thread))),
          state_(&state) {}

    Object objectNamed(const std::string& name) const override {
      const Meaning& meaning = state_->meaningOf(name, place());
      if (meaning.isThreadIndex) return dim3Object(state_->threadIndices_[thread()]);
      if (meaning.variable == nullptr) return meaning.fixed;
      const Object object = objectOf(*meaning.variable);
      if (!meaning.isMember) return object;
      return memberOf(targetOf(object, *this), name).value_or(Object::absent(Absence::NotKept));
    }

   private:
    State* state_;
  };

  /// Its name is mangled, and ends as those of closures do.
  static bool isLambda(const DataType& type) {
    return type.name.starts_with("_Z") && type.name.find("Ul") != std::string::npos;
  }

  static VariableName nameOf(const SourceVariable& variable) {
    return {.name = variable.name,
            .line = variable.line,
            .isParameter = variable.isParameter,
            .isShared = variable.isShared};
  }

  const Meaning& meaningOf(const std::string& name, const std::optional<CodePlace>& place) {
    const ptx::Scope* scope = place ? &place->function->scopes[place->scope] : nullptr;
    auto& meanings = meanings_[{scope, place ? place->line : 0}];
    if (const auto known = meanings.find(name); known != meanings.end()) return known->second;
    const Meaning absent{.fixed = Object::absent(place ? Absence::OutOfScope : Absence::Finished)};
    return meanings[name] = lookUp(name, place).value_or(absent);
  }

  std::optional<Meaning> lookUp(const std::string& name, const std::optional<CodePlace>& place) {
    if (place) {
      if (const SourceVariable* local = NameLookup::findLocal(*place, name, false)) return Meaning{.variable = local};
      const SourceVariable* self = NameLookup::findLocal(*place, "this", false);
      if (hasMember(classOf(self), name)) return Meaning{.variable = self, .isMember = true};
      if (auto builtIn = lookUpBuiltIn(name)) return builtIn;
      if (auto argument = templateArgument(place->function->scopes[place->scope].linkageName, name)) return argument;
    }
    if (const SourceVariable* global = names_.findGlobal(name)) return Meaning{.variable = global};
    // Where a statement has several lines, its variable may be set at an earlier one than its own.
    if (const SourceVariable* later = place ? NameLookup::findLocal(*place, name, true) : nullptr)
      return Meaning{.variable = later};
    if (const SourceVariable* lasting = names_.findStatic(name)) return Meaning{.variable = lasting};
    if (!names_.localsNamed(name).empty()) return std::nullopt;
    if (auto builtIn = lookUpBuiltIn(name)) return builtIn;
    if (auto argument = templateArgument(kernel_.entryName, name)) return argument;
    return lookUpConstant(name);
  }

  std::optional<Meaning> lookUpBuiltIn(const std::string& name) const {
    const Launch& launch = stepper_.plan().launch();
    if (name == "threadIdx") return Meaning{.isThreadIndex = true};
    if (name == "blockIdx") return Meaning{.fixed = dim3Object(blockIndex_)};
    if (name == "blockDim") return Meaning{.fixed = dim3Object(launch.block)};
    if (name == "gridDim") return Meaning{.fixed = dim3Object(launch.grid)};
    if (name == "warpSize") return Meaning{.fixed = wholeNumber(kWarpSize)};
    return std::nullopt;
  }

  std::optional<Meaning> templateArgument(const std::string& function, const std::string& name) {
    const auto text = constants_.templateArgument(function, name);
    if (!text) return std::nullopt;
    if (*text == "true" || *text == "false") return Meaning{.fixed = booleanObject(*text == "true")};
    // The demangler writes "16", "16u", or "(Mode)1" for a type with no suffix.
    const std::string_view digits = std::string_view(*text).substr(text->rfind(')') + 1);
    const size_t suffix = digits.find_first_of("ul");
    const auto number = parseInteger(digits.substr(0, suffix));
    if (!number) return std::nullopt;
    if (suffix == std::string_view::npos) return Meaning{.fixed = wholeNumber(*number)};
    const std::string type =
        fmt::format("{} {}", digits[suffix] == 'u' ? "unsigned" : "signed", digits.ends_with('l') ? "long" : "int");
    return Meaning{.fixed = Object::scalar(*builtInType(type), *number)};
  }

  /// An enumerator, or another whole number that only the source has.
  std::optional<Meaning> lookUpConstant(const std::string& name) {
    const std::string_view last = std::string_view(name).substr(name.rfind(':') + 1);
    for (const DataType& type : info_->types) {
      if (last.size() != name.size() && !name.ends_with(fmt::format("{}::{}", type.name, last))) continue;
      for (const auto& [value, enumerator] : type.enumerators) {
        if (enumerator == last) return Meaning{.fixed = Object::scalar(type, value)};
      }
    }
    if (const auto number = constants_.wholeNumberNamed(name)) return Meaning{.fixed = wholeNumber(*number)};
    return std::nullopt;
  }

  bool isKnown(const std::string& name) {
    const auto isMemberOf = [&](const SourceVariable* self) { return hasMember(classOf(self), name); };
    if (!names_.localsNamed(name).empty() || std::ranges::any_of(names_.localsNamed("this"), isMemberOf) ||
        lookUp(name, std::nullopt))
      return true;
    for (const auto& [function, own] : info_->functions) {
      for (const ptx::Scope& scope : own.scopes) {
        if (scope.isFunction && scope.isInKernelsFile && templateArgument(scope.linkageName, name)) return true;
      }
    }
    return false;
  }

  void checkNames(const WatchNode& node) {
    for (const WatchNode& operand : node.operands) checkNames(operand);
    if (node.kind != WatchNode::Kind::Name || isKnown(node.text)) return;
    if (!kernel_.debugInfo) fail("only the kernel's parameters and arrays are known, and '{}' is neither", node.text);
    fail("the kernel has no variable '{}'", node.text);
  }

  const DataType* findType(std::string_view name) {
    if (!names_.localsNamed(name).empty() || names_.findGlobal(name) != nullptr) return nullptr;
    if (const DataType* type = builtInType(name)) return type;
    if (const auto own = info_->typesByName.find(name); own != info_->typesByName.end()) return own->second;
    const auto argument = constants_.templateArgument(kernel_.entryName, name);
    return argument ? builtInType(*argument) : nullptr;
  }

  WatchNode parse(const std::string& text) {
    WatchNode tree = parseWatch(
        text, [this](std::string_view name) { return findType(name); }, pointers_);
    checkNames(tree);
    return tree;
  }

  /// The source is read for its macros only if the expression makes no sense without them.
  std::variant<WatchNode, std::string> treeOrProblem(const std::string& expression) {
    try {
      try {
        return parse(expression);
      } catch (const Error&) {
        return parse(constants_.expandMacros(expression));
      }
    } catch (const Error& error) {
      return error.what();
    }
  }

  const WatchNode& treeOf(const std::string& expression) {
    if (trees_.size() > kMostKeptExpressions) trees_.clear();
    auto known = trees_.find(expression);
    if (known == trees_.end()) known = trees_.emplace(expression, treeOrProblem(expression)).first;
    if (const auto* problem = std::get_if<std::string>(&known->second)) throw Error(*problem);
    return std::get<WatchNode>(known->second);
  }

  const Stepper& stepper_;
  const CompiledKernel& kernel_;
  std::shared_ptr<const ptx::DebugInfo> info_;
  NameLookup names_;
  std::vector<ShapedArray> arrays_;
  SourceConstants constants_;
  PointerTypes pointers_;
  Dim3 blockIndex_;
  std::vector<Dim3> threadIndices_;
  std::map<std::string, std::variant<WatchNode, std::string>> trees_;
  std::map<std::pair<const ptx::Scope*, int>, std::map<std::string, Meaning>> meanings_;  ///< By scope and line.
};

Variables::Variables(const Stepper& stepper) : state_(std::make_unique<State>(stepper)) {}

Variables::~Variables() = default;

std::vector<VariableName> Variables::inScope(unsigned thread) const { return state_->inScope(thread); }

std::vector<Value> Variables::evaluate(const std::string& expression, std::span<const unsigned> threads) const {
  try {
    return state_->evaluate(expression, threads);
  } catch (const Error& error) {
    fail("cannot show '{}': {}", expression, error.what());
  }
}

}  // namespace warpdial::debug
