#include "server/Report.h"

#include "proto/wire/Totals.h"
#include "storage/Results.h"

#include <map>

namespace scevtrack::server {
namespace {

constexpr int failuresListed = 100;
constexpr size_t slowestListed = 10;

std::string projectOf(const std::string &path, unsigned depth) {
  size_t end = 0;
  for (size_t slash = 0; depth > 0 && (slash = path.find('/', end + 1)) != std::string::npos;
       --depth)
    end = slash;
  return end == 0 ? "." : path.substr(0, end);
}

} // namespace

v1::Report makeReport(storage::Database &database, const v1::Run &run, unsigned projectDepth) {
  v1::Report report;
  *report.mutable_run() = run;
  std::map<std::string, v1::Totals> projects;
  std::multimap<double, v1::ModuleResult, std::greater<>> slowest;
  storage::forEachResult(database, run.id(), 0, [&](const storage::StoredResult &result) {
    const v1::ModuleResult &module = result.module;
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
  return report;
}

} // namespace scevtrack::server
