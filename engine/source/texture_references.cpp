#include "engine/source/texture_references.h"

#include "engine/source/types.h"

namespace warpdial::source {
namespace {

Tokens fromKeyword(const Declaration& declaration) {
  if (declaration.head[0].isOneOf({"static", "extern"})) return declaration.head.slice(1);
  return declaration.head;
}

}  // namespace

const std::string_view kTexturePreamble = R"(template <class T> struct WarpdialTexture { cudaTextureObject_t object; };
template <class T> __device__ T tex1Dfetch(const WarpdialTexture<T>& t, int i) { return tex1Dfetch<T>(t.object, i); }
template <class T> __device__ T tex2D(const WarpdialTexture<T>& t, float x, float y) { return tex2D<T>(t.object, x, y); }
)";

bool declaresTexture(const Declaration& declaration) {
  const Tokens head = fromKeyword(declaration);
  return declaration.kind == Declaration::Kind::Variable && head[0] == "texture" && head[1] == "<";
}

std::optional<TextureReference> textureReferenceOf(const Unit& unit, const Declaration& declaration) {
  const Tokens head = fromKeyword(declaration);
  if (!declaresTexture(declaration)) return std::nullopt;
  const auto arguments = head.inside(1).items(true);
  if (arguments.empty()) return std::nullopt;
  const auto has = [&](std::initializer_list<std::string_view> shapes) {
    return arguments.size() > 1 && arguments[1].size() == 1 && arguments[1].mentions(shapes);
  };
  TextureReference reference{.type = head.slice(0, head.closing(1) + 1),
                             .texel = arguments[0],
                             .dimensions = has({"2", "cudaTextureType2D"}) ? 2U : 1U};
  const auto texel = describeType(unit, reference.texel);
  if (!texel || texel->bytes > 4 || reference.type.mentions({"cudaReadModeNormalizedFloat"})) return reference;
  const bool isFloat2D = reference.dimensions == 2 && texel->number == ElementType::F32;
  const bool is1D = reference.dimensions == 1 && (arguments.size() == 1 || has({"1", "cudaTextureType1D"}));
  if (isFloat2D || is1D) reference.element = texel->number;
  return reference;
}

std::string standInFor(const TextureReference& reference) {
  return "__constant__ WarpdialTexture<" + reference.texel.spelled() + ">";
}

}  // namespace warpdial::source
