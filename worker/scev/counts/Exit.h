// What a rule is given: one exit test of one loop. To add a family of exits, write a Rule in a file
// of its own, declare it here and list it in Tests.cpp.
#pragma once

#include "worker/scev/facts/Scope.h"

namespace scevtrack::scev {

/// The loop that is being counted.
class CountedLoop {
public:
  CountedLoop(Core &core, const llvm::Loop &loop)
      : core(core), loop(loop), header(core.headerOf(loop)) {}

  /// Those that can be taken.
  unsigned exitingBlocks();

  Core &core;
  const llvm::Loop &loop;
  const Place &header;
  /// If set, a count may rest on conditions, which it adds here.
  llvm::SmallVectorImpl<Condition> *conditions = nullptr;

private:
  std::optional<unsigned> exiting;
};

/// The place of a test. It runs in every iteration that does not leave or stall before it.
struct Exit {
  CountedLoop &counted;
  const llvm::BasicBlock &block;
  /// On entry to the loop, given that the test runs and is not poison.
  Scope scope;
  /// False for one part of a compound condition.
  bool isWholeCondition = true;

  Algebra &algebra() const { return counted.core.algebra; }
  bool isInvariant(Ref a) const { return a->isDefinedBefore(counted.header); }
  /// Whether `a` is {start,+,step} of this loop.
  bool isLine(Ref a) const { return a->isAffine() && a->loop() == &counted.loop; }

  /// Nothing but this test leaves the loop by an edge.
  bool isOnlyWayOut() const { return isWholeCondition && counted.exitingBlocks() == 1; }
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

/// Returns none for a test that is not of its family. See ExitCount for what it must guarantee.
using Rule = std::optional<ExitCount>(Exit &exit, const Test &test);

Rule countInvariant;
Rule countEquality;
Rule countOrdered;
Rule countNarrowed;
Rule countPolynomial;
Rule countShift;

/// Ordered.cpp: as countOrdered, but only the maximum and the sweep.
Rule boundOrdered;

/// Tests.cpp: swaps the sides if they are not as Test says.
void orient(const Exit &exit, Test &test);
/// Applies the rules to the test as it is.
ExitCount applyRules(Exit &exit, Test test);
/// Also applies them to the test as other counts simplify it.
ExitCount countTest(Exit &exit, Test test);
/// Predicated.cpp: the exact count under conditions, which it adds to `conditions`, or else null.
Ref countUnderConditions(Exit &exit, const Test &test,
                         llvm::SmallVectorImpl<Condition> &conditions);
/// Conditions.cpp: takes a terminator's condition apart into tests.
ExitCount countExit(const Exit &exit);
/// Simulation.cpp: the first iteration in which `stays` fails, if `condition` follows from
/// constants.
std::optional<uint64_t> simulate(const Exit &exit, const llvm::Value &condition,
                                 llvm::function_ref<bool(const llvm::ConstantInt &)> stays);

// Division.cpp

/// `stride`, or 1 where that is 0.
Ref nonZero(Exit &exit, Ref stride);
/// The unsigned quotient, without a division where that can be shown to be exact.
Ref quotient(Exit &exit, Ref distance, const llvm::APInt &stride);

// Combining.cpp

ExitCount exactly(Ref constant);
/// With the maximum and the multiple that follow from it. `most` is a further maximum.
ExitCount exactly(Exit &exit, Ref count, const std::optional<llvm::APInt> &most = std::nullopt);
ExitCount atMost(Ref constant, Reason reason);
ExitCount neverFires();
/// Adds to `count` what another way of counting the same test found.
void merge(ExitCount &count, const ExitCount &other);
/// Of tests that run in this order, of which any ends the loop. `lazily` says that a later one is
/// not looked at once an earlier one has fired.
ExitCount firstOf(Algebra &algebra, llvm::ArrayRef<const ExitCount *> counts, bool lazily);

} // namespace scevtrack::scev
