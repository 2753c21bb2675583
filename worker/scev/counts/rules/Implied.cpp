// if (i >= last) break; if (i + 1 > last) break;
//
// A test that follows from the tests on the way to it never fires.
#include "worker/scev/counts/Unfolding.h"
#include "worker/scev/counts/rules/Rules.h"

using namespace llvm;

namespace scevtrack::scev {

std::optional<ExitCount> countImplied(Exit &exit, const Test &test) {
  if (exit.copies > 1)
    return std::nullopt;
  Scope scope = exit.scope.within(exit.block);
  for (const Condition &condition : exit.passed)
    scope.assume(condition);
  Ref left = scope.decide(test.left.expr);
  Ref right = left ? scope.decide(test.right.expr) : nullptr;
  return right && scope.isKnown(test.stay, left, right) ? std::optional(neverFires())
                                                        : std::nullopt;
}

} // namespace scevtrack::scev
