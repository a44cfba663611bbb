#include "engine/source/torch_types.h"

#include <fmt/core.h>

namespace warpdial::source {
namespace {

using Maybe = std::optional<TypeInfo>;

/// A pointer, and then two arrays of `slots` indices, of which the first `rank` are in use.
TypeInfo tensorView(const Maybe& element, const TypeInfo& index, uint64_t rank, uint64_t slots) {
  TypeInfo pointer{.bytes = 8, .alignment = 8, .isPointer = true, .element = ElementType::U64, .holdsPointers = true};
  if (element) pointer.target = std::make_shared<const TypeInfo>(*element);
  TypeInfo view{.alignment = pointer.alignment, .element = pointer.element, .holdsPointers = true};
  view.members.push_back({.name = "data", .offset = 0, .type = std::make_shared<const TypeInfo>(pointer)});
  view.bytes = pointer.bytes;
  const auto indexType = std::make_shared<const TypeInfo>(index);
  for (const char* array : {"size", "stride"}) {
    for (uint64_t axis = 0; axis < rank; ++axis) {
      view.members.push_back(
          {.name = fmt::format("{}{}", array, axis), .offset = view.bytes + axis * index.bytes, .type = indexType});
    }
    view.bytes += slots * index.bytes;
  }
  return view;
}

Maybe accessor(std::string_view name, const std::vector<Tokens>& arguments, const ArgumentResolver& resolver) {
  constexpr int64_t kMostAxes = 64;
  if (arguments.size() < 2) return std::nullopt;
  Maybe index = numberType(name.ends_with("32") ? ElementType::I32 : ElementType::I64);
  if (arguments.size() > 3) index = resolver.type(arguments[3]);
  const int64_t rank = resolver.value(arguments[1]).value_or(0);
  if (!index || rank < 1 || rank > kMostAxes) return std::nullopt;
  return tensorView(resolver.type(arguments[0]), *index, rank, rank);
}

/// Its number of dimensions is a member, `dims`. Only the sizes and strides of the first few can be set.
Maybe tensorInfo(const std::vector<Tokens>& arguments, const ArgumentResolver& resolver) {
  constexpr uint64_t kSlots = 25;
  constexpr uint64_t kNamedAxes = 2;
  if (arguments.size() != 2) return std::nullopt;
  const Maybe index = resolver.type(arguments[1]);
  if (!index) return std::nullopt;
  TypeInfo view = tensorView(resolver.type(arguments[0]), *index, kNamedAxes, kSlots);
  view.members.push_back(
      {.name = "dims", .offset = view.bytes, .type = std::make_shared<const TypeInfo>(numberType(ElementType::I32))});
  view.bytes += view.alignment;
  return view;
}

/// `acc_type` widens integers and 16-bit floats, and `opmath_type` only the floats.
Maybe widened(Maybe type, bool widensIntegers) {
  if (!type || !type->number) return type;
  if (type->number == ElementType::F16 || type->number == ElementType::BF16) return numberType(ElementType::F32);
  if (widensIntegers && type->element < ElementType::F16) return numberType(ElementType::I64);
  return type;
}

}  // namespace

Maybe describeTorchType(std::string_view name, const std::vector<Tokens>& arguments, const ArgumentResolver& resolver) {
  if (name == "Half") return numberType(ElementType::F16);
  if (name == "BFloat16") return numberType(ElementType::BF16);
  if (arguments.empty()) return std::nullopt;
  if (name == "acc_type" || name == "AccumulateType") return widened(resolver.type(arguments[0]), true);
  if (name == "opmath_type" || name == "OpMathType") return widened(resolver.type(arguments[0]), false);
  if (name == "TensorInfo") return tensorInfo(arguments, resolver);
  if (name.find("PackedTensorAccessor") != std::string_view::npos) return accessor(name, arguments, resolver);
  return std::nullopt;
}

}  // namespace warpdial::source
