// How far a recurrence gets before its loop ends. What is found here follows from counts alone,
// never from the flags of some instruction, so it holds for every value with that expression.
#include "worker/scev/facts/Scope.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

constexpr size_t mostExitsConsulted = 8;

/// Notes that a recurrence stays within `from`, widened by two distances that are read as unsigned.
void noteJourney(const ConstantRange &from, const APInt &down, const APInt &up,
                 RecurrenceFacts &facts) {
  if (isFull(from) && !(down.isZero() && up.isZero()))
    return;
  for (Sign sign : {Sign::Unsigned, Sign::Signed}) {
    APInt low = lowest(from, sign);
    APInt high = highest(from, sign);
    if (rankOf(low, sign).uge(down) && rankOf(high, sign).ule(~up)) {
      facts.noWrap |= wrapFor(sign);
      narrow(facts.range,
             ConstantRange::getNonEmpty(std::move(low) - down, std::move(high) + up + 1));
    }
  }
}

} // namespace

RecurrenceFacts Scope::travel(Ref recurrence) {
  RecurrenceFacts facts = travelByCounts(recurrence);
  for (const Condition &condition : assumedNoWrap)
    if (algebra.address(condition.left) == algebra.address(recurrence))
      facts.noWrap |= condition.noWrap;
  if ((facts.noWrap & (Nusw | Nuw)) == Nusw &&
      range(recurrence->step(), Sign::Signed).isAllNonNegative())
    facts.noWrap |= Nuw;
  return facts;
}

RecurrenceFacts Scope::travelByCounts(Ref recurrence) {
  unsigned width = recurrence->width();
  RecurrenceFacts facts{ConstantRange::getFull(width)};
  const LoopCounts *counts = countsOf(*recurrence->loop());
  if (!counts || !counts->constantMax || recurrence->isOversized())
    return facts;
  Ref start = algebra.address(recurrence->start());
  ConstantRange starts = range(start, Sign::Signed);
  ConstantRange strides = range(recurrence->step(), Sign::Signed);
  APInt zero = APInt::getZero(width);
  APInt fall = strides.getSignedMin().isNegative() ? -strides.getSignedMin() : zero;
  APInt rise = strides.getSignedMax().isNegative() ? zero : strides.getSignedMax();

  if (const APInt &most = *counts->constantMax->constant(); most.isIntN(width)) {
    bool fallsTooFar = false;
    bool risesTooFar = false;
    APInt down = fall.umul_ov(most.zextOrTrunc(width), fallsTooFar);
    APInt up = rise.umul_ov(most.zextOrTrunc(width), risesTooFar);
    if (!fallsTooFar && !risesTooFar)
      noteJourney(starts, down, up, facts);
    // Even one that wraps may not get all the way round.
    if (!fallsTooFar && !risesTooFar && facts.noWrap == 0 && !isFull(starts) && down.ult(~up))
      facts.range = starts.add(ConstantRange(-down, up + 1));
  }

  if (facts.noWrap == (Nsw | Nusw) && start->constant())
    return facts;

  // It keeps a fixed distance from a counter that is tested, so each value after its first is one
  // step from a value that is just that distance from one that passed the test.
  for (const LoopCounts::Exit &exit : ArrayRef(counts->exits).take_front(mostExitsConsulted))
    for (const Sweep &sweep : exit.count.sweeps) {
      if (sweep.recurrence->step() != recurrence->step())
        continue;
      Algebra::Split own = algebra.split(start);
      Algebra::Split tested = algebra.split(sweep.recurrence->start());
      if (own.core == tested.core) {
        RecurrenceFacts swept{ConstantRange::getFull(width)};
        noteJourney(shifted(sweep.range, own.offset - tested.offset), fall, rise, swept);
        facts.noWrap |= swept.noWrap;
        narrow(facts.range, swept.range.unionWith(starts));
      }
    }
  return facts;
}

Wraps Scope::proveNoWrap(Ref recurrence) {
  const LoopCounts *counts = countsOf(*recurrence->loop());
  const APInt *step = recurrence->step()->constant();
  if (!counts || !step || step->getBitWidth() == 1 || !step->abs().isOne())
    return 0;
  // With a unit step, and fewer steps than there are numbers, wrapping would end behind the start.
  Wraps noWrap = 0;
  for (const LoopCounts::Exit &exit : ArrayRef(counts->exits).take_front(mostExitsConsulted)) {
    Ref count = exit.count.exact;
    if (!count || count->isOversized() ||
        !exit.count.constantMax->constant()->isIntN(recurrence->width()))
      continue;
    Ref first = recurrence->start();
    Ref last = algebra.valueAt(recurrence, count);
    if (step->isNegative())
      std::swap(first, last);
    if (isKnown(CmpInst::ICMP_ULE, first, last))
      noWrap |= step->isNegative() ? Nusw : Nusw | Nuw;
    if (isKnown(CmpInst::ICMP_SLE, first, last))
      noWrap |= Nsw;
  }
  return noWrap;
}

Ref Scope::afterLoops(Ref a, function_ref<bool(const Loop &)> isOver) {
  Ref result = algebra.replaceRecurrences(a, [&](Ref recurrence) {
    const LoopCounts *counts =
        isOver(*recurrence->loop()) ? countsOf(*recurrence->loop()) : nullptr;
    if (!counts || !counts->exact || counts->exact->isOversized())
      return recurrence;
    // If the loop took no step, the step may be poison.
    Ref count = counts->exact;
    Ref last = algebra.valueAt(recurrence, count);
    Ref zero = algebra.constant(count->width(), 0);
    auto isSafe = [&](Ref step) { return isDefined(step, recurrence->start()); };
    if (all_of(recurrence->operands().drop_front(), isSafe))
      return last;
    return last->isPointer()
               ? recurrence
               : algebra.select(CmpInst::ICMP_EQ, count, zero, recurrence->start(), last);
  });
  return result ? result : a;
}

} // namespace scevtrack::scev
