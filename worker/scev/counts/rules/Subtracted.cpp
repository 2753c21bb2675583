// for (i = a; i > b; i -= s), where s is not a constant and the subtraction has a flag.
//
// As a recurrence its step is -s, which loses the flag: that negation may itself wrap. But ~i is
// {~a,+,s}, and ~i + s wraps just where i - s does. So the test is made on the complements.
#include "worker/scev/counts/rules/Rules.h"
#include "worker/scev/values/Syntax.h"

using namespace llvm;

namespace scevtrack::scev {

std::optional<ExitCount> countSubtracted(Exit &exit, const Test &test) {
  const Value *value = test.left.value;
  if (!value || !exit.isLine(test.left.expr) || test.left.expr->step()->constant())
    return std::nullopt;
  std::optional<Arithmetic> own = asArithmetic(*value);
  const auto *phi = dyn_cast<PHINode>(own ? own->left : value);
  if (!phi || phi->getParent() != exit.counted.header.block)
    return std::nullopt;
  const Value *next = nextOf(exit.core().inputs, *phi, exit.counted.loop);
  std::optional<Arithmetic> step = next ? asArithmetic(*next) : std::nullopt;
  if (!step || step->opcode != Instruction::Sub || step->left != phi || step->flags == 0 ||
      (value != phi && value != next))
    return std::nullopt;

  auto mirror = [&](const Test::Side &side, Wraps linear) {
    return Test::Side{exit.algebra().complement(side.expr), side.range.binaryNot(), linear};
  };
  return applyRules(exit, {CmpInst::getSwappedPredicate(test.stay), mirror(test.left, step->flags),
                           mirror(test.right, 0)});
}

} // namespace scevtrack::scev
