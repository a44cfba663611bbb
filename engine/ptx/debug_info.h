// What a debug build says of its source: the types, the scopes, and where each variable is kept.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

namespace warpdial::ptx {

/// A type of the source, with its typedefs and qualifiers taken off.
struct DataType {
  /// The numbers come first.
  enum class Kind : uint8_t { Bool, Signed, Unsigned, Float, Half, Bfloat, Pointer, Reference, Array, Struct, Void };

  struct Member {
    std::string name{};  ///< Empty for a base class or an anonymous union, whose members count as the struct's own.
    const DataType* type = nullptr;
    uint64_t offset = 0;
    unsigned firstBit = 0;  ///< Of a bit-field, from the lowest.
    unsigned bits = 0;      ///< 0 for any other member.
  };

  Kind kind = Kind::Void;
  std::string name{};
  uint64_t bytes = 0;
  const DataType* target = nullptr;  ///< What a pointer or a reference leads to, or an array holds.
  uint64_t count = 0;                ///< An array's elements; 0 where the source does not say.
  std::vector<Member> members{};
  std::map<int64_t, std::string> enumerators{};

  bool isNumber() const { return kind < Kind::Pointer; }
  bool isInteger() const { return kind < Kind::Float; }
  /// Whether it fits one register.
  bool isScalar() const { return kind < Kind::Array; }
};

/// Some instructions of a function in a row, by their indices.
struct CodeRange {
  size_t begin = 0;
  size_t end = 0;

  bool holds(size_t instruction) const { return instruction >= begin && instruction < end; }
};

struct Storage {
  enum class Kind : uint8_t {
    None,
    Memory,     ///< At `offset` in the PTX's variable or parameter `name`.
    Register,   ///< Always in the register `name`.
    Constant,   ///< `bytes`.
    Scattered,  ///< In `pieces`, as the compiler leaves it. Such a variable is then gathered in a register of its own.
  };
  /// From its start on, the variable is in that register, or else has those bits.
  struct Piece {
    CodeRange range{};
    std::string name{};
    uint64_t bits = 0;
  };

  Kind kind = Kind::None;
  std::string name{};
  uint64_t offset = 0;
  std::vector<std::byte> bytes{};
  std::vector<Piece> pieces{};
  /// For a register: another that is 1 if the variable has been set since its scope was last entered.
  std::string flag{};
};

struct SourceVariable {
  std::string name{};  ///< With its namespaces, outside a function.
  const DataType* type = nullptr;
  int line = 0;
  bool isParameter = false;
  bool isShared = false;
  bool isOnStack = false;  ///< In the thread's local memory.
  bool isInKernelsFile = false;
  Storage storage{};
};

/// A function's body, a call that was inlined into it, or a pair of braces.
struct Scope {
  CodeRange range{};
  bool isFunction = false;
  size_t parent = 0;             ///< The outermost is its own parent.
  bool isInKernelsFile = false;  ///< Only the lines of that file are shown.
  int callLine = 0;              ///< For a call that was inlined from a line of that file.
  std::string linkageName{};     ///< Of the function that it is part of in the source.
  std::vector<SourceVariable> variables{};
};

struct FunctionScopes {
  std::vector<Scope> scopes{};  ///< Each comes before those inside it.
  size_t prologueEnd = 0;       ///< Before this instruction, the parameters are still where the caller put them.
};

struct DebugInfo {
  DebugInfo() = default;
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;
  ~DebugInfo() = default;

  std::deque<DataType> types;
  std::map<std::string, const DataType*, std::less<>> typesByName;
  std::map<std::string, FunctionScopes, std::less<>> functions;  ///< By their names in the PTX.
  std::vector<SourceVariable> globals;
};

}  // namespace warpdial::ptx
