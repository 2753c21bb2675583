// Answers, for one module after another, whether it still shows what an item of a stored run does.
#pragma once

#include "scevtrack/v1/api.grpc.pb.h"
#include "server/Runner.h"

namespace scevtrack::server {

using ProbeStream = grpc::ServerReaderWriter<v1::Witness, v1::ProbeRequest>;

/// The workers stay up for the whole stream, so a small module takes about a millisecond.
void probe(ProbeStream &stream, storage::Database &database, Runner &runner, Dispatcher &dispatcher,
           unsigned serverJobs);

} // namespace scevtrack::server
