// Takes the condition of a branch or a switch apart into tests, and combines their counts.
#include "worker/scev/counts/Exit.h"
#include "worker/scev/values/Syntax.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// Parts of one condition, or cases of one switch.
constexpr unsigned mostParts = 64;

Ref baseOf(Ref pointer) {
  while (!pointer->is(Kind::Opaque))
    pointer = *find_if(pointer->operands(), [](Ref operand) { return operand->isPointer(); });
  return pointer;
}

class Reader {
public:
  explicit Reader(const Exit &exit) : exit(exit), core(exit.counted.core), algebra(core.algebra) {}

  /// The loop goes on while `condition` is `stay`.
  ExitCount count(const Value &condition, bool stay, bool isWhole) {
    if (budget == 0)
      return ExitCount::unknown(Reason::OverBudget);
    --budget;
    core.inputs.read(condition);
    return orSimulated(takeApart(condition, stay, isWhole), condition,
                       [&](const ConstantInt &outcome) { return outcome.isOne() == stay; });
  }

  ExitCount count(const SwitchInst &dispatch) {
    return orSimulated(
        takeApart(dispatch), *dispatch.getCondition(), [&](const ConstantInt &outcome) {
          return exit.counted.loop.contains(dispatch.findCaseValue(&outcome)->getCaseSuccessor());
        });
  }

private:
  ExitCount orSimulated(ExitCount count, const Value &subject,
                        function_ref<bool(const ConstantInt &)> stays) {
    if (!count.exact && !count.never)
      if (std::optional<uint64_t> iterations = simulate(exit, subject, stays))
        merge(count, exactly(algebra.constant(APInt(32, *iterations))));
    return count;
  }

  ExitCount takeApart(const Value &condition, bool stay, bool isWhole) {
    if (const auto *test = dyn_cast<ICmpInst>(&condition))
      return ofComparison(*test, stay ? test->getPredicate() : test->getInversePredicate(),
                          isWhole);
    if (const Value *negated = negatedIn(condition))
      return count(*negated, !stay, isWhole);
    if (std::optional<Junction> junction = asJunction(condition))
      return ofJunction(*junction, isa<SelectInst>(condition), stay, isWhole);
    if (const auto *part = dyn_cast<ExtractValueInst>(&condition);
        part && part->getIndices()[0] == 1)
      if (const auto *checked = dyn_cast<WithOverflowInst>(part->getAggregateOperand()))
        return ofOverflowCheck(*checked, stay, isWhole);
    return against(condition, stay ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ, APInt(1, 0), isWhole);
  }

  ExitCount takeApart(const SwitchInst &dispatch) {
    const Loop &loop = exit.counted.loop;
    bool defaultStays = loop.contains(dispatch.getDefaultDest());
    SmallVector<APInt, 4> odd;
    for (const auto &option : dispatch.cases())
      if (loop.contains(option.getCaseSuccessor()) != defaultStays)
        odd.push_back(option.getCaseValue()->getValue());
    if (odd.size() > mostParts)
      return ExitCount::unknown(Reason::OverBudget);

    if (!defaultStays) {
      ConstantRange staying =
          ConstantRange::getEmpty(core.widthOf(*dispatch.getCondition()->getType()));
      for (const APInt &value : odd)
        staying = staying.unionWith(value);
      return staying.isSizeLargerThan(odd.size())
                 ? ExitCount::unknown(Reason::Unsolved)
                 : whileIn(*dispatch.getCondition(), staying, true);
    }
    SmallVector<ExitCount, 2> counts;
    for (const APInt &value : odd)
      counts.push_back(against(*dispatch.getCondition(), CmpInst::ICMP_NE, value, odd.size() == 1));
    return firstOf(algebra, to_vector(make_pointer_range(std::as_const(counts))), /*lazily=*/false);
  }

  ExitCount ofJunction(const Junction &junction, bool isLazy, bool stay, bool isWhole) {
    bool eitherLeaves = junction.isAnd == stay;
    if (const auto *fixed = dyn_cast<ConstantInt>(junction.second);
        fixed && fixed->isOne() == junction.isAnd)
      return count(*junction.first, stay, isWhole);
    if (const auto *fixed = dyn_cast<ConstantInt>(junction.first);
        fixed && fixed->isOne() == junction.isAnd)
      return count(*junction.second, stay, isWhole);
    ExitCount first = count(*junction.first, stay, false);
    ExitCount second = count(*junction.second, stay, false);
    if (eitherLeaves) {
      ExitCount both = firstOf(algebra, {&first, &second}, isLazy);
      append_range(both.sweeps, concat<Sweep>(first.sweeps, second.sweeps));
      return both;
    }
    // Both must fire at once. A test that has fired may pass again, so only a tie is certain.
    if (!isLazy && first.exact && first.exact == second.exact)
      return first;
    return ExitCount::unknown(Reason::Unsolved);
  }

  ExitCount ofComparison(const ICmpInst &comparison, Predicate stay, bool isWhole) {
    const Value &a = *comparison.getOperand(0);
    const Value &b = *comparison.getOperand(1);
    if (!isAnalysable(a) || !isAnalysable(b))
      return ExitCount::unknown(Reason::Unsolved);
    // Without addresses, all that can be told is whether two offsets from one base are equal.
    if (a.getType()->isPointerTy() && !core.hasPlainAddresses(*a.getType()) &&
        (!comparison.isEquality() || baseOf(core.factsOf(a).expr) != baseOf(core.factsOf(b).expr)))
      return ExitCount::unknown(Reason::Unsolved);
    ExitCount count = apply({stay, sideOf(a), sideOf(b), comparison.hasSameSign()}, isWhole);
    bool isPuzzled = count.reason == Reason::Unsolved || count.reason == Reason::VaryingBound;
    if (isPuzzled && (core.factsOf(a).wasCut || core.factsOf(b).wasCut))
      count.reason = Reason::OverBudget;
    return count;
  }

  ExitCount ofOverflowCheck(const WithOverflowInst &checked, bool staysOnOverflow, bool isWhole) {
    const auto *amount = dyn_cast<ConstantInt>(checked.getRHS());
    if (!amount)
      return ExitCount::unknown(Reason::Unsolved);
    ConstantRange safe = ConstantRange::makeExactNoWrapRegion(
        checked.getBinaryOp(), amount->getValue(), checked.getNoWrapKind());
    return whileIn(*checked.getLHS(), staysOnOverflow ? safe.inverse() : safe, isWhole);
  }

  ExitCount whileIn(const Value &value, const ConstantRange &staying, bool isWhole) {
    if (!isAnalysable(value))
      return ExitCount::unknown(Reason::Unsolved);
    Predicate stay{};
    APInt limit;
    APInt offset;
    staying.getEquivalentICmp(stay, limit, offset);
    Test::Side side = sideOf(value);
    if (!offset.isZero())
      side = {algebra.add(side.expr, offset), shifted(side.range, offset)};
    return apply({stay, std::move(side), {algebra.constant(limit), limit}}, isWhole);
  }

  ExitCount against(const Value &value, Predicate stay, const APInt &limit, bool isWhole) {
    return whileIn(value, ConstantRange::makeExactICmpRegion(stay, limit), isWhole);
  }

  Test::Side sideOf(const Value &value) {
    const ValueFacts &facts = core.factsOf(value);
    return {algebra.address(facts.expr), facts.bounds.range, facts.linear, &value,
            facts.bounds.zeros};
  }

  /// Each test gets a scope of its own, since one may be poison where another has fired.
  ExitCount apply(const Test &test, bool isWhole) {
    Exit own = exit;
    own.isWholeCondition = isWhole;
    ExitCount count = countTest(own, test);
    if (auto *conditions = exit.counted.conditions; conditions && !count.exact && !count.never)
      if (Ref exact = countUnderConditions(own, test, *conditions))
        merge(count, exactly(own, exact));
    return count;
  }

  const Exit &exit;
  Core &core;
  Algebra &algebra;
  unsigned budget = mostParts;
};

} // namespace

ExitCount countExit(const Exit &exit) {
  const Instruction *terminator = exit.block.getTerminator();
  if (const auto *branch = dyn_cast<BranchInst>(terminator))
    return Reader(exit).count(
        *branch->getCondition(),
        exit.counted.core.contains(exit.counted.loop, branch->getSuccessor(0)), true);
  if (const auto *dispatch = dyn_cast<SwitchInst>(terminator))
    return Reader(exit).count(*dispatch);
  return ExitCount::unknown(Reason::Unsolved);
}

} // namespace scevtrack::scev
