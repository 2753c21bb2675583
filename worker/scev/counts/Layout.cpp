#include "worker/scev/counts/Layout.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

bool computeAlike(Inputs &inputs, const Value &a, const Value &b, unsigned depth) {
  if (&a == &b)
    return !isa<UndefValue>(a);
  if (depth == 0 || !isa<BinaryOperator, CastInst, ICmpInst, GetElementPtrInst>(a) ||
      !isa<Instruction>(b))
    return false;
  inputs.read(a);
  inputs.read(b);
  const auto &first = cast<Instruction>(a);
  const auto &second = cast<Instruction>(b);
  return first.isSameOperationAs(&second) && first.hasSameSubclassOptionalData(&second) &&
         !first.isIntDivRem() &&
         all_of(zip(first.operands(), second.operands()), [&](const auto &pair) {
           return computeAlike(inputs, *std::get<0>(pair), *std::get<1>(pair), depth - 1);
         });
}

bool testAlike(CountedLoop &counted, const BasicBlock &a, const BasicBlock &b) {
  Core &core = counted.core;
  const auto *first = dyn_cast<BranchInst>(a.getTerminator());
  const auto *second = dyn_cast<BranchInst>(b.getTerminator());
  return first && second && core.places.of(b).loop == &counted.loop &&
         core.contains(counted.loop, first->getSuccessor(0)) ==
             core.contains(counted.loop, second->getSuccessor(0)) &&
         computeAlike(core.inputs, *first->getCondition(), *second->getCondition(), 3);
}

} // namespace

ArrayRef<const BasicBlock *> CountedLoop::exitingBlocks() {
  if (!exiting) {
    exiting.emplace();
    for (const BasicBlock *block : loop.blocks())
      if (canLeave(*this, *block))
        exiting->push_back(block);
  }
  return *exiting;
}

bool canLeave(CountedLoop &counted, const BasicBlock &block) {
  const Instruction *terminator = block.getTerminator();
  auto isOutside = [&](const BasicBlock *next) {
    return !counted.core.contains(counted.loop, next);
  };
  if (none_of(successors(terminator), isOutside))
    return false;
  counted.core.inputs.read(*terminator);
  const auto *branch = dyn_cast<BranchInst>(terminator);
  const auto *fixed = branch ? dyn_cast<ConstantInt>(branch->getCondition()) : nullptr;
  return !fixed || isOutside(branch->getSuccessor(fixed->isZero()));
}

SmallVector<const BasicBlock *, 8> spineOf(CountedLoop &counted) {
  Core &core = counted.core;
  const BasicBlock *header = counted.header.block;
  const BasicBlock *last = nullptr;
  for (const BasicBlock *latch : predecessors(header))
    if (core.contains(counted.loop, latch))
      last = last ? core.dominators.findNearestCommonDominator(last, latch) : latch;

  SmallVector<const BasicBlock *, 8> spine;
  for (const DomTreeNode *node = core.dominators.getNode(last);
       spine.empty() || spine.back() != header; node = node->getIDom())
    spine.push_back(node->getBlock());
  std::ranges::reverse(spine);
  return spine;
}

SmallVector<const BasicBlock *, 4> exitsOff(CountedLoop &counted,
                                            ArrayRef<const BasicBlock *> spine) {
  if (spine.size() == counted.loop.getNumBlocks())
    return {};
  SmallPtrSet<const BasicBlock *, 8> wanted(from_range, counted.exitingBlocks());
  for (const BasicBlock *block : spine)
    wanted.erase(block);
  if (wanted.size() <= 1)
    return to_vector<4>(wanted);

  // The loop's own list of blocks is in an order that depends on past edits.
  SmallVector<const BasicBlock *, 4> exits;
  SmallPtrSet<const BasicBlock *, 32> seen{spine[0]};
  for (SmallVector<const BasicBlock *, 16> work{spine[0]}; exits.size() < wanted.size();) {
    const BasicBlock *block = work.pop_back_val();
    if (wanted.contains(block))
      exits.push_back(block);
    for (const BasicBlock *next : reverse(successors(block)))
      if (counted.core.contains(counted.loop, next) && seen.insert(next).second)
        work.push_back(next);
  }
  return exits;
}

const BasicBlock *placeOfCopies(CountedLoop &counted, ArrayRef<const BasicBlock *> spine,
                                ArrayRef<const BasicBlock *> blocks) {
  Core &core = counted.core;
  if (blocks.size() < 2 || !all_of(blocks, [&](const BasicBlock *block) {
        return testAlike(counted, *blocks[0], *block);
      }))
    return nullptr;
  auto lastAbove = [&](const BasicBlock *block) {
    return partition_point(
               spine,
               [&](const BasicBlock *above) { return core.dominators.dominates(above, block); }) -
           1;
  };
  const auto *fork = lastAbove(blocks[0]);
  if (!all_of(blocks, [&](const BasicBlock *block) { return lastAbove(block) == fork; }))
    return nullptr;

  // No path may get round them.
  const BasicBlock *join = fork + 1 == spine.end() ? spine[0] : fork[1];
  SmallPtrSet<const BasicBlock *, 16> seen(from_range, blocks);
  for (SmallVector<const BasicBlock *, 8> work{*fork}; !work.empty();)
    for (const BasicBlock *next : successors(work.pop_back_val())) {
      if (next == join)
        return nullptr;
      if (core.contains(counted.loop, next) && seen.insert(next).second)
        work.push_back(next);
    }
  return *fork;
}

} // namespace scevtrack::scev
