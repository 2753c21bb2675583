#include "server/history/History.h"

#include "proto/wire/Error.h"
#include "proto/wire/Totals.h"
#include "server/Log.h"
#include "server/Projects.h"
#include "server/Validation.h"
#include "server/history/LoopHistory.h"
#include "storage/Results.h"

#include <oneapi/tbb/parallel_for.h>

namespace scevtrack::server {
namespace {

constexpr uint32_t defaultPoints = 50;
constexpr uint32_t mostPoints = 1000;
constexpr uint32_t mostProjects = 1000;

using Links = std::vector<Lineage::Link>;

bool fits(const std::string &wanted, const std::string &actual) {
  return wanted.empty() || wanted == actual;
}

/// The newest of `runs` that the request allows.
const v1::Run &modelFor(const v1::HistoryRequest &request, const std::vector<v1::Run> &runs) {
  for (const v1::Run &run : runs)
    if (!run.has_partner() && fits(request.engine(), run.options().engine()) &&
        fits(request.branch(), run.labels().branch()) &&
        fits(request.corpus(), run.labels().corpus()))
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

bool asksForLoops(const v1::HistoryRequest &request) {
  return !request.function().empty() || !request.loop().empty() || !request.path_prefix().empty();
}

Links linksFor(const v1::HistoryRequest &request, const std::optional<v1::Run> &tip,
               const Links &all) {
  if (tip)
    return chainTo(all, tip->labels().commit());
  Links onBranch = all;
  std::erase_if(onBranch, [&](const Lineage::Link &link) {
    return !fits(request.branch(), link.run->labels().branch());
  });
  // A loop is followed along one line of descent.
  return asksForLoops(request) && !onBranch.empty()
             ? chainTo(all, onBranch.back().run->labels().commit())
             : onBranch;
}

} // namespace

v1::History Historian::history(const v1::HistoryRequest &request,
                               const std::optional<v1::Run> &tip) {
  if (std::ranges::count(request.project(), '/') >= trackedDepths.most)
    throw Error(Error::InvalidArgument, "a project with a history is at most {} folders deep",
                trackedDepths.most);
  std::shared_ptr<const Catalog> known = catalog();
  auto family = known->familyOf(tip ? *tip : modelFor(request, known->runs()), request.corpus());
  Links links = linksFor(request, tip, family->links);
  size_t limit = std::min(request.limit() != 0    ? request.limit()
                          : asksForLoops(request) ? mostPoints
                                                  : defaultPoints,
                          mostPoints);
  size_t end = std::min<size_t>(pageStartOf(request.page_token(), links.size()), links.size());
  size_t start = end - std::min(limit, end);
  std::span page = std::span(links).subspan(start, end - start);

  v1::History history;
  if (start > 0)
    history.set_next_page_token(std::to_string(start));
  if (asksForLoops(request)) {
    std::vector<const v1::Run *> chain;
    for (const Lineage::Link &link : page)
      chain.push_back(link.run);
    followLoops(reader, chain, request, history);
    return history;
  }
  for (v1::Point &point : pointsOf(page, request.project()))
    *history.add_points() = std::move(point);
  known->listChoices(history);
  if (!page.empty())
    for (const std::string &project :
         storage::storedProjects(reader.database, page.back().run->id(), mostProjects))
      history.add_projects(project);
  if (!request.project().empty() &&
      std::ranges::all_of(history.points(),
                          [](const v1::Point &point) { return point.totals().modules() == 0; }))
    throw Error(Error::NotFound, "these runs have no module in the project '{}'",
                request.project());
  return history;
}

v1::Run Historian::baselineOf(const v1::Run &run) {
  if (run.has_partner() && run.partner() < run.id())
    if (std::optional<v1::Run> partner = storage::findRun(reader.database, run.partner()))
      return *partner;
  auto family = catalog()->familyOf(run);
  if (const v1::Run *baseline = family->lineage.baselineOf(run))
    return *baseline;
  throw Error(
      Error::NotFound,
      "no known ancestor of '{}' has a run with engine '{}' and the same workload; name the "
      "base, or record ancestors with `run --git` or --parent",
      run.labels().commit(), run.options().engine());
}

v1::Totals Historian::totalsOf(const v1::Run &run) {
  Lineage::Link alone{&run, nullptr};
  return pointsOf({&alone, 1}, "").front().totals();
}

std::shared_ptr<const Catalog> Historian::catalog() {
  std::scoped_lock lock(mutex);
  if (std::string now = storage::revisionOfRuns(reader.database); now != revision) {
    current = std::make_shared<Catalog>(reader.database);
    revision = now;
  }
  return current;
}

void Historian::record(const v1::Run &run) {
  if (run.has_partner() || run.options().has_check())
    return;
  try {
    auto family = catalog()->familyOf(run);
    for (const Lineage::Link &link : family->links)
      if (link.run->id() == run.id())
        pointsOf({&link, 1}, "");
  } catch (const std::exception &error) {
    log(Level::Warning, "history_not_recorded", {.run = run.id(), .message = error.what()});
  }
}

std::vector<v1::Point> Historian::pointsOf(std::span<const Lineage::Link> links,
                                           const std::string &project) {
  std::map<uint32_t, const v1::Run *> runs{{0, nullptr}};
  std::vector<storage::PointKey> keys;
  for (auto [run, previous] : links) {
    for (const v1::Run *each : {run, previous})
      if (each && runs.emplace(each->id(), each).second)
        keys.push_back({each->id()});
    if (previous)
      keys.push_back({run->id(), previous->id()});
  }
  std::ranges::sort(keys);
  std::vector<std::optional<v1::Point>> stored =
      storage::loadPoints(reader.database, keys, project);
  std::vector<v1::Point> parts(keys.size());
  tbb::parallel_for(size_t{0}, keys.size(), [&](size_t i) {
    std::optional<v1::Point> &found = stored[i];
    parts[i] =
        found ? std::move(*found) : workOut(*runs.at(keys[i].run), runs.at(keys[i].base))[project];
  });
  auto partFor = [&](storage::PointKey key) -> const v1::Point & {
    return parts[std::ranges::lower_bound(keys, key) - keys.begin()];
  };

  std::vector<v1::Point> points;
  for (auto [run, previous] : links) {
    v1::Point &point = points.emplace_back(partFor({run->id()}));
    *point.mutable_run() = *run;
    point.mutable_totals();
    if (!previous)
      continue;
    v1::Step &step = *point.mutable_step() = partFor({run->id(), previous->id()}).step();
    *step.mutable_base() = *previous;
    *step.mutable_base_totals() = partFor({previous->id()}).totals();
  }
  return points;
}

storage::Points Historian::workOut(const v1::Run &run, const v1::Run *base) {
  storage::Points points;
  if (base)
    for (auto &[project, step] : comparer.summarise(*base, run))
      *points[project].mutable_step() = std::move(step);
  else
    storage::forEachResult(reader.database, run.id(), 0, [&](const storage::StoredResult &result) {
      accumulate(*points[""].mutable_totals(), result.totals);
      if (result.module.status() != v1::SKIPPED)
        for (const std::string &project : trackedDepths.projectsOf(result.module.path()))
          accumulate(*points[project].mutable_totals(), result.totals);
      return true;
    });
  try {
    storage::storePoints(reader.database, {run.id(), base ? base->id() : 0}, points);
  } catch (const Error &error) {
    // A database that is full or read-only still has a history.
    log(Level::Warning, "history_not_recorded", {.run = run.id(), .message = error.what()});
  }
  return points;
}

} // namespace scevtrack::server
