#include "worker/scev/counts/Unfolding.h"

#include "worker/scev/values/Syntax.h"
#include "worker/scev/values/Values.h"

using namespace llvm;

namespace scevtrack::scev {

const PHINode *asHeaderPhi(const Exit &exit, Ref a) {
  if (a->is(Kind::PtrToInt))
    a = a->operand(0);
  return a->is(Kind::Opaque) && a->place() == &exit.counted.header ? dyn_cast<PHINode>(&a->value())
                                                                   : nullptr;
}

void collectHeaderPhis(const Exit &exit, Ref a, SmallVectorImpl<Ref> &phis) {
  if (asHeaderPhi(exit, a)) {
    if (!is_contained(phis, a))
      phis.push_back(a);
  } else if (!exit.isInvariant(a)) {
    for (Ref operand : a->operands())
      collectHeaderPhis(exit, operand, phis);
  }
}

Ref Unfolder::unfold(Ref a) {
  return algebra.rewrite(a, [&](Ref part) -> std::optional<Ref> {
    if (exit.isInvariant(part) || part->loop() == &exit.counted.loop)
      return part;
    if (const PHINode *phi = asHeaderPhi(exit, part))
      return phi->getType()->isIntegerTy() || core.hasPlainAddresses(*phi->getType()) ? part
                                                                                      : nullptr;
    if (part->loop())
      return nullptr;
    if (part->is(Kind::UDiv))
      return ofQuotient(part);
    Ref leaf = part->is(Kind::PtrToInt) ? part->operand(0) : part;
    if (!leaf->is(Kind::Opaque))
      return std::nullopt;
    if (budget == 0)
      return nullptr;
    --budget;
    return ofInstruction(cast<Instruction>(leaf->value()));
  });
}

Ref Unfolder::unfold(const Value &value, const BasicBlock &place) {
  if (!isAnalysable(value) ||
      (value.getType()->isPointerTy() && !core.hasPlainAddresses(*value.getType())))
    return nullptr;
  Ref a = algebra.address(core.factsOf(value).expr);
  return unfold(exit.isInvariant(a) ? a : exit.scope.afterLoops(a, place));
}

Ref Unfolder::ofQuotient(Ref a) {
  Ref dividend = unfold(a->operand(0));
  Ref divisor = dividend ? unfold(a->operand(1)) : nullptr;
  if (!divisor)
    return nullptr;
  divisor = algebra.extreme(Kind::UMax, {divisor, algebra.constant(a->width(), 1)});
  // C divides a narrow number in a wider type.
  if (const APInt *value = divisor->constant(); value && dividend->is(Kind::ZExt))
    if (Ref narrow = dividend->operand(0); value->isIntN(narrow->width()))
      return algebra.extend(algebra.divide(narrow, value->trunc(narrow->width())), Sign::Unsigned,
                            a->width());
  return algebra.divide(dividend, divisor);
}

Ref Unfolder::ofInstruction(const Instruction &instruction) {
  const BasicBlock &place = *instruction.getParent();
  if (core.places.of(place).loop != &exit.counted.loop)
    return nullptr;
  if (const auto *operation = dyn_cast<BinaryOperator>(&instruction))
    return ofBinary(*operation);
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return ofIntrinsic(*call);
  if (const auto *phi = dyn_cast<PHINode>(&instruction))
    return ofMerge(*phi);
  if (const auto *select = dyn_cast<SelectInst>(&instruction)) {
    Ref ifTrue = unfold(*select->getTrueValue(), place);
    Ref ifFalse = ifTrue ? unfold(*select->getFalseValue(), place) : nullptr;
    return ifFalse ? choose(*select->getCondition(), place, ifTrue, ifFalse) : nullptr;
  }
  if (isa<ICmpInst>(instruction) || asOverflowFlag(instruction))
    return choose(instruction, place, algebra.constant(1, 1), algebra.constant(1, 0));
  return nullptr;
}

Ref Unfolder::ofBinary(const BinaryOperator &operation) {
  Ref a = unfold(*operation.getOperand(0), *operation.getParent());
  Ref b = a ? unfold(*operation.getOperand(1), *operation.getParent()) : nullptr;
  if (!b)
    return nullptr;
  if (std::optional<Arithmetic> sum = asArithmetic(*operation.getOperand(0));
      sum && sum->opcode != Instruction::Shl && (sum->flags & Nsw))
    exactDividends.push_back(a);
  bool hasPlainDivisor = b->constant() && b->constant()->isStrictlyPositive();
  switch (operation.getOpcode()) {
  case Instruction::And:
    return algebra.bitwise(Kind::And, {a, b});
  case Instruction::Or:
    return algebra.bitwise(Kind::Or, {a, b});
  case Instruction::Xor:
    return algebra.bitwise(Kind::Xor, {a, b});
  case Instruction::Shl:
    return algebra.multiply(a, algebra.bitwise(Kind::Pow2, b));
  case Instruction::LShr:
    return algebra.bitwise(Kind::LShr, {a, b});
  case Instruction::AShr:
    return algebra.bitwise(Kind::AShr, {a, b});
  case Instruction::SDiv:
    return hasPlainDivisor ? algebra.bitwise(Kind::SDiv, {a, b}) : nullptr;
  case Instruction::SRem:
    return hasPlainDivisor
               ? algebra.subtract(a, algebra.multiply(b, algebra.bitwise(Kind::SDiv, {a, b})))
               : nullptr;
  default:
    return nullptr;
  }
}

Ref Unfolder::ofIntrinsic(const IntrinsicInst &call) {
  Intrinsic::ID id = call.getIntrinsicID();
  const auto *saturating = dyn_cast<SaturatingInst>(&call);
  const auto *amount = saturating ? dyn_cast<ConstantInt>(saturating->getRHS()) : nullptr;
  if (id != Intrinsic::ctpop && id != Intrinsic::ctlz && id != Intrinsic::cttz && !amount)
    return nullptr;
  Ref a = unfold(*call.getArgOperand(0), *call.getParent());
  if (!a || (saturating && !saturating->isSigned()))
    return nullptr;
  if (!saturating)
    return algebra.bitwise(id == Intrinsic::ctpop  ? Kind::Ctpop
                           : id == Intrinsic::ctlz ? Kind::Ctlz
                                                   : Kind::Cttz,
                           a);
  std::optional<ConstantRange> safe = safeRangeOf(*saturating);
  if (!safe)
    return nullptr;
  bool adds = saturating->getBinaryOp() == Instruction::Add;
  APInt top = APInt::getSignedMaxValue(a->width());
  return chooseInRange(a, *safe, algebra.add(a, adds ? amount->getValue() : -amount->getValue()),
                       algebra.constant(adds != amount->isNegative() ? top : ~top));
}

Ref Unfolder::ofMerge(const PHINode &phi) {
  SmallVector<Ref, 4> values;
  for (auto [incoming, from] : zip(phi.incoming_values(), phi.blocks()))
    if (values.size() == 8 || !core.dominators.isReachableFromEntry(from) ||
        !values.emplace_back(unfold(*incoming, *phi.getParent())))
      return nullptr;
  if (all_equal(values))
    return values[0];
  const BasicBlock *fork = nullptr;
  std::optional<Choice> choice = asChoice(core, phi, [&](const Value &, const BasicBlock &block) {
    fork = &block;
    return core.places.of(block).loop == &exit.counted.loop;
  });
  if (!choice)
    return nullptr;
  bool isFirst = choice->ifTrue == phi.getIncomingValue(0);
  return choose(*choice->condition, *fork, values[isFirst ? 0 : 1], values[isFirst ? 1 : 0]);
}

Ref Unfolder::chooseInRange(Ref subject, const ConstantRange &range, Ref inside, Ref outside) {
  Predicate predicate{};
  APInt limit;
  APInt offset;
  range.getEquivalentICmp(predicate, limit, offset);
  return algebra.select(predicate, algebra.add(subject, offset), algebra.constant(limit), inside,
                        outside);
}

Ref Unfolder::choose(const Value &condition, const BasicBlock &place, Ref ifTrue, Ref ifFalse) {
  core.inputs.read(condition);
  if (const WithOverflowInst *checked = asOverflowFlag(condition)) {
    Ref a = unfold(*checked->getLHS(), place);
    Ref b = a ? unfold(*checked->getRHS(), place) : nullptr;
    if (std::optional<ConstantRange> safe = b ? safeRangeOf(*checked) : std::nullopt)
      return chooseInRange(a, *safe, ifFalse, ifTrue);
    if (!b || checked->isSigned() || checked->getBinaryOp() == Instruction::Mul)
      return nullptr;
    return checked->getBinaryOp() == Instruction::Add
               ? algebra.select(CmpInst::ICMP_UGT, a, algebra.complement(b), ifTrue, ifFalse)
               : algebra.select(CmpInst::ICMP_ULT, a, b, ifTrue, ifFalse);
  }
  const auto *test = dyn_cast<ICmpInst>(&condition);
  Ref x = unfold(test ? *test->getOperand(0) : condition, place);
  Ref y = !x ? nullptr : test ? unfold(*test->getOperand(1), place) : algebra.constant(1, 1);
  if (!y)
    return nullptr;
  Predicate predicate = test ? test->getPredicate() : CmpInst::ICMP_EQ;
  // x == 0 ? 1 : x + 1 is x + 1. It must not bring in a leaf that was not evaluated.
  if (ICmpInst::isEquality(predicate) && y->constant()) {
    auto [special, general] =
        predicate == CmpInst::ICMP_EQ ? std::pair(ifTrue, ifFalse) : std::pair(ifFalse, ifTrue);
    if (algebra.subtract(general, x)->constant() && algebra.substitute(general, x, y) == special)
      return general;
  }
  return algebra.select(predicate, x, y, ifTrue, ifFalse);
}

Ref startOfPhi(const Exit &exit, Ref phi) {
  const Value *start = startOf(*asHeaderPhi(exit, phi), exit.counted.loop);
  return start && isAnalysable(*start) ? exit.algebra().address(exit.core().factsOf(*start).expr)
                                       : nullptr;
}

std::optional<Orbit> orbitOf(Exit &exit, Ref phi) {
  const PHINode &node = *asHeaderPhi(exit, phi);
  Ref start = startOfPhi(exit, phi);
  Orbit orbit{phi, start, nullptr, start};
  Unfolder unfolder(exit);
  for (auto [incoming, from] : zip(node.incoming_values(), node.blocks())) {
    if (!exit.core().contains(exit.counted.loop, from))
      continue;
    Ref next = orbit.start ? unfolder.unfold(*incoming, *from) : nullptr;
    if (!next || (orbit.next && orbit.next != next))
      return std::nullopt;
    orbit.next = next;
  }
  return orbit;
}

std::optional<Orbit> soleOrbitIn(Exit &exit, Ref a) {
  SmallVector<Ref, 2> phis;
  collectHeaderPhis(exit, a, phis);
  std::optional<Orbit> orbit = phis.size() == 1 ? orbitOf(exit, phis[0]) : std::nullopt;
  // With its start in place of the phi, nothing that varies may be left.
  Ref rest = orbit ? exit.algebra().substitute(orbit->next, orbit->phi, orbit->start) : nullptr;
  return rest && exit.isInvariant(rest) ? orbit : std::nullopt;
}

std::optional<Orbit> orbitOfTested(Exit &exit, Ref tested) {
  std::optional<Orbit> orbit = soleOrbitIn(exit, tested);
  if (orbit && tested == orbit->next)
    orbit->start = exit.algebra().substitute(orbit->next, orbit->phi, orbit->start);
  return orbit && (tested == orbit->next || tested == orbit->phi) ? orbit : std::nullopt;
}

} // namespace scevtrack::scev
