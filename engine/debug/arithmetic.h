// C's types, conversions and operators, as a GPU computes them.
#pragma once

#include "engine/debug/objects.h"

namespace warpdial::debug {

/// By a name such as "unsigned long long" or "uint8_t". Null for any other.
const ptx::DataType* builtInType(std::string_view name);
const ptx::DataType& typeOfElement(ElementType type);
/// Absent for all but numbers.
std::optional<ElementType> elementTypeOf(const ptx::DataType& type);

Object booleanObject(bool value);
Object realObject(const ptx::DataType& type, double value);

// These take loaded scalars that are present.
bool isTrue(const Object& scalar);
Object converted(const Object& scalar, const ptx::DataType& type);
/// The type that C brings two numbers to.
const ptx::DataType& commonType(const ptx::DataType& left, const ptx::DataType& right);
/// One of `+ - ~` and "abs". Fails where the operator does not take that type.
Object applyUnary(std::string_view operation, const Object& number);
/// An operator for numbers, or "min" or "max". What C leaves undefined, such as a division by 0, is absent.
Object applyBinary(std::string_view operation, const Object& left, const Object& right);

}  // namespace warpdial::debug
