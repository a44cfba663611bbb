#include "engine/experiment/tensor_map_argument.h"

#include <fmt/ranges.h>

#include <cmath>

#include "engine/base/error.h"
#include "engine/experiment/argument_text.h"

namespace warpdial {
namespace {

constexpr std::string_view kMapOpening = "tensormap(";
constexpr std::string_view kMapUsage = "tensormap(BUFFER, dims=[COLUMNS, ROWS], box=[COLUMNS, ROWS], swizzle=128)";
constexpr std::array<std::string_view, 6> kMapLists{"dims", "box", "strides", "steps", "lower", "upper"};
constexpr std::array<std::string_view, 6> kMapValues{"swizzle", "type", "fill", "interleave", "promotion", "offset"};
constexpr unsigned kRankOfMissingMap = 200;

void addMapOption(std::string_view part, TensorMapSpec& spec) {
  const size_t equals = part.find('=');
  const std::string key(trim(part.substr(0, equals)));
  const bool takesList = std::ranges::count(kMapLists, key) > 0;
  if (equals == std::string_view::npos || (!takesList && std::ranges::count(kMapValues, key) == 0))
    fail("'{:.60}' is no option of a tensor map; use {}= or {}=", part, fmt::join(kMapLists, "=, "),
         fmt::join(kMapValues, "=, "));
  const std::string_view value = trim(part.substr(equals + 1));
  const bool isList = value.starts_with('[') && value.ends_with(']');
  if (isList != takesList) fail("write {0}={1}, not {0}={2:.60}", key, takesList ? "[A, B, …]" : "VALUE", value);
  std::vector<std::string> items{std::string(value)};
  if (isList) items = splitOutsideBrackets(value.substr(1, value.size() - 2));
  if (std::ranges::any_of(items, &std::string::empty)) fail("{}= lacks a value", key);
  if (!spec.options.emplace(key, std::move(items)).second) fail("{}= is given twice", key);
}

TensorMap::Type tensorTypeOf(ElementType type) {
  using enum TensorMap::Type;
  constexpr std::array kTypes{U8, U16, U32, U64, U8, U16, I32, I64, F16, BF16, F32, F64};
  return kTypes[static_cast<size_t>(type)];
}

class MapEvaluator {
 public:
  MapEvaluator(const TensorMapSpec& spec, Scope& scope) : spec_(spec), scope_(scope) {}

  /// Its address is the offset in the tensor's buffer.
  TensorMap evaluate(const Buffer& tensor) {
    TensorMap map{.type = tensorTypeOf(tensor.rule.type), .isIm2col = has("lower") || has("upper")};
    if (has("type")) {
      const auto type = kTensorTypeNames.find(wordOf("type"));
      if (!type) fail("'{:.40}' is no type of a tensor map; use {}", wordOf("type"), kTensorTypeNames.list());
      map.type = *type;
    }
    const size_t rank = spec_.options.at("dims").size();
    if (rank > TensorMap::kMaxRank) fail("dims= has {} numbers, over the limit of {}", rank, TensorMap::kMaxRank);
    map.rank = static_cast<unsigned>(rank);
    read("dims", std::span(map.extents).first(rank));
    read("box", std::span(map.box).first(map.isIm2col ? 2 : rank));
    read("steps", std::span(map.elementStrides).first(rank));
    read("lower", std::span(map.lowerCorner).first(std::max<size_t>(rank, 3) - 2));
    read("upper", std::span(map.upperCorner).first(std::max<size_t>(rank, 3) - 2));
    read("interleave", std::span(&map.interleaveBytes, 1));
    read("promotion", std::span(&map.promotionBytes, 1));
    read("offset", std::span(&map.address, 1));
    uint8_t swizzle = 0;
    read("swizzle", std::span(&swizzle, 1));
    map.swizzle = static_cast<TileSwizzle>(swizzle);
    map.fillsWithNan = has("fill") && wordOf("fill") == "nan";
    if (has("fill") && !map.fillsWithNan && wordOf("fill") != "zeros" && wordOf("fill") != "zero")
      fail("fill= must be zeros or nan, not '{:.40}'", wordOf("fill"));
    setStrides(map);
    if (const std::string why = whyIllegal(map); !why.empty()) fail("CUDA would refuse this tensor map: {}", why);
    checkFit(map, tensor);
    return map;
  }

 private:
  bool has(std::string_view key) const { return spec_.options.contains(key); }
  const std::string& wordOf(const std::string& key) const { return spec_.options.at(key).front(); }

  /// Leaves the numbers as they are if the option is not given.
  template <typename Number>
  void read(const std::string& key, std::span<Number> numbers) {
    if (!has(key)) return;
    const std::vector<std::string>& items = spec_.options.at(key);
    if (items.size() != numbers.size())
      fail("{}= needs {} here, not {}", key, counted(numbers.size(), "number"), items.size());
    for (size_t i = 0; i < items.size(); ++i) {
      const double value = scope_.evaluate(items[i]);
      if (value != std::floor(value) || std::abs(value) > 0x1p60 || !std::in_range<Number>(static_cast<int64_t>(value)))
        fail("{}= cannot hold {}", key, value);
      numbers[i] = static_cast<Number>(value);
    }
  }

  static uint64_t bytesOfUnit(const TensorMap& map) { return std::max(map.interleaveBytes, elementBytesOf(map.type)); }

  /// With none given, the tensor has no gaps.
  void setStrides(TensorMap& map) {
    auto bytes = static_cast<double>(bytesOfUnit(map));
    for (unsigned axis = 1; axis < map.rank; ++axis) {
      bytes = std::min(bytes * static_cast<double>(map.extents[axis - 1]), 0x1p60);
      map.strides[axis - 1] = static_cast<uint64_t>(bytes);
    }
    read("strides", std::span(map.strides).first(map.rank - 1));
  }

  static void checkFit(const TensorMap& map, const Buffer& tensor) {
    double end = static_cast<double>(map.address) + static_cast<double>(map.extents[0] * bytesOfUnit(map));
    for (unsigned axis = 1; axis < map.rank; ++axis)
      end += static_cast<double>(map.extents[axis] - 1) * static_cast<double>(map.strides[axis - 1]);
    if (!tensor.grows && end > static_cast<double>(tensor.bytes()))
      fail("the tensor reaches over {:.0f} bytes, but '{}' has {}", end, tensor.name, tensor.bytes());
  }

  const TensorMapSpec& spec_;
  Scope& scope_;
};

}  // namespace

bool isMissingTensorMap(const TensorMap& map) {
  return map.rank == kRankOfMissingMap && map.box[0] == 1 && map.extents[0] == 1;
}

std::string howToGiveTensorMap(std::string_view name) {
  return fmt::format(
      "Describe it and its data on the Launch page, or as in --arg 'a=f16[256*256]:normal' "
      "--arg '{0}=tensormap(a, dims=[256, 256], box=[64, 128], swizzle=128)'; or run the whole program with "
      "'warpdial exec'",
      name);
}

bool isTensorMapText(std::string_view text) { return trim(text).starts_with(kMapOpening); }

TensorMapSpec parseTensorMap(std::string_view text) {
  text = trim(text);
  if (text == kMissingTensorMap) return {};
  if (!text.ends_with(')')) fail("write {}", kMapUsage);
  const std::vector<std::string> parts =
      splitOutsideBrackets(text.substr(kMapOpening.size(), text.size() - kMapOpening.size() - 1));
  TensorMapSpec spec{.buffer = parts.front()};
  for (const std::string& part : std::span(parts).subspan(1)) addMapOption(part, spec);
  if (spec.buffer.empty() || !spec.options.contains("dims") || !spec.options.contains("box"))
    fail("write {}", kMapUsage);
  return spec;
}

Buffer tensorMapBuffer(const std::string& name, const TensorMapSpec& spec, Scope& scope, const Experiment& experiment) {
  TensorMap map{.rank = kRankOfMissingMap};
  BufferOffset tensor{.buffer = experiment.buffers.size()};
  if (!spec.buffer.empty()) {
    tensor.buffer = experiment.bufferIndex(spec.buffer);
    if (tensorMapIn(experiment.buffers[tensor.buffer])) fail("'{}' is a tensor map, and not a buffer", spec.buffer);
    map = MapEvaluator(spec, scope).evaluate(experiment.buffers[tensor.buffer]);
    tensor.offset = static_cast<int64_t>(std::exchange(map.address, 0));
  }
  const TensorMapBytes bytes = encodeTensorMap(map);
  return {.name = name,
          .rule = {.type = ElementType::U8, .fill = Fill::Zeros, .count = bytes.size()},
          .contents = makeBlob(std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size())),
          .readOnly = true,
          .pointers = {{.at = 0, .target = tensor}}};
}

std::optional<TensorMap> tensorMapIn(const Buffer& buffer) {
  if (!buffer.contents || buffer.contents->bytes.size() != TensorMap::kBytes || buffer.pointers.empty())
    return std::nullopt;
  const auto bytes = std::as_bytes(std::span(buffer.contents->bytes)).first<TensorMap::kBytes>();
  if (!isMarkedTensorMap(bytes)) return std::nullopt;
  return decodeTensorMap(bytes);
}

std::string spellTensorMap(const TensorMap& map, const Buffer& holder, const Experiment& experiment) {
  if (isMissingTensorMap(map)) return std::string(kMissingTensorMap);
  const BufferOffset tensor = holder.pointers.front().target;
  std::string text = fmt::format("{}{}", kMapOpening, experiment.buffers[tensor.buffer].name);
  const auto addList = [&](std::string_view key, const auto& numbers, size_t count) {
    if (count > 0) text += fmt::format(", {}=[{}]", key, fmt::join(std::span(numbers).first(count), ", "));
  };
  addList("dims", map.extents, map.rank);
  addList("box", map.box, map.isIm2col ? 2 : map.rank);
  addList("strides", map.strides, map.rank - 1);
  addList("steps", map.elementStrides, map.rank);
  addList("lower", map.lowerCorner, map.isIm2col ? map.rank - 2 : 0);
  addList("upper", map.upperCorner, map.isIm2col ? map.rank - 2 : 0);
  return text + fmt::format(", swizzle={}, type={}, fill={}, interleave={}, promotion={}, offset={})",
                            static_cast<unsigned>(map.swizzle), kTensorTypeNames[map.type],
                            map.fillsWithNan ? "nan" : "zeros", map.interleaveBytes, map.promotionBytes, tensor.offset);
}

}  // namespace warpdial
