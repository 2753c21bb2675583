// The Analyze call: modules stream in, and their answers stream out in the same order.
#pragma once

#include "scevtrack/v1/api.grpc.pb.h"
#include "server/dispatch/Dispatcher.h"

namespace scevtrack::server {

using AnalyzeStream = grpc::ServerReaderWriter<v1::ModuleResult, v1::AnalyzeRequest>;

void analyze(grpc::ServerContext &context, AnalyzeStream &stream, Dispatcher &dispatcher,
             unsigned serverJobs);

} // namespace scevtrack::server
