// The parts of a server that need a database.
#pragma once

#include "server/Runner.h"
#include "server/access/Gate.h"
#include "server/history/History.h"

namespace scevtrack::server {

struct Archive {
  Archive(const std::filesystem::path &path, Dispatcher &dispatcher)
      : database(path), reader(database), comparer(reader), historian(reader, comparer),
        runner(database, dispatcher, [this](const v1::Run &run) { historian.record(run); }) {}

  storage::Database database;
  AnswerReader reader;
  Comparer comparer;
  Historian historian;
  Runner runner;
};

/// Serves a call that needs a database. `archive` is null on a server that can only analyse.
inline grpc::Status serveWith(Gate &gate, Archive *archive,
                              const std::function<void(Archive &)> &handler) {
  return gate.serve([&] {
    if (!archive)
      throw Error(Error::FailedPrecondition, "this server has no database");
    handler(*archive);
  });
}

} // namespace scevtrack::server
