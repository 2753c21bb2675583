// Divisibility. Powers of two survive wrapping; any other divisor needs a proof that there is none.
#include "worker/scev/facts/Scope.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

APInt gcd(const APInt &a, const APInt &b) { return APIntOps::GreatestCommonDivisor(a, b); }

/// Of two divisors of one number, their least common multiple, or the larger if that does not fit.
APInt combineDivisors(const APInt &a, const APInt &b) {
  if (a.isZero() || b.isZero())
    return APInt::getZero(a.getBitWidth());
  bool overflows = false;
  APInt both = a.udiv(gcd(a, b)).umul_ov(b, overflows);
  return overflows ? APIntOps::umax(a, b) : both;
}

/// The operands that the result is one of, or none.
ArrayRef<Ref> alternativesOf(Ref a) {
  if (a->is(Kind::Select))
    return a->operands().drop_front(2);
  return a->isExtreme() ? a->operands() : ArrayRef<Ref>();
}

} // namespace

APInt Scope::guardedDivisor(Ref a, Sign sign) {
  APInt divisor(a->width(), 1);
  anyGuard(a, [&](const Guard &guard) {
    if (guard.divides && guard.left.expr == a) {
      // A power of two divides a number however it is read.
      const APInt &known = *guard.right.expr->constant();
      divisor = combineDivisors(divisor, guard.divides == sign ? known : known & -known);
    }
    return false;
  });
  return divisor;
}

unsigned Scope::zeros(Ref a) {
  if (a->constant())
    return a->constant()->countr_zero();
  if (a->isOversized())
    return 0;
  unsigned count = 0;
  if (a->is(Kind::Opaque)) {
    count = core.factsOf(a->value()).bounds.zeros;
  } else if (a->is(Kind::Mul)) {
    for (Ref operand : a->operands())
      count += zeros(operand);
  } else if (!a->is(Kind::UDiv) && !a->is(Kind::VScale) && !a->isBitwise()) {
    count = a->width();
    for (Ref operand : a->is(Kind::Select) ? alternativesOf(a) : a->operands())
      count = count == 0 ? 0 : std::min(count, zeros(operand));
  }
  return std::min(std::max(count, guardedDivisor(a, Sign::Unsigned).countr_zero()), a->width());
}

bool Scope::isMultiple(Ref a, Sign sign, const APInt &divisor) {
  if (const APInt *value = a->constant())
    return (sign == Sign::Signed ? value->abs() : *value).urem(divisor).isZero();
  auto isDivisibleAs = [&](Sign reading) {
    return (reading == Sign::Signed ? guardedDivisor(a, reading) : multiple(a))
        .urem(divisor)
        .isZero();
  };
  Sign other = sign == Sign::Signed ? Sign::Unsigned : Sign::Signed;
  if (isDivisibleAs(sign) ||
      (isDivisibleAs(other) && (divisor.isPowerOf2() || range(a, Sign::Signed).isAllNonNegative())))
    return true;
  auto [base, offset] = algebra.split(a);
  return !offset.isZero() && offset.abs().urem(divisor).isZero() &&
         canMove(range(base, sign), sign, offset) && isMultiple(base, sign, divisor);
}

APInt Scope::multiple(Ref a) {
  if (a->constant())
    return *a->constant();
  unsigned width = a->width();
  APInt divisor(width, 1);
  if (a->isOversized())
    return divisor;

  if (a->is(Kind::ZExt)) {
    divisor = multiple(a->operand(0)).zext(width);
  } else if (ArrayRef<Ref> alternatives = alternativesOf(a); !alternatives.empty()) {
    divisor = 0;
    for (Ref alternative : alternatives)
      divisor = gcd(divisor, multiple(alternative));
  } else if (a->is(Kind::Mul) && a->operands().size() == 2 && a->operand(0)->constant()) {
    const APInt &factor = *a->operand(0)->constant();
    bool overflows = factor.isPowerOf2();
    if (!overflows)
      (void)range(a->operand(1), Sign::Unsigned).getUnsignedMax().umul_ov(factor, overflows);
    divisor = overflows ? divisor : factor;
    // c * (x / c) is at most x.
    if (Ref rest = a->operand(1); rest->is(Kind::UDiv) && rest->operand(1) == a->operand(0))
      divisor = factor;
  } else if (a->is(Kind::Add) && a->operand(0)->constant()) {
    auto [base, offset] = algebra.split(a);
    APInt common = gcd(multiple(base), offset.abs());
    if (!common.isPowerOf2() && canMove(range(base, Sign::Unsigned), Sign::Unsigned, offset))
      divisor = common;
  }
  return combineDivisors(combineDivisors(divisor, guardedDivisor(a, Sign::Unsigned)),
                         APInt(width, 1) << zeros(a));
}

} // namespace scevtrack::scev
