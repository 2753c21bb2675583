// The server's end of the worker protocol.
#pragma once

#include "scevtrack/v1/worker.grpc.pb.h"
#include "server/Gate.h"
#include "server/dispatch/Dispatcher.h"

namespace scevtrack::server {

class DispatchService final : public v1::Dispatch::Service {
public:
  using Stream = grpc::ServerReaderWriter<v1::ServerMessage, v1::WorkerMessage>;

  /// `shared` says that batches come from other processes, whose options are not to be trusted.
  DispatchService(const Gate &gate, Dispatcher &dispatcher, bool shared)
      : gate(gate), dispatcher(dispatcher), shared(shared) {}

  grpc::Status Work(grpc::ServerContext *context, Stream *stream) override;

private:
  const Gate &gate;
  Dispatcher &dispatcher;
  bool shared;
};

} // namespace scevtrack::server
