// A value that is no recurrence, as a function of its loop's header phis.
//
// A value's own expression stops at `and`, `ashr` or `select`. Unfolding goes on through those, so
// that rules can match one canonical form instead of each way to write it. The result equals the
// value whenever that is not poison, and can be evaluated for any values of the phis.
#pragma once

#include "worker/scev/counts/Exit.h"

#include <llvm/IR/IntrinsicInst.h>

namespace scevtrack::scev {

class Unfolder {
public:
  explicit Unfolder(Exit &exit) : exit(exit), core(exit.core()), algebra(exit.algebra()) {}

  /// Null if it needs more than invariants, the loop's recurrences and its header phis.
  Ref unfold(Ref a);
  /// `place` is where the value is used, which tells what inner loops are over.
  Ref unfold(const llvm::Value &value, const llvm::BasicBlock &place);

  /// The operands of the signed divisions so far that are sums or differences with `nsw`.
  llvm::SmallVector<Ref, 2> exactDividends;

private:
  Ref ofInstruction(const llvm::Instruction &instruction);
  Ref ofBinary(const llvm::BinaryOperator &operation);
  Ref ofIntrinsic(const llvm::IntrinsicInst &call);
  Ref ofMerge(const llvm::PHINode &phi);
  Ref ofQuotient(Ref a);
  Ref choose(const llvm::Value &condition, const llvm::BasicBlock &place, Ref ifTrue, Ref ifFalse);
  Ref chooseInRange(Ref subject, const llvm::ConstantRange &range, Ref inside, Ref outside);

  Exit &exit;
  Core &core;
  Algebra &algebra;
  /// Instructions to look through.
  unsigned budget = 24;
};

/// The header phi for which a leaf, or the address in a leaf, stands. Null for anything else.
const llvm::PHINode *asHeaderPhi(const Exit &exit, Ref a);
/// The parts of `a` that asHeaderPhi accepts, each once, after those that are there already.
void collectHeaderPhis(const Exit &exit, Ref a, llvm::SmallVectorImpl<Ref> &phis);

/// How a header phi moves.
struct Orbit {
  Ref phi;
  Ref start;
  /// Unfolded.
  Ref next;
  /// The start of the IR's phi, where `start` is one step on from that.
  Ref origin;
};

/// Null if the phi has no one start.
Ref startOfPhi(const Exit &exit, Ref phi);
/// None unless every latch gives the same next value.
std::optional<Orbit> orbitOf(Exit &exit, Ref phi);
/// The orbit of the one header phi in `a`, if its next value depends on no other.
std::optional<Orbit> soleOrbitIn(Exit &exit, Ref a);
/// As that, with `tested` itself as the phi: `tested` is the phi, or its next value.
std::optional<Orbit> orbitOfTested(Exit &exit, Ref tested);

/// A number that each iteration multiplies or divides by one ratio.
struct Progression {
  /// Mul, UDiv, SDiv, or AShr, which rounds down.
  Kind operation;
  Ref first;
  /// Unsigned. A constant is 2 or more, and Mul has no other.
  Ref ratio;
  /// For Mul: Nuw or Nsw if wrapping makes it poison.
  Wraps noWrap = 0;
  /// It is a shift by a counter, so it is poison before it has taken as many steps as it has bits.
  bool runsOut = false;
  /// For Mul with `noWrap`: a number of the same sign as `first`, which may be better known.
  Ref origin = nullptr;
};

/// Progression.cpp. `value` is the IR value that `a` stands for, or null.
std::optional<Progression> asProgression(Exit &exit, Ref a, const llvm::Value *value = nullptr);

} // namespace scevtrack::scev
