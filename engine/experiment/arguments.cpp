#include "engine/experiment/arguments.h"

#include <charconv>
#include <cmath>
#include <optional>

#include "engine/base/error.h"
#include "engine/base/small_float.h"
#include "engine/experiment/fill_parameters.h"
#include "engine/experiment/npy.h"
#include "engine/experiment/surface_argument.h"
#include "engine/experiment/tensor_map_argument.h"

namespace warpdial {
namespace {

using Value = decltype(Argument::value);

template <typename Number>
std::optional<Number> parseAll(std::string_view text, auto... format) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, format...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<uint64_t> parseUnsigned(const std::string& text) {
  if (text.starts_with("0x")) return parseAll<uint64_t>(text.substr(2), 16);
  return parseAll<uint64_t>(text, 10);
}

/// Literals bypass the expression parser, whose doubles would round a 64-bit integer.
Value evaluateScalar(const std::string& text, Scope& scope) {
  if (text == "true") return int64_t{1};
  if (text == "false") return int64_t{0};
  if (text == "null" || text == "nullptr" || text == "NULL") return int64_t{0};
  if (const auto integer = parseInteger(text)) return *integer;
  if (const auto large = parseUnsigned(text)) return *large;
  if (const auto real = parseAll<double>(text)) return *real;
  if (text.ends_with('f')) {
    if (const auto real = parseAll<double>(text.substr(0, text.size() - 1))) return *real;
  }
  return scope.evaluate(text);
}

double asDouble(const Value& scalar) {
  if (const auto* integer = std::get_if<int64_t>(&scalar)) return static_cast<double>(*integer);
  if (const auto* large = std::get_if<uint64_t>(&scalar)) return static_cast<double>(*large);
  return std::get<double>(scalar);
}

/// A scalar may use any other, so those that fail are tried again until a round settles none.
/// Returns why the first of those that are left failed.
std::optional<std::string> evaluateScalars(std::vector<const ArgumentSpec*> pending, Scope& scope,
                                           NamedArguments& arguments) {
  while (!pending.empty()) {
    std::string failure;
    const size_t settled = std::erase_if(pending, [&](const ArgumentSpec* spec) {
      try {
        const Value value = evaluateScalar(std::get<ScalarSpec>(spec->value).expression, scope);
        scope.define(spec->name, asDouble(value));
        arguments.push_back({.name = spec->name, .value = value});
        return true;
      } catch (const Error& error) {
        if (failure.empty()) failure = fmt::format("argument '{}': {}", spec->name, error.what());
        return false;
      }
    });
    if (settled == 0) return failure;
  }
  return std::nullopt;
}

/// The bytes of a list such as "1,2,3". A single number fills every element; the count must then be a literal.
std::string listedContents(const std::string& name, ElementType type, std::string_view list, std::string_view count) {
  constexpr int64_t kMostRepeats = 1 << 24;
  std::string bytes;
  Scope scope;
  const auto items = split(list, ',');
  for (const std::string_view item : items) {
    const Value value = evaluateScalar(std::string(item), scope);
    const double real = asDouble(value);
    auto bits = static_cast<uint64_t>(std::llround(real));
    if (const auto* exact = std::get_if<uint64_t>(&value)) bits = *exact;
    if (type == ElementType::F16) bits = kHalf.encode(real);
    if (type == ElementType::BF16) bits = kBfloat.encode(real);
    if (type >= ElementType::F32) bits = floatBits(type, real);
    bytes.append(reinterpret_cast<const char*>(&bits), elementBytes(type));
  }
  const int64_t wanted = parseInteger(trim(count)).value_or(-1);
  if (items.size() == 1 && wanted >= 1 && wanted <= kMostRepeats) {
    const std::string one = std::exchange(bytes, {});
    for (int64_t i = 0; i < wanted; ++i) bytes += one;
  } else if (wanted != std::ssize(items)) {
    fail(
        "argument '{}': give one number for each element, or one for all of at most {}, and the count as a plain "
        "number",
        name, grouped(kMostRepeats));
  }
  return bytes;
}

BufferSpec readBuffer(const std::string& path, const ReadArray& read) {
  NpyArray array = read ? read(path) : readNpy(path);
  return {.type = array.type,
          .count = std::to_string(array.count()),
          .fill = Fill::Zeros,
          .contents = makeBlob(std::move(array.bytes)),
          .holdsBooleans = array.holdsBooleans};
}

/// Seeded by name, so that a buffer's contents do not depend on the order of the options.
uint64_t seedFor(std::string_view name) {
  uint64_t seed = 0;
  for (const char letter : name) seed = mixBits(seed, static_cast<uint8_t>(letter));
  return seed;
}

/// An error of `action` then says which argument it is about.
template <typename Action>
auto namingArgument(const std::string& name, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    fail("argument '{}': {}", name, error.what());
  }
}

BufferSpec parseBuffer(const std::string& name, std::string_view text) {
  const size_t open = text.find('[');
  const size_t close = text.rfind(']');
  std::string_view rest = text;
  if (close != std::string_view::npos) rest = trim(text.substr(close + 1));
  if (close < open || (!rest.empty() && !rest.starts_with(':'))) {
    fail("argument '{}': write a buffer as TYPE[COUNT] or TYPE[COUNT]:FILL, not '{}'", name, text);
  }
  const auto typeName = trim(text.substr(0, open));
  const auto type = kElementTypeNames.find(typeName);
  if (!type) fail("argument '{}': '{}' is no element type; use {}", name, typeName, kElementTypeNames.list());
  std::string_view fillName = kFillNames[Fill::Random];
  if (!rest.empty()) fillName = trim(rest.substr(1));
  const std::string count(text.substr(open + 1, close - open - 1));
  if (fillName.find_first_of("0123456789-.") == 0)
    return {.type = *type,
            .count = count,
            .fill = Fill::Zeros,
            .contents = makeBlob(listedContents(name, *type, fillName, count))};
  const std::string_view fillText = fillName;
  fillName = trim(fillText.substr(0, fillText.find('(')));
  auto fill = kFillNames.find(fillName);
  if (fillName == "zero") fill = Fill::Zeros;
  if (!fill) fail("argument '{}': '{}' is no fill; use {}", name, fillName, kFillNames.list());
  BufferSpec buffer{.type = *type, .count = count, .fill = *fill, .namesFill = !rest.empty()};
  buffer.fillParameters = namingArgument(name, [&] { return fillParametersIn(fillText, *fill); });
  return buffer;
}

FillRule fillRuleOf(const std::string& name, const BufferSpec& buffer, Scope& scope) {
  FillRule rule{.type = buffer.type,
                .fill = buffer.fill,
                .count = scope.count(buffer.count, fmt::format("the length of '{}'", name)),
                .seed = seedFor(buffer.seedName.empty() ? name : buffer.seedName)};
  if (buffer.grows) rule.range = rule.count;
  namingArgument(name, [&] { applyFillParameters(buffer.fillParameters, scope, rule); });
  return rule;
}

}  // namespace

std::optional<std::string> arrayPathIn(std::string_view text) {
  if (!namesArrayFile(text)) return std::nullopt;
  // The file says its own type and length, so any that stand before its name are passed over.
  const size_t typed = text.find("]:");
  if (typed != std::string_view::npos && kElementTypeNames.find(text.substr(0, text.find('['))))
    text.remove_prefix(typed + 2);
  if (text.starts_with('@')) text.remove_prefix(1);
  return std::string(text);
}

ArgumentSpec parseArgument(const std::string& name, std::string_view text, const ReadArray& read) {
  constexpr std::string_view kTexture = "texture(";
  ArgumentSpec spec{.name = name, .value = ScalarSpec{std::string(text)}, .text = std::string(text)};
  if (const auto path = arrayPathIn(text)) {
    spec.value = readBuffer(*path, read);
  } else if (const auto surface = parseSurface(name, text)) {
    spec.value = *surface;
  } else if (isTensorMapText(text)) {
    spec.value = namingArgument(name, [&] { return parseTensorMap(text); });
  } else if (text.starts_with(kTexture) && text.ends_with(')')) {
    auto parts = split(text.substr(kTexture.size(), text.size() - kTexture.size() - 1), ',');
    if (parts.size() > 3) fail("argument '{}': write texture(BUFFER) or texture(BUFFER, WIDTH, LINEAR)", name);
    parts.resize(3, "0");
    spec.value =
        TextureSpec{.buffer = std::string(parts[0]), .width = std::string(parts[1]), .linear = std::string(parts[2])};
  } else if (text.find('[') != std::string_view::npos) {
    spec.value = parseBuffer(name, text);
  }
  return spec;
}

void defineScalars(const std::vector<ArgumentSpec>& specs, Scope& scope) {
  std::vector<const ArgumentSpec*> scalars;
  for (const ArgumentSpec& spec : specs) {
    if (std::holds_alternative<ScalarSpec>(spec.value)) scalars.push_back(&spec);
  }
  NamedArguments unused;
  const auto failure = evaluateScalars(scalars, scope, unused);
  if (!failure) return;
  for (const ArgumentSpec* spec : scalars) scope.withhold(spec->name, *failure);
}

NamedArguments evaluateArguments(const std::vector<ArgumentSpec>& specs, Scope& scope, Experiment& experiment) {
  NamedArguments arguments;
  std::vector<const ArgumentSpec*> scalars;
  std::vector<const ArgumentSpec*> others;
  for (const ArgumentSpec& spec : specs) {
    if (!spec.when.empty() && scope.evaluate(spec.when) == 0) {
      arguments.push_back({.name = spec.name, .value = int64_t{0}});
    } else if (std::holds_alternative<ScalarSpec>(spec.value)) {
      scalars.push_back(&spec);
    } else {
      others.push_back(&spec);
    }
  }
  if (const auto failure = evaluateScalars(scalars, scope, arguments)) throw Error(*failure);
  for (const ArgumentSpec* spec : others) {
    if (const auto* buffer = std::get_if<BufferSpec>(&spec->value)) {
      const FillRule rule = fillRuleOf(spec->name, *buffer, scope);
      arguments.push_back({.name = spec->name, .value = BufferValue{experiment.buffers.size()}});
      experiment.buffers.push_back({.name = spec->name,
                                    .rule = rule,
                                    .contents = buffer->contents,
                                    .grows = buffer->grows,
                                    .readOnly = buffer->readOnly});
    }
  }
  for (const ArgumentSpec* spec : others) {
    if (const auto* map = std::get_if<TensorMapSpec>(&spec->value)) {
      arguments.push_back({.name = spec->name, .value = BufferValue{experiment.buffers.size()}});
      experiment.buffers.push_back(
          namingArgument(spec->name, [&] { return tensorMapBuffer(spec->name, *map, scope, experiment); }));
    }
    if (const auto* texture = std::get_if<TextureSpec>(&spec->value)) {
      if (texture->isSurface) {
        arguments.push_back({.name = spec->name, .value = evaluateSurface(spec->name, *texture, scope, experiment)});
        continue;
      }
      const size_t buffer = experiment.bufferIndex(texture->buffer);
      const FillRule& rule = experiment.buffers[buffer].rule;
      const uint64_t width = scope.count(texture->width, "a texture's width");
      if (width != 0 && !holdsImage(rule, width)) {
        fail("argument '{}': a 2-D texture holds whole rows of f32, {} at most each way", spec->name,
             grouped(kMaxTextureSide));
      }
      arguments.push_back({.name = spec->name,
                           .value = TextureValue{.buffer = buffer,
                                                 .width = static_cast<uint32_t>(width),
                                                 .linear = scope.evaluate(texture->linear) != 0}});
    }
  }
  return arguments;
}

}  // namespace warpdial
