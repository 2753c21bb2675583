// The public API. Each method checks its request and hands it to the part that does the work.
#pragma once

#include "scevtrack/v1/api.grpc.pb.h"
#include "server/Analyze.h"
#include "server/Archive.h"
#include "server/check/Probe.h"

namespace scevtrack::server {

class TrackerService final : public v1::Tracker::Service {
public:
  using Context = grpc::ServerContext;

  /// Without an archive, only Analyze works.
  TrackerService(Gate &gate, Dispatcher &dispatcher, unsigned jobs, Archive *archive)
      : gate(gate), dispatcher(dispatcher), jobs(jobs), archive(archive) {}

  grpc::Status Analyze(Context *context, AnalyzeStream *stream) override;
  grpc::Status FindMissingModules(Context *context, const v1::Digests *request,
                                  v1::Digests *response) override;
  grpc::Status UploadModules(Context *context, grpc::ServerReader<v1::Upload> *reader,
                             v1::UploadSummary *response) override;
  grpc::Status StartRun(Context *context, const v1::StartRunRequest *request,
                        v1::Run *response) override;
  grpc::Status StartPair(Context *context, const v1::StartPairRequest *request,
                         v1::Pair *response) override;
  grpc::Status WatchRun(Context *context, const v1::RunRequest *request,
                        grpc::ServerWriter<v1::Run> *writer) override;
  grpc::Status CancelRun(Context *context, const v1::RunRequest *request,
                         v1::Run *response) override;
  grpc::Status GetRun(Context *context, const v1::RunRequest *request, v1::Run *response) override;
  grpc::Status ListRuns(Context *context, const v1::ListRunsRequest *request,
                        v1::ListRunsResponse *response) override;
  grpc::Status DeleteRun(Context *context, const v1::RunRequest *request,
                         v1::Run *response) override;
  grpc::Status ListResults(Context *context, const v1::ListResultsRequest *request,
                           v1::ListResultsResponse *response) override;
  grpc::Status GetModule(Context *context, const v1::ModuleRequest *request,
                         v1::Upload *response) override;
  grpc::Status GetReport(Context *context, const v1::ReportRequest *request,
                         v1::Report *response) override;
  grpc::Status Compare(Context *context, const v1::CompareRequest *request,
                       v1::Comparison *response) override;
  grpc::Status GetHistory(Context *context, const v1::HistoryRequest *request,
                          v1::History *response) override;
  grpc::Status GetRivals(Context *context, const v1::RunRequest *request,
                         v1::Rivals *response) override;
  grpc::Status GetLoop(Context *context, const v1::LoopRequest *request,
                       v1::LoopDetail *response) override;
  grpc::Status GetListings(Context *context, const v1::ListingRequest *request,
                           v1::Listings *response) override;
  grpc::Status ExportRun(Context *context, const v1::RunRequest *request,
                         grpc::ServerWriter<v1::RunRecord> *writer) override;
  grpc::Status ImportRun(Context *context, grpc::ServerReader<v1::RunRecord> *reader,
                         v1::Run *response) override;
  grpc::Status Probe(Context *context, ProbeStream *stream) override;

private:
  Gate &gate;
  Dispatcher &dispatcher;
  unsigned jobs;
  Archive *archive;
};

} // namespace scevtrack::server
