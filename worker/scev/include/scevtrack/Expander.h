// Turns expressions into IR.
#pragma once

#include "scevtrack/Answers.h"

#include <llvm/IR/Dominators.h>

namespace scevtrack::scev {

/// The code that it adds is poison only where the expression is, never divides by zero, has no
/// effects and no flags, and changes no control flow. So it is safe wherever its leaves are
/// defined, and an Evolution needs no notice of it.
///
/// A recurrence becomes a new phi in its loop's header. A value that is used after its loop is used
/// directly: a client that keeps LCSSA form must restore it.
///
/// It shares what it has added between its expansions, so it must not outlive any of that code, nor
/// the expressions.
class Expander {
public:
  explicit Expander(const llvm::DominatorTree &dominators) : dominators(dominators) {}

  /// Adds code that gives the value which `expr` has just before `place`, which is neither a phi
  /// nor an exception pad. Null, with nothing added, if a leaf or a loop's header does not dominate
  /// it.
  llvm::Value *expand(Ref expr, llvm::Instruction &place);

  /// A frozen i1 that tests the conditions of a PredicatedCount, so it is safe to branch on. Null
  /// as above.
  llvm::Value *expand(llvm::ArrayRef<Condition> comparisons, llvm::Instruction &place);

private:
  class Emitter;

  bool isAvailable(llvm::ArrayRef<Ref> roots, const llvm::Instruction &place) const;

  const llvm::DominatorTree &dominators;
  /// The latest code for each node.
  llvm::DenseMap<Ref, llvm::Value *> expanded;
};

} // namespace scevtrack::scev
