#include "worker/scev/facts/Behaviour.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// Whether an endless loop could count as making progress through this: by a volatile or atomic
/// access, by input or output, or by a call that might do any of these.
bool mayInteract(const Instruction &instruction) {
  if (instruction.isVolatile() || instruction.isAtomic())
    return true;
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call || isa<MemIntrinsic>(call))
    return false;
  if (const auto *intrinsic = dyn_cast<IntrinsicInst>(call);
      intrinsic && intrinsic->isAssumeLikeIntrinsic())
    return intrinsic->getIntrinsicID() == Intrinsic::sideeffect;
  return !call->onlyReadsMemory();
}

/// Whether the body has a cycle besides the loop's own, be it a loop or irreducible.
bool hasInnerCycle(const Loop &loop) {
  if (!loop.isInnermost())
    return true;
  // Blocks are taken away once all edges into them are. A cycle is what remains.
  SmallDenseMap<const BasicBlock *, unsigned, 16> edgesIn;
  for (const BasicBlock *block : loop.blocks())
    for (const BasicBlock *next : successors(block))
      if (next != loop.getHeader() && loop.contains(next))
        ++edgesIn[next];
  SmallVector<const BasicBlock *, 8> ready{loop.getHeader()};
  for (size_t taken = 0; taken < ready.size(); ++taken)
    for (const BasicBlock *next : successors(ready[taken]))
      if (auto edges = edgesIn.find(next); edges != edgesIn.end() && --edges->second == 0)
        ready.push_back(next);
  return ready.size() != loop.getNumBlocks();
}

} // namespace

LoopBehaviour studyBehaviour(Core &core, const Loop &loop) {
  core.inputs.readBody(loop);
  core.inputs.readEffects(loop);
  bool returns = core.function.willReturn();
  bool interacts = false;
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &instruction : *block) {
      bool mayStop = instruction.mayThrow() || (!returns && !instruction.willReturn());
      // A harmless call too, since its callee may be replaced.
      if (mayStop || mayInteract(instruction) || isa<CallBase>(instruction))
        core.inputs.read(instruction);
      if (mayStop)
        return {false, false};
      interacts |= mayInteract(instruction);
    }
  // A loop's own promise is not taken to cover an endless loop inside it.
  auto eachPromises = [&] { return all_of(loop.getLoopsInPreorder(), hasMustProgress); };
  bool isFinite = returns || (!interacts && (core.function.mustProgress() || eachPromises()));
  return {isFinite || !hasInnerCycle(loop), isFinite};
}

} // namespace scevtrack::scev
