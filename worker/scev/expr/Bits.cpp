// The operators that only counts have.
#include "worker/scev/expr/Algebra.h"

using namespace llvm;

namespace scevtrack::scev {

APInt evaluateBitwise(Kind kind, const APInt &a, const APInt &b) {
  unsigned width = a.getBitWidth();
  switch (kind) {
  case Kind::Ctpop:
    return {width, a.popcount()};
  case Kind::Ctlz:
    return {width, a.countl_zero()};
  case Kind::Cttz:
    return {width, a.countr_zero()};
  case Kind::Pow2:
    return APInt(width, 1).shl(a);
  case Kind::And:
    return a & b;
  case Kind::Or:
    return a | b;
  case Kind::Xor:
    return a ^ b;
  case Kind::LShr:
    return a.lshr(b);
  case Kind::AShr:
    return a.ashr(b);
  case Kind::SDiv:
    return a.sdiv(b);
  default:
    break;
  }
  if (b.ule(2))
    return {width, a.isZero() ? 0 : a.logBase2()};
  APInt logarithm(width, 0);
  for (APInt rest = a; rest.uge(b); rest = rest.udiv(b))
    ++logarithm;
  return logarithm;
}

Ref Algebra::bitwise(Kind kind, ArrayRef<Ref> given) {
  SmallVector<Ref, 2> operands(given);
  bool commutes = kind == Kind::And || kind == Kind::Or || kind == Kind::Xor;
  if (commutes)
    sort(operands);
  Ref a = operands.front();
  Ref b = operands.back();
  unsigned width = a->width();
  if (a->constant() && b->constant())
    return constant(evaluateBitwise(kind, *a->constant(), *b->constant()));

  if (commutes && (a->isZero() || a == b))
    return kind == Kind::Or ? b : kind == Kind::And ? a : a == b ? constant(width, 0) : b;
  // (x ^ y) ^ y = x, which is how a toggle comes back.
  for (auto [inner, other] : {std::pair(a, b), std::pair(b, a)})
    if (kind == Kind::Xor && inner->is(kind) && is_contained(inner->operands(), other))
      return inner->operand(inner->operand(0) == other ? 1 : 0);
  if (kind == Kind::LShr && b->constant())
    return b->constant()->uge(width) ? constant(width, 0) : divide(a, bitwise(Kind::Pow2, b));
  // A signed quotient by a constant is as narrow as its dividend.
  if ((kind == Kind::AShr || kind == Kind::SDiv) && b->constant() && a->is(Kind::SExt))
    if (unsigned narrow = a->operand(0)->width(); b->constant()->isIntN(narrow - 1))
      return extend(bitwise(kind, {a->operand(0), truncate(b, narrow)}), Sign::Signed, width);
  return intern(kind, width, operands);
}

} // namespace scevtrack::scev
