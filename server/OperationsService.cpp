#include "server/OperationsService.h"

#include "proto/wire/Limits.h"
#include "server/Log.h"
#include "server/Validation.h"
#include "storage/Runs.h"
#include "storage/Upkeep.h"

namespace scevtrack::server {
namespace {

v1::Pruning prune(storage::Database &database, v1::PruneRequest request) {
  constexpr int runsListed = 1000;
  if (!request.before().empty())
    request.set_before(normaliseDate(request.before()));
  std::vector<uint32_t> ids = storage::runsToPrune(database, request);
  std::erase_if(ids, [&](uint32_t id) { return storage::Claim::isTaken(database, id); });
  v1::Pruning pruning;
  pruning.set_runs(ids.size());
  for (size_t i = 0; i < ids.size() && pruning.listed_size() < runsListed; ++i)
    if (std::optional<v1::Run> run = storage::findRun(database, ids[i]))
      *pruning.add_listed() = *run;

  uint64_t before = storage::sizeOf(database);
  pruning.set_modules(storage::deleteRuns(database, ids, request.dry_run()));
  if (request.dry_run())
    return pruning;
  storage::shrink(database);
  pruning.set_bytes(before - std::min(before, storage::sizeOf(database)));
  log(Level::Info, "pruned",
      {.message = fmt::format("{} runs, {} modules", pruning.runs(), pruning.modules())});
  return pruning;
}

} // namespace

grpc::Status OperationsService::GetActivity(Context *, const v1::ActivityRequest *,
                                            v1::Activity *response) {
  return gate.serve([&] {
    gate.describe(*response);
    dispatcher.describe(*response);
    if (!archive)
      return;
    response->set_database_bytes(storage::sizeOf(archive->database));
    response->set_write_seconds(
        std::chrono::duration<double>(archive->database.timeWriting()).count());
  });
}

grpc::Status OperationsService::ResumeRun(Context *, const v1::ResumeRequest *request,
                                          v1::Run *response) {
  return serveWith(gate, archive, [&](Archive &stored) {
    *response = stored.runner.resume(stored.runner.find(request->run()).id());
  });
}

grpc::Status OperationsService::Backup(Context *, const v1::BackupRequest *,
                                       grpc::ServerWriter<v1::BackupPiece> *writer) {
  return serveWith(gate, archive, [&](Archive &stored) {
    std::ifstream copy = storage::snapshot(stored.database);
    for (v1::BackupPiece piece; !copy.eof();) {
      std::string &content = *piece.mutable_content();
      content.resize(limits::mebibyte);
      content.resize(copy.read(content.data(), std::ssize(content)).gcount());
      if (copy.fail() && !copy.eof())
        throw Error(Error::Internal, "cannot read the copy of the database");
      if (!writer->Write(piece))
        throw Error(Error::Cancelled, "the client has gone");
    }
    log(Level::Info, "backed_up");
  });
}

grpc::Status OperationsService::Prune(Context *, const v1::PruneRequest *request,
                                      v1::Pruning *response) {
  return serveWith(gate, archive,
                   [&](Archive &stored) { *response = prune(stored.database, *request); });
}

} // namespace scevtrack::server
