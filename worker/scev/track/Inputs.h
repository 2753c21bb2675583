// The IR as a source of results: rules record here what they read of it, and edits arrive here.
//
// A rule need not record a value whose facts it has read, nor one of which it has only seen the
// class or the type. With tracking off, nothing here does anything.
#pragma once

#include "worker/scev/track/Outline.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/ValueHandle.h>

namespace scevtrack::scev {

class Inputs {
public:
  Inputs(const llvm::Function &function, const llvm::DominatorTree &dominators,
         const llvm::LoopInfo &loops, Places &places, Dependencies &graph);

  /// A value's flags, metadata and position, which its operands are, and the loops around it. For a
  /// phi or a terminator, also its block's edges. The condition of a select and the aggregate of an
  /// extractvalue count as parts of them.
  void read(const llvm::Value &value) {
    if (graph.isRecording() && !llvm::isa<llvm::ConstantInt>(value))
      record(value);
  }

  // See Outline::Block.
  void readEdges(const llvm::BasicBlock &block) { readPart(block, &Outline::Block::edges); }
  void readAssumptions(const llvm::BasicBlock &block) {
    readPart(block, &Outline::Block::assumptions);
  }
  void readAccesses(const llvm::BasicBlock &block) { readPart(block, &Outline::Block::accesses); }
  void readBody(const llvm::Loop &loop) {
    read(*loop.getHeader());
    readPart(*loop.getHeader(), &Outline::Block::body);
  }
  void readEffects(const llvm::Loop &loop) {
    readPart(*loop.getHeader(), &Outline::Block::effects);
  }

  /// See Evolution::forget. It takes effect in `settle`.
  void notice(const llvm::Value &value);
  bool hasNews() const { return isEdited || wasRenumbered() || gainedBlocks(); }
  /// Drops what the edits since the last call have outdated. False if that is everything, or if
  /// what is dead has come to outweigh what is kept. This object is then of no further use.
  [[nodiscard]] bool settle();

  /// Whether something is watching this, which means that it has not been deleted.
  bool isWatched(const llvm::Value *value) const { return watchers.contains(value); }
  std::vector<const Dependencies::Node *> allNodes() const;

private:
  class Watcher final : public llvm::CallbackVH {
  public:
    Watcher(Inputs &inputs, const llvm::Value &value);

    Dependencies::Node node;
    bool watchesOperands = false;

  private:
    void deleted() override;
    void allUsesReplacedWith(llvm::Value *) override;

    Inputs &inputs;
    const bool shapesControlFlow;
  };

  void readPart(const llvm::BasicBlock &block, Dependencies::Node Outline::Block::*part) {
    if (graph.isRecording())
      graph.read((*outline)[block].*part);
  }
  bool wasRenumbered() const { return numbering != function.getBlockNumberEpoch(); }
  bool gainedBlocks() const { return blockNumbers != function.getMaxBlockNumber(); }
  void record(const llvm::Value &value);
  Watcher &watch(const llvm::Value &value);
  void dropReadersOf(const llvm::Value &value);
  void dropForInstruction(const llvm::Instruction &instruction);
  void watchUnreachableBlocks();
  bool resurvey();

  const llvm::Function &function;
  const unsigned numbering = function.getBlockNumberEpoch();
  unsigned blockNumbers = function.getMaxBlockNumber();
  Places &places;
  Dependencies &graph;
  /// Null without tracking.
  std::unique_ptr<Outline> outline;
  llvm::DenseMap<const llvm::Value *, Watcher *> watchers;
  llvm::SpecificBumpPtrAllocator<Watcher> storage;
  uint64_t deletedValues = 0;

  struct Notice {
    llvm::WeakVH value;
    bool shapesControlFlow;
  };
  std::vector<Notice> notices;
  bool isEdited = false;
  bool flowMayHaveChanged = false;
};

} // namespace scevtrack::scev
