#include "worker/scev/counts/Counting.h"

#include "worker/scev/counts/Exit.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

bool canLeave(const Core &core, const Loop &loop, const BasicBlock &block) {
  const Instruction *terminator = block.getTerminator();
  if (const auto *branch = dyn_cast<BranchInst>(terminator)) {
    if (branch->isUnconditional())
      return false;
    if (const auto *fixed = dyn_cast<ConstantInt>(branch->getCondition()))
      return !core.contains(loop, branch->getSuccessor(fixed->isZero()));
  }
  return any_of(successors(terminator),
                [&](const BasicBlock *next) { return !core.contains(loop, next); });
}

/// The exiting blocks that dominate every latch, in the order in which they run.
SmallVector<const BasicBlock *, 4> regularExits(const Core &core, const Loop &loop) {
  const BasicBlock *last = nullptr;
  for (const BasicBlock *latch : predecessors(loop.getHeader()))
    if (core.contains(loop, latch))
      last = last ? core.dominators.findNearestCommonDominator(last, latch) : latch;

  SmallVector<const BasicBlock *, 4> exits;
  const DomTreeNode *outside = core.headerOf(loop).getIDom();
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

} // namespace scevtrack::scev
