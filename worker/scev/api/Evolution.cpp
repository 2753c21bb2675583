// The two kinds of instance: one that follows edits, and one under a hypothesis.
#include "scevtrack/Evolution.h"

#include "worker/scev/track/Verifier.h"

using namespace llvm;

namespace scevtrack::scev {

Evolution::Evolution(const Function &function, const DominatorTree &dominators,
                     const LoopInfo &loops, Tracking tracking)
    : Queries(std::make_unique<Core>(function, dominators, loops, tracking == Tracking::On)) {}

void Evolution::forget(ArrayRef<const Value *> valuesAndBlocks) {
  for (const Value *value : valuesAndBlocks)
    core->inputs.notice(*value);
}

void Evolution::forgetLoops(ArrayRef<const Loop *> loops) {
  // A loop that is named together with one around it has been seen to.
  SmallPtrSet<const Loop *, 4> named(from_range, loops);
  for (const Loop *loop : loops)
    if (!named.contains(loop->getParentLoop()))
      for (const BasicBlock *block : loop->blocks())
        core->inputs.notice(*block);
}

bool Evolution::verify(raw_ostream &faults) { return verifyResults(settled(), faults); }

Evolution::Statistics Evolution::statistics() {
  const Dependencies &graph = settled().graph;
  return {computedBefore + graph.computed, graph.computed - graph.dropped};
}

Hypothesis::Hypothesis(const Queries &parent, ArrayRef<Condition> conditions)
    : Queries(std::make_unique<Core>(parent.core->function, parent.core->dominators,
                                     parent.core->loops, /*isTracking=*/false)) {
  for (Condition condition : concat<const Condition>(parent.core->premises, conditions)) {
    assert((condition.isComparison() || condition.left->isAffine()) && "only a line can wrap");
    // To assume less is always safe.
    if (condition.left->isOversized() || (condition.right && condition.right->isOversized()))
      continue;
    for (Ref *side : {&condition.left, &condition.right})
      *side = *side ? core->algebra.address(core->adopt(*side)) : nullptr;
    core->premises.push_back(condition);
  }
}

} // namespace scevtrack::scev
