// Builds expressions in a canonical form. Every rule here is an identity of modular arithmetic,
// true for all values of the leaves, and none makes an expression depend on a leaf that it did not.
//
// The form: a sum is flat, with its constant first and each other term once. Constants distribute
// over sums. All that is defined before a recurrence's loop is folded into that recurrence.
#pragma once

#include "worker/scev/expr/ExprPool.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace scevtrack::scev {

/// `x predicate y ? ifTrue : ifFalse`
struct Alternative {
  Predicate predicate;
  Ref x, y, ifTrue, ifFalse;
};

/// Operands must have equal widths, and be in use at one point of the function.
class Algebra : public ExprPool {
public:
  using ExprPool::ExprPool;

  // Sums.cpp. At most one operand is a pointer, and it is not scaled.
  Ref add(Ref a, Ref b);
  Ref add(Ref a, const llvm::APInt &b) { return add(a, constant(b)); }
  Ref add(Ref a, int64_t b) { return add(a, constant(a->width(), b)); }
  Ref add(llvm::ArrayRef<Ref> terms);
  Ref subtract(Ref a, Ref b);
  Ref scale(Ref a, const llvm::APInt &factor);
  Ref negate(Ref a) { return scale(a, llvm::APInt::getAllOnes(a->width())); }
  Ref complement(Ref a) { return subtract(constant(a->width(), -1), a); }

  /// An expression as `core + offset`, where the core has no constant term.
  struct Split {
    Ref core;
    llvm::APInt offset;
  };
  Split split(Ref a);

  // Products.cpp
  Ref multiply(Ref a, Ref b);
  /// Requires that `b` is not 0 wherever the result is evaluated.
  Ref divide(Ref a, Ref b);
  Ref divide(Ref a, const llvm::APInt &b) { return divide(a, constant(b)); }
  Ref remainder(Ref a, Ref b) { return subtract(a, multiply(divide(a, b), b)); }

  // Casts.cpp. Each returns its operand if that has the width already.
  Ref truncate(Ref a, unsigned width);
  Ref extend(Ref a, Sign sign, unsigned width);
  Ref resize(Ref a, Sign sign, unsigned width) {
    return width < a->width() ? truncate(a, width) : extend(a, sign, width);
  }
  /// The address in a pointer, to the width of its index. An integer stays as it is.
  Ref address(Ref a);

  // Extremes.cpp
  /// `kind` is UMax, SMax, UMin, SMin or UMinSeq.
  Ref extreme(Kind kind, llvm::ArrayRef<Ref> operands);
  Ref select(Predicate predicate, Ref x, Ref y, Ref ifTrue, Ref ifFalse);
  /// A Select, minimum or maximum as one choice. Its test is poison only if `a` is.
  std::optional<Alternative> asAlternative(Ref a);

  // Bits.cpp
  /// Requires a kind from Ctpop to SDiv.
  Ref bitwise(Kind kind, llvm::ArrayRef<Ref> operands);

  // Recurrences.cpp
  /// Requires operands that are defined before the loop.
  Ref recurrence(llvm::ArrayRef<Ref> operands, const llvm::Loop &loop);
  /// What a recurrence gains in the current iteration.
  Ref increment(Ref recurrence);
  /// A recurrence's value in one iteration, an unsigned number of any width.
  Ref valueAt(Ref recurrence, Ref iteration);

  // Rewriting.cpp
  /// The operator of `a` over other operands.
  Ref rebuild(Ref a, llvm::ArrayRef<Ref> operands);
  /// A copy of an expression of another pool, whose leaves `leafOf` supplies.
  Ref adopt(Ref a, llvm::function_ref<Ref(const llvm::Value &)> leafOf);
  /// Rebuilds `a` from its leaves up. `replace` sees each part, outermost first, and returns what
  /// to put there, or none to have its operands looked at. Null if `replace` returns null, or if
  /// `a` or the result is oversized.
  Ref rewrite(Ref a, llvm::function_ref<std::optional<Ref>(Ref)> replace);
  /// With `to` in place of each `from`. Null if that is oversized.
  Ref substitute(Ref a, Ref from, Ref to);
  /// Replaces each recurrence by `replace` of it, inner operands first. Null if `a` is oversized,
  /// if the result is, or if `replace` returns null.
  Ref replaceRecurrences(Ref a, llvm::function_ref<Ref(Ref)> replace);

private:
  class Sum;

  Ref multiplyRecurrences(Ref a, Ref b);
  /// Requires sorted factors, none of them a constant or a product.
  Ref product(const llvm::APInt &coefficient, llvm::ArrayRef<Ref> factors);
};

/// The value of a kind from Ctpop to SDiv. `b` is ignored if it has one operand.
llvm::APInt evaluateBitwise(Kind kind, const llvm::APInt &a, const llvm::APInt &b);

/// The opaque leaf to which a pointer adds its offsets.
inline Ref baseOf(Ref pointer) {
  while (!pointer->is(Kind::Opaque))
    pointer = *llvm::find_if(pointer->operands(), [](Ref operand) { return operand->isPointer(); });
  return pointer;
}

inline Kind maximumKind(Sign sign) { return sign == Sign::Signed ? Kind::SMax : Kind::UMax; }
inline Kind minimumKind(Sign sign) { return sign == Sign::Signed ? Kind::SMin : Kind::UMin; }
inline Kind extensionKind(Sign sign) { return sign == Sign::Signed ? Kind::SExt : Kind::ZExt; }
inline Sign signOf(Predicate predicate) {
  return llvm::CmpInst::isSigned(predicate) ? Sign::Signed : Sign::Unsigned;
}

} // namespace scevtrack::scev
