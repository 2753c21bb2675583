// The expression of each kind of instruction, from those of its operands.
#include "worker/scev/values/Syntax.h"
#include "worker/scev/values/Values.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

class OperationTranslator {
public:
  OperationTranslator(Core &core, const User &user)
      : core(core), algebra(core.algebra), user(user), width(core.widthOf(*user.getType())) {}

  Ref translate() {
    if (std::optional<Arithmetic> arithmetic = asArithmetic(user))
      return ofArithmetic(*arithmetic);
    switch (Operator::getOpcode(&user)) {
    case Instruction::GetElementPtr:
      return algebra.add(operand(0), offsetOf(core, cast<GEPOperator>(user)));
    case Instruction::PtrToInt:
      return ofPtrToInt();
    case Instruction::Trunc:
      return algebra.truncate(operand(0), width);
    case Instruction::ZExt:
      return ofExtension(Sign::Unsigned, cast<Instruction>(user).hasNonNeg());
    case Instruction::SExt:
      return ofExtension(Sign::Signed, false);
    case Instruction::SDiv:
    case Instruction::SRem:
      return isNonNegative(0) && isNonNegative(1) ? ofDivision() : nullptr;
    case Instruction::UDiv:
    case Instruction::URem:
      return ofDivision();
    case Instruction::LShr:
    case Instruction::AShr:
      return ofRightShift();
    case Instruction::And:
      return ofAnd();
    case Instruction::Or:
      return ofOr();
    case Instruction::Xor:
      return ofXor();
    case Instruction::Call:
      return ofIntrinsic(cast<IntrinsicInst>(user));
    default:
      return nullptr;
    }
  }

private:
  const ValueFacts &facts(unsigned index) { return core.factsOf(*user.getOperand(index)); }
  Ref operand(unsigned index) { return facts(index).expr; }
  bool isNonNegative(unsigned index) { return facts(index).bounds.range.isAllNonNegative(); }
  APInt powerOfTwo(unsigned exponent) const { return APInt::getOneBitSet(width, exponent); }

  std::optional<unsigned> shiftAmount(Ref amount) const {
    if (!amount->constant() || amount->constant()->uge(width))
      return std::nullopt;
    return amount->constant()->getZExtValue();
  }

  Ref ofArithmetic(const Arithmetic &arithmetic) {
    Ref a = core.factsOf(*arithmetic.left).expr;
    Ref b = core.factsOf(*arithmetic.right).expr;
    if (arithmetic.opcode == Instruction::Add)
      return algebra.add(a, b);
    if (arithmetic.opcode == Instruction::Sub)
      return algebra.subtract(a, b);
    if (arithmetic.opcode == Instruction::Mul)
      return algebra.multiply(a, b);
    std::optional<unsigned> amount = shiftAmount(b);
    return amount ? algebra.scale(a, powerOfTwo(*amount)) : nullptr;
  }

  Ref ofPtrToInt() {
    if (!core.hasPlainAddresses(*user.getOperand(0)->getType()))
      return nullptr;
    return algebra.resize(algebra.address(operand(0)), Sign::Unsigned, width);
  }

  /// Both extensions agree on a number that is not negative, so it may use whichever flag it has.
  Ref ofExtension(Sign sign, bool declaredNonNegative) {
    const Value &source = *user.getOperand(0);
    if (!declaredNonNegative && !isNonNegative(0))
      return widen(core, source, sign, width);
    Ref asUnsigned = widen(core, source, Sign::Unsigned, width);
    if (!asUnsigned->hasBlockedRecurrence())
      return asUnsigned;
    Ref asSigned = widen(core, source, Sign::Signed, width);
    return asSigned->hasBlockedRecurrence() ? asUnsigned : asSigned;
  }

  Ref ofDivision() {
    Ref divisor = operand(1);
    if (divisor->isZero())
      return nullptr;
    // A division in a loop can end up in a step or a count, and so be evaluated where the IR would
    // not have reached it. Where the IR does reach it, the divisor is not 0.
    const auto &instruction = cast<Instruction>(user);
    const Loop *loop = core.loops.getLoopFor(instruction.getParent());
    if (loop && divisor->isDefinedBefore(core.headerOf(*loop)) &&
        operand(0)->isDefinedBefore(core.headerOf(*loop)))
      divisor = algebra.extreme(Kind::UMax, {divisor, algebra.constant(width, 1)});
    bool isQuotient = instruction.getOpcode() == Instruction::UDiv ||
                      instruction.getOpcode() == Instruction::SDiv;
    if (divisor->constant() && isQuotient)
      return quotient(*divisor->constant());
    if (divisor->constant() && divisor->constant()->isPowerOf2())
      return masked(*divisor->constant() - 1);
    return isQuotient ? algebra.divide(operand(0), divisor)
                      : algebra.remainder(operand(0), divisor);
  }

  Ref quotient(const APInt &divisor) {
    Ref result = divideRecurrence(algebra, operand(0), divisor, facts(0).noWrap);
    return result ? result : algebra.divide(operand(0), divisor);
  }

  Ref ofRightShift() {
    std::optional<unsigned> amount = shiftAmount(operand(1));
    if (!amount)
      return nullptr;
    if (Operator::getOpcode(&user) == Instruction::LShr || isNonNegative(0) || *amount == 0)
      return quotient(powerOfTwo(*amount));

    // (x << n) >> m, with m <= n, is a sign extension of x's low bits, scaled.
    const Value *shifted = user.getOperand(0);
    APInt offset(width, 0);
    std::optional<Arithmetic> inner = asArithmetic(*shifted);
    if (inner && inner->opcode == Instruction::Add && isa<ConstantInt>(inner->right)) {
      offset = cast<ConstantInt>(inner->right)->getValue();
      inner = asArithmetic(*inner->left);
    }
    if (!inner || inner->opcode != Instruction::Shl || !isAnalysable(*inner->left) ||
        !isa<ConstantInt>(inner->right))
      return nullptr;
    std::optional<unsigned> left = shiftAmount(core.factsOf(*inner->right).expr);
    if (!left || *left < *amount)
      return nullptr;
    Ref bits =
        algebra.add(algebra.scale(core.factsOf(*inner->left).expr, powerOfTwo(*left - *amount)),
                    offset.lshr(*amount));
    return algebra.extend(algebra.truncate(bits, width - *amount), Sign::Signed, width);
  }

  /// x & mask, where the mask is one run of ones, or becomes one with the bits that x cannot have.
  Ref masked(APInt mask) {
    const Bounds &bounds = facts(0).bounds;
    APInt possible = APInt::getBitsSet(width, std::min(bounds.zeros, bounds.range.getActiveBits()),
                                       bounds.range.getActiveBits());
    if (possible.isSubsetOf(mask))
      return operand(0);
    mask &= possible;
    unsigned low = 0;
    unsigned length = 0;
    if (!mask.isShiftedMask(low, length))
      return nullptr;
    unsigned high = low + length;
    if (low <= bounds.zeros)
      low = 0;
    Ref field = low == 0 ? operand(0) : quotient(powerOfTwo(low));
    if (high < possible.getActiveBits())
      field = algebra.extend(algebra.truncate(field, high - low), Sign::Unsigned, width);
    return algebra.scale(field, powerOfTwo(low));
  }

  Ref ofAnd() {
    if (width == 1)
      return algebra.extreme(Kind::UMin, {operand(0), operand(1)});
    return operand(1)->constant() ? masked(*operand(1)->constant()) : nullptr;
  }

  /// With no bit in common, `or` and `xor` add.
  Ref ofDisjointBits() {
    for (unsigned low : {0, 1})
      if (facts(low).bounds.range.getActiveBits() <= facts(1 - low).bounds.zeros)
        return algebra.add(operand(0), operand(1));
    return nullptr;
  }

  Ref ofOr() {
    return width == 1 ? algebra.extreme(Kind::UMax, {operand(0), operand(1)}) : ofDisjointBits();
  }

  Ref ofXor() {
    if (const APInt *mask = operand(1)->constant()) {
      if (mask->isSignMask())
        return algebra.add(operand(0), operand(1));
      // Flipping all the bits that x can have subtracts it from the mask.
      if (mask->isMask() && facts(0).bounds.range.getActiveBits() <= mask->getActiveBits())
        return algebra.subtract(operand(1), operand(0));
    }
    return width == 1 ? algebra.add(operand(0), operand(1)) : ofDisjointBits();
  }

  Ref ofIntrinsic(const IntrinsicInst &call) {
    auto extreme = [&](Kind kind, Ref b) { return algebra.extreme(kind, {operand(0), b}); };
    switch (call.getIntrinsicID()) {
    case Intrinsic::umax:
      return extreme(Kind::UMax, operand(1));
    case Intrinsic::umin:
      return extreme(Kind::UMin, operand(1));
    case Intrinsic::smax:
      return extreme(Kind::SMax, operand(1));
    case Intrinsic::smin:
      return extreme(Kind::SMin, operand(1));
    case Intrinsic::abs:
      return extreme(Kind::SMax, algebra.negate(operand(0)));
    case Intrinsic::usub_sat:
      return algebra.subtract(operand(0), extreme(Kind::UMin, operand(1)));
    case Intrinsic::uadd_sat:
      return algebra.add(extreme(Kind::UMin, algebra.complement(operand(1))), operand(1));
    case Intrinsic::vscale:
      return algebra.vscale(width);
    default:
      return nullptr;
    }
  }

  Core &core;
  Algebra &algebra;
  const User &user;
  unsigned width;
};

} // namespace

Ref expressionOfOperation(Core &core, const User &user) {
  return OperationTranslator(core, user).translate();
}

Ref offsetOf(Core &core, const GEPOperator &gep) {
  Algebra &algebra = core.algebra;
  unsigned width = core.widthOf(*gep.getType());
  APInt fixed(width, 0);
  Ref varying = nullptr;
  for (auto level = gep_type_begin(gep); level != gep_type_end(gep); ++level) {
    const Value &index = *level.getOperand();
    const auto *literal = dyn_cast<ConstantInt>(&index);
    StructType *record = level.getStructTypeOrNull();
    TypeSize size =
        record ? core.layout.getStructLayout(record)->getElementOffset(literal->getZExtValue())
               : level.getSequentialElementStride(core.layout);
    APInt bytes(width, size.getKnownMinValue(), /*isSigned=*/false, /*implicitTrunc=*/true);
    if (literal && !record)
      bytes *= literal->getValue().sextOrTrunc(width);
    if (literal && size.isFixed()) {
      fixed += bytes;
      continue;
    }
    Ref term =
        size.isFixed() ? algebra.constant(bytes) : algebra.scale(algebra.vscale(width), bytes);
    if (!literal)
      term = algebra.multiply(term, core.widthOf(*index.getType()) < width
                                        ? widen(core, index, Sign::Signed, width)
                                        : algebra.truncate(core.factsOf(index).expr, width));
    varying = varying ? algebra.add(varying, term) : term;
  }
  return varying ? algebra.add(varying, fixed) : algebra.constant(fixed);
}

Ref divideRecurrence(Algebra &algebra, Ref a, const APInt &divisor, Wraps noWrap) {
  const APInt *step = a->isAffine() ? a->step()->constant() : nullptr;
  if (!step || !(noWrap & (Nuw | Nusw)))
    return nullptr;
  bool descends = step->isNegative() && !(noWrap & Nuw);
  APInt size = descends ? -*step : *step;
  if (!size.urem(divisor).isZero())
    return nullptr;
  return algebra.recurrence({algebra.divide(a->start(), divisor),
                             algebra.constant(descends ? -size.udiv(divisor) : size.udiv(divisor))},
                            *a->loop());
}

} // namespace scevtrack::scev
