// The edits of control flow.
#include "tests/engine/Editor.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace scevtrack::harness {

BranchInst *Editor::anyBranch(bool mustBeConditional) {
  return cast_or_null<BranchInst>(anyInstruction([&](Instruction &each) {
    return isa<BranchInst>(each) && (!mustBeConditional || cast<BranchInst>(each).isConditional());
  }));
}

BasicBlock *Editor::anyTarget() {
  std::vector<BasicBlock *> targets;
  for (BasicBlock &block : drop_begin(function))
    if (!block.isEHPad())
      targets.push_back(&block);
  return pick(targets);
}

void Editor::replaceBranch(BranchInst &old, BranchInst *replacement) {
  replacement->insertBefore(old.getIterator());
  old.eraseFromParent();
  evolution.forget({replacement});
}

bool Editor::swapSuccessors() {
  BranchInst *branch = anyBranch(/*mustBeConditional=*/true);
  if (branch) {
    branch->swapSuccessors();
    evolution.forget({branch->getParent()});
  }
  return branch;
}

bool Editor::redirectEdge() {
  BranchInst *branch = anyBranch(/*mustBeConditional=*/false);
  BasicBlock *target = anyTarget();
  if (!branch || !target)
    return false;
  branch->setSuccessor(random() % branch->getNumSuccessors(), target);
  evolution.forget({branch});
  mendFlow(chance(50));
  return true;
}

bool Editor::addOrRemoveEdge() {
  BranchInst *branch = anyBranch(/*mustBeConditional=*/false);
  BasicBlock *target = anyTarget();
  if (!branch || !target)
    return false;
  replaceBranch(*branch,
                branch->isConditional()
                    ? BranchInst::Create(branch->getSuccessor(chance(50)))
                    : BranchInst::Create(branch->getSuccessor(0), target, newTest(*branch)));
  mendFlow(chance(50));
  return true;
}

bool Editor::splitOrMergeBlock() {
  Instruction *place =
      anyInstruction([](Instruction &each) { return !isa<PHINode>(each) && !each.isEHPad(); });
  BasicBlock *block = place->getParent();
  evolution.forget({block});
  if (BasicBlock *before = block->getUniquePredecessor();
      before && chance(50) && MergeBlockIntoPredecessor(block, nullptr, &loops))
    evolution.forget({before});
  else
    block->splitBasicBlock(place);
  mendFlow(false);
  return true;
}

bool Editor::deleteLoop() {
  Loop *loop = pick(loops.getLoopsInPreorder());
  SmallVector<BasicBlock *> exits;
  if (loop)
    loop->getExitBlocks(exits);
  BasicBlock *exit = pick(exits);
  BasicBlock *entry = exit && !exit->isEHPad() ? loop->getLoopPredecessor() : nullptr;
  if (!entry)
    return false;
  entry->getTerminator()->replaceSuccessorWith(loop->getHeader(), exit);
  evolution.forget({entry->getTerminator()});
  mendFlow(true);
  return true;
}

/// The engine must see for itself that a phi has lost a value with its edge.
void Editor::mendPhis(BasicBlock &block) {
  for (PHINode &phi : make_early_inc_range(block.phis())) {
    SmallVector<BasicBlock *> missing(predecessors(&block));
    for (unsigned i = phi.getNumIncomingValues(); i-- > 0;) {
      if (auto *found = find(missing, phi.getIncomingBlock(i)); found != missing.end())
        missing.erase(found);
      else
        phi.removeIncomingValue(i, /*DeletePHIIfEmpty=*/false);
    }
    for (BasicBlock *from : missing) {
      evolution.forget({&phi});
      int twin = phi.getBasicBlockIndex(from);
      phi.addIncoming(twin >= 0 ? phi.getIncomingValue(twin)
                                : anyValue(phi.getType(), *from->getTerminator()),
                      from);
    }
    if (phi.getNumIncomingValues() == 0) {
      phi.replaceAllUsesWith(PoisonValue::get(phi.getType()));
      phi.eraseFromParent();
    }
  }
}

void Editor::mendFlow(bool deleteUnreachable) {
  dominators.recalculate(function);
  for (BasicBlock &block : function) {
    mendPhis(block);
    loops.changeLoopFor(&block, nullptr);
  }
  if (deleteUnreachable)
    EliminateUnreachableBlocks(function, nullptr, /*KeepOneInputPHIs=*/true);
  if (chance(2))
    function.renumberBlocks();
  dominators.recalculate(function);
  for (Instruction &user : instructions(function))
    for (Use &use : user.operands())
      if (isa<Instruction>(use) &&
          (!dominators.dominates(use, use) || (use == &user && !isa<PHINode>(user)))) {
        use.set(user.isLifetimeStartOrEnd() ? PoisonValue::get(use->getType())
                                            : Constant::getNullValue(use->getType()));
        evolution.forget({&user});
      }
  updateLoops();
}

/// As in a pass, a loop mostly keeps its Loop object. Now and then all are made afresh, often at
/// the addresses that others had.
void Editor::updateLoops() {
  if (chance(10)) {
    loops = LoopInfo();
    loops.analyze(dominators);
    for (const Loop *loop : loops.getLoopsInPreorder())
      evolution.forget({loop->getHeader()});
    return;
  }
  while (!loops.empty())
    loops.removeLoop(loops.begin());
  for (Loop *loop : make_second_range(headed)) {
    loop->getSubLoopsVector().clear();
    loop->getBlocksVector().clear();
    loop->getBlocksSet().clear();
    loop->setParentLoop(nullptr);
  }
  LoopInfo found(dominators);
  DenseMap<const Loop *, Loop *> own;
  for (const Loop *model : found.getLoopsInPreorder()) {
    Loop *loop = own[model] =
        headed.contains(model->getHeader()) ? headed[model->getHeader()] : loops.AllocateLoop();
    headed.erase(model->getHeader());
    if (model->isOutermost())
      loops.addTopLevelLoop(loop);
    else
      own[model->getParentLoop()]->addChildLoop(loop);
    for (BasicBlock *block : model->blocks()) {
      loop->addBlockEntry(block);
      loops.changeLoopFor(block, loop);
    }
  }
  for (Loop *gone : make_second_range(headed))
    loops.destroy(gone);
}

} // namespace scevtrack::harness
