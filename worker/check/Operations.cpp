#include "worker/check/Operations.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace scevtrack::check {
namespace {

using Operands = ArrayRef<const Datum *>;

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
    return {a | b, cast<PossiblyDisjointInst>(operation).isDisjoint() && a.intersects(b)};
  case Instruction::Xor:
    return {a ^ b};
  case Instruction::LShr:
    return {a.lshr(b), operation.isExact() && b.ugt(a.countr_zero())};
  case Instruction::AShr:
    return {a.ashr(b), operation.isExact() && b.ugt(a.countr_zero())};
  default:
    Wrapped result = wrapping(operation.getOpcode(), a, b);
    return {result.bits, result.breaks(operation.hasNoUnsignedWrap(), operation.hasNoSignedWrap())};
  }
}

Datum convert(const CastInst &cast, const APInt &a, unsigned width) {
  if (const auto *truncation = dyn_cast<TruncInst>(&cast))
    return {a.trunc(width), (truncation->hasNoUnsignedWrap() && !a.isIntN(width)) ||
                                (truncation->hasNoSignedWrap() && !a.isSignedIntN(width))};
  if (isa<SExtInst>(cast))
    return {a.sext(width)};
  return {a.zextOrTrunc(width), isa<ZExtInst>(cast) && cast.hasNonNeg() && a.isNegative()};
}

Datum address(const GetElementPtrInst &gep, Operands operands, unsigned width) {
  const DataLayout &layout = gep.getDataLayout();
  bool nuw = gep.hasNoUnsignedWrap();
  bool nusw = gep.hasNoUnsignedSignedWrap();
  Datum result = *operands[0];
  APInt total(width, 0);
  auto level = gep_type_begin(gep);
  for (const Datum *operand : operands.drop_front()) {
    const APInt &index = operand->bits;
    result.poison |= (nusw && !index.isSignedIntN(width)) || (nuw && !index.isIntN(width));
    StructType *record = level.getStructTypeOrNull();
    uint64_t size = record ? layout.getStructLayout(record)->getElementOffset(index.getZExtValue())
                           : level.getSequentialElementStride(layout);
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
    return Datum{APInt(a.getBitWidth(), a.popcount())};
  case Intrinsic::ctlz:
    return Datum{APInt(a.getBitWidth(), a.countl_zero()), b.isOne() && a.isZero()};
  default:
    return Datum{APInt(a.getBitWidth(), a.countr_zero()), b.isOne() && a.isZero()};
  }
}

} // namespace

bool isOperation(const Instruction &instruction) {
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return isa<WithOverflowInst, MinMaxIntrinsic, SaturatingInst>(call) ||
           is_contained({Intrinsic::abs, Intrinsic::ctpop, Intrinsic::ctlz, Intrinsic::cttz},
                        call->getIntrinsicID());
  if (const auto *part = dyn_cast<ExtractValueInst>(&instruction))
    return isa<WithOverflowInst>(part->getAggregateOperand());
  return isa<BinaryOperator, ICmpInst, SelectInst, GetElementPtrInst, TruncInst, ZExtInst, SExtInst,
             PtrToIntInst, IntToPtrInst, BitCastInst>(instruction);
}

std::optional<Datum> operate(const Instruction &instruction, Operands operands, unsigned width) {
  if (isa<SelectInst>(instruction))
    return operands[0]->poison ? Datum::poisoned(width)
                               : *operands[operands[0]->bits.isOne() ? 1 : 2];
  if (instruction.isIntDivRem())
    return divide(cast<BinaryOperator>(instruction), *operands[0], *operands[1]);
  if (any_of(operands, [](const Datum *operand) { return operand->poison; }))
    return Datum::poisoned(width);

  const APInt &a = operands.front()->bits;
  const APInt &b = operands.back()->bits;
  if (const auto *operation = dyn_cast<BinaryOperator>(&instruction))
    return binary(*operation, a, b);
  if (const auto *test = dyn_cast<ICmpInst>(&instruction))
    return Datum{APInt(1, ICmpInst::compare(a, b, test->getPredicate())),
                 test->hasSameSign() && a.isNegative() != b.isNegative()};
  if (isa<BitCastInst>(instruction))
    return *operands[0];
  if (const auto *conversion = dyn_cast<CastInst>(&instruction))
    return convert(*conversion, a, width);
  if (const auto *gep = dyn_cast<GetElementPtrInst>(&instruction))
    return address(*gep, operands, width);
  if (const auto *part = dyn_cast<ExtractValueInst>(&instruction))
    return Datum{a.extractBits(width, part->getIndices()[0] == 0 ? 0 : a.getBitWidth() - 1)};
  return intrinsic(cast<IntrinsicInst>(instruction), a, b);
}

} // namespace scevtrack::check
