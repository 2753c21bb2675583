#include "server/Report.h"

#include "proto/wire/Totals.h"
#include "server/Projects.h"
#include "server/check/Findings.h"
#include "storage/Results.h"

#include <map>

namespace scevtrack::server {
namespace {

constexpr int failuresListed = 100;
constexpr size_t slowestListed = 10;
constexpr uint32_t mostClusters = 100;

} // namespace

v1::Report makeReport(storage::Database &database, const v1::Run &run,
                      const v1::ReportRequest &request) {
  unsigned projectDepth = std::max(request.project_depth(), 1U);
  v1::Report report;
  *report.mutable_run() = run;
  std::map<std::string, v1::Totals> projects;
  std::multimap<double, v1::ModuleResult, std::greater<>> slowest;
  storage::forEachResult(database, run.id(), 0, [&](storage::StoredResult &result) {
    v1::ModuleResult &module = result.module;
    module.clear_check();
    ++(*report.mutable_statuses())[v1::Status_Name(module.status())];
    if (module.status() == v1::SKIPPED)
      return true;
    accumulate(*report.mutable_totals(), result.totals);
    accumulate(projects[projectOf(module.path(), projectDepth)], result.totals);
    if (module.status() != v1::OK && report.failures_size() < failuresListed)
      *report.add_failures() = module;
    if (module.analysis_seconds() > 0)
      slowest.emplace(module.analysis_seconds(), module);
    if (slowest.size() > slowestListed)
      slowest.erase(std::prev(slowest.end()));
    return true;
  });

  for (const auto &[name, totals] : projects) {
    v1::Report::Project &project = *report.add_projects();
    project.set_name(name);
    *project.mutable_totals() = totals;
  }
  std::stable_sort(
      report.mutable_projects()->pointer_begin(), report.mutable_projects()->pointer_end(),
      [](const auto *a, const auto *b) { return a->totals().loops() > b->totals().loops(); });
  for (const auto &[seconds, module] : slowest)
    *report.add_slowest() = module;
  for (const v1::Report::Reason &reason : storage::countReasons(database, run.id()))
    *report.add_reasons() = reason;
  if (request.clusters() > 0)
    for (const v1::Report::Cluster &cluster :
         storage::findClusters(database, run.id(), std::min(request.clusters(), mostClusters)))
      *report.add_clusters() = cluster;
  if (run.options().has_check())
    *report.mutable_check() = reportFindings(database, run);
  return report;
}

v1::CheckReport reportFindings(storage::Database &database, const v1::Run &run) {
  v1::CheckReport report;
  storage::forEachResult(database, run.id(), 0, [&](const storage::StoredResult &result) {
    addToReport(report, result.module);
    return true;
  });
  rankGroups(report);
  return report;
}

} // namespace scevtrack::server
