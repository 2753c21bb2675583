// The results that the engine keeps.
#pragma once

#include "scevtrack/Answers.h"
#include "worker/scev/facts/Bounds.h"

namespace scevtrack::scev {

/// The way of not wrapping in which the value has this sign and the step is signed.
inline Wraps wrapFor(Sign sign) { return sign == Sign::Signed ? Nsw : Nusw; }

/// What the IR says of one value, without any loop's count. All of it holds whenever that value is
/// computed and is not poison, and says nothing of another value with the same expression.
struct ValueFacts {
  /// Its leaves are not poison then, but for a recurrence's step in iteration 0.
  Ref expr;
  Bounds bounds;
  /// For an affine recurrence: in iteration k the value is the integer α + k*s, for a fixed α that
  /// is congruent to the start. α need not fit the width: in iteration 0 the value may have been
  /// poison.
  Wraps linear = 0;
  /// For an affine recurrence: as `linear`, and α does fit, so the recurrence has not wrapped.
  /// For a sum or product: Nsw or Nuw if its exact result fits.
  Wraps noWrap = 0;
  /// Whether a count could tighten this, because a recurrence feeds it.
  bool followsLoop = false;
  /// Whether this, or a value that feeds it, is opaque because its expression was oversized.
  bool wasCut = false;
};

/// A comparison that is true in some block and in all that it dominates.
struct Guard {
  Predicate predicate;
  /// Integers. Each is `core + offset`; see Algebra::split.
  struct Side {
    Ref expr;
    /// Null for a constant.
    Ref core;
    /// Null if the side is no IR value.
    const Bounds *bounds;
  } left, right;
  /// If set, this is no comparison, and says that `left`, read with this sign, is a multiple of the
  /// constant `right`.
  std::optional<Sign> divides;
};
/// The nearest first.
using Guards = llvm::ArrayRef<const Guard *>;

/// The values that an affine recurrence takes while an exit test on it passes. It moves through
/// them without leaving the range or coming round.
struct Sweep {
  Ref recurrence;
  llvm::ConstantRange range;
};

/// What one exit test allows. If the test is not poison and passes in iterations 0 to K - 1, then
/// each count here is at least K. If it then fires in iteration K, `exact` is K.
struct ExitCount : Counts {
  /// The test never fires, so it limits nothing.
  bool never = false;
  llvm::SmallVector<Sweep, 1> sweeps;

  static ExitCount unknown(Reason reason) {
    ExitCount count;
    count.reason = reason;
    return count;
  }
};

struct LoopCounts : Counts {
  struct Exit {
    const llvm::BasicBlock *block;
    /// See scev::Exit.
    unsigned copies;
    ExitCount count;
  };

  /// The exits that are tested in every iteration, in the order of their tests.
  llvm::SmallVector<Exit, 1> exits;
};

/// What a loop's body may do besides going round.
struct LoopBehaviour {
  /// Every iteration that starts reaches a backedge or an exit.
  bool completesIterations;
  /// That, and going on for ever would be undefined behaviour.
  bool isFinite;
};

/// What the counts say of an affine recurrence, wherever it is evaluated.
struct RecurrenceFacts {
  llvm::ConstantRange range;
  Wraps noWrap = 0;
};

/// What the counts make of ValueFacts.
struct RefinedFacts {
  Ref expr;
  Bounds bounds;
  /// As in ValueFacts.
  Wraps noWrap = 0;
};

} // namespace scevtrack::scev
