// Stratum 1: from an IR value to its expression, bounds and no-wrap facts.
//
// It takes two steps, so that the core can keep a worklist. Planning reads only the IR, and names
// the values that are needed. Deriving reads the facts of those values and of what they needed.
#pragma once

#include "worker/scev/values/Induction.h"

#include <llvm/IR/Instructions.h>

#include <variant>

namespace scevtrack::scev {

/// `condition ? ifTrue : ifFalse`, as a select or as a phi after a branch.
struct Choice {
  const llvm::Value *condition;
  const llvm::Value *ifTrue;
  const llvm::Value *ifFalse;
};

struct ValuePlan {
  /// The value is the same as its one input.
  struct Copy {};
  /// The value is computed as this is: itself, or what every path into a phi computes.
  struct Operation {
    const llvm::User *user;
  };

  /// A leaf has no alternative.
  std::variant<std::monostate, Copy, Operation, Choice, Induction> form;
  /// No value is among its own inputs, however indirectly.
  llvm::SmallVector<const llvm::Value *, 4> inputs;
};

/// Whether a value is sure to need no inputs, and so can do without a plan.
inline bool isLeaf(const llvm::Value &value) {
  return llvm::isa<llvm::ConstantInt, llvm::LoadInst, llvm::Argument>(value);
}
ValueFacts deriveLeaf(Core &core, const llvm::Value &value);

ValuePlan planValue(Core &core, const llvm::Value &value);
ValueFacts deriveFacts(Core &core, const llvm::Value &value, const ValuePlan &plan);

// The rules that deriveFacts applies. Those that give an expression return null if they have none.

/// Operations.cpp
Ref expressionOfOperation(Core &core, const llvm::User &user);
/// What a GEP adds to its pointer.
Ref offsetOf(Core &core, const llvm::GEPOperator &gep);
/// {a,+,s} / c as {a/c,+,s/c}, which holds if c divides s and the recurrence has not wrapped.
Ref divideRecurrence(Algebra &algebra, Ref a, const llvm::APInt &divisor, Wraps noWrap);
/// Choices.cpp
/// A phi that joins the two sides of a branch, if `isWanted(condition, fork)`.
std::optional<Choice>
asChoice(Core &core, const llvm::PHINode &phi,
         llvm::function_ref<bool(const llvm::Value &, const llvm::BasicBlock &)> isWanted);
bool mayPickAnExtreme(const llvm::Value &condition);
Ref expressionOfChoice(Core &core, const Choice &choice);
/// Widening.cpp: the extension of `value`, pushed inside its recurrences where flags allow.
Ref widen(Core &core, const llvm::Value &value, Sign sign, unsigned width);
/// An extension of {a,+,s} as {ext a,+,ext s}, if `noWrap` allows it.
Ref widenRecurrence(Algebra &algebra, Ref a, Sign sign, unsigned width, Wraps noWrap);
/// NoWrap.cpp: fills in `linear` and `noWrap`, given the expression and bounds.
void deriveNoWrap(Core &core, const llvm::User &user, ValueFacts &facts);
/// Adds to an affine recurrence's facts the ways that follow where signed and unsigned agree.
void spreadNoWrap(ValueFacts &facts, bool startsNonNegative, bool stepNonNegative);

} // namespace scevtrack::scev
