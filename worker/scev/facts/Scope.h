// A place in the function, with all that is known there. It answers questions about expressions
// that are in use at that place and are not poison.
//
// A Scope lives within one query, and nothing that it assumes or finds outlives it. So to try a
// hypothesis, assume it in a copy: it ends with the copy and leaves no trace.
#pragma once

#include "worker/scev/Core.h"

namespace scevtrack::scev {

class Scope {
public:
  /// At the start of `block`, with the counts of all loops.
  Scope(Core &core, const llvm::BasicBlock &block)
      : core(core), algebra(core.algebra), block(&block) {
    if (!core.premises.empty())
      adoptPremises();
  }
  /// On entry to a loop that is being counted, with only the counts that its stratum may read.
  Scope(Core &core, const llvm::Loop &loop, Counting stratum) : Scope(core, *loop.getHeader()) {
    counted = &loop;
    counting = stratum;
  }

  /// The scope of a block inside the loop being counted, or of an edge from there. It may know the
  /// same counts, but takes over no assumption.
  Scope within(const llvm::BasicBlock &inner, const llvm::BasicBlock *edgeTo = nullptr) const;

  /// Null if this scope may not know them.
  const LoopCounts *countsOf(const llvm::Loop &loop);

  // Assumptions.
  void assume(Ref a, const llvm::ConstantRange &range);
  void assume(const Condition &condition);
  /// Assumes that `value` is not poison in iteration 0 of the loop being counted, and so takes over
  /// what flags and metadata say of the invariants that it is made of.
  void assumeDefined(const llvm::Value &value);
  /// Gives what a first round found of the loop being counted. It must outlive the scope.
  void assumeCounts(const LoopCounts &counts) {
    ownCounts = &counts;
    answers.clear();
  }

  // Ranges.cpp
  /// Never empty. Where no one range is best, `sign` says in which order it should not wrap.
  llvm::ConstantRange range(Ref a, Sign sign);

  // Leaves.cpp
  /// Answers Core::mergedRangeOf.
  static llvm::ConstantRange mergeIncoming(Core &core, const llvm::PHINode &phi);

  // Multiples.cpp
  /// How many low bits are 0.
  unsigned zeros(Ref a);
  /// A number that divides `a`, read as unsigned. 0 only if `a` is.
  llvm::APInt multiple(Ref a);
  /// Whether `a`, read with this sign, is a multiple of an unsigned number that is not 0.
  bool isMultiple(Ref a, Sign sign, const llvm::APInt &divisor);

  // Proofs.cpp
  bool isKnown(Predicate predicate, Ref a, Ref b);
  /// Whether no leaf of `a` can be poison here, given that none of `defined` is.
  bool isDefined(Ref a, llvm::ArrayRef<Ref> defined = {});

  /// `a` without the choices, minima and maxima whose outcome is known. Null if it is oversized.
  Ref decide(Ref a);

  // Travel.cpp
  /// What the counts of its loop, and the assumptions, say of an affine recurrence.
  RecurrenceFacts travel(Ref recurrence);
  /// Tries harder than `travel`, by comparing its first value with its last.
  Wraps proveNoWrap(Ref recurrence);
  /// `a` with each recurrence of a loop that is over replaced by its last value, where that loop's
  /// count is known.
  Ref afterLoops(Ref a, llvm::function_ref<bool(const llvm::Loop &)> isOver);
  Ref afterLoops(Ref a, const llvm::BasicBlock &place) {
    return afterLoops(a, [&](const llvm::Loop &loop) { return !core.contains(loop, &place); });
  }

private:
  class Prover;
  struct Assumption {
    Ref core;
    llvm::ConstantRange range;
  };

  struct Answer {
    Ref expr;
    Sign sign;
    llvm::ConstantRange range;
  };

  /// Visits the guards that may speak of `subject`, until `visit` returns true.
  template <class Visit> bool anyGuard(Ref subject, Visit visit) {
    if (!guards)
      guards = core.guardsOf({block, next, nullptr});
    auto anyOf = [&](Guards list) {
      return std::ranges::any_of(list, [&](const Guard *guard) { return visit(*guard); });
    };
    const Place *home = subject->place();
    return std::ranges::any_of(assumedGuards, visit) || anyOf(*guards) ||
           (home && home->loop && !core.contains(*home->loop, block) &&
            !(counted && core.contains(*counted, home->block)) &&
            anyOf(core.guardsOf({block, nullptr, home->block})));
  }

  void adoptPremises();
  RecurrenceFacts travelByCounts(Ref recurrence);
  llvm::ConstantRange rangeFromOperands(Ref a, Sign sign);
  llvm::ConstantRange rangeOfLeaf(const llvm::Value &value, Sign sign);
  llvm::ConstantRange rangeOfValue(const llvm::Value &value, Sign sign);
  static llvm::ConstantRange mergeIncoming(Core &core, const llvm::PHINode &phi, unsigned &budget,
                                           unsigned depth);
  void applyFacts(Ref a, Sign sign, llvm::ConstantRange &range);
  llvm::ConstantRange allowedBy(const Guard &guard, Ref base);
  llvm::APInt guardedDivisor(Ref a, Sign sign);

  Core &core;
  Algebra &algebra;
  const llvm::BasicBlock *block;
  /// If set, the scope is the edge from the end of `block` to this.
  const llvm::BasicBlock *next = nullptr;
  const llvm::Loop *counted = nullptr;
  Counting counting = Counting::InNest;
  const LoopCounts *ownCounts = nullptr;
  /// Looked up when they are first needed.
  std::optional<Guards> guards;
  llvm::SmallVector<Assumption, 4> assumptions;
  llvm::SmallVector<Guard, 0> assumedGuards;
  llvm::SmallVector<Condition, 0> assumedNoWrap;
  /// A rule asks for the same few ranges many times.
  llvm::SmallVector<Answer, 6> answers;
  /// How many guards deep the current question is: `a < b` bounds a by the range of b, and so on.
  unsigned guardDepth = 0;
  /// The last of them, which would only lead back.
  const Guard *followedGuard = nullptr;
  /// How many more such steps, or steps behind a leaf, the current question may take.
  unsigned steps = 0;
  /// How deeply calls of `range` are nested.
  unsigned questionDepth = 0;
  /// Set in the scopes of mergeIncoming: how many more incoming values it may look at.
  unsigned *mergeBudget = nullptr;
};

} // namespace scevtrack::scev
