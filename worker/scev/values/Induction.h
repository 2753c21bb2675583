// Recognises the phis of a loop's header that are recurrences.
#pragma once

#include "worker/scev/Core.h"

namespace llvm {
class GEPOperator;
}

namespace scevtrack::scev {

/// How a header phi gets its next value, as far as the shape of the IR shows.
struct Induction {
  /// One instruction on the way from the phi to its next value.
  struct Link {
    /// A GEP, which adds its offset, or else the value that is added or subtracted.
    const llvm::Value *amount;
    bool isGep;
    bool subtracts;
    Wraps flags;
  };

  const llvm::PHINode *phi;
  const llvm::Loop *loop;
  const llvm::Value *start;
  llvm::SmallVector<Link, 1> links;
  /// The way passes through a wider type, so its flags are not about the phi's width.
  bool isResized = false;
  /// Set instead of the links if the next value does not depend on the phi, which then trails it.
  const llvm::Value *leader = nullptr;

  llvm::SmallVector<const llvm::Value *, 4> inputs() const;
};

/// None of the result's inputs depends on the phi.
std::optional<Induction> findInduction(Core &core, const llvm::PHINode &phi,
                                       const llvm::Loop &loop);

/// None if the inputs turn out not to make a recurrence.
std::optional<ValueFacts> deriveInduction(Core &core, const Induction &induction);

} // namespace scevtrack::scev
