#include "worker/scev/expr/Algebra.h"

#include <numeric>

using namespace llvm;

namespace scevtrack::scev {

Ref Algebra::rebuild(Ref a, ArrayRef<Ref> operands) {
  if (a->operands() == operands)
    return a;
  switch (a->kind()) {
  case Kind::Trunc:
    return truncate(operands[0], a->width());
  case Kind::ZExt:
    return extend(operands[0], Sign::Unsigned, a->width());
  case Kind::SExt:
    return extend(operands[0], Sign::Signed, a->width());
  case Kind::Add:
    return add(operands);
  case Kind::Mul:
    return std::accumulate(operands.begin() + 1, operands.end(), operands[0],
                           [&](Ref product, Ref factor) { return multiply(product, factor); });
  case Kind::UDiv:
    return divide(operands[0], operands[1]);
  case Kind::Recurrence:
    return recurrence(operands, *a->loop());
  case Kind::UMax:
  case Kind::SMax:
  case Kind::UMin:
  case Kind::SMin:
  case Kind::UMinSeq:
    return extreme(a->kind(), operands);
  case Kind::Select:
    return select(a->predicate(), operands[0], operands[1], operands[2], operands[3]);
  default:
    assert(a->isBitwise() && "a leaf has no operands to replace");
    return bitwise(a->kind(), operands);
  }
}

Ref Algebra::adopt(Ref a, function_ref<Ref(const Value &)> leafOf) {
  if (a->constant())
    return constant(*a->constant());
  if (a->is(Kind::Opaque))
    return leafOf(a->value());
  SmallVector<Ref, 4> operands;
  for (Ref operand : a->operands())
    operands.push_back(adopt(operand, leafOf));
  return intern(a->kind(), a->width(), operands,
                a->loop() ? &places.of(*a->header().block) : nullptr, a->predicate());
}

Ref Algebra::rewrite(Ref a, function_ref<std::optional<Ref>(Ref)> replace) {
  if (a->isOversized())
    return nullptr;
  if (std::optional<Ref> replacement = replace(a))
    return *replacement;
  if (a->is(Kind::PtrToInt))
    return a;
  SmallVector<Ref, 4> operands;
  for (Ref operand : a->operands())
    if (!operands.emplace_back(rewrite(operand, replace)))
      return nullptr;
  Ref result = rebuild(a, operands);
  return result->isOversized() ? nullptr : result;
}

Ref Algebra::substitute(Ref a, Ref from, Ref to) {
  return rewrite(a, [&](Ref part) { return part == from ? std::optional(to) : std::nullopt; });
}

Ref Algebra::replaceRecurrences(Ref a, function_ref<Ref(Ref)> replace) {
  if (!a->hasRecurrence())
    return a;
  if (a->isOversized())
    return nullptr;
  SmallVector<Ref, 4> operands;
  for (Ref operand : a->operands())
    if (!operands.emplace_back(replaceRecurrences(operand, replace)))
      return nullptr;
  Ref result = rebuild(a, operands);
  if (a->loop() && result->loop() == a->loop())
    result = replace(result);
  return result && !result->isOversized() ? result : nullptr;
}

} // namespace scevtrack::scev
