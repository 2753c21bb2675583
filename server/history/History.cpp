#include "server/history/History.h"

#include "proto/wire/Error.h"
#include "proto/wire/Totals.h"
#include "server/history/Lineage.h"
#include "server/history/LoopHistory.h"
#include "storage/Results.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_for_each.h>

namespace scevtrack::server {
namespace {

constexpr uint32_t defaultPoints = 50;
constexpr uint32_t mostPoints = 1000;

using Links = std::vector<Lineage::Link>;

bool fits(const std::string &wanted, const std::string &actual) {
  return wanted.empty() || wanted == actual;
}

/// The newest of `runs` that the request allows.
const v1::Run &modelFor(const v1::HistoryRequest &request, const std::vector<v1::Run> &runs) {
  for (const v1::Run &run : runs)
    if (!run.has_partner() && fits(request.engine(), run.options().engine()) &&
        fits(request.branch(), run.labels().branch()))
      return run;
  throw Error(Error::NotFound,
              "there is no complete run of that kind; `scevtrack runs` lists them");
}

/// `tip` and all that lead up to it, oldest first.
Links chainTo(const Links &links, const std::string &tip) {
  Links chain;
  std::for_each(links.rbegin(), links.rend(), [&](const Lineage::Link &link) {
    if (chain.empty() ? link.run->labels().commit() == tip : link.run == chain.back().previous)
      chain.push_back(link);
  });
  std::ranges::reverse(chain);
  return chain;
}

v1::Totals totalsOfRun(storage::Database &database, const v1::Run &run) {
  v1::Totals totals;
  storage::forEachResult(database, run.id(), 0, [&](const storage::StoredResult &result) {
    accumulate(totals, result.totals);
    return true;
  });
  return totals;
}

void addPoints(storage::Database &database, Comparer &comparer, const Links &links,
               v1::History &history) {
  std::map<const v1::Run *, v1::Totals> totals;
  for (const auto &[run, previous] : links)
    for (const v1::Run *each : {run, previous})
      if (each)
        totals[each] = {};
  tbb::parallel_for_each(totals,
                         [&](auto &entry) { entry.second = totalsOfRun(database, *entry.first); });

  std::vector<v1::Point> points(links.size());
  tbb::parallel_for(size_t{0}, links.size(), [&](size_t i) {
    auto [run, previous] = links[i];
    *points[i].mutable_run() = *run;
    *points[i].mutable_totals() = totals.at(run);
    if (!previous)
      return;
    v1::Comparison comparison = comparer.summarise(*previous, *run);
    v1::Step &step = *points[i].mutable_step();
    *step.mutable_base() = *previous;
    *step.mutable_base_totals() = totals.at(previous);
    *step.mutable_summary() = comparison.summary();
    *step.mutable_cost() = comparison.cost();
    *step.mutable_failed_on() = comparison.failed_on();
  });
  history.mutable_points()->Add(points.begin(), points.end());
}

} // namespace

v1::History makeHistory(storage::Database &database, Comparer &comparer,
                        const v1::HistoryRequest &request, const std::optional<v1::Run> &tip) {
  std::vector<v1::Run> runs = storage::completeRuns(database);
  std::erase_if(runs,
                [&](const v1::Run &run) { return !fits(request.corpus(), run.labels().corpus()); });
  Lineage lineage(tip ? *tip : modelFor(request, runs), runs, storage::loadAncestry(database));
  Links links = lineage.links();
  bool ofLoops =
      !request.function().empty() || !request.loop().empty() || !request.path_prefix().empty();
  Links onBranch = links;
  std::erase_if(onBranch, [&](const Lineage::Link &link) {
    return !fits(request.branch(), link.run->labels().branch());
  });
  // A loop is followed along one line of descent.
  if (tip || (ofLoops && !onBranch.empty()))
    links = chainTo(links, (tip ? *tip : *onBranch.back().run).labels().commit());
  else
    links = onBranch;
  size_t limit = std::min(request.limit() != 0 ? request.limit()
                          : ofLoops            ? mostPoints
                                               : defaultPoints,
                          mostPoints);
  links.erase(links.begin(), links.end() - static_cast<ptrdiff_t>(std::min(limit, links.size())));

  v1::History history;
  if (ofLoops) {
    std::vector<const v1::Run *> chain;
    for (const Lineage::Link &link : links)
      chain.push_back(link.run);
    followLoops(database, chain, request, history);
  } else {
    addPoints(database, comparer, links, history);
  }
  return history;
}

} // namespace scevtrack::server
