#include "engine/platform/files.h"

#include <array>
#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/platform/system.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

std::error_code lastError() { return {errno, std::generic_category()}; }

std::error_code writeInPlace(const fs::path& path, std::string_view contents) {
  std::ofstream out(path, std::ios::binary);
  out.write(contents.data(), static_cast<std::streamsize>(contents.size()));
  out.close();
  if (!out) return lastError();
  return {};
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

void writeFile(const fs::path& path, std::string_view contents, Flush flush) {
  std::error_code error;
  const auto status = fs::status(path, error);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    error = writeInPlace(path, contents);  // A pipe or a device must not be replaced.
  } else if (fs::exists(status) && (status.permissions() & fs::perms::owner_write) == fs::perms::none) {
    fail("cannot write {}: it is read-only", path.string());
  } else {
    fs::path target = path;
    if (fs::exists(status)) target = fs::canonical(path);  // A link is followed, not replaced.
    const fs::path draft = target.parent_path() / fmt::format(".warpdial-{:08x}.part", std::random_device()());
    error = writeInPlace(draft, contents);
    std::error_code ignored;
    if (fs::exists(status)) fs::permissions(draft, status.permissions(), ignored);
    if (!error && flush == Flush::ToDisk) error = flushToDisk(draft);
    if (!error) fs::rename(draft, target, error);
    if (error) fs::remove(draft, ignored);
  }
  if (error) fail("cannot write {}: {}", path.string(), error.message());
}

}  // namespace warpdial
