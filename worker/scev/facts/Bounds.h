// What is known of the number that one IR value holds, whenever it is not poison.
#pragma once

#include "scevtrack/Expr.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/ConstantRange.h>

namespace scevtrack::scev {

class Inputs;

struct Bounds {
  llvm::ConstantRange range;
  /// How many low bits are 0.
  unsigned zeros = 0;

  static Bounds unknown(unsigned width) { return {llvm::ConstantRange::getFull(width)}; }
  static Bounds of(const llvm::APInt &value) { return {value, value.countr_zero()}; }

  /// The range, with both ends moved in to numbers that have the zeros.
  llvm::ConstantRange aligned(Sign sign) const { return zeros == 0 ? range : roundedInwards(sign); }

private:
  llvm::ConstantRange roundedInwards(Sign sign) const;
};

/// From attributes and metadata alone.
Bounds declaredBounds(const llvm::Value &value, unsigned width);

/// From an operation and the bounds of its integer operands, with its flags, attributes and
/// metadata. It knows nothing of a phi.
Bounds boundsFromOperands(const llvm::Value &value, unsigned width,
                          llvm::function_ref<Bounds(const llvm::Value &)> operand);

/// Whether `boundsFromOperands` looks at the integer operands of `value`.
bool boundsNeedOperands(const llvm::Value &value);

/// From a look at a fixed number of the instructions that feed an integer, phis and cycles
/// included.
Bounds glanceAt(Inputs &inputs, const llvm::Value &value);

// Ranges in one order or the other.

/// No range here is empty, so this is ConstantRange::isFullSet without the call.
inline bool isFull(const llvm::ConstantRange &range) {
  return range.getLower() == range.getUpper();
}

inline llvm::ConstantRange::PreferredRangeType preferring(Sign sign) {
  return sign == Sign::Signed ? llvm::ConstantRange::Signed : llvm::ConstantRange::Unsigned;
}
inline llvm::APInt lowest(const llvm::ConstantRange &range, Sign sign) {
  return sign == Sign::Signed ? range.getSignedMin() : range.getUnsignedMin();
}
inline llvm::ConstantRange shifted(const llvm::ConstantRange &range, const llvm::APInt &offset) {
  return offset.isZero() || isFull(range)
             ? range
             : llvm::ConstantRange(range.getLower() + offset, range.getUpper() + offset);
}
inline llvm::APInt highest(const llvm::ConstantRange &range, Sign sign) {
  return sign == Sign::Signed ? range.getSignedMax() : range.getUnsignedMax();
}

/// How many numbers come before `value` in the given order.
inline llvm::APInt rankOf(llvm::APInt value, Sign sign) {
  if (sign == Sign::Signed)
    value ^= llvm::APInt::getSignMask(value.getBitWidth());
  return value;
}

/// Whether a signed `offset` can be added to every member without wrapping in the given order.
inline bool canMove(const llvm::ConstantRange &range, Sign sign, const llvm::APInt &offset) {
  llvm::APInt end = rankOf(offset.isNegative() ? lowest(range, sign) : highest(range, sign), sign);
  return offset.isNegative() ? end.uge(-offset) : end.ule(~offset);
}

/// Narrows `range` to a range that holds all that is in both.
///
/// Contradictory facts mean code that never runs, where any claim is true. The narrowing is then
/// left out, so that no range is ever empty and each has a lowest and a highest member.
inline void narrow(llvm::ConstantRange &range, const llvm::ConstantRange &other,
                   llvm::ConstantRange::PreferredRangeType type = llvm::ConstantRange::Smallest) {
  if (isFull(other) || range == other)
    return;
  if (isFull(range)) {
    range = other;
    return;
  }
  llvm::ConstantRange both = range.intersectWith(other, type);
  if (both.getLower() != both.getUpper())
    range = std::move(both);
}

} // namespace scevtrack::scev
