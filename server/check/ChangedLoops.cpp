#include "server/check/ChangedLoops.h"

#include "proto/wire/Meters.h"
#include "server/Validation.h"
#include "server/check/Findings.h"
#include "storage/Modules.h"
#include "storage/Results.h"

namespace scevtrack::server {
namespace {

/// A loss claims less than before, and so needs no test.
constexpr std::array newClaims{"gain",
                               "conflict",
                               "exact_changed",
                               "symbolic_max_changed",
                               "predicated_changed",
                               "exit_count_changed",
                               "values_changed"};

} // namespace

v1::CheckReport checkChangedLoops(storage::Database &database, Comparer &comparer,
                                  Dispatcher &dispatcher, const v1::Run &base, const v1::Run &next,
                                  unsigned serverJobs, const std::function<bool()> &isCancelled) {
  v1::CompareRequest request;
  request.mutable_only()->Add(newClaims.begin(), newClaims.end());
  request.set_max_values(0);
  request.set_page_size(1000);
  std::map<std::string, std::vector<v1::Task::Loop>> byPath;
  do {
    v1::Comparison page = comparer.compare(base, next, request);
    for (const v1::Change &change : page.changes())
      if (change.has_new_()) {
        v1::Task::Loop &loop = byPath[change.path()].emplace_back();
        loop.set_function(change.function());
        loop.set_header(change.new_().header());
      }
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());

  v1::CheckReport report;
  report.mutable_coverage();
  if (byPath.empty())
    return report;
  v1::Options options = next.options();
  options.set_meter(std::string(meters::time));
  options.clear_jobs();
  options.mutable_check()->add_kinds(v1::EXECUTION);
  Dispatcher::Posting posting(dispatcher, completeOptions(options, serverJobs));
  Batch &batch = posting.batch();
  std::vector<v1::ModuleResult> modules;
  for (auto &[path, wanted] : byPath) {
    int64_t moduleId =
        storage::findResult(database, next.id(), path).value_or(storage::StoredResult()).moduleId;
    batch.add({static_cast<uint32_t>(modules.size()), false,
               [&database, moduleId] { return storage::moduleContent(database, moduleId); },
               std::move(wanted)});
    modules.emplace_back().set_path(path);
  }
  batch.close();

  for (std::vector<v1::TaskResult> results; !(results = batch.collect()).empty();) {
    if (isCancelled())
      throw Error(Error::Cancelled, "the client has gone");
    if (batch.analyst().engine_build() != next.analyst().engine_build() ||
        batch.analyst().engine_version() != next.analyst().engine_version())
      throw Error(Error::FailedPrecondition,
                  "the engine '{}' has changed since run #{}, whose claims it can no longer check",
                  options.engine(), next.id());
    for (v1::TaskResult &result : results) {
      modules[result.id()].set_status(result.status());
      *modules[result.id()].mutable_check() = std::move(*result.mutable_check());
    }
  }
  for (const v1::ModuleResult &module : modules)
    addToReport(report, module);
  rankGroups(report);
  return report;
}

} // namespace scevtrack::server
