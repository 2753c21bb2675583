#include "server/compare/ChangeIndex.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_for_each.h>
#include <oneapi/tbb/parallel_invoke.h>

namespace scevtrack::server {
namespace {

/// In order of path.
std::vector<ModulePair> pairModules(storage::Database &database, const v1::Run &base,
                                    const v1::Run &next) {
  std::array<std::vector<storage::StoredResult>, 2> sides;
  tbb::parallel_for(0, 2, [&](int side) {
    const v1::Run &run = side == 0 ? base : next;
    sides[side].reserve(run.modules());
    storage::forEachResult(database, run.id(), 0, [&](storage::StoredResult &result) {
      if (result.module.status() != v1::SKIPPED)
        sides[side].push_back(std::move(result));
      return true;
    });
  });
  std::vector<ModulePair> pairs;
  pairs.reserve(sides[1].size());
  auto before = sides[0].begin();
  auto after = sides[1].begin();
  while (before != sides[0].end() || after != sides[1].end()) {
    int order = before == sides[0].end()  ? 1
                : after == sides[1].end() ? -1
                                          : before->module.path().compare(after->module.path());
    ModulePair &pair = pairs.emplace_back();
    if (order <= 0)
      pair.base = std::move(*before++);
    if (order >= 0)
      pair.next = std::move(*after++);
  }
  return pairs;
}

void requireComparable(const v1::Run &base, const v1::Run &next) {
  // A run in which no module reached a worker has no scheme.
  uint32_t baseScheme = base.analyst().hash_scheme();
  uint32_t nextScheme = next.analyst().hash_scheme();
  if (baseScheme != nextScheme && baseScheme != 0 && nextScheme != 0)
    throw Error(
        Error::FailedPrecondition,
        "the runs have hash schemes {} and {}; run the older commit again with this release",
        baseScheme, nextScheme);
  if (base.options().pipeline().empty() != next.options().pipeline().empty())
    throw Error(Error::FailedPrecondition,
                "one of #{} and #{} ran a pipeline and the other the queries; name two runs of one "
                "workload, as `scevtrack runs` lists them",
                base.id(), next.id());
}

/// The losses of an edited loop, but for those that any new bound brings: a loop that now runs 200
/// times instead of 100 has a looser maximum, and is known just as well.
Verdicts beyondNewBound(Verdicts verdicts) {
  using v1::Summary;
  Verdicts losses = verdicts & Verdicts::withDirection(v1::LOSS);
  if (!(verdicts & Verdicts{Summary::kExactChangedFieldNumber}).any())
    return losses;
  return losses.without({Summary::kMaxLooserFieldNumber, Summary::kMultipleLostFieldNumber,
                         Summary::kRangesLostFieldNumber, Summary::kFlagsLostFieldNumber});
}

v1::ModuleResult outlineOf(const storage::StoredResult &result) {
  v1::ModuleResult module = result.module;
  if (!result.packedPipeline.empty())
    module.mutable_pipeline()->set_output_hash(result.pipeline().output_hash());
  return module;
}

uint64_t keyOf(const FunctionView &view, std::optional<size_t> loop) {
  return loop ? view.function().symbol(view.function().loops[*loop].header).key : 0;
}

} // namespace

ChangeIndex::ChangeIndex(AnswerReader &reader, const v1::Run &base, const v1::Run &next,
                         Depths depths, Detail detail)
    : reader(reader), samePreparation(preparedAlike(base, next)), projectDepths(depths) {
  requireComparable(base, next);
  *whole.mutable_base() = base;
  *whole.mutable_new_() = next;
  std::vector<ModulePair> measured;
  for (ModulePair &pair : pairModules(reader.database, base, next)) {
    if (pair.judge().any() || pair.base.answersId != pair.next.answersId) {
      modules.push_back({std::move(pair), {}});
    } else if (pair.analysedInBoth()) {
      countLoops(pair.base.totals.loops(), pair.base.totals.loops());
      measured.push_back(std::move(pair));
    } else {
      whole.set_modules_failing_in_both(whole.modules_failing_in_both() + 1);
    }
  }
  judgeModules();
  for (const Module &module : modules)
    if (module.pair.analysedInBoth())
      measured.push_back(module.pair);
  *whole.mutable_cost() = judgeCost(reader.database, base, next, measured, depths, detail);
}

ModuleDiff ChangeIndex::diffOf(const ModulePair &pair) const {
  SharedModule base;
  SharedModule next;
  tbb::parallel_invoke([&] { base = reader.read(pair.base); },
                       [&] { next = reader.read(pair.next); });
  return {std::move(base), std::move(next), samePreparation && !pair.edited()};
}

void ChangeIndex::countLoops(uint32_t compared, uint32_t unchanged) {
  whole.set_loops_compared(whole.loops_compared() + compared);
  whole.set_loops_unchanged(whole.loops_unchanged() + unchanged);
}

ChangeIndex::Judgement ChangeIndex::judgeModule(uint32_t index) {
  auto &[pair, names] = modules[index];
  Judgement judgement;
  auto add = [&, edited = pair.edited()](uint32_t function, uint32_t loop,
                                         Verdicts verdicts) -> Entry & {
    return judgement.changes.emplace_back(index, function, loop, verdicts.rank(), verdicts,
                                          edited ? beyondNewBound(verdicts)
                                                 : verdicts & Verdicts::withDirection(v1::LOSS));
  };
  if (Verdicts verdicts = pair.judge(); verdicts.any()) {
    names.resize(1);
    add(0, 0, verdicts);
    return judgement;
  }
  ModuleDiff diff = diffOf(pair);
  pair.functions = diff.matches();
  names.resize(diff.size());
  for (uint32_t function = 0; function < diff.size(); ++function) {
    FunctionDiff loops = diff.function(function);
    size_t earlier = judgement.changes.size();
    for (uint32_t loop = 0; loop < loops.size(); ++loop) {
      judgement.compared += loops.isOnBothSides(loop);
      if (Verdicts verdicts = loops.judge(loop); verdicts.any())
        add(function, loop, verdicts).keys = {keyOf(loops.baseView(), loops.match(loop).base),
                                              keyOf(loops.nextView(), loops.match(loop).next)};
      else
        ++judgement.unchanged;
    }
    const answers::Function &named =
        (pair.functions[function].next ? loops.nextView() : loops.baseView()).function();
    if (judgement.changes.size() > earlier)
      names[function] = {toUtf8(named.name), toUtf8(named.demangled)};
  }
  return judgement;
}

void ChangeIndex::judgeModules() {
  std::vector<Judgement> judgements(modules.size());
  tbb::parallel_for(uint32_t{0}, static_cast<uint32_t>(modules.size()),
                    [&](uint32_t module) { judgements[module] = judgeModule(module); });
  for (const Judgement &judgement : judgements) {
    countLoops(judgement.compared, judgement.unchanged);
    changes.insert(changes.end(), judgement.changes.begin(), judgement.changes.end());
  }
  std::ranges::stable_sort(changes, {}, &Entry::rank);
  VerdictCounts counts;
  for (const Entry &change : changes) {
    counts.add(change.verdicts);
    whole.set_loops_rebounded(whole.loops_rebounded() + (change.verdicts.direction() == v1::LOSS &&
                                                         !change.unexplained.any()));
  }
  *whole.mutable_summary() = counts.summary();
}

std::vector<v1::Change> ChangeIndex::describe(std::span<const Entry *const> page,
                                              size_t maxValues) const {
  std::map<uint32_t, std::vector<size_t>> byModule;
  for (size_t i = 0; i < page.size(); ++i)
    byModule[page[i]->module].push_back(i);
  std::vector<v1::Change> described(page.size());
  tbb::parallel_for_each(byModule, [&](const auto &group) {
    describeModule(modules[group.first].pair, page, group.second, maxValues, described);
  });
  return described;
}

void ChangeIndex::describeModule(const ModulePair &pair, std::span<const Entry *const> page,
                                 std::span<const size_t> members, size_t maxValues,
                                 std::span<v1::Change> described) const {
  for (size_t i : members) {
    page[i]->verdicts.appendNames(*described[i].mutable_verdicts());
    described[i].set_direction(page[i]->verdicts.direction());
    described[i].set_path(pair.path());
    described[i].set_reducible(!pair.edited());
  }
  if (pair.judge().any()) {
    if (pair.inBase())
      *described[members[0]].mutable_base_module() = outlineOf(pair.base);
    if (pair.inNext())
      *described[members[0]].mutable_new_module() = outlineOf(pair.next);
    return;
  }
  ModuleDiff diff = diffOf(pair);
  std::map<uint32_t, std::vector<size_t>> byFunction;
  for (size_t i : members)
    byFunction[page[i]->function].push_back(i);
  for (const auto &[function, indices] : byFunction) {
    FunctionDiff loops = diff.function(function);
    for (size_t i : indices)
      loops.describe(page[i]->loop, maxValues, described[i]);
  }
}

} // namespace scevtrack::server
