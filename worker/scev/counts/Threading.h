// An exit on a flag that the loop's own branches have just set:
//
//   more = i < n ? x != 0 : false;            `&&` before it is optimised
//   switch (i < n ? CONTINUE : BREAK) ...     a `for` whose scope has clean-ups
//
// The loop goes on only along the paths that set a staying value, so those branches are exit tests.
#pragma once

#include "worker/scev/counts/Exit.h"

namespace scevtrack::scev {

struct Thread {
  /// The conditions that must have these values for the loop to go on, in the order of their tests.
  llvm::SmallVector<std::pair<const llvm::Value *, bool>, 2> tests;
  /// What the flag then is, unless that is a constant that stays.
  const llvm::Value *rest = nullptr;
  /// Nothing else makes it leave.
  bool isComplete = true;
};

/// None unless `flag` is a select or a phi of which some value is a constant that leaves.
std::optional<Thread> findThread(const Exit &exit, const llvm::Value &flag, Stays stays);

} // namespace scevtrack::scev
