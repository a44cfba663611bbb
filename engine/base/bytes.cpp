#include "engine/base/bytes.h"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

#include <array>
#include <cstdint>

namespace warpdial {
namespace {

// A saved run holds hundreds of megabytes of base64, and cereal's decoder searches the alphabet for each letter.
constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr uint8_t kNoLetter = 0xFF;
constexpr auto kValues = [] {
  std::array<uint8_t, 256> values{};
  values.fill(kNoLetter);
  for (size_t i = 0; i < kAlphabet.size(); ++i) values[static_cast<uint8_t>(kAlphabet[i])] = static_cast<uint8_t>(i);
  return values;
}();

}  // namespace

std::string contentHash(std::string_view contents) {
  const XXH128_hash_t hash = XXH3_128bits(contents.data(), contents.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string toBase64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  char* out = text.data();
  const char* letters = kAlphabet.data();
  const auto* in = reinterpret_cast<const uint8_t*>(bytes.data());
  size_t left = bytes.size();
  for (; left >= 3; left -= 3, in += 3, out += 4) {
    const unsigned bits = in[0] << 16 | in[1] << 8 | in[2];
    out[0] = letters[bits >> 18];
    out[1] = letters[bits >> 12 & 63];
    out[2] = letters[bits >> 6 & 63];
    out[3] = letters[bits & 63];
  }
  if (left == 0) return text;
  const unsigned bits = in[0] << 16 | (left == 2 ? in[1] << 8 : 0);
  for (size_t i = 0; i <= left; ++i) out[i] = letters[bits >> (18 - 6 * i) & 63];
  return text;
}

std::string fromBase64(std::string_view text) {
  std::string bytes(text.size() / 4 * 3 + 2, '\0');
  char* out = bytes.data();
  const uint8_t* values = kValues.data();
  unsigned bits = 0;
  unsigned count = 0;
  for (const char letter : text) {
    const uint8_t value = values[static_cast<uint8_t>(letter)];
    if (value == kNoLetter) break;
    bits = bits << 6 | value;
    count += 6;
    if (count < 8) continue;
    count -= 8;
    *out++ = static_cast<char>(bits >> count);
  }
  bytes.resize(out - bytes.data());
  return bytes;
}

std::shared_ptr<const Blob> makeBlob(std::string bytes) {
  std::string hash = contentHash(bytes);
  return std::make_shared<const Blob>(Blob{.bytes = std::move(bytes), .hash = std::move(hash)});
}

}  // namespace warpdial
