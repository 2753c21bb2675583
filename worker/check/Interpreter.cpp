#include "worker/check/Interpreter.h"

#include "worker/check/Operations.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace scevtrack::check {
namespace {

constexpr size_t mostSteps = 20'000;

/// 0 for a type that cannot be executed.
unsigned widthOf(const Value &value, const DataLayout &layout) {
  Type *type = value.getType();
  if (type->isPointerTy())
    return layout.getPointerTypeSizeInBits(type) == layout.getIndexTypeSizeInBits(type)
               ? layout.getIndexTypeSizeInBits(type)
               : 0;
  if (const auto *checked = dyn_cast<WithOverflowInst>(&value))
    return checked->getLHS()->getType()->isIntegerTy()
               ? checked->getLHS()->getType()->getIntegerBitWidth() + 1
               : 0;
  return type->isIntegerTy() ? type->getIntegerBitWidth() : type->isVoidTy();
}

std::optional<ConstantRange> declaredRange(const Value &value) {
  if (const auto *argument = dyn_cast<Argument>(&value))
    return argument->getRange();
  if (const auto *instruction = dyn_cast<Instruction>(&value))
    if (const MDNode *metadata = instruction->getMetadata(LLVMContext::MD_range))
      return getConstantRangeFromMetadata(*metadata);
  return isa<CallBase>(value) ? cast<CallBase>(value).getRange() : std::nullopt;
}

bool mayBePoison(const Value &value) {
  if (const auto *argument = dyn_cast<Argument>(&value))
    return !argument->hasAttribute(Attribute::NoUndef);
  if (const auto *load = dyn_cast<LoadInst>(&value))
    return !load->hasMetadata(LLVMContext::MD_noundef);
  return isa<CallBase>(value) && !cast<CallBase>(value).hasRetAttr(Attribute::NoUndef);
}

} // namespace

APInt arbitrary(Random &random, unsigned width) {
  APInt small(width, random() % 4, /*isSigned=*/false, /*implicitTrunc=*/true);
  switch (random() % 8) {
  case 0:
    return small;
  case 1:
    return ~small;
  case 2:
    return APInt::getSignedMinValue(width) + small - 2;
  case 3:
    return APInt(64, random() % 40).zextOrTrunc(width);
  default:
    return APInt(64, random()).sextOrTrunc(width);
  }
}

Interpreter::Interpreter(const adapter::Subject &subject)
    : subject(subject), visits(subject.loops.size()) {
  for (auto [index, loop] : enumerate(subject.loops))
    loopIndices[loop] = index;
  for (const Argument &argument : subject.function.args())
    addSlot(argument);
  for (const BasicBlock &source : subject.function) {
    Block &block = blocks[&source];
    block.loop = subject.loopInfo.getLoopFor(&source);
    for (const Instruction &instruction : source) {
      Step step{&instruction, addSlot(instruction), {}, isOperation(instruction)};
      const auto *call = dyn_cast<CallInst>(&instruction);
      for (const Value *operand : call ? call->args() : instruction.operands())
        if (!isa<BasicBlock>(operand))
          step.operands.push_back(addSlot(*operand));
      if (!step.isOperation &&
          !isa<PHINode, AllocaInst, LoadInst, StoreInst, FreezeInst, CallInst, BranchInst,
               SwitchInst, ReturnInst, UnreachableInst>(instruction))
        unsupported = &instruction;
      // These mean more than an opaque call does.
      if (call && !step.isOperation && !isa<AssumeInst>(call) &&
          (isa<IntrinsicInst>(call) || call->getReturnedArgOperand()))
        unsupported = call;
      if (isa<PHINode>(instruction))
        block.phis.push_back(std::move(step));
      else
        block.steps.push_back(std::move(step));
    }
  }
}

unsigned Interpreter::addSlot(const Value &value) {
  auto [entry, isNew] = slots.try_emplace(&value, data.size());
  if (isNew) {
    unsigned width = widthOf(value, subject.function.getDataLayout());
    if (width == 0 ||
        (isa<Constant>(value) && !isa<ConstantInt, ConstantPointerNull, UndefValue>(value)))
      unsupported = &value;
    const auto *literal = dyn_cast<ConstantInt>(&value);
    data.push_back(
        {literal ? literal->getValue() : APInt::getZero(width), isa<PoisonValue>(value)});
    values.push_back(&value);
  }
  return entry->second;
}

std::optional<unsigned> Interpreter::slotOf(const Value &value) const {
  auto entry = slots.find(&value);
  return entry == slots.end() ? std::nullopt : std::optional(entry->second);
}

Datum Interpreter::invent(const Value &value) {
  unsigned width = data[slots.lookup(&value)].bits.getBitWidth();
  if (mayBePoison(value) && (*random)() % 24 == 0)
    return Datum::poisoned(width);
  APInt bits = arbitrary(*random, width);
  if (std::optional<ConstantRange> range = declaredRange(value); range && !range->contains(bits))
    bits = range->getLower() + bits.urem(range->getUpper() - range->getLower());
  APInt offset = (*random)() % 2 == 0 ? APInt::getZero(width) : arbitrary(*random, width).lshr(1);
  return {bits, false, bits.usub_sat(offset).getLimitedValue()};
}

const Datum &Interpreter::read(unsigned slot) {
  if (isa<UndefValue>(values[slot]) && !data[slot].poison)
    data[slot].bits = arbitrary(*random, data[slot].bits.getBitWidth());
  return data[slot];
}

unsigned Interpreter::argumentBits() const {
  unsigned bits = 0;
  for (const Datum &argument : ArrayRef(data).take_front(subject.function.arg_size()))
    bits += argument.bits.getBitWidth();
  return bits;
}

Ending Interpreter::run(Random &source, Listener &observer, std::optional<uint64_t> packed) {
  random = &source;
  listener = &observer;
  for (const Argument &argument : subject.function.args()) {
    Datum &datum = data[argument.getArgNo()] = invent(argument);
    if (packed && !declaredRange(argument)) {
      datum = {APInt(64, *packed).trunc(datum.bits.getBitWidth())};
      *packed >>= datum.bits.getBitWidth();
    }
  }

  const BasicBlock *from = nullptr;
  const BasicBlock *current = &subject.function.getEntryBlock();
  for (size_t steps = 0; steps < mostSteps;) {
    const Block &block = blocks.find(current)->second;
    if (std::optional<Ending> ending = arrive(from, *current))
      return abandon(block.loop, *ending);
    for (const Step &step : drop_end(block.steps))
      if (std::optional<Ending> ending = execute(step))
        return abandon(block.loop, *ending);
    if (isa<ReturnInst>(block.steps.back().instruction))
      return Ending::Returned;
    from = std::exchange(current, successor(block.steps.back()));
    if (!current)
      return Ending::Undefined;
    steps += block.steps.size();
  }
  return Ending::OutOfSteps;
}

Ending Interpreter::abandon(const Loop *loop, Ending ending) {
  if (ending != Ending::Undefined)
    for (const Loop *around = loop; around; around = around->getParentLoop())
      listener->abandoned(loopIndices.lookup(around), ending == Ending::Endless && around == loop);
  return ending;
}

std::optional<Ending> Interpreter::arrive(const BasicBlock *from, const BasicBlock &to) {
  const Block &block = blocks.find(&to)->second;
  for (const Loop *loop = from ? blocks.find(from)->second.loop : nullptr;
       loop && !loop->contains(block.loop); loop = loop->getParentLoop())
    listener->left(loopIndices.lookup(loop));

  SmallVector<Datum, 4> incoming;
  for (const Step &phi : block.phis)
    incoming.push_back(
        read(phi.operands[cast<PHINode>(phi.instruction)->getBasicBlockIndex(from)]));
  for (auto [phi, datum] : zip(block.phis, incoming))
    data[phi.slot] = datum;

  std::optional<Ending> ending;
  if (block.loop && block.loop->getHeader() == &to) {
    if (block.loop->contains(from)) {
      ending = noteBackedge(block);
    } else {
      visits[loopIndices.lookup(block.loop)] = {};
      listener->entering(loopIndices.lookup(block.loop));
    }
  }
  for (const Step &phi : block.phis)
    listener->computed(phi.slot);
  return ending;
}

std::optional<Ending> Interpreter::noteBackedge(const Block &header) {
  Visit &visit = visits[loopIndices.lookup(header.loop)];
  auto state = map_range(header.phis, [&](const Step &phi) { return data[phi.slot]; });
  if (++visit.backedges > 1 && equal(state, visit.remembered)) {
    bool mustProgress = subject.function.mustProgress();
    for (const Loop *loop = header.loop; loop; loop = loop->getParentLoop())
      mustProgress |= hasMustProgress(loop);
    bool isIdle = interactions == visit.interactions;
    return subject.function.willReturn() || (mustProgress && isIdle) ? Ending::Undefined
                                                                     : Ending::Endless;
  }
  if (isPowerOf2_64(visit.backedges)) {
    visit.remembered.assign(state.begin(), state.end());
    visit.interactions = interactions;
  }
  return std::nullopt;
}

std::optional<Ending> Interpreter::execute(const Step &step) {
  const Instruction &instruction = *step.instruction;
  Datum &result = data[step.slot];
  if (step.isOperation) {
    SmallVector<const Datum *, 4> operands;
    for (unsigned slot : step.operands)
      operands.push_back(&read(slot));
    std::optional<Datum> outcome = operate(instruction, operands, result.bits.getBitWidth());
    if (!outcome)
      return Ending::Undefined;
    result = std::move(*outcome);
  } else if (isa<FreezeInst>(instruction)) {
    const Datum &operand = read(step.operands[0]);
    result = operand.poison ? Datum{arbitrary(*random, result.bits.getBitWidth())} : operand;
  } else if (isa<CallInst>(instruction)) {
    if (std::optional<Ending> ending = call(step))
      return ending;
  } else if (const auto *slot = dyn_cast<AllocaInst>(&instruction)) {
    unsigned width = result.bits.getBitWidth();
    uint64_t size = slot->getAllocationSize(slot->getDataLayout()).value_or(TypeSize::getZero());
    uint64_t start = 1 + (*random)() % (maxUIntN(width) - size);
    result = {APInt(width, start), false, start, size};
  } else {
    const Datum &pointer = read(step.operands.back());
    if (pointer.poison ||
        (pointer.size && !pointer.isInBounds(instruction.getDataLayout().getTypeStoreSize(
                             getLoadStoreType(&instruction)))))
      return Ending::Undefined;
    interactions += instruction.isVolatile() || instruction.isAtomic();
    result = invent(instruction);
  }
  listener->computed(step.slot);
  return std::nullopt;
}

std::optional<Ending> Interpreter::call(const Step &step) {
  const auto &call = cast<CallInst>(*step.instruction);
  for (auto [index, slot] : enumerate(step.operands))
    if (data[slot].poison && call.paramHasAttr(index, Attribute::NoUndef))
      return Ending::Undefined;
  if (isa<AssumeInst>(call))
    return read(step.operands[0]) == Datum{APInt(1, 1)} ? std::nullopt
                                                        : std::optional(Ending::Undefined);
  interactions += !call.onlyReadsMemory();
  if (!call.willReturn() && !subject.function.willReturn() && (*random)() % 12 == 0)
    return Ending::Stalled;
  data[step.slot] = invent(call);
  return std::nullopt;
}

const BasicBlock *Interpreter::successor(const Step &terminator) {
  if (terminator.operands.empty())
    return terminator.instruction->getParent()->getSingleSuccessor();
  const Datum &condition = data[terminator.operands[0]];
  if (condition.poison || isa<UndefValue>(values[terminator.operands[0]]))
    return nullptr;
  const auto *dispatch = dyn_cast<SwitchInst>(terminator.instruction);
  if (!dispatch)
    return terminator.instruction->getSuccessor(condition.bits.isZero());
  for (const auto &option : dispatch->cases())
    if (option.getCaseValue()->getValue() == condition.bits)
      return option.getCaseSuccessor();
  return dispatch->getDefaultDest();
}

} // namespace scevtrack::check
