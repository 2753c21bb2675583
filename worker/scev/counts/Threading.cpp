#include "worker/scev/counts/Threading.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

constexpr unsigned mostBlocks = 64;

class Threader {
public:
  Threader(const Exit &exit, const PHINode &phi, Stays stays)
      : core(exit.core()), loop(exit.counted.loop), phi(phi), stays(stays) {}

  std::optional<Thread> find() {
    const BasicBlock *last = nullptr;
    unsigned others = 0;
    for (auto [value, from] : zip(phi.incoming_values(), phi.blocks())) {
      if (leaves(*value) || !core.dominators.isReachableFromEntry(from))
        continue;
      last = last ? core.dominators.findNearestCommonDominator(last, from) : from;
      thread.rest = isa<ConstantInt>(value) ? thread.rest : value;
      ++others;
    }
    if (!last || others == phi.getNumIncomingValues())
      return std::nullopt;
    if (others > 1 && std::exchange(thread.rest, nullptr))
      thread.isComplete = false;

    if (others == 1)
      addEdge(*last, *phi.getParent());
    const DomTreeNode *fork = core.dominators.getNode(phi.getParent())->getIDom();
    unsigned steps = 0;
    for (const DomTreeNode *node = core.dominators.getNode(last); node != fork;
         node = node->getIDom()) {
      const BasicBlock &from = *node->getIDom()->getBlock();
      if (++steps > mostBlocks || node->getBlock() == phi.getParent())
        return std::nullopt;
      if (core.isOnlyWayIn(from, *node->getBlock()))
        addEdge(from, *node->getBlock());
    }
    std::ranges::reverse(thread.tests);
    thread.isComplete &= !canStillLeave(*fork->getBlock());
    return thread;
  }

private:
  bool leaves(const Value &value) const {
    return isa<ConstantInt>(value) && !stays(cast<ConstantInt>(value));
  }

  /// A branch in an inner loop has more than one go.
  void addEdge(const BasicBlock &from, const BasicBlock &to) {
    core.inputs.read(*from.getTerminator());
    const auto *branch = dyn_cast<BranchInst>(from.getTerminator());
    if (!branch || branch->isUnconditional() ||
        branch->getSuccessor(0) == branch->getSuccessor(1) || core.places.of(from).loop != &loop)
      return;
    thread.tests.emplace_back(branch->getCondition(), branch->getSuccessor(0) == &to);
    taken[&from] = &to;
  }

  /// Whether a path that passes all the tests may bring a value that leaves.
  bool canStillLeave(const BasicBlock &fork) {
    SmallPtrSet<const BasicBlock *, 16> seen{&fork};
    for (SmallVector<const BasicBlock *, 8> work{&fork}; !work.empty();) {
      const BasicBlock *from = work.pop_back_val();
      const BasicBlock *only = taken.lookup(from);
      for (const BasicBlock *to : successors(from)) {
        if ((only && to != only) || !core.contains(loop, to))
          continue;
        if (to == phi.getParent() ? leaves(*phi.getIncomingValueForBlock(from))
                                  : to == loop.getHeader() || seen.size() > mostBlocks)
          return true;
        if (to != phi.getParent() && seen.insert(to).second)
          work.push_back(to);
      }
    }
    return false;
  }

  Core &core;
  const Loop &loop;
  const PHINode &phi;
  Stays stays;
  Thread thread;
  SmallDenseMap<const BasicBlock *, const BasicBlock *, 4> taken;
};

} // namespace

std::optional<Thread> findThread(const Exit &exit, const Value &flag, Stays stays) {
  Core &core = exit.core();
  // A select of booleans is a junction.
  if (const auto *select = dyn_cast<SelectInst>(&flag); select && !flag.getType()->isIntegerTy(1)) {
    core.inputs.read(flag);
    for (bool arm : {true, false})
      if (const auto *fixed = dyn_cast<ConstantInt>(select->getOperand(arm ? 1 : 2));
          fixed && !stays(*fixed)) {
        const Value *rest = select->getOperand(arm ? 2 : 1);
        bool isSettled = isa<ConstantInt>(rest) && stays(*cast<ConstantInt>(rest));
        return Thread{{{select->getCondition(), !arm}}, isSettled ? nullptr : rest};
      }
  }
  const auto *phi = dyn_cast<PHINode>(&flag);
  if (!phi)
    return std::nullopt;
  core.inputs.read(flag);
  const Place &place = core.places.of(*phi->getParent());
  if (place.loop != &exit.counted.loop || &place == &exit.counted.header ||
      phi->getNumIncomingValues() > mostBlocks)
    return std::nullopt;
  return Threader(exit, *phi, stays).find();
}

} // namespace scevtrack::scev
