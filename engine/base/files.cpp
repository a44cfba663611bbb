#include "engine/base/files.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <bit>
#include <cereal/external/base64.hpp>
#include <cerrno>
#include <fstream>
#include <optional>
#include <random>
#include <system_error>

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/platform/system.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

std::error_code lastError() { return {errno, std::generic_category()}; }

std::u32string fromUtf16(std::string_view bytes, bool bigEndian) {
  std::u32string points;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const char32_t high = static_cast<uint8_t>(bytes[bigEndian ? i : i + 1]);
    const char32_t unit = high << 8 | static_cast<uint8_t>(bytes[bigEndian ? i + 1 : i]);
    if (unit >> 10 == 0x37 && !points.empty() && points.back() >> 10 == 0x36) {
      points.back() = 0x10000 + ((points.back() & 0x3FF) << 10 | (unit & 0x3FF));
    } else {
      points.push_back(unit);
    }
  }
  return points;
}

/// A byte that starts no valid UTF-8 sequence is read as Latin-1.
std::u32string fromUtf8(std::string_view bytes) {
  std::u32string points;
  for (size_t i = 0; i < bytes.size();) {
    const auto lead = static_cast<uint8_t>(bytes[i]);
    const size_t length = std::countl_one(lead);
    bool valid = length >= 2 && length <= 4 && i + length <= bytes.size();
    char32_t point = lead & (0x7FU >> length);
    for (size_t k = 1; valid && k < length; ++k) {
      const auto next = static_cast<uint8_t>(bytes[i + k]);
      valid = next >> 6 == 2;
      point = point << 6 | (next & 0x3FU);
    }
    points.push_back(valid ? point : lead);
    i += valid ? length : 1;
  }
  return points;
}

void appendUtf8(std::string& text, char32_t point) {
  if (point > 0x10FFFF || point >> 11 == 0x1B) point = 0xFFFD;
  const int tail = int{point >= 0x80} + int{point >= 0x800} + int{point >= 0x10000};
  constexpr std::array<char32_t, 4> kLead{0, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLead[tail] | point >> (6 * tail));
  for (int k = tail - 1; k >= 0; --k) text += static_cast<char>(0x80 | (point >> (6 * k) & 0x3F));
}

std::error_code writeInPlace(const fs::path& path, std::string_view contents) {
  std::ofstream out(path, std::ios::binary);
  out.write(contents.data(), static_cast<std::streamsize>(contents.size()));
  out.close();
  return out ? std::error_code() : lastError();
}

}  // namespace

std::string readFile(const fs::path& path, uint64_t limitBytes) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) fail("cannot read {}: it is a folder", path.string());
  std::ifstream in(path, std::ios::binary);
  if (!in) fail("cannot read {}: {}", path.string(), lastError().message());
  std::string contents;
  std::array<char, 65536> chunk{};
  while (in.read(chunk.data(), chunk.size()).gcount() > 0) {
    contents.append(chunk.data(), in.gcount());
    if (contents.size() > limitBytes) fail("{} is over the limit of {}", path.string(), formatBytes(limitBytes));
  }
  if (in.bad()) fail("cannot read {}: {}", path.string(), lastError().message());
  return contents;
}

void writeFile(const fs::path& path, std::string_view contents, Keeping keeping) {
  std::error_code error;
  const auto status = fs::status(path, error);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    error = writeInPlace(path, contents);  // A pipe or a device must not be replaced.
  } else if (fs::exists(status) && (status.permissions() & fs::perms::owner_write) == fs::perms::none) {
    fail("cannot write {}: it is read-only", path.string());
  } else {
    const fs::path target = fs::exists(status) ? fs::canonical(path) : path;  // Nor must a link.
    const fs::path draft = target.parent_path() / fmt::format(".warpdial-{:08x}.part", std::random_device()());
    error = writeInPlace(draft, contents);
    std::error_code ignored;
    if (fs::exists(status)) fs::permissions(draft, status.permissions(), ignored);
    if (!error && keeping == Keeping::Kept) error = flushToDisk(draft);
    if (!error) fs::rename(draft, target, error);
    if (error) fs::remove(draft, ignored);
  }
  if (error) fail("cannot write {}: {}", path.string(), error.message());
}

std::string toBase64(std::string_view bytes) {
  return cereal::base64::encode(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

std::string fromBase64(std::string_view text) { return cereal::base64::decode(std::string(text)); }

std::string decodeText(std::string_view bytes) {
  const auto zeroAt = [&](size_t i) { return bytes.size() > 1 && bytes[i] == 0 && bytes[1 - i] != 0; };
  const bool little = bytes.starts_with("\xFF\xFE") || zeroAt(1);
  const bool big = bytes.starts_with("\xFE\xFF") || zeroAt(0);
  std::string text;
  char32_t previous = 0;
  for (const char32_t point : little || big ? fromUtf16(bytes, big) : fromUtf8(bytes)) {
    const bool invisible = point == 0xFEFF || point == 0x200B || point == 0x1A;
    const bool space = point == 0xA0 || point == 0x202F || point == 0x3000 || (point >= 0x2000 && point <= 0x200A);
    if (point == '\r') {
      text += '\n';
    } else if (!invisible && (point != '\n' || previous != '\r')) {
      appendUtf8(text, space ? ' ' : point);
    }
    previous = point;
  }
  return text;
}

bool isUtf8(std::string_view bytes) {
  std::string text;
  for (const char32_t point : fromUtf8(bytes)) appendUtf8(text, point);
  return text == bytes && bytes.find('\0') == std::string_view::npos;
}

std::string contentHash(std::string_view contents) {
  const XXH128_hash_t hash = XXH3_128bits(contents.data(), contents.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace warpdial
