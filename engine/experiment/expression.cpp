#include "engine/experiment/expression.h"

#include <muParser.h>

#include <cmath>

#include "engine/base/error.h"
#include "engine/base/text.h"

namespace warpdial {

Scope::Scope() : parser_(std::make_unique<mu::Parser>()) {
  parser_->DefineNameChars("0123456789_.abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
  parser_->DefineFun("ceil", static_cast<double (*)(double)>(std::ceil));
  parser_->DefineFun("floor", static_cast<double (*)(double)>(std::floor));
  const auto shift = [](double value, double bits) { return value * std::exp2(bits); };
  parser_->DefineOprt("<<", +shift, mu::prCMP);
}

Scope::~Scope() = default;

void Scope::define(const std::string& name, double value) {
  values_[name] = value;
  try {
    parser_->DefineConst(name, value);
  } catch (const mu::ParserError&) {
    // A name that is no identifier, such as a parameter's position, cannot occur in an expression.
    return;
  }
}

double Scope::evaluate(const std::string& expression) {
  // A parameter may have the name of one of the parser's functions, such as `sum`.
  if (const auto known = values_.find(expression); known != values_.end() && !parseInteger(expression))
    return known->second;
  try {
    parser_->SetExpr(expression);
    const double value = parser_->Eval();
    if (parser_->GetNumResults() != 1) fail("'{}' has a comma; write numbers as 1024 or 0.5", expression);
    return value;
  } catch (const mu::ParserError& error) {
    if (error.GetCode() == mu::ecUNASSIGNABLE_TOKEN) {
      if (const auto why = withheld_.find(error.GetToken()); why != withheld_.end()) throw Error(why->second);
      fail("cannot work out '{}': '{}' is not a number or a known name", expression, error.GetToken());
    }
    fail("cannot work out '{}': {}", expression, error.GetMsg());
  }
}

uint64_t Scope::count(const std::string& expression, const std::string& what) {
  const double value = evaluate(expression);
  if (!(value >= 0) || value != std::floor(value)) {
    fail("{} must be a whole number, 0 or more, but '{}' is {}", what, expression, value);
  }
  if (value > 0x1p53) fail("{} of {} is over the limit of 2^53", what, value);
  return static_cast<uint64_t>(value);
}

}  // namespace warpdial
