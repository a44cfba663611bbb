#include "engine/ptx/module.h"

#include "engine/base/platform.h"
#include "engine/base/small_float.h"

namespace warpdial::ptx {

uint64_t Operand::literalAs(Type type) const {
  if (!isFloat(type) || (kind == Kind::Single && type == Type::F32)) return bits;
  auto value = static_cast<double>(static_cast<int64_t>(bits));
  if (kind == Kind::Single) value = std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (kind == Kind::Double) value = std::bit_cast<double>(bits);
  if (type == Type::F64) return std::bit_cast<uint64_t>(value);
  if (type == Type::F32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (kind == Kind::Integer) return bits;
  return (type == Type::BF16 ? kBfloat : kHalf).encode(value);
}

std::string Instruction::mnemonic() const { return modifiers.empty() ? opcode : opcode + '.' + join(modifiers, "."); }

const Function* Module::findFunction(std::string_view name) const {
  const auto found = std::ranges::find(functions, name, &Function::name);
  return found == functions.end() ? nullptr : &*found;
}

std::string plainName(const std::string& name) {
  // The compiler marks the copies that it makes with suffixes such as "_$_0".
  std::string plain = demangle(name.substr(0, std::min(name.find("_$_"), name.find('#'))));
  if (const size_t scope = plain.rfind("::"); scope != std::string::npos) plain.erase(0, scope + 2);
  return plain;
}

}  // namespace warpdial::ptx
