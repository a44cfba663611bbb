#include "engine/experiment/kernel_folder.h"

#include <filesystem>

#include "engine/base/encoding.h"

namespace warpdial {

Extents readExtents(const Field& field) {
  const std::vector<Field> sides = field.items();
  if (sides.empty() || sides.size() > 3) field.reject("one to three expressions");
  Extents extents{"1", "1", "1"};
  std::ranges::transform(sides, extents.begin(), [](const Field& side) { return side.expression(); });
  return extents;
}

std::vector<Requirement> readRequirements(const Field& owner, std::string_view key) {
  std::vector<Requirement> all;
  for (const Field& rule : owner.items(key))
    all.push_back({.expression = rule["that"].expression(), .message = rule["else"].text()});
  return all;
}

const std::string& KernelFolder::file(const std::string& name) const {
  const auto found = files_->find(name);
  if (found == files_->end()) fail("{}: its folder has no file {:.100}", manifestName_, name);
  return found->second;
}

SourceFile KernelFolder::readSource(const std::string& name) const {
  SourceFile source{.name = name};
  source.text = decodeText(file(name));
  addHeaders(source.text, source.headers);
  return source;
}

void KernelFolder::addHeaders(std::string_view text, std::map<std::string, std::string>& headers) const {
  for (const auto& [path, contents] : *files_) {
    const std::filesystem::path name = path;
    const bool isHeader = name.extension() == ".cuh" || name.extension() == ".h" || name.extension() == ".hpp";
    if (isHeader && !headers.contains(path) && text.find(name.filename().string()) != std::string_view::npos)
      addHeaders(headers[path] = decodeText(contents), headers);
  }
}

void KernelFolder::readArguments(const Field& owner, std::vector<ArgumentSpec>& arguments) const {
  const auto readArray = [&](const std::string& name) { return parseNpy(file(name), name); };
  for (const auto& [name, field] : owner.members("arguments")) {
    const bool hasCondition = field.json().is_object();
    ArgumentSpec argument = parseArgument(name, (hasCondition ? field["value"] : field).expression(), readArray);
    if (hasCondition) argument.when = field["when"].expression();
    const auto earlier = std::ranges::find(arguments, name, &ArgumentSpec::name);
    if (earlier == arguments.end()) {
      arguments.push_back(std::move(argument));
    } else {
      *earlier = std::move(argument);
    }
  }
}

}  // namespace warpdial
