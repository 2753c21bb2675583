#include "server/TrackerService.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Limits.h"
#include "server/Details.h"
#include "server/Listings.h"
#include "server/Presentation.h"
#include "server/Report.h"
#include "server/Transfer.h"
#include "server/Uploads.h"
#include "server/Validation.h"
#include "server/check/ChangedLoops.h"
#include "storage/Modules.h"
#include "storage/Results.h"
#include "storage/Runs.h"
#include "storage/Upkeep.h"

namespace scevtrack::server {

grpc::Status TrackerService::Analyze(Context *context, AnalyzeStream *stream) {
  return gate.serve([&] { analyze(*context, *stream, dispatcher, jobs); });
}

grpc::Status TrackerService::FindMissingModules(Context *, const v1::Digests *request,
                                                v1::Digests *response) {
  return serveWith(gate, archive, [&](Archive &stored) {
    *response = storage::missingModules(stored.database, *request);
  });
}

grpc::Status TrackerService::UploadModules(Context *, grpc::ServerReader<v1::Upload> *reader,
                                           v1::UploadSummary *response) {
  return serveWith(gate, archive, [&](Archive &stored) {
    *response =
        receiveModules(stored.database, [&](v1::Upload &upload) { return reader->Read(&upload); });
  });
}

grpc::Status TrackerService::StartRun(Context *, const v1::StartRunRequest *request,
                                      v1::Run *response) {
  return serveWith(gate, archive, [&](Archive &stored) {
    *response = stored.runner.start(completeRunRequest(*request, jobs));
  });
}

grpc::Status TrackerService::StartPair(Context *, const v1::StartPairRequest *request,
                                       v1::Pair *response) {
  return serveWith(gate, archive, [&](Archive &stored) {
    *response = stored.runner.startPair(completePairRequest(*request, jobs));
  });
}

grpc::Status TrackerService::WatchRun(Context *, const v1::RunRequest *request,
                                      grpc::ServerWriter<v1::Run> *writer) {
  return serveWith(gate, archive, [&](Archive &stored) {
    using namespace std::chrono_literals;
    v1::Run run = stored.runner.await(stored.runner.find(request->run()).id(), 0ms);
    while (writer->Write(run) && run.state() == v1::Run::RUNNING)
      run = stored.runner.await(run.id(), 100ms);
  });
}

grpc::Status TrackerService::CancelRun(Context *, const v1::RunRequest *request,
                                       v1::Run *response) {
  return serveWith(gate, archive, [&](Archive &stored) {
    *response = stored.runner.cancel(stored.runner.find(request->run()).id());
  });
}

grpc::Status TrackerService::GetRun(Context *, const v1::RunRequest *request, v1::Run *response) {
  return serveWith(gate, archive,
                   [&](Archive &stored) { *response = stored.runner.find(request->run()); });
}

grpc::Status TrackerService::ListRuns(Context *, const v1::ListRunsRequest *request,
                                      v1::ListRunsResponse *response) {
  return serveWith(gate, archive, [&](Archive &stored) {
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

grpc::Status TrackerService::DeleteRun(Context *, const v1::RunRequest *request,
                                       v1::Run *response) {
  return serveWith(gate, archive, [&](Archive &stored) {
    if (request->run().empty())
      throw Error(Error::InvalidArgument, "name the run to delete");
    *response = stored.runner.cancel(stored.runner.find(request->run()).id());
    storage::deleteRuns(stored.database, std::array{response->id()});
  });
}

grpc::Status TrackerService::ListResults(Context *, const v1::ListResultsRequest *request,
                                         v1::ListResultsResponse *response) {
  return serveWith(gate, archive, [&](Archive &stored) {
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

grpc::Status TrackerService::GetModule(Context *, const v1::ModuleRequest *request,
                                       v1::Upload *response) {
  return serveWith(gate, archive, [&](Archive &stored) {
    uint32_t runId = stored.runner.find(request->run()).id();
    auto result = storage::findResult(stored.database, runId, request->path());
    if (!result || result->moduleId == 0)
      throw Error(Error::NotFound, "run #{} has no module '{}'", runId, request->path());
    response->set_content(storage::moduleContent(stored.database, result->moduleId));
    response->set_digest(sha256(response->content()));
  });
}

grpc::Status TrackerService::GetReport(Context *, const v1::ReportRequest *request,
                                       v1::Report *response) {
  return serveWith(gate, archive, [&](Archive &stored) {
    *response = makeReport(stored.database, stored.runner.findComplete(request->run()), *request);
  });
}

grpc::Status TrackerService::Compare(Context *context, const v1::CompareRequest *request,
                                     v1::Comparison *response) {
  return serveWith(gate, archive, [&](Archive &stored) {
    if (request->check())
      gate.require(*context, v1::SUBMIT);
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

grpc::Status TrackerService::GetHistory(Context *, const v1::HistoryRequest *request,
                                        v1::History *response) {
  return serveWith(gate, archive, [&](Archive &stored) {
    std::optional<v1::Run> tip;
    if (!request->run().empty())
      tip = stored.runner.findComplete(request->run());
    *response = stored.historian.history(*request, tip);
  });
}

grpc::Status TrackerService::GetRivals(Context *, const v1::RunRequest *request,
                                       v1::Rivals *response) {
  return serveWith(gate, archive, [&](Archive &stored) {
    *response = describeRivals(stored.database, stored.historian,
                               stored.runner.findComplete(request->run()));
  });
}

grpc::Status TrackerService::GetLoop(Context *, const v1::LoopRequest *request,
                                     v1::LoopDetail *response) {
  return serveWith(gate, archive, [&](Archive &stored) {
    std::optional<v1::Run> base;
    if (!request->base().empty())
      base = stored.runner.findComplete(request->base());
    *response = describeLoop(stored.reader, *stored.historian.catalog(), *request,
                             stored.runner.findComplete(request->run()), base);
  });
}

grpc::Status TrackerService::GetListings(Context *, const v1::ListingRequest *request,
                                         v1::Listings *response) {
  return serveWith(gate, archive, [&](Archive &stored) {
    *response = listLoops(stored.database, dispatcher, jobs,
                          stored.runner.findComplete(request->run()), *request);
  });
}

grpc::Status TrackerService::ExportRun(Context *, const v1::RunRequest *request,
                                       grpc::ServerWriter<v1::RunRecord> *writer) {
  return serveWith(gate, archive, [&](Archive &stored) {
    exportRun(stored.database, stored.runner.findComplete(request->run()),
              [&](const v1::RunRecord &record) { return writer->Write(record); });
  });
}

grpc::Status TrackerService::ImportRun(Context *, grpc::ServerReader<v1::RunRecord> *reader,
                                       v1::Run *response) {
  return serveWith(gate, archive, [&](Archive &stored) {
    *response =
        importRun(stored.database, [&](v1::RunRecord &record) { return reader->Read(&record); });
    stored.historian.record(*response);
  });
}

grpc::Status TrackerService::Probe(Context *, ProbeStream *stream) {
  return serveWith(gate, archive, [&](Archive &stored) {
    probe(*stream, stored.database, stored.runner, dispatcher, jobs);
  });
}

} // namespace scevtrack::server
