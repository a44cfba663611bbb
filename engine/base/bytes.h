// Bytes of any kind: their hash, and their spelling in base64.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace warpdial {

/// 32 hex digits that identify the contents.
std::string contentHash(std::string_view contents);

std::string toBase64(std::string_view bytes);
/// Decoding stops at the first letter that is not base64.
std::string fromBase64(std::string_view text);

/// Bytes that may be too many to copy or to hash at each move of a slider, such as an array from a file.
struct Blob {
  std::string bytes;
  std::string hash;
};

std::shared_ptr<const Blob> makeBlob(std::string bytes);

}  // namespace warpdial
