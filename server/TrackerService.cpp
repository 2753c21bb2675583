#include "server/TrackerService.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Limits.h"
#include "server/Details.h"
#include "server/Listings.h"
#include "server/Presentation.h"
#include "server/Report.h"
#include "server/Transfer.h"
#include "server/Validation.h"
#include "server/check/ChangedLoops.h"
#include "storage/Modules.h"
#include "storage/Results.h"
#include "storage/Runs.h"

namespace scevtrack::server {

TrackerService::TrackerService(const Gate &gate, Dispatcher &dispatcher, unsigned jobs,
                               const std::optional<std::filesystem::path> &database)
    : gate(gate), dispatcher(dispatcher), jobs(jobs) {
  if (database)
    archive.emplace(*database, dispatcher);
}

grpc::Status TrackerService::withArchive(const Context &context,
                                         const std::function<void(Archive &)> &handler) {
  return gate.admit(context, [&] {
    if (!archive)
      throw Error(Error::FailedPrecondition, "this server has no database");
    handler(*archive);
  });
}

grpc::Status TrackerService::Analyze(Context *context, AnalyzeStream *stream) {
  return gate.admit(*context, [&] { analyze(*context, *stream, dispatcher, jobs); });
}

grpc::Status TrackerService::FindMissingModules(Context *context, const v1::Digests *request,
                                                v1::Digests *response) {
  return withArchive(*context, [&](Archive &stored) {
    *response = storage::missingModules(stored.database, *request);
  });
}

grpc::Status TrackerService::UploadModules(Context *context, grpc::ServerReader<v1::Upload> *reader,
                                           v1::UploadSummary *response) {
  return withArchive(*context, [&](Archive &stored) {
    constexpr size_t bytesPerTransaction = 4 * limits::mebibyte;
    std::vector<v1::Upload> uploads;
    size_t bytes = 0;
    for (v1::Upload upload; reader->Read(&upload);) {
      checkContent(upload.content());
      if (sha256(upload.content()) != upload.digest())
        throw Error(Error::InvalidArgument, "an upload does not match its SHA-256 digest");
      response->set_modules(response->modules() + 1);
      bytes += upload.SpaceUsedLong();
      uploads.push_back(std::exchange(upload, {}));
      if (bytes >= bytesPerTransaction) {
        storage::addModules(stored.database, std::exchange(uploads, {}));
        bytes = 0;
      }
    }
    storage::addModules(stored.database, uploads);
  });
}

grpc::Status TrackerService::StartRun(Context *context, const v1::StartRunRequest *request,
                                      v1::Run *response) {
  return withArchive(*context, [&](Archive &stored) {
    *response = stored.runner.start(completeRunRequest(*request, jobs));
  });
}

grpc::Status TrackerService::StartPair(Context *context, const v1::StartPairRequest *request,
                                       v1::Pair *response) {
  return withArchive(*context, [&](Archive &stored) {
    *response = stored.runner.startPair(completePairRequest(*request, jobs));
  });
}

grpc::Status TrackerService::WatchRun(Context *context, const v1::RunRequest *request,
                                      grpc::ServerWriter<v1::Run> *writer) {
  return withArchive(*context, [&](Archive &stored) {
    using namespace std::chrono_literals;
    v1::Run run = stored.runner.await(stored.runner.find(request->run()).id(), 0ms);
    while (writer->Write(run) && run.state() == v1::Run::RUNNING)
      run = stored.runner.await(run.id(), 100ms);
  });
}

grpc::Status TrackerService::CancelRun(Context *context, const v1::RunRequest *request,
                                       v1::Run *response) {
  return withArchive(*context, [&](Archive &stored) {
    *response = stored.runner.cancel(stored.runner.find(request->run()).id());
  });
}

grpc::Status TrackerService::GetRun(Context *context, const v1::RunRequest *request,
                                    v1::Run *response) {
  return withArchive(*context,
                     [&](Archive &stored) { *response = stored.runner.find(request->run()); });
}

grpc::Status TrackerService::ListRuns(Context *context, const v1::ListRunsRequest *request,
                                      v1::ListRunsResponse *response) {
  return withArchive(*context, [&](Archive &stored) {
    uint32_t size = pageSizeOf(request->page_size());
    uint32_t before = pageStartOf(request->page_token(), std::numeric_limits<uint32_t>::max());
    for (v1::Run &run : storage::runsBefore(stored.database, before, size + 1)) {
      if (std::cmp_equal(response->runs_size(), size)) {
        response->set_next_page_token(std::to_string(run.id() + 1));
        break;
      }
      stored.runner.markIfRunning(run);
      *response->add_runs() = std::move(run);
    }
  });
}

grpc::Status TrackerService::DeleteRun(Context *context, const v1::RunRequest *request,
                                       v1::Run *response) {
  return withArchive(*context, [&](Archive &stored) {
    if (request->run().empty())
      throw Error(Error::InvalidArgument, "name the run to delete");
    *response = stored.runner.cancel(stored.runner.find(request->run()).id());
    storage::deleteRun(stored.database, response->id());
  });
}

grpc::Status TrackerService::ListResults(Context *context, const v1::ListResultsRequest *request,
                                         v1::ListResultsResponse *response) {
  return withArchive(*context, [&](Archive &stored) {
    uint32_t size = pageSizeOf(request->page_size());
    size_t bytes = 0;
    auto addIfItFits = [&](storage::StoredResult &result) {
      if (!result.module.path().starts_with(request->path_prefix()))
        return result.module.path() < request->path_prefix();
      bool full = std::cmp_equal(response->modules_size(), size);
      if (!full && result.module.status() == v1::OK)
        presentAnswers(storage::packedAnswers(stored.database, result.answersId), result.costs,
                       result.pipeline(), request->values(), result.module);
      bytes += result.module.ByteSizeLong();
      if (full || (bytes > limits::pageBytes && !response->modules().empty())) {
        response->set_next_page_token(std::to_string(result.position));
        return false;
      }
      *response->add_modules() = std::move(result.module);
      return true;
    };
    storage::forEachResult(stored.database, stored.runner.find(request->run()).id(),
                           pageStartOf(request->page_token()), addIfItFits);
  });
}

grpc::Status TrackerService::GetModule(Context *context, const v1::ModuleRequest *request,
                                       v1::Upload *response) {
  return withArchive(*context, [&](Archive &stored) {
    uint32_t runId = stored.runner.find(request->run()).id();
    auto result = storage::findResult(stored.database, runId, request->path());
    if (!result || result->moduleId == 0)
      throw Error(Error::NotFound, "run #{} has no module '{}'", runId, request->path());
    response->set_content(storage::moduleContent(stored.database, result->moduleId));
    response->set_digest(sha256(response->content()));
  });
}

grpc::Status TrackerService::GetReport(Context *context, const v1::ReportRequest *request,
                                       v1::Report *response) {
  return withArchive(*context, [&](Archive &stored) {
    *response = makeReport(stored.database, stored.runner.findComplete(request->run()), *request);
  });
}

grpc::Status TrackerService::Compare(Context *context, const v1::CompareRequest *request,
                                     v1::Comparison *response) {
  return withArchive(*context, [&](Archive &stored) {
    v1::Run next = stored.runner.findComplete(request->new_());
    v1::Run base = request->base().empty() ? stored.historian.baselineOf(next)
                                           : stored.runner.findComplete(request->base());
    *response = stored.comparer.compare(base, next, *request);
    if (!request->check() || !request->page_token().empty())
      return;
    *response->mutable_check() =
        checkChangedLoops(stored.database, stored.comparer, dispatcher, base, next, jobs,
                          [&] { return context->IsCancelled(); });
    if (response->check().false_functions() > 0 &&
        std::ranges::count(request->fail_on(), "never") == 0)
      response->add_failed_on("finding");
  });
}

grpc::Status TrackerService::GetHistory(Context *context, const v1::HistoryRequest *request,
                                        v1::History *response) {
  return withArchive(*context, [&](Archive &stored) {
    std::optional<v1::Run> tip;
    if (!request->run().empty())
      tip = stored.runner.findComplete(request->run());
    *response = stored.historian.history(*request, tip);
  });
}

grpc::Status TrackerService::GetRivals(Context *context, const v1::RunRequest *request,
                                       v1::Rivals *response) {
  return withArchive(*context, [&](Archive &stored) {
    *response = describeRivals(stored.database, stored.historian,
                               stored.runner.findComplete(request->run()));
  });
}

grpc::Status TrackerService::GetLoop(Context *context, const v1::LoopRequest *request,
                                     v1::LoopDetail *response) {
  return withArchive(*context, [&](Archive &stored) {
    std::optional<v1::Run> base;
    if (!request->base().empty())
      base = stored.runner.findComplete(request->base());
    *response = describeLoop(stored.database, *stored.historian.catalog(), *request,
                             stored.runner.findComplete(request->run()), base);
  });
}

grpc::Status TrackerService::GetListings(Context *context, const v1::ListingRequest *request,
                                         v1::Listings *response) {
  return withArchive(*context, [&](Archive &stored) {
    *response = listLoops(stored.database, dispatcher, jobs,
                          stored.runner.findComplete(request->run()), *request);
  });
}

grpc::Status TrackerService::ExportRun(Context *context, const v1::RunRequest *request,
                                       grpc::ServerWriter<v1::RunRecord> *writer) {
  return withArchive(*context, [&](Archive &stored) {
    exportRun(stored.database, stored.runner.findComplete(request->run()),
              [&](const v1::RunRecord &record) { return writer->Write(record); });
  });
}

grpc::Status TrackerService::ImportRun(Context *context, grpc::ServerReader<v1::RunRecord> *reader,
                                       v1::Run *response) {
  return withArchive(*context, [&](Archive &stored) {
    *response =
        importRun(stored.database, [&](v1::RunRecord &record) { return reader->Read(&record); });
    stored.historian.record(*response);
  });
}

grpc::Status TrackerService::Probe(Context *context, ProbeStream *stream) {
  return withArchive(*context, [&](Archive &stored) {
    probe(*stream, stored.database, stored.runner, dispatcher, jobs);
  });
}

} // namespace scevtrack::server
