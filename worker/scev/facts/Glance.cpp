// Bounds for values that have no expression of their own, above all for phis.
#include "worker/scev/facts/Bounds.h"
#include "worker/scev/track/Inputs.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

class Glance {
public:
  explicit Glance(Inputs &inputs) : inputs(inputs) {}

  Bounds at(const Value &value) {
    unsigned width = value.getType()->getIntegerBitWidth();
    if (const auto *constant = dyn_cast<ConstantInt>(&value))
      return Bounds::of(constant->getValue());
    const auto *phi = dyn_cast<PHINode>(&value);
    for (Open &candidate : open)
      if (candidate.phi == phi) {
        candidate.guessUsed = true;
        return {candidate.guess};
      }
    if (budget == 0)
      return Bounds::unknown(width);
    --budget;
    inputs.read(value);
    if (phi)
      return atPhi(*phi, width);
    return boundsFromOperands(value, width, [&](const Value &operand) { return at(operand); });
  }

private:
  /// A phi that is being looked at, and what is taken for granted of it on the way round a cycle.
  struct Open {
    const PHINode *phi;
    ConstantRange guess;
    bool guessUsed = false;
  };

  /// A counter that starts at 0 or more will, as a rule, stay there.
  static ConstantRange guessFor(const PHINode &phi, unsigned width) {
    bool startsNonNegative = any_of(phi.incoming_values(), [](const Value *incoming) {
      return isa<ConstantInt>(incoming) && !cast<ConstantInt>(incoming)->isNegative();
    });
    if (!startsNonNegative)
      return ConstantRange::getFull(width);
    return {APInt::getZero(width), APInt::getSignedMinValue(width)};
  }

  /// What the branch into a phi's block says of the value that it carries.
  void applyEdge(const PHINode &phi, unsigned index, ConstantRange &range) {
    if (isa<Constant>(phi.getIncomingValue(index)))
      return;
    inputs.read(*phi.getIncomingBlock(index)->getTerminator());
    const auto *branch = dyn_cast<BranchInst>(phi.getIncomingBlock(index)->getTerminator());
    if (!branch || branch->isUnconditional() || branch->getSuccessor(0) == branch->getSuccessor(1))
      return;
    const auto *test = dyn_cast<ICmpInst>(branch->getCondition());
    if (!test)
      return;
    inputs.read(*test);
    if (test->getOperand(0) != phi.getIncomingValue(index))
      return;
    if (const auto *limit = dyn_cast<ConstantInt>(test->getOperand(1))) {
      bool taken = branch->getSuccessor(0) == phi.getParent();
      narrow(range,
             ConstantRange::makeExactICmpRegion(
                 taken ? test->getPredicate() : test->getInversePredicate(), limit->getValue()));
    }
  }

  /// If every incoming value is within the guess whenever the phi's earlier values were, then by
  /// induction all of them are.
  Bounds atPhi(const PHINode &phi, unsigned width) {
    if (phi.getNumIncomingValues() == 0 || phi.getNumIncomingValues() > mostIncoming)
      return Bounds::unknown(width);
    open.push_back({&phi, guessFor(phi, width)});
    // The order of a phi's incoming values is arbitrary, so each gets the same share of the budget.
    unsigned share = budget / 2 + budget / (2 * phi.getNumIncomingValues());
    unsigned rest = budget - share;
    Bounds all{ConstantRange::getEmpty(width), width};
    for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
      budget = share;
      Bounds incoming = at(*phi.getIncomingValue(i));
      applyEdge(phi, i, incoming.range);
      all.zeros = std::min(all.zeros, incoming.zeros);
      all.range = all.range.unionWith(incoming.range);
      if (all.zeros == 0 && all.range.isFullSet())
        break;
    }
    budget = rest;
    Open closed = open.pop_back_val();
    return closed.guessUsed && !closed.guess.contains(all.range) ? Bounds::unknown(width) : all;
  }

  static constexpr unsigned mostIncoming = 16;
  Inputs &inputs;
  unsigned budget = 10;
  SmallVector<Open, 4> open;
};

} // namespace

Bounds glanceAt(Inputs &inputs, const Value &value) { return Glance(inputs).at(value); }

} // namespace scevtrack::scev
