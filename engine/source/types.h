// The size and the members of the types that kernels take.
#pragma once

#include "engine/experiment/buffer.h"
#include "engine/source/formula.h"
#include "engine/source/unit.h"

namespace warpdial::source {

struct TypeInfo {
  struct Member {
    std::string name;
    uint64_t offset = 0;
    std::shared_ptr<const TypeInfo> type;
  };

  uint64_t bytes = 0;
  uint64_t alignment = 1;
  std::optional<ElementType> number{};  ///< For a number or an enum.
  bool isPointer = false;
  bool isTexture = false;  ///< Or a surface.
  bool isSurface = false;
  bool isTensorMap = false;
  std::vector<Member> members{};
  /// What a buffer of these is best filled with: the type of its first float, or else of its first number.
  ElementType element = ElementType::U8;
  bool holdsPointers = false;
  std::shared_ptr<const TypeInfo> target{};  ///< Of a pointer, if it is known.
};

TypeInfo numberType(ElementType type);

/// A template's arguments, as text, by the names of its parameters.
using TemplateValues = std::map<std::string, std::string, std::less<>>;

/// Absent for a type that is not one of C++, of CUDA or of the unit, or whose layout cannot be told.
std::optional<TypeInfo> describeType(const Unit& unit, Tokens type, const TemplateValues& values = {});
std::optional<TypeInfo> describeVariable(const Unit& unit, const Declarator& variable,
                                         const TemplateValues& values = {});

/// The value of an expression of macros, constants, template arguments and sizes. `context` is searched for constants
/// before the unit is.
std::optional<int64_t> constantValue(const Unit& unit, Tokens expression, const TemplateValues& values = {},
                                     Tokens context = {});

/// Pairs "<float, 16>" in `name` with the template's parameters.
TemplateValues templateValues(const Declaration& declaration, std::string_view name);

}  // namespace warpdial::source
