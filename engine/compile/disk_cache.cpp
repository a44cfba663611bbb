#include "engine/compile/disk_cache.h"

#include "engine/base/bytes.h"
#include "engine/base/error.h"
#include "engine/platform/files.h"
#include "engine/platform/system.h"

namespace warpdial {
namespace {

constexpr size_t kHashLength = 32;
constexpr uint64_t kMaxEntryBytes = 1 << 20;

/// The key's first digits choose one of 4,096 files, which bounds the cache with no need to clean it.
std::optional<std::filesystem::path> slotFor(const std::string& key) {
  const auto directory = cacheDirectory();
  if (!directory) return std::nullopt;
  return *directory / "kernels" / key.substr(0, 3);
}

}  // namespace

// An entry is the hash of its key and body, then the body: three texts, each ended by a zero, and the cubin.
std::optional<NvrtcOutput> loadCached(const std::string& key) {
  const auto path = slotFor(key);
  if (!path) return std::nullopt;
  std::string entry;
  try {
    entry = readFile(*path, kMaxEntryBytes);
  } catch (const Error&) {
    return std::nullopt;
  }
  if (entry.size() < kHashLength || !entry.starts_with(contentHash(key + entry.substr(kHashLength)))) {
    return std::nullopt;
  }
  NvrtcOutput output;
  size_t at = kHashLength;
  for (std::string* text : {&output.ptx, &output.log, &output.loweredName}) {
    *text = entry.substr(at, entry.find('\0', at) - at);
    at += text->size() + 1;
  }
  output.cubin = entry.substr(at);
  return output;
}

void storeCached(const std::string& key, const NvrtcOutput& output) {
  const auto path = slotFor(key);
  const std::string body = output.ptx + '\0' + output.log + '\0' + output.loweredName + '\0' + output.cubin;
  if (!path || kHashLength + body.size() > kMaxEntryBytes) return;
  std::error_code ignored;
  std::filesystem::create_directories(path->parent_path(), ignored);
  try {
    writeFile(*path, contentHash(key + body) + body, Flush::No);
  } catch (const Error&) {
    return;
  }
}

}  // namespace warpdial
