// Recognises x *= c, x /= c and x >>= c, and the same written as `a << i` or `a >> i`.
#include "worker/scev/counts/Unfolding.h"
#include "worker/scev/values/Syntax.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// A shift amount that moves by a constant, which is too small to jump all the overlong amounts.
struct Amount {
  Ref first;
  /// 2 to the power of the step's size.
  Ref ratio;
  bool rises;
};

std::optional<Amount> asAmount(const Exit &exit, Ref amount) {
  unsigned width = amount->width();
  Ref line = amount->isExtension() ? amount->operand(0) : amount;
  const APInt *step = exit.isLine(line) ? line->step()->constant() : nullptr;
  if (!step || step->abs().uge(width) || !isUIntN(line->width(), uint64_t{2} * width))
    return std::nullopt;
  Algebra &algebra = exit.algebra();
  return Amount{algebra.extend(line->start(), amount->castSign(), width),
                algebra.constant(APInt::getOneBitSet(width, step->abs().getZExtValue())),
                !step->isNegative()};
}

std::optional<Progression> asShiftByCounter(const Exit &exit, Ref a, const Value *value) {
  Algebra &algebra = exit.algebra();
  if ((a->is(Kind::LShr) || a->is(Kind::AShr)) && exit.isInvariant(a->operand(0))) {
    std::optional<Amount> amount = asAmount(exit, a->operand(1));
    if (!amount || !amount->rises)
      return std::nullopt;
    return Progression{a->is(Kind::LShr) ? Kind::UDiv : Kind::AShr,
                       algebra.bitwise(a->kind(), {a->operand(0), amount->first}), amount->ratio, 0,
                       true};
  }
  ArrayRef<Ref> factors = a->is(Kind::Mul) ? a->operands() : a;
  auto varying =
      to_vector<2>(make_filter_range(factors, [&](Ref f) { return !exit.isInvariant(f); }));
  std::optional<Amount> amount = varying.size() == 1 && varying[0]->is(Kind::Pow2)
                                     ? asAmount(exit, varying[0]->operand(0))
                                     : std::nullopt;
  if (!amount)
    return std::nullopt;
  Ref first = algebra.substitute(a, varying[0], algebra.bitwise(Kind::Pow2, amount->first));
  bool isOneBit = factors.size() == 1;
  if (!first || (!amount->rises && !isOneBit))
    return std::nullopt;
  std::optional<Arithmetic> shift = value ? asArithmetic(*value) : std::nullopt;
  bool isThatShift = shift && shift->opcode == Instruction::Shl && isAnalysable(*shift->left) &&
                     exit.isInvariant(exit.core().factsOf(*shift->left).expr);
  return Progression{amount->rises ? Kind::Mul : Kind::UDiv, first, amount->ratio,
                     static_cast<Wraps>((isThatShift ? shift->flags : 0) | (isOneBit ? Nuw : 0)),
                     true};
}

/// The flags of the multiplication, if `value` is the phi or its next value.
Wraps flagsOfGrowth(const Exit &exit, const Orbit &orbit, const Value *value) {
  const PHINode &phi = *asHeaderPhi(exit, orbit.phi);
  const Value *next = nextOf(exit.core().inputs, phi, exit.counted.loop);
  std::optional<Arithmetic> step = next ? asArithmetic(*next) : std::nullopt;
  if (!step || (value != &phi && value != next))
    return 0;
  bool isDoubling = step->opcode == Instruction::Add && step->left == &phi && step->right == &phi;
  bool isProduct = (step->opcode == Instruction::Mul || step->opcode == Instruction::Shl) &&
                   (step->left == &phi || step->right == &phi);
  // As a signed number, a ratio with its top bit set is negative.
  Wraps usable = orbit.next->operand(0)->constant()->isNegative() ? Nuw : Nuw | Nsw;
  return isDoubling || isProduct ? step->flags & usable : 0;
}

} // namespace

std::optional<Progression> asProgression(Exit &exit, Ref a, const Value *value) {
  if (std::optional<Progression> shift = asShiftByCounter(exit, a, value))
    return shift;
  std::optional<Orbit> orbit = soleOrbitIn(exit, a);
  if (!orbit)
    return std::nullopt;
  // Two multiplications commute, and so do two divisions of one kind.
  Kind operation = orbit->next->kind();
  bool grows = operation == Kind::Mul;
  auto amountIn = [&](Ref step) {
    bool fits = step->is(operation) && step->operands().size() == 2 &&
                step->operand(grows ? 1 : 0) == orbit->phi;
    Ref amount = fits ? step->operand(grows ? 0 : 1) : nullptr;
    return amount && (amount->constant() || (operation == Kind::UDiv && exit.isInvariant(amount)))
               ? amount
               : nullptr;
  };
  Ref ratio = amountIn(orbit->next);
  Ref first = exit.algebra().substitute(a, orbit->phi, orbit->start);
  if (!ratio || !first || (a != orbit->phi && !amountIn(a)) ||
      !is_contained({Kind::Mul, Kind::UDiv, Kind::SDiv, Kind::AShr}, operation))
    return std::nullopt;
  if (operation == Kind::AShr)
    ratio = exit.algebra().bitwise(Kind::Pow2, ratio);
  if (ratio->constant() && ratio->constant()->ult(2))
    return std::nullopt;
  return Progression{operation, first,
                     ratio,     grows ? flagsOfGrowth(exit, *orbit, value) : Wraps{0},
                     false,     orbit->start};
}

} // namespace scevtrack::scev
