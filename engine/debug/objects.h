// A typed piece of a thread's data, and how its members, its elements and its value are had from it.
#pragma once

#include "engine/debug/variables.h"
#include "engine/ptx/debug_info.h"
#include "engine/trace/observer.h"

namespace warpdial::debug {

struct Object {
  enum class Place : uint8_t {
    Nowhere,  ///< See `absence`.
    Bits,     ///< A scalar that is `bits`. An integer is widened by its sign.
    Memory,   ///< At the generic address `bits`.
    Bytes,    ///< At the offset `bits` in `bytes`.
  };

  const ptx::DataType* type = nullptr;  ///< May be null only where it is nowhere.
  Place place = Place::Bits;
  uint64_t bits = 0;
  Absence absence = Absence::OutOfScope;
  std::span<const std::byte> bytes{};
  Bounds bounds{};  ///< Of the variable that it is part of. For a pointer, of the one that it was made from.
  const ptx::DataType::Member* bitField = nullptr;

  static Object absent(Absence why) { return {.place = Place::Nowhere, .absence = why}; }
  /// Keeps as many of the bits as the type has.
  static Object scalar(const ptx::DataType& scalarType, uint64_t value);

  bool isAbsent() const { return place == Place::Nowhere; }
  /// The part of that type, so many bytes in.
  Object part(const ptx::DataType& partType, uint64_t offset) const;
};

/// Memory as one thread sees it.
class ThreadMemory {
 public:
  virtual ~ThreadMemory() = default;
  /// Gives why not, where it cannot.
  virtual std::optional<Absence> read(uint64_t address, std::span<std::byte> out) const = 0;
  /// "&in[16]", or nothing.
  virtual std::string nameOf(uint64_t address) const = 0;
};

/// A scalar's bits, read from wherever it is.
Object loaded(const Object& scalar, const ThreadMemory& memory);
/// What a pointer or a reference leads to.
Object targetOf(const Object& pointer, const ThreadMemory& memory);
/// A reference stands for its target, and any other object for itself.
Object referent(const Object& object, const ThreadMemory& memory);
/// Absent where the struct has no member of that name.
std::optional<Object> memberOf(const Object& object, std::string_view name);

/// Of a loaded number.
double realOf(const Object& number);

/// It has about `mostElements` numbers at the most.
Value valueOf(const Object& object, const ThreadMemory& memory, uint64_t mostElements);

}  // namespace warpdial::debug
