// Scalar evolution for one function.
//
//   Evolution evolution(function, dominators, loops);
//   Ref count = evolution.counts(loop).exact;
//   increment->setHasNoSignedWrap(false);
//   evolution.forget({increment});
//
// Each answer depends on the IR alone: never on what was asked before, nor on how the IR came to
// be. An instance, and its expressions, belong to one thread at a time.
#pragma once

#include "scevtrack/Answers.h"

#include <memory>

namespace llvm {
class DominatorTree;
class LoopInfo;
class raw_ostream;
} // namespace llvm

namespace scevtrack::scev {

class Core;

/// What can be asked of an Evolution or of a Hypothesis. Values, blocks and loops must be those of
/// its function, or constants; values must be integers or pointers.
///
/// An expression lives until the first question after an edit, or as long as the instance if there
/// is no edit. Within that time, equal expressions are equal pointers.
class Queries {
public:
  Description describe(const llvm::Value &value);

  /// The expression of `value` as seen from `place`, which it must dominate. Loops that have been
  /// left by then are replaced by their last iteration, where their counts are known.
  Ref valueAt(const llvm::Value &value, const llvm::BasicBlock &place);
  /// The expression of `value` in the last iteration of `loop`, which must hold it. Null unless
  /// that can be told before the loop.
  Ref lastValue(const llvm::Instruction &value, const llvm::Loop &loop);

  /// Whether `a predicate b` is true at the start of `place`, unless one of them is poison. Both
  /// must dominate it.
  bool isKnown(Predicate predicate, const llvm::Value &a, const llvm::Value &b,
               const llvm::BasicBlock &place);

  Counts counts(const llvm::Loop &loop);
  /// For each exiting block that is counted, the loop's counts unless another exit is taken first.
  llvm::SmallVector<std::pair<const llvm::BasicBlock *, Counts>> exitCounts(const llvm::Loop &loop);
  /// The exact count if there is one, and otherwise one that holds if the counters do not wrap and
  /// move towards their bounds.
  PredicatedCount predicatedCount(const llvm::Loop &loop);

  /// The condition `a predicate b`. None if a side is undef, or a pointer that has no plain
  /// address.
  std::optional<Condition> comparison(Predicate predicate, const llvm::Value &a,
                                      const llvm::Value &b);

protected:
  explicit Queries(std::unique_ptr<Core> core);
  Queries(Queries &&) noexcept;
  ~Queries();

  /// Takes account of the edits so far.
  Core &settled();

  std::unique_ptr<Core> core;
  /// By the cores that this one has replaced.
  uint64_t computedBefore = 0;

  friend class Hypothesis;
};

/// Whether an Evolution records what each result was computed from. That is what lets the function
/// change, and it costs time.
enum class Tracking : bool { Off, On };

class Evolution : public Queries {
public:
  /// The arguments must outlive this object. With tracking off, the function may only gain
  /// instructions that are free of effects, such as the Expander's.
  Evolution(const llvm::Function &function, const llvm::DominatorTree &dominators,
            const llvm::LoopInfo &loops, Tracking tracking = Tracking::On);

  /// Gives notice of edits, before or after they are made. The next question first drops the
  /// results that were computed from these, and no others. The dominator tree and the loops must be
  /// up to date by then. Requires tracking.
  ///
  ///   Edit                                                 Name
  ///   Deleting a value, or replacing all its uses          Nothing
  ///   A new instruction that is free of effects            Nothing
  ///   Any other new instruction, or one that has moved     It
  ///   An operand, flag, attribute or metadata              The instruction or argument
  ///   An edge of the control flow                          The block that it leaves, or the branch
  ///   A new Loop object for an unchanged loop              Its header
  ///   A global, or an attribute of any function            That, which drops everything
  ///
  /// A block stands for all that it holds too, and a loop for its blocks.
  void forget(llvm::ArrayRef<const llvm::Value *> valuesAndBlocks);
  void forgetLoops(llvm::ArrayRef<const llvm::Loop *> loops);

  /// Checks that every kept result equals that of a fresh instance, that none names a deleted value
  /// or loop, and that the dependency links agree in both directions. Writes a line for each fault,
  /// and returns whether there was none. A fault is a missing notice, or a bug of the engine.
  [[nodiscard]] bool verify(llvm::raw_ostream &faults);

  struct Statistics {
    /// Results computed since construction.
    uint64_t computed;
    /// Results that are kept.
    uint64_t kept;
  };
  Statistics statistics();
};

/// A scope in which conditions are taken for granted. Its answers hold for the executions in which
/// they are true, and it leaves no trace: it shares no result or expression with its parent.
///
///   Hypothesis small(evolution, {*evolution.comparison(CmpInst::ICMP_ULT, n, sixteen)});
///   Ref most = small.counts(loop).constantMax;
///
/// A comparison is taken to hold throughout the block that defines the last of its leaves, and in
/// all that this dominates. The function must not change meanwhile, as for Tracking::Off.
class Hypothesis : public Queries {
public:
  /// The conditions are of `parent`'s expressions. If it is a Hypothesis, its own carry over.
  Hypothesis(const Queries &parent, llvm::ArrayRef<Condition> conditions);
};

} // namespace scevtrack::scev
