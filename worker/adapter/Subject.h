// A function, with everything about it that is not part of an engine's cost.
#pragma once

#include "worker/adapter/Names.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace llvm {
class TargetLibraryInfo;
}

namespace scevtrack::adapter {

struct Subject {
  /// All arguments must outlive the Subject, and the function must not change.
  Subject(llvm::Function &function, llvm::DominatorTree &dominators, llvm::LoopInfo &loopInfo,
          llvm::TargetLibraryInfo &libraries)
      : function(function), dominators(dominators), loopInfo(loopInfo), libraries(libraries),
        loops(loopInfo.getLoopsInPreorder()) {
    for (llvm::BasicBlock &block : function)
      if (loopInfo.getLoopFor(&block))
        addValuesOf(block);
  }

  void addValuesOf(llvm::BasicBlock &block) {
    for (llvm::Instruction &instruction : block)
      if (instruction.getType()->isIntOrPtrTy() && !llvm::isa<llvm::CmpInst>(instruction))
        values.push_back(&instruction);
  }

  /// Asks what the checker wants asked before the standard query set.
  void rehearse(llvm::function_ref<void(const llvm::Loop *)> askLoop,
                llvm::function_ref<void(llvm::Instruction *)> askValue) const {
    for (uint32_t index : rehearsal)
      if (index < loops.size())
        askLoop(loops[index]);
      else
        askValue(values[index - loops.size()]);
  }

  llvm::Function &function;
  llvm::DominatorTree &dominators;
  llvm::LoopInfo &loopInfo;
  llvm::TargetLibraryInfo &libraries;
  Namer namer;

  // What the standard query set asks about, in its order.
  llvm::SmallVector<llvm::Loop *, 4> loops;
  std::vector<llvm::Instruction *> values;

  /// Indices into the loops followed by the values.
  std::vector<uint32_t> rehearsal;
  /// After the rehearsal, the engine is to forget every loop.
  bool forgetsRehearsal = false;
};

} // namespace scevtrack::adapter
