#include "worker/adapter/Trimming.h"

#include "worker/adapter/Names.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace scevtrack::adapter {
namespace {

using Parts = DenseSet<const Value *>;

Parts blocksLeadingTo(const LoopInfo &loops) {
  Parts blocks;
  SmallVector<const BasicBlock *> work;
  for (const Loop *loop : loops)
    work.push_back(loop->getHeader());
  while (!work.empty())
    for (const BasicBlock *from : predecessors(work.pop_back_val()))
      if (blocks.insert(from).second)
        work.push_back(from);
  return blocks;
}

bool isAssumption(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && (call->getIntrinsicID() == Intrinsic::assume ||
                  call->getIntrinsicID() == Intrinsic::experimental_guard);
}

/// The blocks and instructions to keep.
Parts neededParts(const Function &function, const LoopInfo &loops) {
  const Parts leading = blocksLeadingTo(loops);
  Parts needed;
  SmallVector<const Instruction *> work;
  auto need = [&](const Value *part) {
    if (isa<BasicBlock, Instruction>(part) && needed.insert(part).second && isa<Instruction>(part))
      work.push_back(cast<Instruction>(part));
  };
  for (const BasicBlock &block : function) {
    if (block.hasAddressTaken() || leading.contains(&block))
      need(&block);
    if (!leading.contains(&block))
      continue;
    bool isInLoop = loops.getLoopFor(&block);
    for (const Instruction &instruction : block)
      if (isInLoop || instruction.isTerminator() || isAssumption(instruction))
        need(&instruction);
  }
  while (!work.empty())
    for_each(work.pop_back_val()->operand_values(), need);
  for (const BasicBlock &block : function)
    if (block.isLandingPad() && needed.contains(&block))
      needed.insert(block.getLandingPadInst());
  return needed;
}

} // namespace

bool canTrim(const Function &function, const DominatorTree &dominators) {
  // Funclets refer to one another, and code that never runs may use any value.
  return all_of(function, [&](const BasicBlock &block) {
    return dominators.isReachableFromEntry(&block) && block.isEHPad() == block.isLandingPad();
  });
}

void trim(Function &function, const LoopInfo &loops) {
  Parts needed = neededParts(function, loops);
  noteNames(function, [&](const Value &part) { return needed.contains(&part); });

  std::vector<Instruction *> unneeded;
  for (Instruction &instruction : instructions(function))
    if (!needed.contains(&instruction)) {
      instruction.dropAllReferences();
      unneeded.push_back(&instruction);
    }
  for (Instruction *instruction : unneeded)
    instruction->eraseFromParent();
  for (BasicBlock &block : make_early_inc_range(function))
    if (!needed.contains(&block))
      block.eraseFromParent();
    else if (block.empty() || !block.back().isTerminator())
      new UnreachableInst(function.getContext(), &block);
}

} // namespace scevtrack::adapter
