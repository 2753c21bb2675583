// Makes and combines the counts of exits.
#include "worker/scev/counts/Exit.h"

#include <numeric>

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// A divisor of `multiple` that fits 32 bits. 0 stands for 2^width.
uint32_t smallDivisor(const APInt &multiple) {
  if (!multiple.isZero() && multiple.isIntN(32))
    return multiple.getZExtValue();
  return uint32_t{1} << std::min(multiple.countr_zero(), 31U);
}

bool isSmaller(const APInt &a, const APInt &b) {
  unsigned width = std::max(a.getBitWidth(), b.getBitWidth());
  return a.zext(width).ult(b.zext(width));
}

Ref smaller(Ref a, Ref b) { return !a || (b && isSmaller(*b->constant(), *a->constant())) ? b : a; }

Ref minimumOf(Algebra &algebra, SmallVectorImpl<Ref> &counts, bool lazily) {
  if (counts.size() <= 1)
    return counts.empty() ? nullptr : counts[0];
  unsigned width =
      (*max_element(counts, [](Ref a, Ref b) { return a->width() < b->width(); }))->width();
  for (Ref &count : counts)
    count = algebra.extend(count, Sign::Unsigned, width);
  return algebra.extreme(lazily ? Kind::UMinSeq : Kind::UMin, counts);
}

} // namespace

ExitCount exactly(Ref constant) {
  ExitCount result;
  result.exact = result.constantMax = result.symbolicMax = constant;
  result.tripMultiple = smallDivisor(*constant->constant() + 1);
  return result;
}

ExitCount exactly(Exit &exit, Ref count, const std::optional<APInt> &most) {
  if (count->constant())
    return exactly(count);
  Algebra &algebra = exit.algebra();
  ConstantRange values = exit.scope.range(count, Sign::Unsigned);
  if (const APInt *only = values.getSingleElement())
    return exactly(algebra.constant(*only));
  APInt maximum = values.getUnsignedMax();
  if (most && isSmaller(*most, maximum))
    maximum = most->zextOrTrunc(count->width());
  if (maximum.isZero())
    return exactly(algebra.constant(maximum));

  ExitCount result;
  result.exact = result.symbolicMax = count;
  result.constantMax = algebra.constant(maximum);
  // If the number of trips can wrap to 0, it is really 2^width, which only powers of two divide.
  APInt multiple = exit.scope.multiple(algebra.add(count, 1));
  result.tripMultiple = smallDivisor(maximum.isAllOnes() ? multiple & -multiple : multiple);
  return result;
}

ExitCount exactlyOr(Reason reason, Exit &exit, Ref count) {
  return count ? exactly(exit, count) : ExitCount::unknown(reason);
}

ExitCount atMost(Ref constant, Reason reason) {
  if (constant->isZero())
    return exactly(constant);
  ExitCount result = ExitCount::unknown(reason);
  result.constantMax = result.symbolicMax = constant;
  return result;
}

ExitCount neverFires() {
  ExitCount result = ExitCount::unknown(Reason::NoExit);
  result.never = true;
  return result;
}

StringRef moreTelling(StringRef a, StringRef b) {
  bool isOrdinary = a.empty() || a == "invariant" || a == "equality" || a == "ordered";
  return isOrdinary && !b.empty() ? b : a;
}

void merge(ExitCount &count, const ExitCount &other) {
  count.never |= other.never;
  count.constantMax = smaller(count.constantMax, other.constantMax);
  append_range(count.sweeps, other.sweeps);
  if (other.exact) {
    count.exact = other.exact;
    count.tripMultiple = other.tripMultiple;
  }
  if (other.exact || (other.never && !count.exact))
    count.rule = other.rule;
  if (count.exact || other.reason != Reason::Unsolved) {
    count.reason = count.exact ? Reason::None : other.reason;
    count.blame = count.exact ? nullptr : other.blame;
  }
  auto isSymbolic = [](Ref maximum) { return maximum && !maximum->constant(); };
  if (count.exact)
    count.symbolicMax = count.exact;
  else if (!isSymbolic(count.symbolicMax))
    count.symbolicMax = isSymbolic(other.symbolicMax) ? other.symbolicMax : count.constantMax;
}

ExitCount firstOf(Algebra &algebra, ArrayRef<const ExitCount *> counts, bool lazily) {
  ExitCount result = neverFires();

  SmallVector<Ref, 4> symbolic;
  const ExitCount *obstacle = nullptr;
  uint32_t multiple = 0;
  StringRef rule;
  for (const ExitCount *count : counts) {
    rule = moreTelling(rule, count->rule);
    if (count->never)
      continue;
    result.never = false;
    result.constantMax = smaller(result.constantMax, count->constantMax);
    multiple = std::gcd(multiple, count->tripMultiple);
    if (!count->exact && !obstacle)
      obstacle = count;
    if (count->symbolicMax)
      symbolic.push_back(count->symbolicMax);
  }
  if (result.never)
    return result;
  bool firesAtOnce = result.constantMax && result.constantMax->isZero();
  result.symbolicMax = firesAtOnce ? result.constantMax : minimumOf(algebra, symbolic, lazily);
  if (obstacle && !firesAtOnce) {
    result.reason = obstacle->reason;
    result.blame = obstacle->blame;
    return result;
  }
  // An exact count is also its own symbolic maximum.
  result.exact = result.symbolicMax;
  result.reason = Reason::None;
  result.tripMultiple = multiple;
  if (result.exact->constant())
    result = exactly(result.exact);
  result.rule = rule;
  return result;
}

} // namespace scevtrack::scev
