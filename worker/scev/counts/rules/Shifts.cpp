// for (x = a; x != 0; x >>= c), where c or the bound may vary.
//
// Each shift by c or more moves c bits out, so after enough of them x is 0, or -1 if it was
// negative and the shift is arithmetic. If the test fires on that value, or must fire at all, that
// many shifts bound the loop.
#include "worker/scev/counts/rules/Rules.h"
#include "worker/scev/values/Syntax.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

const BinaryOperator *asShift(const Value *value) {
  const auto *shift = dyn_cast_or_null<BinaryOperator>(value);
  return shift && shift->isShift() && isAnalysable(*shift->getOperand(1)) ? shift : nullptr;
}

} // namespace

std::optional<ExitCount> boundShift(Exit &exit, const Test &test) {
  const Loop &loop = exit.counted.loop;
  const BinaryOperator *tested = asShift(test.left.value);
  const auto *phi = dyn_cast_or_null<PHINode>(tested ? tested->getOperand(0) : test.left.value);
  if (!phi || phi->getParent() != loop.getHeader())
    return std::nullopt;
  const BinaryOperator *shift = asShift(nextOf(exit.counted.core.inputs, *phi, loop));
  if (!shift || shift->getOperand(0) != phi ||
      (tested && tested->getOpcode() != shift->getOpcode()))
    return std::nullopt;

  Core &core = exit.counted.core;
  unsigned width = test.left.expr->width();
  auto leastAmount = [&](const BinaryOperator &each) {
    return core.factsOf(*each.getOperand(1)).bounds.range.getUnsignedMin().getLimitedValue(width);
  };
  ConstantRange starts = ConstantRange::getFull(width);
  if (const Value *start = startOf(*phi, loop); start && isAnalysable(*start)) {
    starts = exit.scope.range(core.factsOf(*start).expr, Sign::Unsigned);
    narrow(starts, core.factsOf(*start).bounds.range, ConstantRange::Unsigned);
  }

  bool isArithmetic = shift->getOpcode() == Instruction::AShr;
  ConstantRange ends = isArithmetic ? starts.ashr(APInt(width, width - 1)) : APInt::getZero(width);
  if (leastAmount(*shift) == 0 ||
      !(ends.icmp(CmpInst::getInversePredicate(test.stay), test.right.range) ||
        (exit.isInvariant(test.right.expr) && exit.mustFire())))
    return std::nullopt;
  uint64_t bits = shift->getOpcode() == Instruction::Shl ? width
                  : isArithmetic                         ? starts.getMinSignedBits() - 1
                                                         : starts.getActiveBits();
  if (tested)
    bits -= std::min(bits, leastAmount(*tested));
  return atMost(
      exit.algebra().constant(APInt(std::max(width, 32U), divideCeil(bits, leastAmount(*shift)))),
      Reason::Unsolved);
}

} // namespace scevtrack::scev
