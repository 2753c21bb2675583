// The range of an expression in a scope: that of its operator, narrowed by what is known there.
#include "worker/scev/facts/Scope.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

constexpr unsigned deepestGuardChain = 2;
constexpr unsigned mostSteps = 16;
constexpr size_t mostAnswers = 16;

ConstantRange combine(Kind kind, const ConstantRange &a, const ConstantRange &b) {
  switch (kind) {
  case Kind::Add:
    return a.add(b);
  case Kind::Mul:
    return isFull(a) || isFull(b) ? ConstantRange::getFull(a.getBitWidth()) : a.multiply(b);
  case Kind::UDiv:
    return b.getUnsignedMax().isZero() ? a : a.udiv(b);
  case Kind::UMax:
    return a.umax(b);
  case Kind::SMax:
    return a.smax(b);
  case Kind::SMin:
    return a.smin(b);
  default:
    return a.umin(b);
  }
}

ConstantRange rangeOfBitwise(Kind kind, const ConstantRange &a, const ConstantRange &b) {
  unsigned width = a.getBitWidth();
  switch (kind) {
  case Kind::Ctpop:
    return a.ctpop();
  case Kind::Ctlz:
    return a.ctlz();
  case Kind::Cttz:
    return a.cttz();
  case Kind::ULog:
    return ConstantRange::getNonEmpty(
        APInt::getZero(width), evaluateBitwise(kind, a.getUnsignedMax(), b.getUnsignedMin()) + 1);
  case Kind::And:
    return a.binaryAnd(b);
  case Kind::Or:
    return a.binaryOr(b);
  case Kind::LShr:
    return a.lshr(b);
  case Kind::AShr:
    return a.ashr(b);
  case Kind::SDiv:
    return a.sdiv(b);
  default:
    return ConstantRange::getFull(width);
  }
}

Sign signOfOperands(Kind kind, Sign wanted) {
  if (kind == Kind::Add || kind == Kind::Mul || kind == Kind::Trunc)
    return wanted;
  return is_contained({Kind::SExt, Kind::SMax, Kind::SMin, Kind::AShr, Kind::SDiv}, kind)
             ? Sign::Signed
             : Sign::Unsigned;
}

/// Moves both ends in to multiples of `divisor`.
void roundInwards(ConstantRange &range, const APInt &divisor) {
  APInt low = range.getUnsignedMin();
  APInt high = range.getUnsignedMax();
  high -= high.urem(divisor);
  if (low.ule(high))
    narrow(range, ConstantRange::getNonEmpty(low + (high - low).urem(divisor), high + 1),
           ConstantRange::Unsigned);
}

} // namespace

ConstantRange Scope::range(Ref a, Sign sign) {
  if (const APInt *value = a->constant())
    return *value;
  if (a->isOversized())
    return ConstantRange::getFull(a->width());
  if (a->is(Kind::Add) && a->operand(0)->constant()) {
    auto [base, offset] = algebra.split(a);
    return shifted(range(base, sign), offset);
  }
  for (const Answer &answer : answers)
    if (answer.expr == a && answer.sign == sign)
      return answer.range;
  if (questionDepth++ == 0)
    steps = mostSteps;
  ConstantRange result = rangeFromOperands(a, sign);
  applyFacts(a, sign, result);
  if (--questionDepth == 0 && answers.size() < mostAnswers)
    answers.push_back({a, sign, result});
  return result;
}

ConstantRange Scope::rangeFromOperands(Ref a, Sign sign) {
  Sign inner = signOfOperands(a->kind(), sign);
  switch (a->kind()) {
  case Kind::Constant:
  case Kind::VScale:
    return ConstantRange::getFull(a->width());
  case Kind::Opaque:
    return rangeOfLeaf(a->value(), sign);
  case Kind::PtrToInt:
    return rangeFromOperands(a->operand(0), sign);
  case Kind::Trunc:
    return range(a->operand(0), inner).truncate(a->width());
  case Kind::ZExt:
    return range(a->operand(0), inner).zeroExtend(a->width());
  case Kind::SExt:
    return range(a->operand(0), inner).signExtend(a->width());
  case Kind::Recurrence:
    return a->isAffine() ? travel(a).range : ConstantRange::getFull(a->width());
  case Kind::Select:
    return range(a->operand(2), sign).unionWith(range(a->operand(3), sign), preferring(sign));
  default:
    break;
  }
  ConstantRange result = range(a->operand(0), inner);
  if (a->isBitwise())
    return rangeOfBitwise(a->kind(), result, range(a->operands().back(), inner));
  for (Ref operand : a->operands().drop_front()) {
    result = combine(a->kind(), result, range(operand, inner));
    if (a->is(Kind::Add) && isFull(result))
      break;
  }
  if (a->is(Kind::Mul) && a->operand(0)->constant())
    return Bounds{result, a->operand(0)->constant()->countr_zero()}.aligned(sign);
  return result;
}

void Scope::applyFacts(Ref a, Sign sign, ConstantRange &result) {
  auto [base, offset] = a->loop() ? algebra.split(a) : Algebra::Split{a, APInt(a->width(), 0)};
  auto narrowBase = [&, &offset = offset](const ConstantRange &ofBase) {
    narrow(result, shifted(ofBase, offset), preferring(sign));
  };
  for (const Assumption &assumption : assumptions)
    if (assumption.core == base)
      narrowBase(assumption.range);

  bool isDivisible = false;
  anyGuard(a, [&, base = base](const Guard &guard) {
    if (guard.divides)
      isDivisible |= guard.left.expr == a;
    else if ((guard.left.core == base || guard.right.core == base) && &guard != followedGuard)
      narrowBase(allowedBy(guard, base));
    return false;
  });
  if (isDivisible)
    roundInwards(result, guardedDivisor(a, Sign::Unsigned));
}

/// The range of `base`, which is the core of one of the guard's sides.
ConstantRange Scope::allowedBy(const Guard &guard, Ref base) {
  bool isLeft = guard.left.core == base;
  const Guard::Side &own = isLeft ? guard.left : guard.right;
  const Guard::Side &other = isLeft ? guard.right : guard.left;
  Predicate predicate = isLeft ? guard.predicate : CmpInst::getSwappedPredicate(guard.predicate);
  Sign sign = signOf(predicate);
  ConstantRange limit =
      other.bounds ? other.bounds->range : ConstantRange::getFull(own.expr->width());
  if (other.expr->constant()) {
    limit = *other.expr->constant();
  } else if (guardDepth < deepestGuardChain && steps > 0 && predicate != CmpInst::ICMP_NE) {
    --steps;
    SaveAndRestore depth(guardDepth, guardDepth + 1);
    SaveAndRestore followed(followedGuard, &guard);
    narrow(limit, range(other.expr, sign), preferring(sign));
  }
  ConstantRange allowed = ConstantRange::makeAllowedICmpRegion(predicate, limit);
  if (own.bounds)
    narrow(allowed, own.bounds->range, preferring(sign));
  return own.expr == own.core ? allowed : shifted(allowed, -algebra.split(own.expr).offset);
}

} // namespace scevtrack::scev
