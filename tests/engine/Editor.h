// Edits a function at random, as a pass might. It keeps the IR valid and the dominator tree and the
// loops up to date, and gives only the notices that Evolution::forget asks for.
#pragma once

#include "scevtrack/Evolution.h"
#include "worker/adapter/Subject.h"

#include <random>

namespace scevtrack::harness {

class Editor {
public:
  Editor(adapter::Subject &subject, scev::Evolution &evolution, uint64_t seed)
      : function(subject.function), dominators(subject.dominators), loops(subject.loopInfo),
        evolution(evolution), random(seed) {}

  /// Returns the name of the kind of edit.
  std::string edit();

  bool chance(unsigned percent) { return random() % 100 < percent; }
  /// Null if there is none.
  template <class Range> auto pick(const Range &pointers) {
    return pointers.empty() ? nullptr : pointers[random() % pointers.size()];
  }

private:
  // Each returns false, having changed nothing, if it finds no place for itself.
  // Editor.cpp
  bool replaceOperand();
  bool changeFlags();
  bool changeDeclaration();
  bool replaceAllUses();
  bool deleteInstruction();
  bool moveInstruction();
  bool addEffect();
  bool changeTest();
  // FlowEditor.cpp
  bool swapSuccessors();
  bool redirectEdge();
  bool addOrRemoveEdge();
  bool splitOrMergeBlock();
  bool deleteLoop();

  llvm::Instruction *anyInstruction(llvm::function_ref<bool(llvm::Instruction &)> accepts);
  llvm::BranchInst *anyBranch(bool mustBeConditional);
  /// A constant, or a value that is defined before `place`.
  llvm::Value *anyValue(llvm::Type *type, const llvm::Instruction &place);
  llvm::Value *newTest(llvm::Instruction &place);

  /// Null if the function has no block that a branch can go to.
  llvm::BasicBlock *anyTarget();
  void replaceBranch(llvm::BranchInst &old, llvm::BranchInst *replacement);
  /// Mends phis and uses after edges have changed, and then the analyses.
  void mendFlow(bool deleteUnreachable);
  void mendPhis(llvm::BasicBlock &block);
  void updateLoops();

  llvm::Function &function;
  llvm::DominatorTree &dominators;
  llvm::LoopInfo &loops;
  scev::Evolution &evolution;
  std::mt19937_64 random;
  /// The loops by their headers, as they were before the edit.
  llvm::DenseMap<const llvm::BasicBlock *, llvm::Loop *> headed;
};

} // namespace scevtrack::harness
