// Each rule of Algebra, over all values of two 4-bit leaves and the first iterations of two loops.
#include "worker/scev/expr/Algebra.h"

#include "tests/engine/Harness.h"

#include <gtest/gtest.h>
#include <llvm/IR/Instructions.h>

#include <random>

namespace scevtrack::scev {
namespace {

using llvm::APInt;

constexpr const char *nest = R"(
define void @f(i4 %x, i4 %y, i1 %c) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %c, label %inner, label %outer
})";

struct Point {
  uint64_t x, y, outer, inner;
};

APInt evaluate(Ref a, const Point &point);

APInt evaluateRecurrence(Ref a, const Point &point) {
  llvm::SmallVector<APInt> terms;
  for (Ref operand : a->operands())
    terms.push_back(evaluate(operand, point));
  for (uint64_t k = a->loop()->isOutermost() ? point.outer : point.inner; k > 0; --k)
    for (size_t i = 0; i + 1 < terms.size(); ++i)
      terms[i] += terms[i + 1];
  return terms[0];
}

APInt apply(Kind kind, const APInt &a, const APInt &b) {
  switch (kind) {
  case Kind::Add:
    return a + b;
  case Kind::Mul:
    return a * b;
  case Kind::UDiv:
    return a.udiv(b);
  case Kind::UMax:
    return a.ugt(b) ? a : b;
  case Kind::SMax:
    return a.sgt(b) ? a : b;
  case Kind::SMin:
    return a.slt(b) ? a : b;
  default:
    return a.ult(b) ? a : b;
  }
}

APInt evaluate(Ref a, const Point &point) {
  auto operand = [&](size_t index) { return evaluate(a->operand(index), point); };
  if (a->constant())
    return *a->constant();
  if (a->is(Kind::Opaque))
    return {4, a->value().getName() == "x" ? point.x : point.y};
  if (a->loop())
    return evaluateRecurrence(a, point);
  if (a->is(Kind::Select))
    return operand(llvm::ICmpInst::compare(operand(0), operand(1), a->predicate()) ? 2 : 3);
  if (a->operands().size() == 1)
    return a->is(Kind::SExt) ? operand(0).sext(a->width()) : operand(0).zextOrTrunc(a->width());
  APInt total = operand(0);
  for (size_t i = 1; i < a->operands().size(); ++i)
    total = apply(a->kind(), total, operand(i));
  return total;
}

/// Applies rules to a growing pool of expressions, so that each meets the results of the others.
class Trial {
public:
  explicit Trial(const adapter::Subject &subject) : places(subject.dominators, subject.loopInfo) {
    Ref x = algebra.leaf(*subject.function.getArg(0), 4);
    Ref y = algebra.leaf(*subject.function.getArg(1), 4);
    Ref outer = algebra.recurrence({x, algebra.constant(4, 3)}, *subject.loops[0]);
    seeds = {x, y, outer, algebra.recurrence({outer, y}, *subject.loops[1]),
             algebra.recurrence({algebra.constant(4, 1), x, algebra.constant(4, -2)},
                                *subject.loops[1])};
  }

  void run(unsigned seed) {
    random.seed(seed);
    pool = seeds;
    for (int64_t value : {int64_t{0}, int64_t{1}, int64_t{-1}, static_cast<int64_t>(random() % 16)})
      pool.push_back(algebra.constant(4, value));
    for (int step = 0; step < 14 && !testing::Test::HasFailure(); ++step) {
      Ref a = pick();
      Ref b = pick();
      Ref result = random() % 4 == 0 ? applyOther(a, b) : applyBinary(a, b);
      if (result->size() < 30)
        pool.push_back(result);
    }
  }

private:
  Ref pick() { return pool[random() % pool.size()]; }

  template <class Expected> Ref expect(Ref result, Expected expected) {
    for (uint64_t bits = 0; bits < 256; ++bits)
      for (Point point : {Point{bits % 16, bits / 16, 0, bits % 3},
                          Point{bits % 16, bits / 16, 1 + bits % 5, 3 + bits % 7}})
        if (evaluate(result, point) != expected(point)) {
          ADD_FAILURE() << "wrong for x = " << point.x << ", y = " << point.y;
          return result;
        }
    return result;
  }

  Ref applyBinary(Ref a, Ref b) {
    constexpr std::array kinds{Kind::Add,  Kind::Add,  Kind::Add,    Kind::Mul,
                               Kind::Mul,  Kind::UDiv, Kind::UMax,   Kind::SMax,
                               Kind::UMin, Kind::SMin, Kind::UMinSeq};
    Kind kind = kinds[random() % kinds.size()];
    if (kind == Kind::UDiv)
      b = algebra.extreme(Kind::UMax, {b, algebra.constant(4, 1)});
    auto build = [&](Ref left, Ref right) {
      return kind == Kind::Add    ? algebra.add(left, right)
             : kind == Kind::Mul  ? algebra.multiply(left, right)
             : kind == Kind::UDiv ? algebra.divide(left, right)
                                  : algebra.extreme(kind, {left, right});
    };
    if (kind != Kind::UDiv && kind != Kind::UMinSeq && kind != Kind::Mul) {
      EXPECT_EQ(build(a, b), build(b, a));
    }
    return expect(build(a, b), [&](const Point &point) {
      return apply(kind, evaluate(a, point), evaluate(b, point));
    });
  }

  Ref applyOther(Ref a, Ref b) {
    Sign sign = random() % 2 == 0 ? Sign::Signed : Sign::Unsigned;
    auto resized = [&](const APInt &value, unsigned width) {
      return sign == Sign::Signed ? value.sextOrTrunc(width) : value.zextOrTrunc(width);
    };
    switch (random() % 5) {
    case 0:
      EXPECT_EQ(algebra.add(algebra.split(a).core, algebra.split(a).offset), a);
      return expect(algebra.subtract(a, b),
                    [&](const Point &point) { return evaluate(a, point) - evaluate(b, point); });
    case 1:
      return expect(algebra.extend(algebra.truncate(a, 2), sign, 4),
                    [&](const Point &point) { return resized(evaluate(a, point).trunc(2), 4); });
    case 2:
      return expect(
          algebra.truncate(algebra.divide(algebra.extend(a, sign, 7), APInt(7, 3)), 4),
          [&](const Point &point) { return resized(evaluate(a, point), 7).udiv(3).trunc(4); });
    case 3:
      return expect(algebra.select(llvm::CmpInst::ICMP_SLE, a, b, b, a), [&](const Point &point) {
        return apply(Kind::SMax, evaluate(a, point), evaluate(b, point));
      });
    default:
      if (!a->loop() || b->hasRecurrence())
        return a;
      return expect(algebra.valueAt(a, b), [&](Point point) {
        (a->loop()->isOutermost() ? point.outer : point.inner) = evaluate(b, point).getZExtValue();
        return evaluate(a, point);
      });
    }
  }

  Places places;
  Algebra algebra{places};
  std::vector<Ref> seeds;
  std::vector<Ref> pool;
  std::mt19937 random{0}; // NOLINT(bugprone-random-generator-seed): tests repeat.
};

TEST(Algebra, EveryRuleIsAnIdentity) {
  unsigned trials = 0;
  harness::forEachSubject(nest, [&](const adapter::Subject &subject) {
    Trial trial(subject);
    for (; trials < 1000 && !HasFailure(); ++trials)
      trial.run(trials);
  });
  EXPECT_EQ(trials, 1000U);
}

} // namespace
} // namespace scevtrack::scev
