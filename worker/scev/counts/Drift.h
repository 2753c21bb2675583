// How far a header phi moves in one iteration, where it always moves the same way but not always as
// far. This follows the additions in the IR, on every path and through inner loops.
#pragma once

#include "worker/scev/counts/Exit.h"
#include "worker/scev/counts/Order.h"

namespace scevtrack::scev {

struct Drift {
  /// Unsigned distances. `most` saturates.
  llvm::APInt least;
  llvm::APInt most;
  /// If it wraps in this order, the phi is poison.
  bool neverWraps;
};

/// The header phi that `value` is, or of which it is the next value. Null if there is none.
const llvm::PHINode *counterOf(const Exit &exit, const llvm::Value &value);
/// The first header phi that is no recurrence, feeds `value` through arithmetic in the loop, and is
/// accepted. Only a few instructions are searched.
const llvm::PHINode *findFeedingPhi(const Exit &exit, const llvm::Value &value,
                                    llvm::function_ref<bool(const llvm::PHINode &)> accepts);

/// None if some path may move it against `order`, or does more than add.
std::optional<Drift> driftOf(Exit &exit, const llvm::PHINode &phi, Order order);

} // namespace scevtrack::scev
