#include "engine/debug/arithmetic.h"

#include <cmath>

#include "engine/base/error.h"
#include "engine/base/small_float.h"

namespace warpdial::debug {
namespace {

using ptx::DataType;

const DataType& boolType() {
  static const DataType kBool{.kind = DataType::Kind::Bool, .name = "bool", .bytes = 1};
  return kBool;
}

const DataType& promoted(const DataType& type) {
  if (!type.isInteger()) return typeOfElement(type.bytes == 8 ? ElementType::F64 : ElementType::F32);
  const bool isSigned = type.kind == DataType::Kind::Signed;
  if (type.bytes == 8) return typeOfElement(isSigned ? ElementType::I64 : ElementType::U64);
  return typeOfElement(isSigned || type.bytes < 4 ? ElementType::I32 : ElementType::U32);
}

template <typename Number>
std::optional<bool> compare(std::string_view operation, Number a, Number b) {
  if (operation == "==") return a == b;
  if (operation == "!=") return a != b;
  if (operation == "<") return a < b;
  if (operation == "<=") return a <= b;
  if (operation == ">") return a > b;
  if (operation == ">=") return a >= b;
  return std::nullopt;
}

/// Rounding a double's result gives just what a float's arithmetic does, for these operators.
Object applyToReals(std::string_view operation, const DataType& type, double a, double b) {
  if (const auto holds = compare(operation, a, b)) return booleanObject(*holds);
  if (operation == "+") return realObject(type, a + b);
  if (operation == "-") return realObject(type, a - b);
  if (operation == "*") return realObject(type, a * b);
  if (operation == "/") return realObject(type, a / b);
  if (operation == "min") return realObject(type, std::fmin(a, b));
  if (operation == "max") return realObject(type, std::fmax(a, b));
  fail("'{}' takes whole numbers, and not a {}", operation, type.name);
}

/// An overflow wraps round, as it does on a GPU.
template <typename Whole>
Object applyToIntegers(std::string_view operation, const DataType& type, Whole a, Whole b) {
  const auto result = [&](auto bits) { return Object::scalar(type, static_cast<uint64_t>(bits)); };
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  if (operation == "+") return result(x + y);
  if (operation == "-") return result(x - y);
  if (operation == "*") return result(x * y);
  if (operation == "&") return result(x & y);
  if (operation == "|") return result(x | y);
  if (operation == "^") return result(x ^ y);
  if (const auto holds = compare(operation, a, b)) return booleanObject(*holds);
  if (operation == "min") return result(std::min(a, b));
  if (operation == "max") return result(std::max(a, b));
  const bool overflows = std::is_signed_v<Whole> && x == uint64_t{1} << 63 && y == ~uint64_t{0};
  if (b == 0 || overflows) return Object::absent(Absence::Undefined);
  return result(operation == "/" ? a / b : a % b);
}

Object shifted(std::string_view operation, const Object& left, uint64_t count) {
  const DataType& type = promoted(*left.type);
  if (count >= 8 * type.bytes) return Object::absent(Absence::Undefined);
  if (operation == "<<") return Object::scalar(type, left.bits << count);
  if (type.kind == DataType::Kind::Signed) return Object::scalar(type, static_cast<int64_t>(left.bits) >> count);
  return Object::scalar(type, left.bits >> count);
}

}  // namespace

const DataType& typeOfElement(ElementType type) {
  static const std::array<DataType, 12> kTypes{
      {{.kind = DataType::Kind::Unsigned, .name = "unsigned char", .bytes = 1},
       {.kind = DataType::Kind::Unsigned, .name = "unsigned short", .bytes = 2},
       {.kind = DataType::Kind::Unsigned, .name = "unsigned", .bytes = 4},
       {.kind = DataType::Kind::Unsigned, .name = "unsigned long", .bytes = 8},
       {.kind = DataType::Kind::Signed, .name = "signed char", .bytes = 1},
       {.kind = DataType::Kind::Signed, .name = "short", .bytes = 2},
       {.kind = DataType::Kind::Signed, .name = "int", .bytes = 4},
       {.kind = DataType::Kind::Signed, .name = "long", .bytes = 8},
       {.kind = DataType::Kind::Half, .name = "half", .bytes = 2},
       {.kind = DataType::Kind::Bfloat, .name = "bfloat16", .bytes = 2},
       {.kind = DataType::Kind::Float, .name = "float", .bytes = 4},
       {.kind = DataType::Kind::Float, .name = "double", .bytes = 8}}};
  return kTypes[static_cast<size_t>(type)];
}

std::optional<ElementType> elementTypeOf(const DataType& type) {
  if (type.kind == DataType::Kind::Bool) return ElementType::U8;
  for (size_t i = 0; i < kElementTypeNames.names.size(); ++i) {
    const DataType& candidate = typeOfElement(static_cast<ElementType>(i));
    if (candidate.kind == type.kind && candidate.bytes == type.bytes) return static_cast<ElementType>(i);
  }
  return std::nullopt;
}

const DataType* builtInType(std::string_view name) {
  using enum ElementType;
  static const std::map<std::string_view, ElementType> kNumbers{
      {"char", I8},       {"short", I16},    {"int", I32},      {"long", I64},         {"float", F32},
      {"double", F64},    {"half", F16},     {"__half", F16},   {"nv_bfloat16", BF16}, {"__nv_bfloat16", BF16},
      {"int8_t", I8},     {"int16_t", I16},  {"int32_t", I32},  {"int64_t", I64},      {"ptrdiff_t", I64},
      {"uint8_t", U8},    {"uint16_t", U16}, {"uint32_t", U32}, {"uint64_t", U64},     {"size_t", U64},
      {"uintptr_t", U64}, {"uint", U32},     {"signed", I32},   {"unsigned", U32}};
  static const DataType kVoid{.name = "void"};
  if (name == "bool") return &boolType();
  if (name == "void") return &kVoid;
  // Of several words, one gives the width, and `unsigned` may take the sign away.
  ElementType type = I32;
  bool isUnsigned = false;
  for (const std::string_view word : split(name, ' ')) {
    const auto found = kNumbers.find(word);
    if (found == kNumbers.end()) return nullptr;
    isUnsigned = isUnsigned || word == "unsigned";
    if (word != "int" && !word.ends_with("signed")) type = found->second;
  }
  if (isUnsigned && type < F16) type = static_cast<ElementType>(static_cast<unsigned>(type) % 4);
  return &typeOfElement(type);
}

Object booleanObject(bool value) { return Object::scalar(boolType(), static_cast<uint64_t>(value)); }

Object realObject(const DataType& type, double value) {
  if (type.kind == DataType::Kind::Half) return Object::scalar(type, kHalf.encode(value));
  if (type.kind == DataType::Kind::Bfloat) return Object::scalar(type, kBfloat.encode(value));
  if (type.bytes == sizeof(double)) return Object::scalar(type, std::bit_cast<uint64_t>(value));
  return Object::scalar(type, std::bit_cast<uint32_t>(static_cast<float>(value)));
}

bool isTrue(const Object& scalar) {
  if (scalar.type->isNumber()) return realOf(scalar) != 0;
  return scalar.bits != 0;
}

Object converted(const Object& scalar, const DataType& type) {
  const auto isReal = [](const DataType& one) { return one.isNumber() && !one.isInteger(); };
  if (type.kind == DataType::Kind::Bool) return booleanObject(isTrue(scalar));
  if (isReal(type)) return realObject(type, realOf(scalar));
  if (!isReal(*scalar.type)) {
    Object result = Object::scalar(type, scalar.bits);
    if (!type.isNumber()) result.bounds = scalar.bounds;
    return result;
  }
  const double whole = std::trunc(realOf(scalar));
  const bool isSigned = type.kind == DataType::Kind::Signed;
  const double limit = std::ldexp(1.0, static_cast<int>(8 * type.bytes) - static_cast<int>(isSigned));
  if (std::isnan(whole) || whole >= limit || whole < (isSigned ? -limit : 0)) return Object::absent(Absence::Undefined);
  if (isSigned) return Object::scalar(type, static_cast<int64_t>(whole));
  return Object::scalar(type, static_cast<uint64_t>(whole));
}

const DataType& commonType(const DataType& left, const DataType& right) {
  // CUDA's 16-bit floats have arithmetic of their own.
  if (left.kind == right.kind && (left.kind == DataType::Kind::Half || left.kind == DataType::Kind::Bfloat))
    return typeOfElement(left.kind == DataType::Kind::Half ? ElementType::F16 : ElementType::BF16);
  const auto rank = [](const DataType* type) {
    return std::tuple(!type->isInteger(), type->bytes, type->kind == DataType::Kind::Unsigned);
  };
  return *std::ranges::max(&promoted(left), &promoted(right), {}, rank);
}

Object applyUnary(std::string_view operation, const Object& number) {
  const DataType& type = promoted(*number.type);
  const double real = realOf(number);
  if (operation == "~" && !type.isInteger()) fail("'~' takes a whole number, and not a {}", type.name);
  if (operation == "~") return Object::scalar(type, ~number.bits);
  if (operation == "+" || (operation == "abs" && !std::signbit(real))) return converted(number, type);
  if (type.isInteger()) return Object::scalar(type, 0 - number.bits);
  return realObject(type, -real);
}

Object applyBinary(std::string_view operation, const Object& left, const Object& right) {
  const DataType& type = commonType(*left.type, *right.type);
  if (type.isInteger() && (operation == "<<" || operation == ">>")) return shifted(operation, left, right.bits);
  const Object a = converted(left, type);
  const Object b = converted(right, type);
  if (!type.isInteger()) return applyToReals(operation, type, realOf(a), realOf(b));
  if (type.kind == DataType::Kind::Unsigned) return applyToIntegers(operation, type, a.bits, b.bits);
  return applyToIntegers(operation, type, static_cast<int64_t>(a.bits), static_cast<int64_t>(b.bits));
}

}  // namespace warpdial::debug
