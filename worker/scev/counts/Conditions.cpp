// Takes the condition of a branch or a switch apart into tests, and combines their counts.
#include "worker/scev/counts/Drift.h"
#include "worker/scev/counts/Threading.h"
#include "worker/scev/counts/rules/Rules.h"
#include "worker/scev/values/Syntax.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// Parts of one condition, or cases of one switch.
constexpr unsigned mostParts = 64;

class Reader {
public:
  explicit Reader(const Exit &exit) : exit(exit), core(exit.counted.core), algebra(core.algebra) {}

  /// The loop goes on while `condition` is `stay`.
  ExitCount count(const Value &condition, bool stay, bool isWhole) {
    if (budget == 0)
      return ExitCount::unknown(Reason::OverBudget);
    --budget;
    core.inputs.read(condition);
    auto stays = [&](const ConstantInt &outcome) { return outcome.isOne() == stay; };
    ExitCount count = takeApart(condition, stay, isWhole);
    tryHarder(count, condition, stays, isWhole);
    return count;
  }

  ExitCount count(const SwitchInst &dispatch) {
    auto stays = [&](const ConstantInt &outcome) {
      return core.contains(exit.counted.loop, dispatch.findCaseValue(&outcome)->getCaseSuccessor());
    };
    ExitCount count = takeApart(dispatch);
    tryHarder(count, *dispatch.getCondition(), stays, true);
    return count;
  }

private:
  /// The ways that do not mind how `subject` is tested.
  void tryHarder(ExitCount &count, const Value &subject, Stays stays, bool isWhole) {
    if (count.exact || count.never || exit.copies == 0)
      return;
    if (std::optional<uint64_t> iterations = simulate(exit, subject, stays)) {
      merge(count, exactly(algebra.constant(APInt(32, *iterations))));
      count.rule = "simulation";
    } else if (std::optional<ExitCount> threaded = ofThread(subject, stays, isWhole)) {
      merge(count, *threaded);
    }
  }

  std::optional<ExitCount> ofThread(const Value &subject, Stays stays, bool isWhole) {
    std::optional<Thread> thread = budget > 0 ? findThread(exit, subject, stays) : std::nullopt;
    if (!thread)
      return std::nullopt;
    --budget;
    isWhole &= thread->isComplete && thread->tests.size() + (thread->rest != nullptr) == 1;
    SmallVector<ExitCount, 3> counts;
    for (auto [condition, stay] : thread->tests)
      counts.push_back(count(*condition, stay, isWhole));
    if (thread->rest && thread->rest->getType()->isIntegerTy(1)) {
      bool onTrue = stays(*ConstantInt::getTrue(subject.getContext()));
      counts.push_back(count(*thread->rest, onTrue, isWhole));
    } else if (thread->rest) {
      counts.push_back(
          ofThread(*thread->rest, stays, isWhole).value_or(ExitCount::unknown(Reason::Unsolved)));
    }
    if (!thread->isComplete)
      counts.push_back(ExitCount::unknown(Reason::ConditionalExit));
    ExitCount all =
        firstOf(algebra, to_vector(make_pointer_range(std::as_const(counts))), /*lazily=*/true);
    all.rule = moreTelling(all.rule, "threaded");
    return all;
  }

  ExitCount takeApart(const Value &condition, bool stay, bool isWhole) {
    if (const auto *test = dyn_cast<ICmpInst>(&condition))
      return ofComparison(*test, stay ? test->getPredicate() : test->getInversePredicate(),
                          isWhole);
    if (const Value *negated = negatedIn(condition))
      return count(*negated, !stay, isWhole);
    if (std::optional<Junction> junction = asJunction(condition))
      return ofJunction(*junction, isa<SelectInst>(condition), stay, isWhole);
    if (const WithOverflowInst *checked = asOverflowFlag(condition)) {
      std::optional<ConstantRange> safe = safeRangeOf(*checked);
      return safe ? whileIn(*checked->getLHS(), stay ? safe->inverse() : *safe, isWhole)
                  : ExitCount::unknown(Reason::Unsolved);
    }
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
    ExitCount second = eitherLeaves ? countGiven(*junction.first, *junction.second, stay)
                                    : count(*junction.second, stay, false);
    if (eitherLeaves) {
      if (!isLazy && !first.exact && !first.never && second.exact)
        first = countGiven(*junction.second, *junction.first, stay);
      ExitCount both = firstOf(algebra, {&first, &second}, isLazy);
      append_range(both.sweeps, concat<Sweep>(first.sweeps, second.sweeps));
      return both;
    }
    // Both must fire at once. A test that has fired may pass again, so only a tie is certain.
    if (!isLazy && first.exact && first.exact == second.exact)
      return first;
    return ExitCount::unknown(Reason::Unsolved);
  }

  /// One part of a condition, which matters only while the `other` part is `stay` too.
  ExitCount countGiven(const Value &other, const Value &part, bool stay) {
    const auto *test = dyn_cast<ICmpInst>(&other);
    auto isUsable = [](const Value *side) {
      return isAnalysable(*side) && side->getType()->isIntegerTy();
    };
    size_t before = passed.size();
    if (test && all_of(test->operand_values(), isUsable))
      passed.push_back(Condition::comparison(
          stay ? test->getPredicate() : test->getInversePredicate(),
          core.factsOf(*test->getOperand(0)).expr, core.factsOf(*test->getOperand(1)).expr));
    ExitCount result = count(part, stay, false);
    passed.truncate(before);
    return result;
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
    return apply({stay, sideOf(a), sideOf(b), comparison.hasSameSign()}, isWhole, a, &b);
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
    return apply({stay, std::move(side), {algebra.constant(limit), limit}}, isWhole, value,
                 nullptr);
  }

  ExitCount against(const Value &value, Predicate stay, const APInt &limit, bool isWhole) {
    return whileIn(value, ConstantRange::makeExactICmpRegion(stay, limit), isWhole);
  }

  Test::Side sideOf(const Value &value) {
    const ValueFacts &facts = core.factsOf(value);
    Test::Side side{algebra.address(facts.expr), facts.bounds.range, facts.linear, &value,
                    facts.bounds.zeros};
    // An address that was reached without wrapping is at least its offset.
    const auto *gep = dyn_cast<GEPOperator>(&value);
    if (APInt offset(side.expr->width(), 0);
        gep && gep->hasNoUnsignedWrap() && gep->accumulateConstantOffset(core.layout, offset))
      narrow(side.range, ConstantRange::makeExactICmpRegion(CmpInst::ICMP_UGE, offset));
    return side;
  }

  /// Each test gets a scope of its own, since one may be poison where another has fired.
  ExitCount apply(const Test &test, bool isWhole, const Value &left, const Value *right) {
    Exit own = exit;
    own.isWholeCondition = isWhole;
    own.passed = passed;
    ExitCount count = countTest(own, test);
    if (!count.exact && !count.never)
      explain(count, left, right);
    return count;
  }

  /// Blames the side that varies in the least regular way, or the phi behind it.
  void explain(ExitCount &count, const Value &left, const Value *right) {
    auto regularity = [&](const Value &side) {
      Ref a = core.factsOf(side).expr;
      return exit.isInvariant(a) ? 2 : exit.isLine(a) ? 1 : 0;
    };
    const Value &side = right && regularity(*right) < regularity(left) ? *right : left;
    count.blame = dyn_cast<Instruction>(&side);
    if (count.reason != Reason::Unsolved && count.reason != Reason::VaryingBound)
      return;
    if (core.factsOf(side).wasCut) {
      count.reason = Reason::OverBudget;
    } else if (count.reason == Reason::Unsolved) {
      const PHINode *phi = findFeedingPhi(exit, side, [](const PHINode &) { return true; });
      count.blame = phi ? phi : count.blame;
      if (phi || core.factsOf(side).expr->hasRecurrence())
        count.reason = Reason::UnsolvedRecurrence;
    }
  }

  const Exit &exit;
  Core &core;
  Algebra &algebra;
  SmallVector<Condition, 2> passed;
  unsigned budget = mostParts;
};

} // namespace

ExitCount countExit(const Exit &exit) {
  const Instruction *terminator = exit.block.getTerminator();
  ExitCount count = ExitCount::unknown(Reason::Unsolved);
  if (const auto *branch = dyn_cast<BranchInst>(terminator))
    count =
        Reader(exit).count(*branch->getCondition(),
                           exit.core().contains(exit.counted.loop, branch->getSuccessor(0)), true);
  else if (const auto *dispatch = dyn_cast<SwitchInst>(terminator))
    count = Reader(exit).count(*dispatch);
  if (!count.exact && !count.blame)
    count.blame = terminator;
  return count;
}

} // namespace scevtrack::scev
