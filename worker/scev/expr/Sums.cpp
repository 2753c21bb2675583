#include "worker/scev/expr/Algebra.h"

using namespace llvm;

namespace scevtrack::scev {

/// A constant plus multiples of distinct terms.
class Algebra::Sum {
public:
  Sum(Algebra &algebra, unsigned width) : algebra(algebra), offset(width, 0) {}

  void add(Ref a) { add(a, APInt(a->width(), 1)); }

  void add(Ref a, const APInt &factor) {
    if (const APInt *value = a->constant()) {
      offset += *value * factor;
    } else if (a->is(Kind::Add)) {
      for (Ref operand : a->operands())
        add(operand, factor);
    } else if (a->is(Kind::Mul) && a->operand(0)->constant()) {
      addTerm(algebra.product(APInt(a->width(), 1), a->operands().drop_front()),
              *a->operand(0)->constant() * factor);
    } else {
      addTerm(a, factor);
    }
  }

  Ref finish() {
    erase_if(terms, [](const Term &term) { return term.factor.isZero(); });
    Ref innermost = nullptr;
    for (const Term &term : terms)
      if (term.core->loop() && (!innermost || term.core->level() > innermost->level()))
        innermost = term.core;
    return innermost ? finishAround(innermost) : build(nullptr);
  }

private:
  struct Term {
    Ref core;
    APInt factor;
  };

  void addTerm(Ref core, const APInt &factor) {
    for (Term &term : terms)
      if (term.core == core) {
        term.factor += factor;
        return;
      }
    terms.push_back({core, factor});
  }

  /// x + {a,+,b} + {c,+,d} = {x+a+c,+,b+d}, where x is defined before the loop.
  Ref finishAround(Ref innermost) {
    const Loop &loop = *innermost->loop();
    SmallVector<Ref, 3> columns;
    for (size_t column = 0, count = 1; column < count; ++column) {
      Sum sum(algebra, offset.getBitWidth());
      for (const Term &term : terms) {
        if (term.core->loop() == &loop) {
          count = std::max(count, term.core->operands().size());
          if (column < term.core->operands().size())
            sum.add(term.core->operand(column), term.factor);
        } else if (column == 0 && term.core->isDefinedBefore(innermost->header())) {
          sum.addTerm(term.core, term.factor);
        }
      }
      if (column == 0)
        sum.offset += std::exchange(offset, APInt(offset.getBitWidth(), 0));
      columns.push_back(sum.finish());
    }
    erase_if(terms, [&](const Term &term) {
      return term.core->loop() == &loop || term.core->isDefinedBefore(innermost->header());
    });

    Ref merged = algebra.recurrence(columns, loop);
    if (terms.empty())
      return merged;
    if (merged->loop() == &loop)
      return build(merged);
    add(merged);
    return finish();
  }

  Ref build(Ref extra) {
    SmallVector<Ref, 6> operands;
    if (!offset.isZero() || (terms.empty() && !extra))
      operands.push_back(algebra.constant(offset));
    for (const Term &term : terms)
      operands.push_back(algebra.product(
          term.factor, term.core->is(Kind::Mul) ? term.core->operands() : term.core));
    if (extra)
      operands.push_back(extra);
    if (operands.size() == 1)
      return operands[0];
    algebra.sort(operands);
    return algebra.intern(Kind::Add, offset.getBitWidth(), operands);
  }

  Algebra &algebra;
  APInt offset;
  SmallVector<Term, 6> terms;
};

Ref Algebra::add(Ref a, Ref b) {
  if (b->constant())
    std::swap(a, b);
  // Most sums add a constant, or add to a pointer or a recurrence, and need no collecting of terms.
  if (const APInt *value = a->constant()) {
    if (value->isZero())
      return b;
    if (b->constant())
      return constant(*value + *b->constant());
    if (!b->is(Kind::Add) && !b->loop())
      return intern(Kind::Add, a->width(), {a, b});
  } else if (a->isPointer() && a->is(Kind::Opaque) && b->kind() < Kind::Opaque &&
             !b->is(Kind::Add) && !b->loop()) {
    // A pointer is no multiple of anything, so it is like no other term.
    return intern(Kind::Add, a->width(), {b, a});
  }
  if (b->isAffine() && a->isDefinedBefore(b->header()))
    return recurrence({add(b->start(), a), b->step()}, *b->loop());
  return add({a, b});
}

Ref Algebra::add(ArrayRef<Ref> terms) {
  Sum sum(*this, terms[0]->width());
  for (Ref term : terms)
    sum.add(term);
  return sum.finish();
}

Ref Algebra::subtract(Ref a, Ref b) {
  if (b->constant())
    return add(a, -*b->constant());
  Sum sum(*this, a->width());
  sum.add(a);
  sum.add(b, APInt::getAllOnes(a->width()));
  return sum.finish();
}

Ref Algebra::scale(Ref a, const APInt &factor) {
  if (factor.isOne())
    return a;
  if (a->constant())
    return constant(*a->constant() * factor);
  if (!factor.isZero() && !a->is(Kind::Add) && !a->is(Kind::Mul) && !a->loop())
    return product(factor, a);
  if (a->isAffine())
    return recurrence({scale(a->start(), factor), scale(a->step(), factor)}, *a->loop());
  Sum sum(*this, a->width());
  sum.add(a, factor);
  return sum.finish();
}

Algebra::Split Algebra::split(Ref a) {
  Ref first = a;
  while (first->loop())
    first = first->start();
  if (first->is(Kind::Add))
    first = first->operand(0);
  if (!first->constant() || first->isZero())
    return {a, APInt(a->width(), 0)};
  if (a->isAffine())
    return {recurrence({split(a->start()).core, a->step()}, *a->loop()), *first->constant()};
  if (!a->is(Kind::Add))
    return {subtract(a, first), *first->constant()};
  ArrayRef<Ref> rest = a->operands().drop_front();
  return {rest.size() == 1 ? rest[0] : intern(Kind::Add, a->width(), rest), *first->constant()};
}

} // namespace scevtrack::scev
