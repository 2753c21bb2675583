// What the engine answers. All claims are about executions without undefined behaviour.
#pragma once

#include "scevtrack/Expr.h"

#include <llvm/IR/ConstantRange.h>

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

/// Holds whenever one IR value is computed and is not poison. It says nothing of another value with
/// the same expression.
struct Description {
  Ref expr;
  llvm::ConstantRange unsignedRange;
  llvm::ConstantRange signedRange;
  /// For an affine recurrence: the ways in which it has not wrapped up to this iteration.
  /// For a sum or product: Nsw or Nuw if its exact result fits.
  Wraps noWrap = 0;
};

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
  /// The exit depends on a phi that no rule solves.
  UnsolvedRecurrence,
  /// Anything else. This and the one above include exits on memory, calls and floating point.
  Unsolved,
  /// The exit has too many parts, or depends on a value whose expression was too large to keep.
  OverBudget,
};

/// How often a loop takes its backedge. Each count is unsigned, may have any width, uses only what
/// is defined before the loop, and never divides by zero. Null means unknown.
struct Counts {
  /// Each time that the loop is entered. If a call or an inner cycle does not finish, it takes no
  /// more. Never poison if the loop is left by an edge.
  Ref exact = nullptr;
  /// A Constant.
  Ref constantMax = nullptr;
  Ref symbolicMax = nullptr;
  /// Divides `exact` + 1.
  uint32_t tripMultiple = 1;
  /// Where there is no exact count: why, and the instruction that stands in the way.
  Reason reason = Reason::None;
  const llvm::Instruction *blame = nullptr;
  /// Where there is one: the rule that found it, as docs/engine.md lists them.
  llvm::StringRef rule;
};

/// Something to take for granted in a Hypothesis, or to test before a loop.
struct Condition {
  /// `left predicate right`, of two integers of one width, is true and not poison.
  static Condition comparison(Predicate predicate, Ref left, Ref right) {
    return {predicate, left, right};
  }
  /// An affine recurrence does not wrap in these ways, in any iteration that its loop starts.
  static Condition neverWraps(Ref recurrence, Wraps ways) {
    return {llvm::CmpInst::BAD_ICMP_PREDICATE, recurrence, nullptr, ways};
  }
  bool isComparison() const { return right != nullptr; }

  Predicate predicate;
  Ref left;
  Ref right;
  Wraps noWrap = 0;
};

struct PredicatedCount {
  /// As Counts::exact, for each entry into the loop on which all the conditions hold.
  Ref exact = nullptr;
  /// Comparisons of what is defined before the loop, so they can be tested there. One that is
  /// poison may be taken to hold. Empty if the count is unknown, or needs none.
  llvm::SmallVector<Condition, 2> conditions;
};

// Whether the answers of two instances are the same.
bool areAlike(const Description &a, const Description &b);
bool areAlike(const Counts &a, const Counts &b);
bool areAlike(const PredicatedCount &a, const PredicatedCount &b);

} // namespace scevtrack::scev
