#include "worker/check/run/Operations.h"

#include "worker/adapter/Flags.h"

#include <llvm/ADT/bit.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace scevtrack::check {
namespace {

/// A wrapped result, and the ways in which it wrapped.
struct Wrapped {
  APInt bits;
  bool asUnsigned = false;
  bool asSigned = false;

  bool breaks(bool nuw, bool nsw) const { return (nuw && asUnsigned) || (nsw && asSigned); }
};

Wrapped wrapping(unsigned opcode, const APInt &a, const APInt &b) {
  using Checked = APInt (APInt::*)(const APInt &, bool &) const;
  auto both = [&](Checked asUnsigned, Checked asSigned) {
    Wrapped result;
    result.bits = (a.*asUnsigned)(b, result.asUnsigned);
    (void)(a.*asSigned)(b, result.asSigned);
    return result;
  };
  switch (opcode) {
  case Instruction::Add:
    return both(&APInt::uadd_ov, &APInt::sadd_ov);
  case Instruction::Sub:
    return both(&APInt::usub_ov, &APInt::ssub_ov);
  case Instruction::Mul:
    return both(&APInt::umul_ov, &APInt::smul_ov);
  default:
    return {a.shl(b), a.shl(b).lshr(b) != a, a.shl(b).ashr(b) != a};
  }
}

std::optional<Datum> divide(const BinaryOperator &operation, const Datum &a, const Datum &b) {
  unsigned opcode = operation.getOpcode();
  bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  if (b.poison || b.bits.isZero() ||
      (isSigned && b.bits.isAllOnes() && (a.poison || a.bits.isMinSignedValue())))
    return std::nullopt;
  APInt remainder = isSigned ? a.bits.srem(b.bits) : a.bits.urem(b.bits);
  if (opcode == Instruction::URem || opcode == Instruction::SRem)
    return Datum{remainder, a.poison};
  return Datum{isSigned ? a.bits.sdiv(b.bits) : a.bits.udiv(b.bits),
               a.poison || (operation.isExact() && !remainder.isZero())};
}

Datum binary(const BinaryOperator &operation, const APInt &a, const APInt &b) {
  if (operation.isShift() && b.uge(a.getBitWidth()))
    return Datum::poisoned(a.getBitWidth());
  switch (operation.getOpcode()) {
  case Instruction::And:
    return {a & b};
  case Instruction::Or:
    return {a | b, a.intersects(b) && operation.hasPoisonGeneratingFlags()};
  case Instruction::Xor:
    return {a ^ b};
  case Instruction::LShr:
    return {a.lshr(b), operation.isExact() && b.ugt(trailingZerosIn(a))};
  case Instruction::AShr:
    return {a.ashr(b), operation.isExact() && b.ugt(trailingZerosIn(a))};
  default:
    Wrapped result = wrapping(operation.getOpcode(), a, b);
    return {result.bits, result.breaks(operation.hasNoUnsignedWrap(), operation.hasNoSignedWrap())};
  }
}

Datum convert(const CastInst &cast, const APInt &a, unsigned width) {
  if (isa<TruncInst>(cast))
    return {a.trunc(width), cast.hasPoisonGeneratingFlags() &&
                                ((cast.hasNoUnsignedWrap() && !a.isIntN(width)) ||
                                 (cast.hasNoSignedWrap() && !a.isSignedIntN(width)))};
  if (isa<SExtInst>(cast))
    return {a.sext(width)};
  if (isa<IntToPtrInst>(cast) && a.isZero())
    return Datum::null(width);
  return {a.zextOrTrunc(width), a.isNegative() && cast.hasPoisonGeneratingFlags()};
}

Datum address(const GetElementPtrInst &gep, Operands operands, unsigned width) {
  const DataLayout &layout = gep.getModule()->getDataLayout();
  auto [nusw, nuw] = adapter::flagsOf(gep);
  Datum result = *operands[0];
  APInt total(width, 0);
  auto level = gep_type_begin(gep);
  for (const Datum *operand : operands.drop_front()) {
    const APInt &index = operand->bits;
    result.poison |= (nusw && !index.isSignedIntN(width)) || (nuw && !index.isIntN(width));
    StructType *record = level.getStructTypeOrNull();
    TypeSize stride = layout.getTypeAllocSize(level.getIndexedType());
    result.unknown |= stride.isScalable();
    uint64_t size =
        record && !result.unknown
            ? uint64_t{layout.getStructLayout(record)->getElementOffset(index.getZExtValue())}
            : stride.getKnownMinValue();
    Wrapped offset = wrapping(Instruction::Mul, record ? APInt(width, 1) : index.sextOrTrunc(width),
                              APInt(64, size).zextOrTrunc(width));
    Wrapped sum = wrapping(Instruction::Add, total, offset.bits);
    Wrapped next = wrapping(Instruction::Add, result.bits, offset.bits);
    result.poison |= offset.breaks(nuw, nusw) || sum.breaks(nuw, nusw) ||
                     (nuw && next.asUnsigned) ||
                     (nusw && next.asUnsigned != offset.bits.isNegative());
    total = sum.bits;
    result.bits = next.bits;
    result.poison |=
        gep.isInBounds() && !index.isZero() && !(operands[0]->isInBounds() && result.isInBounds());
    ++level;
  }
  result.poison &= !result.unknown;
  return result;
}

Datum intrinsic(const IntrinsicInst &call, const APInt &a, const APInt &b) {
  if (const auto *checked = dyn_cast<WithOverflowInst>(&call)) {
    Wrapped result = wrapping(checked->getBinaryOp(), a, b);
    return Datum{
        APInt(1, checked->isSigned() ? result.asSigned : result.asUnsigned).concat(result.bits)};
  }
  if (const auto *extreme = dyn_cast<MinMaxIntrinsic>(&call))
    return Datum{ICmpInst::compare(a, b, extreme->getPredicate()) ? a : b};
  switch (call.getIntrinsicID()) {
  case Intrinsic::abs:
    return Datum{a.abs(), b.isOne() && a.isMinSignedValue()};
  case Intrinsic::uadd_sat:
    return Datum{a.uadd_sat(b)};
  case Intrinsic::usub_sat:
    return Datum{a.usub_sat(b)};
  case Intrinsic::sadd_sat:
    return Datum{a.sadd_sat(b)};
  case Intrinsic::ssub_sat:
    return Datum{a.ssub_sat(b)};
  case Intrinsic::ctpop:
    return Datum{APInt(a.getBitWidth(), onesIn(a))};
  case Intrinsic::ctlz:
    return Datum{APInt(a.getBitWidth(), leadingZerosIn(a)), b.isOne() && a.isZero()};
  default:
    return Datum{APInt(a.getBitWidth(), trailingZerosIn(a)), b.isOne() && a.isZero()};
  }
}

} // namespace

unsigned leadingZerosIn(const APInt &a) { return a.getBitWidth() - a.getActiveBits(); }

unsigned trailingZerosIn(const APInt &a) { return leadingZerosIn(a.reverseBits()); }

unsigned onesIn(const APInt &a) {
  unsigned count = 0;
  for (uint64_t word : ArrayRef(a.getRawData(), a.getNumWords()))
    count += popcount(word);
  return count;
}

bool isOperation(const Instruction &instruction) {
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return isa<WithOverflowInst, MinMaxIntrinsic, SaturatingInst>(call) ||
           is_contained(std::array{Intrinsic::abs, Intrinsic::ctpop, Intrinsic::ctlz,
                                   Intrinsic::cttz, Intrinsic::fabs, Intrinsic::fmuladd,
                                   Intrinsic::expect, Intrinsic::threadlocal_address},
                        call->getIntrinsicID());
  if (const auto *part = dyn_cast<ExtractValueInst>(&instruction))
    return isa<WithOverflowInst>(part->getAggregateOperand());
  return isa<BinaryOperator, UnaryOperator, CmpInst, SelectInst, GetElementPtrInst, CastInst>(
             instruction) &&
         !isa<AddrSpaceCastInst>(instruction);
}

std::optional<Datum> operate(const Instruction &instruction, Operands operands, unsigned width) {
  if (isa<SelectInst>(instruction) && operands[0]->isNumber())
    return *operands[operands[0]->bits.isOne() ? 1 : 2];
  if (isa<SelectInst>(instruction))
    return operands[0]->poison ? Datum::poisoned(width) : Datum::unmodelled(width);
  if (any_of(operands, [](const Datum *operand) { return operand->unknown; }))
    return Datum::unmodelled(width);
  if (instruction.isIntDivRem())
    return divide(cast<BinaryOperator>(instruction), *operands[0], *operands[1]);
  if (any_of(operands, [](const Datum *operand) { return operand->poison; }))
    return Datum::poisoned(width);
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction);
      call ? call->getIntrinsicID() == Intrinsic::expect ||
                 call->getIntrinsicID() == Intrinsic::threadlocal_address
           : isa<BitCastInst>(instruction))
    return *operands[0];
  if (instruction.getType()->isFloatingPointTy() ||
      instruction.getOperand(0)->getType()->isFloatingPointTy())
    return operateOnFloats(instruction, operands, width);

  const APInt &a = operands.front()->bits;
  const APInt &b = operands.back()->bits;
  if (const auto *operation = dyn_cast<BinaryOperator>(&instruction))
    return binary(*operation, a, b);
  if (const auto *test = dyn_cast<ICmpInst>(&instruction))
    return Datum{APInt(1, ICmpInst::compare(a, b, test->getPredicate())),
                 a.isNegative() != b.isNegative() && test->hasPoisonGeneratingFlags()};
  if (const auto *conversion = dyn_cast<CastInst>(&instruction))
    return convert(*conversion, a, width);
  if (const auto *gep = dyn_cast<GetElementPtrInst>(&instruction))
    return address(*gep, operands, width);
  if (const auto *part = dyn_cast<ExtractValueInst>(&instruction))
    return Datum{a.extractBits(width, part->getIndices()[0] == 0 ? 0 : a.getBitWidth() - 1)};
  return intrinsic(cast<IntrinsicInst>(instruction), a, b);
}

} // namespace scevtrack::check
