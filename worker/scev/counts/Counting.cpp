#include "worker/scev/counts/Counting.h"

#include "worker/scev/counts/Exit.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

bool canLeave(Core &core, const Loop &loop, const BasicBlock &block) {
  const Instruction *terminator = block.getTerminator();
  auto isOutside = [&](const BasicBlock *next) { return !core.contains(loop, next); };
  if (none_of(successors(terminator), isOutside))
    return false;
  core.inputs.read(*terminator);
  const auto *branch = dyn_cast<BranchInst>(terminator);
  const auto *fixed = branch ? dyn_cast<ConstantInt>(branch->getCondition()) : nullptr;
  return !fixed || isOutside(branch->getSuccessor(fixed->isZero()));
}

/// The exiting blocks that dominate every latch, in the order in which they run.
SmallVector<const BasicBlock *, 4> regularExits(Core &core, const Loop &loop) {
  const BasicBlock *last = nullptr;
  for (const BasicBlock *latch : predecessors(loop.getHeader()))
    if (core.contains(loop, latch))
      last = last ? core.dominators.findNearestCommonDominator(last, latch) : latch;

  SmallVector<const BasicBlock *, 4> exits;
  const DomTreeNode *outside = core.dominators.getNode(loop.getHeader())->getIDom();
  for (const DomTreeNode *node = core.dominators.getNode(last); node != outside;
       node = node->getIDom())
    if (canLeave(core, loop, *node->getBlock()))
      exits.push_back(node->getBlock());
  std::ranges::reverse(exits);
  return exits;
}

void conclude(CountedLoop &counted, LoopCounts &counts) {
  SmallVector<const ExitCount *, 4> parts;
  for (const LoopCounts::Exit &exit : counts.exits)
    parts.push_back(&exit.count);
  ExitCount all = firstOf(counted.core.algebra, parts, /*lazily=*/true);
  counts.constantMax = all.constantMax;
  counts.symbolicMax = all.symbolicMax;
  counts.reason = all.reason;
  if (!all.exact && !all.never)
    return;
  if (counted.exitingBlocks() > counts.exits.size() && !(all.exact && all.exact->isZero())) {
    counts.reason = Reason::ConditionalExit;
    return;
  }
  counts.exact = all.exact;
  counts.tripMultiple = all.tripMultiple;
}

} // namespace

unsigned CountedLoop::exitingBlocks() {
  if (!exiting)
    exiting = count_if(loop.blocks(),
                       [&](const BasicBlock *block) { return canLeave(core, loop, *block); });
  return *exiting;
}

LoopCounts countLoop(Core &core, const Loop &loop, Counting counting) {
  core.inputs.readBody(loop);
  CountedLoop counted(core, loop);
  Scope scope(core, loop, counting);
  LoopCounts counts;
  SmallVector<const BasicBlock *, 4> exiting = regularExits(core, loop);
  counts.exits.reserve(exiting.size());
  for (const BasicBlock *block : exiting)
    counts.exits.push_back({block, countExit({counted, *block, scope})});
  conclude(counted, counts);

  // Widening needs a count, and a count may need widening. A second round breaks the circle: the
  // maximum from one exit may show that the counter in another does not wrap.
  auto mayWrap = [](const LoopCounts::Exit &exit) { return exit.count.reason == Reason::MayWrap; };
  if (!counts.constantMax || none_of(counts.exits, mayWrap))
    return counts;
  const LoopCounts firstRound = counts;
  scope.assumeCounts(firstRound);
  for (LoopCounts::Exit &exit : counts.exits)
    if (mayWrap(exit))
      merge(exit.count, countExit({counted, *exit.block, scope}));
  conclude(counted, counts);
  return counts;
}

PredicatedCount countWithConditions(Core &core, const Loop &loop) {
  LoopCounts counts = core.countsOf(loop, Counting::InNest);
  PredicatedCount result{counts.exact, {}};
  if (result.exact)
    return result;
  CountedLoop counted(core, loop);
  counted.conditions = &result.conditions;
  Scope scope(core, loop, Counting::InNest);
  for (LoopCounts::Exit &exit : counts.exits) {
    if (!exit.count.exact && !exit.count.never)
      merge(exit.count, countExit({counted, *exit.block, scope}));
    if (!exit.count.exact && !exit.count.never)
      return {};
  }
  conclude(counted, counts);
  result.exact = counts.exact;
  return result.exact ? result : PredicatedCount();
}

} // namespace scevtrack::scev
