// Carries `linear` and `noWrap` (see ValueFacts) from an instruction's operands to its result.
//
// A flag says that the result is the exact integer result of its operands. If they lie on lines, so
// does the result. What is left to check is that its slope is the step of the result's expression,
// read as an integer, and for `noWrap`, that its intercept fits too.
#include "worker/scev/values/Syntax.h"
#include "worker/scev/values/Values.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

constexpr Wraps signedStep = Nsw | Nusw;

/// Whether `a opcode b` is exact for two signed constants.
bool fitsSigned(unsigned opcode, Ref a, Ref b) {
  if (!a->constant() || !b->constant())
    return false;
  const APInt &x = *a->constant();
  const APInt &y = *b->constant();
  bool overflows = false;
  (void)(opcode == Instruction::Add   ? x.sadd_ov(y, overflows)
         : opcode == Instruction::Sub ? x.ssub_ov(y, overflows)
                                      : x.smul_ov(y, overflows));
  return !overflows;
}

/// Whether the constants are both at least 0, or both at most 0.
bool pointAlike(Ref a, Ref b) {
  return a->constant() && b->constant() &&
         (a->isZero() || b->isZero() || a->constant()->isNegative() == b->constant()->isNegative());
}

class Deriver {
public:
  Deriver(Core &core, ValueFacts &result) : core(core), result(result), expr(result.expr) {}

  void ofArithmetic(Arithmetic arithmetic) {
    const ValueFacts *x = &core.factsOf(*arithmetic.left);
    const ValueFacts *y = &core.factsOf(*arithmetic.right);
    Wraps exact = arithmetic.flags | (arithmetic.flags & Nuw ? Nusw : 0);
    if (arithmetic.opcode == Instruction::Shl) {
      // An amount of width - 1 is a factor that is negative as a signed number.
      APInt factor = APInt(expr->width(), 1) << y->expr->constant()->getLimitedValue(expr->width());
      ofProduct(*x, core.algebra.constant(factor), factor.isNegative() ? exact & Nuw : exact);
      return;
    }
    if (arithmetic.opcode != Instruction::Sub && isInvariant(*x))
      std::swap(x, y);
    if (arithmetic.opcode == Instruction::Mul) {
      if (isInvariant(*y))
        ofProduct(*x, y->expr, exact);
    } else if (isInvariant(*y)) {
      ofShift(*x, arithmetic.opcode == Instruction::Add ? y->expr : core.algebra.negate(y->expr),
              exact,
              /*adds=*/arithmetic.opcode == Instruction::Add);
    } else {
      ofTwoLines(arithmetic.opcode, *x, *y, exact);
    }
  }

  void ofGep(const GEPOperator &gep) {
    const ValueFacts &base = core.factsOf(*gep.getPointerOperand());
    Wraps exact = flagsOf(gep);
    if (isLine(base) && base.expr->step() == expr->step()) {
      Ref offset = offsetOf(core, gep);
      if (offset->isDefinedBefore(expr->header())) {
        ofShift(base, offset, exact | (exact & Nuw ? Nusw : 0), /*adds=*/true);
        // `nusw` reads the offset as signed, and `nuw` as unsigned.
        result.noWrap &= exact;
      }
      return;
    }
    if (!isInvariant(base))
      return;
    unsigned varying = 0;
    Wraps linear = 0;
    for (auto level = gep_type_begin(gep); level != gep_type_end(gep); ++level) {
      const ValueFacts &index = core.factsOf(*level.getOperand());
      if (isInvariant(index))
        continue;
      ++varying;
      TypeSize stride = level.getSequentialElementStride(core.layout);
      if (isLine(index) && index.expr->width() == expr->width() && stride.isFixed() &&
          isUIntN(expr->width() - 1, stride) && (index.linear & Nsw) && (exact & Nusw) &&
          fitsSigned(Instruction::Mul, index.expr->step(),
                     core.algebra.constant(expr->width(), stride)))
        linear = Nusw;
      if (isLine(index) && index.expr->width() == expr->width() && stride.isFixed())
        result.noWrap = index.noWrap & exact & Nuw;
    }
    result.noWrap = varying == 1 ? result.noWrap : 0;
    result.linear = varying == 1 ? linear | result.noWrap : 0;
  }

  void ofCast(const Operator &cast) {
    const ValueFacts &source = core.factsOf(*cast.getOperand(0));
    if (!isLine(source))
      return;
    unsigned from = source.expr->width();
    unsigned to = expr->width();
    Ref step = source.expr->step();
    // The ways in which the source's value, and the source's step, are kept as integers.
    bool keepsSigned = from == to;
    bool keepsUnsigned = from == to;
    Wraps keptStep = 0;
    if (to < from) {
      const auto *truncation = dyn_cast<TruncInst>(&cast);
      keepsSigned = (truncation && truncation->hasNoSignedWrap()) ||
                    source.bounds.range.getMinSignedBits() <= to;
      keepsUnsigned = (truncation && truncation->hasNoUnsignedWrap()) ||
                      source.bounds.range.getActiveBits() <= to;
      if (const APInt *value = step->constant())
        keptStep = (value->isSignedIntN(to) ? signedStep : 0) | (value->isIntN(to) ? Nuw : 0);
    } else {
      bool eitherSign = source.bounds.range.isAllNonNegative() ||
                        (isa<ZExtInst>(cast) && llvm::cast<ZExtInst>(cast).hasNonNeg());
      keepsSigned |= eitherSign || cast.getOpcode() == Instruction::SExt;
      keepsUnsigned |= eitherSign || cast.getOpcode() != Instruction::SExt;
      keptStep = (expr->step() == core.algebra.extend(step, Sign::Signed, to) ? signedStep : 0) |
                 (expr->step() == core.algebra.extend(step, Sign::Unsigned, to) ? Nuw : 0);
    }
    Wraps kept = keptStep & ((keepsSigned ? Nsw : 0) | (keepsUnsigned ? Nuw | Nusw : 0));
    result.linear = source.linear & kept;
    // A narrower type may not hold the intercept.
    result.noWrap = source.noWrap & kept & (to < from ? Wraps{Nuw} : Wraps{AllWraps});
  }

private:
  bool isInvariant(const ValueFacts &facts) const {
    return facts.expr->isDefinedBefore(expr->header());
  }
  bool isLine(const ValueFacts &facts) const {
    return facts.expr->isAffine() && facts.expr->loop() == expr->loop();
  }

  /// x + offset, where `adds` is false if the instruction subtracts the negated offset.
  void ofShift(const ValueFacts &x, Ref offset, Wraps exact, bool adds) {
    if (!isLine(x))
      return;
    result.linear = x.linear & exact;
    // The intercept fits if it lies between x's start and the current value, or if it is x's value
    // in iteration 1.
    Ref step = expr->step();
    bool isMinimum = offset->constant() && offset->constant()->isMinSignedValue();
    bool between = pointAlike(offset, step) && !isMinimum;
    Wraps fits = adds ? Nuw : 0;
    if (between || (adds && offset == step) ||
        (!isMinimum && fitsSigned(Instruction::Add, x.expr->start(), offset)))
      fits |= Nsw;
    if (between && (offset->constant()->isNegative() != adds || expr->isPointer()))
      fits |= Nusw;
    result.noWrap = x.noWrap & exact & fits;
  }

  /// x * factor.
  void ofProduct(const ValueFacts &x, Ref factor, Wraps exact) {
    if (!isLine(x))
      return;
    // Unsigned, the start and the step are no larger than the current value, so their products fit.
    result.linear = result.noWrap = x.noWrap & exact & Nuw;
    Ref step = x.expr->step();
    bool isUnit = step->isOne() && step->width() > 1;
    if (!isUnit && !fitsSigned(Instruction::Mul, step, factor))
      return;
    bool keepsSign = factor->constant() && !factor->constant()->isNegative();
    result.linear |= x.linear & exact & (keepsSign ? signedStep : Wraps{Nsw});
    if (pointAlike(x.expr->start(), step) || fitsSigned(Instruction::Mul, x.expr->start(), factor))
      result.noWrap |= x.noWrap & exact & Nsw;
  }

  /// x + y or x - y, where y is a line and x is a line or invariant.
  void ofTwoLines(unsigned opcode, const ValueFacts &x, const ValueFacts &y, Wraps exact) {
    if (!isLine(y) || (!isLine(x) && !isInvariant(x)))
      return;
    Ref zero = core.algebra.constant(expr->width(), 0);
    if (fitsSigned(opcode, isLine(x) ? x.expr->step() : zero, y.expr->step())) {
      result.linear = (isLine(x) ? x.linear : Wraps{AllWraps}) & y.linear & exact & signedStep;
      if (!isLine(x) && y.expr->start()->isZero())
        result.noWrap = y.noWrap & result.linear;
    }
    if (opcode == Instruction::Add) {
      result.noWrap |= x.noWrap & y.noWrap & exact & Nuw;
      result.linear |= result.noWrap;
    }
  }

  Core &core;
  ValueFacts &result;
  Ref expr;
};

/// The flags of an add or mul, if the expression is still just that operation.
Wraps flagsOfOwnOperands(Core &core, const Arithmetic &arithmetic, Ref expr) {
  bool sameOperator = (expr->is(Kind::Add) && arithmetic.opcode == Instruction::Add) ||
                      (expr->is(Kind::Mul) && arithmetic.opcode == Instruction::Mul);
  if (!sameOperator || arithmetic.flags == 0 || expr->operands().size() != 2)
    return 0;
  std::array operands{core.factsOf(*arithmetic.left).expr, core.factsOf(*arithmetic.right).expr};
  return std::ranges::is_permutation(operands, expr->operands()) ? arithmetic.flags : 0;
}

} // namespace

void deriveNoWrap(Core &core, const User &user, ValueFacts &facts) {
  std::optional<Arithmetic> arithmetic = asArithmetic(user);
  if (!facts.expr->isAffine()) {
    facts.noWrap = arithmetic ? flagsOfOwnOperands(core, *arithmetic, facts.expr) : 0;
    return;
  }
  Deriver deriver(core, facts);
  if (arithmetic)
    deriver.ofArithmetic(*arithmetic);
  else if (const auto *gep = dyn_cast<GEPOperator>(&user))
    deriver.ofGep(*gep);
  else if (Instruction::isCast(Operator::getOpcode(&user)))
    deriver.ofCast(cast<Operator>(user));
  spreadNoWrap(facts, /*startsNonNegative=*/false, /*stepNonNegative=*/false);
}

void spreadNoWrap(ValueFacts &facts, bool startsNonNegative, bool stepNonNegative) {
  auto isNonNegative = [](Ref a) { return a->constant() && !a->constant()->isNegative(); };
  stepNonNegative |= isNonNegative(facts.expr->step());
  startsNonNegative |= isNonNegative(facts.expr->start());
  auto spread = [&](Wraps wraps, bool signsAgree) {
    if (stepNonNegative && (wraps & Nuw))
      wraps |= Nusw;
    if (signsAgree && (wraps & signedStep))
      wraps |= signedStep;
    return stepNonNegative && (wraps & Nusw) ? wraps | Nuw : wraps;
  };
  bool nonNegative = facts.bounds.range.isAllNonNegative() ||
                     ((facts.noWrap & Nsw) && startsNonNegative && stepNonNegative);
  facts.noWrap = spread(facts.noWrap, nonNegative && startsNonNegative);
  facts.linear = spread(facts.linear | facts.noWrap, nonNegative);
}

} // namespace scevtrack::scev
