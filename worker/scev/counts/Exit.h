// What a rule is given: one exit test of one loop, and the means to build its count.
#pragma once

#include "worker/scev/facts/Scope.h"

namespace scevtrack::scev {

/// The loop that is being counted.
class CountedLoop {
public:
  CountedLoop(Core &core, const llvm::Loop &loop)
      : core(core), loop(loop), header(core.headerOf(loop)) {}

  /// Those that can be taken.
  llvm::ArrayRef<const llvm::BasicBlock *> exitingBlocks();

  Core &core;
  const llvm::Loop &loop;
  const Place &header;
  /// In a second round, the constant maximum that the first found. It is as good as infinity.
  Ref ceiling = nullptr;

private:
  std::optional<llvm::SmallVector<const llvm::BasicBlock *, 4>> exiting;
};

/// The place of a test. It runs in every iteration that does not leave or stall before it.
struct Exit {
  CountedLoop &counted;
  const llvm::BasicBlock &block;
  /// On entry to the loop, given that the test runs and is not poison.
  Scope scope;
  /// False for one part of a compound condition.
  bool isWholeCondition = true;
  /// If over 1, the test has this many copies, of which each iteration runs some. If 0, an
  /// iteration may skip it, and its count is only the first iteration in which it could fire.
  unsigned copies = 1;
  /// The parts of a compound condition that are true if this one matters.
  llvm::ArrayRef<Condition> passed = {};
  /// If set, a count may rest on conditions, which it adds here.
  llvm::SmallVectorImpl<Condition> *conditions = nullptr;

  Core &core() const { return counted.core; }
  Algebra &algebra() const { return counted.core.algebra; }
  bool isInvariant(Ref a) const { return a->isDefinedBefore(counted.header); }
  /// Whether `a` is {start,+,step} of this loop.
  bool isLine(Ref a) const { return a->isAffine() && a->loop() == &counted.loop; }

  /// Nothing but this test leaves the loop by an edge.
  bool isOnlyWayOut() const {
    return isWholeCondition && copies > 0 && counted.exitingBlocks().size() == copies;
  }
  /// Each time that the test passes, it runs again. So a counter in it that must not wrap makes it
  /// fire: the alternative is a branch on poison.
  bool alwaysRunsAgain() const { return isOnlyWayOut() && behaviour().completesIterations; }
  /// The test fires sooner or later, whatever it tests.
  bool mustFire() const { return isOnlyWayOut() && behaviour().isFinite; }

private:
  const LoopBehaviour &behaviour() const { return counted.core.behaviourOf(counted.loop); }
};

/// The loop goes on while `left stay right`. If just one side is a recurrence of the loop, or
/// varies at all, it is the left.
struct Test {
  struct Side {
    /// An integer.
    Ref expr;
    /// Holds each time that the test runs.
    llvm::ConstantRange range;
    /// See ValueFacts. A test is not poison in iteration 0, so here it means "has not wrapped".
    Wraps linear = 0;
    /// Null if the side is no IR value.
    const llvm::Value *value = nullptr;
    /// How many low bits are 0.
    unsigned zeros = 0;
  };

  Predicate stay;
  Side left;
  Side right;
  /// The sides have one sign bit, so the predicate may be read as signed or as unsigned.
  bool sameSign = false;
};

/// Whether the loop goes on if what a terminator looks at has this value.
using Stays = llvm::function_ref<bool(const llvm::ConstantInt &)>;

// Tests.cpp

/// Swaps the sides if they are not as Test says.
void orient(const Exit &exit, Test &test);
/// Applies the rules for recurrences to the test as it is.
ExitCount applyRules(Exit &exit, Test test);
/// Applies all the rules, also to the test as other counts simplify it.
ExitCount countTest(Exit &exit, Test test);

/// Conditions.cpp: takes a terminator's condition apart into tests.
ExitCount countExit(const Exit &exit);

// Formulas.cpp

/// `stride`, or 1 where that is 0.
Ref nonZero(Exit &exit, Ref stride);
/// The unsigned quotient, without a division where that can be shown to be exact.
Ref quotient(Exit &exit, Ref distance, const llvm::APInt &stride);
/// Requires a divisor that is not 0.
Ref divideRoundingUp(Algebra &algebra, Ref a, Ref divisor);
/// Whether `half` is `whole` / 2, in one of the ways that agree if `whole` is not negative.
bool isHalfOf(Algebra &algebra, Ref half, Ref whole, bool isNonNegative);
/// How many of 1, base, base^2, ... are at most `a`. Requires a base of 2 or more.
Ref digitsOf(Algebra &algebra, Ref a, Ref base);
/// `count` if the test passes its first values, and otherwise 0. `late` is a part of the count that
/// the test does not use until it runs again. Null if that may be poison where the count must not.
Ref afterFirstPass(Exit &exit, const Condition &firstTest, Ref count, Ref late = nullptr);
/// For a test that fires in iteration `count` if `hit` holds, and otherwise never. Null if nothing
/// else stops the loop then. Requires a `hit` that is poison only if the test is.
Ref unlessMissed(Exit &exit, const Condition &hit, Ref count);
/// Whether a comparison of invariants is known, or has been added to the exit's conditions.
bool isGranted(Exit &exit, const Condition &condition);

// Combining.cpp

ExitCount exactly(Ref constant);
/// With the maximum and the multiple that follow from it. `most` is a further maximum.
ExitCount exactly(Exit &exit, Ref count, const std::optional<llvm::APInt> &most = std::nullopt);
/// As `exactly`, or unknown for this reason if `count` is null.
ExitCount exactlyOr(Reason reason, Exit &exit, Ref count);
ExitCount atMost(Ref constant, Reason reason);
ExitCount neverFires();
/// Adds to `count` what another way of counting the same test found.
void merge(ExitCount &count, const ExitCount &other);
/// Of tests that run in this order, of which any ends the loop. `lazily` says that a later one is
/// not looked at once an earlier one has fired.
ExitCount firstOf(Algebra &algebra, llvm::ArrayRef<const ExitCount *> counts, bool lazily);
/// Of two rules that a count rests on, the one that says more about it.
llvm::StringRef moreTelling(llvm::StringRef a, llvm::StringRef b);

} // namespace scevtrack::scev
