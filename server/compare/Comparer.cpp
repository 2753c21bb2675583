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

/// Whether equal modules were still equal after each run's passes.
bool preparedAlike(const v1::Run &base, const v1::Run &next) {
  const std::string &passes = base.options().passes();
  return passes == next.options().passes() && (passes.empty() || passes == answers::defaultPasses);
}

Verdicts selection(const google::protobuf::RepeatedPtrField<std::string> &names,
                   const std::string &byDefault) {
  Verdicts selected = names.empty() ? Verdicts::named(byDefault) : Verdicts();
  for (const std::string &name : names)
    if (name != "cost")
      selected |= Verdicts::named(name);
  return selected;
}

} // namespace

class Comparer::Index {
public:
  Index(storage::Database &database, const v1::Run &base, const v1::Run &next)
      : database(database), samePreparation(preparedAlike(base, next)) {
    *overview.mutable_base() = base;
    *overview.mutable_new_() = next;
    double baseSeconds = 0;
    double nextSeconds = 0;
    for (ModulePair &pair : pairModules(database, base, next)) {
      if (pair.analysedInBoth()) {
        baseSeconds += pair.base.module.analysis_seconds();
        nextSeconds += pair.next.module.analysis_seconds();
        if (pair.base.answersId == pair.next.answersId) {
          countLoops(pair.base.totals.loops(), pair.base.totals.loops());
          continue;
        }
      } else if (!pair.judge().any()) {
        overview.set_modules_failing_in_both(overview.modules_failing_in_both() + 1);
        continue;
      }
      modules.push_back(std::move(pair));
    }
    *overview.mutable_cost() = judgeCost(base, next, baseSeconds, nextSeconds);
    judgeModules();
  }

  bool isOf(const v1::Run &base, const v1::Run &next) const {
    return overview.base().id() == base.id() && overview.new_().id() == next.id();
  }

  v1::Comparison answer(const v1::CompareRequest &request) const {
    v1::Comparison comparison = overview;
    applyGate(request, comparison);

    Verdicts wanted = selection(request.only(), "change");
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
    if (!pair.analysedInBoth()) {
      judgement.changes.push_back({module, 0, 0, pair.judge().rank(), pair.judge()});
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
    }
  }

  void applyGate(const v1::CompareRequest &request, v1::Comparison &comparison) const {
    (allVerdicts & selection(request.fail_on(), "loss"))
        .appendNames(*comparison.mutable_failed_on());
    bool gatesCost = request.fail_on().empty() ||
                     std::ranges::any_of(request.fail_on(), [](const std::string &name) {
                       return name == "cost" || name == "loss" || name == "change" || name == "any";
                     });
    if (gatesCost && comparison.cost().verdict() == v1::Cost::REGRESSED)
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

    size_t bytes = 0;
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
    }
    if (!pair.analysedInBoth()) {
      if (pair.inBase())
        *described[members[0]].mutable_base_module() = pair.base.module;
      if (pair.inNext())
        *described[members[0]].mutable_new_module() = pair.next.module;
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
  /// The parts of a response that are the same for every request.
  v1::Comparison overview;
  /// Only those that may differ.
  std::vector<ModulePair> modules;
  std::vector<Locator> changes;
  Verdicts allVerdicts;
};

v1::Comparison Comparer::compare(const v1::Run &base, const v1::Run &next,
                                 const v1::CompareRequest &request) {
  // A run in which no module reached a worker has no scheme.
  uint32_t baseScheme = base.analyst().hash_scheme();
  uint32_t nextScheme = next.analyst().hash_scheme();
  if (baseScheme != nextScheme && baseScheme != 0 && nextScheme != 0)
    throw Error(
        Error::FailedPrecondition,
        "the runs have hash schemes {} and {}; run the older commit again with this release",
        baseScheme, nextScheme);
  return indexFor(base, next)->answer(request);
}

std::shared_ptr<const Comparer::Index> Comparer::indexFor(const v1::Run &base,
                                                          const v1::Run &next) {
  {
    std::scoped_lock lock(mutex);
    for (const auto &index : recent)
      if (index->isOf(base, next))
        return index;
  }
  auto index = std::make_shared<const Index>(database, base, next);
  std::scoped_lock lock(mutex);
  recent.push_front(index);
  if (recent.size() > indexesKept)
    recent.pop_back();
  return index;
}

} // namespace scevtrack::server
