// Small questions about the shape of the IR, which read no results. The caller records the value
// that it asks about; those that look further take the Inputs and record that themselves.
#pragma once

#include "worker/scev/Results.h"
#include "worker/scev/track/Inputs.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace scevtrack::scev {

/// An add, sub, mul or shl, also in the guise of `or disjoint` or of an overflow intrinsic's
/// result.
struct Arithmetic {
  unsigned opcode;
  const llvm::Value *left;
  const llvm::Value *right;
  /// Nsw and Nuw, if an overflow of that kind makes the result poison.
  Wraps flags;
};

inline std::optional<Arithmetic> asArithmetic(const llvm::Value &value) {
  using namespace llvm;
  if (const auto *operation = dyn_cast<OverflowingBinaryOperator>(&value))
    return Arithmetic{operation->getOpcode(), operation->getOperand(0), operation->getOperand(1),
                      static_cast<Wraps>((operation->hasNoSignedWrap() ? Nsw : 0) |
                                         (operation->hasNoUnsignedWrap() ? Nuw : 0))};
  if (const auto *disjoint = dyn_cast<PossiblyDisjointInst>(&value);
      disjoint && disjoint->isDisjoint())
    return Arithmetic{Instruction::Add, disjoint->getOperand(0), disjoint->getOperand(1),
                      Nsw | Nuw};
  if (const auto *part = dyn_cast<ExtractValueInst>(&value); part && part->getIndices()[0] == 0)
    if (const auto *checked = dyn_cast<WithOverflowInst>(part->getAggregateOperand()))
      return Arithmetic{checked->getBinaryOp(), checked->getLHS(), checked->getRHS(), 0};
  return std::nullopt;
}

/// The intrinsic of which `value` is the overflow flag, or null.
inline const llvm::WithOverflowInst *asOverflowFlag(const llvm::Value &value) {
  using namespace llvm;
  const auto *part = dyn_cast<ExtractValueInst>(&value);
  return part && part->getIndices()[0] == 1
             ? dyn_cast<WithOverflowInst>(part->getAggregateOperand())
             : nullptr;
}

/// The left operands with which an intrinsic does not overflow, if its right is a constant.
inline std::optional<llvm::ConstantRange> safeRangeOf(const llvm::BinaryOpIntrinsic &checked) {
  using namespace llvm;
  const auto *amount = dyn_cast<ConstantInt>(checked.getRHS());
  if (!amount)
    return std::nullopt;
  return ConstantRange::makeExactNoWrapRegion(checked.getBinaryOp(), amount->getValue(),
                                              checked.getNoWrapKind());
}

/// The ways in which a GEP's addition of its offset may not wrap.
inline Wraps flagsOf(const llvm::GEPOperator &gep) {
  return (gep.hasNoUnsignedSignedWrap() ? Nusw : 0) | (gep.hasNoUnsignedWrap() ? Nuw : 0) |
         (gep.isInBounds() ? InObject : 0);
}

/// Each use of `undef` may differ, so it can be no leaf: two leaves that are equal cancel.
inline bool isAnalysable(const llvm::Value &value) {
  return value.getType()->isIntOrPtrTy() && !llvm::isa<llvm::UndefValue>(value);
}

/// Whether the IR says outright that `value` is neither undef nor poison.
inline bool isDeclaredDefined(const llvm::Value &value) {
  using namespace llvm;
  if (const auto *argument = dyn_cast<Argument>(&value))
    return argument->hasAttribute(Attribute::NoUndef);
  if (const auto *call = dyn_cast<CallBase>(&value))
    return call->hasRetAttr(Attribute::NoUndef);
  if (const auto *load = dyn_cast<LoadInst>(&value))
    return load->hasMetadata(LLVMContext::MD_noundef);
  return isa<ConstantInt, ConstantPointerNull, GlobalObject, FreezeInst, AllocaInst>(value);
}

/// Whether execution goes on past this only if its first operand is true.
inline bool isAssumption(const llvm::Instruction &instruction) {
  using namespace llvm;
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && (isa<AssumeInst>(call) || call->getIntrinsicID() == Intrinsic::experimental_guard);
}

/// A load or a store that is neither volatile nor atomic.
inline bool isSimpleAccess(const llvm::Instruction &instruction) {
  return llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) && !instruction.isVolatile() &&
         !instruction.isAtomic();
}

/// Whether two incoming values of a phi are one value, or one operation with the same flags on the
/// same operands.
inline bool computeTheSame(Inputs &inputs, const llvm::Value &a, const llvm::Value &b) {
  using namespace llvm;
  if (&a == &b || a.getValueID() != b.getValueID() || !isa<BinaryOperator, GetElementPtrInst>(a))
    return &a == &b;
  inputs.read(a);
  inputs.read(b);
  return !cast<Instruction>(a).isIntDivRem() &&
         cast<Instruction>(a).isIdenticalTo(cast<Instruction>(&b));
}

/// Of the values that `phi` takes from the blocks that `from` accepts, one that stands for all.
template <class From>
const llvm::Value *commonIncoming(Inputs &inputs, const llvm::PHINode &phi, From from) {
  const llvm::Value *common = nullptr;
  for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
    if (!from(phi.getIncomingBlock(i)))
      continue;
    if (!common)
      common = phi.getIncomingValue(i);
    else if (!computeTheSame(inputs, *common, *phi.getIncomingValue(i)))
      return nullptr;
  }
  return common;
}

/// The value that a header phi has in iteration 0. Null if that depends on the way in.
inline const llvm::Value *startOf(const llvm::PHINode &phi, const llvm::Loop &loop) {
  const llvm::Value *start = nullptr;
  for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
    if (loop.contains(phi.getIncomingBlock(i)))
      continue;
    if (start && start != phi.getIncomingValue(i))
      return nullptr;
    start = phi.getIncomingValue(i);
  }
  return start;
}

/// What a header phi takes from every latch. Null if they differ.
inline const llvm::Value *nextOf(Inputs &inputs, const llvm::PHINode &phi, const llvm::Loop &loop) {
  return commonIncoming(inputs, phi,
                        [&](const llvm::BasicBlock *block) { return loop.contains(block); });
}

/// The operands of `a && b` or of `a || b`, also in the guise of a select.
struct Junction {
  bool isAnd;
  const llvm::Value *first;
  const llvm::Value *second;
};

inline std::optional<Junction> asJunction(const llvm::Value &condition) {
  using namespace llvm;
  if (const auto *select = dyn_cast<SelectInst>(&condition)) {
    if (const auto *arm = dyn_cast<ConstantInt>(select->getFalseValue()); arm && arm->isZero())
      return Junction{true, select->getCondition(), select->getTrueValue()};
    if (const auto *arm = dyn_cast<ConstantInt>(select->getTrueValue()); arm && arm->isOne())
      return Junction{false, select->getCondition(), select->getFalseValue()};
  } else if (const auto *binary = dyn_cast<BinaryOperator>(&condition)) {
    if (binary->getOpcode() == Instruction::And || binary->getOpcode() == Instruction::Or)
      return Junction{binary->getOpcode() == Instruction::And, binary->getOperand(0),
                      binary->getOperand(1)};
  }
  return std::nullopt;
}

/// The x of `xor x, true`, or null.
inline const llvm::Value *negatedIn(const llvm::Value &condition) {
  using namespace llvm;
  const auto *binary = dyn_cast<BinaryOperator>(&condition);
  if (!binary || binary->getOpcode() != Instruction::Xor)
    return nullptr;
  const auto *mask = dyn_cast<ConstantInt>(binary->getOperand(1));
  return mask && mask->isOne() ? binary->getOperand(0) : nullptr;
}

} // namespace scevtrack::scev
