#include "worker/check/run/Program.h"

#include "worker/check/run/Operations.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace scevtrack::check {
namespace {

/// Whether it is the only look at one part of an aggregate that a load or a call has given.
bool isFreePart(const Instruction &instruction) {
  const auto *part = dyn_cast<ExtractValueInst>(&instruction);
  const Value *whole = part ? part->getAggregateOperand() : nullptr;
  return whole && isa<CallBase, LandingPadInst>(whole) && !isa<IntrinsicInst>(whole) &&
         none_of(whole->users(), [&](const User *user) {
           return user != part && isa<ExtractValueInst>(user) &&
                  cast<ExtractValueInst>(user)->getIndices() == part->getIndices();
         });
}

bool alwaysMatters(const Instruction &instruction) {
  return instruction.getType()->isIntOrPtrTy() || instruction.isTerminator() ||
         instruction.mayReadOrWriteMemory() || instruction.mayHaveSideEffects() ||
         instruction.isIntDivRem();
}

} // namespace

Program::Program(const adapter::Subject &subject)
    : subject(subject), layout(subject.function.getParent()->getDataLayout()) {
  for (unsigned index = 0; index < subject.loops.size(); ++index)
    loopIndices[subject.loops[index]] = index;
  for (const Argument &argument : subject.function.args())
    addSlot(argument);
  for (const BasicBlock *source : ReversePostOrderTraversal<const Function *>(&subject.function)) {
    blockIndices[source] = blocks.size();
    blocks.push_back({source, {}, {}, {}, subject.loopInfo.getLoopFor(source)});
    for (const Instruction &instruction : *source)
      if (alwaysMatters(instruction))
        addSlot(instruction);
  }
  // This adds the slots of operands as it goes.
  for (unsigned slot = 0; slot < slots.size(); ++slot)
    prepare(slot);

  for (Block &block : blocks) {
    for (const Instruction &instruction : *block.source)
      if (std::optional<unsigned> slot = slotOf(instruction))
        isa<PHINode>(instruction) ? block.phis.push_back(*slot) : block.steps.push_back(*slot);
    for (const BasicBlock *next : successors(block.source))
      block.successors.push_back(indexOf(*next));
    if (isa<InvokeInst>(block.source->getTerminator())) {
      const Value &flag = *PoisonValue::get(Type::getInt1Ty(subject.function.getContext()));
      slots[block.steps.back()].unwinds = slots.size();
      slots.push_back({block.source, Action::Invent, {}, Domain(flag, 1, layout)});
      initial.push_back({APInt(1, 0)});
    }
  }
}

std::optional<unsigned> Program::slotOf(const Value &value) const {
  auto entry = slotIndices.find(&value);
  return entry == slotIndices.end() ? std::nullopt : std::optional(entry->second);
}

unsigned Program::widthOf(const Value &value) const {
  Type *type = value.getType();
  if (type->isPointerTy())
    return layout.getPointerTypeSizeInBits(type) == layout.getIndexTypeSizeInBits(type)
               ? layout.getIndexTypeSizeInBits(type)
               : 0;
  if (const auto *checked = dyn_cast<WithOverflowInst>(&value))
    return checked->getLHS()->getType()->isIntegerTy()
               ? checked->getLHS()->getType()->getIntegerBitWidth() + 1
               : 0;
  return type->isIntegerTy() || type->isFloatingPointTy() ? type->getScalarSizeInBits() : 0;
}

unsigned Program::addSlot(const Value &value) {
  auto [entry, isNew] = slotIndices.try_emplace(&value, slots.size());
  if (isNew) {
    slots.push_back({&value, Action::Skip, {}, std::nullopt});
    initial.push_back(Datum::unmodelled(std::max(widthOf(value), 1U)));
  }
  return entry->second;
}

Program::Action Program::actionOf(const Instruction &instruction) const {
  bool isModelled = widthOf(instruction) != 0;
  if (isa<PHINode>(instruction))
    return Action::Phi;
  if (instruction.isTerminator())
    return Action::Terminate;
  if (isOperation(instruction))
    return isModelled ? Action::Operate : Action::Skip;
  if (isa<CallBase>(instruction))
    return Action::Call;
  if (instruction.mayReadOrWriteMemory())
    return Action::Access;
  if (!isModelled)
    return Action::Skip;
  return isa<FreezeInst>(instruction)   ? Action::Freeze
         : isa<AllocaInst>(instruction) ? Action::Allocate
         : isFreePart(instruction)      ? Action::Invent
                                        : Action::Skip;
}

void Program::prepare(unsigned slot) {
  const Value &value = *slots[slot].value;
  const auto *instruction = dyn_cast<Instruction>(&value);
  unsigned width = widthOf(value);
  Action action = instruction                                     ? actionOf(*instruction)
                  : width == 0 || !isa<Argument, Constant>(value) ? Action::Skip
                  : isa<Argument>(value)                          ? Action::Invent
                                                                  : Action::Constant;
  if (action == Action::Constant)
    initial[slot] = datumOf(cast<Constant>(value));
  if (width != 0 && action != Action::Phi && action != Action::Operate &&
      (action != Action::Constant || isa<UndefValue>(value)))
    slots[slot].domain.emplace(value, width, layout);

  SmallVector<const Value *, 4> operands;
  if (const auto *call = dyn_cast<CallBase>(&value))
    for (const Use &operand : call->data_ops())
      operands.push_back(operand);
  else if (const Value *pointer = getLoadStorePointerOperand(&value))
    operands.push_back(pointer);
  else if (instruction && action != Action::Skip && action != Action::Invent)
    copy_if(instruction->operand_values(), std::back_inserter(operands),
            [](const Value *operand) { return !isa<BasicBlock>(operand); });
  slots[slot].action = action;
  for (const Value *operand : operands) {
    unsigned own = addSlot(*operand);
    slots[slot].operands.push_back(own);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): one level, from an integer to its pointer.
Datum Program::datumOf(const Constant &constant) const {
  unsigned width = std::max(widthOf(constant), 1U);
  if (widthOf(constant) == 0)
    return Datum::unmodelled(width);
  if (const auto *literal = dyn_cast<ConstantInt>(&constant))
    return {literal->getValue()};
  if (const auto *number = dyn_cast<ConstantFP>(&constant))
    return {number->getValueAPF().bitcastToAPInt()};
  if (isa<PoisonValue>(constant))
    return Datum::poisoned(width);
  if (isa<ConstantPointerNull>(constant))
    return Datum::null(width);
  if (const auto *address = dyn_cast<PtrToIntOperator>(&constant)) {
    Datum pointer = datumOf(*cast<Constant>(address->getPointerOperand()));
    return {pointer.bits.zextOrTrunc(width), pointer.poison, pointer.unknown};
  }
  if (!constant.getType()->isPointerTy() || width < 32)
    return Datum::unmodelled(width);

  APInt offset(width, 0);
  const auto *global = dyn_cast<GlobalObject>(
      constant.stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true));
  if (!global)
    return Datum::unmodelled(width);
  // They lie far apart, and away from the addresses that are invented.
  uint64_t start =
      addresses.try_emplace(global, uint64_t{addresses.size() + 1} << std::min(width / 2, 32U))
          .first->second |
      uint64_t{1} << (std::min(width, 64U) - 2);
  Datum pointer{offset + start, false, false, start};
  if (const auto *variable = dyn_cast<GlobalVariable>(global);
      variable && variable->hasInitializer() && !variable->isInterposable()) {
    pointer.size = layout.getTypeAllocSize(variable->getValueType());
    pointer.contents =
        variable->isConstant() && variable->hasDefinitiveInitializer() ? variable : nullptr;
  }
  return pointer;
}

} // namespace scevtrack::check
