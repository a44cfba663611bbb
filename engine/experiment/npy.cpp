#include "engine/experiment/npy.h"

#include "engine/base/encoding.h"
#include "engine/base/error.h"
#include "engine/platform/files.h"

#include <cctype>

namespace warpdial {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr Names<ElementType, 12> kCodes{{"u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "V2", "f4", "f8"}};

/// What follows a key of the header's dictionary, up to any of `ends`.
std::string_view field(std::string_view header, std::string_view key, std::string_view ends) {
  const size_t start = header.find_first_not_of(" '\"(:", std::min(header.find(key), header.size()) + key.size());
  if (start == std::string_view::npos) return "";
  return header.substr(start, header.find_first_of(ends, start) - start);
}

/// The code of the type that an array is read as: small integers for booleans, and reals for complex numbers.
std::string_view elementCode(std::string_view code) {
  if (code == "b1") return "i1";
  if (code == "c8") return "f4";
  if (code == "c16") return "f8";
  return code;
}

std::string inRowOrder(std::string_view bytes, const std::vector<uint64_t>& shape, size_t size) {
  std::string ordered(bytes.size(), '\0');
  for (uint64_t from = 0; from < bytes.size() / size; ++from) {
    uint64_t to = 0;
    uint64_t rest = from;
    for (const uint64_t extent : shape) to = to * extent + std::exchange(rest, rest / extent) % extent;
    bytes.copy(&ordered[to * size], size, from * size);
  }
  return ordered;
}

}  // namespace

bool namesArrayFile(std::string_view text) {
  std::string extension(text.substr(std::min(text.rfind('.'), text.size())));
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension == ".npy" || extension == ".npz";
}

NpyArray parseNpy(std::string_view contents, std::string_view fileName) {
  if (contents.starts_with("PK")) fail("{} is a .npz archive; save one array with numpy.save", fileName);
  if (!contents.starts_with(kMagic) || contents.size() < 12) fail("{} is not a .npy file", fileName);
  const size_t lengthBytes = contents[6] == 1 ? 2 : 4;
  size_t length = 0;
  for (size_t i = 0; i < lengthBytes; ++i) length |= size_t{static_cast<uint8_t>(contents[8 + i])} << (8 * i);
  const std::string_view header = contents.substr(8 + lengthBytes, length);
  const std::string_view data = contents.substr(8 + lengthBytes + header.size());

  const std::string_view described = field(header, "descr", "'\"");
  if (described.starts_with('['))
    fail(
        "{} holds a structured array, where plain numbers are needed; save one field, or all as bytes with "
        "array.view(numpy.uint8)",
        fileName);
  const std::string_view code = described.substr(std::min(described.find_first_not_of("<>|="), described.size()));
  // A complex number is a pair of reals, as a float2 is.
  const bool complex = code == "c8" || code == "c16";
  const auto type = kCodes.find(elementCode(code));
  if (!type) fail("{} holds '{}', where plain numbers are needed", fileName, normaliseText(described.substr(0, 40)));
  const size_t size = elementBytes(*type);
  const size_t itemBytes = complex ? 2 * size : size;

  std::vector<uint64_t> shape;
  uint64_t bytes = itemBytes;
  for (std::string_view extent : split(field(header, "shape", ")"), ',')) {
    if (extent.ends_with('L')) extent.remove_suffix(1);
    if (extent.empty()) continue;
    const auto value = static_cast<uint64_t>(parseInteger(extent).value_or(-1));
    bytes *= value;
    if (value > kMaxArrayBytes || bytes > kMaxArrayBytes)
      fail("{} has a bad shape, or is over the limit of {}", fileName, formatBytes(kMaxArrayBytes));
    shape.push_back(value);
  }
  if (data.size() < bytes)
    fail("{} is cut short: its shape needs {}, and it has {}", fileName, counted(bytes, "byte"), grouped(data.size()));
  const bool byColumns = field(header, "fortran_order", ",}").starts_with("True");
  NpyArray array{.type = *type, .bytes = {}, .holdsBooleans = code == "b1"};
  if (byColumns) {
    array.bytes = inRowOrder(data.substr(0, bytes), shape, itemBytes);
  } else {
    array.bytes = data.substr(0, bytes);
  }
  for (size_t at = 0; described.starts_with('>') && at < bytes; at += size)
    std::ranges::reverse(std::span(array.bytes).subspan(at, size));
  return array;
}

NpyArray readNpy(const std::filesystem::path& path) {
  constexpr uint64_t kMostFileBytes = kMaxArrayBytes + 4096;  // With its header.
  std::error_code noSize;                                     // As for a pipe.
  if (const uint64_t bytes = std::filesystem::file_size(path, noSize); !noSize && bytes > kMostFileBytes)
    fail("{} is over the limit of {}: it has {}", path.string(), formatBytes(kMaxArrayBytes), counted(bytes, "byte"));
  return parseNpy(readFile(path, kMostFileBytes), path.string());
}

std::string formatNpy(const NpyArray& array) {
  if (array.type == ElementType::BF16) {
    NpyArray wide{.type = ElementType::F32, .bytes = std::string(2 * array.bytes.size(), '\0')};
    for (size_t at = 0; at < array.bytes.size(); at += 2) array.bytes.copy(&wide.bytes[2 * at + 2], 2, at);
    return formatNpy(wide);
  }
  constexpr size_t kHeaderBytes = 118;  // The data then starts at a multiple of 64.
  const std::string dictionary =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({},), }}",
                  elementBytes(array.type) == 1 ? '|' : '<', kCodes[array.type], array.count());
  return fmt::format("{}\x01{}{}{}{:<{}}\n", kMagic, '\0', static_cast<char>(kHeaderBytes), '\0', dictionary,
                     kHeaderBytes - 1) +
         array.bytes;
}

}  // namespace warpdial
