#include "worker/scev/counts/Counting.h"

#include "worker/scev/counts/Layout.h"
#include "worker/scev/counts/rules/Rules.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// Exits off the spine that are looked at.
constexpr size_t mostSideExits = 8;

bool isSettled(const ExitCount &count) { return count.exact || count.never; }

class Counter {
public:
  Counter(Core &core, const Loop &loop, Counting counting)
      : core(core), counted(core, loop), scope(core, loop, counting) {
    core.inputs.readBody(loop);
    spine = spineOf(counted);
  }

  LoopCounts count() {
    for (const BasicBlock *block : spine)
      if (canLeave(counted, *block))
        counts.exits.push_back({block, 1, countExit({counted, *block, scope})});
    countCopies();
    combine();
    if (!counts.exact || !counts.exact->constant())
      objectBound = boundByObjects(counted, scope, spine);
    if (objectBound)
      combine();

    // Widening needs a count, and a count may need widening. A second round breaks the circle: the
    // maximum from one exit may show that the counter in another does not wrap, or that it does not
    // matter if another never fires.
    auto mayGain = [](const LoopCounts::Exit &exit) {
      return exit.count.reason == Reason::MayWrap || exit.count.reason == Reason::MayBeEndless;
    };
    std::optional<LoopCounts> firstRound;
    if (counts.constantMax && any_of(counts.exits, mayGain)) {
      scope.assumeCounts(firstRound.emplace(counts));
      counted.ceiling = counts.constantMax;
      for (LoopCounts::Exit &exit : counts.exits)
        if (mayGain(exit))
          merge(exit.count, countExit({counted, *exit.block, scope, true, exit.copies}));
      combine();
    }
    conclude();
    if (counts.blame)
      core.inputs.read(*counts.blame);
    return std::move(counts);
  }

  PredicatedCount countWithConditions(const LoopCounts &plain) {
    PredicatedCount result;
    counts = plain;
    for (LoopCounts::Exit &exit : counts.exits) {
      if (!isSettled(exit.count))
        merge(exit.count,
              countExit({counted, *exit.block, scope, true, exit.copies, {}, &result.conditions}));
      if (!isSettled(exit.count))
        return {};
    }
    combine();
    conclude();
    result.exact = counts.exact;
    return result.exact ? result : PredicatedCount();
  }

private:
  ArrayRef<const BasicBlock *> sideExits() {
    if (!offSpine)
      offSpine = exitsOff(counted, spine);
    return *offSpine;
  }

  void countCopies() {
    ArrayRef<const BasicBlock *> side = sideExits();
    const BasicBlock *fork =
        side.size() <= mostSideExits ? placeOfCopies(counted, spine, side) : nullptr;
    if (!fork)
      return;
    auto *later = find_if(counts.exits, [&](const LoopCounts::Exit &exit) {
      return core.places.of(*exit.block).level > core.places.of(*fork).level;
    });
    auto copies = static_cast<unsigned>(side.size());
    counts.exits.insert(later,
                        {side[0], copies, countExit({counted, *side[0], scope, true, copies})});
  }

  void combine() {
    SmallVector<const ExitCount *, 4> parts;
    for (const LoopCounts::Exit &exit : counts.exits)
      parts.push_back(&exit.count);
    ExitCount all = firstOf(core.algebra, parts, /*lazily=*/true);
    if (objectBound)
      merge(all, atMost(objectBound, Reason::Unsolved));
    static_cast<Counts &>(counts) = all;
    if (counts.exact && counts.rule.empty())
      counts.rule = "maximum_of_zero";
  }

  /// Whether an exit off the spine cannot be taken before the last iteration.
  bool comesTooLate(const BasicBlock &block) {
    ExitCount own = countExit({counted, block, scope, false, 0});
    if (own.never || !own.exact)
      return own.never;
    Algebra &algebra = core.algebra;
    unsigned width = std::max(own.exact->width(), counts.exact->width());
    Ref earliest = algebra.extend(own.exact, Sign::Unsigned, width);
    Scope goesRound = scope;
    // If the count is 0, no exit comes early.
    goesRound.assume(Condition::comparison(CmpInst::ICMP_NE, counts.exact,
                                           algebra.constant(counts.exact->width(), 0)));
    Ref count = goesRound.decide(counts.exact);
    return count && goesRound.isKnown(CmpInst::ICMP_ULE,
                                      algebra.extend(count, Sign::Unsigned, width), earliest);
  }

  /// Takes back a count that an exit off the spine may cut short.
  void conclude() {
    if (counts.exact ? counts.exact->isZero() : counts.reason != Reason::NoExit)
      return;
    bool hasCopies =
        any_of(counts.exits, [](const LoopCounts::Exit &exit) { return exit.copies > 1; });
    ArrayRef<const BasicBlock *> side = hasCopies ? ArrayRef<const BasicBlock *>() : sideExits();
    if (!counts.exact && side.empty() && !counts.exits.empty())
      counts.blame = counts.exits[0].block->getTerminator();
    else if (!counts.exact && side.empty())
      counts.blame = spine.back()->getTerminator();
    if (side.empty())
      return;

    const LoopCounts regular = counts;
    scope.assumeCounts(regular);
    const auto *obstacle = find_if(side, [&](const BasicBlock *block) {
      return !counts.exact || side.size() > mostSideExits || !comesTooLate(*block);
    });
    counts.rule = moreTelling(counts.rule, "side_exit");
    if (obstacle != side.end())
      static_cast<Counts &>(counts) = {
          nullptr, counts.constantMax,      counts.symbolicMax,
          1,       Reason::ConditionalExit, (*obstacle)->getTerminator(),
          {}};
  }

  Core &core;
  CountedLoop counted;
  Scope scope;
  SmallVector<const BasicBlock *, 8> spine;
  std::optional<SmallVector<const BasicBlock *, 4>> offSpine;
  LoopCounts counts;
  Ref objectBound = nullptr;
};

} // namespace

LoopCounts countLoop(Core &core, const Loop &loop, Counting counting) {
  return Counter(core, loop, counting).count();
}

PredicatedCount countWithConditions(Core &core, const Loop &loop) {
  const LoopCounts &plain = core.countsOf(loop, Counting::InNest);
  return plain.exact ? PredicatedCount{plain.exact, {}}
                     : Counter(core, loop, Counting::InNest).countWithConditions(plain);
}

} // namespace scevtrack::scev
