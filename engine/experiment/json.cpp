#include "engine/experiment/json.h"

namespace warpdial {
namespace {

/// Refuses deep nesting: the JSON library copies and compares by recursion, which could overflow the stack.
void checkDepth(std::string_view text, std::string_view fileName) {
  constexpr int kDeepest = 64;
  int depth = 0;
  bool quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') quoted = !quoted;
    if (quoted) {
      if (letter == '\\') ++at;
      continue;
    }
    if (letter == '[' || letter == '{') ++depth;
    if (letter == ']' || letter == '}') --depth;
    if (depth > kDeepest) fail("{} is damaged: its JSON is nested over the limit of {} levels", fileName, kDeepest);
  }
}

}  // namespace

Json parseJson(std::string_view text, std::string_view fileName) {
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) fail("{} is empty", fileName);
  checkDepth(text, fileName);
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    if (error.byte > text.size())
      fail("{} is damaged: it ends in the middle of its JSON, as if it were cut short", fileName);
    fail("{} is damaged, or is not JSON: there is a syntax error on line {}", fileName,
         1 + std::ranges::count(text.substr(0, error.byte - 1), '\n'));
  } catch (const Json::out_of_range&) {
    fail("{} is damaged: it holds a number that is out of range", fileName);
  }
}

std::string Field::pathOf(std::string_view key) const {
  if (path_.empty()) return std::string(key);
  return std::string(path_).append(".").append(key);
}

void Field::reject(std::string_view wanted) const {
  std::string found = "this object";
  if (json_->is_array()) found = "this list";
  if (!json_->is_structured()) found = json_->dump(-1, ' ', true);
  if (path_.empty()) fail("{} must hold {}, not {:.40}", fileName_, wanted, found);
  fail("{}: the field '{:.100}' must be {}, not {:.40}", fileName_, path_, wanted, found);
}

std::optional<Field> Field::find(std::string_view key) const {
  if (!json_->is_object()) reject("an object");
  const auto found = json_->find(std::string(key));
  if (found == json_->end() || found->is_null()) return std::nullopt;
  return Field(*found, fileName_, pathOf(key));
}

Field Field::operator[](std::string_view key) const {
  auto found = find(key);
  if (!found) fail("{}: the field '{}' is missing", fileName_, pathOf(key));
  return *found;
}

std::vector<Field> Field::items(std::string_view key) const {
  if (!key.empty()) {
    if (const auto list = find(key)) return list->items();
    return {};
  }
  if (!json_->is_array()) reject("a list");
  std::vector<Field> all;
  for (const Json& item : *json_) all.emplace_back(item, fileName_, fmt::format("{}[{}]", path_, all.size()));
  return all;
}

std::vector<std::pair<std::string, Field>> Field::members(std::string_view key) const {
  std::vector<std::pair<std::string, Field>> all;
  if (!key.empty()) {
    if (const auto object = find(key)) return object->members();
    return all;
  }
  if (!json_->is_object()) reject("an object");
  for (const auto& member : json_->items())
    all.emplace_back(member.key(), Field(member.value(), fileName_, pathOf(member.key())));
  return all;
}

std::vector<Field> Field::tuple(size_t count) const {
  if (!json_->is_array() || json_->size() != count) reject(fmt::format("a list of {}", count));
  return items();
}

std::string Field::text() const {
  if (!json_->is_string()) reject("a text");
  return json_->get<std::string>();
}

std::string Field::text(std::string_view key, std::string_view fallback) const {
  if (const auto found = find(key)) return found->text();
  return std::string(fallback);
}

std::vector<std::string> Field::texts(std::string_view key) const {
  std::vector<std::string> all;
  for (const Field& item : items(key)) all.push_back(item.text());
  return all;
}

std::string Field::expression() const {
  if (json_->is_number() || json_->is_boolean()) return json_->dump();
  return text();
}

std::string Field::expression(std::string_view key, std::string_view fallback) const {
  if (const auto found = find(key)) return found->expression();
  return std::string(fallback);
}

bool Field::flag(std::string_view key) const {
  const auto found = find(key);
  if (found && !found->json_->is_boolean()) found->reject("true or false");
  return found && found->json_->get<bool>();
}

int64_t Field::integer(int64_t least, int64_t most) const {
  const bool fits = json_->is_number_integer() && (!json_->is_number_unsigned() || json_->get<uint64_t>() <= INT64_MAX);
  if (!fits || json_->get<int64_t>() < least || json_->get<int64_t>() > most) {
    if (least == INT64_MIN) reject("a whole number");
    reject(fmt::format("a whole number from {} to {}", least, most));
  }
  return json_->get<int64_t>();
}

double Field::number(double least, double most) const {
  if (!json_->is_number() || json_->get<double>() < least || json_->get<double>() > most)
    reject(fmt::format("a number from {:g} to {:g}", least, most));
  return json_->get<double>();
}

Dim3 Field::extent() const {
  const std::vector<Field> sides = items();
  if (sides.empty() || sides.size() > 3) reject("one to three numbers");
  Dim3 extent;
  for (unsigned axis = 0; axis < sides.size(); ++axis)
    extent[axis] = static_cast<uint32_t>(sides[axis].integer(1, UINT32_MAX));
  return extent;
}

}  // namespace warpdial
