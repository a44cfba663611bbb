// A parsed PTX module: names are resolved, but instructions have no meaning yet.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/base/geometry.h"
#include "engine/base/text.h"

namespace warpdial::ptx {

enum class Type : uint8_t {
  Pred,
  B8,
  B16,
  B32,
  B64,
  U8,
  U16,
  U32,
  U64,
  S8,
  S16,
  S32,
  S64,
  F16,
  BF16,
  F16x2,
  BF16x2,
  F32,
  F64
};
constexpr Names<Type, 19> kTypeNames{{"pred", "b8", "b16", "b32", "b64", "u8", "u16", "u32", "u64", "s8", "s16", "s32",
                                      "s64", "f16", "bf16", "f16x2", "bf16x2", "f32", "f64"}};

constexpr unsigned sizeOf(Type type) {
  constexpr std::array<uint8_t, 19> kBytes{1, 1, 2, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 4, 4, 8};
  return kBytes[static_cast<size_t>(type)];
}
constexpr bool isSigned(Type type) { return type >= Type::S8 && type <= Type::S64; }
constexpr bool isFloat(Type type) { return type >= Type::F16; }
constexpr bool isSmallFloat(Type type) { return type >= Type::F16 && type <= Type::BF16x2; }

enum class StateSpace : uint8_t { Global, Shared, Const, Local, Param };
constexpr Names<StateSpace, 5> kStateSpaceNames{{"global", "shared", "const", "local", "param"}};

struct Operand {
  enum class Kind : uint8_t {
    Register,
    Symbol,   ///< A variable, label, function or special register, plus `bits` as an offset.
    Integer,  ///< `bits`.
    Single,   ///< `bits` of a float.
    Double,   ///< `bits` of a double.
    Sink,     ///< `_`.
    Address,  ///< `[parts]`, plus `bits` as an offset.
    List,     ///< `{parts}` or `(parts)`.
    Pair,     ///< `parts[0]|parts[1]`.
  };

  Kind kind = Kind::Sink;
  std::string name;  ///< Unique within its function: names of inner scopes carry a suffix.
  uint64_t bits = 0;
  bool negated = false;
  std::vector<Operand> parts;
  std::string selector{};  ///< The "h1" of "%r1.h1": the part of a register that a video instruction takes.

  bool isLiteral() const { return kind == Kind::Integer || kind == Kind::Single || kind == Kind::Double; }

  /// A literal's bits, where a value of `type` is expected.
  uint64_t literalAs(Type type) const;
};

struct Instruction {
  std::string opcode;
  std::vector<std::string> modifiers;
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  int line = 0;        ///< In the user's file; 0 where the compiler gives none.
  int column = 0;      ///< Of that line, from 1; 0 where the compiler gives none.
  int ptxLine = 0;     ///< 0 for one that Warpdial has added to a debug build.
  uint64_t place = 0;  ///< Equal for the copies of one expression of the source; 0 where the compiler gives none.
  /// For a load or a store: the bytes that each lane moves in the machine code, if known. 0 where ptxas left none.
  std::optional<unsigned> machineBytes;

  std::string mnemonic() const;
  bool has(std::string_view modifier) const;
};

/// A place in an initialiser that holds the address of another variable.
struct Relocation {
  uint64_t offset = 0;
  std::string symbol;
  uint64_t addend = 0;
  bool generic = false;
};

struct Variable {
  std::string name;
  StateSpace space = StateSpace::Global;
  Type type = Type::B8;
  uint64_t alignment = 1;
  uint64_t bytes = 0;  ///< 0 for an array of no stated length: dynamic shared memory.
  bool isArray = false;
  bool isPointer = false;          ///< A parameter that is marked `.ptr`.
  std::vector<std::byte> initial;  ///< The bytes past its end are 0.
  std::vector<Relocation> relocations;
};

struct Function {
  std::string name;
  bool isEntry = false;
  std::vector<Variable> parameters;
  std::vector<Variable> results;
  std::vector<Variable> variables;
  std::vector<Instruction> instructions;
  std::map<std::string, size_t> labels;  ///< Indices into `instructions`, or one past the last.
  std::map<std::string, std::vector<Operand>> branchTargets;
  std::set<std::string> predicates;  ///< The registers of that type, less their numbers and scopes.
  std::optional<Dim3> maxBlock;
  std::optional<Dim3> requiredBlock;
  std::optional<Dim3> requiredCluster;       ///< From `__cluster_dims__`.
  std::optional<unsigned> maxClusterBlocks;  ///< From `__launch_bounds__`.
  bool needsCluster = false;                 ///< It must be launched with a cluster's size.
};

/// A line of a file that a `.loc` names.
struct SourceLine {
  std::string file;
  int line = 0;
};

struct Module {
  std::vector<Variable> variables;
  std::map<int, SourceLine> sourceLines;  ///< By Instruction::line, where that is the PTX's own line.
  std::vector<Function> functions;        ///< Only those with a body.

  const Function* findFunction(std::string_view name) const;
  /// The names that a function mentions, and those that they mention in turn.
  std::set<std::string> reachableFrom(const std::string& name) const;
  /// The functions whose address is taken.
  std::set<std::string> pointedToFunctions() const;
};

/// Lines are those of the source file called `mainFile`; code inlined from elsewhere gets the line of its call. With
/// no `mainFile`, they are the PTX's own.
Module parse(std::string_view text, std::string_view mainFile);

/// "tile", for the PTX name of a variable or function, however it is mangled.
std::string plainName(const std::string& name);

}  // namespace warpdial::ptx
