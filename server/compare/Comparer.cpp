#include "server/compare/Comparer.h"

#include "proto/wire/Error.h"
#include "proto/wire/Limits.h"
#include "proto/wire/Packing.h"
#include "server/Validation.h"
#include "server/compare/Cost.h"
#include "server/compare/ModuleDiff.h"

#include <oneapi/tbb/parallel_for.h>

namespace scevtrack::server {
namespace {

constexpr size_t indexesKept = 4;
constexpr uint32_t defaultMaxValues = 5;

/// Where a change is: in a module as a whole, or in one loop of its ModuleDiff.
struct Locator {
  uint32_t module = 0;
  uint32_t function = 0;
  uint32_t loop = 0;
  int rank = 0;
  Verdicts verdicts;
};

std::vector<ModulePair> pairModules(storage::Database &database, const v1::Run &base,
                                    const v1::Run &next) {
  std::map<std::string, ModulePair> byPath;
  for (auto [run, side] :
       {std::pair(&base, &ModulePair::base), std::pair(&next, &ModulePair::next)})
    storage::forEachResult(database, run->id(), 0, [&, side = side](storage::StoredResult &result) {
      if (result.module.status() != v1::SKIPPED) {
        ModulePair &pair = byPath[result.module.path()];
        pair.*side = std::move(result);
      }
      return true;
    });
  std::vector<ModulePair> pairs;
  pairs.reserve(byPath.size());
  for (auto &[path, pair] : byPath)
    pairs.push_back(std::move(pair));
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

using Names = google::protobuf::RepeatedPtrField<std::string>;

std::vector<std::string> namesOr(const Names &names, const std::string &byDefault) {
  return names.empty() ? std::vector{byDefault} : std::vector(names.begin(), names.end());
}

Verdicts selection(const Names &names) {
  Verdicts selected;
  for (const std::string &name : namesOr(names, "change"))
    if (name != "cost")
      selected |= Verdicts::named(name);
  return selected;
}

} // namespace

class Comparer::Index {
public:
  Index(storage::Database &database, const v1::Run &base, const v1::Run &next,
        unsigned projectDepth)
      : database(database), samePreparation(preparedAlike(base, next)), projectDepth(projectDepth) {
    requireComparable(base, next);
    *overview.mutable_base() = base;
    *overview.mutable_new_() = next;
    std::vector<ModulePair> measured;
    for (ModulePair &pair : pairModules(database, base, next)) {
      if (pair.judge().any() || pair.base.answersId != pair.next.answersId)
        modules.push_back(pair);
      else if (pair.analysedInBoth())
        countLoops(pair.base.totals.loops(), pair.base.totals.loops());
      else
        overview.set_modules_failing_in_both(overview.modules_failing_in_both() + 1);
      if (pair.analysedInBoth())
        measured.push_back(std::move(pair));
    }
    *overview.mutable_cost() = judgeCost(database, base, next, measured, projectDepth);
    judgeModules();
  }

  bool isOf(const v1::Run &base, const v1::Run &next, unsigned depth) const {
    return overview.base().id() == base.id() && overview.new_().id() == next.id() &&
           projectDepth == depth;
  }

  v1::Comparison withoutChanges(const v1::CompareRequest &request) const {
    v1::Comparison comparison = overview;
    applyGate(request, comparison);
    return comparison;
  }

  v1::Comparison answer(const v1::CompareRequest &request) const {
    v1::Comparison comparison = withoutChanges(request);
    if (!request.page_token().empty())
      clearParts(*comparison.mutable_cost());

    Verdicts wanted = selection(request.only());
    size_t first = pageStartOf(request.page_token());
    size_t pageSize = pageSizeOf(request.page_size());
    std::vector<Locator> page;
    uint32_t total = 0;
    for (const Locator &change : changes)
      if ((change.verdicts & wanted).any() && total++ >= first && page.size() < pageSize)
        page.push_back(change);
    comparison.set_total_changes(total);

    describe(page, request.has_max_values() ? request.max_values() : defaultMaxValues, comparison);
    if (size_t end = first + comparison.changes_size(); end < total)
      comparison.set_next_page_token(std::to_string(end));
    return comparison;
  }

private:
  ModuleDiff diffOf(const ModulePair &pair) const {
    const auto &[base, next] = pair;
    return {unpack(storage::packedAnswers(database, base.answersId)),
            unpack(storage::packedAnswers(database, next.answersId)),
            samePreparation && base.moduleId == next.moduleId};
  }

  void countLoops(uint32_t compared, uint32_t unchanged) {
    overview.set_loops_compared(overview.loops_compared() + compared);
    overview.set_loops_unchanged(overview.loops_unchanged() + unchanged);
  }

  struct Judgement {
    std::vector<Locator> changes;
    uint32_t compared = 0;
    uint32_t unchanged = 0;
  };

  Judgement judgeModule(uint32_t module) const {
    const ModulePair &pair = modules[module];
    Judgement judgement;
    if (Verdicts whole = pair.judge(); whole.any()) {
      judgement.changes.push_back({module, 0, 0, whole.rank(), whole});
      return judgement;
    }
    ModuleDiff diff = diffOf(pair);
    for (uint32_t function = 0; function < diff.size(); ++function) {
      FunctionDiff loops = diff.function(function);
      for (uint32_t loop = 0; loop < loops.size(); ++loop) {
        Verdicts verdicts = loops.judge(loop);
        judgement.compared += loops.isOnBothSides(loop);
        if (verdicts.any())
          judgement.changes.push_back({module, function, loop, verdicts.rank(), verdicts});
        else
          ++judgement.unchanged;
      }
    }
    return judgement;
  }

  void judgeModules() {
    std::vector<Judgement> judgements(modules.size());
    tbb::parallel_for(uint32_t{0}, static_cast<uint32_t>(modules.size()),
                      [&](uint32_t module) { judgements[module] = judgeModule(module); });
    for (const Judgement &judgement : judgements) {
      countLoops(judgement.compared, judgement.unchanged);
      changes.insert(changes.end(), judgement.changes.begin(), judgement.changes.end());
    }
    std::ranges::stable_sort(changes, {}, &Locator::rank);
    v1::Summary &summary = *overview.mutable_summary();
    for (const Locator &change : changes) {
      change.verdicts.countIn(summary);
      allVerdicts |= change.verdicts;
      Verdicts losses = change.verdicts & Verdicts::withDirection(v1::LOSS);
      Verdicts unexplained =
          modules[change.module].edited() ? beyondNewBound(change.verdicts) : losses;
      unexplainedLosses |= unexplained;
      overview.set_loops_rebounded(overview.loops_rebounded() +
                                   (losses.any() && !unexplained.any()));
    }
  }

  void applyGate(const v1::CompareRequest &request, v1::Comparison &comparison) const {
    const v1::Cost &cost = overview.cost();
    bool regressed = cost.verdict() == v1::Cost::REGRESSED;
    Verdicts failed;
    bool failsOnCost = false;
    for (const std::string &name : namesOr(request.fail_on(), "loss")) {
      if (name != "cost")
        failed |= name == "loss" ? unexplainedLosses : allVerdicts & Verdicts::named(name);
      if (name == "cost" || name == "loss" || name == "change" || name == "any")
        failsOnCost |=
            !cost.blow_ups().empty() || (regressed && (name != "loss" || !cost.due_to_edits()));
    }
    failed.appendNames(*comparison.mutable_failed_on());
    if (failsOnCost)
      comparison.add_failed_on("cost");
  }

  /// Adds the changes of `page`, or as many as fit in a response.
  void describe(std::span<const Locator> page, size_t maxValues, v1::Comparison &comparison) const {
    std::map<uint32_t, std::vector<size_t>> byModule;
    for (size_t i = 0; i < page.size(); ++i)
      byModule[page[i].module].push_back(i);
    std::vector<std::pair<uint32_t, std::vector<size_t>>> groups(byModule.begin(), byModule.end());
    std::vector<v1::Change> described(page.size());
    tbb::parallel_for(size_t{0}, groups.size(), [&](size_t group) {
      describeModule(modules[groups[group].first], page, groups[group].second, maxValues,
                     described);
    });

    size_t bytes = comparison.ByteSizeLong();
    for (v1::Change &change : described) {
      bytes += change.ByteSizeLong();
      if (bytes > limits::pageBytes && !comparison.changes().empty())
        break;
      *comparison.add_changes() = std::move(change);
    }
  }

  void describeModule(const ModulePair &pair, std::span<const Locator> page,
                      std::span<const size_t> members, size_t maxValues,
                      std::span<v1::Change> described) const {
    for (size_t i : members) {
      page[i].verdicts.appendNames(*described[i].mutable_verdicts());
      described[i].set_direction(page[i].verdicts.direction());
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
      byFunction[page[i].function].push_back(i);
    for (const auto &[function, indices] : byFunction) {
      FunctionDiff loops = diff.function(function);
      for (size_t i : indices)
        loops.describe(page[i].loop, maxValues, described[i]);
    }
  }

  storage::Database &database;
  bool samePreparation;
  unsigned projectDepth;
  /// The parts of a response that are the same for every request.
  v1::Comparison overview;
  /// Only those that may differ.
  std::vector<ModulePair> modules;
  std::vector<Locator> changes;
  Verdicts allVerdicts;
  Verdicts unexplainedLosses;
};

v1::Comparison Comparer::compare(const v1::Run &base, const v1::Run &next,
                                 const v1::CompareRequest &request) {
  return indexFor(base, next, std::max(request.project_depth(), 1U))->answer(request);
}

v1::Comparison Comparer::summarise(const v1::Run &base, const v1::Run &next) {
  v1::Comparison comparison = Index(database, base, next, 1).withoutChanges({});
  clearParts(*comparison.mutable_cost());
  return comparison;
}

std::shared_ptr<const Comparer::Index> Comparer::indexFor(const v1::Run &base, const v1::Run &next,
                                                          unsigned projectDepth) {
  {
    std::scoped_lock lock(mutex);
    for (const auto &index : recent)
      if (index->isOf(base, next, projectDepth))
        return index;
  }
  auto index = std::make_shared<const Index>(database, base, next, projectDepth);
  std::scoped_lock lock(mutex);
  recent.push_front(index);
  if (recent.size() > indexesKept)
    recent.pop_back();
  return index;
}

} // namespace scevtrack::server
