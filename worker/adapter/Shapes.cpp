#include "worker/adapter/Shapes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace scevtrack::adapter {
namespace {

constexpr unsigned deepest = 3;

/// Leaves out what changes no loop's kind: casts, and adding or indexing by constants.
const Value &essenceOf(const Value &value, const Loop &loop) {
  const Value *essence = &value;
  for (unsigned steps = 0; steps < 8; ++steps) {
    const auto *instruction = dyn_cast<Instruction>(essence);
    if (!instruction || !loop.contains(instruction))
      break;
    bool isOffset =
        (isa<GetElementPtrInst>(instruction) || instruction->getOpcode() == Instruction::Add) &&
        all_of(drop_begin(instruction->operands()),
               [](const Value *each) { return isa<Constant>(each); });
    if (!isOffset && !isa<CastInst, FreezeInst>(instruction))
      break;
    essence = instruction->getOperand(0);
  }
  return *essence;
}

std::string operatorOf(const Instruction &instruction) {
  if (const auto *test = dyn_cast<ICmpInst>(&instruction))
    return test->isEquality() ? "eq" : "lt";
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return Intrinsic::getBaseName(call->getIntrinsicID()).split('.').second.str();
  if (isa<CallBase>(instruction))
    return "call";
  return isa<GetElementPtrInst>(instruction) ? "index" : instruction.getOpcodeName();
}

std::string sketchPhi(const PHINode &phi, const Loop &loop) {
  if (phi.getParent() != loop.getHeader())
    return "phi";
  for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
    if (!loop.contains(phi.getIncomingBlock(i)))
      continue;
    const Value &next = essenceOf(*phi.getIncomingValue(i), loop);
    if (&next == &phi)
      return "i[+const]";
    if (isa<Instruction>(next))
      return "i[" + operatorOf(cast<Instruction>(next)) + ']';
  }
  return "i[inv]";
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by `deepest`.
std::string sketch(const Value &whole, const Loop &loop, unsigned depth) {
  const Value &value = essenceOf(whole, loop);
  const auto *instruction = dyn_cast<Instruction>(&value);
  if (!instruction || !loop.contains(instruction))
    return isa<ConstantData>(value) ? "const" : "inv";
  if (const auto *phi = dyn_cast<PHINode>(instruction))
    return sketchPhi(*phi, loop);
  std::string text = operatorOf(*instruction);
  const auto *call = dyn_cast<CallBase>(instruction);
  if (depth == deepest || (call && !isa<IntrinsicInst>(call)))
    return text;

  SmallVector<std::string, 3> operands;
  for (const Value *operand : call ? call->args() : instruction->operands())
    if (operands.size() < 3)
      operands.push_back(sketch(*operand, loop, depth + 1));
  // What varies comes first.
  auto rank = [](const std::string &each) {
    return std::pair(each == "const" ? 2 : each == "inv", each);
  };
  if (instruction->isCommutative() || isa<CmpInst, GetElementPtrInst>(instruction))
    sort(operands, [&](const std::string &a, const std::string &b) { return rank(a) < rank(b); });
  return text + '(' + join(operands, ", ") + ')';
}

} // namespace

std::string sketchExit(const Loop &loop, const Instruction &terminator) {
  if (isa<SwitchInst>(terminator))
    return "switch(" + sketch(*terminator.getOperand(0), loop, 1) + ')';
  return isa<CallBase>(terminator) || !terminator.getOperand(0)->getType()->isIntegerTy(1)
             ? terminator.getOpcodeName()
             : sketch(*terminator.getOperand(0), loop, 0);
}

} // namespace scevtrack::adapter
