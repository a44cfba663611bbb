#include "engine/source/types.h"

#include "engine/source/torch_types.h"

namespace warpdial::source {
namespace {

using Maybe = std::optional<TypeInfo>;
using enum ElementType;

constexpr int kMaxTypeSteps = 2000;
constexpr int kMaxTypeDepth = 24;
constexpr uint64_t kMaxBytes = uint64_t{1} << 40;

std::optional<ElementType> namedNumber(std::string_view name) {
  static const std::map<std::string_view, ElementType> kNames{
      {"float", F32},        {"double", F64},    {"half", F16},     {"__half", F16},       {"__nv_bfloat16", BF16},
      {"nv_bfloat16", BF16}, {"bool", U8},       {"char", I8},      {"uchar", U8},         {"short", I16},
      {"ushort", U16},       {"int", I32},       {"uint", U32},     {"long", I64},         {"ulong", U64},
      {"longlong", I64},     {"ulonglong", U64}, {"int8_t", I8},    {"uint8_t", U8},       {"int16_t", I16},
      {"uint16_t", U16},     {"int32_t", I32},   {"uint32_t", U32}, {"int64_t", I64},      {"uint64_t", U64},
      {"size_t", U64},       {"ptrdiff_t", I64}, {"clock_t", I64},  {"__nv_fp8_e4m3", U8}, {"__nv_fp8_e5m2", U8}};
  const auto found = kNames.find(name);
  if (found == kNames.end()) return std::nullopt;
  return found->second;
}

/// A type that is spelled with `unsigned`, `signed`, `long` or `short`.
ElementType modifiedNumber(Tokens words) {
  if (words.mentions({"double"})) return F64;
  const bool isUnsigned = words.mentions({"unsigned"});
  if (words.mentions({"char"})) return isUnsigned ? U8 : I8;
  if (words.mentions({"short"})) return isUnsigned ? U16 : I16;
  if (words.mentions({"long"})) return isUnsigned ? U64 : I64;
  return isUnsigned ? U32 : I32;
}

void addMember(TypeInfo& whole, std::string name, const TypeInfo& part, bool overlaps) {
  uint64_t offset = 0;
  if (!overlaps) offset = roundUp(whole.bytes, part.alignment);
  if (whole.members.empty() || (whole.element < F16 && part.element >= F16)) whole.element = part.element;
  whole.members.push_back({.name = std::move(name), .offset = offset, .type = std::make_shared<const TypeInfo>(part)});
  whole.bytes = std::max(whole.bytes, offset + part.bytes);
  whole.alignment = std::max(whole.alignment, part.alignment);
  whole.holdsPointers = whole.holdsPointers || part.holdsPointers;
}

/// float4, half2, dim3 and their like.
Maybe vectorType(std::string_view name) {
  static const std::map<std::string_view, std::string_view> kOthers{{"dim3", "uint3"},
                                                                    {"cuComplex", "float2"},
                                                                    {"cuFloatComplex", "float2"},
                                                                    {"cufftComplex", "float2"},
                                                                    {"cuDoubleComplex", "double2"}};
  if (const auto other = kOthers.find(name); other != kOthers.end()) name = other->second;
  const auto number = namedNumber(name.substr(0, name.size() - 1));
  if (!number || name.back() < '1' || name.back() > '4') return std::nullopt;
  TypeInfo type;
  for (int i = 0; i < name.back() - '0'; ++i) addMember(type, std::string(1, "xyzw"[i]), numberType(*number), false);
  if (name.back() != '3') type.alignment = std::min<uint64_t>(type.bytes, 16);
  return type;
}

/// A word of a declaration that has no bearing on the layout of its type.
bool isQualifier(const Token& token) {
  return token.isOneOf({"const", "volatile", "struct", "class", "enum", "union", "typename", "typedef"}) ||
         token.isOneOf(
             {"static", "extern", "constexpr", "inline", "mutable", "__restrict__", "__restrict", "restrict"}) ||
         token.isOneOf({"__shared__", "__constant__", "__device__", "__grid_constant__"});
}

class Resolver {
 public:
  Resolver(const Unit& unit, Tokens context) : unit_(unit), context_(context) {}

  Maybe type(Tokens tokens, const TemplateValues& values, int depth) {
    if (++steps_ > kMaxTypeSteps || depth > kMaxTypeDepth) return std::nullopt;
    std::vector<Token> words;
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at].isOneOf({"__align__", "alignas", "__attribute__"})) {
        at = tokens.closing(at + 1);
      } else if (!isQualifier(tokens[at])) {
        words.push_back(tokens[at]);
      }
    }
    const Tokens plain = words;
    if (plain.back().isOneOf({"*", "&"}) || plain.find({"("}) < plain.size()) {
      TypeInfo pointer{.bytes = 8, .alignment = 8, .isPointer = true, .element = U64, .holdsPointers = true};
      // A struct may point to its own kind.
      if (depth >= 4) return pointer;
      const Maybe target = type(plain.slice(0, std::min(plain.size() - 1, plain.find({"("}))), values, depth + 1);
      if (target) pointer.target = std::make_shared<const TypeInfo>(*target);
      return pointer;
    }
    if (plain.find({"<"}) == plain.size() && plain.mentions({"unsigned", "signed", "long", "short"}))
      return numberType(modifiedNumber(plain));
    if (plain[plain.size() - 2] == "::") {
      if (Maybe member = memberType(plain, values, depth)) return member;
    }
    const size_t angle = plain.find({"<"});
    return named(plain[angle - 1].text, plain.slice(angle), values, depth);
  }

  Maybe variable(const Declarator& declarator, const TemplateValues& values, int depth) {
    Maybe result = type(declarator.type, values, depth);
    for (const Tokens extent : declarator.extents) {
      std::optional<int64_t> count = 0;
      if (!extent.empty()) count = value(extent, values, depth + 1);
      if (!result || !count || *count < 0 || (*count > 0 && result->bytes > kMaxBytes / *count)) return std::nullopt;
      result = TypeInfo{.bytes = result->bytes * *count,
                        .alignment = result->alignment,
                        .element = result->element,
                        .holdsPointers = result->holdsPointers};
    }
    return result;
  }

  std::optional<int64_t> value(Tokens expression, const TemplateValues& values, int depth) {
    if (++steps_ > kMaxTypeSteps || depth > kMaxTypeDepth) return std::nullopt;
    const auto valueOf = [&](Tokens name) -> MaybeFormula {
      if (!name[0].isName() || name[1] == "[") return std::nullopt;
      const auto found = namedValue(name[0].text, values, depth + 1);
      if (!found) return std::nullopt;
      return Formula::number(static_cast<double>(*found));
    };
    const auto sizeOf = [&](Tokens tokens) -> std::optional<uint64_t> {
      const Maybe found = type(tokens, values, depth + 1);
      if (!found) return std::nullopt;
      return found->bytes;
    };
    const MaybeFormula formula = readFormula(expression, {.value = valueOf, .sizeOf = sizeOf});
    if (formula && std::abs(formula->value) < 0x1p62) return static_cast<int64_t>(formula->value);
    return std::nullopt;
  }

 private:
  std::optional<int64_t> namedValue(std::string_view name, const TemplateValues& values, int depth) {
    if (const auto own = values.find(name); own != values.end()) return value(tokenise(own->second), {}, depth);
    if (const auto changed = unit_.program().constants.find(std::string(name));
        changed != unit_.program().constants.end())
      return parseInteger(changed->second);
    if (name == "warpSize") return kWarpSize;
    std::vector<Tokens> places{context_};
    for (const Declaration* declaration : unit_.named(name)) places.push_back(declaration->tokens);
    for (const Tokens place : places) {
      for (size_t at = 0; at < place.size(); ++at) {
        if (place[at] == name && place[at + 1] == "=")
          return value(place.slice(at + 2, place.find({";", ","}, at)), values, depth);
      }
    }
    return std::nullopt;
  }

  Maybe named(std::string_view name, Tokens arguments, const TemplateValues& values, int depth) {
    if (name.empty()) return std::nullopt;
    if (const auto own = values.find(name); own != values.end()) return type(tokenise(own->second), {}, depth + 1);
    if (Maybe found = torchType(name, arguments, values, depth)) return found;
    for (const Declaration* declaration : unit_.named(name)) {
      TemplateValues inner = templateValues(*declaration, arguments.spelled());
      for (auto& [parameter, text] : inner) {
        if (values.contains(text)) text = values.at(text);
      }
      if (declaration->kind == Declaration::Kind::Type) return composite(*declaration, inner, depth + 1);
      if (declaration->kind != Declaration::Kind::Alias) continue;
      if (declaration->head[2] == "=") return type(declaration->head.slice(3), inner, depth + 1);
      for (const Declarator& alias : readDeclarators(declaration->head)) {
        if (alias.name == name && declaration->head[0] == "typedef" && Tokens(alias.type).back() != name)
          return variable(alias, {}, depth + 1);
      }
    }
    if (name == "cudaTextureObject_t" || name == "CUtexObject" || (name == "texture" && !arguments.empty()))
      return TypeInfo{.bytes = 8, .alignment = 8, .number = U64, .isTexture = true};
    if (name == "cudaSurfaceObject_t" || name == "CUsurfObject")
      return TypeInfo{.bytes = 8, .alignment = 8, .number = U64, .isTexture = true, .isSurface = true};
    if (name == "CUtensorMap" || name == "CUtensorMap_st")
      return TypeInfo{.bytes = 128, .alignment = 128, .isTensorMap = true};
    if (const auto number = namedNumber(name)) return numberType(*number);
    return vectorType(name);
  }

  /// Absent unless the name is PyTorch's, and no class of the program has it too.
  Maybe torchType(std::string_view name, Tokens arguments, const TemplateValues& values, int depth) {
    const auto& all = unit_.named(name);
    const auto standsIn = [&](const Declaration* one) { return unit_.isInStandIn(one->tokens[0]); };
    const auto isOwnClass = [&](const Declaration* one) {
      return one->kind == Declaration::Kind::Type && !standsIn(one);
    };
    if (std::ranges::none_of(all, standsIn) || std::ranges::any_of(all, isOwnClass)) return std::nullopt;
    return describeTorchType(name, arguments.inside(0).items(true),
                             {.type = [&](Tokens tokens) { return type(tokens, values, depth + 1); },
                              .value = [&](Tokens tokens) { return value(tokens, values, depth + 1); }});
  }

  static std::string substituted(Tokens tokens, const TemplateValues& values) {
    constexpr size_t kLongest = 1000;
    std::string text;
    for (const Token& token : tokens.slice(0, kLongest)) {
      std::string_view word = token.text;
      if (const auto value = values.find(word); value != values.end()) word = value->second;
      if (text.size() < kLongest) text.append(word).append(" ");
    }
    return text;
  }

  /// Adds the class's own `using` and `typedef` names to `values`.
  static TemplateValues withAliases(const Declaration& type, TemplateValues values) {
    for (const Declaration& member : splitDeclarations(type.body.value_or(Tokens()))) {
      const Tokens head = member.head;
      if (member.kind != Declaration::Kind::Alias || member.isTemplate) continue;
      if (head[2] == "=") values[std::string(member.name)] = substituted(head.slice(3), values);
      if (head[0] == "typedef" && head.back() == member.name)
        values[std::string(member.name)] = substituted(head.slice(1, head.size() - 1), values);
    }
    return values;
  }

  /// A type that is a member of a class, such as `Traits<float>::Element`.
  Maybe memberType(Tokens plain, const TemplateValues& values, int depth) {
    const std::string text = substituted(plain.slice(0, plain.size() - 2), values);
    const std::vector<Token> all = tokenise(text);
    const Tokens owner = all;
    const size_t angle = owner.find({"<"});
    if (plain.back() == "type") {
      if (Maybe found = torchType(owner[angle - 1].text, owner.slice(angle), {}, depth)) return found;
    }
    for (const Declaration* declaration : unit_.named(owner[angle - 1].text)) {
      const TemplateValues inner =
          withAliases(*declaration, templateValues(*declaration, owner.slice(angle).spelled()));
      const auto member = inner.find(plain.back().text);
      if (declaration->kind == Declaration::Kind::Type && member != inner.end())
        return type(tokenise(member->second), {}, depth + 1);
    }
    return std::nullopt;
  }

  Maybe composite(const Declaration& declaration, const TemplateValues& outer, int depth) {
    const TemplateValues values = withAliases(declaration, outer);
    const Tokens head = declaration.head;
    const Tokens base = head.slice(head.find({":"}) + 1);
    if (head.mentions({"enum"})) {
      if (base.empty()) return numberType(I32);
      return type(base, values, depth);
    }
    TypeInfo whole;
    if (!base.empty()) {
      const Tokens parent = base[0] == "public" ? base.slice(1) : base;
      whole = type(parent, values, depth).value_or(TypeInfo());
    }
    for (const Declaration& member : splitDeclarations(declaration.body.value_or(Tokens()))) {
      if (member.kind != Declaration::Kind::Variable || member.head.mentions({"static", "friend"})) continue;
      for (const Declarator& declarator : readDeclarators(member.head)) {
        const Maybe part = variable(declarator, values, depth);
        if (!part || whole.bytes > kMaxBytes) return std::nullopt;
        addMember(whole, std::string(declarator.name), *part, head.mentions({"union"}));
      }
    }
    if (const size_t at = head.find({"__align__", "alignas"}); at < head.size())
      whole.alignment = std::max<uint64_t>(
          whole.alignment, std::clamp<int64_t>(value(head.inside(at + 1), values, depth).value_or(1), 1, 4096));
    whole.bytes = roundUp(whole.bytes, whole.alignment);
    return whole;
  }

  const Unit& unit_;
  Tokens context_;
  int steps_ = 0;
};

}  // namespace

TypeInfo numberType(ElementType type) {
  return {.bytes = elementBytes(type), .alignment = elementBytes(type), .number = type, .element = type};
}

Maybe describeType(const Unit& unit, Tokens type, const TemplateValues& values) {
  return Resolver(unit, {}).type(type, values, 0);
}

Maybe describeVariable(const Unit& unit, const Declarator& variable, const TemplateValues& values) {
  return Resolver(unit, {}).variable(variable, values, 0);
}

std::optional<int64_t> constantValue(const Unit& unit, Tokens expression, const TemplateValues& values,
                                     Tokens context) {
  return Resolver(unit, context).value(expression, values, 0);
}

TemplateValues templateValues(const Declaration& declaration, std::string_view name) {
  const std::vector<Token> all = tokenise(name);
  const Tokens tokens = all;
  const auto arguments = tokens.inside(tokens.find({"<"})).items(true);
  const auto parameters = declaration.templateParameters.items(true);
  TemplateValues values;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const size_t equals = parameters[i].find({"="});
    Tokens argument = parameters[i].slice(equals + 1);  // The default.
    if (i < arguments.size()) argument = arguments[i];
    if (!argument.empty()) values[std::string(parameters[i][equals - 1].text)] = argument.spelled();
  }
  return values;
}

}  // namespace warpdial::source
