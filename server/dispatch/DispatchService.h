// The server's end of the worker protocol.
#pragma once

#include "scevtrack/v1/worker.grpc.pb.h"
#include "server/access/Gate.h"
#include "server/dispatch/Dispatcher.h"

namespace scevtrack::server {

class DispatchService final : public v1::Dispatch::Service {
public:
  using Stream = grpc::ServerReaderWriter<v1::ServerMessage, v1::WorkerMessage>;

  DispatchService(Gate &gate, Dispatcher &dispatcher) : gate(gate), dispatcher(dispatcher) {}

  grpc::Status Work(grpc::ServerContext *context, Stream *stream) override;

private:
  Gate &gate;
  Dispatcher &dispatcher;
};

} // namespace scevtrack::server
