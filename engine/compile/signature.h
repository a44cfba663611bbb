// A kernel's name and parameters as its author wrote them. PTX keeps neither.
#pragma once

#include "engine/experiment/experiment.h"
#include "engine/ptx/module.h"

namespace warpdial {

namespace source {
class Unit;
struct Declaration;
}  // namespace source

/// A parameter, a member of one, or a variable that the host can set.
struct Parameter {
  enum class Kind : uint8_t { Pointer, Signed, Unsigned, Single, Double, Half, Bfloat, Aggregate };

  std::string name;  ///< Its position from 0, where the source gives no name. A member is "box.width".
  std::string type;  ///< For messages.
  Kind kind = Kind::Signed;
  uint64_t offset = 0;  ///< In the block of parameters, or in the variable.
  uint64_t bytes = 0;
  std::vector<Parameter> members{};  ///< Of a struct whose layout is known, with those of inner structs.
  bool isTexture = false;            ///< Or a surface.
  bool isTensorMap = false;          ///< It is a CUtensorMap, or points to one.
  bool isSurface = false;
  // Of what a pointer points to, or an array holds.
  ElementType element = ElementType::F32;
  uint64_t targetBytes = 4;
  bool readOnly = false;
  bool holdsPointers = false;
  bool holdsNumbers = false;  ///< It is known to hold nothing but `element`s.

  /// Its members, or else itself.
  std::span<const Parameter> leaves() const {
    if (members.empty()) return {this, 1};
    return members;
  }
};

/// "tiled<16>" for the mangled name of `void tiled<16>(float*)`.
std::string kernelName(const ptx::Function& entry);

/// Null where the unit has no definition with that name and that many parameters.
const source::Declaration* declarationOf(const ptx::Function& entry, const source::Unit& unit);

std::vector<Parameter> describeParameters(const ptx::Function& entry, const source::Unit& unit);
Parameter describeSymbol(const ptx::Variable& variable, const source::Unit& unit);

}  // namespace warpdial
