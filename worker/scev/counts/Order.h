#pragma once

#include "worker/scev/Results.h"
#include "worker/scev/expr/Algebra.h"

namespace scevtrack::scev {

/// One of the four orders: signed or unsigned, upwards or downwards.
struct Order {
  Sign sign;
  bool rises;

  /// The order in which the left of a relational predicate comes before its right.
  static Order of(Predicate predicate) {
    return {signOf(predicate), llvm::ICmpInst::isLT(predicate) || llvm::ICmpInst::isLE(predicate)};
  }
  Order reversed() const { return {sign, !rises}; }

  /// Maps numbers so that this order becomes that of rising unsigned numbers, and back.
  llvm::APInt position(const llvm::APInt &value) const {
    return rankOf(rises ? value : ~value, sign);
  }
  llvm::APInt first(const llvm::ConstantRange &range) const {
    return position(rises ? lowest(range, sign) : highest(range, sign));
  }
  llvm::APInt last(const llvm::ConstantRange &range) const {
    return position(rises ? highest(range, sign) : lowest(range, sign));
  }
  /// The last number of all.
  llvm::APInt end(unsigned width) const { return position(llvm::APInt::getMaxValue(width)); }
  /// The numbers at these positions and between them.
  llvm::ConstantRange between(const llvm::APInt &from, const llvm::APInt &to) const {
    return llvm::ConstantRange::getNonEmpty(position(rises ? from : to),
                                            position(rises ? to : from) + 1);
  }
  Ref distance(Algebra &algebra, Ref from, Ref to) const {
    return rises ? algebra.subtract(to, from) : algebra.subtract(from, to);
  }

  Predicate before() const {
    Predicate below = sign == Sign::Signed ? llvm::CmpInst::ICMP_SLT : llvm::CmpInst::ICMP_ULT;
    return rises ? below : llvm::CmpInst::getSwappedPredicate(below);
  }
  Predicate notAfter() const { return llvm::CmpInst::getNonStrictPredicate(before()); }
  Kind furthest() const { return rises ? maximumKind(sign) : minimumKind(sign); }
  Wraps wrap() const { return wrapFor(sign); }
};

} // namespace scevtrack::scev
