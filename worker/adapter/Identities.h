// Keys for a function's values and loops that depend on structure alone, so that they survive
// renaming, another engine, another LLVM release and edits elsewhere.
//
// A loop's shape is its depth and a sketch of its exit tests. An instruction's shape is its
// operation, its loop and the keys of its operands. Things of one shape, such as two loads of one
// pointer, are told apart by their ordinal. Only what some loop uses is counted, so code that no
// loop depends on cannot shift an ordinal.
//
// Any change to a key needs a new answers::hashScheme.
#pragma once

#include "proto/answers/Dag.h"
#include "worker/adapter/Subject.h"

namespace scevtrack::adapter {

class Identities {
public:
  explicit Identities(const Subject &subject);

  /// `value` is an instruction, argument or constant, or a loop's header, which stands for the
  /// loop.
  answers::Symbol symbolOf(const llvm::Value &value);
  /// The name or slot number of an instruction, an argument or a block inside a loop.
  std::string nameOf(const llvm::Value &value) { return entryOf(value).name.str(); }

private:
  struct Entry {
    /// 0 until it is computed.
    uint64_t key = 0;
    LocalName name;
  };

  void keyLoops();
  void enterWhatLoopsUse();
  void keyValues(bool all);
  const Entry &entryOf(const llvm::Value &value);
  uint64_t shapeOf(const llvm::Instruction &instruction, uint64_t loopKey);
  uint64_t keyOfOperand(const llvm::Value &operand);
  uint64_t distinguish(uint64_t shape);

  const Subject &subject;
  llvm::DenseMap<const llvm::Value *, Entry> entries;
  /// How many things of each shape have been seen.
  llvm::DenseMap<uint64_t, uint32_t> likes;
};

} // namespace scevtrack::adapter
