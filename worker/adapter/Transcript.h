// Where an engine writes its answers for one function, in the neutral form.
#pragma once

#include "proto/answers/Answers.h"
#include "worker/adapter/Identities.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstrTypes.h>

namespace scevtrack::adapter {

class Transcript {
public:
  /// Fills in all that does not depend on the engine: names, keys and source locations.
  explicit Transcript(const Subject &subject);

  /// Builds inner nodes. Equal expressions should share a node.
  answers::Dag &dag() { return function.dag; }
  answers::NodeId constant(const llvm::APInt &value);
  answers::NodeId opaque(const llvm::Value &value, unsigned width);
  answers::NodeId comparison(llvm::CmpInst::Predicate predicate, answers::NodeId left,
                             answers::NodeId right);
  /// The `detail` of a recurrence.
  answers::SymbolId symbolOf(const llvm::Loop &loop) { return symbolOf(*loop.getHeader()); }
  std::string nameOf(const llvm::Value &value) { return identities.nameOf(value); }

  /// The record of `subject.loops[index]`.
  answers::Loop &loop(size_t index) { return function.loops[index]; }
  /// The loop's exiting blocks if it has several, and otherwise none.
  static llvm::SmallVector<llvm::BasicBlock *> severalExits(const llvm::Loop &loop);
  /// Call for each of `subject.values`, in order.
  void addValue(const llvm::Instruction &value, answers::NodeId expression,
                const llvm::ConstantRange &unsignedRange, const llvm::ConstantRange &signedRange);

  /// The value, or loop header, behind each symbol.
  llvm::ArrayRef<const llvm::Value *> symbolValues() const { return valuesBySymbol; }
  answers::Function take() { return std::move(function); }

private:
  answers::SymbolId symbolOf(const llvm::Value &value);

  const Subject &subject;
  Identities identities;
  answers::Function function;
  llvm::DenseMap<const llvm::Value *, answers::SymbolId> symbols;
  std::vector<const llvm::Value *> valuesBySymbol;
};

} // namespace scevtrack::adapter
