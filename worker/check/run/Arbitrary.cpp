#include "worker/check/run/Arbitrary.h"

#include "worker/adapter/Flags.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace scevtrack::check {

APInt arbitrary(Random &random, unsigned width) {
  APInt small = bitsOf(width, random.below(4));
  switch (random.below(8)) {
  case 0:
    return small;
  case 1:
    return ~small;
  case 2:
    return APInt::getSignedMinValue(width) + small - 2;
  case 3:
    return bitsOf(width, random.below(40));
  case 4:
    return width > 8 ? APInt::getOneBitSet(width, random.below(width)) + small - 2
                     : bitsOf(width, random.next());
  default:
    return bitsOf(width, random.next());
  }
}

Domain::Domain(const Value &value, unsigned width, const DataLayout &layout)
    : type(value.getType()), width(width) {
  const auto *argument = dyn_cast<Argument>(&value);
  const auto *call = dyn_cast<CallBase>(&value);
  const auto *load = dyn_cast<LoadInst>(&value);
  mayBePoison = argument ? !argument->hasAttribute(Attribute::NoUndef)
                : call   ? !call->hasRetAttr(Attribute::NoUndef)
                         : load && !load->hasMetadata(LLVMContext::MD_noundef);

  if (const MDNode *pairs =
          call || load ? cast<Instruction>(value).getMetadata(LLVMContext::MD_range) : nullptr)
    for (unsigned i = 0; i < pairs->getNumOperands(); i += 2)
      ranges.emplace_back(mdconst::extract<ConstantInt>(pairs->getOperand(i))->getValue(),
                          mdconst::extract<ConstantInt>(pairs->getOperand(i + 1))->getValue());
  if (std::optional<ConstantRange> range = argument ? adapter::rangeAttributeOf(*argument)
                                           : call   ? adapter::rangeAttributeOf(*call)
                                                    : std::nullopt) {
    if (ranges.empty())
      ranges.push_back(*range);
    for (ConstantRange &part : ranges)
      part = part.exactIntersectWith(*range).value_or(ConstantRange::getEmpty(width));
  }

  if (type->isPointerTy()) {
    bool mayBeFreed = false;
    dereferenceable = value.getPointerDereferenceableBytes(layout, mayBeNull, mayBeFreed);
    mayBeNull = (mayBeNull || dereferenceable == 0) && !(argument && argument->hasNonNullAttr()) &&
                !(call && call->isReturnNonNull()) &&
                !(load && load->hasMetadata(LLVMContext::MD_nonnull));
    alignment = value.getPointerAlignment(layout).value();
  }
}

APInt Domain::drawFloat(Random &random) const {
  constexpr std::array numbers{0.0, 0.0, 1.0, 1.0, -1.0, 0.5, 2.0, 3.0, -2.5, 0.001, 7.0, 100.0};
  APFloat number(numbers[random.below(numbers.size())]);
  bool isInexact = false;
  number.convert(type->getFltSemantics(), APFloat::rmNearestTiesToEven, &isInexact);
  return number.bitcastToAPInt();
}

Datum Domain::draw(Random &random, bool isTame) const {
  if (!isTame && mayBePoison && random.below(24) == 0)
    return Datum::poisoned(width);
  if (type->isFloatingPointTy())
    return {drawFloat(random)};
  if (type->isPointerTy() && width >= 32 && (isTame || random.chance(50)))
    return admit(random.chance(8) ? APInt::getZero(width)
                                  : bitsOf(width, (uint64_t{1} << 28) + 64 * random.below(4)));
  if (isTame && random.chance(90))
    return admit(bitsOf(width, random.chance(25) ? 0 : 1 + random.below(6)));
  Datum datum = admit(arbitrary(random, width));
  if (type->isPointerTy() && !datum.size) {
    APInt offset = random.chance(50) ? APInt::getZero(width) : arbitrary(random, width).lshr(1);
    if (!offset.uadd_sat(bitsOf(width, dereferenceable)).isNegative())
      datum.object = datum.bits.usub_sat(offset).getLimitedValue();
  }
  return datum;
}

Datum Domain::admit(APInt wanted) const {
  if (!type->isPointerTy()) {
    if (ranges.empty() ||
        any_of(ranges, [&](const ConstantRange &part) { return part.contains(wanted); }))
      return {wanted};
    const ConstantRange &part = ranges[wanted.getLoBits(8).getZExtValue() % ranges.size()];
    return part.isEmptySet()
               ? Datum::poisoned(width)
               : Datum{part.getLower() + wanted.urem(part.getUpper() - part.getLower())};
  }
  APInt aligned = -bitsOf(width, alignment);
  wanted = APIntOps::umin(wanted, ~bitsOf(width, dereferenceable)) & aligned;
  if (wanted.isZero() && mayBeNull)
    return Datum::null(width);
  if (wanted.isZero())
    wanted = -aligned;
  // Its object has room on both sides, but does not hold null.
  uint64_t address = wanted.getLimitedValue();
  return {wanted, false, false, address - std::min<uint64_t>(address / 2, 1 << 24)};
}

} // namespace scevtrack::check
