#include "engine/base/bytes.h"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

#include <cereal/external/base64.hpp>

namespace warpdial {

std::string contentHash(std::string_view contents) {
  const XXH128_hash_t hash = XXH3_128bits(contents.data(), contents.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string toBase64(std::string_view bytes) {
  return cereal::base64::encode(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

std::string fromBase64(std::string_view text) { return cereal::base64::decode(std::string(text)); }

std::shared_ptr<const Blob> makeBlob(std::string bytes) {
  std::string hash = contentHash(bytes);
  return std::make_shared<const Blob>(Blob{.bytes = std::move(bytes), .hash = std::move(hash)});
}

}  // namespace warpdial
