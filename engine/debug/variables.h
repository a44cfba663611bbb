// The values of a stepped block in the source's own terms: its variables, and expressions over them.
#pragma once

#include <variant>

#include "engine/debug/stepper.h"

namespace warpdial::debug {

/// Why a thread has no value to show.
enum class Absence : uint8_t { OutOfScope, NotYetSet, Finished, OutOfBounds, NotKept, Undefined };

struct Value {
  struct Pointer {
    uint64_t address = 0;
    std::string target;  ///< "&in[16]", where it points into a known array.
  };
  /// The elements of an array, which have no names, or the members of a struct.
  struct Parts {
    std::vector<std::string> names;
    std::vector<Value> values;
    uint64_t omitted = 0;  ///< Further elements of a long array. One that threads share is whole only if one is asked.
  };

  std::variant<Absence, bool, int64_t, uint64_t, float, double, Pointer, Parts> held = Absence::OutOfScope;
  std::string label{};  ///< What `text` gives in place of the number: an enumerator, or "97 'a'".

  bool isAbsent() const { return std::holds_alternative<Absence>(held); }
  /// "28", "{x = 1, y = 2.5}", or "not set yet". A long array is cut short.
  std::string text() const;
};

struct VariableName {
  std::string name;
  int line = 0;  ///< Of its declaration.
  bool isParameter = false;
  bool isShared = false;
};

/// Reads the stepper at whatever moment it stands.
class Variables {
 public:
  /// Where the kernel is no debug build, there are only its parameters, its arrays and names such as threadIdx.
  explicit Variables(const Stepper& stepper);
  Variables(const Variables&) = delete;
  Variables& operator=(const Variables&) = delete;
  ~Variables();

  /// Those of the function that the thread is in, in the order of their declarations.
  std::vector<VariableName> inScope(unsigned thread) const;
  /// For each of the threads, the value of an expression such as `t`, `p.x` or `s[t + gap]`. Fails, with the cause, for
  /// one that cannot be read, or that has a name which the kernel has nowhere.
  std::vector<Value> evaluate(const std::string& expression, std::span<const unsigned> threads) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace warpdial::debug
