// A phi that is a line after all, although its own additions do not show it:
//
//   i += i < last, in a loop that goes on only while i < last     the step on the backedge is 1
//   for (k = 0; k < 3; ++k) ++i;                                  an inner loop adds 3
//   i = (i + 1) & 0xffff                                          a narrow line, extended
//
// With the line in place of the phi, the rules for recurrences apply.
#include "worker/scev/counts/Drift.h"
#include "worker/scev/counts/Unfolding.h"
#include "worker/scev/counts/rules/Rules.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// The next value, given that the backedge is taken. Null unless all latches agree.
Ref nextOnBackedges(Exit &exit, const PHINode &phi) {
  Unfolder unfolder(exit);
  Ref common = nullptr;
  for (auto [incoming, from] : zip(phi.incoming_values(), phi.blocks())) {
    if (!exit.core().contains(exit.counted.loop, from))
      continue;
    Ref next = unfolder.unfold(*incoming, *from);
    next = next ? exit.scope.within(*from, phi.getParent()).decide(next) : nullptr;
    if (!next || (common && common != next))
      return nullptr;
    common = next;
  }
  return common;
}

/// What stands for `phi` in `user`, or null.
Ref unmask(Exit &exit, Ref phi, Ref user) {
  Algebra &algebra = exit.algebra();
  Ref start = startOfPhi(exit, phi);
  Ref next = start ? nextOnBackedges(exit, *asHeaderPhi(exit, phi)) : nullptr;
  if (!next)
    return nullptr;
  unsigned width = next->isExtension() ? next->operand(0)->width() : next->width();
  Ref step = algebra.subtract(algebra.truncate(next, width), algebra.truncate(phi, width));
  if (!exit.isInvariant(step))
    return nullptr;
  Ref line = algebra.recurrence({algebra.truncate(start, width), step}, exit.counted.loop);
  if (!next->isExtension())
    return line;

  // The start may have more bits than the line, so long as the test does not look at them.
  ConstantRange starts = exit.scope.range(start, next->castSign());
  bool fits = (next->is(Kind::SExt) ? starts.getMinSignedBits() : starts.getActiveBits()) <= width;
  Ref low = algebra.extend(algebra.truncate(phi, width), next->castSign(), phi->width());
  return fits || algebra.substitute(user, phi, low) == user
             ? algebra.extend(line, next->castSign(), phi->width())
             : nullptr;
}

/// The ways in which the additions between the phi's values vouch for `line`.
Wraps noWrapOf(Exit &exit, const Test::Side &side, Ref line) {
  const PHINode *phi = side.value && exit.isLine(line) ? counterOf(exit, *side.value) : nullptr;
  if (!phi)
    return 0;
  ConstantRange steps = exit.scope.range(line->step(), Sign::Signed);
  Wraps noWrap = 0;
  for (Sign sign : {Sign::Unsigned, Sign::Signed})
    if (steps.isAllNonNegative() || steps.isAllNegative())
      if (std::optional<Drift> drift = driftOf(exit, *phi, {sign, steps.isAllNonNegative()}))
        noWrap |= drift->neverWraps ? wrapFor(sign) : 0;
  std::optional<Drift> upwards = driftOf(exit, *phi, {Sign::Unsigned, true});
  return noWrap | (upwards && upwards->neverWraps ? Nuw : 0);
}

/// The line that the tested value follows for as long as it passes, or null.
Ref lineWhilePassing(Exit &exit, const Test &test) {
  std::optional<Orbit> orbit =
      exit.isInvariant(test.right.expr) ? orbitOfTested(exit, test.left.expr) : std::nullopt;
  if (!orbit)
    return nullptr;
  Scope passing = exit.scope;
  passing.assume(Condition::comparison(test.stay, orbit->phi, test.right.expr));
  Ref next = passing.decide(orbit->next);
  Ref step = next ? exit.algebra().subtract(next, orbit->phi) : nullptr;
  return step && step->constant()
             ? exit.algebra().recurrence({orbit->start, step}, exit.counted.loop)
             : nullptr;
}

/// x >> n == 0 says that x < 2^n, since an overlong shift is poison.
bool undoShift(const Exit &exit, Test &test) {
  Ref a = test.left.expr;
  if (!a->is(Kind::LShr) || !exit.isInvariant(a->operand(1)) || !test.right.expr->isZero() ||
      !ICmpInst::isEquality(test.stay))
    return false;
  ConstantRange any = ConstantRange::getFull(a->width());
  test = {test.stay == CmpInst::ICMP_EQ ? CmpInst::ICMP_ULT : CmpInst::ICMP_UGE,
          {a->operand(0), any},
          {exit.algebra().bitwise(Kind::Pow2, a->operand(1)),
           {APInt(a->width(), 1), APInt::getSignMask(a->width()) + 1}}};
  return true;
}

} // namespace

std::optional<ExitCount> countDisguised(Exit &exit, const Test &test) {
  Test plain = test;
  bool changed = test.left.expr->width() > 1 && undoShift(exit, plain);
  for (Test::Side *side : {&plain.left, &plain.right}) {
    SmallVector<Ref, 2> phis;
    collectHeaderPhis(exit, side->expr, phis);
    Ref expr = side->expr;
    for (Ref phi : phis) {
      Ref line = expr && phis.size() <= 2 ? unmask(exit, phi, side->expr) : nullptr;
      expr = line ? exit.algebra().substitute(expr, phi, line) : nullptr;
    }
    if (Ref line = expr || side != &plain.left ? nullptr : lineWhilePassing(exit, plain))
      return applyRules(exit, {plain.stay, {line, side->range}, plain.right});
    if (!expr)
      return std::nullopt;
    if (expr != side->expr)
      *side = {expr, side->range, noWrapOf(exit, *side, expr), nullptr, side->zeros};
    changed |= !phis.empty();
  }
  return changed ? std::optional(countTest(exit, plain)) : std::nullopt;
}

} // namespace scevtrack::scev
