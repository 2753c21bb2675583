// char buffer[12]; for (i = 0; ...; ++i) buffer[i] = 0;
//
// A load or a store outside the object that its pointer is based on is undefined behaviour. So an
// access that every iteration makes, a constant step further each time, bounds the loop.
#include "worker/scev/counts/rules/Rules.h"
#include "worker/scev/values/Syntax.h"

#include <llvm/IR/GlobalVariable.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// 0 if it is not known. The linker may put a larger object behind a global that is not final.
uint64_t sizeOf(const Value &object, const DataLayout &layout) {
  std::optional<TypeSize> size;
  if (const auto *slot = dyn_cast<AllocaInst>(&object))
    size = slot->getAllocationSize(layout);
  else if (const auto *global = dyn_cast<GlobalVariable>(&object);
           global && global->hasInitializer() && !global->isInterposable())
    size = layout.getTypeAllocSize(global->getValueType());
  return size && size->isFixed() ? size->getFixedValue() : 0;
}

/// How often an access can run, or none.
std::optional<uint64_t> mostRuns(CountedLoop &counted, Scope &scope, const Instruction &access) {
  Core &core = counted.core;
  Algebra &algebra = core.algebra;
  const Value &pointer = *getLoadStorePointerOperand(&access);
  if (!isa<Instruction>(pointer))
    return std::nullopt;
  Ref address = core.factsOf(pointer).expr;
  if (!address->hasRecurrence())
    return std::nullopt;
  Ref base = baseOf(address);
  uint64_t size = sizeOf(base->value(), core.layout);
  TypeSize length = core.layout.getTypeStoreSize(getLoadStoreType(&access));
  unsigned width = address->width();
  if (size == 0 || !length.isFixed() || length.isZero() || length > size || width < 3 ||
      !isUIntN(std::min(width, 64U) - 2, size))
    return std::nullopt;
  uint64_t lastOffset = size - length;

  // An index that may wrap in a narrow type must cover the numbers outside the object on its way.
  auto [offset, constant] = algebra.split(algebra.subtract(address, base));
  APInt scale(width, 1);
  Ref index = offset;
  if (offset->is(Kind::Mul) && offset->operands().size() == 2 && offset->operand(0)->constant()) {
    scale = *offset->operand(0)->constant();
    index = offset->operand(1);
  }
  Ref line = index->isExtension() ? index->operand(0) : algebra.add(offset, constant);
  const APInt *step =
      line->isAffine() && line->loop() == &counted.loop ? line->step()->constant() : nullptr;
  if (!step || step->abs().getActiveBits() > 62)
    return std::nullopt;
  uint64_t stride = step->abs().getZExtValue();
  if (index->isExtension()) {
    if (scale.getActiveBits() + line->width() >= width)
      return std::nullopt;
    lastOffset /= scale.getLimitedValue();
    if (!isUIntN(line->width(), lastOffset + stride))
      return std::nullopt;
    return lastOffset / stride + 1;
  }

  ConstantRange starts = scope.range(line->start(), Sign::Unsigned);
  uint64_t room = step->isNegative()
                      ? starts.getUnsignedMax().getLimitedValue(lastOffset)
                      : lastOffset - starts.getUnsignedMin().getLimitedValue(lastOffset);
  return room / stride + 1;
}

} // namespace

Ref boundByObjects(CountedLoop &counted, Scope &scope, ArrayRef<const BasicBlock *> spine) {
  Core &core = counted.core;
  std::optional<uint64_t> least;
  // While this holds, an iteration that starts gets here, so the last one that can is not whole.
  bool isSure = true;
  for (const BasicBlock *block : spine) {
    core.inputs.readAccesses(*block);
    for (const Instruction &access : *block) {
      if (isSure && (isa<CallBase>(access) || access.isVolatile())) {
        core.inputs.read(access);
        isSure = access.willReturn() && !access.mayThrow();
      }
      if (!isSimpleAccess(access))
        continue;
      core.inputs.read(access);
      if (std::optional<uint64_t> runs = mostRuns(counted, scope, access))
        least = std::min(least.value_or(*runs), *runs - isSure);
    }
    isSure = isSure && block->getSingleSuccessor();
  }
  if (least)
    core.inputs.readEffects(counted.loop);
  return least ? core.algebra.constant(APInt(64, *least)) : nullptr;
}

} // namespace scevtrack::scev
