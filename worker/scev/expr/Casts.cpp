#include "worker/scev/expr/Algebra.h"

#include <llvm/IR/Constants.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

bool isCast(Ref a) { return a->is(Kind::Trunc) || a->isExtension(); }

} // namespace

Ref Algebra::truncate(Ref a, unsigned width) {
  if (width == a->width())
    return a;
  if (a->constant())
    return constant(a->constant()->trunc(width));
  if (isCast(a))
    return resize(a->operand(0), a->castSign(), width);

  // Truncation distributes over sums and products. That pays unless it multiplies the casts.
  if ((a->loop() || a->is(Kind::Add) || a->is(Kind::Mul)) && !a->isOversized()) {
    SmallVector<Ref, 4> operands;
    unsigned newCasts = 0;
    for (Ref operand : a->operands()) {
      operands.push_back(truncate(operand, width));
      newCasts += operands.back()->is(Kind::Trunc) && !isCast(operand);
    }
    if (a->loop() || newCasts <= 1)
      return rebuild(a, operands);
  }
  return intern(Kind::Trunc, width, a);
}

Ref Algebra::extend(Ref a, Sign sign, unsigned width) {
  if (width == a->width())
    return a;
  if (const APInt *value = a->constant())
    return constant(sign == Sign::Signed ? value->sext(width) : value->zext(width));
  // The top bit of a zero extension is clear.
  if (a->is(Kind::ZExt))
    return intern(Kind::ZExt, width, a->operand(0));
  if (a->is(extensionKind(sign)))
    return intern(a->kind(), width, a->operand(0));
  // It stays outside minima and quotients, so that a guard on the narrow value still applies.
  return intern(extensionKind(sign), width, a);
}

Ref Algebra::address(Ref a) {
  if (!a->isPointer())
    return a;
  if (a->is(Kind::Opaque))
    return isa<ConstantPointerNull>(a->value()) ? constant(a->width(), 0)
                                                : intern(Kind::PtrToInt, a->width(), a);
  SmallVector<Ref, 4> operands;
  for (Ref operand : a->operands())
    operands.push_back(address(operand));
  return rebuild(a, operands);
}

} // namespace scevtrack::scev
