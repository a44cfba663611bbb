#include "engine/saved/pointer_json.h"

#include <bit>

namespace warpdial {
namespace {

constexpr Names<TextureLayout::Shape, 5> kShapeNames{{"linear", "plain", "layered", "cube", "layered-cube"}};
constexpr Names<TextureEdge, 4> kEdgeNames{{"wrap", "clamp", "mirror", "border"}};

Json textureJson(const TextureValue& texture) {
  Json json{{"width", texture.width}, {"linear", texture.linear}};
  if (!texture.layout) return json;
  const TextureLayout& layout = *texture.layout;
  json.update({{"shape", kShapeNames[layout.shape]},
               {"offset", layout.offset},
               {"type", kElementTypeNames[layout.type]},
               {"channels", layout.channels},
               {"extent", layout.extent},
               {"row_bytes", layout.rowBytes},
               {"normalised_coordinates", layout.normalisedCoordinates},
               {"normalised_values", layout.normalisedValues}});
  if (layout.isSurface) json["surface"] = true;
  if (layout.isOneRow) json["one_row"] = true;
  for (const TextureEdge edge : layout.edges) json["edges"].push_back(kEdgeNames[edge]);
  // As bits, since JSON has no infinity and no NaN.
  for (const float channel : layout.border) json["border_bits"].push_back(std::bit_cast<uint32_t>(channel));
  return json;
}

TextureLayout readLayout(const Field& field) {
  TextureLayout layout{.shape = field["shape"].choice(kShapeNames),
                       .offset = static_cast<uint64_t>(field["offset"].integer(0, kFarthestOffset)),
                       .type = field["type"].choice(kElementTypeNames),
                       .channels = static_cast<uint8_t>(field["channels"].integer(1, 4)),
                       .rowBytes = static_cast<uint64_t>(field["row_bytes"].integer(0, kFarthestOffset)),
                       .normalisedCoordinates = field.flag("normalised_coordinates"),
                       .normalisedValues = field.flag("normalised_values"),
                       .isSurface = field.flag("surface"),
                       .isOneRow = field.flag("one_row")};
  // Only plain memory can be empty. Any other texture has a texel to clamp or wrap to.
  const int64_t least = layout.shape == TextureLayout::Shape::Linear ? 0 : 1;
  std::ranges::transform(field["extent"].tuple(3), layout.extent.begin(),
                         [&](const Field& side) { return static_cast<uint32_t>(side.integer(least, INT32_MAX)); });
  std::ranges::transform(field["edges"].tuple(3), layout.edges.begin(),
                         [](const Field& edge) { return edge.choice(kEdgeNames); });
  std::ranges::transform(field["border_bits"].tuple(4), layout.border.begin(), [](const Field& bits) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits.integer(0, UINT32_MAX)));
  });
  return layout;
}

TextureValue readTexture(const Field& field, size_t buffer) {
  TextureValue texture{.buffer = buffer, .linear = field.flag("linear")};
  if (const auto width = field.find("width")) texture.width = static_cast<uint32_t>(width->integer(0, INT32_MAX));
  if (field.find("shape")) texture.layout = readLayout(field);
  return texture;
}

}  // namespace

Json offsetJson(BufferOffset place) { return {{"buffer", place.buffer}, {"offset", place.offset}}; }

BufferOffset readOffset(const Field& field) {
  BufferOffset place{.buffer = static_cast<size_t>(field["buffer"].integer(0, INT32_MAX))};
  if (const auto offset = field.find("offset")) place.offset = offset->integer(-kFarthestOffset, kFarthestOffset);
  return place;
}

Json pointersJson(const std::vector<Pointer>& pointers) {
  Json all = Json::array();
  for (const Pointer& pointer : pointers) {
    Json json{{"at", pointer.at}};
    json.update(offsetJson(pointer.target));
    if (pointer.texture) json.update({{"buffer", pointer.texture->buffer}, {"texture", textureJson(*pointer.texture)}});
    all.push_back(std::move(json));
  }
  return all;
}

std::vector<Pointer> readPointers(const Field& holder) {
  std::vector<Pointer> pointers;
  for (const Field& field : holder.items("pointers")) {
    Pointer pointer{.at = static_cast<uint64_t>(field["at"].integer(0, kFarthestOffset)), .target = readOffset(field)};
    if (const auto texture = field.find("texture")) pointer.texture = readTexture(*texture, pointer.target.buffer);
    pointers.push_back(pointer);
  }
  return pointers;
}

}  // namespace warpdial
