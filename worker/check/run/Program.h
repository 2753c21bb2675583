// A function, prepared for being run many times.
#pragma once

#include "worker/adapter/Subject.h"
#include "worker/check/run/Arbitrary.h"

namespace scevtrack::check {

/// Each argument, instruction and constant that matters has a slot for its latest value. What only
/// feeds floating-point or vector stores does not matter, and is left out.
class Program {
public:
  enum class Action : uint8_t {
    /// An argument, or a part of what a load or a call has given: any value will do.
    Invent,
    Constant,
    Phi,
    Operate,
    Freeze,
    Allocate,
    Access,
    Call,
    Terminate,
    /// Gives an unknown value.
    Skip,
  };

  struct Slot {
    const llvm::Value *value;
    Action action;
    /// For a call, its arguments. For a phi, in the order of its blocks.
    llvm::SmallVector<unsigned, 3> operands;
    /// Set if it may have to be invented.
    std::optional<Domain> domain;
    /// For a terminator that may unwind: the slot that says whether it does.
    unsigned unwinds = 0;
  };

  struct Block {
    const llvm::BasicBlock *source;
    llvm::SmallVector<unsigned, 2> phis;
    /// The terminator is last.
    std::vector<unsigned> steps;
    llvm::SmallVector<unsigned, 2> successors;
    const llvm::Loop *loop = nullptr;
  };

  explicit Program(const adapter::Subject &subject);

  std::optional<unsigned> slotOf(const llvm::Value &value) const;
  unsigned indexOf(const llvm::BasicBlock &block) const { return blockIndices.lookup(&block); }
  /// In Subject::loops.
  unsigned indexOf(const llvm::Loop &loop) const { return loopIndices.lookup(&loop); }

  /// An integer, a pointer or a number that has been folded. Anything else is unknown.
  Datum datumOf(const llvm::Constant &constant) const;

  const adapter::Subject &subject;
  const llvm::DataLayout &layout;
  /// The arguments come first.
  std::vector<Slot> slots;
  /// What each slot holds before a run: for a constant, its value.
  std::vector<Datum> initial;
  /// The reachable ones, in reverse postorder.
  std::vector<Block> blocks;

private:
  unsigned addSlot(const llvm::Value &value);
  void prepare(unsigned slot);
  Action actionOf(const llvm::Instruction &instruction) const;
  /// 0 for a type that is not modelled.
  unsigned widthOf(const llvm::Value &value) const;

  llvm::DenseMap<const llvm::Value *, unsigned> slotIndices;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> blockIndices;
  llvm::DenseMap<const llvm::Loop *, unsigned> loopIndices;
  mutable llvm::DenseMap<const llvm::GlobalValue *, uint64_t> addresses;
};

} // namespace scevtrack::check
