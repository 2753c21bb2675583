#include "worker/scev/counts/Drift.h"

#include "worker/scev/counts/Unfolding.h"
#include "worker/scev/values/Syntax.h"
#include "worker/scev/values/Values.h"

#include <llvm/ADT/SetVector.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

class Tracer {
public:
  Tracer(Exit &exit, const PHINode &phi, Order order)
      : exit(exit), core(exit.core()), order(order), width(core.widthOf(*phi.getType())),
        origin(&phi) {}

  /// From a header's phi to the values that it takes from its latches, or from outside.
  std::optional<Drift> toIncoming(const PHINode &phi,
                                  function_ref<bool(const BasicBlock *)> takes) {
    std::optional<Drift> all;
    for (auto [incoming, from] : zip(phi.incoming_values(), phi.blocks())) {
      if (!takes(from) || !core.dominators.isReachableFromEntry(from))
        continue;
      std::optional<Drift> one = to(*incoming);
      if (!one)
        return std::nullopt;
      all = !all ? one
                 : Drift{APIntOps::umin(all->least, one->least),
                         APIntOps::umax(all->most, one->most), all->neverWraps && one->neverWraps};
    }
    return all;
  }

private:
  std::optional<Drift> to(const Value &value) {
    if (&value == origin)
      return Drift{APInt::getZero(width), APInt::getZero(width), true};
    const auto *instruction = dyn_cast<Instruction>(&value);
    if (!instruction || budget == 0)
      return std::nullopt;
    --budget;
    core.inputs.read(value);
    if (!core.contains(exit.counted.loop, instruction->getParent()))
      return std::nullopt;
    if (const auto *phi = dyn_cast<PHINode>(&value))
      return toPhi(*phi);
    if (const auto *select = dyn_cast<SelectInst>(&value)) {
      std::optional<Drift> a = to(*select->getTrueValue());
      std::optional<Drift> b = a ? to(*select->getFalseValue()) : std::nullopt;
      return b ? std::optional(Drift{APIntOps::umin(a->least, b->least),
                                     APIntOps::umax(a->most, b->most),
                                     a->neverWraps && b->neverWraps})
               : std::nullopt;
    }
    if (const auto *gep = dyn_cast<GEPOperator>(&value)) {
      std::optional<Drift> base = to(*gep->getPointerOperand());
      if (!base || !all_of(gep->indices(), [](const Value *index) { return isAnalysable(*index); }))
        return std::nullopt;
      return onwards(*base, exit.scope.range(offsetOf(core, *gep), Sign::Signed), false,
                     flagsOf(*gep));
    }
    std::optional<Arithmetic> sum = asArithmetic(value);
    bool subtracts = sum && sum->opcode == Instruction::Sub;
    if (!sum || (!subtracts && sum->opcode != Instruction::Add))
      return std::nullopt;
    std::optional<Drift> base = to(*sum->left);
    if (!base && !subtracts) {
      std::swap(sum->left, sum->right);
      base = to(*sum->left);
    }
    if (!base || !isAnalysable(*sum->right))
      return std::nullopt;
    const ValueFacts &amount = core.factsOf(*sum->right);
    ConstantRange amounts = amount.bounds.range;
    if (!amount.expr->constant())
      narrow(amounts, exit.scope.within(*instruction->getParent()).range(amount.expr, order.sign),
             preferring(order.sign));
    return onwards(*base, amounts, subtracts, sum->flags);
  }

  std::optional<Drift> toPhi(const PHINode &phi) {
    const Loop &loop = *core.places.of(*phi.getParent()).loop;
    if (loop.getHeader() != phi.getParent())
      return toIncoming(phi, [](const BasicBlock *) { return true; });
    if (&loop == &exit.counted.loop)
      return std::nullopt;
    // An inner loop's phi gets at least as far as it starts, if it too moves only this way.
    auto isLatch = [&](const BasicBlock *from) { return core.contains(loop, from); };
    std::optional<Drift> start = toIncoming(phi, std::not_fn(isLatch));
    const PHINode *outer = std::exchange(origin, &phi);
    std::optional<Drift> round = start ? toIncoming(phi, isLatch) : std::nullopt;
    origin = outer;
    if (!round)
      return std::nullopt;
    return Drift{start->least, APInt::getMaxValue(width), start->neverWraps && round->neverWraps};
  }

  std::optional<Drift> onwards(const Drift &base, const ConstantRange &amounts, bool subtracts,
                               Wraps flags) const {
    bool isForwards = order.rises != subtracts;
    // With `nuw`, any amount moves an unsigned number the way that its operator says.
    bool isExact = order.sign == Sign::Unsigned && (flags & Nuw) && isForwards;
    ConstantRange steps = isForwards ? amounts : ConstantRange(APInt::getZero(width)).sub(amounts);
    if (!isExact && !steps.isAllNonNegative())
      return std::nullopt;
    return Drift{base.least.uadd_sat(steps.getUnsignedMin()),
                 base.most.uadd_sat(steps.getUnsignedMax()),
                 base.neverWraps && (isExact || (flags & order.wrap()))};
  }

  Exit &exit;
  Core &core;
  const Order order;
  const unsigned width;
  const PHINode *origin;
  /// Instructions to look at.
  unsigned budget = 48;
};

} // namespace

const PHINode *findFeedingPhi(const Exit &exit, const Value &value,
                              function_ref<bool(const PHINode &)> accepts) {
  constexpr size_t mostValues = 24;
  Core &core = exit.core();
  SmallSetVector<const Value *, mostValues> seen;
  seen.insert(&value);
  for (size_t next = 0; next < seen.size() && next < mostValues; ++next) {
    const auto *instruction = dyn_cast<Instruction>(seen[next]);
    if (!instruction || isa<LoadInst>(instruction))
      continue;
    core.inputs.read(*instruction);
    if (!core.contains(exit.counted.loop, instruction->getParent()) ||
        (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction)))
      continue;
    const auto *phi = dyn_cast<PHINode>(instruction);
    if (!phi || phi->getParent() != exit.counted.header.block) {
      for (const Value *operand : instruction->operands())
        if (isa<Instruction>(operand))
          seen.insert(operand);
    } else if (phi->getType()->isIntOrPtrTy() &&
               asHeaderPhi(exit, core.factsOf(*phi).expr) == phi && accepts(*phi)) {
      return phi;
    }
  }
  return nullptr;
}

const PHINode *counterOf(const Exit &exit, const Value &value) {
  return findFeedingPhi(exit, value, [&](const PHINode &phi) {
    return &phi == &value || nextOf(exit.core().inputs, phi, exit.counted.loop) == &value;
  });
}

std::optional<Drift> driftOf(Exit &exit, const PHINode &phi, Order order) {
  return Tracer(exit, phi, order).toIncoming(phi, [&](const BasicBlock *from) {
    return exit.core().contains(exit.counted.loop, from);
  });
}

} // namespace scevtrack::scev
