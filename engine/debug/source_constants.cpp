#include "engine/debug/source_constants.h"

#include <fmt/core.h>

#include "engine/ptx/outline.h"
#include "engine/source/types.h"

namespace warpdial::debug {
namespace {

source::Target targetOf(const CompiledKernel& kernel) { return targetFor(ptx::targetOf(kernel.ptx)); }

}  // namespace

Program SourceConstants::program() const {
  if (job_.experiment.shownModule().language != Language::Cuda) return {};
  Program program = job_.experiment.programFor(job_.experiment.shown());
  program.compiler = job_.shownKernel().compiler.value_or(CompilerKind::Nvrtc);
  return program;
}

const source::Unit& SourceConstants::unit() {
  if (!unit_) unit_ = std::make_unique<source::Unit>(program(), targetOf(job_.shownKernel()));
  return *unit_;
}

std::string SourceConstants::expandMacros(const std::string& expression) const {
  constexpr std::string_view kMark = "warpdialWatch";
  Program extended = program();
  extended.source += fmt::format("\n\n{} {}\n", kMark, replaceAll(expression, "\n", " "));
  source::Preprocessed text;
  source::preprocess(extended, targetOf(job_.shownKernel()), text);
  const auto mark = std::ranges::find(text.tokens, kMark, &source::Token::text);
  if (mark == text.tokens.end()) return expression;
  std::string expanded;
  for (const source::Token& token : std::span(mark + 1, text.tokens.end())) {
    // A knob may have given the macro another value. It keeps its type.
    const source::Macro* macro = token.constant;
    if (macro != nullptr && macro->value) {
      const bool isNumber = macro->body.size() == 1 && macro->body[0].kind == source::Token::Kind::Number;
      const size_t suffix = isNumber ? token.text.find_last_not_of("uUlL") + 1 : token.text.size();
      expanded += fmt::format("({}{}) ", *macro->value, token.text.substr(suffix));
    } else {
      expanded.append(token.text).append(" ");
    }
  }
  return expanded;
}

std::optional<std::string> SourceConstants::templateArgument(const std::string& function, std::string_view parameter) {
  const auto [known, isNew] = templateArguments_.try_emplace(function);
  if (isNew) {
    const std::string name = kernelName({.name = function});
    // The demangled name of a template's instance starts with the type of its result.
    const std::string head = name.substr(0, name.find('<'));
    if (name.ends_with('>')) {
      for (const source::Declaration* declaration : unit().named(head.substr(head.find_last_of(" :*&") + 1))) {
        if (declaration->kind == source::Declaration::Kind::Function && declaration->body && known->second.empty())
          known->second = source::templateValues(*declaration, name);
      }
    }
  }
  const auto found = known->second.find(parameter);
  if (found == known->second.end()) return std::nullopt;
  return found->second;
}

std::optional<int64_t> SourceConstants::wholeNumberNamed(std::string_view name) {
  if (!std::exchange(hasNumbers_, true)) {
    for (const source::Constant& constant : unit().constantsOf(unit().neededBy(unit().kernels()))) {
      const auto changed = unit().program().constants.find(std::string(constant.name));
      int64_t value = constant.value;
      if (changed != unit().program().constants.end()) value = parseInteger(changed->second).value_or(value);
      numbers_.emplace(constant.name, value);
    }
  }
  const auto found = numbers_.find(name);
  if (found == numbers_.end()) return std::nullopt;
  return found->second;
}

}  // namespace warpdial::debug
