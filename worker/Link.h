// A worker's stream to its server.
#pragma once

#include "proto/wire/Channel.h"
#include "scevtrack/v1/worker.grpc.pb.h"

#include <atomic>
#include <mutex>

namespace scevtrack::worker {

class Link {
public:
  explicit Link(Connection server)
      : connection(std::move(server)), context(connection.newContext()),
        stream(v1::Dispatch::NewStub(connection.channel())->Work(context.get())) {}

  /// One thread at a time. False once the stream has ended.
  bool receive(v1::ServerMessage &message) {
    bool isOpen = stream->Read(&message);
    isMoreComing = message.task().is_followed();
    return isOpen;
  }

  /// Thread-safe. A broken stream shows in `receive`. A message that `mayWait` goes with a later
  /// one, if a task is known to be on its way.
  void send(const v1::WorkerMessage &message, bool mayWait = false) {
    std::scoped_lock lock(sending);
    stream->Write(message, mayWait && isMoreComing ? grpc::WriteOptions().set_buffer_hint()
                                                   : grpc::WriteOptions());
  }

  /// Call when there is no more to receive. Throws if the stream ended badly.
  void finish() {
    stream->WritesDone();
    connection.check(stream->Finish());
  }

private:
  Connection connection;
  std::unique_ptr<grpc::ClientContext> context;
  std::unique_ptr<grpc::ClientReaderWriter<v1::WorkerMessage, v1::ServerMessage>> stream;
  std::mutex sending;
  std::atomic<bool> isMoreComing = false;
};

} // namespace scevtrack::worker
