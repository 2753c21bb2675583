#include "worker/adapter/Obstacles.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace scevtrack::adapter {
namespace {

/// Null for an instruction that is register arithmetic on integers or pointers.
const char *obstacleIn(const Instruction &instruction) {
  if (isa<CallBase>(instruction) &&
      (!isa<IntrinsicInst>(instruction) || instruction.mayReadOrWriteMemory()))
    return "call";
  if (instruction.mayReadOrWriteMemory())
    return "memory";
  if (instruction.getType()->isFPOrFPVectorTy())
    return "floating_point";
  return nullptr;
}

} // namespace

bool blameObstacle(const Loop &loop, Transcript &transcript, answers::Loop &record) {
  SmallVector<BasicBlock *> exiting;
  loop.getExitingBlocks(exiting);
  if (exiting.empty()) {
    record.reason = "no_exit";
    return true;
  }

  SmallPtrSet<const Instruction *, 16> seen;
  SmallVector<const Instruction *, 16> work;
  for (const BasicBlock *block : reverse(exiting))
    work.push_back(block->getTerminator());
  while (!work.empty()) {
    const Instruction *instruction = work.pop_back_val();
    if (const char *reason = obstacleIn(*instruction)) {
      record.reason = reason;
      if (!instruction->getType()->isVoidTy())
        record.blame = transcript.nameOf(*instruction);
      return true;
    }
    for (const Value *operand : reverse(instruction->operands()))
      if (const auto *source = dyn_cast<Instruction>(operand);
          source && loop.contains(source) && seen.insert(source).second)
        work.push_back(source);
  }
  return false;
}

} // namespace scevtrack::adapter
