#include "worker/scev/facts/Bounds.h"

#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

using OperandBounds = function_ref<Bounds(const Value &)>;

unsigned zerosOfBinary(unsigned opcode, const Bounds &a, const Bounds &b) {
  unsigned width = a.range.getBitWidth();
  auto amount = [&](const APInt &value) {
    return static_cast<unsigned>(value.getLimitedValue(width));
  };
  switch (opcode) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Or:
  case Instruction::Xor:
  case Instruction::URem:
  case Instruction::SRem:
    return std::min(a.zeros, b.zeros);
  case Instruction::And:
    return std::max(a.zeros, b.zeros);
  case Instruction::Mul:
    return std::min(a.zeros + b.zeros, width);
  case Instruction::Shl:
    return std::min(a.zeros + amount(b.range.getUnsignedMin()), width);
  case Instruction::LShr:
  case Instruction::AShr:
    return a.zeros == 0 ? 0 : a.zeros - std::min(a.zeros, amount(b.range.getUnsignedMax()));
  default:
    return 0;
  }
}

ConstantRange rangeOfBinary(const BinaryOperator &operation, const ConstantRange &a,
                            const ConstantRange &b) {
  unsigned width = a.getBitWidth();
  auto opcode = operation.getOpcode();
  bool unbounded = isFull(a) || isFull(b);
  if ((isFull(a) && isFull(b)) || (unbounded && opcode == Instruction::Xor))
    return ConstantRange::getFull(width);
  // ConstantRange goes through known bits for this common case, and finds no more.
  if (unbounded && opcode == Instruction::And)
    return ConstantRange::getNonEmpty(APInt::getZero(width),
                                      (isFull(a) ? b : a).getUnsignedMax() + 1);

  unsigned flags = isa<OverflowingBinaryOperator>(operation)
                       ? cast<OverflowingBinaryOperator>(operation).getNoWrapKind()
                       : 0;
  if (const auto *disjoint = dyn_cast<PossiblyDisjointInst>(&operation);
      disjoint && disjoint->isDisjoint()) {
    opcode = Instruction::Add;
    flags = OverflowingBinaryOperator::NoUnsignedWrap | OverflowingBinaryOperator::NoSignedWrap;
  }
  if (unbounded && (opcode == Instruction::Mul ||
                    (flags == 0 && (opcode == Instruction::Add || opcode == Instruction::Sub))))
    return ConstantRange::getFull(width);
  return flags != 0 ? a.overflowingBinaryOp(opcode, b, flags) : a.binaryOp(opcode, b);
}

Bounds boundsOfCast(const CastInst &cast, unsigned width, Bounds source) {
  unsigned sourceWidth = source.range.getBitWidth();
  if (const auto *truncation = dyn_cast<TruncInst>(&cast)) {
    if (truncation->hasNoUnsignedWrap())
      narrow(source.range, ConstantRange::getFull(width).zeroExtend(sourceWidth));
    if (truncation->hasNoSignedWrap())
      narrow(source.range, ConstantRange::getFull(width).signExtend(sourceWidth));
    return {source.range.truncate(width), std::min(source.zeros, width)};
  }
  if (isa<SExtInst>(cast))
    return {source.range.signExtend(width), source.zeros};
  if (cast.hasNonNeg())
    narrow(source.range, {APInt::getZero(sourceWidth), APInt::getSignedMinValue(sourceWidth)},
           ConstantRange::Unsigned);
  return {source.range.zeroExtend(width), source.zeros};
}

/// An arm that the condition compares with a constant is bounded by it: `x < 8 ? x : 8`.
Bounds boundsOfSelect(const SelectInst &select, OperandBounds operand) {
  std::array arms{operand(*select.getTrueValue()), operand(*select.getFalseValue())};
  if (const auto *test = dyn_cast<ICmpInst>(select.getCondition()))
    if (const auto *limit = dyn_cast<ConstantInt>(test->getOperand(1)))
      for (unsigned arm : {0, 1})
        if (select.getOperand(1 + arm) == test->getOperand(0) &&
            !isa<Constant>(test->getOperand(0)))
          narrow(arms[arm].range, ConstantRange::makeExactICmpRegion(
                                      arm == 0 ? test->getPredicate() : test->getInversePredicate(),
                                      limit->getValue()));
  return {arms[0].range.unionWith(arms[1].range), std::min(arms[0].zeros, arms[1].zeros)};
}

Bounds boundsOfIntrinsic(const IntrinsicInst &call, OperandBounds operand) {
  SmallVector<ConstantRange, 2> ranges;
  unsigned zeros = std::numeric_limits<unsigned>::max();
  for (const Value *argument : call.args()) {
    Bounds bounds = operand(*argument);
    ranges.push_back(std::move(bounds.range));
    zeros = std::min(zeros, bounds.zeros);
  }
  return {ConstantRange::intrinsic(call.getIntrinsicID(), ranges),
          isa<MinMaxIntrinsic>(call) ? zeros : 0};
}

Bounds boundsOfOperation(const Instruction &instruction, unsigned width, OperandBounds operand) {
  if (const auto *binary = dyn_cast<BinaryOperator>(&instruction)) {
    Bounds a = operand(*binary->getOperand(0));
    Bounds b = operand(*binary->getOperand(1));
    return {rangeOfBinary(*binary, a.range, b.range), zerosOfBinary(binary->getOpcode(), a, b)};
  }
  if (const auto *cast = dyn_cast<CastInst>(&instruction))
    return boundsOfCast(*cast, width, operand(*cast->getOperand(0)));
  if (const auto *select = dyn_cast<SelectInst>(&instruction))
    return boundsOfSelect(*select, operand);
  return boundsOfIntrinsic(cast<IntrinsicInst>(instruction), operand);
}

ConstantRange rangeOfVScale(const Function &function, unsigned width) {
  Attribute attribute = function.getFnAttribute(Attribute::VScaleRange);
  std::optional<unsigned> most = attribute.isValid() ? attribute.getVScaleRangeMax() : std::nullopt;
  if (!most || !isUIntN(width, *most))
    return ConstantRange::getFull(width);
  return ConstantRange::getNonEmpty(APInt(width, attribute.getVScaleRangeMin()),
                                    APInt(width, *most) + 1);
}

/// A value outside a declared range is poison.
void applyDeclaredRange(const Value &value, ConstantRange &range) {
  std::optional<ConstantRange> declared;
  if (const auto *argument = dyn_cast<Argument>(&value)) {
    declared = argument->getRange();
  } else if (const auto *call = dyn_cast<CallBase>(&value)) {
    declared = call->getIntrinsicID() == Intrinsic::vscale
                   ? rangeOfVScale(*call->getFunction(), range.getBitWidth())
                   : call->getRange();
  }
  if (declared)
    narrow(range, *declared);
  if (isa<LoadInst, CallBase>(value))
    if (const MDNode *metadata = cast<Instruction>(value).getMetadata(LLVMContext::MD_range))
      narrow(range, getConstantRangeFromMetadata(*metadata));
}

Bounds boundsOfPointer(const Value &value, unsigned width) {
  bool nonNull = false;
  MaybeAlign alignment;
  if (const auto *argument = dyn_cast<Argument>(&value)) {
    nonNull = argument->hasNonNullAttr();
    alignment = argument->getParamAlign();
  } else if (const auto *slot = dyn_cast<AllocaInst>(&value)) {
    nonNull = !NullPointerIsDefined(slot->getFunction(), slot->getAddressSpace());
    alignment = slot->getAlign();
  } else if (const auto *global = dyn_cast<GlobalVariable>(&value)) {
    alignment = global->getAlign();
  } else if (const auto *load = dyn_cast<LoadInst>(&value)) {
    nonNull = load->hasMetadata(LLVMContext::MD_nonnull);
  }
  Bounds bounds = Bounds::unknown(width);
  // An index that is narrower than its pointer can be 0 all the same.
  if (nonNull && value.getType()->getPointerAddressSpace() == 0 && width >= 64)
    bounds.range = ConstantRange(APInt(width, 1), APInt(width, 0));
  bounds.zeros = std::min(Log2(alignment.valueOrOne()), width);
  return bounds;
}

} // namespace

ConstantRange Bounds::roundedInwards(Sign sign) const {
  APInt low = lowest(range, sign) + APInt::getLowBitsSet(range.getBitWidth(), zeros);
  APInt high = highest(range, sign);
  low.clearLowBits(zeros);
  high.clearLowBits(zeros);
  ConstantRange result = range;
  narrow(result, ConstantRange::getNonEmpty(low, high + 1), preferring(sign));
  return result;
}

bool boundsNeedOperands(const Value &value) {
  if (!value.getType()->isIntegerTy())
    return false;
  if (const auto *call = dyn_cast<IntrinsicInst>(&value))
    return ConstantRange::isIntrinsicSupported(call->getIntrinsicID());
  return isa<BinaryOperator, TruncInst, ZExtInst, SExtInst, SelectInst>(value);
}

Bounds declaredBounds(const Value &value, unsigned width) {
  if (value.getType()->isPointerTy())
    return boundsOfPointer(value, width);
  Bounds bounds = Bounds::unknown(width);
  applyDeclaredRange(value, bounds.range);
  return bounds;
}

Bounds boundsFromOperands(const Value &value, unsigned width, OperandBounds operand) {
  if (!boundsNeedOperands(value))
    return declaredBounds(value, width);
  Bounds bounds = boundsOfOperation(cast<Instruction>(value), width, operand);
  // An operation that is always poison has no values at all.
  if (bounds.range.getLower() == bounds.range.getUpper())
    bounds.range = ConstantRange::getFull(width);
  if (isa<CallBase>(value))
    applyDeclaredRange(value, bounds.range);
  return bounds;
}

} // namespace scevtrack::scev
