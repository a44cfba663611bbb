#include "engine/experiment/surface_argument.h"

#include "engine/base/error.h"

namespace warpdial {
namespace {

constexpr std::string_view kLayeredWord = "layered";

/// What CUDA allows on every GPU that it supports.
std::array<uint64_t, 3> largestSurface(size_t givenSides, bool isLayered) {
  if (isLayered) return {32768, 32768, 2048};
  if (givenSides == 0) return {32768, 1, 1};
  if (givenSides == 1) return {131072, 65536, 1};
  return {16384, 16384, 16384};
}

/// An array has no channels of 64 bits or of bf16, but a surface only moves bytes.
void setTexelType(TextureLayout& layout, ElementType type) {
  layout.type = type;
  if (type == ElementType::BF16) layout.type = ElementType::U16;
  if (elementBytes(type) != 8) return;
  layout.type = type == ElementType::I64 ? ElementType::I32 : ElementType::U32;
  layout.channels = 2;
}

}  // namespace

std::optional<TextureSpec> parseSurface(const std::string& name, std::string_view text) {
  constexpr std::string_view kStart = "surface(";
  if (!text.starts_with(kStart)) return std::nullopt;
  text.remove_prefix(kStart.size());
  std::vector<std::string> parts(1);
  int depth = 0;  // A side is an expression, which may have commas of its own.
  for (const char c : text.substr(0, text.size() - 1)) {
    depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    if (c == ',' && depth == 0) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  for (std::string& part : parts) part = std::string(trim(part));
  const bool isLayered = parts.size() > 2 && parts.back() == kLayeredWord;
  if (!text.ends_with(')') || parts.size() > (isLayered ? 4U : 3U) || std::ranges::count(parts, "") > 0) {
    fail(
        "argument '{}': write surface(BUFFER), surface(BUFFER, WIDTH) or surface(BUFFER, WIDTH, HEIGHT), and add "
        "\", layered\" to the last two for layers",
        name);
  }
  return TextureSpec{.buffer = parts[0], .isSurface = true, .surfaceShape = {parts.begin() + 1, parts.end()}};
}

TextureValue evaluateSurface(const std::string& name, const TextureSpec& spec, Scope& scope,
                             const Experiment& experiment) {
  const size_t buffer = experiment.bufferIndex(spec.buffer);
  const FillRule& rule = experiment.buffers[buffer].rule;
  const bool isLayered = spec.surfaceShape.size() > 1 && spec.surfaceShape.back() == kLayeredWord;
  const size_t givenSides = spec.surfaceShape.size() - (isLayered ? 1 : 0);

  std::array<uint64_t, 3> sides{1, 1, 1};
  uint64_t left = rule.count;
  for (size_t axis = 0; axis < givenSides; ++axis) {
    sides[axis] = scope.count(spec.surfaceShape[axis], "a surface's side");
    if (sides[axis] == 0 || left % sides[axis] != 0) {
      fail("argument '{}': the {} of '{}' do not make whole {} of {}", name, counted(rule.count, "element"),
           spec.buffer, axis == 0 ? "rows" : "slices", axis == 0 ? grouped(sides[0]) : counted(sides[1], "row"));
    }
    left /= sides[axis];
  }
  sides[isLayered ? 2 : givenSides] = left;

  TextureLayout layout{.shape = isLayered ? TextureLayout::Shape::Layered : TextureLayout::Shape::Plain,
                       .rowBytes = sides[0] * elementBytes(rule.type),
                       .isSurface = true,
                       .isOneRow = givenSides == (isLayered ? 1U : 0U)};
  setTexelType(layout, rule.type);
  const std::array<uint64_t, 3> most = largestSurface(givenSides, isLayered);
  for (size_t axis = 0; axis < sides.size(); ++axis) {
    if (sides[axis] == 0 || sides[axis] > most[axis]) {
      fail("argument '{}': the surface is {} {}, and must be from 1 to {}", name, grouped(sides[axis]),
           std::array{"wide", "high", "deep"}[axis], grouped(most[axis]));
    }
    layout.extent[axis] = static_cast<uint32_t>(sides[axis]);
  }
  return {.buffer = buffer, .layout = layout};
}

}  // namespace warpdial
