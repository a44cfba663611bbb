#include "engine/source/texture_references.h"

#include "engine/source/types.h"

namespace warpdial::source {
namespace {

Tokens fromKeyword(const Declaration& declaration) {
  return declaration.head.slice(declaration.head[0].isOneOf({"static", "extern"}) ? 1 : 0);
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
  const auto arguments = declaresTexture(declaration) ? head.inside(1).items(true) : std::vector<Tokens>();
  if (arguments.empty()) return std::nullopt;
  const auto has = [&](std::initializer_list<std::string_view> shapes) {
    return arguments.size() > 1 && arguments[1].size() == 1 && arguments[1].mentions(shapes);
  };
  TextureReference reference{.type = head.slice(0, head.closing(1) + 1),
                             .texel = arguments[0],
                             .dimensions = has({"2", "cudaTextureType2D"}) ? 2U : 1U,
                             .element = {}};
  const auto texel = describeType(unit, reference.texel);
  if (!texel || texel->bytes > 4 || reference.type.mentions({"cudaReadModeNormalizedFloat"})) return reference;
  if (reference.dimensions == 2 ? texel->number == ElementType::F32
                                : arguments.size() == 1 || has({"1", "cudaTextureType1D"}))
    reference.element = texel->number;
  return reference;
}

std::string standInFor(const TextureReference& reference) {
  return "__constant__ WarpdialTexture<" + reference.texel.spelled() + ">";
}

}  // namespace warpdial::source
