// The public questions, in terms of the core's.
#include "scevtrack/Evolution.h"
#include "worker/scev/facts/Scope.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

template <class Facts> Description publish(const Facts &facts) {
  return {facts.expr, facts.bounds.aligned(Sign::Unsigned), facts.bounds.aligned(Sign::Signed),
          static_cast<Wraps>(facts.noWrap & AllWraps)};
}

Description describeAnywhere(Core &core, const Value &value) {
  if (!core.isReachable(value))
    return publish(
        RefinedFacts{core.leafOf(value), Bounds::unknown(core.widthOf(*value.getType()))});
  const ValueFacts &facts = core.factsOf(value);
  if (!facts.followsLoop ||
      (facts.expr->isPointer() && !facts.expr->hasBlockedRecurrence() && core.premises.empty()))
    return publish(facts);
  return publish(core.describe(value));
}

} // namespace

Queries::Queries(std::unique_ptr<Core> core) : core(std::move(core)) {}
Queries::Queries(Queries &&) noexcept = default;
Queries::~Queries() = default;

Core &Queries::settled() {
  if (core->inputs.hasNews() && !core->settle()) {
    auto fresh = std::make_unique<Core>(core->function, core->dominators, core->loops,
                                        core->graph.isTracking);
    computedBefore += std::exchange(core, std::move(fresh))->graph.computed;
  }
  return *core;
}

Description Queries::describe(const Value &value) {
  Description description = describeAnywhere(settled(), value);
  if (core->premises.empty() || !core->isReachable(value))
    return description;
  const auto *instruction = dyn_cast<Instruction>(&value);
  Scope scope(*core, instruction ? *instruction->getParent() : core->function.getEntryBlock());
  Ref number = core->algebra.address(description.expr);
  narrow(description.unsignedRange, scope.range(number, Sign::Unsigned), ConstantRange::Unsigned);
  narrow(description.signedRange, scope.range(number, Sign::Signed), ConstantRange::Signed);
  if (number->isAffine())
    description.noWrap |= scope.travel(number).noWrap;
  return description;
}

Ref Queries::valueAt(const Value &value, const BasicBlock &place) {
  Ref expr = describe(value).expr;
  return core->dominators.isReachableFromEntry(&place) ? Scope(*core, place).afterLoops(expr, place)
                                                       : expr;
}

Ref Queries::lastValue(const Instruction &value, const Loop &loop) {
  Ref expr = valueAt(value, *value.getParent());
  Ref last = Scope(*core, *loop.getHeader()).afterLoops(expr, [&](const Loop &other) {
    return &other == &loop;
  });
  return last->isDefinedBefore(core->headerOf(loop)) ? last : nullptr;
}

std::optional<Condition> Queries::comparison(Predicate predicate, const Value &a, const Value &b) {
  settled();
  if (isa<UndefValue>(a) || isa<UndefValue>(b) || !core->isReachable(a) || !core->isReachable(b) ||
      (a.getType()->isPointerTy() && !core->hasPlainAddresses(*a.getType())))
    return std::nullopt;
  Ref left = core->algebra.address(core->factsOf(a).expr);
  return Condition::comparison(predicate, left, core->algebra.address(core->factsOf(b).expr));
}

bool Queries::isKnown(Predicate predicate, const Value &a, const Value &b,
                      const BasicBlock &place) {
  std::optional<Condition> claim = comparison(predicate, a, b);
  if (!claim || !core->dominators.isReachableFromEntry(&place))
    return false;
  Scope scope(*core, place);
  auto rangeOf = [&](const Value &value) {
    Description description = describe(value);
    return CmpInst::isSigned(predicate) ? description.signedRange : description.unsignedRange;
  };
  scope.assume(claim->left, rangeOf(a));
  scope.assume(claim->right, rangeOf(b));
  return scope.isKnown(predicate, claim->left, claim->right);
}

Counts Queries::counts(const Loop &loop) { return settled().countsOf(loop, Counting::InNest); }

SmallVector<std::pair<const BasicBlock *, Counts>> Queries::exitCounts(const Loop &loop) {
  SmallVector<std::pair<const BasicBlock *, Counts>> exits;
  for (const LoopCounts::Exit &exit : settled().countsOf(loop, Counting::InNest).exits)
    exits.emplace_back(exit.block, exit.count);
  return exits;
}

PredicatedCount Queries::predicatedCount(const Loop &loop) {
  return settled().predicatedCountOf(loop);
}

} // namespace scevtrack::scev
