// Scalar evolution for one function. docs/engine.md explains how it works, and docs/answers.md what
// its answers claim.
#pragma once

#include "worker/scev/Results.h"

#include <memory>

namespace scevtrack::scev {

class Core;

/// Each answer depends on the IR alone, never on what was asked before. Expressions live as long as
/// this object. Not thread-safe.
class Evolution {
public:
  /// The arguments must outlive this object, and the function must not change meanwhile.
  Evolution(const llvm::Function &function, const llvm::DominatorTree &dominators,
            const llvm::LoopInfo &loops);
  ~Evolution();

  /// Requires an integer or a pointer of this function.
  Description describe(const llvm::Value &value);

  /// The expression of `value` as seen from `place`, which it must dominate. Loops that have been
  /// left by then are replaced by their last iteration, where their counts are known.
  Ref valueAt(const llvm::Value &value, const llvm::BasicBlock &place);

  const LoopCounts &counts(const llvm::Loop &loop);

  /// Whether `a predicate b` is true at the start of `place`, unless one of them is poison. Both
  /// must dominate it.
  bool isKnown(Predicate predicate, const llvm::Value &a, const llvm::Value &b,
               const llvm::BasicBlock &place);

private:
  bool isReachable(const llvm::Value &value) const;

  std::unique_ptr<Core> core;
};

} // namespace scevtrack::scev
