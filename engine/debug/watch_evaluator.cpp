#include "engine/debug/watch_evaluator.h"

#include "engine/base/error.h"
#include "engine/debug/arithmetic.h"

namespace warpdial::debug {
namespace {

using ptx::DataType;
using TypeKind = DataType::Kind;

std::string describeOperand(const WatchNode& node) {
  if (node.kind == WatchNode::Kind::Name || node.kind == WatchNode::Kind::Member) return fmt::format("'{}'", node.text);
  return "a part of it";
}

bool isPointer(const Object& object) { return object.type->kind == TypeKind::Pointer; }

class WatchEvaluator {
 public:
  WatchEvaluator(const WatchContext& context, PointerTypes& pointers) : context_(context), pointers_(pointers) {}

  Object evaluate(const WatchNode& node) {
    switch (node.kind) {
      case WatchNode::Kind::Literal: return node.value;
      case WatchNode::Kind::Name: return referent(context_.objectNamed(node.text), context_);
      case WatchNode::Kind::Member: return evaluateMember(node);
      case WatchNode::Kind::Unary: return evaluateUnary(node);
      case WatchNode::Kind::Binary: return evaluateBinary(node);
      case WatchNode::Kind::Index: return evaluateIndex(node);
      case WatchNode::Kind::Choice: return evaluateChoice(node);
      case WatchNode::Kind::Cast: break;
    }
    const Object operand = scalarOf(node.operands[0]);
    if (operand.isAbsent()) return operand;
    return converted(operand, *node.value.type);
  }

 private:
  Object addressOf(const Object& object, const DataType& target) {
    if (object.isAbsent()) return Object::absent(object.absence);
    // Registers and the kernel's parameters have no address.
    if (object.place != Object::Place::Memory) return Object::absent(Absence::NotKept);
    return {.type = &pointers_.to(target), .bits = object.bits, .bounds = object.bounds};
  }

  /// A number or a pointer. An array becomes a pointer to its start.
  Object scalarOf(const WatchNode& node) {
    const Object object = evaluate(node);
    if (object.type == nullptr) return object;
    if (object.type->kind == TypeKind::Array) return addressOf(object, *object.type->target);
    if (!object.type->isScalar()) fail("{} is neither a number nor a pointer", describeOperand(node));
    return loaded(object, context_);
  }

  Object evaluateMember(const WatchNode& node) {
    const Object whole = evaluate(node.operands[0]);
    if (whole.type == nullptr) return whole;
    if (isPointer(whole))
      fail("{} is a pointer, so write -> before '{}'", describeOperand(node.operands[0]), node.text);
    const auto member = memberOf(whole, node.text);
    if (!member) fail("{} has no member '{}'", describeOperand(node.operands[0]), node.text);
    return referent(*member, context_);
  }

  /// What comes `index` elements after the start of an array, or after a pointer's target.
  Object elementOf(const WatchNode& node, const Object& index) {
    const Object base = evaluate(node);
    if (base.type == nullptr) return base;
    if (base.type->kind != TypeKind::Array && !isPointer(base))
      fail("{} is neither an array nor a pointer", describeOperand(node));
    const DataType& element = *base.type->target;
    if (element.kind == TypeKind::Void) fail("{} points to no known type; cast it to one", describeOperand(node));
    Object found = (isPointer(base) ? targetOf(base, context_) : base).part(element, index.bits * element.bytes);
    if (index.isAbsent() && !found.isAbsent()) {
      found.place = Object::Place::Nowhere;
      found.absence = index.absence;
    }
    return found;
  }

  Object evaluateIndex(const WatchNode& node) {
    const Object index = scalarOf(node.operands[1]);
    if (index.type != nullptr && !index.type->isInteger()) fail("an index must be a whole number");
    return elementOf(node.operands[0], index);
  }

  Object evaluateUnary(const WatchNode& node) {
    const WatchNode& operand = node.operands[0];
    if (node.text == "*") return elementOf(operand, booleanObject(false));
    if (node.text == "&" || node.text == "sizeof") {
      const Object object = evaluate(operand);
      if (object.type == nullptr) return object;
      if (node.text == "&") return addressOf(object, *object.type);
      return Object::scalar(typeOfElement(ElementType::U64), object.type->bytes);
    }
    const Object scalar = scalarOf(operand);
    if (scalar.isAbsent()) return Object::absent(scalar.absence);
    if (node.text == "!") return booleanObject(!isTrue(scalar));
    if (!scalar.type->isNumber()) fail("'{}' does not take a pointer", node.text);
    return applyUnary(node.text, scalar);
  }

  Object evaluateBinary(const WatchNode& node) {
    Object left = scalarOf(node.operands[0]);
    if (left.isAbsent()) return Object::absent(left.absence);
    const bool isLogical = node.text == "&&" || node.text == "||";
    if (isLogical && isTrue(left) == (node.text == "||")) return booleanObject(isTrue(left));
    Object right = scalarOf(node.operands[1]);
    if (right.isAbsent()) return Object::absent(right.absence);
    if (isLogical) return booleanObject(isTrue(right));
    if (left.type->isNumber() && right.type->isNumber()) return applyBinary(node.text, left, right);
    if (node.text == "+" && isPointer(right)) std::swap(left, right);
    return applyToPointer(node.text, left, right);
  }

  static Object applyToPointer(const std::string& operation, const Object& left, const Object& right) {
    const DataType& address = typeOfElement(ElementType::I64);
    if (operation == "==" || operation == "!=" || operation == "<" || operation == "<=" || operation == ">" ||
        operation == ">=")
      return applyBinary(operation, Object::scalar(address, left.bits), Object::scalar(address, right.bits));
    if (!isPointer(left) || (operation != "+" && operation != "-"))
      fail("'{}' does not take a pointer there", operation);
    const uint64_t step = std::max<uint64_t>(left.type->target->bytes, 1);
    if (operation == "-" && isPointer(right))
      return applyBinary("/", Object::scalar(address, left.bits - right.bits), Object::scalar(address, step));
    if (!right.type->isInteger()) fail("a pointer can only be moved by a whole number");
    Object moved = left;
    moved.bits += operation == "+" ? right.bits * step : 0 - right.bits * step;
    return moved;
  }

  Object evaluateChoice(const WatchNode& node) {
    const Object condition = scalarOf(node.operands[0]);
    if (condition.isAbsent()) return Object::absent(condition.absence);
    const bool isFirst = isTrue(condition);
    const Object chosen = evaluate(node.operands[isFirst ? 1 : 2]);
    if (chosen.isAbsent() || !chosen.type->isNumber()) return chosen;
    // The other one has a say in the type: `c ? 1 : 2.5f` is a float.
    const DataType* other = evaluate(node.operands[isFirst ? 2 : 1]).type;
    const Object number = loaded(chosen, context_);
    if (number.isAbsent() || other == nullptr || other == chosen.type || !other->isNumber()) return number;
    return converted(number, commonType(*chosen.type, *other));
  }

  const WatchContext& context_;
  PointerTypes& pointers_;
};

}  // namespace

Object evaluateWatch(const WatchNode& node, const WatchContext& context, PointerTypes& pointers) {
  return WatchEvaluator(context, pointers).evaluate(node);
}

}  // namespace warpdial::debug
