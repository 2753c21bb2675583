// The calls that keep a server going.
#pragma once

#include "scevtrack/v1/operations.grpc.pb.h"
#include "server/Archive.h"

namespace scevtrack::server {

class OperationsService final : public v1::Operations::Service {
public:
  using Context = grpc::ServerContext;

  /// `archive` may be null.
  OperationsService(Gate &gate, Dispatcher &dispatcher, Archive *archive)
      : gate(gate), dispatcher(dispatcher), archive(archive) {}

  grpc::Status GetActivity(Context *context, const v1::ActivityRequest *request,
                           v1::Activity *response) override;
  grpc::Status ResumeRun(Context *context, const v1::ResumeRequest *request,
                         v1::Run *response) override;
  grpc::Status Backup(Context *context, const v1::BackupRequest *request,
                      grpc::ServerWriter<v1::BackupPiece> *writer) override;
  grpc::Status Prune(Context *context, const v1::PruneRequest *request,
                     v1::Pruning *response) override;

private:
  Gate &gate;
  Dispatcher &dispatcher;
  Archive *archive;
};

} // namespace scevtrack::server
