// Memory and calls.
#include "worker/check/run/Interpreter.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace scevtrack::check {

void Interpreter::allocate(unsigned slot) {
  const auto &source = cast<AllocaInst>(*program.slots[slot].value);
  unsigned width = std::min(data[slot].bits.getBitWidth(), 64U);
  std::optional<TypeSize> bytes = source.getAllocationSize(program.layout);
  std::optional<uint64_t> size;
  if (bytes && !bytes->isScalable() && isUIntN(width - 1, bytes->getFixedValue()))
    size = bytes->getFixedValue();
  // Anywhere but at null and at the very end.
  uint64_t alignment = source.getAlign().value();
  uint64_t places = (maxUIntN(width) - size.value_or(maxUIntN(width - 1))) / alignment;
  uint64_t start = (1 + randomFor(slot).below(std::max<uint64_t>(places, 1))) * alignment;
  data[slot] = {bitsOf(data[slot].bits.getBitWidth(), start), false, places == 0, start, size};
}

Interpreter::GoesOn Interpreter::access(unsigned slot) {
  const Slot &step = program.slots[slot];
  const auto &instruction = cast<Instruction>(*step.value);
  interactions += instruction.isVolatile() || instruction.isAtomic();
  if (!isa<LoadInst, StoreInst>(instruction)) {
    invent(slot);
    return true;
  }

  const Datum &pointer = read(step.operands[0]);
  auto *mutableInstruction = const_cast<Instruction *>(&instruction);
  Type *type = getLoadStoreType(mutableInstruction);
  uint64_t bytes = program.layout.getTypeStoreSize(type).getKnownMinValue();
  // The tiny addresses of generated functions would seldom be aligned.
  bool isAligned =
      pointer.bits.getBitWidth() < 32 || llvm::isAligned(getLoadStoreAlignment(mutableInstruction),
                                                         pointer.bits.getLoBits(32).getZExtValue());
  if (pointer.poison ||
      (!pointer.unknown && (!isAligned || (pointer.size && !pointer.isInBounds(bytes)) ||
                            (pointer.contents && isa<StoreInst>(instruction)))))
    return end(Ending::Undefined, step.operands[0]);
  if (!step.domain)
    return true;

  if (pointer.unknown) {
    data[slot] = program.initial[slot];
  } else if (pointer.contents) {
    const Constant *loaded =
        ConstantFoldLoadFromConst(const_cast<Constant *>(pointer.contents->getInitializer()), type,
                                  pointer.bits - pointer.object, program.layout);
    data[slot] = loaded ? program.datumOf(*loaded) : program.initial[slot];
    // What the metadata rules out is poison.
    if (data[slot].isNumber() && type->isIntegerTy() &&
        step.domain->admit(data[slot].bits) != data[slot])
      return end(Ending::Undefined, step.operands[0]);
  } else {
    invent(slot);
  }
  return true;
}

Interpreter::GoesOn Interpreter::assume(const Slot &step) {
  if (!requireNumber(step.operands[0]))
    return false;
  if (data[step.operands[0]].bits.isZero())
    return end(Ending::Undefined, step.operands[0]);
  for (const CallBase::BundleOpInfo &bundle : cast<CallBase>(step.value)->bundle_op_infos()) {
    ArrayRef<unsigned> operands =
        ArrayRef(step.operands).slice(bundle.Begin, bundle.End - bundle.Begin);
    StringRef tag = bundle.Tag->getKey();
    if (tag == "ignore" || tag == "cold" || tag == "separate_storage")
      continue;
    if (!all_of(operands, [&](unsigned operand) { return requireNumber(operand); }))
      return false;
    if (tag == "align" ? operands.size() != 2 : tag != "nonnull" && tag != "noundef")
      return end(Ending::Unmodelled, step.operands[0]);
    const APInt &address = data[operands[0]].bits;
    if (tag == "align"
            ? address.urem(std::max<uint64_t>(data[operands[1]].bits.getLimitedValue(), 1)) != 0
            : tag == "nonnull" && address.isZero())
      return end(Ending::Undefined, operands[0]);
  }
  return true;
}

Interpreter::GoesOn Interpreter::passArguments(const Slot &step) {
  const auto &call = cast<CallBase>(*step.value);
  for (unsigned index = 0; index < call.arg_size(); ++index) {
    const Datum &argument = data[step.operands[index]];
    bool isNull = argument.size == 0 && argument.isNumber() && argument.bits.isZero();
    if ((argument.poison || (isNull && call.paramHasAttr(index, Attribute::NonNull))) &&
        call.paramHasAttr(index, Attribute::NoUndef))
      return end(Ending::Undefined, step.operands[index]);
  }
  interactions += !call.onlyReadsMemory() && (!isa<IntrinsicInst>(call) || call.isVolatile() ||
                                              call.getIntrinsicID() == Intrinsic::sideeffect);
  return true;
}

/// A call whose meaning LLVM knows, such as `llvm.bswap` or `sqrt`. An engine may have folded it
/// too.
Datum Interpreter::fold(const Slot &step, unsigned width) const {
  const auto &call = cast<CallBase>(*step.value);
  SmallVector<Constant *, 4> arguments;
  for (unsigned index = 0; index < call.arg_size(); ++index) {
    const Datum &datum = data[step.operands[index]];
    Type *type = call.getArgOperand(index)->getType();
    if (!datum.isNumber() || type->isPointerTy())
      return Datum::unmodelled(width);
    arguments.push_back(type->isIntegerTy()
                            ? ConstantInt::get(type, datum.bits)
                            : ConstantFP::get(type, APFloat(type->getFltSemantics(), datum.bits)));
  }
  const Constant *result =
      ConstantFoldCall(&call, call.getCalledFunction(), arguments, &program.subject.libraries);
  return result ? program.datumOf(*result) : Datum::unmodelled(width);
}

Interpreter::GoesOn Interpreter::call(unsigned slot) {
  const Slot &step = program.slots[slot];
  const auto &call = cast<CallBase>(*step.value);
  const Function &caller = program.subject.function;
  if (isa<AssumeInst>(call))
    return assume(step);
  if (!passArguments(step))
    return false;
  if (call.getIntrinsicID() == Intrinsic::experimental_guard)
    return requireNumber(step.operands[0]) &&
           (data[step.operands[0]].bits.isOne() || end(Ending::Stalled));

  bool mayStall = (!call.willReturn() && !caller.willReturn()) ||
                  (isa<CallInst>(call) && call.mayThrow() && !caller.doesNotThrow());
  if (call.doesNotReturn())
    return end(mayStall ? Ending::Stalled : Ending::Undefined, slot);
  if (mayStall && (goal ? trail.leftGoal : Random(randomFor(slot).next()).below(12) == 0))
    return end(Ending::Stalled);

  const Function *callee = call.getCalledFunction();
  if (const Value *returned = call.getReturnedArgOperand();
      returned && returned->getType() == call.getType())
    data[slot] = data[program.slotOf(*returned).value_or(slot)];
  else if (step.domain && callee && canConstantFoldCallTo(&call, callee))
    data[slot] = fold(step, data[slot].bits.getBitWidth());
  else if (!isa<IntrinsicInst>(call))
    invent(slot);
  return true;
}

} // namespace scevtrack::check
