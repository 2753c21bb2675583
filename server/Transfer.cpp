#include "server/Transfer.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "proto/wire/Limits.h"
#include "server/Presentation.h"
#include "server/Validation.h"
#include "storage/Modules.h"
#include "storage/Recording.h"
#include "storage/Results.h"
#include "storage/Runs.h"
#include "storage/Upkeep.h"

#include <set>

namespace scevtrack::server {
namespace {

constexpr int mostAncestors = 5000;
constexpr size_t bytesPerTransaction = 4 * limits::mebibyte;

/// The nearest first.
void addAncestry(storage::Database &database, v1::StartRunRequest &request) {
  storage::Ancestry unvisited = storage::loadAncestry(database);
  std::vector<std::string> names{request.labels().commit()};
  for (size_t i = 0; i < names.size() && request.ancestry_size() < mostAncestors; ++i)
    if (auto node = unvisited.extract(names[i])) {
      v1::Commit &commit = *request.add_ancestry();
      commit.set_name(node.key());
      commit.mutable_parents()->Add(node.mapped().begin(), node.mapped().end());
      names.insert(names.end(), node.mapped().begin(), node.mapped().end());
    }
}

v1::RunRecord headOf(storage::Database &database, const v1::Run &run,
                     const std::vector<std::string> &digests) {
  v1::RunRecord record;
  v1::RunRecord::Head &head = *record.mutable_head();
  *head.mutable_analyst() = run.analyst();
  head.set_corpus_digest(run.corpus_digest());
  v1::StartRunRequest &request = *head.mutable_request();
  *request.mutable_labels() = run.labels();
  *request.mutable_options() = run.options();
  addAncestry(database, request);
  storage::forEachResult(database, run.id(), 0, [&](const storage::StoredResult &result) {
    v1::ModuleEntry &entry = *request.add_modules();
    entry.set_path(result.module.path());
    entry.set_digest(digests.at(result.position));
    entry.set_discovered(result.discovered);
    if (result.moduleId == 0) {
      entry.set_status(result.module.status());
      entry.set_error(result.module.error());
    }
    return true;
  });
  return record;
}

v1::RunRecord recordOf(storage::Database &database, const storage::StoredResult &stored) {
  v1::RunRecord record;
  v1::TaskResult &result = *record.mutable_result();
  result.set_id(stored.position);
  result.set_status(stored.module.status());
  result.set_error(stored.module.error());
  if (stored.answersId != 0)
    result.set_answers(storage::packedAnswers(database, stored.answersId));
  *result.mutable_costs() = stored.costs;
  // Rounds mean nothing without the other run of the pair.
  result.mutable_costs()->clear_rounds();
  if (!stored.packedPipeline.empty())
    *result.mutable_pipeline() = stored.pipeline();
  if (stored.module.has_check())
    *result.mutable_check() = stored.module.check();
  return record;
}

Error damaged(std::string_view how) {
  return {Error::InvalidArgument, "the exported run is damaged: {}", how};
}

/// The records of a stream, with a look at the next one.
class Records {
public:
  explicit Records(const std::function<bool(v1::RunRecord &)> &read) : read(read) { advance(); }

  void advance() {
    if (!read(next))
      next.Clear();
  }

  /// Passes the records of one kind to `store`, a few megabytes at a time.
  template <class Item, class Store>
  void drain(v1::RunRecord::KindCase kind, Item *(v1::RunRecord::*item)(), Store store) {
    while (next.kind_case() == kind) {
      std::vector<Item> items;
      for (size_t bytes = 0; next.kind_case() == kind && bytes < bytesPerTransaction; advance())
        bytes += items.emplace_back(std::move(*(next.*item)())).SpaceUsedLong();
      store(items);
    }
  }

  v1::RunRecord next;

private:
  const std::function<bool(v1::RunRecord &)> &read;
};

void storeResults(storage::Database &database, uint32_t runId,
                  const std::vector<v1::TaskResult> &results) {
  // All are checked, for answers that the database already has may come with costs that do not fit.
  std::map<std::string_view, v1::ModuleResult> byAnswers;
  for (const v1::TaskResult &result : results) {
    if (result.status() == v1::PENDING || !v1::Status_IsValid(result.status()))
      throw damaged("a module has no status");
    if (result.status() == v1::OK)
      presentAnswers(result.answers(), result.costs(), result.pipeline(), /*withValues=*/false,
                     byAnswers[result.answers()] = v1::ModuleResult());
  }
  storage::recordResults(database, runId, results, [&](const v1::TaskResult &result) {
    return byAnswers.at(result.answers());
  });
}

} // namespace

void exportRun(storage::Database &database, const v1::Run &run,
               const std::function<bool(const v1::RunRecord &)> &write) {
  std::vector<std::string> digests = storage::moduleDigests(database, run.id());
  bool open = write(headOf(database, run, digests));
  std::set<int64_t> sent{0};
  storage::forEachResult(database, run.id(), 0, [&](const storage::StoredResult &result) {
    if (!open || !sent.insert(result.moduleId).second)
      return open;
    v1::RunRecord record;
    record.mutable_module()->set_digest(digests.at(result.position));
    record.mutable_module()->set_content(storage::moduleContent(database, result.moduleId));
    return open = write(record);
  });
  storage::forEachResult(database, run.id(), 0, [&](const storage::StoredResult &result) {
    return open && (result.moduleId == 0 || write(recordOf(database, result)));
  });
}

v1::Run importRun(storage::Database &database, const std::function<bool(v1::RunRecord &)> &read) {
  Records records(read);
  if (!records.next.has_head())
    throw damaged("it does not start with the run");
  const v1::RunRecord::Head head = std::move(*records.next.mutable_head());
  // With no jobs, neither the engine nor the meter need be on this machine.
  v1::StartRunRequest request = completeRunRequest(head.request(), /*serverJobs=*/0);
  request.mutable_options()->set_jobs(head.request().options().jobs());
  records.advance();
  records.drain(v1::RunRecord::kModule, &v1::RunRecord::mutable_module,
                [&](const std::vector<v1::Upload> &uploads) {
                  for (const v1::Upload &upload : uploads) {
                    checkContent(upload.content());
                    if (sha256(upload.content()) != upload.digest())
                      throw damaged("a module does not match its SHA-256 digest");
                  }
                  storage::addModules(database, uploads);
                });

  uint32_t runId = 0;
  try {
    runId = storage::createRun(database, request, head.corpus_digest());
    records.drain(v1::RunRecord::kResult, &v1::RunRecord::mutable_result,
                  [&](const std::vector<v1::TaskResult> &results) {
                    storeResults(database, runId, results);
                  });
    v1::Run run = storage::findRun(database, runId).value_or(v1::Run());
    if (run.modules_done() != run.modules())
      throw damaged(
          fmt::format("it ends after {} of its {} modules", run.modules_done(), run.modules()));
    storage::finishRun(database, runId, v1::Run::COMPLETE, head.analyst());
    return storage::findRun(database, runId).value_or(run);
  } catch (const Error &error) {
    if (runId != 0)
      storage::deleteRuns(database, std::array{runId});
    if (error.code() == Error::DataLoss || error.code() == Error::FailedPrecondition)
      throw damaged(error.what());
    throw;
  }
}

} // namespace scevtrack::server
