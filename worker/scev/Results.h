// The results that the engine keeps.
#pragma once

#include "worker/scev/facts/Bounds.h"

namespace scevtrack::scev {

/// Ways in which an affine recurrence {a,+,s} can be free of wrapping, as a bit set. Each reads the
/// value and the step as signed or unsigned integers.
enum Wrap : uint8_t {
  /// Signed value, signed step.
  Nsw = 1,
  /// Unsigned value, unsigned step.
  Nuw = 2,
  /// Unsigned value, signed step.
  Nusw = 4,
  AllWraps = Nsw | Nuw | Nusw,
  /// With Nusw: it has moved within one object, so by less than half of the address space.
  InObject = 8,
};
using Wraps = uint8_t;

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
  /// If set, this is no comparison, and says that `left` is a multiple of the constant `right`.
  bool isDivisibility;
};
/// The nearest first.
using Guards = llvm::ArrayRef<const Guard *>;

/// Why a count is not known.
enum class Reason : uint8_t {
  None,
  NoExit,
  /// An exit is not tested in every iteration.
  ConditionalExit,
  /// A counter is compared with something that changes in the loop.
  VaryingBound,
  /// The counter may wrap past its bound.
  MayWrap,
  MayBeEndless,
  /// The step may be poison, and the count must not be.
  MayBePoison,
  /// The exit depends on a recurrence of a kind that no rule solves.
  Unsolved,
  /// The exit has too many parts, or depends on a value whose expression was too large to keep.
  OverBudget,
};

/// The values that an affine recurrence takes while an exit test on it passes. It moves through
/// them without leaving the range or coming round.
struct Sweep {
  Ref recurrence;
  llvm::ConstantRange range;
};

/// What one exit test allows. If the test is not poison and passes in iterations 0 to K - 1, then
/// each count here is at least K. If it then fires in iteration K, `exact` is K.
///
/// Counts are unsigned and may have any width. Null means unknown.
struct ExitCount {
  Ref exact = nullptr;
  Ref constantMax = nullptr;
  Ref symbolicMax = nullptr;
  /// Divides `exact` + 1.
  uint32_t tripMultiple = 1;
  /// The test never fires, so it limits nothing.
  bool never = false;
  Reason reason = Reason::None;
  llvm::SmallVector<Sweep, 1> sweeps;

  static ExitCount unknown(Reason reason) {
    ExitCount count;
    count.reason = reason;
    return count;
  }
};

/// How often a loop takes its backedge. See docs/answers.md for the claims.
struct LoopCounts {
  struct Exit {
    const llvm::BasicBlock *block;
    ExitCount count;
  };

  Ref exact = nullptr;
  Ref constantMax = nullptr;
  Ref symbolicMax = nullptr;
  uint32_t tripMultiple = 1;
  Reason reason = Reason::None;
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

/// All that is known of a value, whenever it is computed and is not poison.
struct Description {
  Ref expr;
  Bounds bounds;
  /// As in ValueFacts.
  Wraps noWrap = 0;
};

} // namespace scevtrack::scev
