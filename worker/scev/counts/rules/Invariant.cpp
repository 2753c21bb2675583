// A test whose outcome is the same in every iteration fires at once or never.
#include "worker/scev/counts/rules/Rules.h"

using namespace llvm;

namespace scevtrack::scev {

std::optional<ExitCount> countInvariant(Exit &exit, const Test &test) {
  auto firesAtOnce = [&] { return exactly(exit.algebra().constant(test.left.expr->width(), 0)); };
  if (test.left.range.icmp(CmpInst::getInversePredicate(test.stay), test.right.range))
    return firesAtOnce();
  if (!exit.isInvariant(test.left.expr))
    return std::nullopt;
  if (exit.scope.isKnown(test.stay, test.left.expr, test.right.expr))
    return neverFires();
  if (exit.scope.isKnown(CmpInst::getInversePredicate(test.stay), test.left.expr,
                         test.right.expr) ||
      exit.mustFire())
    return firesAtOnce();
  Ref ceiling = exit.counted.ceiling;
  if (!ceiling)
    return ExitCount::unknown(Reason::MayBeEndless);
  return exactly(exit, exit.algebra().select(test.stay, test.left.expr, test.right.expr, ceiling,
                                             exit.algebra().constant(ceiling->width(), 0)));
}

} // namespace scevtrack::scev
