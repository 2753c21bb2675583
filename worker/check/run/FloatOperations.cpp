// Engines count loops on floating point by running them, so it must be exact here too. Fast-math
// flags that allow another result are ignored, as the plain one is always allowed.
#include "worker/check/run/Operations.h"

#include <llvm/ADT/APSInt.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace scevtrack::check {
namespace {

constexpr RoundingMode nearest = APFloat::rmNearestTiesToEven;

APFloat calculate(const Instruction &instruction, ArrayRef<APFloat> numbers) {
  APFloat a = numbers.front();
  const APFloat &b = numbers.back();
  bool isInexact = false;
  switch (instruction.getOpcode()) {
  case Instruction::FNeg:
    return -a;
  case Instruction::FAdd:
    return a + b;
  case Instruction::FSub:
    return a - b;
  case Instruction::FMul:
    return a * b;
  case Instruction::FDiv:
    return a / b;
  case Instruction::FRem:
    a.mod(b);
    return a;
  case Instruction::Call:
    if (cast<IntrinsicInst>(instruction).getIntrinsicID() == Intrinsic::fabs)
      return abs(a);
    a.fusedMultiplyAdd(numbers[1], b, nearest);
    return a;
  default:
    a.convert(instruction.getType()->getFltSemantics(), nearest, &isInexact);
    return a;
  }
}

} // namespace

Datum operateOnFloats(const Instruction &instruction, Operands operands, unsigned width) {
  if (isa<SIToFPInst, UIToFPInst>(instruction)) {
    bool isSigned = isa<SIToFPInst>(instruction);
    APFloat number(instruction.getType()->getFltSemantics());
    number.convertFromAPInt(operands[0]->bits, isSigned, nearest);
    return {number.bitcastToAPInt(),
            !isSigned && operands[0]->bits.isNegative() && instruction.hasPoisonGeneratingFlags()};
  }
  SmallVector<APFloat, 4> numbers;
  for (const Datum *operand : operands)
    numbers.emplace_back(instruction.getOperand(0)->getType()->getFltSemantics(), operand->bits);
  if (isa<FPToSIInst, FPToUIInst>(instruction)) {
    APSInt whole(width, isa<FPToUIInst>(instruction));
    bool isExact = false;
    bool fits =
        numbers[0].convertToInteger(whole, APFloat::rmTowardZero, &isExact) != APFloat::opInvalidOp;
    return {whole, !fits};
  }

  Datum result;
  if (const auto *test = dyn_cast<FCmpInst>(&instruction))
    result.bits = APInt(1, FCmpInst::compare(numbers[0], numbers[1], test->getPredicate()));
  else
    result.bits = numbers.emplace_back(calculate(instruction, numbers)).bitcastToAPInt();
  result.poison = isa<FPMathOperator>(instruction) && any_of(numbers, [&](const APFloat &number) {
                    return (instruction.hasNoNaNs() && number.isNaN()) ||
                           (instruction.hasNoInfs() && number.isInfinity());
                  });
  return result;
}

} // namespace scevtrack::check
