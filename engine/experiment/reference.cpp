#include "engine/experiment/reference.h"

#include "engine/base/error.h"

namespace warpdial {

double Expectation::scalar(std::string_view name) const {
  if (const Argument* argument = experiment_->findArgument(name)) {
    if (const auto* real = std::get_if<double>(&argument->value)) return *real;
    if (const auto* whole = std::get_if<int64_t>(&argument->value)) return static_cast<double>(*whole);
  }
  fail("the reference needs a number named '{}'", name);
}

uint64_t Expectation::define(const std::string& name) const {
  return std::stoull(experiment_->program.defines.at(name));
}

}  // namespace warpdial
