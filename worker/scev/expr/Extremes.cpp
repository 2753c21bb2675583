#include "worker/scev/expr/Algebra.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// The constant that beats every other operand. Its complement is beaten by all.
APInt winnerOf(Kind kind, unsigned width) {
  switch (kind) {
  case Kind::UMax:
    return APInt::getMaxValue(width);
  case Kind::SMax:
    return APInt::getSignedMaxValue(width);
  case Kind::SMin:
    return APInt::getSignedMinValue(width);
  default:
    return APInt::getZero(width);
  }
}

} // namespace

Ref Algebra::extreme(Kind kind, ArrayRef<Ref> operands) {
  unsigned width = operands[0]->width();
  APInt winner = winnerOf(kind, width);
  APInt best = ~winner;
  SmallSetVector<Ref, 4> distinct;
  for (Ref operand : operands)
    for (Ref part : operand->is(kind) ? operand->operands() : operand) {
      // In each of these orders, the better constant is the one that differs less from the winner.
      if (!part->constant())
        distinct.insert(part);
      else if ((*part->constant() ^ winner).ult(best ^ winner))
        best = *part->constant();
    }
  if (best == winner || distinct.empty())
    return constant(best);

  // A constant that is not 0 stops nothing, so it may move to the front of a UMinSeq too.
  SmallVector<Ref, 4> sorted = distinct.takeVector();
  if (kind == Kind::UMinSeq && sorted.size() == 1 && best != ~winner)
    return extreme(Kind::UMin, {constant(best), sorted[0]});
  if (kind != Kind::UMinSeq)
    sort(sorted);
  if (best != ~winner)
    sorted.insert(sorted.begin(), constant(best));
  return sorted.size() == 1 ? sorted[0] : intern(kind, width, sorted);
}

Ref Algebra::select(Predicate predicate, Ref x, Ref y, Ref ifTrue, Ref ifFalse) {
  if (x->constant() && y->constant())
    return ICmpInst::compare(*x->constant(), *y->constant(), predicate) ? ifTrue : ifFalse;
  if (x == y)
    return CmpInst::isTrueWhenEqual(predicate) ? ifTrue : ifFalse;
  if (ifTrue == ifFalse)
    return ifTrue;
  return intern(Kind::Select, ifTrue->width(), {x, y, ifTrue, ifFalse}, nullptr, predicate);
}

std::optional<Alternative> Algebra::asAlternative(Ref a) {
  if (a->is(Kind::Select))
    return Alternative{a->predicate(), a->operand(0), a->operand(1), a->operand(2), a->operand(3)};
  if (!a->isExtreme())
    return std::nullopt;
  Ref first = a->operand(0);
  Ref rest = extreme(a->kind(), a->operands().drop_front());
  if (a->is(Kind::UMinSeq))
    return Alternative{CmpInst::ICMP_ULE, first, constant(a->width(), 0), first,
                       extreme(Kind::UMin, {first, rest})};
  constexpr std::array wins{CmpInst::ICMP_UGE, CmpInst::ICMP_SGE, CmpInst::ICMP_ULE,
                            CmpInst::ICMP_SLE};
  return Alternative{wins[static_cast<int>(a->kind()) - static_cast<int>(Kind::UMax)], first, rest,
                     first, rest};
}

} // namespace scevtrack::scev
